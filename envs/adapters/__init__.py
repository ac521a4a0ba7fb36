"""The games as other libraries know them: PettingZoo, Gymnasium and OpenSpiel."""

from .aec import CardEnv
from .ids import register_ids

__all__ = ["CardEnv", "register_ids"]
