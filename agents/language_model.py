"""A player that asks a language model, through any function from messages to text."""

import copy
import hashlib
import itertools
import re
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ..envs import IllegalMove, InputError, View
from ..envs.errors import checked_language, shown, whole_number
from ..envs.messages import translate
from .baselines.random import RandomAgent
from .player import AnsweredMove, FallbackMove, Player, checked_games_at_once

Messages = list[dict[str, str]]
"""Each has a `role`, which is "system", "user" or "assistant", and a `content`."""

INSTRUCTIONS = {
    "en": "You are playing a card game. Choose one legal move. "
    "End your answer with a line that has 'Move:' and then only the move.",
    "zh": "你在打牌。请选择一步合法的走法。回答的最后一行写“走法：”，后面只写这步走法。",
}
TRY_AGAIN = {
    "en": "That move is refused: {reason}\nAnswer again with one legal move.",
    "zh": "这步不行：{reason}\n请重新给出一步合法的走法。",
}
NO_ANSWER = {
    "en": "Your reply had no answer in it. Think more briefly, and answer with one legal move.",
    "zh": "你的回复里没有答案。请想得简短一些，给出一步合法的走法。",
}
SILENCE = {"en": "(no answer)", "zh": "（没有回答）"}
"""Stands for such a reply in the conversation: a strict service refuses an empty message."""
_THOUGHT = "think|thinking|thought|reasoning"
_THOUGHT_BEGINS = re.compile(rf"<(?:{_THOUGHT})>|\[think]|◁think▷", re.IGNORECASE)
_THOUGHT_ENDS = re.compile(rf"</(?:{_THOUGHT})>|\[/think]|◁/think▷", re.IGNORECASE)
_LABEL = re.compile(r"(?:\bmove|走法)[*_ ]*[:：]", re.IGNORECASE)
_DECORATION = " \t*_`\"'“”‘’.。<>[]"


class LanguageModel(Player):
    """A player that asks a language model for each move.

    `complete` takes the conversation about one move, as a list of `{"role": …, "content": …}`, and
    returns the model's reply. What it raises is passed on. A reply without a legal move is told
    why and asked again, up to `retries` times; then the move is a random legal one.

    `language` is "en" or "zh". `name` is the function's by default, and `instructions` replace the
    system message. The arena calls `complete` from `games_at_once` threads.

    >>> from paizhuo import agents, envs
    >>> player = agents.LanguageModel(lambda messages: "Too weak to go solo. Move: pass")
    >>> player.play(envs.Table("banzipao", 0).view())
    'pass'
    """

    def __init__(
        self,
        complete: Callable[[Messages], str | None],
        language: str = "en",
        retries: int = 2,
        *,
        name: str | None = None,
        instructions: str | None = None,
        games_at_once: int = 8,
    ) -> None:
        if not callable(complete):
            raise InputError(f"give a function from messages to text, not {shown(complete)}")
        for key, text in {"name": name, "instructions": instructions}.items():
            if text is not None and not isinstance(text, str):
                raise InputError(f"{key} must be text, not {shown(text)}")
        self.complete, self.language = complete, checked_language(language)
        self.retries = whole_number("retries", retries, 0)
        self.__name__ = name or getattr(complete, "__name__", type(complete).__name__)
        self.instructions = INSTRUCTIONS[language] if instructions is None else instructions
        self.games_at_once = checked_games_at_once(games_at_once)
        self._random = np.random.default_rng()

    def play(self, view: View) -> str:
        """The model's move for this view, or a random one if it names no legal move."""
        legal = list(itertools.islice(view.legal_moves(), 2))
        if not legal:
            raise InputError(f"seat {view.seat} has no move to make")
        if len(legal) == 1:  # not worth a call
            return legal[0]
        messages = [("system", self.instructions), ("user", view.text(self.language))]
        for _ in range(1 + self.retries):
            if not (answer := answer_in(self._reply(messages))):
                silence, again = SILENCE[self.language], NO_ANSWER[self.language]
                messages += [("assistant", silence), ("user", again)]
                continue
            try:
                view.actions_of(move := move_in(answer))
            except IllegalMove as refusal:
                reason = translate(refusal.reason or refusal.message, self.language)
                again = TRY_AGAIN[self.language].format(reason=reason)
                messages += [("assistant", answer), ("user", again)]
            else:
                return AnsweredMove(move)
        at_random = RandomAgent(view.game, int(self._random.integers(2**63)))
        return FallbackMove(at_random.move(view))

    def _reply(self, messages: list[tuple[str, str]]) -> str:
        said = [{"role": role, "content": text} for role, text in messages if text.strip()]
        reply = self.complete(said)
        if not isinstance(reply, str | None):
            raise InputError(f"the function must return the answer as text, not {shown(reply)}")
        # A reply may be cut off in the middle of a character, and could not be sent back.
        return (reply or "").encode(errors="ignore").decode()

    def use_chance(self, random: np.random.Generator) -> None:
        """Take the generator that its random moves come from."""
        self._random = random

    def fingerprint(self) -> str:
        """Its name, language and retries, and a hash of its instructions."""
        prompt = hashlib.sha256(self.instructions.encode()).hexdigest()[:8]
        return f"({self.__name__}, {self.language}, {self.retries} retries, instructions {prompt})"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """The seats share the function, which may hold a client or a whole model."""
        twin = memo[id(self)] = copy.copy(self)
        memo[id(self.complete)] = self.complete
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin


def answer_in(reply: str) -> str:
    """What follows the model's thoughts; empty if the reply was cut off in one."""
    answer = _THOUGHT_ENDS.split(reply)[-1]
    return "" if _THOUGHT_BEGINS.search(answer) else answer.strip()


def move_in(answer: str) -> str:
    """What follows the last "Move:", or else the last line, without any marks around it."""
    *labelled, rest = _LABEL.split(answer_in(answer))
    lines = [line.strip(_DECORATION) for line in rest.splitlines() if not _is_fence(line)]
    return [line for line in lines if line][0 if labelled else -1] if any(lines) else ""


def _is_fence(line: str) -> bool:
    return re.fullmatch(r"\s*```\w*\s*", line) is not None
