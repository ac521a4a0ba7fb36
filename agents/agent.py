"""What every agent can do. It all derives from one method, `policy`."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..envs import Batch, Game, InputError, Rules, Table, View
from ..envs.core.inputs import Inputs
from .core.chance import indices_at, uniforms
from .core.checks import checked_inputs
from .core.overrides import first_written, own_actions, own_policy
from .core.rules import rule_sets


class Agent:
    """Is given only what its seat knows, so it cannot use a hidden card."""

    trained_rules: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None
    """Or a mix of them. None for an agent that suits any rules."""
    refuses_other_rules = False
    """It would know nothing at all there, as a table of positions does not."""
    whole_moves = False
    needs_views = False
    """It searches, or thinks in whole moves, and so cannot act on arrays alone."""
    games_at_once: int | None = None
    """For an agent that waits on calls: how many games to play side by side, in threads."""
    can_be_copied = True
    """Its copies may play in other threads unasked. Not so for one that runs a user's code."""

    def __init__(self, name: str, game: Game, seed: int | None = None) -> None:
        self.name, self.game = name, game
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self.random = np.random.default_rng(seed)

    def policy(self, inputs: Inputs) -> np.ndarray:
        """[n, actions] The probability of each action in each decision.

        A subclass that needs only observations and masks may define `weigh` or `choose` instead.
        """
        return own_policy(self, inputs, first_written(self, ("weigh", "choose")))

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        """As `policy`, but a network gives all its probabilities, and not only those it plays."""
        return self.policy(inputs)

    def sample(self, inputs: Inputs) -> np.ndarray:
        """One action for each decision. Subclasses override it only to be quicker."""
        return indices_at(self.policy(inputs), uniforms(inputs, self.random))

    def act(
        self, observation: Any, action_mask: Any, history: Any = None, rules: Any = None
    ) -> np.ndarray:
        """A batch of actions for a batch of observations, or one action for one."""
        inputs = checked_inputs(self.name, self.game, observation, action_mask, history, rules)
        actions = own_actions(self, inputs, first="probabilities")
        return actions[0] if np.ndim(observation) == 1 else actions

    def probabilities(
        self,
        observation: Any,
        action_mask: Any,
        history: Any = None,
        rules: Any = None,
        *,
        soft: bool = False,
    ) -> np.ndarray:
        """The chance that `act` takes each action; with `soft`, a network's whole policy."""
        inputs = checked_inputs(self.name, self.game, observation, action_mask, history, rules)
        chances = self.soft_policy(inputs) if soft else self.policy(inputs)
        return chances[0] if np.ndim(observation) == 1 else chances

    def move(self, position: View | Table) -> str:
        """A whole move in notation, from the mover's view or a table. A table is unchanged."""
        view = view_to_move(self, position)
        trial, move = position.copy() if isinstance(position, Table) else view.table(), None
        while move is None:
            move = trial.step(own_actions(self, Inputs.of_table(trial, position))[0])
        return move

    def under(self, rules: Rules) -> "Agent":
        """The agent that plays under these rules, with a warning if it was trained for others."""
        if self.trained_rules:
            book, trained = self.game.rulebook, rule_sets(self.game, self.trained_rules)
            (played,) = rule_sets(self.game, rules)
            if played not in trained:
                names = " and ".join(dict.fromkeys(map(book.describe, trained)))
                fault = (
                    f"{self.name} was trained under the rules {names}, not {book.describe(played)}"
                )
                if self.refuses_other_rules:
                    raise InputError(f"{fault}, and its table has no positions of other rules")
                warnings.warn(fault, stacklevel=3)
        return self

    def tally(self, batch: Batch, row: int, seat: int) -> tuple[int, int]:
        """In a row's latest game: a `Player`'s free moves, and how many fell back to chance."""
        return 0, 0

    def fingerprint(self) -> str:
        """What tells it from another agent of its name, as far as that can be known."""
        return ""

    def __repr__(self) -> str:
        return f"<Agent {self.name} for {self.game.name}>"


def view_to_move(agent: Agent, position: View | Table) -> View:
    """The view from which the agent is to move, if there is a move for it to make."""
    if not isinstance(position, View | Table):
        raise InputError(f"move takes a view or a table, not {type(position).__name__}")
    if position.game is not agent.game:
        raise InputError(f"{agent.name} plays {agent.game.name}, not {position.game.name}")
    view = position.view() if isinstance(position, Table) else position
    if view.to_move is None:
        raise InputError("the game is over, so there is no move to make")
    if view.to_move != view.seat:
        raise InputError(
            f"this is the view of seat {view.seat}, and seat {view.to_move} is to move"
        )
    return view


def views_for(agent: Agent, inputs: Inputs) -> list[View]:
    if inputs.views is None:
        raise InputError(f"{agent.name} needs a table or a view, not arrays: call its move(view)")
    return inputs.views
