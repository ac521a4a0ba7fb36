"""A model with what surrounds it: the inputs that it takes, the mask, and the heads for search."""

import contextlib
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ...envs import Batch, Game, InputError, get_game
from ...envs.core.inputs import Histories, Inputs
from ..core.trained_rules import with_shown_options
from .decisions import Decisions
from .devices import in_set_precision
from .features import describer
from .hidden_cards import HiddenCards
from .interface import Interface, as_trained
from .layers import set_usual_rules
from .model import Model
from .model_checks import check_history, checked_call, checked_needs, checked_side_loss
from .model_inputs import ModelInputs, Scales
from .search_heads import HeadSettings, SearchHeads
from .settings import NetworkSettings

MASKED_LOGIT = -1e9
"""What pads a decision's logits after its last choice. It is finite, so that 0 × it is 0."""
HEADS_PREFIX = "guide."
"""Before the stored names of the search heads' tensors."""
FROM_HISTORY = frozenset({"history", "signals"})


class Output(NamedTuple):
    logits: Tensor
    """[decisions, most choices] One for each legal action in order, and then `MASKED_LOGIT`."""
    embedding: Tensor | None
    """[decisions, width]"""


class Network(nn.Module):
    """`encode` packs inputs for the model, and a call gives their logits and embedding."""

    def __init__(
        self,
        model: Model,
        settings: NetworkSettings,
        interface: Interface,
        rule_sets: Sequence[Mapping[str, Any]],
    ) -> None:
        """`rule_sets` are those that it trains under."""
        super().__init__()
        self.model, self.settings, self.interface = model, settings, interface
        self.needs, self.tabular = checked_needs(model, settings.kind), model.tabular
        self.game, self.rule_sets = get_game(model.game.name), list(rule_sets)
        self.expected_rules = self.rule_sets
        """Where inputs come without rules, it assumes the one of these that fits what it sees."""
        self.heads: SearchHeads | None = None
        self.was_mixed = self.game.mixed_strategy
        """Whether the agent that a run took these weights from sampled its policy."""
        self.gives_values = False
        """Its logits are the actions' values, so their softmax is no policy."""
        self.learns = False
        """If true, passes that record gradients run in training mode. No others ever do."""
        self._rule_indices = interface.rule_indices(self.game)
        self.usual_rules = self.game.rule_vector(rule_sets[0])[self._rule_indices]
        first = next(itertools.chain(model.parameters(), model.buffers()), torch.zeros(0))
        self._scales = Scales(model.game).to(first.device)

    def add_heads(self, settings: HeadSettings) -> SearchHeads:
        self.heads = SearchHeads(self.model.game, settings, self.interface.embedding)
        set_usual_rules(self.heads, self.usual_rules)
        return self.heads

    @property
    def reads_history(self) -> bool:
        return bool(self.needs & FROM_HISTORY)

    def encode(
        self,
        inputs: Inputs,
        also: Collection[str] = (),
        threads: int = 1,
        forgetful: np.ndarray | None = None,
    ) -> Decisions:
        """The inputs, packed with all that the model needs and whatever else `also` names.

        `forgetful` flags the decisions that are to get no history.
        """
        needs, describe = {*self.needs, *also}, describer(self.game)
        packed, parts = self.encode_bare(inputs), {}
        if "features" in needs:
            own = self.model.own_features(packed, threads)
            parts["features"] = describe.features(packed, threads) if own is None else own
        if "summary" in needs:
            parts["summary"] = describe.summarise(packed.observation, threads)
        if needs & FROM_HISTORY:
            history = self._history(inputs, forgetful)
            if "history" in needs:
                parts["history"], parts["lengths"] = history
            if "signals" in needs:
                signals = describe.signals(packed, history, threads)
                parts["signals"], parts["action_signals"] = signals
        packed = packed._replace(**parts)
        own = self.model.precompute(packed)
        return packed if own is None else packed._replace(precomputed=own)

    def encode_bare(self, inputs: Inputs) -> Decisions:
        """With only the observations, the legal actions and the rules, as a critic needs them."""
        given = inputs.rules
        rules = with_shown_options(inputs, self.expected_rules) if given is None else given
        packed = Decisions.bare(inputs.observation, inputs.action_mask)
        return packed._replace(rules=rules.take(self._rule_indices, axis=1))

    def _history(self, inputs: Inputs, forgetful: np.ndarray | None) -> Histories:
        """The inputs' history, or an empty one if they have none."""
        history, lengths, layout = inputs.history, inputs.lengths, self.game.history
        if history is None or lengths is None or not history.shape[1]:
            size = 0 if layout is None else layout.size
            return np.zeros((len(inputs), 1, size), np.int8), np.zeros(len(inputs), np.int64)
        history, lengths = np.require(history, requirements=["C", "W"]), lengths.astype(np.int64)
        if forgetful is not None:
            history[forgetful], lengths[forgetful] = 0, 0
        return history, lengths

    def forward(self, decisions: Decisions) -> Output:
        inputs = ModelInputs(decisions, self._scales, self.needs)
        return _by_choice(inputs, self._pass(inputs))

    @property
    def has_side_loss(self) -> bool:
        return type(self.model).side_loss is not Model.side_loss

    def with_side_loss(self, decisions: Decisions, hidden: np.ndarray) -> tuple[Output, Tensor]:
        """What a call gives, and from the same pass [decisions] the model's side loss.

        `hidden` is what `batch.hidden()` gave for these decisions.
        """
        inputs, model = ModelInputs(decisions, self._scales, self.needs), self.model
        answer, cards = self._pass(inputs), HiddenCards(self.game, inputs, hidden)
        losses = checked_side_loss(model, self.settings.kind, inputs, answer, cards)
        return _by_choice(inputs, answer), losses

    def legal_logits(self, decisions: Decisions) -> tuple[Tensor, Tensor | None]:
        """Like a call, but quicker: the logits are [legal], and are not padded into a table."""
        inputs = ModelInputs(decisions, self._scales, self.needs)
        return _of_legal(inputs, *self._pass(inputs))

    def _pass(self, inputs: ModelInputs) -> tuple[Tensor, ...]:
        self.set_mode()
        mode = contextlib.nullcontext() if self.learns else _evaluating(self.model)
        with mode, in_set_precision(inputs.device):
            return checked_call(self.model, self.settings.kind, inputs)

    def set_mode(self) -> None:
        """Put the model in training or evaluation mode. Call it before threads share the model."""
        if self.learns and self.model.training != torch.is_grad_enabled():
            self.model.train(torch.is_grad_enabled())

    def tensors(self) -> dict[str, Tensor]:
        """The weights, under the names that they are stored by."""
        heads = {} if self.heads is None else self.heads.state_dict(prefix=HEADS_PREFIX)
        return self.model.state_dict() | heads

    def load_tensors(self, tensors: Mapping[str, Tensor]) -> None:
        """Raises `RuntimeError` or `KeyError` if they do not fit."""
        rest = dict(tensors)
        if self.heads is not None:
            names = self.heads.state_dict()
            self.heads.load_state_dict({name: rest.pop(HEADS_PREFIX + name) for name in names})
        self.model.load_state_dict(rest)


