"""A config's keys and overrides are used or refused."""

import pytest

from paizhuo import envs
from paizhuo.train import Config, load_config


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("banzipao", ["dmc.epsilon.start=0.1"], "dmc settings are for algorithm = 'dmc'"),
        ("banzipao", ["search.depth=3"], "search settings are for algorithm = 'guide'"),
        ("banzipao", ["algorithm=dmc", "ppo.clip=0.1"], "'dmc' would ignore them"),
        ("banzipao", ["algorithm=a:B", "ppo.clip=0.1"], "'a:B' would ignore them"),
        ("banzipao", ["algorithm=guide", "start_from=best", "ppo.clip=0.1"], "ppo.clip"),
        ("banzipao-sb3", ["ppo.clip=0.1"], "'sb3' would ignore them"),
        ("banzipao-sb3", ["network.kind=summary"], 'needs network.kind = "plain"'),
        ("banzipao-sb3", ["network.option_width=16"], "takes no network.option_width"),
        ("banzipao-sb3", ["optimiser=soap"], "adam"),
        ("banzipao-sb3", ["opponent=random"], "takes no opponent"),
        ("shengji-sb3", ['rules=["house", "standard"]'], "takes no mix"),
        ("banzipao", ["ppo.magnet_updates=5"], "magnet_updates would have no effect"),
        ("banzipao", ["network.cutoff=0.1"], "cutoff would have no effect"),
        ("gelin-dmc", ["network.cutoff=0.1"], "an agent of dmc takes its best action"),
        ("gelin-mini", ["ppo.critic_width=64"], "table model brings its own critic"),
        ("shengji", ["rules=[]"], "a mix has from 1"),
        ("shengji", ['rules=["house", "club"]', "games=1"], "a mix has from 1 to games = 1"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(name, settings, message):
    with pytest.raises(envs.InputError, match=message):
        load_config(name, settings)


def test_a_file_with_unused_settings_is_refused_unless_an_override_left_them_unused(tmp_path):
    for text, reason in [
        ("dmc.epsilon.start = 0.5", "dmc settings are for algorithm = 'dmc'"),
        ("checkpoint_seconds = 9\n[ppo]\n[dmc]\n[sb3]", "would ignore them"),
        ('network = { kind = "plain", option_width = 8 }', "takes no network.option_width"),
        ('ppo.clip = 0.1\nstages.a = { algorithm = "dmc", updates = 1 }', "no stage uses it"),
        ("ppo.clipp = 0.1", "did you mean 'ppo.clip'"),
        ('algorithm = "dmc"\nppo.clip = 0.1', "would ignore them"),
    ]:
        (file := tmp_path / "mine.toml").write_text(f'game = "gelin"\n{text}')
        with pytest.raises(envs.InputError, match=reason):
            load_config(file)
    assert load_config(file, ["algorithm=ppo"]).ppo.clip == 0.1
    assert load_config("gelin-mini", ["algorithm=dmc"]).network.cutoff == 0
    assert "ppo" not in load_config("banzipao", ["algorithm=dmc"]).model_dump()
    assert load_config("banzipao", ["algorithm=guide", "start_from=best"]).ppo.gae_lambda == 0.95
    assert load_config("shengji-sb3", ["algorithm=ppo", "network.kind=plain"]).network.width == 256
    assert load_config("gelin-sequence", ["network.kind=plain"]).network.settings == {}
    assert Config(game="gelin", ppo={"entropy": {"end": 0.02}}).ppo.entropy.start == 0.05


def test_a_table_in_set_takes_the_place_of_the_configs():
    def ppo(*changes):
        return load_config("shengji-standard", changes).ppo

    assert ppo().avoid and ppo("ppo.avoid={}").avoid == ppo("ppo={avoid={}}").avoid == {}
    assert ppo("ppo.explore={bury=0.1}").explore == {"bury": 0.1}
    assert ppo("ppo.explore.bury=0.1").explore == ppo().explore | {"bury": 0.1}
    assert ppo("ppo={clip=0.1}") == ppo().model_copy(update={"clip": 0.1})
    assert ppo("ppo.entropy={start=0.5}").entropy.end == ppo().entropy.end
    assert ppo("ppo={}").keep == 1 != ppo().keep


def test_no_setting_of_the_rules_is_dropped():
    book = envs.get_game("shengji").rulebook
    for changes in (["rules.decks=1", "rules.preset=standard"], ["rules=standard,decks=1"]):
        assert load_config("shengji", changes).rules == book.resolve("standard,decks=1")
    assert load_config("shengji-standard", ["rules={}"]).rules == book.resolve(None)
    with pytest.raises(envs.InputError, match="seed"):
        load_config("shengji", ["seed=1\nsteps=2"])


def test_settings_change_or_replace_a_mix_of_rules(tmp_path):
    book = envs.get_game("shengji").rulebook
    (file := tmp_path / "mix.toml").write_text('game = "shengji"\nrules = ["club", {decks = 1}]')

    def rules(*changes):
        return load_config(file, changes).rules

    assert rules("rules.throw_fine=0") == [
        book.resolve("club,throw_fine=0"),
        book.resolve("decks=1"),
    ]
    assert rules("rules.preset=standard") == rules("rules=standard") == book.resolve("standard")
    assert rules('rules=["house", "club"]') == [book.resolve("house"), book.resolve("club")]
