"""What a run begins with: a new network, its own checkpoint's, or all that another run learned."""

import copy
import json
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from ...agents import shipped
from ...agents.core.names import built_in
from ...agents.core.registry import is_code
from ...agents.loader import weights_path
from ...agents.models import MODELS
from ...agents.neural.critics import ActionCritic, NetworkCritic
from ...agents.neural.interface import Interface
from ...agents.neural.network import HEADS_PREFIX, Network, new_network
from ...agents.neural.search_heads import SearchHeads
from ...agents.neural.settings import SHORT_KEYS
from ...agents.weights import files
from ...agents.weights.files import WeightsFile, under
from ...agents.weights.growth import GAINING_SIGNALS, can_grow, grown, with_new_inputs
from ...agents.weights.label import Label
from ...agents.weights.run_folder import weights_file
from ...envs import InputError, get_game
from ..algorithms import ALGORITHMS, Algorithm
from ..config.inheritance import inheriting
from ..config.pinned_best import pinned_name, with_best_pinned
from ..config.schema import Config, explaining, validated
from ..distributed.ranks import Ranks
from .folder import RunFolder


def new_algorithm(config: Config, ranks: Ranks, checkpoint: Path | None) -> Algorithm:
    """The config's algorithm with its first weights, or with a `checkpoint` ready to restore."""
    kind, config, start = ALGORITHMS.find(config.algorithm), config.model_copy(), None
    with explaining(dict(config)):
        config.read_tables(kind)
    if checkpoint is not None:
        network = _as_in_checkpoint(config, checkpoint)
    elif config.start_from is not None:
        start = read_start(config)
        network = started_from(config, start)
    else:
        network = _untrained(config)
    if config.without_history and not network.reads_history:
        raise InputError(f"the {config.network.kind} model reads no history to be without_history")
    algorithm = kind(config, ranks, network)
    if start is not None:
        _take_critics(algorithm, start)
        algorithm.averaged.load_tensors(network.tensors())  # which may hold that critic
    return algorithm


def completed(config: Config, resumed: RunFolder | None = None) -> Config:
    """The config with the rules and sizes that it leaves to its `start_from`.

    A `resumed` run has them in its own config, and does not need that source again.
    """
    if config.start_from is None:
        return config
    if resumed is not None:
        source = resumed.saved_config().given(exclude_none=True)
    elif config.stages is not None:  # the sizes are for the first stage alone
        source = _rules_of(config, read_start(config).label)
    else:
        source = _settings_of(config, read_start(config))
    config = inheriting(config, source)
    return config if config.stages else validated(config.model_dump(warnings=False))


def read_start(config: Config) -> WeightsFile:
    """What `start_from` names: a run's checkpoint, which has the critic, or else its weights."""
    game, source = (
        get_game(config.game),
        pinned_name(str(config.start_from), with_best_pinned(config)),
    )
    path = weights_path(source, game, config.rule_sets[0])
    try:
        return files.read(RunFolder(path).checkpoint, game)
    except InputError:
        return files.read(weights_file(path), game)


def _rules_of(config: Config, label: Label) -> dict[str, Any]:
    """The rules to inherit. `best` has none to give, since the rules choose its weights."""
    return {} if built_in(config.start_from) in shipped.NAMES else {"rules": label.rule_sets}


def _settings_of(config: Config, start: WeightsFile) -> dict[str, Any]:
    """The stored rules and sizes, under the keys that this config has for them."""
    sizes = _critic_sizes(_stored_critic(start)) | (dict(start.label.heads or ()))
    if (context := start.training.get("trained.2.context.weight")) is not None:
        sizes["action_critic_width"] = len(context)
    sections = ALGORITHMS.find(config.algorithm).sections(config.algorithm)
    tables = {
        name: {key: sizes[key] for key in table.model_fields if key in sizes}
        for name, table in sections.items()
    }
    return tables | _rules_of(config, start.label) | {"network": _network_of(config, start.label)}


def _network_of(config: Config, label: Label) -> dict[str, Any]:
    kind, settings = label.network.kind, label.network.settings
    if "kind" not in config.network.model_fields_set:
        files.model_class(str(config.start_from), label)  # a file alone must not run code
        kind = kind if kind in MODELS or is_code(kind) else label.source
    elif not _gains_signals(label, config) and label.is_another_model(config.network.kind):
        raise InputError(f"to start from {config.start_from}, set network.kind = {kind!r}")
    short = {key: each for key, each in settings.items() if key in SHORT_KEYS and type(each) is int}
    others = {key: each for key, each in settings.items() if key not in short}
    return {"kind": kind, "cutoff": label.network.cutoff, **short, "settings": others}


def _stored_critic(start: WeightsFile) -> dict[str, Tensor]:
    return under(f"{HEADS_PREFIX}critic.", start.weights) or under("trained.1.", start.training)


def _critic_sizes(tensors: Mapping[str, Tensor]) -> dict[str, Any]:
    """The settings of the `NetworkCritic` that has these tensors. Another critic has none."""
    if "read_hidden.weight" not in tensors:
        return {}
    return {
        "critic_width": len(tensors["read_hidden.weight"]),
        "critic_blocks": sum(name.endswith(".outer.weight") for name in tensors),
        "critic_reads_policy": "read_situation.weight" in tensors,
    }


