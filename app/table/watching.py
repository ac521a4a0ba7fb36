"""A deal as one seat has watched it: the table now, the moves so far, and the last trick."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...envs import Table
from ...envs.messages import Cards
from ...envs.scene import Card, Place, Scene


@dataclass(frozen=True)
class Frame:
    viewer: int | None
    scene: Scene
    log: Sequence[str] = ()
    trick: Sequence[Place] = ()
    """The plays of the trick in progress, for a game whose state keeps only the top one."""
    uneventful: bool = False
    """The last move was a pass during the draw."""

    @staticmethod
    def opening(table: Table, viewer: int | None) -> "Frame":
        return Frame(viewer, table.scene(viewer))

    @property
    def over(self) -> bool:
        return self.scene.to_move is None

    def after(self, table: Table) -> "Frame":
        """`table` is one move further on. Once the deal is over, all cards are turned up."""
        move = table.last_move
        assert move is not None and self.scene.to_move is not None
        scene, trick = table.ended_scene() or table.scene(self.viewer), list(self.trick)
        if isinstance(said := table.game.say_move(move), Cards):  # they lie face up on the table
            trick.append(Place(self.scene.to_move, (), played=[*map(Card, said.names)]))
        last_trick = self.scene.last_trick
        if trick and (scene.to_move is None or not any(place.on_top for place in scene.places)):
            last_trick, trick = [*trick[:-1], replace(trick[-1], on_top=True)], []
        scene = replace(scene, last_trick=scene.last_trick or last_trick)
        log = [*self.log, table.narrate(self.viewer) or said]
        return Frame(self.viewer, scene, log, trick, move == self.scene.draw_pass)
