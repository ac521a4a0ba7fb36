"""A network as a safetensors file that says what it is, and what it was trained for."""

import contextlib
import json
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from ...envs import Game, InputError
from ..core.registry import already_imported, code_is_allowed, imported, is_code
from ..migrations.weights import migrated_label
from ..models import MODELS, Model, Tabular
from ..neural.agent import NetworkAgent
from ..neural.features import describer
from ..neural.interface import Interface
from ..neural.network import Network, build_model, new_network
from ..neural.settings import NetworkSettings
from .label import PAIR_FORMAT, Label, label_as_text
from .pair import Pair
from .run_folder import weights_file

TRAINING_PREFIX = "training."
"""A checkpoint is a weights file that also has tensors under this prefix."""
OTHERS_PREFIX = "others/"
"""Of the tensors of a `Pair`'s stored others."""


class WeightsFile(NamedTuple):
    label: Label
    weights: dict[str, Tensor]
    training: dict[str, Tensor]
    """Empty unless it is a checkpoint."""


def serialise(
    agent: NetworkAgent | Pair,
    training: Mapping[str, Tensor] | None = None,
    notes: Mapping[str, str] | None = None,
) -> bytes:
    """The agent as a weights file; with `training` tensors, a checkpoint. `notes` are metadata."""
    extra = {TRAINING_PREFIX + name: tensor for name, tensor in (training or {}).items()}
    metadata, tensors = _parts(agent)
    # Copies, since safetensors refuses tied weights.
    copies = {
        name: tensor.clone(memory_format=torch.contiguous_format)
        for name, tensor in (tensors | extra).items()
    }
    return safetensors.torch.save(copies, metadata | dict(notes or {}))


def _parts(agent: Any) -> tuple[dict[str, str], dict[str, Tensor]]:
    """The metadata and the tensors."""
    if not isinstance(agent, Pair):
        return label_as_text(agent), agent.network.tensors()
    metadata, tensors = _parts(agent.guest)
    others, theirs = (agent.others_name, {}) if agent.others_name else _parts(agent.host)
    pair = {"format": PAIR_FORMAT, "phases": agent.skill.phases, "others": others}
    metadata |= {key: json.dumps(each) for key, each in pair.items()}
    return metadata, tensors | {OTHERS_PREFIX + name: each for name, each in theirs.items()}


def serialise_table(table: Tabular, rules: Mapping[str, Any]) -> bytes:
    """A weights file for a mixed strategy that was solved for, not trained."""
    network = Network(table, NetworkSettings(kind="table"), Interface.current(table.game), [rules])
    return serialise(NetworkAgent("the table", network, rules, True, 0))


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The tensors whose names begin with the prefix, named without it."""
    return {key.removeprefix(prefix): tensors[key] for key in tensors if key.startswith(prefix)}


def read(path: Path, game: Game) -> WeightsFile:
    """A file's contents, if it is one that fits this game."""
    return _contents(path, game, *_opened(path))


def _opened(path: Path) -> tuple[dict[str, str], dict[str, Tensor]]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata, names = file.metadata() or {}, file.keys()
            # Copies, since Windows cannot replace a file that is still mapped into memory.
            return metadata, {name: file.get_tensor(name).clone() for name in names}
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"cannot read {path} as safetensors weights: {error}") from error


def _contents(
    path: Path, game: Game, metadata: Mapping[str, str], tensors: Mapping[str, Tensor]
) -> WeightsFile:
    try:
        label = Label.model_validate(migrated_label(metadata, tensors))
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise InputError(f"{path} was not written by paizhuo: it has no valid label") from None
    if label.game != game.name:
        raise InputError(f"{path} was trained for {label.game}, not for {game.name}")
    theirs, ours = (label.format, label.encoding_version), (PAIR_FORMAT, game.version)
    if not 1 <= label.format <= PAIR_FORMAT or label.encoding_version != game.version:
        raise InputError(
            f"{path} has format and encoding versions {theirs}; this release has {ours}"
        )
    if (label.phases is None) == bool(label.others) or {*(label.phases or ())} - {*game.phases}:
        raise InputError(f"{path} is damaged: its phases and others do not fit {game.name}")
    prefixes = TRAINING_PREFIX, OTHERS_PREFIX
    weights = {name: each for name, each in tensors.items() if not name.startswith(prefixes)}
    return WeightsFile(label, weights, under(TRAINING_PREFIX, tensors))


