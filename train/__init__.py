"""Things that make agents."""

from . import algorithms
from .config import Config
from .exploiting import response_config
from .loop import train
from .reading import load_config
from .reports import Report
from .runs import RunFolder

__all__ = ["Config", "Report", "RunFolder", "algorithms", "load_config", "response_config", "train"]
