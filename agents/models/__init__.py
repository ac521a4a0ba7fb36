"""The models that can be trained, by name. `docs/models.md` says how to add your own."""

from ..neural.interface import feature_layout, signal_layouts, summary_layout
from ..neural.layers import Block, RuleLayer
from ..neural.model import MODELS, Model
from ..neural.model_inputs import ModelInputs
from .featured import Featured, Signalled, Summarised
from .plain import Plain
from .sequence import Sequence
from .tabular import Tabular

MODELS.build_in("options", Featured)
MODELS.build_in("summary", Summarised)
MODELS.build_in("signals", Signalled)
MODELS.build_in("duels", "paizhuo.agents.gelin.duels.model:Duels")
MODELS.build_in("plain", Plain)
MODELS.build_in("sequence", Sequence)
MODELS.build_in("table", Tabular)

register = MODELS.register

__all__ = [
    "Block",
    "Model",
    "ModelInputs",
    "RuleLayer",
    "Tabular",
    "feature_layout",
    "register",
    "signal_layouts",
    "summary_layout",
]
