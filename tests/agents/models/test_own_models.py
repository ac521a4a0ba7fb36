"""A user's own model gets all that a built-in one has."""

import numpy as np
import pytest
import torch
from support import every_game, user_code
from support.card_table import finish_deal
from support.networks import begun, midgame, network_in, policy, small
from support.run_folders import assert_same_run, saved
from torch import nn

from paizhuo import agents, arena, envs
from paizhuo.agents import Inputs, models
from paizhuo.agents.weights import files
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.train import RunFolder, load_config, train


@pytest.mark.parametrize("algorithm", ["ppo", "dmc"])
@pytest.mark.parametrize("kind", ["test-recall", "test-awkward"])
def test_any_module_trains_resumes_exactly_and_loads_as_it_was(kind, algorithm, tmp_path):
    config = small(
        "gelin", kind, algorithm=algorithm, optimiser="soap" if "awk" in kind else "adam"
    )
    before = torch.get_rng_state()
    train(config.model_copy(update={"updates": 2}), tmp_path / "whole")
    train(config, tmp_path / "parts")
    halfway = saved(tmp_path / "parts")
    train(RunFolder(tmp_path / "parts").saved_config(["updates=2"]), tmp_path / "parts", True)
    assert_same_run(tmp_path / "whole", tmp_path / "parts")
    assert torch.equal(before, torch.get_rng_state())

    state, inputs = begun(config), midgame("gelin")[1]
    for _ in range(2):
        state.update()
    loaded = network_in(tmp_path / "whole", "gelin")
    assert torch.equal(policy(loaded, inputs), policy(state.algorithm.averaged, inputs))
    assert torch.equal(policy(loaded, inputs), policy(loaded, inputs)), "dropout is on in play"
    moved = {
        name for name, each in saved(tmp_path / "parts").items() if not each.equal(halfway[name])
    }
    if kind == "test-awkward":
        assert {"first.1.running_mean", "tied.weight", "guide.weight", "first.0.weight"} <= moved
        assert not {"frozen.weight", "unused.weight"} & moved
        assert loaded.model.twin.weight is loaded.model.tied.weight
    else:
        assert {"gru.weight_hh_l0", "events.weight"} <= moved


@every_game
def test_a_model_is_given_what_its_seat_sees_and_only_what_it_asks_for(game):
    given = []

    class Spy(models.Model):
        needs = frozenset({"history"})

        def forward(self, inputs):
            given.append(inputs)
            return torch.arange(self.game.actions).expand(len(inputs), -1).float()

    batch, inputs = midgame(game, list(envs.get_game(game).rulebook.presets))
    agent = files.agent_of(Spy(batch.game), batch.game, 0, "spy")
    assert ((agent.soft_policy(inputs) > 0) <= inputs.action_mask).all()
    (seen,), (history, lengths) = given, batch.history()
    assert seen.history.dtype == torch.int64 and np.array_equal(seen.history, history)
    assert np.array_equal(seen.lengths, lengths) and lengths.max() > 0
    assert np.array_equal(seen.action_mask, inputs.action_mask)
    assert seen.rules.dtype == torch.float32 and np.array_equal(seen.rules, batch.rule_inputs())
    assert np.array_equal(seen.observation != 0, inputs.observation != 0)
    assert seen.observation.abs().max() <= 2
    assert seen.features is None and not seen.raw.features.size and not seen.raw.summary.size


def test_a_model_object_with_a_lazy_layer_plays_more_than_once():
    table, agent = envs.Table("gelin", 0), agents.load(user_code.Awkward("gelin"), "gelin")
    for _ in range(4):
        table.play(agent.move(table))
    assert len(table.record()["moves"]) == 4


def test_a_model_object_is_an_agent_and_keeps_its_mode():
    model = user_code.Recall(envs.get_game("banzipao"))
    assert arena.compare("banzipao", model, "random", 4).deals == 4
    assert model.training
    with pytest.raises(envs.InputError, match="banzipao, not gelin"):
        agents.load(model, "gelin")


@pytest.fixture(scope="module")
def recall_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "recall"
    train(small("banzipao", "test-recall"), folder)
    return folder


def test_a_history_model_reads_it_at_a_table_and_still_acts_without_it(recall_run):
    agent, (batch, inputs) = agents.load(recall_run, "banzipao"), midgame("banzipao")
    views = Inputs.of_views([batch.view(row) for row in range(batch.size)])
    assert np.allclose(agent.soft_policy(views), agent.soft_policy(inputs), atol=1e-6)
    bare = Inputs.of_arrays(batch.game, inputs.observation, inputs.action_mask)
    assert not np.allclose(agent.soft_policy(bare), agent.soft_policy(inputs), atol=1e-3)
    actions = agent.act(inputs.observation, inputs.action_mask)
    assert inputs.action_mask[np.arange(batch.size), actions].all()


