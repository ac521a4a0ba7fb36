"""What each of the solver's simplifications costs on `mini`, where a best response is exact."""

from unittest import mock

import numpy as np
from timing import print_table

from paizhuo import envs
from paizhuo.agents.gelin.solver import play
from paizhuo.envs.gelin.rules.lines import HIDDEN_COLOUR, colour_of
from paizhuo.envs.gelin.rules.moves import line_and_card
from paizhuo.envs.gelin.rules.state import ACTIONS, BOOST, KING, STAB, SUPPORT
from paizhuo.envs.tree.sequence_form import SequenceForm, sequence_form

ITERATIONS = 200


def adds(action: int) -> bool:
    line, card = line_and_card(action)
    return STAB <= action < SUPPORT and colour_of(card) == HIDDEN_COLOUR[line]


IS_KING = np.isin(np.arange(ACTIONS), range(KING, BOOST))
MOVES = {
    "the solver's moves": ~IS_KING & ~np.array([*map(adds, range(ACTIONS))]),
    "also assassins that add": ~IS_KING,
    "also `king`": np.ones(ACTIONS, bool),
}


def solved_strategy(form: SequenceForm) -> np.ndarray:
    """It moves at random where the solver is silent, as after a `king`."""
    with mock.patch.object(play, "LAST_CARDS", 0):
        views = form.game.observation.records(form.observation)
        weights = play.weigh(views, form.action_mask, ITERATIONS).astype(float)
    weights = np.where(weights.any(1, keepdims=True), weights, form.action_mask)
    return (weights / weights.sum(1, keepdims=True))[form.action_mask]


def main() -> None:
    form = sequence_form(envs.get_game("gelin"), "mini")
    strategy = solved_strategy(form)
    rows = [(name, f"{form.exploitability(strategy, it):.3f}") for name, it in MOVES.items()]
    print_table(("A best response that has", "Wins"), *rows)
    print(f"The first player's value is {form.value(strategy):.3f}.")


if __name__ == "__main__":
    main()
