"""The built-in agents as the table offers them."""

from ...agents import shipped
from ...agents.core.names import OURS, Searcher
from ...agents.knowledge import heuristic_kernel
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
    "search": message("The same network, thinking ahead. It is stronger still, but slow."),
    "best-0.3": message("The trained network of an earlier release."),
    "rollout": message("Tries each move in imagined deals, played out by rules of thumb."),
    "heuristic": message("Plays by a few rules of thumb. A good first opponent."),
    "random": message("Makes any legal move."),
}


def built_in_agents(game: Game) -> list[str]:
    """Those that can play this game, with the usual choice first."""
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
    """Of the built-in agents that move at once."""
    return OURS + next(name for name in ("best", "heuristic", "random") if _plays(name, game))


def without_search(agent: str) -> str:
    """The agent that a searching one starts from, and otherwise the agent itself."""
    if (searcher := Searcher.named(agent)) is None:
        return agent
    return searcher.network or OURS + ("heuristic" if searcher.kind == "rollout" else "best")


def agent_word(name: str) -> str:
    """Only built-in names are translated."""
    kind, at, budget = name.partition("@")
    return layout("{kind}{budget}", kind=_WORDS.get(kind, kind), budget=at + budget)


def agent_line(name: str) -> str:
    return _LINES.get(name, message("An agent that you named on the command line."))
