"""A view holds all that its seat has seen and nothing else, wherever it comes from."""

import itertools
import pickle

import numpy as np
import pytest
from support import (
    ROOT,
    contents,
    deals_and_matches,
    every_game,
    every_variant,
    finished,
    legal_moves,
    python,
    random_walk,
)

from paizhuo import envs


def positions(game, rules, deals=2, every=5):
    for seed in range(deals):
        for step, table in enumerate(random_walk(envs.Table(game, seed, rules=rules), seed)):
            if step % every == seed:
                yield table.copy()


@every_variant
def test_redrawing_the_hidden_cards_changes_nothing_in_a_view(game, rules):
    for count, table in enumerate(positions(game, rules)):
        for seat in range(table.game.seats):
            view = table.view(seat)
            assert np.array_equal(view.observation, table.observe(seat))
            for other in (table.resample(seat, count).view(seat), view.table(count).view(seat)):
                assert contents(other) == contents(view)
                # Nor does anything private differ.
                assert other._move_start.tobytes() == view._move_start.tobytes()
                assert other._past.log.tobytes() == view._past.log.tobytes()


@every_game
def test_a_view_does_not_keep_the_seed_or_the_key_that_dealt_it(game):
    seed = 0x1234_5678_9ABC_DEF
    table = envs.Table(game, seed)
    key = table._rows["episode"]["key"].tobytes()
    batch = envs.Batch(game, 1, seed)
    batch.reset()
    assert key in pickle.dumps(table) and seed.to_bytes(8, "little") in pickle.dumps(table)
    for view in (table.view(), batch.view(0)):
        kept = pickle.dumps(view)
        assert key not in kept and seed.to_bytes(8, "little") not in kept
        assert contents(pickle.loads(kept)) == contents(view)


@every_variant
def test_a_history_only_grows_and_tells_apart_moves_that_looked_different(game, rules):
    narrations, layout = {}, envs.get_game(game).history
    for seed, walk in [(0, 0), (0, 1), (1, 2)]:
        before, heard = {}, {}
        for table in random_walk(envs.Table(game, seed, rules=rules), walk):
            if table.last_move is None:
                continue
            for seat in range(table.game.seats):
                history = table.view(seat).history
                assert history.dtype == np.int8 and len(history) <= layout.longest
                assert (history >= 0).all() and (history <= layout.high).all()
                assert history.any(axis=1).all(), "an event must not look like padding"
                assert history.tobytes().startswith(before.get(seat, b""))
                assert len(history.tobytes()) > len(before.get(seat, b""))
                before[seat] = history.tobytes()
                heard[seat] = (*heard.get(seat, ()), table.narrate(seat))
                assert narrations.setdefault((seed, seat, before[seat]), heard[seat]) == heard[seat]


@every_variant
def test_a_seat_sees_its_own_moves_whole_and_in_their_order(game, rules):
    table, movers = envs.Table(game, 3, rules=rules), []
    for before, after in itertools.pairwise(each.copy() for each in random_walk(table)):
        movers += [before.seat] * (after.last_move is not None)
    for seat in range(table.game.seats):
        seen = [each for each in table.view(seat).moves if not each[1].startswith("draw")]
        assert [mover for mover, _ in seen] == movers
        for (mover, text), made in zip(seen, table.record()["moves"], strict=True):
            move = text.partition(" -> ")[0]
            assert move == made or (mover != seat and made.startswith(move.removesuffix("?")))


