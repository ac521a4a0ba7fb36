"""What a game declares about itself. Shared code reads this and never asks which game it has."""

import functools
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..errors import InputError, unknown
from ..kernels.layout import Layout
from ..kernels.loops import Kernels, Loops
from ..kernels.row import Row, Rows
from ..options import Rulebook, Rules
from ..records.format import Played
from ..scene import Scene
from .history import History, SeenMove
from .rule_inputs import RuleInputs


class Move(NamedTuple):
    """A whole move, with the only row as it was before and after it."""

    before: np.ndarray
    text: str
    after: np.ndarray
    before_last_action: np.ndarray
    last_action: int


class Notation(Protocol):
    """Deals and moves as text. A game's `notation` module has these functions."""

    def read_deal(self, s: Row, deal: Any) -> None:
        """Check a written deal and put it into a cleared row."""
        ...

    def write_deal(self, s: Row) -> dict[str, Any]:
        """The deal of a row in which nobody has moved."""
        ...

    def read_move(self, s: Row, text: str) -> list[int]:
        """The actions that make a move, legal or not. Raises `IllegalMove` if none do."""
        ...

    def write_move(self, s: Row, action: int) -> str | None:
        """The move that a legal action completes, or None if more actions must follow."""
        ...


class Briefing(Protocol):
    """What `View.text` and the card table tell of the game. A `briefing` module has these."""

    @property
    def PRESETS(self) -> Mapping[str, str]:
        """A line on each."""
        ...

    def options_in_words(self, rules: Mapping[str, Any]) -> Mapping[str, str]:
        """The sentence of the rules that each option decides; empty if there is nothing to say."""
        ...

    def rules_in_brief(self, rules: Mapping[str, Any], match: bool) -> Iterable[str]: ...

    def how_to_write(self) -> Iterable[str]: ...


class TableHelp(Protocol):
    """What the card table's page tells of the game besides. A `table_help` module has these."""

    @property
    def OPTIONS(self) -> Mapping[str, Mapping[Any, str]]:
        """A few words for each value of each option."""
        ...

    def aim(self, match: bool) -> Iterable[str]: ...

    def controls(self, rules: Mapping[str, Any]) -> Iterable[str]:
        """How each move is made on the screen."""
        ...

    def legend(self, rules: Mapping[str, Any]) -> Iterable[str]: ...


class ExplicitChance(Protocol):
    """Chance as choices between equally likely outcomes. With it, a game is an OpenSpiel game."""

    def deal_choices(self, rules: Mapping[str, Any]) -> list[int]:
        """How many outcomes each of the choices has that make a deal."""
        ...

    def deal_from(self, rules: Mapping[str, Any], outcomes: Sequence[int]) -> dict[str, Any]:
        """The written deal that those choices make."""
        ...

    def draw_choices(self, s: Row, action: int) -> int:
        """How many ways chance can settle this action."""
        ...

    def fix_draw(self, s: Row, outcome: int) -> None:
        """Make the coming action turn out in one of those ways."""
        ...

    def why_unsolvable(self, rules: Mapping[str, Any]) -> str | None:
        """None if the whole tree fits in memory."""
        ...


class Referee(Protocol):
    """What a game's own code may ask of the `Engine` that plays it."""

    blank: np.ndarray

    @property
    def game(self) -> "Game": ...

    def with_deal(self, rows: np.ndarray, deal: Any) -> np.ndarray: ...

    def play(self, start: np.ndarray, text: Any) -> tuple[Move, list[int]]: ...

    def moves_of(self, rows: np.ndarray, log: np.ndarray, seat: int) -> list[SeenMove]: ...


class Positions(Protocol):
    """One seat's knowledge as a record, and back. A game with matches adds `Standings`."""

    def write(self, engine: Referee, rows: np.ndarray, log: Rows, seat: int | None) -> Played:
        """The only row's deal and moves as the seat knows them; without a seat, as a record's."""
        ...

    def read(self, engine: Referee, blank: np.ndarray, seat: int, known: Played) -> Played:
        """A whole deal and its moves that look like this to the seat.

        `blank` is a cleared row with the rules and the match's standing. What cannot have
        happened is refused, a move under `at_move`.
        """
        ...


class Standings(Protocol):
    """The standing of a match, as a seat's position holds it."""

    def write_standing(self, s: Row) -> dict[str, Any]:
        """What a match has carried into this deal."""
        ...

    def read_standing(self, s: Row, standing: Mapping[str, Any]) -> None:
        """Check that, and put it into a cleared row whose `episode.deals` is set."""
        ...


class Skill(NamedTuple):
    """Decisions that the arena can swap for another agent's."""

    phases: Sequence[str]
    option: str | None = None
    """The skill is only called for while this option is on."""
    when: Callable[[np.ndarray], np.ndarray] | None = None
    """[decisions] Which of those phases' observations, given as records, are part of it."""


