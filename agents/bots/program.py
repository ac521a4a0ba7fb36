"""The agent that `exec:COMMAND` names: another program, which speaks the bot protocol."""

import hashlib
import json
import os
import shlex
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from ...envs import Game, IllegalMove, InputError, PolicyError, View
from ...envs.errors import BrokenRule, shown, whole_number
from ...envs.system.programs import RunningProgram
from ..agent import Agent
from ..core.composite import leaves
from ..core.names import PROGRAM
from ..custom.whole_moves import WholeMoveAgent
from ..player import Player
from . import protocol

SECONDS, MOST_SECONDS = 60, 86_400
"""For each move. A process's first move includes its start."""


class Program(Player):
    """Starts a process for each seat when that first moves, and keeps it for later deals.

    So no process sees two hands of one deal, however often the deal is played.
    """

    def __init__(self, name: str, words: list[str], seconds: int) -> None:
        self.name, self.words, self.seconds = name, words, seconds
        self._by_seat: dict[int, RunningProgram] = {}
        self._lock = threading.RLock()

    def play(self, view: View) -> str:
        request, answer, process = protocol.request_for(view), b"", None
        line = json.dumps(request).encode()
        with self._lock:
            try:
                process = self._by_seat.get(view.seat) or RunningProgram(self.words)
                self._by_seat[view.seat] = process
                answer = process.ask(line, self.seconds, protocol.LONGEST_MESSAGE + 1)
                view.actions_of(move := protocol.move_in(answer))
                return move
            except BaseException as error:
                self.close()  # also after Ctrl-C, since a late answer would pass for the next
                if not isinstance(error, InputError):
                    raise
                said = {
                    "Its answer": answer[:1000].decode(errors="replace").strip(),
                    "The end of its standard error": process and process.errors,
                    "The position": json.dumps(request["position"]),
                }
                details = "".join(f"\n{label}: {text}" for label, text in said.items() if text)
                kind = BrokenRule if isinstance(error, IllegalMove) else PolicyError
                raise kind(f"{self.name} failed in seat {view.seat}: {error}{details}") from None

    def close(self) -> None:
        """End its processes. A later move starts a new one."""
        with self._lock:
            while self._by_seat:
                self._by_seat.popitem()[1].close()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """The seats share it, since it keeps their processes apart."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.name, self.words, self.seconds)


class ProgramAgent(WholeMoveAgent):
    """Loading it runs nothing. Its name leaves the time out, so a journal goes on with more."""

    def __init__(self, spec: str, game: Game) -> None:
        named = PROGRAM.fullmatch(spec)
        assert named is not None
        name, given = f"exec:{named['command']}", named["seconds"] or SECONDS
        seconds = int(given) if str(given).isdecimal() else given
        seconds = whole_number("a bot's seconds", seconds, 1, MOST_SECONDS)
        words = _words(named["command"])
        if game.positions is None:
            raise InputError(f"{game.name} declares no positions, so a program cannot be sent one")
        super().__init__(name, game, Program(name, words, seconds))

    def fingerprint(self) -> str:
        """A hash of the command, and of each file that a word of it names."""
        hashed = hashlib.sha256(ascii(self.original.words).encode())
        for word in self.original.words:
            if os.path.isfile(word) and os.access(word, os.R_OK):  # noqa: PTH113
                with Path(word).open("rb") as file:
                    hashed.update(hashlib.file_digest(file, "sha256").digest())
        return hashed.hexdigest()[:32]

    def _guarded(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(*arguments)  # its errors already say all


def _words(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"cannot split {shown(command)} into words: {error}") from None
    if not words or "\0" in command:
        raise InputError("exec: takes a command, as in 'exec:node bot.js'")
    if shutil.which(words[0]) is None:
        raise InputError(
            f"cannot run {shown(words[0])}: it is neither on the PATH nor the path of an "
            "executable file. Put an interpreter before a script, as in 'exec:node bot.js'"
        )
    return words


def end_programs(*agents: Agent) -> None:
    """End the processes of these agents' programs. They start again if they are asked to move."""
    for agent in leaves(*agents):
        if isinstance(agent, ProgramAgent):
            agent.original.close()
