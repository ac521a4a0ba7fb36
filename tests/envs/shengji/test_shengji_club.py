"""Shengji as clubs play it: the draw, the turned kitty, fines, the kitty's factor and 必打."""

import random
from itertools import pairwise, product

import numpy as np
import pytest
from support import cases, fields, finished, random_walk
from support.stacking import shengji, shengji_deal

from paizhuo import agents, arena, envs
from paizhuo.arena import insights
from paizhuo.envs.shengji import GAME
from paizhuo.envs.shengji.observe.history import NO_POINTS
from paizhuo.envs.shengji.rules.order import RANK_NAMES
from paizhuo.envs.shengji.rules.scoring import level_after
from paizhuo.envs.shengji.rules.state import PASS

NEWER = ("live_bids", "no_bid", "throw_fine", "kitty_factor", "must_play")
CHOICES = [GAME.rulebook.options[name].choices for name in NEWER]
DRAW = ["pass"] * 100


def club(*hands, moves=(), kitty="", banker=None, rules="club", seed=0):
    """At level 2 with seat 0 dealing. The cards named are each seat's first."""
    deal = shengji_deal([*hands, "", "", "", ""][:4], kitty=kitty, banker=banker, seed=seed)
    table = envs.Table("shengji", deal=deal, rules=rules)
    for move in moves:
        table.play(move)
    return table


def refusal(table, move):
    with pytest.raises(envs.IllegalMove) as caught:
        table.play(move)
    return str(caught.value)


def test_the_presets_differ_as_documented_and_only_club_has_the_newer_options():
    house, standard, played = (GAME.rulebook.resolve(name) for name in GAME.rulebook.presets)
    usual = [False, "void", 0, "doubling", False]
    assert [house[name] for name in NEWER] == [standard[name] for name in NEWER] == usual
    assert played == standard | dict(zip(NEWER, [True, "kitty", 10, "cards", False], strict=True))


@pytest.mark.parametrize("rules", ["house", "standard", "standard,decks=1"])
def test_older_rules_are_recorded_with_five_options_and_sorted_hands(rules):
    record = envs.Table("shengji", 0, rules=rules).record()
    assert len(record["rules"]) == 5
    backwards = [" ".join(hand.split()[::-1]) for hand in record["deal"]["hands"]]
    table = envs.Table("shengji", deal=record["deal"] | {"hands": backwards}, rules=rules)
    assert table.record() == record


@pytest.mark.parametrize(("name", "choices"), list(zip(NEWER, CHOICES, strict=True)))
def test_any_newer_option_gives_a_record_with_all_ten_and_the_cards_in_order(name, choices):
    deal = shengji_deal(["AS 3H"] * 2 + [""] * 2, kitty="RJ 4C")
    record = envs.Table("shengji", deal=deal, rules={name: choices[1]}).record()
    assert len(record["rules"]) == 10 and record["deal"] == deal


def test_an_unbid_deal_has_104_passes_and_counts_only_the_last_four():
    table = club(rules="club,no_bid=void")
    for turn in range(104):
        seen = fields(table, 0)
        assert (table.over, table.seat) == (False, turn % 4)
        assert seen["passes"] == max(turn - 100, 0)
        assert seen["cards_left"].sum() == min(turn + 1, 100)
        assert seen["unseen"].sum() == 108 - seen["hand"].sum()
        assert (table.state() <= np.append(GAME.observation.high, GAME.hidden.high)).all()
        table.play("pass")
    assert table.over and table.returns == [0] * 4


def test_only_cards_already_drawn_can_be_bid():
    table = club("5S 2H")
    assert "short of 2H" in refusal(table, "bid 2H")
    assert refusal(table, "bid 2H") == refusal(club("5S", "2H 2H"), "bid 2H")
    for move in ["pass"] * 4 + ["bid 2H"]:
        table.play(move)
    assert table.narrate(1) == "seat 0: bid 2H (at card 2)"


