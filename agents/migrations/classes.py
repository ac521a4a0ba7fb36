"""Model classes that have moved. Weights and configs may name one as `module:Class`."""

MOVED = {
    "paizhuo.agents.models.duels:Duels": "paizhuo.agents.gelin.duels.model:Duels",
    "paizhuo.agents.models.table:Table": "paizhuo.agents.models.tabular:Tabular",
}
