"""Rules as people type them, and options that are newer than what was stored."""

import dataclasses
import itertools
import json

import numpy as np
import pytest
from support import ROOT, every_game, python

from paizhuo import envs
from paizhuo.app.common.options import read_rules
from paizhuo.envs.options import Option

BOOK = envs.get_game("shengji").rulebook


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ({"level": 10}, {"level": "T"}),
        ("level=10", {"level": "T"}),
        ({"level": "Ace"}, {"level": "A"}),
        ({"level": "１０"}, {"level": "T"}),
        ({"level": 5.0, "decks": np.int64(1)}, {"level": "5", "decks": 1}),
        ("level=none, banker=random", {}),
        ("throws=yes must_trump=OFF", {"throws": True, "must_trump": False}),
        ({"Live-Bids": np.True_}, {"live_bids": True}),
        (" Club， throw_fine ＝ 0", {"preset": "club", "throw_fine": 0}),
    ],
)
def test_values_are_taken_as_people_type_them(typed, meant):
    assert BOOK.resolve(typed) == BOOK.resolve(meant)


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("house,club", "preset twice"),
        ("decks=1,decks=2", "decks twice"),
        ({"live_bids": True, "live-bids": False}, "live_bids twice"),
        ("banker=0", "one of false, true"),
        ("throw_fine=5", "one of 0, 10"),
        ("throw_fine=false", "one of 0, 10"),
        ({"throws": None}, "one of false, true"),
        ("level=11", "one of 2, 3"),
        ("live_bid=true", "did you mean 'live_bids'"),
        ("", "a preset's name"),
    ],
)
def test_what_could_be_misread_is_refused(typed, reason):
    with pytest.raises(envs.InputError, match=reason):
        BOOK.resolve(typed)


def test_a_deal_takes_its_level_as_the_option_does():
    deal = envs.Table("shengji", 0).record()["deal"]
    for typed in (10, "10", "t", "ten"):
        assert envs.Table("shengji", deal=deal | {"level": typed}).record()["deal"]["level"] == "T"


@every_game
def test_any_rules_are_described_by_a_preset_and_few_changes_that_read_back(game):
    book = envs.get_game(game).rulebook
    free = book.resolve(None)
    for values in itertools.product(*(book.options[name].choices for name in free)):
        rules = dict(zip(free, values, strict=True))
        text = book.describe(rules)
        assert book.resolve(read_rules(text)) == book.resolve(book.recorded(rules)) == rules
        changes = [
            sum(rules[name] != each[name] for name in free) for each in book.presets.values()
        ]
        assert text.count("=") == min(changes)
    assert [book.describe(name) for name in book.presets] == [*book.presets]


def test_a_newer_option_is_off_in_every_preset_and_absent_from_records_until_it_is_used():
    newer = dataclasses.replace(
        BOOK, options={**BOOK.options, "friends": Option(default=False, edition=2)}
    )
    for preset in BOOK.presets:
        assert newer.resolve(preset) == BOOK.resolve(preset) | {"friends": False}
        assert newer.recorded(preset) == BOOK.recorded(preset)
    assert len(newer.recorded("house,friends=true")) == 11


STORE_OR_LOAD = """
import json, pathlib, warnings
from paizhuo import agents, envs, train
warnings.filterwarnings("error", ".*trained under")
mix = [{"ante": 1}, {"ante": 2}]
if not pathlib.Path("run").exists():
    evaluation = {"deals": 2, "opponents": ["random"]}
    settings = {"games": 16, "steps": 4, "updates": 3, "evaluation": evaluation}
    train.train(train.Config(game="kuhn", rules=mix, **settings), "run")
    for number, rules in enumerate(mix):
        envs.save_record(envs.Table("kuhn", 0, rules=rules).record(), f"{number}.json")
tables = [envs.Table.from_record(envs.load_record(f"{number}.json")) for number in range(2)]
agent = agents.load("run", "kuhn")
policies = [agent.soft_policy(agents.Inputs.of_views([each.view()])).tolist() for each in tables]
print(json.dumps([tables[0].game.rule_inputs.size, policies, [each.record() for each in tables]]))
"""


@pytest.mark.slow
def test_a_new_option_with_a_default_leaves_stored_weights_and_records_whole(tmp_path):
    """The guide's game is trained, and then gets an option ahead of the one that it had."""
    game = (ROOT / "docs" / "kuhn.py").read_text(encoding="utf-8")
    grown = game.replace('Rulebook({"', 'Rulebook({"wild": Option(default=False, edition=1), "')
    results = []
    for source in (game, grown):
        (tmp_path / "kuhn.py").write_text(source, encoding="utf-8")
        printed = python("-B", "-c", f"import kuhn\n{STORE_OR_LOAD}", cwd=tmp_path)
        results.append(json.loads(printed.splitlines()[-1]))
    (inputs_then, *then), (inputs_now, *now) = results
    assert inputs_now == inputs_then + 1 and now == then
    assert then[0][0] != then[0][1], "the weights must read the rules"
