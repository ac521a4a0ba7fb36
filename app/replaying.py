"""A record as text."""

from typing import Any

from ..envs import Table


def transcript(record: Any, viewer: int | None = None) -> str:
    """Each move as `viewer` saw it, with the table at the start, at each new phase and at the end."""
    lines: list[str] = []
    before: Table | None = None
    for move, table in Table.replay(record):
        if move is not None and before is not None:
            shown = move if viewer in (None, before.seat) else table.game.notation.in_public(move)
            lines.append(f"seat {before.seat}: {shown}")
        if (ending := table.render_ended_deal(viewer)) is not None:
            lines += ["", ending, ""]
        elif move is None or before is None or table.phase != before.phase:
            lines += ["", table.render(viewer), ""]
        before = table
    if before is not None and not before.over:
        lines += ["", "The record stops here:", before.render(viewer)]
    return "\n".join(lines).replace("\n\n\n", "\n\n").strip()
