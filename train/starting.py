"""The network that a run begins with: a new one, an earlier run's, or its own checkpoint's."""

from collections.abc import Mapping
from pathlib import Path

from torch import Tensor, nn

from ..agents import weights
from ..agents.critic import NetworkCritic
from ..agents.growth import can_grow, grown
from ..agents.interface import Interface
from ..agents.loading import weights_path
from ..agents.migration import GAINING_SIGNALS, widened, with_signals
from ..agents.models import MODELS
from ..agents.network import HEADS_PREFIX, Network, new_network
from ..agents.weights import Label, Stored
from ..envs import InputError, get_game
from .config import Config
from .runs import RunFolder


def untrained(config: Config, interface: Interface | None = None) -> Network:
    model, game = MODELS.find(config.network.kind), get_game(config.game)
    return new_network(model, game, config.network, config.rule_sets, interface)


def as_in_checkpoint(config: Config, checkpoint: Path) -> Network:
    """Without its weights. It takes the inputs that it began with, whatever came since."""
    label = weights.read(checkpoint, get_game(config.game)).label
    network = untrained(config, label.interface)
    weights.check_inputs(checkpoint, label, network)
    if label.heads is not None:
        network.add_heads(label.heads)
    return network


def read_start(config: Config, source: str) -> Stored:
    """A run's checkpoint also has its critic; but if that is lost or damaged, its weights do."""
    game = get_game(config.game)
    path = weights_path(source, game, config.rule_sets[0])
    try:
        return weights.read(RunFolder(path).checkpoint, game)
    except InputError:
        return weights.read(weights.weights_file(path), game)


def started_from(config: Config, start: Stored) -> Network:
    """With today's inputs if its layers can be widened for them, and otherwise with its own."""
    label, source = start.label, str(config.start_from)
    gains_signals = (label.network.kind, config.network.kind) == GAINING_SIGNALS
    label = _with_signals(label) if gains_signals else label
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
        network = untrained(config, interface)
        weights.check_inputs(source, label, network)
        tensors = with_signals(policy, network.model) if gains_signals else policy
        if _load_fitted(network.model, tensors, label, network, grows=bool(unlike)):
            return network
    raise InputError(f"the weights of {source} do not fit the {config.network.kind} model")


def _with_signals(label: Label) -> Label:
    """What the label would be if the weights had been of the kind that reads them."""
    today = Interface.current(get_game(label.game)).history_version
    network = label.network.model_copy(update={"kind": GAINING_SIGNALS[1]})
    interface = label.interface.model_copy(update={"history_version": today})
    return label.model_copy(update={"network": network, "interface": interface})


def take_critic(critic: nn.Module, start: Stored, network: Network) -> None:
    """If the earlier run's has the shape of this one, or can grow into it."""
    tensors = weights.under(f"{HEADS_PREFIX}critic.", start.weights)
    tensors = tensors or weights.under("trained.1.", start.training)
    fitted = _widened(critic, tensors, start.label, network)
    fitted = grown(fitted, critic) if isinstance(critic, NetworkCritic) else fitted
    if _shapes(fitted) == _shapes(critic):
        critic.load_state_dict(fitted)


def _load_fitted(
    model: nn.Module, tensors: Mapping[str, Tensor], label: Label, network: Network, grows: bool
) -> bool:
    try:
        fitted = _widened(model, tensors, label, network)
        model.load_state_dict(grown(fitted, model) if grows else fitted)
    except (KeyError, RuntimeError):
        return False
    return True


def _widened(
    module: nn.Module, tensors: Mapping[str, Tensor], label: Label, network: Network
) -> dict[str, Tensor]:
    return widened(tensors, label.interface, label.rules, module, network)


def _shapes(source: nn.Module | Mapping[str, Tensor]) -> dict[str, tuple[int, ...]]:
    tensors = source.state_dict() if isinstance(source, nn.Module) else source
    return {name: tuple(tensor.shape) for name, tensor in tensors.items()}
