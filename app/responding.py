"""`paizhuo exploit` for a game that is too large to walk."""

import json
import sys
from pathlib import Path
from typing import Any

from .. import agents, arena
from ..arena import Comparison, Estimate
from ..arena.contests.comparison import MOST_DEALS
from ..arena.exploitability.response import Reading
from ..envs import InputError, Rules, get_game
from ..envs.errors import whole_number
from ..train import Config, RunFolder, response_config
from ..train.config.pinned_best import meant, noted
from .terminal import errors
from .training import refuse_code, train_with_progress

MINUTES = 5
"""For each of the two responses."""


def run(
    game: str,
    agent: str,
    rules: Rules,
    minutes: float | None,
    deals: int,
    seed: int | None,
    out: Path | None,
    resume: bool,
    as_json: bool,
) -> None:
    whole_number("deals", deals, 2, MOST_DEALS)
    given = {
        key: each for key, each in {"minutes": minutes, "seed": seed}.items() if each is not None
    }
    with RunFolder.chosen(f"exploit-{game}", out, resume) as folder:
        if resume:  # the run keeps its schedules, and the `best` that it began with
            config = folder.saved_config(f"{key}={each}" for key, each in given.items())
            _check_response(folder, config, game, agent, rules)
        else:
            config = noted(response_config(game, agent, rules, **{"minutes": MINUTES} | given))
        rival, shown = meant(agent, config), sys.stderr.isatty()
        target = agents.load(rival, game, config.rules, 0)  # now, since its file may change
        report = train_with_progress(config, folder, resume, "add --resume to this command")
    learned = arena.compare(
        game, folder.path, target, deals, 0, config.rules, both_ways=False, progress=shown
    )
    errors.print(f"Playing a response that reads {rival}, for {config.minutes:g} minutes.")
    reading = arena.respond(game, target, config.rules, config.minutes, deals, progress=shown)
    found = {"learned": learned, "reading": reading}
    # The interval's low end, since a response that played few deals may have been lucky.
    stronger = max(found, key=lambda name: found[name].low)
    if as_json:
        parts = {name: _figures(each) for name, each in found.items()}
        parts["reading"]["modelled_as"] = reading.modelled_as
        setting = {"exact": False, "game": game, "rules": learned.rules, "agent": rival}
        run = {"decisions": report.decisions, "run": str(folder.path), "response": stronger}
        print(json.dumps(_figures(found[stronger]) | setting | run | parts))
        return
    taken_for = f", taking it for {reading.modelled_as}" * (reading.modelled_as != reading.agent)
    print(f"What a response wins from {rival}, a deal [95% interval]")
    print(f"  trained on {report.decisions:,} decisions: {_on_its_deals(learned)}")
    print(f"  reading its habits{taken_for}: {_on_its_deals(reading)}")
    print(f"So it can be exploited for {Estimate.__str__(found[stronger])}, and maybe for more.")


def _figures(gain: Comparison | Reading) -> dict[str, Any]:
    bound = {"exploitability": gain.mean, "low": gain.low, "high": gain.high}
    return bound | {"deals": gain.deals, "void_rate": gain.void_rate}


def _on_its_deals(gain: Comparison | Reading) -> str:
    return f"{gain}, on {gain.deals:,} duplicate deals"


def _check_response(folder: RunFolder, config: Config, game: str, agent: str, rules: Rules) -> None:
    book = get_game(game).rulebook
    same_rival = config.opponent is not None and meant(config.opponent, config) == meant(
        agent, config
    )
    if config.game != game or not same_rival:
        raise InputError(f"the run in {folder.path} is not a response to {agent} in {game}")
    if isinstance(config.rules, list) or (
        rules is not None and book.resolve(rules) != config.rules
    ):
        raise InputError(f"the run in {folder.path} has other rules than {book.describe(rules)}")
    refuse_code(config, typed=[agent])