@dataclass(frozen=True, eq=False)
class Game:
    """All that the package knows of one game. Shared code reads this, and never asks which it has.

    `get_game(name)` and `table.game` give one. To add a game, make one and `register` it:
    `docs/kuhn.py` is a whole example. A *row*, called `s`, is all of one game's state.

    >>> from paizhuo import envs
    >>> game = envs.get_game("gelin")
    >>> game.seats, list(game.rulebook.presets)
    (2, ['house', 'mini'])
    >>> "phase" in game.observation.split(envs.Table("gelin").observe(0))
    True
    """

    name: str
    """As it is typed, such as `gelin`."""
    version: int
    """It rises when observations, actions or rewards change. Ids and weights hold it."""
    seats: int
    """How many play. Seats are numbered from 0."""
    lineups: Sequence[tuple[int, ...]]
    """The seats that one agent takes in each playing of a duplicate deal."""
    phases: Sequence[str]
    """The kinds of decision, in the order of `s.phase` and of the observation's `phase`."""
    actions: int
    """The size of the action space."""
    max_steps: int
    """No deal takes more actions than this."""
    returns: tuple[int, int]
    """No seat's return for a deal is below the first or above the second."""
    rulebook: Rulebook
    """Its options and presets."""
    row: np.dtype
    """The structured dtype of a row, from `row_dtype`."""
    observation: Layout
    """The fields of what a seat observes. It needs a one-hot `phase`."""
    hidden: Layout
    """The fields of what the mover cannot see, for critics. It needs a one-hot `anchor` seat."""
    kernels: Kernels
    """Its rules."""
    notation: Notation
    """Its deals and moves as text."""
    explain: Callable[[Row, Sequence[int]], str]
    """Why the rules refuse these actions, from the start of a move."""
    narrate: Callable[[Row, str, Row, int | None], str]
    """(before, move, after, viewer): the move and what came of it, as the viewer sees them."""
    statistics: Callable[[np.ndarray], Mapping[str, np.ndarray]]
    """Samples of each named statistic, from rows of finished deals. Logs show their means."""
    max_deals: int = 0
    """Where a match is truncated by default; 0 if the game has no matches."""
    mixed_strategy: bool = False
    """Good play is random, so a network samples its policy and does not take its best action."""
    chance: ExplicitChance | None = None
    """With this it is also an OpenSpiel game, and a small one can be solved."""
    skills: Mapping[str, Sequence[str] | Skill] | None = None
    """The phases that make up each named skill. Without this, each phase is one."""
    roles: Callable[[np.ndarray], Mapping[str, np.ndarray]] | None = None
    """[deals, seats] Labels from rows of finished deals, for each way of breaking results down."""
    void: Callable[[np.ndarray], np.ndarray] | None = None
    """[deals] Which of these rows of finished deals were thrown in unplayed."""
    scene: Callable[[Row, int | None], Scene] | None = None
    """What to draw of the table as a seat sees it, or with all cards up."""
    render: Callable[[Row, int | None], str] | None = None
    """(row, viewer): the table as text. Without it, the `scene` is written out."""
    history: History | None = None
    """The events of a deal as numbers, for `view.history`."""
    positions: Positions | None = None
    """How one seat's knowledge is written down and read back. It needs a history."""
    say_move: Callable[[str], str] = str
    """A move in notation as a message, which can be typed back in any language."""
    briefing: Briefing | None = None
    """Its rules in words, for `view.text` and the card table's help."""
    facts: Callable[[Sequence[Move]], dict[str, Any]] | None = None
    """What happened in a finished deal, as JSON, from all of its moves."""
    gist: Callable[[str], str] = str
    """A move in notation, less what makes no difference. Moves with one gist are equally good."""
    put_back: Callable[[Row], list[int]] | None = None
    """Where a move takes several actions: undoes those of an unfinished move, and gives them."""
    hidden_from_mover: Callable[[np.ndarray, np.ndarray], Mapping[str, np.ndarray]] | None = None
    """Where `anchor` is not the mover: from records of observations and of `hidden`, the fields
    that a model's side loss gets, with their seats counted from the mover."""
    table_help: TableHelp | None = None
    """Its aim, its controls and its legend, for the card table's help."""

    def __post_init__(self) -> None:
        if self.scene is None and self.render is None:
            raise InputError(f"{self.name} must declare a scene or a render, to show its table")

    @functools.cached_property
    def loops(self) -> Loops:
        """The compiled loops that run its kernels over arrays of rows."""
        if self.history is None:
            return Loops(self.name, self.actions, self.kernels)
        return Loops(self.name, self.actions, self.kernels, self.history.note, self.history.recall)

    @functools.cached_property
    def rule_inputs(self) -> RuleInputs:
        """The `Layout` of its options as numbers, for a network that plays under several rules."""
        return RuleInputs(self.rulebook)

    def rule_vector(self, rules: Rules) -> np.ndarray:
        """These rules as an int8 vector, laid out by `rule_inputs`."""
        return self.rule_inputs.of_rules(self.rulebook.resolve(rules))

    def is_action(self, value: Any) -> bool:
        """Whether `value` is in the action space, legal or not."""
        try:
            return not isinstance(value, bool) and 0 <= operator.index(value) < self.actions
        except TypeError:
            return False

    def __reduce__(self) -> tuple[Any, ...]:
        return get_game, (self.name,)

    def __repr__(self) -> str:
        return f"<game {self.name}>"


GAMES: dict[str, Game] = {}
"""Every registered game, by name."""


def get_game(name: str) -> Game:
    """The registered `Game` of this name. An unknown one raises `InputError` with the choices."""
    if not isinstance(name, str) or name not in GAMES:
        raise InputError(unknown("game", name, GAMES))
    return GAMES[name]
