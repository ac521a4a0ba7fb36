"""The agent of a run that learned only some phases: its network, and the run's `others`.

Its file needs nothing beside it: it holds the weights of stored `others`, or else their name.
"""

from collections.abc import Sequence

from ...envs import InputError
from ...envs.core.game import Skill
from ..agent import Agent
from ..core.hybrid import Hybrid
from ..core.names import OURS, Searcher, code_in, is_built_in, members, path_exists
from ..core.registry import code_is_allowed


class Pair(Hybrid):
    """The network is the guest."""

    def __init__(self, own: Agent, phases: Sequence[str], others: Agent, name: str | None) -> None:
        """`name` is what loads `others` again, or None if their weights go with the network's."""
        super().__init__(others, own, Skill(phases))
        self.name, self.trained_rules, self.others_name = own.name, own.trained_rules, name

    def fingerprint(self) -> str:
        return f"{super().fingerprint()} {self.skill.phases} {self.others_name}"


def name_to_store(others: str) -> str | None:
    """The name, if it will mean the same agent anywhere; None for stored weights."""
    if all(_is_shipped(name) or code_in(name) == [name] for name in members(others)):
        return others
    if is_built_in(others) or not path_exists(others):
        raise InputError(
            f"a run could not keep {others} as its others: "
            "give a run or weights alone, and not in a team or a search"
        )
    return None


def name_to_load(others: str, file: object, allow_code: bool) -> str:
    """A file alone must not run code, nor lead to another file."""
    if all(map(_is_shipped, team := members(others))):
        return "+".join(OURS + name.removeprefix(OURS) for name in team)
    if allow_code or code_is_allowed():
        return others
    raise InputError(
        f"{file} leaves some decisions to {others!r}: "
        "let it run that with --allow-code (allow_code=True) if you trust the file"
    )


def _is_shipped(name: str) -> bool:
    searcher = Searcher.named(name)
    return "+" not in name and is_built_in((searcher and searcher.network) or name)
