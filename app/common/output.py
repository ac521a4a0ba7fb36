"""A command's result goes to standard output, and all else that it says to standard error."""

import json
from collections.abc import Mapping
from typing import Any

from rich.console import Console

stderr = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_result(as_json: bool, data: Mapping[str, Any], *lines: object) -> None:
    """Print `data` for a program to read, or else the lines for a person."""
    print(json.dumps(data) if as_json else "\n".join(map(str, lines)))
