"""The built-in models, and all that you need to write your own. `docs/models.md` explains it."""

from ..neural.cards.reader import CardFacts, CardReader
from ..neural.hidden_cards import HiddenCards
from ..neural.interface import feature_layout, signal_layouts, summary_layout
from ..neural.layers import Block, RuleLayer, rows_of
from ..neural.model import MODELS, Model, register
from ..neural.model_inputs import ModelInputs
from .cards import Cards
from .featured import Featured, Signalled, Summarised
from .plain import Plain
from .sequence import Sequence
from .tabular import Tabular

MODELS.build_in("cards", Cards)
MODELS.build_in("options", Featured)
MODELS.build_in("summary", Summarised)
MODELS.build_in("signals", Signalled)
MODELS.build_in("duels", "paizhuo.agents.gelin.duels.model:Duels")  # by name: it builds on these
MODELS.build_in("plain", Plain)
MODELS.build_in("sequence", Sequence)
MODELS.build_in("table", Tabular)

__all__ = [
    "Block",
    "CardFacts",
    "CardReader",
    "Cards",
    "HiddenCards",
    "Model",
    "ModelInputs",
    "RuleLayer",
    "Tabular",
    "feature_layout",
    "register",
    "rows_of",
    "signal_layouts",
    "summary_layout",
]
