"""Turns a name, a path, a function, a player or a model into an agent."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from ..envs import Game, InputError, Rules, get_game
from ..envs.errors import shown, unknown, whole_number
from . import shipped
from .agent import Agent
from .baselines.heuristic import FunctionAgent, HeuristicAgent, Policy, RandomAgent
from .baselines.rollout import RolloutAgent
from .core.names import (
    BUDGET,
    LEAST_BUDGET,
    MOST_BUDGET,
    NAMES,
    Searcher,
    as_text,
    built_in,
    names_code,
)
from .core.overrides import METHODS, first_written, is_ours
from .core.registry import imported
from .core.rules import rule_sets
from .custom.copies import checked_copy
from .custom.per_seat import PerSeatAgent
from .player import MovingAgent, Player, PlayerAgent

AgentSpec: TypeAlias = str | Path | Agent | Player | type[Player] | Policy
Mix: TypeAlias = Sequence[Mapping[str, Any]]


def load(
    spec: AgentSpec,
    game: str,
    rules: Rules | Sequence[Rules] = None,
    seed: int | None = None,
    *,
    budget: int | None = None,
    allow_code: bool = False,
) -> Agent:
    """`spec` is one of `NAMES`, a run's or weights' path, a policy of your own, or "module:name".

    "search@256" is "search" with a `budget` of 256, and "search=PATH" searches with that network.
    With `allow_code`, weights may import the module that their model is in.
    """
    played = get_game(game)
    mix = rule_sets(played, rules)
    if not mix:
        raise InputError("a mix of rules needs at least one")
    seed = None if seed is None else whole_number("seed", seed, 0)
    name, told = built_in(spec), [] if rules is None else mix
    if name and (searcher := Searcher.named(name)):
        agent = _searching_agent(searcher, played, told, seed, budget, allow_code)
    elif budget is not None:
        raise InputError(f"only rollout and search have a budget, not {spec}")
    elif name:
        agent = _built_in_agent(name, played, told, seed)
    elif isinstance(spec, str) and names_code(spec):
        agent = _own_agent(imported(spec), played, told, seed, spec)
    elif isinstance(spec, str | Path):
        agent = _trained_agent(spec, played, told, seed, allow_code)
    else:
        agent = _own_agent(spec, played, told, seed, None)
    for each in told:
        agent.under(each)
    return agent


def weights_path(spec: str | Path, game: Game, rules: Rules | Sequence[Rules]) -> Path:
    """Of a run or a file; or of a `best` under these rules, or under the first of a mix."""
    if (name := built_in(spec)) in shipped.NAMES:
        return shipped.weights_of(str(name), game, rule_sets(game, rules)[0])
    return Path(spec).expanduser()


def _built_in_agent(name: str, game: Game, rules: Mix, seed: int | None) -> Agent:
    if name == "random":
        return RandomAgent(game, seed)
    if name == "heuristic":
        return HeuristicAgent(game)
    from .shipped.best import BestAgent  # torch takes a second to import

    return BestAgent(name, name, game, rules, seed)


def _trained_agent(
    spec: str | Path, game: Game, rules: Mix, seed: int | None, allow_code: bool
) -> Any:
    path = Path(spec).expanduser()
    if isinstance(spec, str) and not (spec and path.exists()):
        raise InputError(
            f"{unknown('agent', spec, NAMES)}; nor is it an existing path or a module:function"
        )
    from .weights.files import load_agent

    return _expecting(load_agent(path, game, seed, as_text(path), allow_code), rules)


def _expecting(agent: Any, rules: Mix) -> Any:
    """Over bare arrays, the rules that a network is loaded with come before those it knows."""
    agent.network.expected_rules = [*rules, *agent.network.rule_sets]
    return agent


def _searching_agent(
    spec: Searcher, game: Game, rules: Mix, seed: int | None, budget: int | None, allow_code: bool
) -> Agent:
    if spec.budget and budget not in (None, int(spec.budget)):
        raise InputError(f"{spec} names its own budget, so it cannot have one of {shown(budget)}")
    worlds = int(spec.budget or BUDGET) if budget is None else budget
    worlds = whole_number("the budget", worlds, LEAST_BUDGET, MOST_BUDGET)
    name = spec.kind + f"@{worlds}" * (worlds != BUDGET)
    if spec.kind == "rollout":
        if spec.network:
            raise InputError("rollout plays by the heuristic, and takes no network")
        return RolloutAgent(name, game, worlds, seed)
    from .search.agent import searching
    from .shipped.best import BestAgent

    release = built_in(spec.network) if spec.network else "best"
    if release is None:
        network = _trained_agent(Path(str(spec.network)), game, rules, seed, allow_code)
        return searching(f"{name}={spec.network}", network, worlds, seed)
    if release not in shipped.NAMES:
        raise InputError(f"search needs a network, and {release} is not one")
    return BestAgent(name + f"={release}" * (release != "best"), release, game, rules, seed, worlds)


def _own_agent(given: Any, game: Game, rules: Mix, seed: int | None, name: str | None) -> Agent:
    kind = given if isinstance(given, type) else type(given)
    name = name or str(getattr(given, "__name__", kind.__name__))
    if isinstance(given, Agent):
        return _subclassed_agent(given, game, seed)
    if issubclass(kind, Player):
        return PlayerAgent(name, game, given)
    # Whoever has a model has imported its base class, so torch need not be imported to ask.
    if (models := sys.modules.get(f"{__package__}.models")) and issubclass(kind, models.Model):
        from .weights.files import agent_of

        return PerSeatAgent(_expecting(agent_of(given, game, seed, name), rules))
    if issubclass(kind, Agent):
        raise InputError(f"{name} is a class of agents: give an instance of it")
    if isinstance(given, type):
        raise InputError(f"{name} is a class, so it must subclass agents.Player or models.Model")
    if not callable(given):
        raise InputError(
            f"an agent is a name, a path, a function, a Player or a Model, not {shown(given)}"
        )
    agent = FunctionAgent(name, game, given)
    # A plain function has nowhere of its own to remember in, and is quicker with whole batches.
    return agent if checked_copy(name, given) is given else PerSeatAgent(agent)


def _subclassed_agent(agent: Agent, game: Game, seed: int | None) -> Agent:
    if not hasattr(agent, "game"):
        raise InputError(f"{type(agent).__name__} must call super().__init__(name, game)")
    if agent.game is not game:
        raise InputError(f"{agent.name} plays {agent.game.name}, not {game.name}")
    if not is_ours(type(agent)):
        method = first_written(agent, METHODS)
        if method is None and type(agent).policy is Agent.policy:
            raise InputError(f"{agent.name} must define policy, weigh or choose")
        agent = MovingAgent(agent) if method == "move" else PerSeatAgent(agent)
    if seed is not None:
        agent.reseed(seed)
    return agent
