"""How agents are named: built-in ones, budgets, frozen releases of `best`, programs and teams."""

import os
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
PROGRAM = re.compile(r"exec(@(?P<seconds>[^:]{1,9}))?:(?P<command>.*)", re.DOTALL)
MOST_PLUSES = 32
"""A name with more is not tried as a team's."""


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
    is_taken = is_built_in(str(spec)) or is_program(str(spec))
    return f"./{spec}" if isinstance(spec, Path) and is_taken else str(spec)


def is_program(spec: str) -> bool:
    return PROGRAM.fullmatch(spec) is not None


def names_code(spec: str) -> bool:
    """Whether loading this agent imports a module."""
    return is_code(spec) and not (is_built_in(spec) or is_program(spec) or path_exists(spec))


def members(spec: str) -> list[str]:
    """The names in "a+b", or else the name alone.

    An existing path is never split, and a command only where both sides name an agent. With one
    side misspelt any other name is split too, so that the error is about that side.
    """
    if not 0 < spec.count("+") <= MOST_PLUSES or (_names_one(spec) and not is_program(spec)):
        return [spec]
    pluses = [each.start() for each in re.finditer(r"\+", spec)]
    halves = [(spec[:at].strip(), spec[at + 1 :].strip()) for at in pluses]
    for enough in (all,) if is_program(spec) else (all, any):
        for first, second in halves:
            if enough(map(_names_one, (first, second))):
                return [first, second]
    return [spec]


def code_in(spec: str) -> list[str]:
    """The `module:name`s that this agent would import, and the programs that it would run."""
    if len(team := members(spec)) > 1:
        return [name for member in team for name in code_in(member)]
    return [spec] if names_code(spec) or is_program(spec) else []


def _names_one(spec: str) -> bool:
    if (searcher := Searcher.named(spec)) and searcher.network:
        spec = searcher.network
    return is_built_in(spec) or is_program(spec) or is_code(spec) or path_exists(spec)


def path_exists(path: str) -> bool:
    """Unlike `Path.exists`, it does not raise for text that could be no path."""
    return os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111


def checked_budget(budget: int) -> int:
    return whole_number("the budget", budget, LEAST_BUDGET, MOST_BUDGET)


def with_budget(specs: Sequence[str], budget: int) -> list[str]:
    """The names, with this budget for those that search and have none."""
    teams = [members(spec) for spec in specs]
    searchers = [Searcher.named(name) for team in teams for name in team]
    if not any(searchers):
        raise InputError("only rollout and search have a budget")
    if all(each.budget for each in searchers if each):
        raise InputError("the budget is not used: each agent that searches names its own")
    checked_budget(budget)

    def budgeted(name: str) -> str:
        built_in(name)  # refuses a name that is also a run's, before the budget hides that
        found = Searcher.named(name)
        return str(found._replace(budget=str(budget))) if found and not found.budget else name

    return ["+".join(map(budgeted, team)) for team in teams]


def frozen(spec: str, game: str, rules: Rules | Sequence[Rules], release: str | None = None) -> str:
    """The name with `best` replaced by the release that it means today, or by this one."""
    if len(team := members(spec)) > 1:
        pinned = [frozen(name, game, rules, release) for name in team]
        return spec if pinned == team else "+".join(pinned)
    searcher = Searcher.named(spec)
    weights = (searcher.network or "best") if searcher and searcher.kind == "search" else spec
    if weights.removeprefix(OURS) != "best":
        return spec
    release = release or shipped.frozen_name(get_game(game), rules)
    return str(searcher._replace(network=release)) if searcher else release