def test_the_standing_bidder_may_only_reinforce_until_it_is_overturned():
    hands, rounds = ("2H 2H 2S 2S RJ RJ", "2C 2C"), ["pass"] * 23
    table = club(*hands, moves=["bid 2H", *rounds])
    assert list(table.view().legal_moves()) == ["pass", "bid 2H 2H"]
    assert "may only reinforce it, with a second 2H" in refusal(table, "bid RJ RJ")
    for move in ["加固 2H 2H", "pass", "pass", "pass"]:
        table.play(move)
    assert "may not overturn its own 2H 2H" in refusal(table, "bid RJ RJ")
    overturned = club(*hands, moves=["bid 2H", *rounds[:20], "bid 2C 2C", "pass", "pass"])
    assert list(overturned.view().legal_moves()) == ["pass", "bid RJ RJ"]


def test_after_the_draw_even_the_strongest_bidder_passes_once_more():
    table = club("RJ RJ", moves=[*DRAW, "bid RJ RJ", "pass", "pass", "pass"])
    assert (table.phase, table.seat) == ("bid", 0)
    table.play("pass")
    assert (table.phase, table.seat) == ("bury", 0)


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize(
    ("card", "trump", "banker"), [("7C", 2, None), ("2D", 3, 3), ("AS", 0, 1), ("BJ", 4, None)]
)
def test_a_turned_card_names_the_trumps_and_is_shown_by_the_banker(card, trump, banker, live):
    rules = {"preset": "club", "live_bids": live}
    table = club(kitty=card, banker=banker, rules=rules, moves=["pass"] * (104 if live else 4))
    banker = banker or 0
    assert (table.phase, table.seat) == ("bury", banker) and card in table.narrate(2)
    seen = fields(table, 2)
    assert seen["trump"].argmax() == trump and not seen["bidder"].any()
    assert seen["shown"][(banker - 2) % 4 - 1].sum() == seen["shown"].sum() == 1
    assert f"{card} was turned" in table.scene(2).facts and card in table.view(2).text("zh")
    ended = finished(table)
    rows = ended._rows
    assert ended.returns[0] != 0 and not GAME.void(rows)[0] and "all four" not in ended.render()
    assert GAME.roles(rows)["role"][0, banker] == "banker"
    assert "the score is" in ended.scene().scoring[-1]
    samples = GAME.statistics(rows)
    assert samples["kitty_turned"].all() and not samples["all_passed"].any()
    assert len(samples["attacker_points"]) == 1


def test_a_turned_kitty_moves_a_match_on():
    table = envs.Table("shengji", 0, rules="club", match=True)
    while table.phase == "bid":
        table.play("pass")
    for _ in random_walk(table):
        if table.render_ended_deal():
            break
    assert table.record()["deals"][1]["deal"]["banker"] is not None


def test_a_failed_throw_is_fined_at_once_and_points_may_go_below_zero():
    hands = ("3S 4C 4D", "4S 5S 7S", "AS 6S", "KS 8S")
    table = shengji(*hands, moves=["3S", "7S", "6S", "8S"], preset="standard", throw_fine=10)
    assert table.seat == 3
    throw = next(move for move in table.view().legal_moves() if move.count("S") == 2)
    table.play(throw)
    assert "a fine of 10; attackers have -10" in table.narrate(0)
    assert fields(table, 0)["attacker_points"] == 0
    assert GAME.history.split(table.view(0).history)["points"][-1] == NO_POINTS - 2
    assert any("(their own failed throws)" in line for line in finished(table).scene().scoring)


@pytest.mark.parametrize(
    ("level", "rise", "held_bank", "reached"),
    [
        ("4", 2, True, "5"),
        ("5", 3, True, "8"),
        ("5", 3, False, "5"),
        ("T", 1, False, "T"),
        ("K", 2, False, "K"),
        ("3", 9, False, "5"),
        ("9", 3, True, "T"),
        ("T", 3, True, "K"),
        ("K", 3, True, "A"),
        ("6", 2, False, "8"),
    ],
)
def test_5_10_and_k_must_be_played(level, rise, held_bank, reached):
    level = RANK_NAMES.index(level)
    assert RANK_NAMES[level_after(level, rise, held_bank, True)] == reached
    assert level_after(level, rise, held_bank, False) == min(level + rise, 12)


