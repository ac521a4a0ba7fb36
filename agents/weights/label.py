"""What a weights file says of itself: its game, its rules, its model and its inputs."""

import json
from typing import Annotated, Any

from pydantic import BaseModel, Field, Json

from ..models import MODELS, Model
from ..neural.agent import NetworkAgent
from ..neural.features import describer
from ..neural.interface import Interface
from ..neural.search_heads import HeadSettings
from ..neural.settings import NetworkSettings

FORMAT = 2
PAIR_FORMAT = 3
"""Of a file with `phases`, which an earlier release must refuse, and not play in every phase."""


class Label(BaseModel):
    """A file's metadata, which safetensors holds as text."""

    format: int
    game: str
    rules: Json[dict[str, Any]]
    """The first of the `rule_sets`."""
    rule_sets: Json[Annotated[list[dict[str, Any]], Field(min_length=1)]]
    encoding_version: int
    features_version: int
    network: Json[NetworkSettings]
    source: str
    """Where the model's class was, as `module:Class`."""
    interface: Json[Interface]
    heads: Json[HeadSettings | None]
    mixed: Json[bool]
    """Whether the agent samples its policy."""
    gives_values: Json[bool] = False
    """Whether the logits are the actions' values."""
    phases: Json[list[str] | None] = None
    """The only kinds of decision that the network makes, if it does not make all."""
    others: Json[str | dict[str, str] | None] = None
    """What makes the rest: an agent's name, or the metadata of weights that the file also holds."""

    def is_another_model(self, kind: str) -> bool:
        """Whether `kind` names another class than that of these weights."""
        return self.network.kind != kind and self.source != source_of(MODELS.find(kind))

    def unlike(self, other: NetworkSettings) -> list[tuple[str, Any, Any]]:
        """Each config key in which that model differs, with the value here and the one there."""
        model = MODELS.find(other.kind)
        if self.is_another_model(other.kind):
            return [("network.kind", self.network.kind, other.kind)]
        ours, theirs = self.network.arguments(model), other.arguments(model)
        return [
            (other.key(name), ours.get(name), theirs.get(name))
            for name in ours | theirs
            if ours.get(name) != theirs.get(name)
        ]


def label_as_text(agent: NetworkAgent) -> dict[str, str]:
    """The metadata for this agent's weights, from which a `Label` is read."""
    game, network = agent.game, agent.network
    settings, model = network.settings, type(network.model)
    # With its defaults, so that a later change to them leaves these weights as they are.
    whole = {
        "kind": settings.kind,
        "cutoff": settings.cutoff,
        "settings": settings.arguments(model),
    }
    return {
        "format": str(FORMAT),
        "game": game.name,
        "rules": json.dumps(network.rule_sets[0]),
        "rule_sets": json.dumps(network.rule_sets),
        "encoding_version": str(game.version),
        "features_version": str(describer(game).version),
        "network": json.dumps(whole),
        "source": source_of(model),
        "interface": network.interface.model_dump_json(),
        "heads": "null" if network.heads is None else network.heads.settings.model_dump_json(),
        "mixed": json.dumps(agent.mixed),
        "gives_values": json.dumps(network.gives_values),
    }


def source_of(model: type[Model]) -> str:
    return f"{model.__module__}:{model.__qualname__}"
