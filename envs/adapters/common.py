"""What the PettingZoo and Gymnasium adapters share: render modes, and the options of a reset."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from ..core.table import Table
from ..errors import InputError, check_keys, unknown
from ..pictures.layout import draw

RENDER_MODES = ["ansi", "human", "rgb_array"]


def checked_options(options: Mapping[str, Any] | None, *known: str) -> Mapping[str, Any]:
    if options is not None and not isinstance(options, Mapping):
        raise InputError(f"options are a dict, which may have {' and '.join(known)}")
    check_keys("reset option", options or {}, (), known)
    return options or {}


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(unknown("render mode", mode, RENDER_MODES))
    return mode


def show(table: Table, seat: int, mode: str | None) -> str | np.ndarray | None:
    """Render a seat's view, or all the cards once the game is over."""
    if mode is None:
        gymnasium.logger.warn('render() needs a render_mode, such as "ansi", in make()')
        return None
    viewer = None if table.over else seat
    if mode == "rgb_array":
        return draw(table.scene(viewer), seat).rgb()
    text = table.render(viewer)
    if mode == "ansi":
        return text
    print(text, end="\n\n")
    return None
