"""Things that make agents."""

from .config import Config, load_config
from .runs import RunFolder
from .trainer import Report, train

__all__ = ["Config", "Report", "RunFolder", "load_config", "train"]
