"""Measures agents: against each other, against a best response, and by their habits.

- `play` plays games and gives arrays: deals, workers, journals and progress.
- `stats` turns arrays and logs into figures, and plays nothing. A new statistic goes there.
- `contests` and `exploitability` join the two, with a file for each public function.
- `recorder` writes self-play to a data set.
- `plots` draws results, and `insights` has each game's habits. Both need matplotlib, which is slow
  to load, so import them by name: `from paizhuo.arena import insights, plots`.
"""

from .contests.comparison import Comparison, compare
from .contests.crossplay import Crossplay, crossplay
from .contests.skills import skills
from .contests.snapshots import Progression, snapshot_files, snapshots
from .contests.standings import Tournament
from .contests.tournament import ladder, tournament
from .exploitability.exact import Exact, exploit, solve
from .exploitability.response import respond
from .play.deals import BENCHMARK_VERSION
from .recorder import record
from .stats.estimates import Estimate
from .stats.scores import Score

__all__ = [
    "BENCHMARK_VERSION",
    "Comparison",
    "Crossplay",
    "Estimate",
    "Exact",
    "Progression",
    "Score",
    "Tournament",
    "compare",
    "crossplay",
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
