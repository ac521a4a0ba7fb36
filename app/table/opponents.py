"""The agents that the table offers, and the names that it gives them."""

import functools
import hashlib
import importlib.metadata
import re

from ...agents import Agent, shipped
from ...agents.core.names import OURS, Searcher, is_built_in, is_program, members, names_code
from ...agents.core.registry import imported
from ...agents.custom.fingerprints import declared, digest
from ...agents.knowledge import heuristic_kernel
from ...agents.team import TeamAgent
from ...envs import Game, InputError
from ...envs.messages import in_context, layout, message

BASELINES = ("random", "heuristic", "rollout")
"""They have no probabilities worth showing, so the strongest agent gives hints at their tables."""

_WORDS = {
    "best": in_context("agent", "best"),
    "search": in_context("agent", "search"),
    "best-0.3": in_context("agent", "best-0.3"),
    "rollout": in_context("agent", "rollout"),
    "heuristic": in_context("agent", "heuristic"),
    "random": in_context("agent", "random"),
}
_LINES = {
    "best": message("The strongest trained network. It moves at once."),
    "search": message("It thinks before it moves. It is the hardest to beat, but slower."),
    "best-0.3": message("The trained network of an earlier release."),
    "rollout": message("Tries each move in imagined deals, played out by rules of thumb."),
    "heuristic": message("Plays by a few rules of thumb. A good first opponent."),
    "random": message("Makes any legal move."),
}


def built_in_agents(game: Game) -> list[str]:
    """The built-in agents that can play this game, with the usual choice first."""
    return [name for name in _WORDS if _plays(name, game)]


def _plays(name: str, game: Game) -> bool:
    try:
        if name in ("rollout", "heuristic"):
            heuristic_kernel(game)
        elif name != "random":
            shipped.weights_of("best" if name == "search" else name, game, None)
    except InputError:
        return False
    return True


def strongest(game: Game) -> str:
    """The name of the strongest built-in agent that does not search."""
    return OURS + next(name for name in ("best", "heuristic", "random") if _plays(name, game))


def without_search(agent: str) -> str:
    """The agent that a searching one starts from, and otherwise the agent itself."""
    if len(team := members(agent)) > 1:
        return "+".join(map(without_search, team))
    if (searcher := Searcher.named(agent)) is None:
        return agent
    return searcher.network or OURS + ("heuristic" if searcher.kind == "rollout" else "best")


def versioned_name(name: str, agent: Agent) -> str:
    """A name that is the same only for agents that play alike.

    `best` and `search` change with a release, and a user's agent with its weights or its code.
    """
    if isinstance(agent, TeamAgent):
        return "+".join(map(versioned_name, members(name), agent.members))
    if name == "best":
        return shipped.RELEASES[-1]
    versions = [importlib.metadata.version("paizhuo")] if is_search(name) else []
    if not is_built_in(own := without_search(name)):
        made_of = agent.fingerprint() if is_program(own) else declared(agent)
        made_of += _code_fingerprint(own) if names_code(own) else ""
        versions.append(hashlib.sha256(made_of.encode()).hexdigest()[:8])
    return f"{name} ({', '.join(versions)})" if versions else name


def is_search(name: str) -> bool:
    searcher = Searcher.named(name)
    return searcher is not None and searcher.kind == "search"


@functools.cache
def _code_fingerprint(name: str) -> str:
    """Taken once, since playing may change what the code keeps in its module."""
    return digest(imported(name))


def agent_word(name: str) -> str:
    """A name as a message. Only a built-in one is translated, without its budget and version."""
    kind = re.split(r"@| \(", name)[0]
    return layout("{kind}{rest}", kind=_WORDS.get(kind, kind), rest=name.removeprefix(kind))


def agent_line(name: str) -> str:
    """What the menu and the help say of an agent."""
    return _LINES.get(name, message("An agent that you named on the command line."))
