"""What playing and replaying share: printing and reading a line, and a reviewed move as text."""

from ....envs.messages import layout, message, translate
from ..opponents import agent_word
from ..review.review import Moment, Review

QUIT = ("q", "quit", "exit", "退出")


def say(text: str, language: str) -> None:
    if text:
        print(translate(text, language))


def read_line() -> str:
    """What the person types. A word for quitting ends the input, as Ctrl-D does."""
    if (typed := input("> ").strip()).lower() in QUIT:
        raise EOFError
    return typed


def write_move(review: Review, moment: Moment) -> str:
    """The move just made, and below it any move that the review's agent prefers."""
    made = moment.frame.narration or message("the deal")
    if not moment.instead:
        return made
    mark = message("{agent} would have played", agent=agent_word(review.adviser.name))
    move = review.game.say_move(moment.instead)
    return layout("{made}\n  ≠ {mark} {move}", made=made, mark=mark, move=move)
