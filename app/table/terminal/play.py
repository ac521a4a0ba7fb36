"""Playing against the agents in a terminal."""

import contextlib
from collections.abc import Iterator

from ....envs import InputError
from ....envs.messages import join, layout, message
from ....envs.text.scene_text import labelled, write_choices, write_scene
from ...common.records import save_new_record
from ..opponents import agent_word
from ..play.lobby import Lobby
from ..play.session import GameSession
from ..review import sentences
from ..review.review import Review
from ..saved.games import NoSuchGame, Overtaken, SavedGame, saved_games
from .lines import read_line, say

GAMES_LISTED = 20


def play(session: GameSession, language: str, lobby: Lobby | None = None) -> None:
    """Play until the person quits. With a lobby, they may resume an interrupted game instead."""
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        TerminalTable(session, language, lobby).run()


class TerminalTable:
    def __init__(self, session: GameSession, language: str, lobby: Lobby | None) -> None:
        self.session, self.language, self._lobby = session, language, lobby
        self._interrupted = lobby.interrupted() if lobby else None

    def run(self) -> None:
        self._say(message("type a move, or hint, review, games, save or quit"))
        if self._interrupted:
            when = f"{self._interrupted.played:%Y-%m-%d %H:%M}"
            self._say(message("type resume to go on with your game of {when}", when=when))
        while True:
            session, shown = self.session, self.session.frame.log
            if session.has_new_choice or session.frame.over:
                self._ask()
            else:
                try:
                    session.go_on()
                except Overtaken as error:
                    self._say(error.message)
            for line in session.frame.log[len(shown) :]:
                self._say(line)

    def _say(self, text: str) -> None:
        say(text, self.language)

    def _ask(self) -> None:
        """Show the table, and take commands until the game has moved on."""
        session, frame = self.session, self.session.frame
        print()
        self._say(write_scene(session.frame.scene))
        self._say(session.live.save_fault)
        if session.frame.over:
            self._say(session.standing)
            self._say(session.average)
            self._say(
                message("press Enter for a new match, or type review, save or quit")
                if session.is_match_over
                else message("press Enter for the next deal, or type review, save or quit")
            )
        else:
            self._say(write_choices(session.frame.scene))
        while self.session.frame is frame:
            try:
                self._obey(read_line())
            except InputError as error:
                if isinstance(error, NoSuchGame) and session.live.writer.is_overtaken:
                    raise
                self._say(error.message)

    def _obey(self, typed: str) -> None:
        session, word = self.session, typed.lower()
        if word in ("hint", "提示"):
            self._say(sentences.write_hint(session.hint(), session.adviser.name))
            self._say(message("type details for the figures, and where the cards probably lie"))
        elif word in ("details", "详情"):
            hint = session.hint()
            self._say(sentences.write_sections(sentences.details(hint, hint.values)))
        elif word in ("save", "保存"):
            self._say(self._save())
        elif word in ("review", "复盘"):
            for line in _lessons(Review(session.record()), session.seat):
                self._say(line)
        elif word in ("games", "战绩"):
            finished = [each for each in saved_games() if each.details.over][:GAMES_LISTED]
            self._say(join("\n", map(_listed, finished)) or message("No finished games yet."))
        elif word in ("resume", "继续"):
            self._resume()
        elif session.frame.over and not typed:
            session.go_on()
        else:
            session.play(typed)

    def _save(self) -> str:
        try:
            path = save_new_record(self.session.record(), self.session.game.name)
        except OSError as error:
            return message("the game cannot be saved: {cause}", cause=str(error))
        return message("saved as {path}", path=str(path))

    def _resume(self) -> None:
        if not self._lobby or not self._interrupted:
            raise InputError(message("there is no unfinished game to go on with"))
        self.session, self._interrupted = self._lobby.resume(self._interrupted), None


def _listed(saved: SavedGame) -> str:
    result = layout("{result:>4}", result=saved.result)
    return join("  ", [result, agent_word(saved.details.agent), str(saved.path)])


def _lessons(review: Review, seat: int) -> Iterator[str]:
    """The seat's moves in the last deal, as they are weighed. A mistake has the table before it."""
    deal, expected, mistakes = len(review) - 1, [], 0
    yield message("Looking through the moves…")
    for number, view, *_ in review.decisions(deal, seat):
        lesson = review.lesson(deal, number)
        sign = sentences.SIGNS.get(lesson.verdict, "")
        expected.append(f"{lesson.played.value:+z.1f}{sign}")
        if lesson.verdict != "agreed":
            told = sentences.write_lesson(lesson, seat, review.adviser.name)
            yield join(" ", [f"{number}.{sign}", told])
        if lesson.verdict == "mistake":
            mistakes += 1
            yield layout("{table}\n", table=view.render())
    if expected:
        stakes = sentences.stakes_of(review.tables(deal)[0].view())
        yield labelled(sentences.curve_title(stakes), " ".join(expected))
    yield message("Mistakes: {count}", count=mistakes) if mistakes else message("No clear mistake")
