"""Turns a name, a path or a function into an agent."""

import importlib
import re
import sys
from pathlib import Path
from typing import TypeAlias

from ..envs import Game, InputError, Rules, get_game
from ..envs.errors import unknown, whole_number
from .base import Agent
from .simple import FunctionAgent, HeuristicAgent, Policy, RandomAgent

AgentSpec: TypeAlias = str | Path | Agent | Policy

NAMES = ("random", "heuristic")
_FUNCTION = re.compile(r"[\w.]+:\w+")


def load(spec: AgentSpec, game: str, rules: Rules = None, seed: int | None = None) -> Agent:
    """`spec` is "random", "heuristic", a run's or weights' path, "module:function" or a policy."""
    played = get_game(game)
    resolved = None if rules is None else played.rulebook.resolve(rules)
    seed = None if seed is None else whole_number("seed", seed, 0)
    if isinstance(spec, Agent):
        if spec.game is not played:
            raise InputError(f"{spec.name} plays {spec.game.name}, not {game}")
        return spec
    if callable(spec):
        return FunctionAgent(getattr(spec, "__name__", type(spec).__name__), played, spec)
    if not isinstance(spec, str | Path):
        raise InputError(f"an agent is a name, a path or a function, not {spec!r}")
    if spec == "random":
        return RandomAgent(played, seed)
    if spec == "heuristic":
        return HeuristicAgent(played)
    if (path := Path(spec).expanduser()).exists():
        from .weights import load_agent  # torch takes a second to import

        return load_agent(path, played, resolved, seed)
    if _FUNCTION.fullmatch(str(spec)):
        return _import_policy(str(spec), played)
    raise InputError(
        f"{unknown('agent', str(spec), NAMES)}; nor is it an existing path or a module:function"
    )


def _import_policy(spec: str, game: Game) -> Agent:
    module, function = spec.split(":")
    # A console script, unlike `python`, does not look in the working directory.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        policy = getattr(importlib.import_module(module), function)
    except Exception as error:
        raise InputError(f"cannot import {spec}: {type(error).__name__}: {error}") from error
    if not callable(policy):
        raise InputError(f"{spec} is not a function")
    return FunctionAgent(spec, game, policy)
