import dataclasses
import html
import io
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pettingzoo
import pytest
from fontTools.ttLib import TTFont
from PIL import Image
from support import (
    cases,
    deals_and_matches,
    every_game,
    every_variant,
    finished,
    legal_moves,
    random_walk,
)

from paizhuo import envs
from paizhuo.envs.pictures import Picture
from paizhuo.envs.pictures.layout import draw
from paizhuo.envs.pictures.shapes import BOLD, REGULAR, Box, Text
from paizhuo.envs.scene import Card, Place, Scene
from paizhuo.envs.text.scene_text import write_scene

NAME = '<b>&"张三"'


def between_moves(table, seed=0):
    walk = random_walk(table, seed)
    return (each for step, each in enumerate(walk) if step == 0 or each.last_move is not None)


@every_variant
def test_a_seats_scene_ignores_what_it_has_not_seen(game, rules):
    for seed in range(3):
        for table in between_moves(envs.Table(game, seed, rules=rules), seed):
            for seat in range(table.game.seats):
                assert table.scene(seat) == table.resample(seat, seed).scene(seat)
    table = envs.Table(game, 0, rules=rules)
    assert table.scene() != table.scene(0)


@every_variant
def test_the_playable_cards_are_those_of_the_legal_moves(game, rules):
    checked = 0
    for table in between_moves(envs.Table(game, 1, rules=rules)):
        if not table.over and table.phase not in ("bury", "lead", "call"):
            hand, moves = table.scene(table.seat).places[table.seat].hand, legal_moves(table)
            # A Banzipao action leaves the suits open.
            kind = (lambda name: name[0]) if game == "banzipao" else str
            used = {kind(word) for move in moves for word in move.split() if word.isupper()}
            assert {kind(card.name) for card in hand if card.playable} == used
            checked += bool(used)
    assert checked > 3


@deals_and_matches
def test_every_picture_fits_its_frame_and_its_fonts(game, settings):
    fonts = [set(map(chr, TTFont(path).getBestCmap())) for path in (REGULAR, BOLD)]
    for table in between_moves(envs.Table(game, 0, **settings)):
        for picture in (table.picture(), table.picture(1)):
            for shape in picture.shapes:
                if isinstance(shape, Text):
                    assert set(shape.text) <= fonts[shape.bold]
                elif isinstance(shape, Box):
                    assert 0 <= shape.x <= picture.width - shape.width + 1e-6
                    assert 0 <= shape.y <= picture.height - shape.height + 1e-6


@every_game
def test_names_stay_text_and_files_open(game, tmp_path):
    table = envs.Table(game, 0)
    picture = table.picture(0, [NAME] * table.game.seats)
    picture.save(tmp_path / "table.svg")
    picture.save(tmp_path / "table.png")
    texts = list(ElementTree.parse(tmp_path / "table.svg").getroot().itertext())
    assert sum(NAME in text for text in texts) == table.game.seats
    assert Image.open(tmp_path / "table.png").width == 2 * picture.width
    assert Image.open(io.BytesIO(table._repr_png_())).width == picture.width
    with pytest.raises(envs.InputError, match="one for each seat"):
        table.picture(names=["alone"])
    with pytest.raises(envs.InputError, match=r"\.svg or \.png"):
        picture.save(tmp_path / "table.gif")


@every_game
def test_rgb_array_is_the_picture_of_the_seat_that_acts(game):
    env = pettingzoo.make("aec", f"paizhuo/{game}-v0", render_mode="rgb_array")
    env.reset(seed=0)
    pixels = env.render()
    assert pixels.dtype == np.uint8 and pixels.shape[2] == 3 and pixels.std() > 10
    assert np.array_equal(pixels, env.table.picture(env.table.seat).rgb())
    single = gymnasium.make(f"paizhuo/{game}-v0", render_mode="rgb_array")
    single.reset(seed=0)
    assert single.render().shape == pixels.shape


def test_a_replay_has_a_picture_for_each_move_and_hides_what_its_seat_did_not_see():
    record = cases("gelin")[0]["record"]
    replay = envs.Replay(record, seat=1, names=[NAME, "me"])
    assert len(replay) == len(record["moves"]) + 1 == replay.html().count("<figure")
    assert "seat 0: hide ??" in replay.captions and NAME not in replay.html()
    assert html.escape(replay.html()) in replay._repr_html_()
    assert replay[-1] == envs.Table.from_record(record).picture(1, [NAME, "me"])


@every_game
def test_a_finished_scene_explains_the_returns(game):
    table = finished(envs.Table(game, 3))
    scene = table.scene(0)
    assert list(scene.returns) == table.returns and scene.scoring and scene.to_move is None


@every_game
def test_render_is_the_scene_with_the_turn_or_the_returns(game):
    table = envs.Table(game, 0)
    scene = table.scene(1)
    turn = f"seat {table.seat} is to move: {scene.prompt}"
    assert table.render(1) == f"{write_scene(scene)}\n  {turn}"
    text, returns = finished(table).render().split("\n  returns ")
    assert text == write_scene(table.scene()) and [*map(int, returns.split())] == table.returns
    with pytest.raises(envs.InputError, match="must declare a scene or a render"):
        dataclasses.replace(table.game, scene=None)


class Pot:
    def draw(self, near, narrow=False):
        return Picture(200, 60, [Box(0, 0, 200, 60, None, key="pot"), Text(10, 40, "3 chips")])

    def write(self, seat):
        return [f"has put in {seat + 1}"]


@pytest.mark.parametrize("board", [None, Pot()])
def test_another_game_has_plain_cards_and_may_have_a_board(board):
    places = [Place(seat, [Card(name)]) for seat, name in enumerate(["K", "Duke", "10"])]
    scene = Scene("Pot", [], places, to_move=0, prompt="bet", board=board)
    picture = draw(scene)
    texts = {shape.text for shape in picture.shapes if isinstance(shape, Text)}
    assert {"K", "Duke", "10"} <= texts and picture.rgb().std() > 10
    assert ("3 chips" in texts) == ("has put in 2" in write_scene(scene)) == bool(board)
