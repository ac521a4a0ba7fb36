"""Shengji's slowest masks: a dozen pairs of trumps following a throw of the other six."""

import timeit
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from paizhuo import envs
from paizhuo.envs.shengji.text.card_names import DECK

TOP = ["2H", "BJ", "RJ"]
LOWER = [card for card in DECK if (card[0] == "2") != (card[1] == "H")]


def stacked_leads() -> Iterator[tuple[envs.Table, str]]:
    """Each table at which seat 0 is to lead six pairs of trumps, with that throw."""
    for extra in combinations(LOWER, 3):
        thrown, held = [*TOP, *extra] * 2, [card for card in LOWER if card not in extra] * 2
        rest = list((Counter(DECK * 2) - Counter(thrown + held)).elements())
        piles = [thrown + rest[:13], [*held, rest[13]], rest[14:39], rest[39:64], rest[64:]]
        *hands, kitty = map(" ".join, piles)
        deal = {"hands": hands, "kitty": kitty, "level": "2", "dealer": 0, "banker": 0}
        table = envs.Table("shengji", deal=deal, rules="standard")
        for move in ("bid 2H", "pass", "pass", "pass", f"bury {kitty}"):
            table.play(move)
        yield table, " ".join(thrown)


def timed_step(table: envs.Table, action: int) -> float:
    """Make the action, and say how many seconds it takes, the next mask included."""
    seconds = min(timeit.repeat(lambda: table.copy().step(action), number=1, repeat=3))
    table.step(action)
    return seconds


def main() -> None:
    times = []
    for table, throw in stacked_leads():
        lead = table.actions_of(throw)
        times += [timed_step(table, action) for action in lead]
        # The lowest pick keeps the most choices open, so its mask is the most work.
        while table.seat == 1:
            times.append(timed_step(table, int(np.flatnonzero(table.action_mask)[0])))
    print(f"The slowest of {len(times):,} steps, Python included: {max(times) * 1e3:.3f} ms")


if __name__ == "__main__":
    main()
