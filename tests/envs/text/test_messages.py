"""The catalogues, and that all that a player is told reaches them."""

import dataclasses
import json
import pickle
import re
from string import Formatter

import catalogues
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from support import ROOT, cases, every_game, every_variant, finished
from support.stacking import banzipao

from paizhuo import envs
from paizhuo.app.table.web.labels import WORDS
from paizhuo.app.table.web.rich_text import prose
from paizhuo.envs.gelin.rules.lines import LINE_NAMES
from paizhuo.envs.messages import CardNames, join, message, plural, translate
from paizhuo.envs.pictures.shapes import REGULAR, Text
from paizhuo.envs.text.scene_text import write_choices, write_scene

UPDATE = "run python tests/catalogues.py, and fill in what it names"


def fields(template):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(template) if name is not None}


def test_each_message_is_translated_once_and_no_translation_is_stale():
    assert {
        name: set(each) for name, each in catalogues.translated().items()
    } == catalogues.used(), UPDATE


def test_each_translation_has_its_messages_arguments_and_can_be_drawn():
    glyphs = {chr(code) for code in TTFont(REGULAR).getBestCmap()}
    for entries in catalogues.translated().values():
        for (_, english), chinese in entries.items():
            assert chinese, f"{english!r}: {UPDATE}"
            assert fields(chinese) == fields(english if isinstance(english, str) else english[1])
            assert set(chinese) <= glyphs, chinese


def test_the_page_asks_only_for_words_that_there_are():
    page = "".join(file.read_text("utf-8") for file in (ROOT / "app/table/web/page").iterdir())
    asked = set(re.findall(r'(?:word\(|data-word=)"(\w+)"', page))
    presets = {preset for name in catalogues.GAMES for preset in envs.GAMES[name].rulebook.presets}
    assert asked | presets | set(catalogues.GAMES) == set(WORDS)


def test_a_message_without_a_translation_is_an_error_and_plain_text_stays():
    with pytest.raises(KeyError, match="no such words"):
        translate(message("no such words"), "zh")
    assert translate("a user's {own} words", "zh") == "a user's {own} words"


def test_a_message_is_its_english_and_keeps_its_facts_through_a_pickle():
    cards = plural("{count} card", "{count} cards", np.int64(2))
    told = pickle.loads(
        pickle.dumps(join(" {", [message("bury {cards}", cards=cards), CardNames(["TH"])]))
    )
    assert told == "bury 2 cards {TH" and translate(told, "zh") == "扣底 2 张牌 {TH"
    assert json.dumps(told.arguments["part0"].arguments["cards"].arguments) == '{"count": 2}'
    assert prose(told, "zh")[-1] == {"card": "♥10", "red": True}


def test_a_refusal_is_english_text_and_can_be_translated_after_a_pickle():
    table = banzipao("3S", "5H", "AD", moves=[*["pass"] * 4, "call AD"])
    with pytest.raises(envs.IllegalMove) as refusal:
        table.play("AD")
    error = pickle.loads(pickle.dumps(refusal.value))
    assert str(error) == "seat 0 cannot play 'AD': the hand does not hold AD"
    assert error.reason == "the hand does not hold AD"
    assert translate(error.message, "zh") == "0号位不能走 'AD'：手里没有 AD"


@every_game
def test_a_scene_is_plain_data(game):
    scene = finished(envs.Table(game, 0)).scene(0)
    assert json.loads(json.dumps(dataclasses.asdict(scene)))["scoring"] == list(scene.scoring)
    assert pickle.loads(pickle.dumps(scene)) == scene


def refusals(table, random):
    """Of some moves that a person might click together or type, and of an action."""
    scene = table.scene(table.seat)
    hand = [card.name for card in scene.places[table.seat].hand]
    lines = LINE_NAMES if scene.board else [""]
    moves = [random.choice(["过", "??", "RJ", "亮 2H", "无主", "叫 A", "刺杀 某处 R1", "刺王"])]
    for offer in scene.offers[:3]:
        size = random.choice((1, 1) if scene.board else (1, 2, 2, 3, 4, 8))
        start = random.integers(len(hand) or 1)
        cards = hand[start : start + size] if size < 8 else random.permutation(hand)[:size]
        moves.append(offer.move.format(cards=" ".join(cards), target=random.choice(lines)))
    for move in moves:
        try:
            table.actions_of(str(move))
        except envs.IllegalMove as error:
            yield error.reason
    try:
        table.copy().step(random.integers(table.game.actions))
    except envs.IllegalMove as error:
        yield error.message


@every_variant
def test_no_english_is_left_in_what_a_game_says_in_chinese(game, rules):
    """An f-string would turn a message into plain English, which no catalogue could show."""
    said, random = set(), np.random.default_rng(0)
    records = [finished(envs.Table(game, seed, rules=rules), seed).record() for seed in range(2)]
    for record in records:
        for table in envs.Table.replay(record):
            scene = table.scene(table.seat)
            texts = [table.narrate(table.seat) or "", write_scene(scene)]
            if not table.over:
                texts += [write_choices(scene), *refusals(table, random)]
            said.update(translate(text, "zh") for text in texts)
        for picture in (table.picture(), envs.Table(game, 0, rules=rules).picture(0)):
            said.update(
                each.text for each in picture.in_language("zh").shapes if isinstance(each, Text)
            )
    for case in cases(game) if rules == "house" else ():  # they have the rare endings
        table = envs.Table.from_record(case["record"])
        said.add(translate(join("\n", [table.narrate() or "", write_scene(table.scene())]), "zh"))
    assert not {text for text in said if re.search("[a-z]", re.sub("'.*?'", "", text))}
    assert len(said) > 40


def test_a_replay_can_be_in_chinese():
    replay = envs.Replay(cases("gelin")[0]["record"], seat=1, language="zh")
    assert "0号位：布阵 ??" in replay.captions and "格林扑克" in replay[0].svg(with_fonts=False)
    with pytest.raises(envs.InputError, match="unknown language 'fr'"):
        replay[0].in_language("fr")
