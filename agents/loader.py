"""Turns a name, a path, a function, a player, a model or a team into an agent."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from ..envs import Game, InputError, Rules, get_game
from ..envs.core.turns import check_partners
from ..envs.errors import shown, unknown, whole_number
from . import shipped
from .agent import Agent
from .baselines.heuristic import HeuristicAgent
from .baselines.random import RandomAgent
from .baselines.rollout import RolloutAgent
from .bots.program import ProgramAgent
from .core import names
from .core.names import BUDGET, NAMES, Searcher, as_text, built_in, checked_budget, names_code
from .core.overrides import METHODS, first_written, is_ours
from .core.registry import imported
from .core.trained_rules import rule_sets
from .custom.copies import checked_copy
from .custom.per_seat import PerSeatAgent
from .custom.whole_moves import WholeMoveAgent
from .custom.wrapper import FunctionAgent, Policy
from .player import Player
from .team import Team, TeamAgent
from .weights.pair import Pair, name_to_load

AgentSpec: TypeAlias = str | Path | Agent | Player | type[Player] | Policy | Team
"""What `load` takes, and so all that may be given wherever an agent goes."""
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
    """Make an agent for a game. `spec` is one of these:

    - a name: "random", "heuristic", "rollout", "best", "search", or a release such as "best-0.4";
    - the path of a run or of a weights file; "search=PATH" searches with that network;
    - your own function over arrays, `Player`, `models.Model` or `Agent`, or its "module:name";
    - "exec:COMMAND", a program that speaks the bot protocol;
    - a `Team` of two of these, or their names with a plus between them.

    `rules` are those that it will play under, or a list of them; weights that were trained under
    others give a warning. `seed` seeds its chance. `budget` is how many worlds "rollout" or
    "search" tries, as in "search@256". With `allow_code`, weights may import their model's module.

    >>> from paizhuo import agents, envs
    >>> agent, table = agents.load("random", "gelin", seed=0), envs.Table("gelin", 0)
    >>> while not table.over:
    ...     _ = table.play(agent.move(table))
    >>> agent
    <Agent random for gelin>
    """
    played = get_game(game)
    mix = [] if rules is None else rule_sets(played, rules)
    if rules is not None and not mix:
        raise InputError("a mix of rules needs at least one")
    seed = None if seed is None else whole_number("seed", seed, 0)
    if len(team := _members(spec)) > 1:
        return _team_agent(team, played, rules, seed, budget, allow_code)
    name = built_in(spec)
    if name and (searcher := Searcher.named(name)):
        agent = _searching_agent(searcher, played, mix, seed, budget, allow_code)
    elif budget is not None:
        raise InputError(f"only rollout and search have a budget, not {spec}")
    elif name:
        agent = _built_in_agent(name, played, mix, seed)
    elif isinstance(spec, str) and names.is_program(spec):
        agent = ProgramAgent(spec, played)
    elif isinstance(spec, str) and names_code(spec):
        agent = _own_agent(imported(spec), played, mix, seed, spec)
    elif isinstance(spec, str | Path):
        agent = _stored_agent(spec, played, mix, seed, allow_code)
    else:
        agent = _own_agent(spec, played, mix, seed, None)
    for each in mix:
        agent.under(each)
    return agent


def weights_path(spec: str | Path, game: Game, rules: Rules | Sequence[Rules]) -> Path:
    """The path that `spec` is, or the file of a `best` for these rules or the first of a mix."""
    if (name := built_in(spec)) in shipped.NAMES:
        return shipped.weights_of(str(name), game, rule_sets(game, rules)[0])
    return Path(spec).expanduser()


def _members(spec: AgentSpec) -> Sequence[AgentSpec]:
    if isinstance(spec, Team):
        return [spec.first, spec.second]
    return names.members(spec) if isinstance(spec, str) else [spec]


def _team_agent(
    team: Sequence[AgentSpec],
    game: Game,
    rules: Any,
    seed: int | None,
    budget: int | None,
    allow_code: bool,
) -> Agent:
    check_partners(game, "team")
    if any(isinstance(each, TeamAgent) or len(_members(each)) > 1 for each in team):
        raise InputError(
            "a team has two members, and neither can be a team; "
            "in a command, put quotes round a word that has a plus"
        )
    searches = [isinstance(each, str) and Searcher.named(each) is not None for each in team]
    budgets = [budget if each or not any(searches) else None for each in searches]
    loaded = (
        load(member, game.name, rules, budget=own, allow_code=allow_code)
        for member, own in zip(team, budgets, strict=True)
    )
    # One agent keeps its seats apart already, and is quicker than two with half a batch each.
    are_one = isinstance(team[0], str) and team[0] == team[1]
    agent = TeamAgent([next(loaded)] * 2 if are_one else list(loaded))
    if seed is not None:
        agent.reseed(seed)
    return agent


def _built_in_agent(name: str, game: Game, rules: Mix, seed: int | None) -> Agent:
    if name == "random":
        return RandomAgent(game, seed)
    if name == "heuristic":
        return HeuristicAgent(game)
    from .shipped.best import BestAgent  # torch takes a second to import

    return BestAgent(name, name, game, rules, seed)


def _stored_agent(
    spec: str | Path, game: Game, rules: Mix, seed: int | None, allow_code: bool
) -> Agent:
    """A stored network, with the `others` of its run if that learned only some phases."""
    agent: Any = None
    for own, label in reversed(_stored_networks(spec, game, rules, seed, allow_code)):
        if name := label.others if isinstance(label.others, str) else None:
            agent = load(name_to_load(name, spec, allow_code), game.name, rules or None)
        own = _seated(own, own.network.model)
        agent = own if label.phases is None else Pair(own, label.phases, agent, name)
    agent.reseed(seed)
    return agent


def _stored_networks(
    spec: str | Path, game: Game, rules: Mix, seed: int | None, allow_code: bool
) -> list[tuple[Any, Any]]:
    if isinstance(spec, str) and not names.path_exists(spec):
        raise InputError(
            f"{unknown('agent', spec, NAMES)}; nor is it an existing path or a module:function"
        )
    from .weights.files import load_networks

    path = Path(spec).expanduser()
    stored = load_networks(path, game, seed, as_text(path), allow_code)
    return [(_expecting(agent, rules), label) for agent, label in stored]


def _seated(agent: Agent, model: object) -> Agent:
    """A user's model may keep state between passes, so each seat gets its own copy of it."""
    return agent if is_ours(model) else PerSeatAgent(agent, parallel_by_default=True)


