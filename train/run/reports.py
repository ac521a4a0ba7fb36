"""Where a run stands, as it tells its caller."""

from collections.abc import Callable, Mapping
from typing import NamedTuple


class Report(NamedTuple):
    updates: int
    decisions: int
    seconds: float
    """Spent on updates. Evaluating, logging and saving are not counted."""
    fraction: float
    """Of the budget. Below 1 at the end, the run was interrupted."""
    figures: Mapping[str, float]
    """The latest update's row of the logs."""


OnUpdate = Callable[[Report], None] | None
