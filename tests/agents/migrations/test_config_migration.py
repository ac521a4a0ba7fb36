"""A stored config says its version, and those of earlier releases are brought up to it."""

import tomllib

import pytest
import tomli_w
from support import ROOT

from paizhuo import envs
from paizhuo.agents.migrations.configs import VERSION
from paizhuo.train import Config
from paizhuo.train.config.load import config_of

FIXTURES = ROOT / "tests" / "fixtures"
STORED = sorted({*FIXTURES.glob("0.*/**/config.toml"), *FIXTURES.glob("0.*/configs/*.toml")})


def stored_by_0_4(**changes):
    settings = Config(game="banzipao").model_dump(exclude_none=True, exclude={"version"})
    return tomli_w.dumps(settings | changes)


@pytest.mark.parametrize("file", STORED, ids=lambda file: "/".join(file.parts[-3:]))
def test_a_stored_config_opens_and_is_stored_again_with_todays_version(file):
    config = config_of(file.read_text("utf-8"), file)
    assert tomllib.loads(config.to_toml())["version"] == VERSION
    assert config_of(config.to_toml(), file) == config


def test_a_version_is_believed_whatever_the_keys_look_like():
    old = (FIXTURES / "0.3.0" / "configs" / "from-best.toml").read_text()
    assert config_of(old, "old").best == "best-0.3"
    with pytest.raises(envs.InputError, match="would ignore them"):
        config_of(f"version = {VERSION}\n{old}", "new")
    with pytest.raises(
        envs.InputError, match=f"version = 99, and this release reads 1 to {VERSION}"
    ):
        config_of(f"version = 99\n{old}", "later")


def test_a_config_of_0_4_loses_only_the_settings_that_had_no_effect():
    idle = {"magnet_updates": 5, "clip": 0.1}
    ppo = config_of(stored_by_0_4(ppo=idle), "old").ppo
    assert (ppo.magnet_updates, ppo.clip) == (20, 0.1)
    stages = {"a": {"updates": 1}, "b": {"updates": 1, "ppo": {"magnet": 0.1}}}
    stages["c"] = {"updates": 1, "ppo": {"magnet_updates": 7}}
    staged = config_of(stored_by_0_4(ppo=idle, stages=stages), "old").stage_configs()
    assert [each.ppo.magnet_updates for each in staged] == [20, 5, 20]
    with pytest.raises(envs.InputError, match="would ignore them"):
        config_of(stored_by_0_4(dmc={}), "edited")
