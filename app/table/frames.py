"""A frame is what one seat sees after a move: the scene, the moves so far and the last trick."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...envs import Table
from ...envs.messages import CardNames
from ...envs.scene import Card, Place, Scene
from .scenes import final_scene, scene_for


@dataclass(frozen=True)
class Frame:
    """The `viewer` is a seat, or None to see all cards."""

    viewer: int | None
    scene: Scene
    moves: int = 0
    """How many have been made in this deal."""
    narration: str = ""
    """The last move, and what came of it."""
    log: Sequence[str] = ()
    """The same for each move so far, but for the passes of a draw."""
    trick: Sequence[Place] = ()
    """The plays of the trick in progress, for a game whose state keeps only the top one."""

    @staticmethod
    def opening(table: Table, viewer: int | None) -> "Frame":
        return Frame(viewer, scene_for(table, viewer))

    @property
    def over(self) -> bool:
        return self.scene.to_move is None

    def after(self, table: Table) -> "Frame":
        """The next frame, for a table that is one move on. At a deal's end all cards are up."""
        move = table.last_move
        assert move is not None and self.scene.to_move is not None
        scene, trick = final_scene(table) or scene_for(table, self.viewer), list(self.trick)
        if isinstance(said := table.game.say_move(move), CardNames):  # they lie face up
            trick.append(Place(self.scene.to_move, (), played=[*map(Card, said.names)]))
        last_trick = self.scene.last_trick
        if trick and (scene.to_move is None or not any(place.on_top for place in scene.places)):
            last_trick, trick = [*trick[:-1], replace(trick[-1], on_top=True)], []
        scene = replace(scene, last_trick=scene.last_trick or last_trick)
        narration = table.narrate(self.viewer) or said
        log = self.log if move == self.scene.draw_pass else [*self.log, narration]
        return Frame(self.viewer, scene, self.moves + 1, narration, log, trick)
