"""What the page is sent: JSON, in the reader's language."""

from collections.abc import Iterable, Sequence
from typing import Any

from ....envs import GAMES, Game, Rules
from ....envs.messages import COMMA, cards_in, join, translate
from ....envs.options import read_options
from ....envs.pictures.parts import face, pip
from ....envs.scene import Card, Offer, Place
from ....envs.text.prompt import preset_lines
from ....envs.text.scene_text import labelled
from ..frames import Frame
from ..opponents import agent_line, agent_word
from ..play.lobby import Lobby, Menu
from ..play.session import GameSession
from ..review.review import Review
from ..review.sentences import curve_title
from ..saved.averages import averages
from ..saved.games import SavedGame, saved_games
from .labels import WORDS
from .rich_text import Prose, prose

Json = dict[str, Any]

MOST_LISTED = 200
"""How many finished games are listed. Older ones stay in the folder, and in the averages."""


def of_lobby(lobby: Lobby, language: str) -> Json:
    games = {name: _menu(GAMES[name], menu, language) for name, menu in lobby.menus.items()}
    decided = lobby.decided and not lobby.interrupted()
    return {"games": games, "default": lobby.default, "decided": decided}


def _menu(game: Game, menu: Menu, language: str) -> Json:
    def option(value: str, label: str, line: str) -> Json:
        return {"value": value, "label": prose(label, language), "line": prose(line, language)}

    lines = preset_lines(game)
    return {
        "label": translate(WORDS.get(game.name, game.name), language),
        "rules": [
            option(each, _rules_word(game.name, each), lines.get(each, "")) for each in menu.rules
        ],
        "agents": [option(each, agent_word(each), agent_line(each)) for each in menu.agents],
        "seats": game.seats,
        "matches": bool(game.max_deals),
    }


def _rules_word(game: str, rules: str) -> str:
    """A preset, and each change to it in the game's own words if it has them."""
    preset, *changes = rules.split(",")
    if game in GAMES and (own := GAMES[game].table_help):
        chosen = GAMES[game].rulebook.resolve(rules)
        changes = [
            own.OPTIONS[name][chosen[name]] for name in read_options(rules) if name in chosen
        ]
    return join(COMMA, [WORDS.get(preset, preset), *changes])


def _game_word(game: str, rules: str) -> str:
    return join(" · ", [WORDS.get(game, game), _rules_word(game, rules)])


def of_saved_games(lobby: Lobby, language: str) -> Json:
    games = saved_games()
    unfinished = [each for each in games if not each.details.over]
    finished = [each for each in games if each.details.over][:MOST_LISTED]
    results = averages(games, with_intervals=True).items()
    return {
        "unfinished": [_saved_game(each, lobby, language) for each in unfinished],
        "finished": [_saved_game(each, lobby, language) for each in finished],
        "results": _lines(
            (labelled(_game_word(each.game, each.rules), result) for each, result in results),
            language,
        ),
    }


def _saved_game(saved: SavedGame, lobby: Lobby, language: str) -> Json:
    details = saved.details
    facts = [f"{saved.played:%Y-%m-%d %H:%M}", agent_word(details.agent), saved.result]
    return {
        "name": saved.name,
        "seat": details.seat,
        "deals": len(details.returns) * (details.game in GAMES),
        "game": prose(_game_word(details.game, details.rules), language),
        "facts": translate(join(" · ", filter(None, facts)), language),
        "obstacle": "" if details.over else translate(lobby.obstacle(details), language),
    }


def of_session(session: GameSession, language: str) -> Json:
    frame, live = session.frame, session.live
    return of_frame(frame, language) | {
        "about": _about(session.game, session.rules, session.match),
        "log": _lines(frame.log, language),
        "turn": session.turn,
        "my_turn": session.is_my_turn,
        "new_choice": session.has_new_choice,
        "names": [name and translate(agent_word(name), language) for name in session.names],
        "standing": _lines(
            filter(None, [session.standing, session.average]) if frame.over else (), language
        ),
        "match_over": session.is_match_over,
        "has_hints": session.has_hints,
        "works_ahead": session.works_ahead,
        "last_finished": session.last_finished,
        "saved": session.name,
        "deals": len(live.returns),
        "save_fault": translate(live.save_fault, language),
    }


def of_review(review: Review, deal: int, viewer: int | None, language: str) -> Json:
    frames = review.frames(deal, viewer)
    moves = [
        {"move": prose(frame.narration, language, first_line=True), "logged": len(frame.log)}
        for frame in frames
    ]
    return {
        "about": _about(review.game, review.rules, review.match),
        "deals": len(review),
        "curve": translate(curve_title(frames[0].scene.stakes), language),
        "frames": [of_frame(each, language) | moves[each.moves] for each in frames],
        "log": _lines(frames[-1].log, language),
    }


def _about(game: Game, rules: Rules, match: bool) -> Json:
    """What the page needs in order to ask for help."""
    return {"game": game.name, "rules": game.rulebook.describe(rules), "match": match}


def of_frame(frame: Frame, language: str) -> Json:
    scene, near = frame.scene, frame.viewer or 0
    boards = scene.board and {
        shape: scene.board.draw(near, shape == "narrow").in_language(language).svg(with_fonts=False)
        for shape in ("wide", "narrow")
    }
    return {
        "near": near,
        "title": translate(scene.title, language),
        "facts": _lines([*scene.facts, *scene.legend], language),
        "places": [_place(place, language) for place in scene.places],
        "to_move": scene.to_move,
        "draw_pass": scene.draw_pass,
        "prompt": prose(scene.prompt, language),
        "offers": [_offer(offer, language) for offer in scene.offers],
        "bids": [_bid(bid, language) for bid in scene.bids],
        "piles": [
            {"label": translate(pile.label, language), "cards": _cards(pile.cards)}
            for pile in scene.piles
        ],
        "last_trick": [_place(place, language) for place in scene.last_trick],
        "board": boards,
        "notes": _lines(scene.notes, language),
        "scoring": _lines(scene.scoring, language),
        "returns": list(scene.returns),
    }


def _lines(texts: Iterable[str], language: str) -> list[Prose]:
    return [prose(text, language) for text in texts]


def _place(place: Place, language: str) -> Json:
    return {
        "seat": place.seat,
        "hand": _cards(place.hand),
        "tags": _lines(place.tags, language),
        "played": _cards(place.played),
        "said": translate(place.said, language),
        "on_top": place.on_top,
    }


def _offer(offer: Offer, language: str) -> Json:
    targets = [
        {
            "key": target.key,
            "name": str(target.name),
            "label": translate(join(" ", [offer.label, target.name]), language),
        }
        for target in offer.targets
    ]
    return {
        "label": prose(offer.label, language),
        "meaning": prose(offer.meaning, language),
        "card": offer.card and _card(offer.card),
        "move": offer.move,
        "targets": targets,
        "takes_cards": offer.takes_cards,
        "count": offer.count,
    }


def _bid(bid: Offer, language: str) -> Json:
    cards = _cards([*map(Card, cards_in(bid.label))])
    return {"move": bid.move, "label": translate(bid.label, language), "cards": cards}


def _cards(cards: Sequence[Card]) -> list[Json | None]:
    return [*map(_card, cards)]


def _card(card: Card) -> Json | None:
    if card.name is None:
        return None
    index, sign, red = face(card)
    looks = {"index": index, "sign": sign, "red": red, "pip": pip(card)}
    states = {"marked": card.marked, "playable": card.playable, "fresh": card.fresh}
    return {"name": card.name} | looks | states
