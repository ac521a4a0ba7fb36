"""A lone learner among agents, as the Gymnasium environments seat it."""

import warnings
from collections.abc import Iterator

import numpy as np

from ..core.game import Game
from ..core.turns import Seated, check_partners
from ..errors import InputError, whole_number
from ..kernels.chance import stream_key


class Seating:
    """Where a lone learner sits, who plays the other seats, and what an illegal action costs it."""

    def __init__(
        self, game: Game, opponent: Seated, partner: Seated | None, seat: int | None, match: bool
    ) -> None:
        if partner is not None and len(game.lineups[0]) == 1:
            check_partners(game, "partner")
        self.players = [opponent, partner or opponent]
        self.forfeit = -1.0 if match else float(game.returns[0])
        self._seats = game.seats
        self._seat = None if seat is None else whole_number("seat", seat, 0, game.seats - 1)
        self._partners = np.zeros((game.seats, game.seats), np.int64)
        for team in game.lineups:
            self._partners[np.ix_(team, team)] = 1

    def learner_seat(self, seed: int, number: int) -> int:
        """Like the deal, it depends only on the seed and the episode's number."""
        drawn = stream_key(f"seat/{number}", seed) % self._seats
        return drawn if self._seat is None else self._seat

    def seats_to_try(self, first: int) -> Iterator[int]:
        """Where to seat the learner until it gets a move in a given deal, which is not redealt."""
        count = self._seats if self._seat is None else 1
        yield from ((first + offset) % self._seats for offset in range(count))
        where = "any seat" if self._seat is None else f"seat {first}"
        raise InputError(f"the given deal ends before the learner has a move in {where}")

    def whose(self, learner: np.ndarray | int, mover: np.ndarray | int) -> np.ndarray:
        """Which of `players` moves."""
        return self._partners[learner, mover]

    def reseed(self, seed: int) -> None:
        for offset, player in enumerate(self.players):
            player.reseed(len(self.players) * seed + offset)

    def warn_of_forfeit(self) -> None:
        warnings.warn(
            f"an illegal action forfeited the episode at a return of {self.forfeit:g}: "
            "use action masking, with action_masks() or info['action_mask'], or pass strict=True",
            stacklevel=3,
        )


def ended_masks(rows: int, game: Game) -> np.ndarray:
    """The masks that come with final observations: action 0 alone, so that samplers still work."""
    masks = np.zeros((rows, game.actions), np.bool_)
    masks[:, 0] = True
    return masks
