"""What the PettingZoo and Gymnasium adapters share: spaces and render modes."""

import gymnasium
import numpy as np
from gymnasium import spaces

from ..errors import InputError, unknown
from ..kernels.layout import Layout
from ..pictures import draw
from ..table import Table

RENDER_MODES = ["ansi", "human", "rgb_array"]


def box(*layouts: Layout) -> spaces.Box:
    """The space of these layouts' vectors, end to end."""
    low = np.concatenate([layout.low for layout in layouts])
    high = np.concatenate([layout.high for layout in layouts])
    return spaces.Box(low, high, dtype=np.int8)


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