def test_a_history_model_plays_and_advises_at_the_card_table(recall_run):
    lobby = Lobby(named=[str(recall_run)], seed=0)
    session = lobby.sit(lobby.default)
    while not session.is_my_turn:
        session.go_on()
    session.play(session.hint().values[0].move)
    finish_deal(session)
    assert session.adviser.name == str(recall_run) and session.frame.over


@pytest.mark.slow
def test_a_history_model_has_skills(recall_run):
    table = arena.skills("banzipao", recall_run, 2, progress=False)
    assert len(table) and np.isfinite(table["mean"]).all()


@pytest.mark.parametrize("game", ["banzipao", "gelin"])
@pytest.mark.parametrize("kind", ["test-recall", "test-awkward", "sequence"])
def test_a_guide_run_lets_any_model_search(game, kind, tmp_path):
    train(small(game, kind), tmp_path / "policy")
    guide = {"algorithm": "guide", "start_from": str(tmp_path / "policy")}
    train(small(game, kind, **guide, search={"depth": 2, "draws": 2}), tmp_path / "guided")
    batch, inputs = midgame(game)
    before, after = (network_in(tmp_path / name, game) for name in ("policy", "guided"))
    assert torch.equal(policy(before, inputs), policy(after, inputs))
    if game == "gelin":
        assert (after.heads.read_embedding is None) == (kind == "test-recall")
    assert (after.heads.cards is None) == (game == "gelin")
    table = batch.table(0)
    table.play(agents.load(f"search@8={tmp_path / 'guided'}", game).move(table))


def returning(answer, **members):
    def forward(self, inputs):
        return answer(inputs, self.layer(inputs.observation))

    def __init__(self, game):
        models.Model.__init__(self, game)
        self.layer = nn.Linear(game.observation.size, game.actions)

    return type("Faulty", (models.Model,), {"__init__": __init__, "forward": forward} | members)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (returning(lambda _, x: x[:, 1:]), r"shape \[n, game.actions\]"),
        (returning(lambda _, x: x[:1]), r"shape \[n, game.actions\]"),
        (returning(lambda _, x: x[:, 0]), r"shape \[n, game.actions\]"),
        (returning(lambda _, x: x.long()), "float logits"),
        (returning(lambda _, x: None), "returned None"),
        (returning(lambda _, x: (x, x[:, 0])), "embedding"),
        (returning(lambda _, x: x @ x), "fails on gelin's inputs"),
        (returning(lambda _, x: x * torch.nan), "not finite"),
        (returning(lambda inputs, x: x + inputs.history.sum()), "needs = {'history'}"),
        (returning(lambda _, x: x, needs={"histroy"}), "did you mean 'history'"),
        (returning(lambda _, x: x.detach()), "does not depend on any parameter"),
        (returning(lambda _, x: x, __init__=lambda self, game: nn.Module.__init__(self)), "super"),
    ],
)
def test_a_faulty_model_is_refused_before_training(model, message, tmp_path):
    models.register("test-faulty", model)
    with pytest.raises(envs.InputError, match=message):
        train(small("gelin", "test-faulty"), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["network.kind=recal"], "unknown model 'recal'.*module:Class"),
        (["network.kind=test-recall", "network.settings.widht=3"], "did you mean 'width'"),
        (["network.kind=test-recall", "network.settings.width=wide"], "valid integer"),
        (["network.kind=test-recall", "network.blocks=2"], "takes no network.blocks"),
        (["network.kind=plain", "network.option_width=32"], "takes no network.option_width"),
        (["network.kind=table", "network.width=32"], "takes no network.width"),
        (["network.width=32", "network.settings.width=64"], "disagree"),
        (["network.width=4"], "network.width: input should be greater than or equal to 8"),
    ],
)
def test_a_models_settings_are_checked(settings, message):
    with pytest.raises(envs.InputError, match=message):
        load_config("banzipao", settings)


def test_only_a_model_is_registered_and_not_over_a_built_in_one():
    with pytest.raises(envs.InputError, match="built-in"):
        models.register("plain", user_code.Recall)
    with pytest.raises(envs.InputError, match="not a subclass of Model"):
        models.register("test-linear", nn.Linear)
