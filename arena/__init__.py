"""Things that measure agents. `plots` and `insights` are imported on their own."""

from .comparison import Comparison, compare
from .duplicate import BENCHMARK_VERSION
from .estimates import Estimate
from .exact import Exact, exploit, solve
from .recording import record
from .scores import Score
from .skill import skills
from .standings import Tournament
from .tournaments import ladder, tournament

__all__ = [
    "BENCHMARK_VERSION",
    "Comparison",
    "Estimate",
    "Exact",
    "Score",
    "Tournament",
    "compare",
    "exploit",
    "ladder",
    "record",
    "skills",
    "solve",
    "tournament",
]
