"""The games that declare explicit chance, as OpenSpiel games named `paizhuo_NAME`.

Importing this registers them. Their parameters are `preset` and `options`, as in
`pyspiel.load_game("paizhuo_gelin", {"preset": "mini", "options": "betting:true"})`.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from .. import GAMES
from ..core.engine import Engine
from ..core.game import Game
from ..errors import InputError
from ..tree.nodes import Node
from ..tree.resample import resampled_path

try:
    import pyspiel as _pyspiel
except ImportError as error:
    raise InputError(
        "this needs OpenSpiel, an optional extra: run `pip install open-spiel`, "
        'or `pip install ".[openspiel]"` in the folder of paizhuo'
    ) from error

pyspiel: Any = _pyspiel  # it has no type information


def load_game(game: Game, rules: Mapping[str, Any]) -> Any:
    """The OpenSpiel game under resolved rules."""
    options = " ".join(f"{name}:{value}" for name, value in rules.items())
    return pyspiel.load_game(f"paizhuo_{game.name}", {"options": options})


class SpielGame(pyspiel.Game):
    game: Game

    def __init__(self, parameters: Mapping[str, str] | None = None) -> None:
        game, given = self.game, dict(parameters or {})
        pairs = (word.partition(":") for word in given.get("options", "").split())
        options = {name: value for name, _, value in pairs}
        preset = {"preset": given["preset"]} if given.get("preset") else {}
        self.root = Node.root(Engine(game.name, preset | options))
        info = pyspiel.GameInfo(
            num_distinct_actions=game.actions,
            max_chance_outcomes=self.root.most_outcomes,
            num_players=game.seats,
            min_utility=game.returns[0],
            max_utility=game.returns[1],
            utility_sum=0.0,
            max_game_length=game.max_steps,
        )
        super().__init__(_game_type(game), info, given)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get_parameters(),)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self, self.root)

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "SpielObserver":
        if kind is not None and (
            not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            raise InputError("an observer sees what one seat sees, no more and no less")
        return SpielObserver(self.game)


class SpielState(pyspiel.State):
    def __init__(self, game: SpielGame, node: Node) -> None:
        super().__init__(game)
        self.node = node

    def __reduce__(self) -> tuple[Any, ...]:
        return _state_after, (self.get_game(), self.node.path)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """A history that `player` cannot tell from this one. `ISMCTSBot` searches those."""
        path = resampled_path(self.node, player, int(sampler() * 2**53))
        return _state_after(self.get_game(), path)

    def current_player(self) -> int:
        if self.node.over:
            return pyspiel.PlayerId.TERMINAL
        return pyspiel.PlayerId.CHANCE if self.node.outcomes else self.node.seat

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.legal_actions

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(outcome, 1 / self.node.outcomes) for outcome in range(self.node.outcomes)]

    def _apply_action(self, action: int) -> None:
        self.node = self.node.child(action)

    def _action_to_string(self, player: int, action: int) -> str:
        return f"chance {action}" if player == pyspiel.PlayerId.CHANCE else self.node.name(action)

    def is_terminal(self) -> bool:
        return self.node.over

    def returns(self) -> list[float]:
        return self.node.returns

    def __str__(self) -> str:
        return self.node.information_state(None)


def _state_after(game: SpielGame, path: Sequence[int]) -> SpielState:
    state = game.new_initial_state()
    for action in path:
        state.apply_action(action)
    return state


class SpielObserver:
    """The string is all that the seat has seen happen; the tensor is its observation."""

    def __init__(self, game: Game) -> None:
        self.tensor = np.zeros(game.observation.size, np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        self.tensor[:] = state.node.observe(player)

    def string_from(self, state: SpielState, player: int) -> str:
        return state.node.information_state(player)


@functools.cache
def _game_type(game: Game) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name=f"paizhuo_{game.name}",
        long_name=f"paizhuo {game.name}",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=game.seats,
        min_num_players=game.seats,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={"preset": "", "options": ""},
    )


for _game in GAMES.values():
    if _game.chance is not None:
        _name = f"Spiel{_game.name.title()}"
        globals()[_name] = type(_name, (SpielGame,), {"game": _game, "__module__": __name__})
        pyspiel.register_game(_game_type(_game), globals()[_name])
