"""Worlds drawn from an agent's beliefs, and the table of where the cards are."""

import functools
import hashlib
import itertools

import numpy as np
import pytest
from support import every_game, every_variant, random_walk

from paizhuo import agents, envs
from paizhuo.agents.knowledge import knowledge_of
from paizhuo.agents.neural.card_beliefs import read_clues
from paizhuo.agents.search.card_swaps import swaps_of, walk_to_beliefs

games_with_clues = pytest.mark.parametrize("game", ["shengji", "banzipao"])


@functools.cache
def played_by(name, game, deals):
    """Tables from the second half of some deals."""
    agent, found = agents.load(name, game, seed=0), []
    for seed in range(deals):
        table, tables = envs.Table(game, seed, stream="tuning"), []
        while not table.over:
            tables.append(table.copy())
            table.play(agent.move(table))
        found += tables[len(tables) // 2 : -4 : 9]
    return found


def holdings(game, rows, seat):
    return np.stack([*knowledge_of(envs.get_game(game)).whereabouts(rows, seat)[1].values()], 1)


@every_variant
@pytest.mark.filterwarnings("ignore:.*was trained")
def test_believed_worlds_agree_with_all_that_the_seat_knows(game, rules):
    best = agents.load("best", game, rules)
    for table in itertools.islice(random_walk(envs.Table(game, 2, rules=rules)), 0, None, 23):
        if not table.over:
            view, worlds = table.view(), best.worlds(table.view(), 3, key=-1)
            assert (worlds.look()[0] == view.observation).all()
            twin = worlds.table(2).view()
            assert (twin.hand, twin.picks, twin.moves) == (view.hand, view.picks, view.moves)
            if game != "gelin":  # the whole deal could have been played so
                replayed = envs.Table.from_record(worlds.table(2).record())
                assert replayed.view(view.seat).moves == view.moves


@every_game
def test_the_worlds_depend_on_the_view_and_the_key_alone(game):
    best, table = agents.load("best", game), played_by("heuristic", game, 1)[0]
    drawn = best.worlds(table.view(), 64, 5).hidden()
    assert np.array_equal(drawn, best.worlds(table.resample(table.seat, 1).view(), 64, 5).hidden())
    assert not np.array_equal(drawn, best.worlds(table.view(), 64, 6).hidden())
    assert len(np.unique(drawn, axis=0)) >= 56


@games_with_clues
@pytest.mark.parametrize(("players", "least"), [("best", 0.04), ("heuristic", 0.02)])
def test_beliefs_place_more_cards_rightly_than_even_worlds_do(game, players, least):
    best, gains = agents.load("best", game), []
    for table in played_by(players, game, 8):
        view = table.view()
        truth = holdings(game, table._rows, view.seat)
        drawn = best.worlds(view, 16, 0), view.worlds(16, 0)
        right = [np.minimum(holdings(game, it.rows, view.seat), truth).sum() for it in drawn]
        gains.append((right[0] - right[1]) / 16 / truth.sum())
    assert np.mean(gains) > least


def test_a_walk_draws_worlds_in_proportion_to_their_scores():
    """One of three seats is scored three times as likely to hold the called card."""
    table = envs.Table("banzipao", 1).follow(["pass"] * 4)
    called = next(move for move in table.view().legal_moves() if move.startswith("call 2"))
    table.play(called)
    view, clues = table.view(), knowledge_of(table.game).clues
    scores, worlds = np.zeros((clues.holders, clues.scores), np.float32), view.worlds(1000, 0)
    scores[1, clues.scores - 2] = np.log(3)
    walk_to_beliefs(worlds, scores, 0)
    partners = table.game.hidden.split(worlds.hidden())["partner"].mean(0)
    assert partners == pytest.approx([0, 0.2, 0.6, 0.2], abs=0.04)


@games_with_clues
def test_a_listed_swap_loses_as_many_scores_as_it_gains_and_changes_no_card(game):
    rows = played_by("heuristic", game, 1)[0]._rows.copy()
    before, terms = rows.tobytes(), swaps_of(envs.get_game(game), rows, 200, 0)[0]
    lost, gained = (terms > 0).sum(2).T
    assert rows.tobytes() == before and 20 < np.count_nonzero(lost) < 200
    assert np.abs(lost - gained).max() <= 1  # a score may be the one that is numbered zero


@every_game
def test_each_unseen_card_is_somewhere_and_each_hand_has_its_size(game):
    best = agents.load("best", game)
    for table in [envs.Table(game, 0), *played_by("heuristic", game, 1)]:
        view, beliefs = table.view(), best.beliefs(table.view())
        assert set(beliefs.sum(axis=1).round(6)) <= {1, 2} and f"seat {view.seat}" not in beliefs
        for place in view.scene().places:
            if place.seat != view.seat:
                unseen = sum(card.name is None for card in place.hand)
                assert beliefs[f"seat {place.seat}"].sum() == pytest.approx(unseen)


def test_cards_that_are_still_to_be_drawn_have_a_column():
    beliefs = agents.load("best", "shengji").beliefs(envs.Table("shengji", 0, rules="club").view())
    assert beliefs.sum().round().tolist() == [0, 0, 0, 8, 99]


@pytest.mark.parametrize("name", ["heuristic", "best", "search"])
def test_only_the_seat_to_move_is_asked(name):
    agent, table = agents.load(name, "banzipao"), envs.Table("banzipao", 1)
    waiting = table.view((table.seat + 1) % 4)
    for ask in (agent.beliefs, agent.evaluate, lambda view: agent.worlds(view, 4, 0)):
        with pytest.raises(envs.InputError, match="is to move"):
            ask(waiting)
    with pytest.raises(envs.InputError, match="count"):
        agent.worlds(table.view(), 0, 0)


def test_before_a_counter_the_soloist_has_a_hand_to_go_solo_with():
    best = agents.load("best", "banzipao")
    tables = (envs.Table("banzipao", seed, stream="tuning") for seed in itertools.count())
    table = next(each for each in tables if each.phase == "solo" and best.move(each) == "solo")
    table.play("solo")
    worlds = best.worlds(table.view(), 16, 0)
    deals = [worlds.table(index).record()["deal"] for index in range(16)]
    assert sum(best.move(envs.Table("banzipao", deal=deal)) == "solo" for deal in deals) >= 12


@pytest.mark.parametrize(
    ("game", "digest"), [("shengji", "bd761e4848af"), ("banzipao", "70a38fd7cb50")]
)
def test_stored_beliefs_go_on_getting_the_clues_that_they_were_trained_on(game, digest):
    clues = read_clues(
        agents.Inputs.of_views([it.view() for it in played_by("heuristic", game, 8)])
    )
    assert hashlib.sha256(clues.tobytes()).hexdigest()[:12] == digest
