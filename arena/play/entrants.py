"""Loads the agents of a measurement."""

from collections.abc import Sequence

from ... import agents
from ...agents import Agent, AgentSpec
from ...agents.core.composite import leaves
from ...agents.core.trained_rules import rule_sets
from ...agents.custom.wrapper import Wrapper
from ...agents.team import TeamAgent
from ...envs import InputError, Rules
from .generators import forget_generators


def load_entrants(
    specs: Sequence[AgentSpec], game: str, rules: Rules, seed: int = 0
) -> list[Agent]:
    """The agents, each with a seed of its own."""
    loaded = [
        agents.load(spec, game, rules, seed=len(specs) * seed + index)
        for index, spec in enumerate(specs)
    ]
    for agent in loaded:
        forget_generators(agent)
    for agent in leaves(*loaded) if rules is None else ():
        _check_default_rules(agent)
    return loaded


def _check_default_rules(agent: Agent) -> None:
    """Forgetting the rules must not quietly measure a network at a game that it never learned."""
    book, (default,) = agent.game.rulebook, rule_sets(agent.game, None)
    trained = rule_sets(agent.game, agent.trained_rules) if agent.trained_rules else [default]
    if default not in trained:
        raise InputError(
            f"{agent.name} was trained under the rules {book.describe(trained[0])}, "
            f"and the default is {book.describe(default)}: say which rules to play"
        )


def are_twins(agent: Agent, opponent: Agent) -> bool:
    """Whether two agents are one policy. A user's is known by its code, and ours by its name."""
    if isinstance(agent, TeamAgent) or isinstance(opponent, TeamAgent):
        sides = (it.members if isinstance(it, TeamAgent) else (it, it) for it in (agent, opponent))
        return all(map(are_twins, *sides))
    is_alike = type(agent) is type(opponent) and agent.fingerprint() == opponent.fingerprint()
    return is_alike and (isinstance(agent, Wrapper) or agent.name == opponent.name)
