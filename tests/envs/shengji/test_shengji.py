"""Shengji beyond the reference deals: what is hidden, what is deduced, results and matches."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from support import cases, fields, finished, legal_moves, random_walk
from support.stacking import hands_of, shengji, shengji_deal

from paizhuo import agents, envs
from paizhuo.envs.shengji.rules import piles
from paizhuo.envs.shengji.rules.scoring import bankers_return
from paizhuo.envs.shengji.text.card_names import rising_names

LEVELS = "23456789TJQKA"
CHECKED_FIELDS = ("phase", "hand", "picked", "unseen", "kitty", "may_hold", "shown", "cards_left")
OPTIONS = ("must_trump", "bury_points", "throws", "mixed_jokers")


@pytest.mark.parametrize(
    ("decks", "results"),
    [
        (2, {0: 3, 5: 2, 35: 2, 40: 1, 75: 1, 80: -1, 115: -1, 120: -2, 160: -3, 240: -5}),
        (1, {0: 3, 5: 2, 15: 2, 20: 1, 35: 1, 40: -1, 55: -1, 60: -2}),
    ],
)
def test_the_level_table(decks, results):
    assert {points: bankers_return(points, decks) for points in results} == results


@pytest.mark.parametrize("decks", [1, 2])
def test_every_combination_of_options_conserves_cards_and_deduces_only_truths(decks):
    switches = product((False, True), repeat=len(OPTIONS))
    mix = [dict(zip(OPTIONS, values, strict=True), decks=decks) for values in switches]
    batch = envs.Batch("shengji", size := 64 * len(mix), 0, mix)
    heuristic, step = agents.load("heuristic", "shengji"), batch.reset()
    for turn in range(300):
        seen = batch.game.observation.split(step.observation)
        truth = batch.game.hidden.split(batch.hidden())
        from_anchor = step.seat[:, None] + np.arange(1, 4) - truth["anchor"].argmax(axis=1)[:, None]
        live = seen["phase"][:, 0] == 0  # while bidding, the two are in different slots
        hands = np.take_along_axis(truth["hands"], from_anchor[:, :, None] % 4, axis=1)[live]
        seen = {name: seen[name][live] for name in CHECKED_FIELDS}
        kitty = truth["kitty"][live] * (1 - seen["phase"][:, 1:2])  # not the picks for it
        assert np.array_equal(seen["unseen"], hands.sum(axis=1) + kitty - seen["kitty"])
        assert (seen["hand"] + seen["picked"] + hands.sum(axis=1) + kitty <= decks).all()
        assert (hands <= seen["may_hold"]).all()
        assert (seen["shown"] <= hands + kitty[:, None]).all()
        assert np.array_equal(seen["cards_left"][:, 1:], hands.sum(axis=2))
        actions = heuristic.act(step.observation, step.action_mask)
        step = batch.step(np.where((np.arange(size) + turn) % 3, actions, batch.sample()))


def test_picks_and_the_burial_are_hidden_and_a_burial_is_always_eight_steps():
    for seed in range(8):
        table, steps, before = envs.Table("shengji", seed, rules="standard"), 0, None
        for _ in random_walk(table, seed):
            others = [
                (table.observe(s).tobytes(), table.render(s)) for s in range(4) if s != table.seat
            ]
            if before and table.last_move is None:  # the step was a pick
                assert others == before
            before = others
            steps += table.phase == "bury"
        assert steps in (0, 8)
    assert "seat 0: bury 8 cards" == shengji("").narrate(1) != shengji("").narrate(0)


def test_play_replaces_cards_already_picked():
    table = shengji("3S AS")
    table.step(np.flatnonzero(table.action_mask)[0])
    assert table.record() == shengji("3S AS").record()
    assert "picked: " in table.render(0) and "picked" not in table.render(1)
    assert table.view(0).render() == table.render(0)
    table.play("AS")
    assert table.record()["moves"][-1] == "AS"


def test_the_observation_does_not_depend_on_which_suit_is_trumps():
    deal = shengji_deal(["2H", "", "", ""])
    swapped = deal | {
        "hands": [hand.translate(str.maketrans("HCD", "DHC")) for hand in deal["hands"]],
        "kitty": deal["kitty"].translate(str.maketrans("HCD", "DHC")),
    }
    seen = []
    for each, bid in ((deal, "bid 2H"), (swapped, "bid 2D")):
        table = envs.Table("shengji", deal=each)
        for move in (bid, "pass", "pass", "pass"):
            table.play(move)
        seen.append(fields(table, 0))
    differing = {name for name in seen[0] if not np.array_equal(seen[0][name], seen[1][name])}
    assert differing == {"trump", "bids"}


@pytest.mark.parametrize(
    ("hands", "moves", "obligation"),
    [
        (["AS AS", "3S 3S 4S 6S"], ["AS AS", "4S 6S"], "must include a pair of spades: .*3S 3S"),
        (
            ["AS AS KS KS", "3S 3S 4S 4S 9S 9S"],
            ["AS AS KS KS", "3S 3S 9S 9S"],
            "tractor of 2 pairs",
        ),
        (["AS", "3S 3C"], ["AS", "3C"], "spades were led, and must be followed"),
        (["AS AS", "3S"], ["AS AS", "3S"], "followed with 2 cards, not 1"),
        (["AS AC"], ["AS AC"], "all of one suit"),
    ],
)
def test_a_refusal_names_the_obligation(hands, moves, obligation):
    table = shengji(*hands, moves=moves[:-1])
    with pytest.raises(envs.IllegalMove, match=obligation):
        table.play(moves[-1])


def dealt_again(table, world):
    """The record of a table, with the world's hidden cards in place of its own."""
    s, record = world._rows[0], table.record()

    def names(*stored):
        return Counter(name for each in stored for name in rising_names(s, piles.load(each)))

    hands = [names(s.hands[seat], *s.plays[:, seat]) for seat in range(4)]
    kitty = names(s.kitty)
    # The banker was dealt its bids, and any eight of its other cards may have been the kitty.
    banker = hands[s.banker] + kitty
    bids = Counter()
    for turn, move in enumerate(record["moves"]):
        if move.startswith("bid") and (s.dealer + turn) % 4 == s.banker:
            bids |= Counter(move.split()[1:])
    picked_up = Counter(list((banker - bids).elements())[: kitty.total()])
    hands[s.banker] = banker - picked_up
    deal = {
        "hands": [" ".join(hand.elements()) for hand in hands],
        "kitty": " ".join(picked_up.elements()),
    }
    burial = "bury " + " ".join(kitty.elements())
    moves = [burial if move.startswith("bury") else move for move in record["moves"]]
    return record | {"deal": record["deal"] | deal, "moves": moves}


