"""Whether `best` makes the rare moves, and whether they pay: it plays a copy that may not."""

from collections.abc import Callable
from types import SimpleNamespace

import numpy as np
import typer
from timing import print_table

from paizhuo import agents, arena, envs
from paizhuo.agents.shengji.analysis.situation import read_pile
from paizhuo.arena.play.games import play_out
from paizhuo.envs.banzipao.rules.state import COUNTER, SOLO
from paizhuo.envs.shengji.rules.masks import lead_picks
from paizhuo.envs.shengji.rules.order import NO_TRUMP_SUIT, SLOTS, SUITED, UNSUITED
from paizhuo.envs.shengji.rules.piles import plus, size
from paizhuo.envs.shengji.rules.state import BID, END_LEAD, LEADING

Ban = Callable[[np.ndarray, np.ndarray], None]
"""(observations as records, masks): strikes actions from the masks."""


def no_solo(seen: np.ndarray, masks: np.ndarray) -> None:
    masks[:, SOLO] = False


def no_counter(seen: np.ndarray, masks: np.ndarray) -> None:
    masks[:, COUNTER] = False


def no_overturn(seen: np.ndarray, masks: np.ndarray) -> None:
    masks[seen["bidder"].any(axis=1), BID:] = False


@np.errstate(over="ignore")  # the kernels' products wrap round on purpose
def no_throw(seen: np.ndarray, masks: np.ndarray) -> None:
    """A lead goes on only as it could without the option `throws`."""
    for row in np.flatnonzero(seen["phase"][:, LEADING] & seen["picked"].any(axis=1)):
        picked = read_pile(seen["picked"][row])
        hand = plus(read_pile(seen["hand"][row]), picked)
        order = UNSUITED if seen["trump"][row, NO_TRUMP_SUIT] else SUITED
        without = SimpleNamespace(order=order, rules=SimpleNamespace(throws=False))
        masks[row, :SLOTS] = int(lead_picks(without, hand, picked)) >> np.arange(SLOTS) & 1
        masks[row, END_LEAD] = size(picked) == 1 or picked.once == picked.twice


MOVES = [
    ("banzipao", "house", "solo", no_solo),
    ("banzipao", "house", "counter", no_counter),
    ("shengji", "house", "overturned", no_overturn),
    ("shengji", "standard", "overturned", no_overturn),
    ("shengji", "standard", "throws", no_throw),
]
"""Each with its statistic in the training logs."""


def forbidden(agent: agents.Agent, ban: Ban) -> agents.AgentSpec:
    def policy(observation: np.ndarray, masks: np.ndarray) -> np.ndarray:
        ban(agent.game.observation.records(observation), masks)
        return agent.sample(agents.Inputs.of_arrays(agent.game, observation, masks))

    return policy


def main(deals: int = 10_000) -> None:
    rows = []
    for game, rules, statistic, ban in MOVES:
        best = agents.load("best", game, rules)
        batch = envs.Batch(game, deals, 0, rules, stream="benchmark")
        finals = play_out(batch, [best] * best.game.seats).finals
        rate = best.game.statistics(finals)[statistic].mean()
        loss = arena.compare(game, forbidden(best, ban), best, deals, 0, rules, both_ways=False)
        rows.append((f"{game} `{rules}`", statistic, f"{rate:.3f}", -loss))
    print_table(("Game", "Statistic", "In self-play", "Worth a deal"), *rows)


if __name__ == "__main__":
    typer.run(main)
