"""`best` and `search` at any table, and the frozen releases of them."""

import itertools
import json
import shutil
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from support import ROOT, every_game, random_walk

from paizhuo import agents, arena, envs
from paizhuo.agents import shipped
from paizhuo.agents.core.names import frozen, with_budget
from paizhuo.agents.search.agent import believed_worlds
from paizhuo.agents.search.playouts import returns_after
from paizhuo.train import load_config, train

GELIN, MINI_BETTING = envs.get_game("gelin"), "mini,betting=true"
BEYOND_THE_PRESETS = {"shengji": "decks=1", "banzipao": "two_bombs=true"}
PIN_FILES = [ROOT / "tests" / "fixtures" / f"{release}.jsonl" for release in shipped.RELEASES]
PINS = [line for file in PIN_FILES for line in file.read_text().splitlines()]


def pin_case(line):
    pin = json.loads(line)
    searches, is_first = pin["agent"].startswith("search"), pin["number"] == 0
    marks = [pytest.mark.slow] * (searches and not (is_first and "@8" in pin["agent"]))
    return pytest.param(pin, id="{agent} {game} {rules} {number}".format(**pin), marks=marks)


@pytest.mark.filterwarnings("ignore:.*was trained under")
@pytest.mark.parametrize("pin", [pin_case(line) for line in PINS])
def test_a_frozen_best_makes_the_moves_that_it_made_in_its_release(pin):
    game, rules, number = pin["game"], pin["rules"], pin["number"]
    table = envs.Table(game, 0, rules=rules, stream="tuning", number=number)
    agent = agents.load(pin["agent"], game, rules, seed=number)
    while not table.over:
        table.play(agent.move(table))
    assert ", ".join(table.record()["moves"]) == pin["moves"]


def every_mix(game):
    options = envs.get_game(game).rulebook.options
    choices = itertools.product(*(option.choices for option in options.values()))
    return [(game, dict(zip(options, values, strict=True))) for values in choices]


@pytest.mark.filterwarnings("ignore:.*was trained under")
@pytest.mark.parametrize(("game", "rules"), every_mix("gelin") + every_mix("banzipao"), ids=str)
def test_best_beats_the_heuristic_under_every_mix_of_options(game, rules):
    assert (
        arena.compare(
            game, "best", "heuristic", 600, 1, rules, stream="tuning", both_ways=False
        ).low
        > 0
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        *(f"{preset},decks=1" for preset in ("house", "standard", "club")),
        "house,throws=true,throw_fine=10",
        "club,must_trump=true,kitty_factor=doubling",
    ],
)
def test_shengjis_best_beats_the_heuristic_beyond_the_presets_with_or_without_a_history(rules):
    with warnings.catch_warnings(action="error"):
        for agent in ("best", agents.load("best", "shengji").act):
            assert (
                arena.compare("shengji", agent, "heuristic", 400, 1, rules, stream="tuning").low > 0
            )


def test_one_network_plays_every_rulebook_and_the_earlier_release_keeps_its_own():
    game = envs.get_game("shengji")
    rules = ("house", "standard", "club,level=5", "club,decks=1", "house,throws=true")
    assert {shipped.weights_of("best", game, each).stem for each in rules} == {"shengji"}
    assert shipped.weights_of("best-0.3", game, "house,decks=1").stem == "shengji-house"


def test_the_solved_table_is_also_known_in_a_match():
    assert arena.compare("gelin", "best", "random", 20, 0, "mini", match=True).mean > 0.7


def test_mini_with_betting_has_its_own_search():
    with warnings.catch_warnings(action="error"):
        assert agents.load("search", "gelin", MINI_BETTING).under(MINI_BETTING).needs_views


def test_every_shipped_file_has_a_card_is_used_and_is_stored_once():
    files = sorted(shipped.FOLDER.rglob("*.safetensors"))
    assert sum(file.stat().st_size for file in files) < 25e6
    assert len({file.read_bytes() for file in files}) == len(files)
    for file in files:
        game = envs.get_game(file.stem.partition("-")[0])
        rules = shipped.rules_of(game, file) or BEYOND_THE_PRESETS[game.name]
        assert shipped.weights_of(file.parent.name, game, rules) == file
        assert "core-hours" in file.with_suffix(".md").read_text().lower()


