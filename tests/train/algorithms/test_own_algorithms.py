"""An algorithm such as a user would write."""

import pytest
from support import user_code
from support.run_folders import assert_same_run, logged, tiny

from paizhuo import arena, envs
from paizhuo.train import RunFolder, algorithms, train


@pytest.mark.parametrize(
    ("name", "table"),
    [("test-reinforce", "test-reinforce"), ("support.user_code:Reinforce", "reinforce")],
)
def test_a_users_algorithm_takes_its_settings_and_resumes_exactly(name, table, tmp_path):
    def config(*changes):
        return tiny("gelin", f"algorithm={name}", *changes)

    assert config().functions() == [name] * (":" in name)
    train(config("updates=3", f"{table}.scale=2.0"), tmp_path / "whole")
    train(config("updates=1", f"{table}.scale=2.0"), tmp_path / "parts")
    train(RunFolder(tmp_path / "parts").saved_config(["updates=3"]), tmp_path / "parts", True)
    assert_same_run(tmp_path / "whole", tmp_path / "parts")
    loss = train(config("updates=1"), tmp_path / "unscaled").figures["learn/loss"]
    assert float(logged(tmp_path / "whole")[0]["learn/loss"]) == pytest.approx(2 * loss, rel=1e-3)
    assert arena.compare("gelin", tmp_path / "whole", "random", 4).deals == 4
    with pytest.raises(envs.InputError, match=f"unknown config key '{table}.scael'"):
        train(config(f"{table}.scael=2.0"), tmp_path / "misspelt")
    assert not (tmp_path / "misspelt").exists()


@pytest.mark.parametrize(
    ("done", "message"),
    [(None, "must return"), (algorithms.UpdateStatistics(1, [{"kl": 0}]), "to log kl, name it")],
)
def test_an_update_that_reports_wrongly_is_refused(done, message, tmp_path):
    members = {"update": lambda *_: done}
    algorithms.register("test-faulty", type("Faulty", (user_code.Reinforce,), members))
    with pytest.raises(envs.InputError, match=message):
        train(tiny("gelin", "algorithm=test-faulty"), tmp_path)