def load_networks(
    path: Path, game: Game, seed: int | None, name: str, allow_code: bool = False
) -> list[tuple[NetworkAgent, Label]]:
    """The network in a weights file, a checkpoint or a run's folder, then those of its others."""
    file, found = weights_file(path), []
    metadata, tensors = _opened(file)
    while isinstance(metadata, dict):
        label, weights, _ = _contents(file, game, metadata, tensors)
        network = _filled_network(file, game, label, weights, model_class(file, label, allow_code))
        trained = [game.rulebook.without_pins(rules) for rules in network.rule_sets]
        rules = trained if trained[1:] else trained[0]
        found.append((NetworkAgent(name, network, rules, label.mixed, seed), label))
        metadata, tensors, name = label.others, under(OTHERS_PREFIX, tensors), f"{name}'s others"
    return found


def agent_of(model: Model | type[Model], game: Game, seed: int | None, name: str) -> NetworkAgent:
    """A model as it stands, or a new one of that class. Its logits are taken as a policy's."""
    settings, rule_sets = NetworkSettings(kind=name), [game.rulebook.resolve(None)]
    if isinstance(model, type):
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed((seed or 0) % 2**63)
            network = new_network(model, game, settings, rule_sets)
    else:
        made_for = getattr(model, "game", game)
        if made_for.name != game.name:
            raise InputError(f"{name} plays {made_for.name}, not {game.name}")
        interface = getattr(made_for, "interface", None) or Interface.current(game)
        network = Network(model, settings, interface, rule_sets)
    return NetworkAgent(name, network, None, game.mixed_strategy, seed)


def model_class(file: Path | str, label: Label, allow_code: bool = False) -> type[Model]:
    """The class that the label names. Nothing is imported for it unless code is allowed."""
    kind = label.network.kind
    if kind in MODELS:
        return MODELS.find(kind)
    source = kind if is_code(kind) else label.source
    can_import = is_code(source) and not source.startswith("__main__:")
    if is_code(kind) and (found := already_imported(kind)) is not None:
        return MODELS.checked(found, kind)
    if can_import and (allow_code or code_is_allowed()):
        return MODELS.checked(imported(source), source)
    module = source.partition(":")[0]
    first = f"import {module}" if is_code(kind) else f"call models.register({kind!r}, CLASS)"
    otherwise = (
        f", or let it import {source} with --allow-code (allow_code=True) if you trust the file"
    )
    raise InputError(
        f"{file} needs the model {kind!r}, which is not registered: "
        f"{first} before loading it{otherwise * can_import}"
    )


def check_inputs(file: Path | str, label: Label, network: Network) -> None:
    """Refuse weights that read another version of the history, or newer features than these."""
    game = network.game
    theirs, ours = label.interface.history_version, Interface.current(game).history_version
    if network.reads_history and theirs != ours:
        raise InputError(f"{file} reads version {theirs} of the history; this release has {ours}")
    theirs, ours = label.features_version, describer(game).version
    if network.needs & {"features", "summary", "signals"} and theirs > ours:
        raise InputError(
            f"{file} reads version {theirs} of the features of {game.name}, and those here have "
            f"version {ours}: register yours first, or upgrade"
        )


def _filled_network(
    file: Path, game: Game, label: Label, weights: Mapping[str, Tensor], cls: type[Model]
) -> Network:
    rule_sets = [game.rulebook.resolve(each) for each in label.rule_sets]
    try:
        with torch.random.fork_rng(devices=[]), _no_larger_than(weights):
            model = build_model(cls, game, label.network, label.interface)
            network = Network(model, label.network, label.interface, rule_sets)
            if label.heads is not None:
                network.add_heads(label.heads)
        check_inputs(file, label, network)
        network.load_tensors(weights)
        network.gives_values = label.gives_values
    except (KeyError, RuntimeError) as error:
        kind = label.network.kind
        cause = "is damaged" if MODELS.is_built_in(kind) else f"is not of today's {kind} model"
        detail = " ".join(str(error).split())[:200]
        raise InputError(f"{file} {cause}: its tensors do not fit its label ({detail})") from error
    # A buffer may be infinite on purpose, as an attention mask is.
    is_finite = all(each.isfinite().all() for each in network.parameters())
    if not is_finite or any(each.isnan().any() for each in network.buffers()):
        raise InputError(f"{file} is damaged: some of its weights are not finite")
    return network


@contextlib.contextmanager
def _no_larger_than(weights: Mapping[str, Tensor]) -> Iterator[None]:
    """Stop a constructor that makes far more weights than these, so no label can use up memory."""
    # A constructor may make weights that it then replaces.
    left, thread = 4 * sum(each.numel() for each in weights.values()) + 2**20, threading.get_ident()

    def count(module: nn.Module, name: str, parameter: nn.Parameter) -> None:
        nonlocal left
        if threading.get_ident() == thread and not nn.parameter.is_lazy(parameter):
            left -= parameter.numel()
            if left < 0:
                raise RuntimeError("the model is larger than the file")

    with nn.modules.module.register_module_parameter_registration_hook(count):
        yield
