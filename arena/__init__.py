"""Things that measure agents."""

from .comparison import Comparison, compare
from .estimates import Estimate
from .exact import Exact, exploit, solve

__all__ = ["Comparison", "Estimate", "Exact", "compare", "exploit", "solve"]