def test_new_weights_change_best_and_no_earlier_release(tmp_path, monkeypatch):
    game = envs.get_game("shengji")
    for name in (
        "best-0.3/shengji-house",
        "best-0.3/shengji-standard",
        "best-0.4/shengji-house",
        "best-0.4/shengji-club",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.safetensors").touch()
    monkeypatch.setattr(shipped, "FOLDER", tmp_path)

    def chosen(name):
        files = [shipped.weights_of(name, game, rules) for rules in ("house", "standard", "club")]
        return [f"{file.parent.name[-3:]} {file.stem.removeprefix('shengji-')}" for file in files]

    assert chosen("best-0.3") == ["0.3 house", "0.3 standard", "0.3 standard"]
    assert chosen("best") == chosen("best-0.4") == ["0.4 house", "0.3 standard", "0.4 club"]
    assert frozen("best", "shengji", "standard") == "best-0.3"
    assert frozen("search@16", "shengji", ["standard", "club"]) == "search@16=best-0.4"
    assert frozen("runs/best", "shengji", "club") == "runs/best"
    (tmp_path / "best-0.4/shengji.safetensors").touch()
    assert chosen("best") == ["0.4 house", "0.4 shengji", "0.4 club"]
    assert chosen("best-0.3") == ["0.3 house", "0.3 standard", "0.3 standard"]


def test_a_loaded_best_scores_as_its_name_does_under_other_rules():
    loaded = agents.load("best", "shengji")
    with warnings.catch_warnings(action="error"):
        first, second = (
            arena.compare("shengji", each, "heuristic", 20, rules="standard")
            for each in (loaded, "best")
        )
    assert first == second


def in_gymnasium(agent, rules):
    env = gymnasium.make("paizhuo/gelin-v0", opponent=agent, rules=rules).unwrapped
    env.reset(seed=0)
    while not env.table.over:
        env.step(env.action_masks().argmax())
    return env.table.record()


def in_vector_gymnasium(agent, rules):
    env = gymnasium.make_vec("paizhuo/gelin-v0", 4, opponent=agent, rules=rules)
    _, info = env.reset(seed=0)
    for _ in range(4):
        observation, *_, info = env.step(info["action_mask"].argmax(1))
    return observation.tolist()


def by_moves(agent, rules, seen=lambda table: table):
    agent.reseed(0)
    table = envs.Table("gelin", 0, rules=rules)
    while not table.over:
        table.play(agent.move(seen(table)))
    return table.record()


def by_arrays(agent, rules):
    step = envs.Batch("gelin", 8, 0, rules).reset()
    return agent.probabilities(step.observation, step.action_mask).tolist()


ENTRANCES = {
    "compare": lambda agent, rules: arena.compare("gelin", agent, "random", 3, 0, rules).mean,
    "tournament": lambda agent, rules: (
        arena.tournament("gelin", [agent, "random"], 3, 0, rules, progress=None)
        .payoffs["mean"]
        .tolist()
    ),
    "skills": lambda agent, rules: arena.skills("gelin", agent, 2, 0, rules, progress=None)[
        "mean"
    ].tolist(),
    "gymnasium": in_gymnasium,
    "vector": in_vector_gymnasium,
    "table": by_moves,
    "view": lambda agent, rules: by_moves(agent, rules, envs.Table.view),
    "arrays": by_arrays,
}
every_entrance = pytest.mark.parametrize("enter", ENTRANCES.values(), ids=list(ENTRANCES))


@every_entrance
def test_best_follows_the_rules_of_its_table(enter):
    with warnings.catch_warnings(action="error"):
        exact = agents.load(shipped.weights_of("best", GELIN, "mini"), "gelin")
        assert enter(agents.load("best", "gelin", "house"), "mini") == enter(exact, "mini")


@pytest.mark.parametrize("rules", ["mini", MINI_BETTING])
def test_so_does_search(rules):
    exact = agents.load(f"search@8={shipped.weights_of('best', GELIN, rules)}", "gelin")
    assert by_moves(agents.load("search@8", "gelin"), rules) == by_moves(exact, rules)


@every_entrance
def test_other_weights_warn_and_a_table_refuses(enter):
    network, table = (shipped.weights_of("best-0.3", GELIN, rules) for rules in ("house", "mini"))
    with pytest.warns(UserWarning, match="trained under the rules house, not mini"):
        enter(agents.load(network, "gelin"), "mini")
    with pytest.raises(envs.InputError, match="trained under the rules mini, not"):
        enter(agents.load(table, "gelin"), MINI_BETTING)


@pytest.mark.parametrize(
    ("game", "mix"),
    [("gelin", ["house", "mini", MINI_BETTING]), ("shengji", ["house", "standard"])],
)
def test_each_row_of_a_mix_gets_the_best_of_its_own_rules(game, mix):
    batch, best = envs.Batch(game, 6, 0, mix), agents.load("best", game)
    step = batch.reset()
    for _ in range(8):
        step = batch.step(batch.sample())
    seen = step.observation, step.action_mask, batch.history(), batch.rule_inputs()
    chances = best.probabilities(*seen, soft=True)
    for first, rules in enumerate(mix):
        exact, rows = (
            agents.load(shipped.weights_of("best", batch.game, rules), game),
            slice(first, None, len(mix)),
        )
        own = exact.probabilities(seen[0][rows], seen[1][rows], seen[2][0][rows], rules, soft=True)
        assert chances[rows] == pytest.approx(own, abs=1e-5)
    assert ((chances > 0) & (chances < 1)).any()


@every_game
def test_best_beats_the_heuristic_on_observations_and_masks_alone(game):
    bare = agents.load("best", game, seed=0).act
    assert arena.compare(game, bare, "heuristic", 300, 1, stream="tuning", both_ways=False).low > 0


def assert_bare_arrays_play_as_told(agent, mix, steps=(0, 140)):
    batch = envs.Batch("shengji", 2 * len(mix), 0, mix)
    step = batch.reset()
    for number in range(max(steps) + 1):
        if number in steps:
            seen = step.observation, step.action_mask
            told = agent.probabilities(*seen, rules=batch.rule_inputs(), soft=True)
            assert np.array_equal(agent.probabilities(*seen, soft=True), told)
        step = batch.step(batch.sample())


@pytest.mark.parametrize(
    ("loaded_with", "mix"),
    [
        (None, ["house"]),
        (None, ["house", "club", "house,decks=1", "club,decks=1"]),
        ("club", ["house"]),
        ("standard", ["standard", "house"]),
        (["house,must_play=true", "standard"], ["standard", "house,must_play=true"]),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:.*was trained under")
def test_bare_arrays_are_played_under_the_rules_that_they_show(loaded_with, mix):
    file = shipped.weights_of("best", envs.get_game("shengji"), None)
    assert_bare_arrays_play_as_told(agents.load("best", "shengji", loaded_with), mix)
    weights = agents.load(file, "shengji", loaded_with or "club")
    assert_bare_arrays_play_as_told(weights, mix)


def test_an_observation_shows_that_cards_are_still_being_drawn():
    best = agents.load("best", "shengji")
    assert_bare_arrays_play_as_told(best, ["house,live_bids=true"], steps=[40])
    step = envs.Batch("shengji", 1, 0, "club").reset()
    with pytest.raises(envs.InputError, match="not the rules that the observation shows"):
        best.act(step.observation, step.action_mask, rules="standard")


def test_what_comes_beside_the_observation_is_checked():
    agent, batch = agents.load("heuristic", "gelin"), envs.Batch("gelin", 2, 0)
    batch.reset()
    step = batch.step(batch.sample())
    events, lengths = batch.history()
    for more, message in [
        ({"history": events[:1]}, "must have shape"),
        ({"history": events + 100}, "has values"),
        ({"history": (events, lengths + 1)}, "lengths"),
        ({"rules": "clubb"}, "unknown preset"),
        ({"rules": [1, 0, 1]}, "2 rule inputs"),
        ({"rules": "mini"}, "not the rules that the observation shows"),
    ]:
        with pytest.raises(envs.InputError, match=message):
            agent.act(step.observation, step.action_mask, **more)


@pytest.mark.parametrize("name", ["best", "heuristic", "best-0.3", "search"])
def test_a_run_with_a_built_in_name_is_never_passed_over(name, tiny_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).mkdir()
    assert agents.load(name, "banzipao").trained_rules is None  # any other folder is no rival
    shutil.copytree(tiny_run, name, dirs_exist_ok=True)
    with pytest.raises(envs.InputError, match=f"write ./{name} for those, or paizhuo:{name} for"):
        agents.load(name, "banzipao")
    assert agents.load(f"paizhuo:{name}", "banzipao").name == name
    for spec in (Path(name), f"./{name}"):
        run = agents.load(spec, "banzipao")
        assert run.name == f"./{name}" and run.trained_rules


def test_such_a_run_is_rated_beside_the_built_in_agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(shipped.weights_of("best", GELIN, "house"), "best")
    names = arena.ladder("gelin", Path("best"), 2, progress=None).names
    assert names == ["./best", "random", "heuristic", "best-0.3", "best"]


def test_a_run_named_best_is_not_passed_over_by_search_or_by_training(
    tiny_run, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_run, "best")
    with pytest.raises(envs.InputError, match="names both"):
        agents.load("search=best", "banzipao")
    for key in ("start_from", "opponent"):
        with pytest.raises(envs.InputError, match="names both"):
            train(load_config("banzipao", ["updates=1", f"{key}=best"]), "run")


def test_a_budget_is_used_or_refused():
    with pytest.raises(envs.InputError, match="names its own budget"):
        agents.load("rollout@16", "gelin", budget=32)
    with pytest.raises(envs.InputError, match="not used"):
        with_budget(["rollout@16", "random"], 32)
    assert with_budget(["search=best-0.3", "rollout@8"], 32) == ["search@32=best-0.3", "rollout@8"]


def test_search_prefers_what_its_values_say_is_better():
    """Under a flipped sign, its choices would be worth less than those of its policy."""
    search = agents.load("search@16", "gelin", seed=0).under(None)
    last_bets = []
    for seed in range(40):
        table = envs.Table("gelin", seed, stream="tuning")
        *before, _ = (each.copy() for each in random_walk(table, seed))
        last_bets += [each for each in before[-1:] if each.action_mask.sum() > 1]
    inputs = agents.Inputs.of_views([table.view() for table in last_bets])
    shift = search.soft_policy(inputs) - search.base.soft_policy(inputs)
    gains = []
    for table, change in zip(last_bets, shift, strict=True):
        view = table.view()
        worlds, belief = believed_worlds(search.base, view, 512, 1)
        actions = np.flatnonzero(view.action_mask)
        returns = returns_after(agents.load("heuristic", "gelin"), worlds, actions, search.random)
        gains.append(change[actions] @ returns[..., view.seat] @ belief)
    assert len(gains) > 20 and np.mean(gains) > 0.01
