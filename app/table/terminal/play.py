"""Playing, and stepping through a record, in a terminal."""

import contextlib
from collections.abc import Iterator

from ....envs import InputError
from ....envs.messages import join, layout, message, translate
from ....envs.text.scene_text import indented, labelled, write_choices, write_scene
from ...common.output import save_new_record
from ..opponents import agent_word
from ..play.lobby import Lobby
from ..play.session import Sitting
from ..review.hints import write_advice
from ..review.review import Moment, Review
from ..saved.averages import with_interval
from ..saved.games import SavedGame, saved_games

QUIT = ("q", "quit", "exit", "退出")
GAMES_LISTED = 20


def play(sitting: Sitting, language: str, lobby: Lobby | None = None) -> None:
    """With a lobby, a game that was interrupted can go on in place of the new one."""
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        Console(sitting, language, lobby).run()


class Console:
    def __init__(self, sitting: Sitting, language: str, lobby: Lobby | None) -> None:
        self.sitting, self.language, self._lobby = sitting, language, lobby
        self._interrupted = lobby.interrupted() if lobby else None

    def run(self) -> None:
        self._say(message("type a move, or hint, review, games, save or quit"))
        if self._interrupted:
            when = f"{self._interrupted.played:%Y-%m-%d %H:%M}"
            self._say(message("type resume to go on with your game of {when}", when=when))
        while True:
            sitting, told = self.sitting, self.sitting.frame.log
            if sitting.has_new_choice or sitting.frame.over:
                self._ask()
            else:
                sitting.go_on()
            for line in sitting.frame.log[len(told) :]:
                self._say(line)

    def _say(self, text: str) -> None:
        if text:
            _say(text, self.language)

    def _ask(self) -> None:
        """Until the game has moved on."""
        sitting, turn = self.sitting, self.sitting.turn
        print()
        self._say(write_scene(sitting.frame.scene))
        self._say(sitting.episode.save_fault)
        if sitting.frame.over:
            self._say(sitting.standing)
            self._say(sitting.running_result)
            self._say(
                message("press Enter for a new match, or type review, save or quit")
                if sitting.is_match_over
                else message("press Enter for the next deal, or type review, save or quit")
            )
        else:
            self._say(write_choices(sitting.frame.scene))
        while self.sitting is sitting and sitting.turn == turn:
            try:
                self._obey(_typed())
            except InputError as error:
                self._say(error.message)

    def _obey(self, typed: str) -> None:
        sitting, word = self.sitting, typed.lower()
        if word in ("hint", "提示"):
            self._say(labelled(agent_word(sitting.adviser.name), write_advice(sitting.hint())))
        elif word in ("save", "保存"):
            self._say(self._save())
        elif word in ("review", "复盘"):
            self._say(join("\n", _costliest(Review(sitting.record()), sitting.seat)))
        elif word in ("games", "战绩"):
            finished = [each for each in saved_games() if each.details.over][:GAMES_LISTED]
            self._say(join("\n", map(_listed, finished)) or message("No finished games yet."))
        elif word in ("resume", "继续"):
            self._resume()
        elif sitting.frame.over and not typed:
            sitting.go_on()
        else:
            sitting.play(typed)

    def _save(self) -> str:
        try:
            path = save_new_record(self.sitting.record(), self.sitting.game.name)
        except OSError as error:
            return message("the game cannot be saved: {cause}", cause=str(error))
        return message("saved as {path}", path=str(path))

    def _resume(self) -> None:
        if not self._lobby or not self._interrupted:
            raise InputError(message("there is no unfinished game to go on with"))
        self.sitting, self._interrupted = self._lobby.resume(self._interrupted), None


def _say(text: str, language: str) -> None:
    print(translate(text, language))


def _listed(saved: SavedGame) -> str:
    result = f"{sum(saved.details.returns):+4}"
    return join("  ", [result, agent_word(saved.details.agent), str(saved.path)])


def _costliest(review: Review, seat: int) -> Iterator[str]:
    """Of the last deal."""
    deal = len(review) - 1
    moments, costs = review.moments(deal, seat), review.costliest(deal, seat)
    if not costs:
        yield message("No move is marked.")
    for number, cost in costs:
        yield join(" ", [f"{number}.", _move(review, moments[number])])
        yield indented(message("cost {amount}", amount=with_interval(cost)))


def _typed() -> str:
    if (typed := input("> ").strip()).lower() in QUIT:
        raise EOFError
    return typed


def step_through(review: Review, viewer: int | None, language: str) -> None:
    """Each deal is marked only once it is reached."""
    unread = (moment for deal in range(len(review)) for moment in review.moments(deal, viewer))
    moments, at, last = [], 0, sum(len(moves) + 1 for moves in review.moves) - 1

    def moment(place: int) -> Moment:
        while len(moments) <= place:
            moments.append(next(unread))
        return moments[place]

    _say(message("Enter steps on, b steps back, m finds the next mark, q quits"), language)
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while at <= last:
            print()
            _say(write_scene(moment(at).frame.scene), language)
            _say(join("  ", [f"{at} / {last}", _move(review, moment(at))]), language)
            if (typed := _typed().lower()) == "m":
                at = next((each for each in range(at + 1, last + 1) if moment(each).instead), at)
            else:
                at = max(at - 1, 0) if typed == "b" else at + 1


def transcript(review: Review, viewer: int | None, language: str, deal: int = 0) -> str:
    """Each move as `viewer` saw it, with the table as each phase first begins and at the end."""
    moments, lines, phases = review.moments(deal, viewer), [], set()
    for moment in moments:
        table, frame, _ = moment
        if frame.moves:
            lines.append(_move(review, moment))
        if frame.over or table.phase not in phases or moment is moments[-1]:
            english = table.render_ended_deal(viewer) or table.render(viewer)
            lines += ["", english if language == "en" else write_scene(frame.scene), ""]
        phases.add(table.phase)
    return "\n".join(translate(line, language) for line in lines).replace("\n\n\n", "\n\n").strip()


def _move(review: Review, moment: Moment) -> str:
    made = moment.frame.said or message("the deal")
    if not moment.instead:
        return made
    mark = message("{agent} would have played", agent=agent_word(review.agent.name))
    return layout(
        "{made}\n  ≠ {mark} {moves}", made=made, mark=mark, moves=write_advice(moment.instead)
    )
