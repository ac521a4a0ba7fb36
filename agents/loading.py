"""Turns a name, a path or a function into an agent."""

import importlib
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from ..envs import Game, InputError, Rules, get_game
from ..envs.errors import unknown, whole_number
from . import shipped
from .base import Agent
from .rollout import RolloutAgent
from .simple import FunctionAgent, HeuristicAgent, Policy, RandomAgent

AgentSpec: TypeAlias = str | Path | Agent | Policy

NAMES = ("random", "heuristic", "rollout", "best", "search")
BUDGET, LEAST_BUDGET, MOST_BUDGET = 64, 8, 4096
"""How many worlds an agent that searches tries its actions in."""
_FUNCTION = re.compile(r"[\w.]+:\w+")
_SEARCHER = re.compile(r"(?P<kind>rollout|search)(@(?P<budget>\d{1,9}))?(=(?P<network>.+))?")


def load(
    spec: AgentSpec,
    game: str,
    rules: Rules = None,
    seed: int | None = None,
    *,
    budget: int | None = None,
) -> Agent:
    """`spec` is one of `NAMES`, a run's or weights' path, "module:function" or a policy.

    "search@256" is "search" with a `budget` of 256, and "search=PATH" searches with that network.
    """
    played = get_game(game)
    resolved = None if rules is None else played.rulebook.resolve(rules)
    seed = None if seed is None else whole_number("seed", seed, 0)
    if isinstance(spec, str) and (searcher := _SEARCHER.fullmatch(spec)):
        return _searching_agent(searcher, played, resolved, seed, budget)
    if budget is not None:
        raise InputError(f"only rollout and search have a budget, not {spec}")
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
    if spec in shipped.NAMES or Path(spec).expanduser().exists():
        from .weights import load_agent  # torch takes a second to import

        name = str(spec) if spec in shipped.NAMES else None
        return load_agent(weights_path(spec, played, resolved), played, resolved, seed, name)
    if names_code(str(spec)):
        return _import_policy(str(spec), played)
    raise InputError(
        f"{unknown('agent', str(spec), NAMES)}; nor is it an existing path or a module:function"
    )


def names_code(spec: str) -> bool:
    """Whether loading this agent imports a module."""
    return _FUNCTION.fullmatch(spec) is not None and not Path(spec).exists()


def with_budget(specs: Sequence[str], budget: int) -> list[str]:
    """The names, with this budget for those that search and have none."""
    searchers = [_SEARCHER.fullmatch(spec) for spec in specs]
    if not any(searchers):
        raise InputError("only rollout and search have a budget")
    whole_number("the budget", budget, LEAST_BUDGET, MOST_BUDGET)
    return [
        spec.replace(found["kind"], f"{found['kind']}@{budget}", 1)
        if found and not found["budget"]
        else spec
        for spec, found in zip(specs, searchers, strict=True)
    ]


def weights_path(spec: str | Path, game: Game, rules: Rules) -> Path:
    """Of "best" under these rules, or of a run or a file."""
    if spec in shipped.NAMES:
        return shipped.weights_of(str(spec), game, rules)
    return Path(spec).expanduser()


def frozen(spec: str, game: str, rules: Rules | Sequence[Rules], release: str | None = None) -> str:
    """The name with `best` replaced by the release that it means today, or by this one."""
    searcher = _SEARCHER.fullmatch(spec)
    searches_best = (
        searcher and searcher["kind"] == "search" and searcher["network"] in (None, "best")
    )
    if spec != "best" and not searches_best:
        return spec
    release = release or shipped.frozen_name(get_game(game), rules)
    return f"{spec.removesuffix('=best')}={release}" if searches_best else release


def _searching_agent(
    spec: re.Match[str],
    game: Game,
    rules: Mapping[str, Any] | None,
    seed: int | None,
    budget: int | None,
) -> Agent:
    worlds = int(spec["budget"] or BUDGET) if budget is None else budget
    worlds = whole_number("the budget", worlds, LEAST_BUDGET, MOST_BUDGET)
    name = spec["kind"] + f"@{worlds}" * (worlds != BUDGET)
    if spec["kind"] == "rollout":
        if spec["network"]:
            raise InputError("rollout plays by the heuristic, and takes no network")
        return RolloutAgent(name, game, worlds, seed)
    from .search import SearchAgent
    from .weights import load_agent

    source = spec["network"] or "best"
    policy = load_agent(weights_path(source, game, rules), game, rules, seed, source)
    name += f"={source}" * (source != "best")
    if policy.network.tabular:  # a solved game leaves nothing to search for
        policy.name = name
        return policy
    return SearchAgent(name, policy, worlds, seed)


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
