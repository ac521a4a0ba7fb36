"""The JSON form of a deal or a match."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError, check_keys, shown
from ..system.files import shallow

FORMAT = 1
LONGEST_MATCH = 1000


class Played(NamedTuple):
    """One deal and the whole moves made in it."""

    deal: Mapping[str, Any]
    moves: Sequence[str]


class Record(NamedTuple):
    """A record whose shape is known to be right."""

    game: str
    rules: Mapping[str, Any]
    deals: Sequence[Played]
    match: bool
    max_deals: int | None
    """None where a match has its game's usual length."""

    def to_json(self) -> dict[str, Any]:
        deals = [{"deal": deal, "moves": list(moves)} for deal, moves in self.deals]
        head = {"format": FORMAT, "game": self.game, "rules": dict(self.rules)}
        if not self.match:
            return head | deals[0]
        length = {} if self.max_deals is None else {"max_deals": self.max_deals}
        return head | length | {"deals": deals}

    @classmethod
    def from_json(cls, data: Any) -> "Record":
        """Check the record's shape. Its cards and moves are checked when it is replayed."""
        check_format(shallow(data))
        if isinstance(data, Mapping) and "seat" in data:
            raise InputError("this is one seat's position, not a record of the whole deal")
        match = isinstance(data, Mapping) and "deals" in data
        if match:
            check_keys("record", data, ("format", "game", "rules", "deals"), ("max_deals",))
            entries = data["deals"]
            if not isinstance(entries, list) or not 1 <= len(entries) <= LONGEST_MATCH:
                raise InputError(
                    f"a match's 'deals' is a list of 1 to {LONGEST_MATCH:,} deals with their moves"
                )
        else:
            check_keys("record", data, ("format", "game", "rules", "deal", "moves"))
            entries = [{"deal": data["deal"], "moves": data["moves"]}]
        deals = [read_played(entry) for entry in entries]
        return cls(data["game"], data["rules"], deals, match, data.get("max_deals"))


def check_format(data: Any) -> None:
    """Refuse a file's name in place of a record, and a format that this release cannot read."""
    if isinstance(data, str | Path):
        raise InputError(f"a record is a dict, not {shown(data)}; load_record reads one's file")
    if isinstance(data, Mapping) and (given := data.get("format", FORMAT)) != FORMAT:
        raise InputError(f"this release reads record format {FORMAT}, not {shown(given)}")


def read_played(entry: Any) -> Played:
    check_keys("played deal", entry, ("deal", "moves"))
    moves = entry["moves"]
    if not isinstance(moves, list) or not all(isinstance(move, str) for move in moves):
        raise InputError("a record's 'moves' is a list of strings")
    return Played(entry["deal"], moves)
