"""The disk cache of compiled loops, tried on a tiny loop whose kernel is in another folder."""

import os
import subprocess
import sys

import pytest

KERNELS = """
from paizhuo.envs.kernels.compiling import kernel, lookup
BONUS, TABLE = 1, lookup([100, 200])

@kernel
def inner(x):
    return x + BONUS + TABLE[0]

@kernel
def outer(x):
    return 2 * inner(x)
"""
MAIN = """
from elsewhere import rules
from paizhuo.envs.kernels.compiling import compile_loop

def loop(x):
    return rules.outer(x)

print(compile_loop(loop, "tiny")(10))
"""


class Project:
    def __init__(self, folder):
        self.folder, self.rules = folder, folder / "elsewhere" / "rules.py"
        self.rules.parent.mkdir()
        self.rules.write_text(KERNELS)
        (folder / "main.py").write_text(MAIN)

    def run(self, before=""):
        """The loop's result, and whether it had to be compiled."""
        kept = {name: value for name, value in os.environ.items() if "NUMBA_CACHE" not in name}
        done = subprocess.run(
            [sys.executable, "-B", "-c", f"{before}\nimport main"],
            cwd=self.folder,
            env=kept | {"XDG_CACHE_HOME": str(self.folder / "home")},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return int(done.stdout), "Compiling the tiny kernels" in done.stderr


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_kernel_changed_in_another_folder_is_compiled_again(project):
    assert [project.run(), project.run()] == [(222, True), (222, False)]
    project.rules.write_text(KERNELS.replace("x + BONUS", "x - BONUS"))
    assert project.run() == (218, True)


@pytest.mark.slow
def test_a_constant_changed_in_another_folder_is_compiled_again(project):
    project.run()
    for old, new, result in (("= 1,", "= 2,", 224), ("[100,", "[300,", 622)):
        project.rules.write_text(KERNELS.replace(old, new))
        assert project.run() == (result, True)
