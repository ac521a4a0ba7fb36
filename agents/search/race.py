"""Moves race in the same worlds. After each round, only those that might still lead go on."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...envs import View, Worlds
from ..core.randomness import fresh_key, fresh_keys
from .candidates import Proposal
from .lookahead import Lookahead

ROUNDS = (1 / 2, 3 / 2)
"""The new worlds of each round, as shares of the budget."""
STANDARD_ERRORS = 1.5
"""A move goes on if so much luck would put it ahead."""
WORLDS_AT_ONCE = 2048
LEAST_CHANCE = 1e-6
TEMPERATURE_A_STAKE = 0.06
"""The stake is the standard deviation, over worlds, of the difference between two moves."""
# These four are in temperatures.
SPREAD = 4
"""How far moves' true values typically lie from what the policy's chances suggest."""
CRITIC_ERROR = 2.5
"""What no number of worlds takes away, where a critic judges."""
UNSEEN_SWING = 15
"""One more world is taken to differ by this much, since a few can agree by chance."""
NEGLIGIBLE = 0.5

DrawWorlds = Callable[[View, int, int], Worlds]


class Gains(NamedTuple):
    """[moves] What each is worth more than the leader."""

    expected: np.ndarray
    luck: np.ndarray
    """The standard error of that, from the worlds that were drawn."""
    error: np.ndarray
    """The same, with the critic's own."""


class Race:
    """The moves of one decision. Without a `key`, the worlds depend on the view alone."""

    def __init__(
        self,
        view: View,
        moves: Sequence[Proposal],
        draw: DrawWorlds,
        lookahead: Lookahead,
        key: int | None = None,
    ) -> None:
        self.view, self.moves, self.draw, self.lookahead = view, moves, draw, lookahead
        self.random = np.random.default_rng(
            zlib.crc32(view.observation.tobytes()) if key is None else key
        )
        self.leader, self.running = 0, np.arange(len(moves))
        self.values = np.zeros((len(moves), 0))
        """[moves, worlds] The seat's. They are NaN from where a move dropped out."""
        self.are_returns = True
        """Whether all of them are of finished deals."""

    def next_worlds(self, count: int) -> tuple[Worlds, np.ndarray]:
        """[running × count] New worlds after each move, and keys that are alike for each move."""
        worlds = self.draw(self.view, count, fresh_key(self.random))
        worlds = self.lookahead.after_each(
            worlds, [self.moves[it].actions for it in self.running.tolist()]
        )
        return worlds, np.tile(fresh_keys(self.random, count) | 1, len(self.running))

    def add(self, values: np.ndarray, are_returns: bool) -> None:
        """Take in the [worlds, seats] values of `next_worlds`."""
        block = np.full((len(self.moves), len(values) // len(self.running)), np.nan)
        block[self.running] = values[:, self.view.seat].reshape(len(self.running), -1)
        self.values, self.are_returns = (
            np.hstack([self.values, block]),
            self.are_returns and are_returns,
        )
        self.leader = int(self.running[self.gains().expected[self.running].argmax()])
        expected, luck, _ = self.gains()
        may_lead = expected + STANDARD_ERRORS * luck > NEGLIGIBLE * self.temperature()
        self.running = np.union1d(self.running[may_lead[self.running]], [self.leader])

    def temperature(self) -> float:
        """The lookahead's, or more where more is at stake, as in a solo."""
        least, variances = self.lookahead.temperature, np.nanvar(self.values - self.values[0], 1)
        stake = np.sqrt(variances.sum() / max(len(self.moves) - 1, 1))
        return max(least, TEMPERATURE_A_STAKE * stake) if least else 0

    def gains(self) -> Gains:
        """The measured gains, drawn towards what the policy expects as far as they are unsure."""
        unit, differences = self.temperature(), self.values - self.values[self.leader]
        counts, measured = np.isfinite(differences).sum(1), np.nanmean(differences, 1)
        squares = counts * np.nanvar(differences, 1)
        is_rival = np.arange(len(counts)) != self.leader
        luck = np.sqrt((squares + (UNSEEN_SWING * unit) ** 2) / (counts - 1) / counts) * is_rival
        error = np.hypot(luck, CRITIC_ERROR * unit * is_rival * (not self.are_returns))
        if not unit:
            return Gains(measured, luck, error)
        logs = np.log([max(each.probability, LEAST_CHANCE) for each in self.moves])
        prior = unit * (logs - logs[self.leader])
        # As with Student's t of 3 degrees: a large surprise is a move that the policy misjudges.
        variance = (3 * (SPREAD * unit) ** 2 + np.square(measured - prior)) / 4
        trust = variance / (variance + np.square(error))
        return Gains(prior + trust * (measured - prior), trust * luck, np.sqrt(trust) * error)


def run(races: Sequence[Race], budget: int) -> None:
    """Run the races to their end. Those with one lookahead share its passes, which is quicker."""
    for share in ROUNDS:
        count, waiting = int(share * budget), {}
        for race in races:
            if len(race.running) > 1 or not race.values.size:
                group = waiting.setdefault(race.lookahead, [])
                group.append(race)
                if count * sum(len(each.running) for each in group) >= WORLDS_AT_ONCE:
                    _run_round(waiting.pop(race.lookahead), count)
        for group in waiting.values():
            _run_round(group, count)


def _run_round(races: Sequence[Race], count: int) -> None:
    parts, keys = zip(*(race.next_worlds(count) for race in races), strict=True)
    worlds = Worlds.joined(parts) if parts[1:] else parts[0]
    values = races[0].lookahead.values(worlds, np.concatenate(keys))
    ends = np.cumsum([*map(len, parts)])[:-1]
    results = np.split(values, ends), np.split(worlds.rows["over"], ends)
    for race, own, are_over in zip(races, *results, strict=True):
        race.add(own, bool(are_over.all()))
