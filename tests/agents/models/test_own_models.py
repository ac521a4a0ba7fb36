"""A user's own model gets all that a built-in one has."""

import copy
import functools
import pickle
import shutil
import sys

import numpy as np
import pytest
import torch
from support import ROOT, every_game, play_deal, user_code
from support.run_folders import assert_same_run, saved
from torch import nn

from paizhuo import agents, arena, envs
from paizhuo.agents import Inputs, models
from paizhuo.agents.weights import files
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.envs.options import Rulebook
from paizhuo.train import Config, RunFolder, load_config, train
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState

SMALL = {"games": 8, "steps": 4, "updates": 2, "precision": "fp32", "evaluation": {"opponents": []}}


def small(game, kind, **changes):
    return Config(game=game, **{"network": {"kind": kind}} | SMALL | changes)


def midgame(game, rules=None, size=16, steps=9):
    batch = envs.Batch(game, size, 5, rules, skip_forced=True)
    step = batch.reset()
    for _ in range(steps):
        step = batch.step(batch.sample())
    return batch, Inputs.of_batch(batch, np.arange(size), step)


def policy(network, inputs):
    with torch.no_grad():
        return network(network.encode(inputs)).logits.softmax(1)


def network_in(run, game):
    return agents.load(run, game).network


@pytest.mark.parametrize("algorithm", ["ppo", "dmc"])
@pytest.mark.parametrize("kind", ["test-recall", "test-awkward"])
def test_any_module_trains_resumes_exactly_and_loads_as_it_was(kind, algorithm, tmp_path):
    config = small(
        "gelin", kind, algorithm=algorithm, optimiser="soap" if "awk" in kind else "adam"
    )
    before = torch.get_rng_state()
    train(config.model_copy(update={"updates": 4}), tmp_path / "whole")
    train(config, tmp_path / "parts")
    halfway = saved(tmp_path / "parts")
    train(RunFolder(tmp_path / "parts").saved_config(["updates=4"]), tmp_path / "parts", True)
    assert_same_run(tmp_path / "whole", tmp_path / "parts")
    assert torch.equal(before, torch.get_rng_state())

    state, inputs = RunState(config, Ranks(torch.device("cpu"))), midgame("gelin")[1]
    for _ in range(4):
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
    play_deal(session)
    assert session.adviser.name == str(recall_run) and session.frame.over


@pytest.mark.slow
def test_a_history_model_has_skills(recall_run):
    table = arena.skills("banzipao", recall_run, 2, progress=False)
    assert len(table) and np.isfinite(table["mean"]).all()


@pytest.mark.parametrize("kind", ["test-recall", "test-awkward", "sequence"])
def test_a_guide_run_lets_any_model_search(kind, tmp_path):
    train(small("banzipao", kind), tmp_path / "policy")
    guide = {"algorithm": "guide", "start_from": str(tmp_path / "policy")}
    train(small("banzipao", kind, **guide, search={"depth": 2, "draws": 2}), tmp_path / "guided")
    batch, inputs = midgame("banzipao")
    before, after = (network_in(tmp_path / name, "banzipao") for name in ("policy", "guided"))
    assert torch.equal(policy(before, inputs), policy(after, inputs))
    assert (after.heads.read_embedding is None) == (kind == "test-recall")
    table = batch.table(0)
    table.play(agents.load(f"search@8={tmp_path / 'guided'}", "banzipao").move(table))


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


