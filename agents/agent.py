"""The base class of all agents."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..envs import Batch, Game, IllegalMove, InputError, Rules, Table, View, get_game
from ..envs.core.inputs import Inputs
from ..envs.core.table import Worlds
from ..envs.errors import BrokenRule
from .core import overrides
from .core.checks import checked_inputs, checked_moves, view_to_move
from .core.randomness import indices_at, one_hot, uniforms
from .core.trained_rules import check_trained_rules
from .search.candidates import candidates, proposals_of
from .search.evaluation import MoveValue, move_values
from .search.holdings import expected_holdings
from .search.lookahead import Lookahead
from .search.race import Race

if TYPE_CHECKING:
    import pandas as pd

BELIEF_WORLDS = 512


class Agent:
    """Chooses moves in one game, from what its seat knows. `agents.load` makes one.

    One method makes an agent: `policy`. A subclass that needs only arrays may instead define
    `weigh(observation, mask)`, which returns probabilities, or `choose(observation, mask)`, which
    returns one action a row. Its constructor passes on a name, and the game or the game's name.

    >>> from paizhuo import agents, envs
    >>> agent, view = agents.load("random", "banzipao"), envs.Table("banzipao", 0).view()
    >>> agent.move(view) in view.legal_moves()
    True
    >>> agent.probabilities(view.observation, view.action_mask)[view.action_mask]
    array([0.5, 0.5])
    """

    name: str
    """What results and errors call it."""
    game: Game
    """The game that it plays."""
    random: np.random.Generator
    """Its own generator. A subclass that draws from this one can be reproduced."""
    trained_rules: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None
    """The rules, or the mix of rules, that it was trained under. None if it suits any."""
    refuses_other_rules = False
    """Whether other rules than `trained_rules` are an error, and not just a warning."""
    needs_views = False
    """Whether it cannot act on arrays alone, because it searches or thinks in whole moves."""
    can_be_modelled = False
    """Whether, although it `needs_views`, it can be asked about many worlds of one deal."""
    whole_moves = False
    """Whether it chooses a move at once, and not one action at a time."""
    games_at_once: int | None = None
    """For an agent that waits on calls: how many games the arena plays side by side, in threads."""
    parallel_by_default = True
    """Whether copies of it may play in other threads and processes without the user's asking."""

    def __init__(self, name: str, game: Game | str, seed: int | None = None) -> None:
        self.name, self.game = name, game if isinstance(game, Game) else get_game(game)
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        """Start `random` afresh from this seed; with None, unpredictably."""
        self.random = np.random.default_rng(seed)

    def policy(self, inputs: Inputs) -> np.ndarray:
        """[n, actions] The probability of each action in each of the n decisions."""
        return overrides.policy(self, inputs, "weigh", "choose")

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        """As `policy`, but a network gives its whole softmax, and not only what it would play."""
        return self.policy(inputs)

    def sample(self, inputs: Inputs) -> np.ndarray:
        """[n] An action for each decision, drawn from `policy`. Override it only to be quicker."""
        return indices_at(self.policy(inputs), uniforms(inputs, self.random))

    def act(
        self, observation: Any, action_mask: Any, history: Any = None, rules: Any = None
    ) -> np.ndarray:
        """One action a row for a batch of observations and masks, or one action for one of each.

        `history` is `view.history` or what `batch.history()` returns. `rules` are a preset's name,
        a dict of options or `batch.rule_inputs()`.

        >>> from paizhuo import agents, envs
        >>> step = envs.Batch("gelin", 3, 0).reset()
        >>> agents.load("random", "gelin").act(step.observation, step.action_mask).shape
        (3,)
        """
        inputs = checked_inputs(self.name, self.game, observation, action_mask, history, rules)
        actions = overrides.actions(self, inputs, after="act")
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
        """The chance that `act` takes each action; with `soft`, a network's whole softmax."""
        inputs = checked_inputs(self.name, self.game, observation, action_mask, history, rules)
        chances = self.soft_policy(inputs) if soft else self.policy(inputs)
        return chances[0] if np.ndim(observation) == 1 else chances

    def move(self, position: View | Table) -> str:
        """A whole move in notation, from the view of the seat to move or from a table.

        The table is left as it is: `table.play(agent.move(table))` makes the move.
        """
        view = view_to_move(self.name, self.game, position)
        table, move = position.copy() if isinstance(position, Table) else view.table(), None
        while move is None:
            (action,) = overrides.actions(self, Inputs.of_table(table, position), after="move")
            move = table.step(action)
        return move

    def worlds(self, view: View, count: int, key: int) -> Worlds:
        """`count` deals drawn from the agent's beliefs about the hidden cards, all of equal weight.

        The view is that of the seat to move, and the same `key` gives the same worlds. They keep
        their histories. An agent without beliefs draws evenly, as `view.worlds` does.
        """
        view = view_to_move(self.name, self.game, view)
        return view.worlds(count, key, history=self.game.history is not None)

    def beliefs(self, view: View) -> "pd.DataFrame":
        """For each card that the seat to move has not seen, its expected copies in each place.

        The places are the other seats' hands, and any others that the game has, such as the kitty.

        >>> from paizhuo import agents, envs
        >>> beliefs = agents.load("heuristic", "banzipao").beliefs(envs.Table("banzipao", 1).view())
        >>> beliefs.shape, beliefs.sum().round().tolist()
        ((39, 3), [13.0, 13.0, 13.0])
        """
        view = view_to_move(self.name, self.game, view)
        return expected_holdings(self.worlds(view, BELIEF_WORLDS, 0), view.seat)

    def evaluate(self, view: View, moves: Iterable[str] | None = None) -> list[MoveValue]:
        """What each whole move is worth to the seat to move, best first.

        Each is made in the agent's `worlds`, and the agent plays on for every seat, to the end or
        until its critic judges. By default the moves are its own and their likely rivals. The same
        view always gives the same answer.

        >>> from paizhuo import agents, envs
        >>> view = envs.Table("banzipao", seed=1).view()
        >>> best, worse = agents.load("heuristic", "banzipao").evaluate(view)
        >>> best.move, best.low < best.value < best.high, worse.loss > 1
        ('pass', True, True)
        """
        view = view_to_move(self.name, self.game, view).at_move_start()
        if self.needs_views:
            raise InputError(f"{self.name} needs a view for each move, so it cannot play deals out")
        return move_values(self._race(view, moves))

    def _race(self, view: View, moves: Iterable[str] | None = None) -> Race:
        lookahead = self._lookahead(view)
        if moves is None:
            return Race(view, candidates(self, view, lookahead.floor), self.worlds, lookahead)
        return Race(view, proposals_of(self, view, checked_moves(moves)), self.worlds, lookahead)

    def _lookahead(self, view: View) -> Lookahead:
        return Lookahead(self)

    def play_out(self, worlds: Worlds) -> np.ndarray:
        """[worlds, seats] The returns if this agent plays every seat of each world to its end.

        The worlds are left as they are.

        >>> from paizhuo import agents, envs
        >>> worlds = envs.Table("gelin", seed=1).view().worlds(8, key=0)
        >>> agents.load("heuristic", "gelin").play_out(worlds).shape
        (8, 2)
        """
        if not isinstance(worlds, Worlds):
            raise InputError(f"play_out takes what view.worlds gives, not {type(worlds).__name__}")
        if worlds.engine.game is not self.game:
            raise InputError(f"{self.name} plays {self.game.name}, not {worlds.engine.game.name}")
        self.play_on(copies := worlds.take(np.arange(len(worlds))))
        return copies.returns

    def play_on(
        self, worlds: Worlds, luck: Callable[[], np.ndarray] | None = None, depth: int | None = None
    ) -> None:
        """Play every seat of these worlds, in place, to the end or for `depth` decisions.

        `luck()` gives a key for each world at each decision. Worlds with equal keys draw alike.
        """
        for _ in itertools.islice(itertools.count(), depth):
            if not len(going := worlds.unfinished()):
                break
            inputs = Inputs.of_worlds(worlds, going)
            inputs.keys = None if luck is None else luck()[going]
            actions = self.sample(inputs)
            try:
                worlds.step(actions, going)
            except IllegalMove as error:
                raise BrokenRule(f"{self.name} broke a rule in an imagined deal: {error}") from None

    def work_ahead(self, view: View, seconds: float) -> float:
        """Prepare for the view's deal for about so long, and give the share that is then ready.

        Only Green Poker's `search` has work to do. It does it anyway when its first move is due.
        """
        return 1.0

    def under(self, rules: Rules) -> "Agent":
        """The agent that plays under these rules, with a warning if it was trained for others."""
        if trained := self.trained_rules:
            check_trained_rules(self.name, self.game, trained, rules, self.refuses_other_rules)
        return self

    def tally(self, batch: Batch, row: int, seat: int) -> tuple[int, int]:
        """In a row's latest game: the moves asked of a language model, and how many were random."""
        return 0, 0

    def fingerprint(self) -> str:
        """Text that changes with the policy: with its weights, its settings or a user's code.

        It is empty for a built-in agent whose name says all. A subclass may return its settings,
        and the agent that `load` makes of it adds a hash of its code and values.
        """
        return ""

    def __repr__(self) -> str:
        return f"<Agent {self.name} for {self.game.name}>"


class PureAgent(Agent):
    """An agent that names actions, in `sample`, and has no probabilities for the others."""

    def policy(self, inputs: Inputs) -> np.ndarray:
        return one_hot(self.game, self.sample(inputs))
