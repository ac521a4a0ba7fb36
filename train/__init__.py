"""Things that make agents."""

from . import algorithms
from .config.load import load_config
from .config.schema import Config
from .response import response_config
from .run.folder import RunFolder
from .run.loop import train
from .run.reports import Report

__all__ = ["Config", "Report", "RunFolder", "algorithms", "load_config", "response_config", "train"]
