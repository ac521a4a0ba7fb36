"""A network as a safetensors file that says what it was trained for."""

import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from pydantic import BaseModel, Json, ValidationError
from torch import Tensor

from ..envs import Game, InputError
from .choices import describer
from .migration import with_todays_features
from .network import Network, OptionNetwork, PlainNetwork, Shape, SummaryNetwork
from .network_agent import NetworkAgent
from .table_network import TableNetwork

FORMAT = 1
WEIGHTS_FILE = "weights.safetensors"
TRAINING_PREFIX = "training."
"""A checkpoint is a weights file that also has tensors under this prefix."""


class Label(BaseModel):
    """A file's metadata, which safetensors holds as text."""

    format: int
    game: str
    rules: Json[dict[str, Any]]
    encoding_version: int
    features_version: int
    network: Json[Shape]
    mixed: Json[bool]


def build_network(game: Game, shape: Shape, keys: Tensor | None) -> Network:
    """An untrained network. Only a table has `keys`."""
    if shape.kind == "table" and keys is not None:
        return TableNetwork(game, shape, keys)
    kinds = {"plain": PlainNetwork, "summary": SummaryNetwork}
    return kinds.get(shape.kind, OptionNetwork)(game, shape)


def serialise(
    agent: NetworkAgent,
    training: Mapping[str, Tensor] | None = None,
    notes: Mapping[str, str] | None = None,
) -> bytes:
    game = agent.game
    label = {
        "format": str(FORMAT),
        "game": game.name,
        "rules": json.dumps(agent.trained_rules),
        "encoding_version": str(game.version),
        "features_version": str(describer(game).version),
        "network": agent.network.shape.model_dump_json(),
        "mixed": json.dumps(agent.mixed),
    }
    extra = {TRAINING_PREFIX + name: tensor for name, tensor in (training or {}).items()}
    return safetensors.torch.save(agent.network.state_dict() | extra, label | dict(notes or {}))


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {key.removeprefix(prefix): tensors[key] for key in tensors if key.startswith(prefix)}


def read(path: Path, game: Game) -> tuple[Label, dict[str, Tensor], dict[str, Tensor]]:
    """A file's label, weights and training state, if it is one that fits this game."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata, names = file.metadata() or {}, file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"cannot read {path} as safetensors weights: {error}") from error
    try:
        label = Label.model_validate(metadata)
    except ValidationError:
        raise InputError(f"{path} was not written by paizhuo: it has no valid label") from None
    if label.game != game.name:
        raise InputError(f"{path} was trained for {label.game}, not for {game.name}")
    versions = (label.format, label.encoding_version, label.features_version)
    ours = (FORMAT, game.version, describer(game).version)
    if versions[:2] != ours[:2] or versions[2] > ours[2]:
        raise InputError(
            f"{path} has format, encoding and feature versions {versions}; this release has {ours}"
        )
    if versions != ours:
        tensors = with_todays_features(tensors, describer(game))
    weights = {name: each for name, each in tensors.items() if not name.startswith(TRAINING_PREFIX)}
    return label, weights, under(TRAINING_PREFIX, tensors)


def weights_file(path: Path, in_folder: str = WEIGHTS_FILE) -> Path:
    if not path.exists():
        raise InputError(f"there is no {path}")
    if path.is_dir() and not (path / in_folder).exists():
        raise InputError(f"{path} is not a run's folder: it has no {in_folder}")
    return path / in_folder if path.is_dir() else path


def load_agent(
    path: Path,
    game: Game,
    rules: Mapping[str, Any] | None,
    seed: int | None,
    name: str | None = None,
) -> NetworkAgent:
    """The agent in a weights file, a checkpoint or a run's folder."""
    file, name = weights_file(path), name or str(path)
    label, weights, _ = read(file, game)
    if (network := _filled_network(game, label.network, weights)) is None:
        raise InputError(f"{file} is damaged: its tensors do not fit its label")
    if not all(tensor.isfinite().all() for tensor in network.state_dict().values()):
        raise InputError(f"{file} is damaged: some of its weights are not finite")
    book = game.rulebook
    trained = book.without_pins(book.resolve(label.rules))
    if rules is not None and book.without_pins(rules) != trained:
        warnings.warn(
            f"{name} was trained under the rules {book.describe(trained)}, "
            f"not {book.describe(book.without_pins(rules))}",
            stacklevel=3,
        )
    return NetworkAgent(name, network.eval(), trained, label.mixed, seed)


def _filled_network(game: Game, shape: Shape, weights: Mapping[str, Tensor]) -> Network | None:
    keys = weights.get("keys")
    if shape.kind == "table":
        fits = keys is not None and keys.dtype == torch.int64 and keys.ndim == 1 and len(keys) > 0
    else:  # a small file's label must not be able to ask for gigabytes
        fits = shape.blocks * shape.width**2 <= sum(each.numel() for each in weights.values())
    if not fits:
        return None
    with torch.random.fork_rng(devices=[]):
        network = build_network(game, shape, keys)
    try:
        network.load_state_dict(weights)
    except RuntimeError:
        return None
    return network
