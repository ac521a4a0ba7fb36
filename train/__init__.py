"""Things that make agents."""

from .config import Config
from .exploiting import response_config
from .reading import load_config
from .runs import RunFolder
from .trainer import Report, train

__all__ = ["Config", "Report", "RunFolder", "load_config", "response_config", "train"]
