"""`paizhuo arena`."""

import contextlib
from itertools import permutations, product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..common import options
from ..common.output import print_result

if TYPE_CHECKING:
    from ...arena import Tournament


def run(
    game: options.GameName,
    agents: options.AgentNames,
    deals: options.Deals = 10_000,
    rules: options.RulesText = None,
    seed: options.DealSeed = 0,
    match: options.AsMatch = False,
    budget: Annotated[
        int | None, typer.Option(help="Worlds for rollout and search.", show_default="64")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the tables, as CSV and JSON.")
    ] = None,
    save_deal: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Also save this deal's records there.")
    ] = None,
    one_way: Annotated[
        bool, typer.Option("--one-way", help="In Banzipao, seat only A among three of B.")
    ] = False,
    journal: options.JournalFile = None,
    workers: options.Workers = None,
    allow_code: options.AllowCode = False,
    as_json: options.AsJson = False,
) -> None:
    """Compare two agents on duplicate deals, or rate several."""
    from ... import arena
    from ...agents.core.names import with_budget
    from ...envs.errors import InputError, whole_number
    from ...envs.system.locks import claimed_folder
    from ..common import reports

    if budget is not None:
        agents = with_budget(agents, budget)
    if save_deal and out is None:
        raise InputError("--save-deal needs --out, the folder to save it in")
    saved_deals = [whole_number("--save-deal", deal, 0, deals - 1) for deal in save_deal or []]
    settings: dict[str, Any] = {
        "deals": deals,
        "rules": options.read_rules(rules),
        "seed": seed,
        "match": match,
        "journal": journal,
        "workers": workers,
        "progress": True,
    }
    if len(agents) == 2 and out is None:
        pair = arena.compare(game, agents[0], agents[1], both_ways=not one_way, **settings)
        print_result(as_json, pair.to_json(), reports.heading(pair), reports.scores(pair))
        return
    if one_way:
        raise InputError("--one-way is for two agents without --out; ratings need both ways")
    own_files = [journal] if journal else []
    with contextlib.nullcontext() if out is None else claimed_folder(out, *own_files) as folder:
        result = arena.tournament(game, agents, **settings)
        try:  # Save first, since whoever reads the output may leave; and print even if that fails.
            if folder is not None:
                result.write_into(folder)
                _save_deals(result, saved_deals, folder)
        finally:
            print_result(as_json, result.to_json(), reports.standings(result))


def _save_deals(result: "Tournament", deals: list[int], folder: Path) -> None:
    """Files are named by the agents' order on the command line, since a name may be a path."""
    from ...envs import get_game, save_record

    lineups = get_game(result.deals.game).lineups
    pairs = permutations(enumerate(result.names, 1), 2)
    for deal, ((i, agent), (j, opponent)), lineup in product(deals, pairs, range(len(lineups))):
        seats = "".join(map(str, lineups[lineup]))
        path = folder / f"deal-{deal}-agent-{i}-in-seat-{seats}-against-{j}.json"
        save_record(result.record(agent, opponent, deal, lineup), path)
