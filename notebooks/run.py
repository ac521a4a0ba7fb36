"""Runs the notebooks. With `--save`, their outputs are replaced."""

import time
from pathlib import Path
from typing import Annotated

import nbformat
import typer
from nbclient import NotebookClient

FOLDER = Path(__file__).parent


def main(paths: Annotated[list[Path] | None, typer.Argument()] = None, save: bool = False) -> None:
    for path in paths or sorted(FOLDER.glob("*.ipynb")):
        notebook, start = nbformat.read(path, as_version=4), time.monotonic()
        NotebookClient(notebook, record_timing=False).execute()
        print(f"{path.name}: {time.monotonic() - start:.0f} s", flush=True)
        if save:
            nbformat.write(notebook, path)


if __name__ == "__main__":
    typer.run(main)
