"""The deals that a measurement is made on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...envs import Batch, Rules, Table, get_game
from ...envs.errors import whole_number

BENCHMARK_VERSION = 1
"""The version of the benchmark's deals. A test pins them, so that figures stay comparable."""
FEWEST_DEALS, MOST_DEALS = 2, 10**8
"""An interval needs two."""


@dataclass(frozen=True)
class DealSet:
    """Deals (or matches) 0 to `count` - 1 of a seed's stream."""

    game: str
    rules: Mapping[str, Any]
    count: int
    seed: int
    stream: str
    match: bool

    @staticmethod
    def checked(
        game: str,
        rules: Rules,
        count: int,
        seed: int = 0,
        stream: str = "benchmark",
        match: bool = False,
        fewest: int = FEWEST_DEALS,
        most: int = MOST_DEALS,
    ) -> "DealSet":
        """From a user's arguments, which are refused if they cannot be used."""
        resolved = get_game(game).rulebook.resolve(rules)
        count, seed = whole_number("deals", count, fewest, most), whole_number("seed", seed, 0)
        return DealSet(game, resolved, count, seed, stream, match)

    def __str__(self) -> str:
        version = f"-v{BENCHMARK_VERSION}" * (self.stream == "benchmark")
        return f"{self.stream}{version}/{self.seed}"

    @property
    def lineups(self) -> Sequence[Sequence[int]]:
        """The seats that an agent takes in each playing of a deal."""
        return get_game(self.game).lineups

    @property
    def is_outnumbered(self) -> bool:
        """Whether a lineup is less than half of the table, so that a pair must play both ways."""
        return 2 * len(self.lineups[0]) != get_game(self.game).seats

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and the highest return of a game."""
        return (-1, 1) if self.match else get_game(self.game).returns

    def blocks(self, size: int) -> Iterator[range]:
        """The deals' numbers, `size` at a time."""
        return (range(first, min(first + size, self.count)) for first in range(0, self.count, size))

    def batch(self, numbers: range | None = None) -> Batch:
        """A batch whose rows begin with these deals, or with all of them."""
        numbers = range(self.count) if numbers is None else numbers
        settings: dict[str, Any] = {"match": self.match, "stream": self.stream, "first": numbers[0]}
        return Batch(self.game, len(numbers), self.seed, self.rules, **settings)

    def table(self, number: int) -> Table:
        settings: dict[str, Any] = {"match": self.match, "stream": self.stream, "number": number}
        return Table(self.game, self.seed, rules=self.rules, **settings)
