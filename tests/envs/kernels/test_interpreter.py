"""With Numba switched off the kernels run as Python, and play just as they do compiled."""

import os

from support import python

from paizhuo.envs.kernels.compiling import compile_loop, kernel

SCRIPT = """
import hashlib, sys, warnings
from paizhuo import agents, envs

warnings.simplefilter("error")
called = set()
for game in envs.GAMES.values():
    for rules in game.rulebook.presets:
        table, digest = envs.Table(game.name, 1, rules=rules), hashlib.sha256()
        players = [agents.load(name, game.name, seed=0) for name in ("random", "heuristic")]
        table.copy().step(table.action_mask.argmax())  # the compiler has an `apply` of its own
        sys.setprofile(lambda frame, *_: called.add(frame.f_code.co_name))
        table.copy().step(table.action_mask.argmax())
        sys.setprofile(None)
        for step in range(game.max_steps):
            if not table.over:
                digest.update(table.state().tobytes())
                if step == 9:
                    digest.update(table.view().history.tobytes())
                table.step(players[table.seat % 2].act(*table.look()))
        print(game.name, table.over, digest.hexdigest(), table.returns)
print("apply" in called)
"""


def test_a_deal_of_each_game_is_the_same_without_the_compiler(capsys):
    exec(SCRIPT, {})
    *compiled, traced = capsys.readouterr().out.splitlines()
    assert traced == "False" and [line.split()[1] for line in compiled] == ["True"] * len(compiled)
    interpreted = python("-c", SCRIPT, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert interpreted.splitlines() == [*compiled, "True"]


def test_a_compiled_kernel_can_print(capsys):
    @kernel
    def inner(x):
        print("x is", x)

    compile_loop(lambda x: inner(x), "tiny")(3)
    compile_loop(lambda x: inner(x + 1), "tiny")(3)
    assert capsys.readouterr().out.splitlines() == ["x is 3", "x is 4"]
