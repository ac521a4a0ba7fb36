"""The page's help, and that it speaks a player's words and not the terminal's."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from support import every_game, every_variant
from support.browsing import (
    CARD_CORNER,
    IN_CHROMIUM,
    PHONE,
    make_move,
    new_tab,
    serving,
    staged,
    window,
)
from support.card_table import SEED, played_until, saved
from support.stacking import banzipao, shengji

from paizhuo import envs
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.app.table.saved.games import SavedGame
from paizhuo.app.table.web import help_page, routes
from paizhuo.app.table.web.rich_text import prose
from paizhuo.envs.messages import LANGUAGES, translate
from paizhuo.envs.text.cards import without_notes

pytestmark = [*IN_CHROMIUM, pytest.mark.usefixtures("data_folder")]
slow = pytest.mark.slow
both_languages = pytest.mark.parametrize("language", LANGUAGES)
SYNTAX = re.compile(
    r"\w_\w|=true|=false|option|\?\?|\*|->|(?<!\w)'\w|LINE|CARD|写法"
    r"|(?<![A-Za-z0-9])(?:[RB][1-9J]|[2-9TJQKA][SHCD])(?![A-Za-z0-9])"
)
HELP = {
    "gelin": (
        "To stab, click a card, and then a dashed line",
        "刺杀：点一张牌",
        "orange",
    ),
    "shengji": ("The red 大王 is the big joker", "红色的是大王", "blue dot"),
    "banzipao": ("To call a partner, press", "叫牌：在手牌上方", "the one to beat"),
}


def as_shown(text, language):
    parts = prose(without_notes(text), language)
    return "".join(part if isinstance(part, str) else part["card"] for part in parts)


@slow
@both_languages
def test_each_games_help_has_its_aim_its_controls_and_its_own_legend(browser, address, language):
    with window(browser, PHONE, language) as context:
        page = staged(context, address, shengji("3S", throw_fine=10))
        page.tap("#show-help")
        expect(page.locator("#help[open]")).to_contain_text(re.compile("its team 10|罚 10"))
        page.tap("#help .close")
        page.tap("#new-game")
        for game, (english, chinese, _) in HELP.items():
            page.select_option("[name=game]", game)
            page.tap("#menu-help")
            text = page.wait_for_selector("#help[open]").inner_text()
            headings = page.locator("#help h2").all_inner_texts()
            assert len(headings) == 8 and not SYNTAX.search(text)
            if language == "en":
                assert headings[:3] == ["The aim", "Making a move", "Reading the table"]
                assert english in text and [each for each in HELP if HELP[each][2] in text] == [
                    game
                ]
            else:
                assert chinese in text and not re.search("[a-z]{2}", text)
            page.tap("#help .close")


@every_game
def test_every_option_has_words(game):
    played = envs.get_game(game)
    choices = {name: set(option.choices) for name, option in played.rulebook.options.items()}
    assert {name: set(words) for name, words in played.table_help.OPTIONS.items()} == choices


@every_variant
def test_help_names_each_button_and_nothing_that_clicks_lead_to_has_syntax(game, rules):
    table, random = envs.Table(game, SEED, rules=rules), np.random.default_rng(0)
    said, buttons = set(), set()
    while not table.over:
        scene = table.scene(table.seat)
        hand = [card.name for card in scene.places[table.seat].hand]
        said.update([scene.prompt, *scene.notes, *scene.facts, table.narrate(table.seat) or ""])
        for offer in scene.offers:
            if not (offer.card or offer.targets or offer.move.startswith("bid")):
                buttons.add(offer.label)
            if offer.takes_cards:
                start, target = random.integers(len(hand)), [*offer.targets, None][0]
                cards = " ".join(hand[start : start + random.integers(1, 4)])
                try:
                    table.actions_of(offer.move.format(cards=cards, target=target and target.name))
                except envs.IllegalMove as error:
                    said.add(error.reason)
        while table.step(random.choice(np.flatnonzero(table.action_mask))) is None:
            pass
    for language in LANGUAGES:
        shown = [as_shown(text, language) for text in (*said, *table.scene().scoring)]
        assert not [*filter(SYNTAX.search, shown)]
        told = str(help_page.page(game, rules, language=language))
        assert all(re.search(f'["“]{translate(label, language)}["”]', told) for label in buttons)


@slow
@both_languages
def test_refusals_and_changed_rules_are_in_a_players_words(browser, address, language):
    bomb = banzipao("2S 2H 2C", "5H", "AD", moves=[*["pass"] * 4, "call AD"])
    stabbing = played_until(envs.Table("gelin", SEED), lambda t: t.phase == "assassinate")
    with window(browser, language=language) as context:
        page = staged(context, address, bomb)
        make_move(page, "2S 2H 2C")
        expect(page.locator("#refusal")).to_have_text(re.compile("single or a pair$|单张或对子$"))

        page = staged(context, address, stabbing)
        page.locator("#hand .card").first.click(position=CARD_CORNER)
        # As when they were lifted during the opponent's turn.
        page.locator("#hand .card").last.evaluate("card => card.ariaPressed = 'true'")
        page.locator(".target").first.click()
        expect(page.locator("#refusal")).to_have_text(re.compile("only one card$|只能用一张牌$"))
        assert not SYNTAX.search(page.inner_text("body"))

        saved(played_until(envs.Table("shengji", SEED, rules="standard,decks=1,level=10")), 0)
        with serving(routes.for_play(Lobby("banzipao", rules="two_bombs=true"))) as changed:
            page = new_tab(context, changed)
            page.click("#menu-games")
            text = page.wait_for_selector("#games[open]").inner_text() + page.inner_text("#menu")
    assert re.search("house, 2s make bombs|家规，2 可成炸弹", text) and not SYNTAX.search(text)
    assert len(re.findall("standard, one deck, level 10|标准，一副牌，打 10", text)) == 2


@slow
@both_languages
def test_a_match_says_why_a_duel_paid_2_why_few_lives_moved_and_who_won(browser, address, language):
    matches = (played_until(envs.Table("gelin", seed, match=True)) for seed in range(100))
    table = next(
        each for each in matches if re.search("(?s)for 2.*double", "".join(each.scene().scoring))
    )
    net, winner = max(table.scene().returns), table.returns.index(1)
    sentences = {
        "en": [
            "beats a line that is no Green for 2, and earns 1 more",
            "a Green beats a line that is none, which pays double",
            f"a net of {net} takes as many lives, but never more than seat {1 - winner} had left",
        ],
        "zh": ["得 2，鲁斯再加 1", "有格林胜无格林，算双倍", f"最多只能赢走{1 - winner}号位剩下的"],
    }
    saved(table, 1 - winner)  # with no outcome noted, as by release 0.4.0
    last_move = list(envs.Table.replay(table.record()))[-2]
    with window(browser, language=language) as context:
        page = staged(context, address, last_move, seat=winner)
        if last_move.seat == winner:
            make_move(page, table.last_move)
        page.wait_for_selector("[data-state=over]")
        result = page.text_content("#result")
        page.click("#show-games")
        page.wait_for_selector("#games[open]")
        won, lost = page.locator("#games .saved").all_inner_texts()
        assert SavedGame.named(page.evaluate("sessionStorage.saved")).details.outcome == 1
    assert all(each in result for each in sentences[language])
    assert re.search("you won the match|你赢了比赛", won)
    assert re.search("you lost the match|你输了比赛", lost)
