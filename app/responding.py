"""`paizhuo exploit` for a game that is too large to walk."""

import json
import sys
from pathlib import Path

from .. import arena
from ..arena.comparison import MOST_DEALS
from ..envs import InputError, Rules, get_game
from ..envs.errors import whole_number
from ..train import Config, RunFolder, response_config
from ..train.rung import meant, noted
from .training import refuse_code, train_with_progress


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
            config = noted(response_config(game, agent, rules, **given))
        report = train_with_progress(config, folder, resume, "add --resume to this command")
    rival = meant(agent, config)
    shown = sys.stderr.isatty()
    gain = arena.compare(
        game, folder.path, rival, deals, 0, config.rules, both_ways=False, progress=shown
    )
    if as_json:
        bound = {"exploitability": gain.mean, "low": gain.low, "high": gain.high, "exact": False}
        setting = {"game": game, "rules": gain.rules, "agent": rival, "void_rate": gain.void_rate}
        run = {"deals": deals, "decisions": report.decisions, "run": str(folder.path)}
        print(json.dumps(bound | setting | run))
    else:
        print(f"A response trained on {report.decisions:,} decisions wins from {rival}, a deal:")
        print(f"{gain}, on {deals:,} duplicate deals.")
        print("That is a lower bound: a better response may win more.")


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