def test_every_resampled_world_could_have_led_to_the_same_history():
    records = [case["record"] for case in cases("shengji")[::2]]
    for seed, rules in product(range(6), ("house", "standard")):
        records.append(finished(envs.Table("shengji", seed, rules=rules), seed).record())
    checked = 0
    for record in records:
        tables = [each for each in envs.Table.replay(record) if each.phase in ("lead", "follow")]
        for step, table in list(enumerate(tables[:-1]))[1::9]:
            seat = step % 4
            again = envs.Table.from_record(dealt_again(table, table.resample(seat, step)))
            assert np.array_equal(again.observe(seat), table.observe(seat))
            checked += 1
    assert checked > 300


def test_a_failed_throw_puts_the_tractor_that_beat_it_in_some_hand():
    throw = "3S 3S 4S 4S 5S 5S 6S 6S AS"
    table = shengji(throw, "", "9S 9S TS TS JS JS QS QS", moves=[throw])
    assert table.narrate(1).endswith("(the throw fails; 3S 3S 4S 4S 5S 5S 6S 6S is led)")
    holders = set()
    for seed in range(20):
        world = table.resample(0, seed)
        envs.Table.from_record(dealt_again(table, world))
        holders |= {seat for seat, hand in enumerate(hands_of(world)) if hand.count("TS") == 2}
    assert holders == {1, 2, 3}


def test_all_passing_ends_the_deal_but_not_a_match():
    deal, match = envs.Table("shengji", 0), envs.Table("shengji", 0, match=True)
    for _ in range(4):
        deal.play("pass"), match.play("pass")
    assert (deal.over, deal.returns) == (True, [0] * 4)
    first, second = (each["deal"] for each in match.record()["deals"])
    assert not match.over and second["hands"] != first["hands"]
    assert (second["level"], second["banker"]) == ("2", None)


@pytest.mark.parametrize("seed", range(3))
def test_a_match_runs_from_two_to_a_held_ace(seed):
    match, heuristic = envs.Table("shengji", seed, match=True), agents.load("heuristic", "shengji")
    while not match.over:
        match.advance(heuristic.act(*match.look()))
    record, levels, banker, winner = match.record(), [0, 0], None, None
    for played in record["deals"]:
        assert winner is None
        assert played["deal"]["banker"] == banker
        assert played["deal"]["level"] == LEVELS[0 if banker is None else levels[banker % 2]]
        assert banker in (None, played["deal"]["dealer"])
        table = envs.Table.from_record(
            {"format": 1, "game": "shengji", "rules": record["rules"], **played}
        )
        if any(table.returns):
            held = int(fields(table, 0)["banker"].argmax())
            result = int(table.returns[held])
            winner = held % 2 if result > 0 and levels[held % 2] == 12 else None
            banker = (held + (2 if result > 0 else 1)) % 4
            levels[banker % 2] = min(
                levels[banker % 2] + (result if result > 0 else -result - 1), 12
            )
    assert match.returns == [1 if seat % 2 == winner else -1 for seat in range(4)]
    record["deals"][-1]["deal"]["level"] = "3"
    with pytest.raises(envs.InputError, match="next deal is at level A"):
        envs.Table.from_record(record)


def test_single_deals_draw_level_and_banker_unless_pinned():
    def drawn(**rules):
        deals = [envs.Table("shengji", seed, rules=rules).record()["deal"] for seed in range(150)]
        assert all(deal["banker"] in (None, deal["dealer"]) for deal in deals)
        return {deal["level"] for deal in deals}, sum(deal["banker"] is not None for deal in deals)

    levels, with_banker = drawn()
    assert levels == set(LEVELS) and 55 < with_banker < 95
    assert drawn(level=5, banker=True) == ({"5"}, 150)
    assert drawn(level="A", banker=False) == ({"A"}, 0)


@pytest.mark.parametrize(("mixed", "answers"), [(True, ["pass"]), (False, ["pass", "bid RJ RJ"])])
def test_big_jokers_overturn_small_ones_only_without_mixed_jokers(mixed, answers):
    deal = shengji_deal(["BJ BJ", "RJ RJ", "", ""])
    table = envs.Table("shengji", deal=deal, rules={"mixed_jokers": mixed})
    table.play("bid 小王 小王")
    assert legal_moves(table) == answers
