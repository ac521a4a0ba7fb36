"""Whole moves in imagined deals, and the tables that those make."""

import itertools

import numpy as np
import pytest
from support import every_variant, random_walk

from paizhuo import envs


@every_variant
def test_a_whole_move_in_worlds_is_that_move_at_their_tables(game, rules):
    """Some of these views are in the middle of a move, which `play` then replaces."""
    for table in itertools.islice(random_walk(envs.Table(game, 5, rules=rules)), 0, None, 13):
        if table.over:
            break
        worlds = table.view().worlds(2, 0, history=True)
        *_, move = itertools.islice(table.view().legal_moves(), 3)
        expected = [worlds.table(index) for index in range(2)]
        worlds.play(move)
        for index, own in enumerate(expected):
            own.play(move)
            after = worlds.table(index)
            assert np.array_equal(after.state(), own.state())
            assert after.view().moves == own.view().moves and after.view().hand == own.view().hand


def test_a_play_keeps_the_suits_that_it_names():
    table = envs.Table("banzipao", 1).follow(["solo", "pass"])
    hand = table.view().hand
    for card in [card for card in hand if sum(each[0] == card[0] for each in hand) > 1]:
        worlds = table.view().worlds(3, 0, history=True)
        worlds.play(card)
        assert card not in worlds.table(2).view(table.seat).hand


def test_a_move_that_one_world_forbids_changes_none():
    table = envs.Table("banzipao", 1).follow(["pass"] * 3)
    worlds = table.view().worlds(16, 0, history=True)
    worlds.play("pass")
    call, before = next(worlds.table(0).view().legal_moves()), worlds.hidden()
    with pytest.raises(envs.IllegalMove, match=r"world [1-9]\d*: seat \d cannot play"):
        worlds.play(call)
    with pytest.raises(envs.IllegalMove, match="a move is text"):
        worlds.play(3)
    assert np.array_equal(worlds.hidden(), before) and worlds.table(0).phase == "call"


def test_worlds_without_a_history_make_tables_until_they_move_on():
    view = envs.Table("banzipao", 1).follow(["pass"]).view()
    worlds = view.worlds(4, 0)
    assert worlds.take([3]).table(0).view().moves == view.moves
    with pytest.raises(envs.InputError, match="index"):
        worlds.table(4)
    worlds.play("pass")
    with pytest.raises(envs.InputError, match="history=True"):
        worlds.table(0)