def _of_legal(
    inputs: ModelInputs, logits: Tensor, embedding: Tensor | None = None
) -> tuple[Tensor, Tensor | None]:
    legal = logits[inputs.rows, inputs.actions] if logits.ndim == 2 else logits
    return legal, embedding if embedding is not None and embedding.shape[1] else None


def _by_choice(inputs: ModelInputs, answer: tuple[Tensor, ...]) -> Output:
    logits, embedding = _of_legal(inputs, *answer)
    count, most, rows = len(inputs), int(inputs.raw.counts.max()), inputs.rows
    choices = torch.arange(len(rows), device=rows.device) - inputs.unscaled.starts[rows]
    table = logits.new_full((count * most,), MASKED_LOGIT)
    return Output(table.index_copy(0, rows * most + choices, logits).view(-1, most), embedding)


def build_model(
    cls: type[Model], game: Game, settings: NetworkSettings, interface: Interface
) -> Model:
    arguments = settings.arguments(cls)
    try:
        return cls(as_trained(game, interface), **arguments).eval()
    except (AssertionError, AttributeError, TypeError, ValueError) as error:
        check_history(game, cls.needs, settings.kind)
        raise InputError(f"cannot build the {settings.kind} model: {_said(error)}") from error


def new_network(
    cls: type[Model],
    game: Game,
    settings: NetworkSettings,
    rule_sets: Sequence[Mapping[str, Any]],
    interface: Interface | None = None,
) -> Network:
    """An untrained network. Raises `InputError` if its model fails on a few decisions."""
    interface = interface or Interface.current(game)
    network = Network(build_model(cls, game, settings, interface), settings, interface, rule_sets)
    network.model.prepare(rule_sets)
    set_usual_rules(network.model, network.usual_rules)
    if not all(isinstance(each, Tensor) for each in network.model.state_dict().values()):
        raise InputError(f"the {settings.kind} model has state that is not a tensor")
    embedding = _tried(network).embedding
    width = None if embedding is None else embedding.shape[1]
    network.interface = interface.model_copy(update={"embedding": width})
    return network


@torch.no_grad()
def _tried(network: Network) -> Output:
    """Its output for a few decisions. This also gives lazy layers their sizes."""
    batch = Batch(network.game.name, 7, 0, network.rule_sets[0], skip_forced=True)
    step = batch.reset()
    for _ in range(2):
        step = batch.step(batch.sample())
    decisions = network.encode(Inputs.of_batch(batch, np.arange(batch.size), step))
    try:
        network(decisions.take(np.arange(1)))
        output = network(decisions)
    except InputError:
        raise
    except (AttributeError, IndexError, RuntimeError, TypeError, ValueError) as error:
        kind, game = network.settings.kind, network.game.name
        raise InputError(f"the {kind} model fails on {game}'s inputs: {_said(error)}") from error
    if not output.logits.isfinite().all():
        raise InputError(f"the new {network.settings.kind} model gives logits that are not finite")
    return output


@contextlib.contextmanager
def _evaluating(model: nn.Module) -> Iterator[None]:
    """Evaluation mode for a while. A user's model then goes back to the mode that it had."""
    if not model.training:
        yield
        return
    before = [(module, module.training) for module in model.modules()]
    model.eval()
    try:
        yield
    finally:
        for module, was in before:
            module.training = was


def _said(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
