"""Model classes that have moved. Weights note their class as `module:Class`, and a config may."""

_DUELS, _TABLE = "paizhuo.agents.models.duels:Duels", "paizhuo.agents.models.table:Table"

SOURCES = {
    _DUELS: "paizhuo.agents.gelin.duels.model:Duels",
    _TABLE: "paizhuo.agents.models.tabular:Tabular",
}
"""Where each class is now."""
KINDS = {_DUELS: "duels", _TABLE: "table"}
"""Its built-in name, which replaces a `network.kind` that gave the class."""