def _expecting(agent: Any, rules: Mix) -> Any:
    """Over bare arrays, the rules that a network is loaded with come before those it knows."""
    agent.network.expected_rules = [*rules, *agent.network.rule_sets]
    return agent


def _searching_agent(
    spec: Searcher, game: Game, rules: Mix, seed: int | None, budget: int | None, allow_code: bool
) -> Agent:
    if spec.budget and budget not in (None, int(spec.budget)):
        raise InputError(f"{spec} names its own budget, so it cannot have one of {shown(budget)}")
    budget = checked_budget(int(spec.budget or BUDGET) if budget is None else budget)
    name = spec.kind + f"@{budget}" * (budget != BUDGET)
    if spec.kind == "rollout":
        if spec.network:
            raise InputError("rollout plays by the heuristic, and takes no network")
        return RolloutAgent(name, game, budget, seed)
    from .search.agent import with_search
    from .shipped.best import BestAgent

    release = built_in(spec.network) if spec.network else "best"
    if release is None:
        base, label = _stored_networks(Path(str(spec.network)), game, rules, seed, allow_code)[0]
        if label.phases is not None:
            raise InputError(f"search needs a network for all phases, unlike {spec.network}")
        agent = with_search(f"{name}={spec.network}", base, budget, seed)
        return _seated(agent, base.network.model)
    if release not in shipped.NAMES:
        raise InputError(f"search needs a network, and {release} is not one")
    return BestAgent(name + f"={release}" * (release != "best"), release, game, rules, seed, budget)


def _own_agent(given: Any, game: Game, rules: Mix, seed: int | None, name: str | None) -> Agent:
    kind = given if isinstance(given, type) else type(given)
    name = name or str(getattr(given, "__name__", kind.__name__))
    if isinstance(given, Agent):
        return _given_agent(given, game, seed)
    if issubclass(kind, Player):
        return WholeMoveAgent(name, game, given)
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


def _given_agent(agent: Agent, game: Game, seed: int | None) -> Agent:
    if not hasattr(agent, "game"):
        raise InputError(f"{type(agent).__name__} must call super().__init__(name, game)")
    if agent.game is not game:
        raise InputError(f"{agent.name} plays {agent.game.name}, not {game.name}")
    if not is_ours(agent):
        method = first_written(agent, *METHODS)
        if method is None and type(agent).policy is Agent.policy:
            raise InputError(f"{agent.name} must define policy, weigh or choose")
        agent = WholeMoveAgent(agent.name, game, agent) if method == "move" else PerSeatAgent(agent)
    if seed is not None:
        agent.reseed(seed)
    return agent