@deals_and_matches
@pytest.mark.parametrize("skip_forced", [False, True])
def test_a_batch_gives_the_hinarrations_and_views_of_its_tables(game, settings, skip_forced):
    presets = list(envs.get_game(game).rulebook.presets)
    batch = envs.Batch(game, 4, 0, presets, 2, skip_forced=skip_forced, **settings)
    batch.reset()
    for step in range(420):
        batch.step(batch.sample())
        if step == 200:
            batch.abandon([1, 2])
        if step % 29 == 17:  # the first call has to catch up
            history, lengths = batch.history()
            assert history.shape == (4, lengths.max(), batch.game.history.size)
            assert np.array_equal(batch.history([1, 3])[1], lengths[[1, 3]])
            for row in range(4):
                table = batch.table(row)
                view = table.view()
                assert np.array_equal(history[row, : lengths[row]], view.history)
                assert not history[row, lengths[row] :].any()
                assert contents(batch.view(row)) == contents(view)
                assert contents(batch.view(row, 1)) == contents(table.view(1))
                assert np.array_equal(batch.rule_inputs()[row], view.rule_inputs)


@every_game
def test_hinarrations_follow_given_deals_restored_positions_and_ended_episodes(game):
    deal = envs.Table(game, 9).record()["deal"]
    batch, table = envs.Batch(game, 1, 0), envs.Table(game, deal=deal)
    step = batch.reset([deal])
    with pytest.raises(envs.InputError, match="once history"):
        batch.final_history(np.array([0]), np.array([0]))
    while not step.done[0]:
        assert np.array_equal(batch.history()[0][0], table.view().history)
        table.step((actions := batch.sample())[0])
        step = batch.step(actions)
    final, _ = batch.final_history(np.array([0]), np.array([1]))
    assert np.array_equal(final[0], table.view(1).history)
    for _ in range(3):
        batch.step(batch.sample())
    other = envs.Batch(game, 1, 0)
    other.reset()
    other.history()
    other.restore(**batch.position())
    assert np.array_equal(other.history()[0], batch.history()[0])


@every_variant
def test_imagined_worlds_keep_the_history_as_they_are_played(game, rules):
    view = next(itertools.islice(positions(game, rules, every=1), 2, None)).view()
    worlds = view.worlds(3, key=5, history=True)
    assert all(np.array_equal(each, view.history) for each in worlds.history()[0])
    assert (worlds.rule_inputs() == view.rule_inputs).all()
    table = envs.Table.at(worlds.engine, worlds.take(np.array([2])).rows, view._past)
    while not worlds.rows["over"][2]:
        only = np.array([2])
        assert np.array_equal(worlds.history(only)[0][0], table.view().history)
        action = worlds.look(only)[1].argmax(axis=1)
        worlds.step(action, only)
        table.step(action[0])
        while table.action_mask.sum() == 1:
            table.step(table.action_mask.argmax())
    with pytest.raises(envs.InputError, match="history=True"):
        view.worlds(1, key=5).history()


@every_game
def test_worlds_refuse_what_is_illegal_and_stay_as_they_were(game):
    view = next(
        each for each in positions(game, None, every=1) if not each.action_mask.all()
    ).view()
    worlds = view.worlds(2, key=5, history=True)
    before = worlds.rows.tobytes(), worlds.logs.events.tobytes()
    legal, count = view.action_mask.argmax(), view.game.actions
    for wrong in [*np.flatnonzero(~view.action_mask), -1, count, 2**62, 2**70, 1.5, None, "pass"]:
        with pytest.raises(envs.IllegalMove):
            worlds.step([legal, wrong])
    for misshapen in (legal, [legal], [legal] * 3, [[legal, legal]], [True, False]):
        with pytest.raises(envs.IllegalMove, match="expected 2 whole numbers"):
            worlds.step(misshapen)
    with pytest.raises(envs.InputError, match="rising"):
        worlds.step([legal, legal], [1, 1])
    assert (worlds.rows.tobytes(), worlds.logs.events.tobytes()) == before
    while len(going := worlds.unfinished()):
        worlds.step(worlds.look(going)[1].argmax(axis=1).astype(np.uint16), going.tolist())
    with pytest.raises(envs.IllegalMove, match=r"world 1 .* the deal is over"):
        worlds.step([legal], [1])