def test_a_match_with_must_play_is_won_by_holding_the_bank_at_5_10_k_and_a():
    table = envs.Table("shengji", 0, rules="standard,must_play=true", match=True)
    heuristic = agents.load("heuristic", "shengji")
    while not table.over:
        table.advance(heuristic.act(*table.look()))
    deals = [
        played["deal"] for played in table.record()["deals"] if played["deal"]["banker"] is not None
    ]
    kept = [deal for deal, after in pairwise(deals) if after["banker"] == (deal["banker"] + 2) % 4]
    held = {deal["level"] for deal in [*kept, deals[-1]] if table.returns[deal["banker"]] > 0}
    assert held >= set("5TKA")


def test_nothing_that_a_seat_is_given_shows_that_another_could_have_bid():
    """Seat 1 has every level card in one deal, and none in the other."""
    own = " ".join(rank + suit for suit in "SH" for rank in "3456789TJQKA") + " 3C"
    levels = "2S 2S 2H 2H 2C 2C 2D 2D"
    able, unable = club(own, levels), club(own, kitty=levels, seed=1)
    for turn in range(103):
        first, second = (table.view(0) for table in (able, unable))
        assert first._move_start.tobytes() == second._move_start.tobytes()
        assert first.moves == second.moves and able.scene(0) == unable.scene(0)
        assert able.render(0) == unable.render(0)
        assert np.array_equal(able.observe(0), unable.observe(0))
        if turn % 4 == 1:
            assert able.action_mask.sum() > 1
        able.play("pass"), unable.play("pass")
    assert able._rows["bid_chances"][0] > unable._rows["bid_chances"][0]


def test_undrawn_cards_are_resampled_and_drawn_ones_keep_their_order():
    table = club("2H 9S 4C", "3D 3C 2S 2S", moves=["bid 2H", *DRAW[:12], "bid 2S 2S", *DRAW[:20]])
    own = table.record()["deal"]["hands"][0].split()
    deals = [table.view(0).table(seed).record()["deal"] for seed in range(30)]
    hands = [[hand.split() for hand in deal["hands"]] for deal in deals]
    assert all(each[0][:9] == own[:9] and each[1][:4].count("2S") == 2 for each in hands)
    assert len({each[0][9] for each in hands}) > 10 and len({each[1][0] for each in hands}) > 5


def test_every_resampled_deal_of_the_reference_deals_replays_to_the_same_view():
    chance = random.Random(0)
    for case in cases("shengji-club"):
        record, seat = case["record"], chance.randrange(4)
        moves = record["moves"][: chance.randrange(len(record["moves"]))]
        view = envs.Table.from_record(record | {"moves": moves}).view(seat)
        again = envs.Table.from_record(view.table(seed=1).record()).view(seat)
        assert again.moves == view.moves and np.array_equal(again.history, view.history)


def test_the_history_has_the_own_draws_the_kitty_and_a_throw_as_tried_and_as_led():
    kitty = "3C 4C 5C 6C 7C 8C 9C TC"
    table = club("2H 6S QS QS AS", "KS", kitty=kitty, moves=["bid 2H", *DRAW, *DRAW[:3]])
    table.play(f"bury {kitty}")
    table.play("AS QS QS 6S")
    banker, other = table.view(0), table.view(1)
    assert banker.moves[:3] == [(0, "draw 2H"), (0, "bid 2H"), (1, "pass")]
    assert other.moves[:3] == [(0, "bid 2H"), (1, "draw KS"), (1, "pass")]
    assert banker.moves[-2:] == [(0, f"bury {kitty}"), (0, "6S QS QS AS -> 6S")]
    assert other.moves[-2:] == [(0, "bury ?"), (0, "6S QS QS AS -> 6S")]
    kinds = [np.bincount(GAME.history.split(view.history)["kind"]) for view in (banker, other)]
    assert kinds[0].tolist() == [0, 25, 103, 1, 0, 8, 8, 4, 1]
    assert kinds[1].tolist() == [0, 25, 103, 1, 0, 1, 1, 4, 1]


