"""The `paizhuo` command: it gathers the files of `commands/`, and reports their errors."""

import atexit
import gc
import json
import os
import sys
import warnings

import typer

from .commands import (
    advise,
    arena,
    crossplay,
    demo,
    exploit,
    notebooks,
    play,
    record,
    replay,
    serve,
    skills,
    snapshots,
    solve,
    train,
)
from .common.streams import safe_streams

app = typer.Typer(
    help="Train, measure and play agents for Chinese card games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("train")(train.run)
app.command("arena")(arena.run)
app.command("crossplay")(crossplay.run)
app.command("record")(record.run)
app.command("snapshots")(snapshots.run)
app.command("skills")(skills.run)
app.command("solve")(solve.run)
app.command("exploit")(exploit.run)
app.command("play")(play.run)
app.command("replay")(replay.run)
app.command("advise")(advise.run)
app.command("serve")(serve.run)
app.command("demo")(demo.run)
app.command("notebooks", context_settings=notebooks.OTHER_OPTIONS_ALLOWED)(notebooks.run)


def main() -> None:
    """Run the command that `sys.argv` names, and exit. Bad input ends it with a one-line error.

    To use the commands on a game of your own, import that game and then call this.
    """
    # Torch's idle threads would otherwise spin, and hold up other runs on the same cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    # Torch and Numba make a million lasting objects. Looking through them takes over a second.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        with safe_streams():
            app()
    except Exception as error:
        from ..envs import InputError

        if not isinstance(error, InputError | OSError | FloatingPointError | MemoryError):
            raise
        cause, newline, details = (str(error) or "out of memory").partition("\n")
        sys.exit(f"error: {cause}{_save_failed_deal(error)}{newline}{details}")


def _save_failed_deal(error: Exception) -> str:
    """Save the deal on which an agent failed, if the error has one, and say where."""
    from ..envs import PolicyError
    from .common.records import save_new_record

    if not isinstance(error, PolicyError) or error.record is None:
        return ""
    try:
        return f"; the deal is saved as {save_new_record(error.record, 'failed-deal')}"
    except OSError:
        return f"; the deal is {json.dumps(error.record)}"