@pytest.mark.parametrize("kind", ["borrowed:Recall", "test-borrowed"])
def test_weights_name_their_model_and_import_it_only_if_allowed(kind, tmp_path, monkeypatch):
    source = (
        (ROOT / "tests" / "support" / "user_code.py").read_text().partition("models.register")[0]
    )
    (tmp_path / "borrowed.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(models.MODELS, "_classes", dict(models.MODELS._classes))
    if ":" not in kind:
        models.register(kind, __import__("borrowed").Recall)
    config = small("gelin", kind, network={"kind": kind, "settings": {"width": 4}})
    assert (":" in kind) == (config.functions() == [kind]) == ("borrowed" not in sys.modules)
    train(config, tmp_path / "run")
    del sys.modules["borrowed"]
    models.MODELS._classes.pop(kind, None)
    with pytest.raises(
        envs.InputError, match=f"needs the model '{kind}'.*borrowed:Recall.*--allow"
    ):
        agents.load(tmp_path / "run", "gelin")
    assert "borrowed" not in sys.modules
    assert (
        agents.load(tmp_path / "run", "gelin", allow_code=True).network.model.gru.hidden_size == 4
    )
    del sys.modules["borrowed"]


def test_weights_keep_their_defaults_and_say_when_the_model_has_changed(recall_run, monkeypatch):
    monkeypatch.setattr(user_code.Recall.__init__, "__defaults__", (12,))
    assert network_in(recall_run, "banzipao").model.gru.hidden_size == 8
    monkeypatch.setitem(models.MODELS._classes, "test-recall", type("Other", (models.Plain,), {}))
    with pytest.raises(envs.InputError, match="not of today's test-recall model"):
        agents.load(recall_run, "banzipao")


def test_weights_of_another_version_of_the_history_are_refused(recall_run, monkeypatch):
    monkeypatch.setattr(envs.get_game("banzipao").history, "version", 99)
    with pytest.raises(envs.InputError, match="version 0 of the history; this release has 99"):
        agents.load(recall_run, "banzipao")


@pytest.mark.parametrize("kind", ["test-recall", "sequence"])
def test_a_later_option_breaks_no_weights(kind, tmp_path, monkeypatch):
    game = envs.get_game("shengji")
    fewer = {name: each for name, each in game.rulebook.options.items() if name != "must_trump"}
    config = small("shengji", kind, rules=["house", "standard"], learning_rate={"start": 0.03})
    with monkeypatch.context() as earlier:
        earlier.setitem(vars(game), "rule_inputs", type(game.rule_inputs)(Rulebook(fewer, {})))
        train(config, tmp_path / "old")
        then = policy(network_in(tmp_path / "old", "shengji"), midgame("shengji", config.rules)[1])
        shutil.copytree(tmp_path / "old", tmp_path / "then")
        train(config.model_copy(update={"updates": 3}), tmp_path / "then", resume=True)
    inputs, old = midgame("shengji", config.rules)[1], network_in(tmp_path / "old", "shengji")
    assert old.model.game.rule_inputs.size == game.rule_inputs.size - 1
    for network in (old, copy.deepcopy(old), pickle.loads(pickle.dumps(old))):
        assert torch.equal(policy(network, inputs), then)

    started = config.model_copy(update={"start_from": str(tmp_path / "old")})
    new = RunState(started, Ranks(torch.device("cpu"))).algorithm.averaged
    assert torch.allclose(policy(new, inputs), then, atol=1e-6)
    assert ("must_trump=True" in new.interface.rule_inputs) == (kind == "sequence")

    train(config.model_copy(update={"updates": 3}), tmp_path / "old", resume=True)
    assert_same_run(tmp_path / "then", tmp_path / "old")


def test_start_from_widens_old_weights_so_that_they_learn_to_tell_rules_apart():
    game, mix = envs.get_game("shengji"), 'rules=["club", "standard"]'
    config = load_config("shengji-standard", [mix, "start_from=best-0.3", "games=16", "steps=8"])
    state, real = RunState(config, Ranks(torch.device("cpu"))), midgame("shengji", "standard")[1]
    told = [
        Inputs.of_arrays(game, real.observation, real.action_mask, rules=np.tile(vector, (16, 1)))
        for vector in map(game.rule_vector, ("standard", "club"))
    ]
    old = agents.load("best-0.3", "shengji", "standard").network
    new = state.algorithm.network
    assert torch.equal(policy(old, told[0]), policy(old, told[1]))
    assert all(torch.equal(policy(old, real), policy(new, each)) for each in told)
    critics = (state.algorithm.critic, old.heads.critic)
    assert torch.equal(*(critic.read_hidden.weight for critic in critics))
    state.update()
    assert not torch.equal(policy(new, told[0]), policy(new, told[1]))
    assert state.algorithm.critic.read_rules.weight.any()
    assert [state.algorithm.batch.rules_of(row)["live_bids"] for row in (0, 1)] == [True, False]


def test_start_from_gives_the_oldest_weights_todays_features_and_the_same_policy():
    run = ROOT / "tests" / "fixtures" / "0.1.0" / "gelin"
    config = RunFolder(run).saved_config([f"start_from='{run}'"])
    old, inputs = network_in(run, "gelin"), midgame("gelin", config.rules)[1]
    new = RunState(config, Ranks(torch.device("cpu"))).algorithm.averaged
    assert new.interface.features > old.interface.features
    assert torch.allclose(policy(old, inputs), policy(new, inputs), atol=1e-5)


def test_the_reference_model_reads_who_played_and_in_which_order():
    batch = midgame("banzipao", steps=20)[0]
    reader = models.MODELS.find("sequence")(batch.game).read_history
    history, lengths = (torch.tensor(each).long() for each in batch.history())
    row = int(lengths.argmax())
    history, lengths = history[[row]], lengths[[row]]
    seat = [field.name for field in batch.game.history.fields].index("seat")
    other_seat, swapped = history.clone(), history.clone()
    other_seat[0, 0, seat] ^= 1
    swapped[0, -5:] = history[0, -5:].flip(0)
    model = functools.partial(reader, events=int(lengths.sum()))
    read = model(history, lengths)
    assert not torch.allclose(read, model(other_seat, lengths), atol=1e-4)
    assert not torch.allclose(read, model(swapped, lengths), atol=1e-4)
    assert torch.allclose(read, model(nn.functional.pad(history, (0, 0, 0, 9)), lengths))


def test_a_table_plays_a_matchs_deals_as_single_ones():
    agent, game = agents.load("best", "gelin", "mini"), envs.get_game("gelin")
    observation, mask = envs.Table("gelin", 0, rules="mini", match=True).look()
    alone = observation * game.observation.each(lambda field: not field.match_only)
    assert (alone != observation).any()
    chances = agent.probabilities(observation, mask)
    assert np.array_equal(chances, agent.probabilities(alone, mask))
    assert np.ptp(chances[mask]) > 0.01


def test_what_is_read_from_a_file_does_not_keep_it_mapped(recall_run, tmp_path):
    file = shutil.copy(recall_run / "checkpoint.safetensors", tmp_path / "copy.safetensors")
    stored, truth = files.read(file, envs.get_game("banzipao")), saved(recall_run)
    with file.open("r+b") as opened:  # in place, which shows through any mapping
        opened.write(bytes(file.stat().st_size))
    assert all(torch.equal(each, truth[name]) for name, each in stored.weights.items())
    assert torch.equal(stored.training["games.actions"], truth["training.games.actions"])
