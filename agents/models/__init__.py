"""The models that can be trained, by name. `docs/models.md` says how to add your own."""

from ..neural.interface import feature_layout, signal_layouts, summary_layout
from ..neural.layers import Block, RuleLayer
from .base import MODELS, Model
from .duels import Duels
from .featured import Featured, Signalled, Summarised
from .inputs import Inputs
from .plain import Plain
from .sequence import Sequence
from .table import Table

MODELS.build_in("options", Featured)
MODELS.build_in("summary", Summarised)
MODELS.build_in("signals", Signalled)
MODELS.build_in("duels", Duels)
MODELS.build_in("plain", Plain)
MODELS.build_in("sequence", Sequence)
MODELS.build_in("table", Table)

register = MODELS.register

__all__ = [
    "Block",
    "Inputs",
    "Model",
    "RuleLayer",
    "Table",
    "feature_layout",
    "register",
    "signal_layouts",
    "summary_layout",
]
