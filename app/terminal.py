"""What the commands share: reading `--rules`, and showing progress on standard error."""

import json
import re
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from ..envs import InputError
from ..envs.cards import words

errors = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def read_rules(text: str | None) -> dict[str, Any] | None:
    """`standard,decks=1`, or a JSON object, as a dict of options."""
    if text is None:
        return None
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text)
        except ValueError as error:
            raise InputError(f"--rules is not valid JSON: {error}") from error
    rules = {}
    for word in words(re.sub(r"\s*=\s*", "=", text)):
        name, equals, value = word.lower().partition("=")
        rules |= {name: value} if equals else {"preset": name}
    return rules


def progress_bar(shown: bool = True) -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=errors,
        transient=True,
        disable=not (shown and errors.is_terminal),
        refresh_per_second=2,
    )