def test_worlds_refuse_numbers_that_name_no_world():
    view = envs.Table("gelin", 0).view()
    worlds = view.worlds(2, key=2**64 - 1, history=True)
    assert np.array_equal(worlds.hidden(), view.worlds(2, key=-1).hidden())
    calls = worlds.take, worlds.look, worlds.history, worlds.rule_inputs
    for call in (*calls, lambda chosen: worlds.step([0], chosen)):
        for wrong in ([2], [-1], [0.0], [True], [[0]], 0):
            with pytest.raises(envs.InputError, match="from 0 to 1"):
                call(wrong)
    for count, key in [(0, 0), (-1, 0), (1.5, 0), (2**40, 0), (1, 0.5), (1, None), (1, 2**64)]:
        with pytest.raises(envs.InputError, match="must be a whole number"):
            view.worlds(count, key)
    with pytest.raises(envs.InputError, match="one game"):
        worlds.joined([worlds, envs.Table("banzipao", 0).view().worlds(1, 0)])


@every_variant
def test_legal_moves_are_those_of_the_masks_each_once(game, rules):
    for table in positions(game, rules, every=7):
        view = table.view()
        some = list(itertools.islice(view.legal_moves(), 12))
        assert len(set(some)) == len(some) and bool(some) != table.over
        assert not list(table.view((table.seat + 1) % table.game.seats).legal_moves())
        for move in some:
            assert view.actions_of(move) == table.actions_of(move)
        short = all(len(move.split()) <= 3 for move in some)
        if 0 < len(some) < 12 and short and not table._picks:
            assert set(some) == set(legal_moves(table))


@every_game
def test_the_hand_is_the_one_dealt(game):
    table = envs.Table(game, 4)
    deal, hand = table.record()["deal"], table.view(1).hand
    if "hands" in deal:
        assert sorted(hand) == sorted(deal["hands"][1].split())
    else:
        assert len({*hand, *deal["open"][1].split()}) == 18 == len(hand) + 6


@every_game
def test_a_mix_gives_each_row_the_games_of_its_own_rules(game):
    book = envs.get_game(game).rulebook
    flag = next(name for name, option in book.options.items() if option.choices == (False, True))
    mix = [{flag: False}, {flag: True}, *book.presets]
    mixed = envs.Batch(game, 7, 0, mix)
    alone = [envs.Batch(game, 7, 0, rules) for rules in mix]
    for batch in (mixed, *alone):
        batch.reset()
    for _ in range(300):
        step = mixed.step(actions := mixed.sample())
        for place, batch in enumerate(alone):
            rows = np.arange(place, 7, len(mix))
            own = batch.step(actions[rows], rows)
            assert all(map(np.array_equal, own, step.select(rows)))
    assert mixed.rules_of(len(mix) + 1) == mixed.rules[1] == book.resolve({flag: True})
    assert len({mixed.game.rule_vector(rules).tobytes() for rules in mix[:2]}) == 2
    with pytest.raises(envs.InputError, match="a mix has from 1 to 1 rules"):
        envs.Batch(game, 1, 0, mix)


@every_game
def test_a_view_of_a_finished_deal_has_no_moves_to_make_and_still_no_hidden_card(game):
    view = finished(envs.Table(game, 0)).view(0)
    others = [view.table(seed) for seed in range(4)]
    assert len({each._rows.tobytes() for each in others}) > 1
    assert {each.view(0)._move_start.tobytes() for each in others} == {view._move_start.tobytes()}
    assert view.to_move is None and not view.action_mask.any() and view.table().over


def test_a_game_without_a_history_has_views():
    script = """
import kuhn, pytest
from paizhuo import envs
batch = envs.Batch("kuhn", 2, 0)
batch.reset()
batch.step([0, 1])
view = batch.view(1)
assert view.moves == [(0, "bet")] == view.table(3).view().moves and not view.history.size
assert list(view.legal_moves()) == ["pass", "bet"] and "bet" in view.text()
with pytest.raises(envs.InputError, match="kuhn does not declare a history"):
    batch.history()
"""
    python("-c", script, cwd=ROOT / "docs")
