"""The bot protocol on the standard streams."""

import json
from typing import BinaryIO, TextIO

from ...agents import Agent
from ...agents.bots.protocol import LONGEST_MESSAGE, answer_to


def answer_lines(agent: Agent, requests: BinaryIO, answers: TextIO) -> None:
    """Answer each line that is not blank, until there are no more."""
    while line := requests.readline(LONGEST_MESSAGE + 1):
        if len(line) > LONGEST_MESSAGE or not line.isspace():
            print(json.dumps(answer_to(line, agent)), file=answers, flush=True)
        while line and not line.endswith(b"\n"):  # the rest of one that is too long
            line = requests.readline(LONGEST_MESSAGE)
