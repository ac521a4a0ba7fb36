"""Things that measure agents. `plots` and `insights` are imported on their own."""

from .contests.comparison import Comparison, compare
from .contests.progression import Progression, snapshot_files, snapshots
from .contests.skills import skills
from .contests.standings import Tournament
from .contests.tournaments import ladder, tournament
from .exploitability.exact import Exact, exploit, solve
from .exploitability.response import respond
from .play.duplicate import BENCHMARK_VERSION
from .play.record import record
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
