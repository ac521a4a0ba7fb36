"""Things that measure agents."""

from .comparison import Comparison, compare
from .estimates import Estimate

__all__ = ["Comparison", "Estimate", "compare"]
