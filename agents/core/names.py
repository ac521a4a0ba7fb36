"""How agents are named: the built-in ones, their budgets, and the frozen releases of `best`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...envs import InputError, Rules, get_game
from ...envs.errors import whole_number
from .. import shipped
from ..weights.run_folder import RunFiles
from .registry import is_code

NAMES = ("random", "heuristic", "rollout", "best-0.3", "best", "search")
OURS = "paizhuo:"
"""Before a built-in name, this says that no run of the same name is meant."""
BUDGET, LEAST_BUDGET, MOST_BUDGET = 64, 8, 4096
"""How many worlds an agent that searches tries its actions in."""
_SEARCHER = re.compile(r"(?P<kind>rollout|search)(@(?P<budget>\d{1,9}))?(=(?P<network>.+))?")


class Searcher(NamedTuple):
    """The parts of the name of an agent that searches, such as "search@256=PATH"."""

    kind: str
    budget: str | None
    network: str | None

    @staticmethod
    def named(name: str) -> "Searcher | None":
        """None if it is another kind of name."""
        found = _SEARCHER.fullmatch(name.removeprefix(OURS))
        return Searcher(**found.groupdict()) if found else None

    def __str__(self) -> str:
        budget, network = f"@{self.budget}", f"={self.network}"
        return self.kind + budget * bool(self.budget) + network * bool(self.network)


def is_built_in(name: str) -> bool:
    return name.removeprefix(OURS) in (*NAMES, *shipped.NAMES) or Searcher.named(name) is not None


def built_in(spec: object) -> str | None:
    """The built-in agent that `spec` names, if it does. A name that is also a run's is refused."""
    if not isinstance(spec, str) or not is_built_in(spec):
        return None
    if not spec.startswith(OURS) and _holds_weights(Path(spec)):
        raise InputError(
            f"{spec} names both a built-in agent and weights in this folder: "
            f"write ./{spec} for those, or {OURS}{spec} for the built-in one"
        )
    return spec.removeprefix(OURS)


def _holds_weights(path: Path) -> bool:
    try:
        if path.is_dir():
            return RunFiles(path).weights.exists()
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(10)[8:] == b'{"'  # how a safetensors header begins
    except OSError:
        return False


def as_text(spec: str | Path) -> str:
    """A name that means the same as `spec`, for a config or a label."""
    return f"./{spec}" if isinstance(spec, Path) and is_built_in(str(spec)) else str(spec)


def names_code(spec: str) -> bool:
    """Whether loading this agent imports a module."""
    return is_code(spec) and not is_built_in(spec) and not Path(spec).exists()


def checked_budget(budget: int) -> int:
    return whole_number("the budget", budget, LEAST_BUDGET, MOST_BUDGET)


def with_budget(specs: Sequence[str], budget: int) -> list[str]:
    """The names, with this budget for those that search and have none."""
    searchers = [Searcher.named(spec) for spec in specs]
    if not any(searchers):
        raise InputError("only rollout and search have a budget")
    if all(each.budget for each in searchers if each):
        raise InputError("the budget is not used: each agent that searches names its own")
    checked_budget(budget)
    for spec in specs:
        built_in(spec)  # refuses a name that is also a run's, before the budget hides that
    return [
        str(searcher._replace(budget=str(budget))) if searcher and not searcher.budget else spec
        for spec, searcher in zip(specs, searchers, strict=True)
    ]


def frozen(spec: str, game: str, rules: Rules | Sequence[Rules], release: str | None = None) -> str:
    """The name with `best` replaced by the release that it means today, or by this one."""
    searcher = Searcher.named(spec)
    weights = (searcher.network or "best") if searcher and searcher.kind == "search" else spec
    if weights.removeprefix(OURS) != "best":
        return spec
    release = release or shipped.frozen_name(get_game(game), rules)
    return str(searcher._replace(network=release)) if searcher else release
