"""Prints pip constraints for the lowest versions that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
extras = [each for name, each in project["optional-dependencies"].items() if name != "dev"]
for requirement in [*project["dependencies"], *(each for extra in extras for each in extra)]:
    bound = re.fullmatch(r"([\w.-]+)(?:\[.*\])?>=([\d.]+)(?:,.*)?", requirement)
    if bound is None:
        raise SystemExit(f"{requirement} needs a lower bound, as in name>=1.2")
    print(f"{bound[1]}=={bound[2]}")
