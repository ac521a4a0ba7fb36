"""Things that measure agents. `plots` and `insights` are imported on their own."""

from .comparison import Comparison, compare
from .duplicate import BENCHMARK_VERSION
from .estimates import Estimate
from .exact import Exact, exploit, solve
from .progression import Progression, snapshot_files, snapshots
from .recording import record
from .responses import respond
from .scores import Score
from .skill import skills
from .standings import Tournament
from .tournaments import ladder, tournament

__all__ = [
    "BENCHMARK_VERSION",
    "Comparison",
    "Estimate",
    "Exact",
    "Progression",
    "Score",
    "Tournament",
    "compare",
    "exploit",
    "ladder",
    "record",
    "respond",
    "skills",
    "snapshot_files",
    "snapshots",
    "solve",
    "tournament",
]