def _untrained(config: Config, interface: Interface | None = None) -> Network:
    model, game = MODELS.find(config.network.kind), get_game(config.game)
    return new_network(model, game, config.network, config.rule_sets, interface)


def _as_in_checkpoint(config: Config, checkpoint: Path) -> Network:
    """The checkpoint's network without its weights. It keeps the inputs that it began with."""
    label = files.read(checkpoint, get_game(config.game)).label
    network = _untrained(config, label.interface)
    files.check_inputs(checkpoint, label, network)
    network.was_mixed, network.gives_values = label.mixed, label.gives_values
    if label.heads is not None:
        network.add_heads(label.heads)
    return network


def started_from(config: Config, start: WeightsFile) -> Network:
    """The stored policy, grown to the config's sizes, and with today's inputs if it can be."""
    label, source = start.label, str(config.start_from)
    if gains_signals := _gains_signals(label, config):
        label = _with_signals(label)
    unlike = label.unlike(config.network)
    if unlike and not can_grow(label.network, config.network):
        changes = ", ".join(f"{key} = {theirs!r}" for key, theirs, _ in unlike)
        raise InputError(f"to start from {source}, set {changes}")
    policy = {
        name: each
        for name, each in start.weights.items()
        if label.heads is None or not name.startswith(HEADS_PREFIX)
    }
    for interface in (None, label.interface):
        network = _untrained(config, interface)
        files.check_inputs(source, label, network)
        if _load_fitted(network.model, policy, label, network, bool(unlike) or gains_signals):
            network.was_mixed, network.gives_values = label.mixed, label.gives_values
            return network
    raise InputError(f"the weights of {source} do not fit the {config.network.kind} model")


def _gains_signals(label: Label, config: Config) -> bool:
    return (label.network.kind, config.network.kind) == GAINING_SIGNALS


def _with_signals(label: Label) -> Label:
    """What the label would be if the weights had been of the kind that reads them."""
    today = Interface.current(get_game(label.game)).history_version
    network = label.network.model_copy(update={"kind": GAINING_SIGNALS[1]})
    interface = label.interface.model_copy(update={"history_version": today})
    return label.model_copy(update={"network": network, "interface": interface})


def _take_critics(algorithm: Algorithm, start: WeightsFile) -> None:
    """Fill all that the algorithm trains beside the model, and say what had to be lost."""
    network, source = algorithm.network, algorithm.config.start_from
    names = {id(each): name.strip("_").replace("_", " ") for name, each in vars(algorithm).items()}
    untrained = []
    for path, part in _beside(network.model, algorithm.trained):
        if isinstance(part, SearchHeads):
            _take_beliefs(part, under(HEADS_PREFIX, start.weights))
            part = part.critic
        is_critic = part is algorithm.critic
        tensors = _stored_critic(start) if is_critic else under(f"trained.{path}", start.training)
        resizes = isinstance(part, NetworkCritic | ActionCritic)
        if not _load_fitted(part, tensors, start.label, network, resizes):
            untrained.append(names.get(id(part), path.rstrip(".")))
        elif is_critic and (lost := _reduced(tensors, part.state_dict())):
            warnings.warn(
                f"the critic of {source} has {lost}, so the smaller one that the config asks for "
                "loses some or most of what it learned: leave that setting out to keep it whole",
                stacklevel=1,
            )
    if untrained:
        warnings.warn(
            f"{source} holds no {' and no '.join(untrained)} for this run, which trains a new one",
            stacklevel=1,
        )


def _take_beliefs(heads: SearchHeads, tensors: Mapping[str, Tensor]) -> None:
    """Belief training adds them, so its source need have none."""
    fitted = grown(tensors, heads) if tensors else {}
    beliefs = {name: each for name, each in fitted.items() if not name.startswith("critic.")}
    heads.load_state_dict(heads.state_dict() | beliefs)


def _beside(model: nn.Module, module: nn.Module, path: str = "") -> Iterator[tuple[str, nn.Module]]:
    """The largest parts of the module that have parameters, and none of the model's."""
    own, models = set(module.parameters()), set(model.parameters())
    if own and not own & models:
        yield path, module
    elif own - models:
        for name, child in module.named_children():
            yield from _beside(model, child, f"{path}{name}.")


def _reduced(before: Mapping[str, Tensor], after: Mapping[str, Tensor]) -> str:
    old, new = _critic_sizes(before), _critic_sizes(after)
    return ", ".join(f"{key} = {json.dumps(old[key])}" for key in old if new[key] < old[key])


def _load_fitted(
    module: nn.Module, tensors: Mapping[str, Tensor], label: Label, network: Network, resizes: bool
) -> bool:
    """Load the tensors and say whether they fit. If not, the module stays as it was."""
    before = copy.deepcopy(module.state_dict())
    try:
        fitted = with_new_inputs(tensors, label.interface, label.rules, module, network)
        module.load_state_dict(grown(fitted, module) if resizes else fitted)
    except (KeyError, RuntimeError):
        module.load_state_dict(before)
        return False
    return True
