"""Things that measure agents. `plots` and `insights` are imported on their own."""

from .contests.comparison import Comparison, compare
from .contests.skills import skills
from .contests.snapshots import Progression, snapshot_files, snapshots
from .contests.standings import Tournament
from .contests.tournament import ladder, tournament
from .exploitability.exact import Exact, exploit, solve
from .exploitability.response import respond
from .play.duplicate import BENCHMARK_VERSION
from .recorder import record
from .stats.estimates import Estimate
from .stats.scores import Score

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
