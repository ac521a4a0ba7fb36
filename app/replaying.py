"""A record as text."""

from typing import Any

from ..envs import Table


def transcript(record: Any, viewer: int | None = None) -> str:
    """Each move as `viewer` saw it, with the table as each phase first begins and at the end."""
    tables = list(Table.replay(record))
    lines: list[str] = []
    phases: set[str] = set()
    for table in tables:
        move, ending = table.narrate(viewer), table.render_ended_deal(viewer)
        if move is None:
            phases.clear()
        else:
            lines.append(move)
        if ending is not None or table.phase not in phases or table is tables[-1]:
            lines += ["", ending or table.render(viewer), ""]
        phases.add(table.phase)
    return "\n".join(lines).replace("\n\n\n", "\n\n").strip()
