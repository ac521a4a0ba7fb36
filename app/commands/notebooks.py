"""`paizhuo notebooks`."""

import importlib.util
import os
import runpy
import sys
from pathlib import Path
from typing import Annotated

import typer

SHIPPED = Path(__file__).parents[2] / "notebooks"
COPIES = Path("paizhuo-notebooks")
OTHER_OPTIONS_ALLOWED = {"allow_extra_args": True, "ignore_unknown_options": True}


def run(
    context: typer.Context,
    folder: Annotated[Path, typer.Option(help="Where your copies are.")] = COPIES,
    copy_only: Annotated[bool, typer.Option("--copy-only", help="Do not start Jupyter.")] = False,
) -> None:
    """Open copies of the notebooks in JupyterLab, which is given any other options."""
    from ...envs import InputError

    jupyter_options = context.args
    if copy_only and jupyter_options:
        raise InputError(f"--copy-only starts no Jupyter to give {' '.join(jupyter_options)} to")
    if jupyter_options and not jupyter_options[0].startswith("-"):
        raise InputError(f"to choose the folder, write --folder {jupyter_options[0]}")
    if not copy_only and importlib.util.find_spec("jupyterlab") is None:
        raise InputError(
            'opening the notebooks needs JupyterLab: pip install ".[notebooks]" in a clone, or '
            "pip install jupyterlab. For an editor of your own, add --copy-only"
        )
    folder = folder.expanduser()
    copied, kept = _copy_missing(folder)
    print(
        f"Copied {copied} notebooks to {folder}"
        + f", and left your {kept} as they are" * bool(kept)
    )
    if not copy_only:
        sys.stdout.flush()
        # In this very process, Ctrl-C and Jupyter's prompt work as they usually do.
        sys.argv = ["jupyterlab", f"--notebook-dir={folder.absolute()}", *jupyter_options]
        runpy.run_module("jupyterlab", run_name="__main__", alter_sys=True)


def _copy_missing(folder: Path) -> tuple[int, int]:
    """Gives how many were copied, and how many were there already."""
    from ...envs.system.files import check_writable, write_whole

    shipped = sorted(SHIPPED.glob("*.ipynb"))
    missing = [each for each in shipped if not os.path.lexists(folder / each.name)]
    if missing:
        check_writable(folder)
        folder.mkdir(parents=True, exist_ok=True)
    for notebook in missing:
        write_whole(folder / notebook.name, notebook.read_bytes())
    return len(missing), len(shipped) - len(missing)