def test_the_logs_say_at_which_card_bids_are_made_only_under_rules_that_draw():
    moves = [*DRAW[:5], "bid 2S", *DRAW[:3], "bid 2S 2S", *DRAW[:90], "bid BJ BJ"]
    samples = GAME.statistics(finished(club("BJ BJ", "3S 2S 2S", "RJ", "RJ", moves=moves))._rows)
    assert samples["bid_card"].tolist() == [2, 3, 25] and samples["first_bid_card"] == [2]
    assert samples["bid_after_draw"].tolist() == [False, False, True]
    assert samples["reinforced"].all() and samples["overturned"].all()
    assert "bid_card" not in GAME.statistics(finished(envs.Table("shengji", 0))._rows)


def test_the_heuristic_waits_on_a_short_suit_bids_a_long_one_and_reinforces_it():
    heuristic, round_of_passes = agents.load("heuristic", "shengji"), ["pass"] * 4
    assert heuristic.move(club("3S 4C 5D 6S 2H", moves=round_of_passes * 4)) == "pass"
    table = club("3H 4H 5H 2H 2H", moves=round_of_passes * 3)
    assert heuristic.move(table) == "bid 2H"
    for move in ["bid 2H", "pass", "pass", "pass"]:
        table.play(move)
    assert heuristic.move(table) == "bid 2H 2H"


@pytest.mark.parametrize("match", [False, True])
def test_each_newer_option_works_with_every_other_and_with_the_older_ones(match):
    older = ["house", "standard", "standard,decks=1", "house,decks=1,throws=true"]
    mix = [
        GAME.rulebook.resolve(base) | dict(zip(NEWER, values, strict=True))
        for base in older
        for values in product(*CHOICES)
    ]
    batch = envs.Batch("shengji", len(mix), 0, mix, match=match)
    heuristic, step = agents.load("heuristic", "shengji"), batch.reset()
    for turn in range(330):
        assert (step.observation >= 0).all() and (step.observation <= GAME.observation.high).all()
        if turn % 30 == 7:
            observation, mask = batch.worlds(1, turn).look()
            assert np.array_equal(observation, step.observation)
            assert np.array_equal(mask, step.action_mask)
            assert (batch.history()[0] <= GAME.history.high).all()
            assert (batch.hidden() <= GAME.hidden.high).all()
        actions = heuristic.act(step.observation, step.action_mask)
        step = batch.step(np.where((np.arange(len(mix)) + turn) % 3, actions, batch.sample()))
    for row in range(0, len(mix), 9):
        table = batch.table(row)
        assert envs.Table.from_record(table.record()).record() == table.record()


def waits(observation, action_mask):
    """The heuristic, but for bidding no sooner than with a whole hand."""
    seen = GAME.observation.split(observation)
    actions = agents.load("heuristic", "shengji").act(observation, action_mask)
    return np.where(seen["phase"][..., 0] & (seen["cards_left"][..., 0] < 25), PASS, actions)


def test_skills_measure_the_timing_of_bids_by_swapping_only_turns_in_the_draw():
    measured = arena.skills("shengji", waits, 40, rules="club", progress=None)
    worth = measured.query("measure == 'over heuristic'").set_index("skill")["mean"]
    assert worth["bid timing"] != 0 == worth["burying"]
    assert worth["bid timing"] == worth["bidding"]  # nothing else differs from the heuristic
    older = arena.skills("shengji", "heuristic", 2, rules="standard", progress=None)
    assert set(older["skill"]) == {"bidding", "burying"}


def test_insights_show_when_bids_are_made():
    timing = insights.bid_timing([waits], 60).table.set_index("x")["mean"]
    assert not timing[timing.index < 25].any() and timing[25] > 0.3
    rate = insights.bid_rate(["heuristic"], 200, "club").table
    assert rate["mean"].iloc[0] < rate["mean"].iloc[-1]
    with pytest.raises(envs.InputError, match="only with the option live_bids"):
        insights.bid_timing(rules="standard")
