"""What holds for a table of every game."""

import json
import random

import numpy as np
import pytest
from support import (
    MATCH_GAMES,
    cases,
    deals_and_matches,
    every_game,
    every_variant,
    finished,
    random_walk,
)

from paizhuo import envs


def views(table, seat):
    """All that a seat is shown. Texts and pictures are made from the scene alone."""
    mask = table.action_mask.tobytes() if seat == table.seat else None
    return table.observe(seat).tobytes(), mask, table.scene(seat), table.seat, table.phase


@every_variant
def test_action_to_text_to_action_is_the_identity_in_any_card_order(game, rules):
    for seed in range(6):
        by_action, by_text = (envs.Table(game, seed, rules=rules) for _ in range(2))
        for move in finished(by_action, seed).record()["moves"]:
            words = move.split()
            verb = [word for word in words if word.islower()]
            cards = words[len(verb) :]
            random.Random(seed).shuffle(cards)
            by_text.play(", ".join(verb + cards).lower())
        assert by_text.record() == by_action.record()
        assert by_text.state().tobytes() == by_action.state().tobytes()
        assert by_text.returns == by_action.returns


@deals_and_matches
def test_a_record_replays_at_every_whole_move(game, settings):
    table = envs.Table(game, 3, **settings)
    for step, _ in enumerate(random_walk(table)):
        if step % 9 == 0 or table.over:
            record = json.loads(json.dumps(table.record()))
            again = envs.Table.from_record(record)
            assert again.record() == record
            assert (again.over, again.seat, again.returns) == (
                table.over,
                table.seat,
                table.returns,
            )


@every_variant
def test_every_masked_or_strange_action_is_refused_with_a_reason(game, rules):
    table = envs.Table(game, 1, rules=rules)
    for step, _ in enumerate(random_walk(table)):
        if step > 14 and step % 7 and not table.over:
            continue
        before = table.state().tobytes(), table.record()
        masked = np.flatnonzero(~table.action_mask)
        for action in [*masked, -1, table.game.actions, 1.5, None, True, "0", 2**70]:
            with pytest.raises(envs.IllegalMove) as refusal:
                table.step(action)
            assert len(str(refusal.value).rpartition(": ")[2]) > 10
        assert (table.state().tobytes(), table.record()) == before


@every_game
@pytest.mark.parametrize("move", ["", "  ", "hello", "3S 3S 3S", "bid", "call", "stab", None, 3])
def test_nonsense_is_refused_in_every_phase(game, move):
    for table in random_walk(envs.Table(game, 2)):
        with pytest.raises(envs.IllegalMove):
            table.play(move)


@every_variant
def test_no_view_changes_when_hidden_cards_do(game, rules):
    changed = 0
    for seed in range(3):
        for step, table in enumerate(random_walk(envs.Table(game, seed, rules=rules), seed)):
            for seat in range(table.game.seats):
                world = table.resample(seat, step)
                assert views(world, seat) == views(table, seat)
                changed += changed <= 10 and world.render() != table.render()
    assert changed > 10


@every_variant
def test_a_resampled_world_depends_only_on_the_view_and_can_be_played_out(game, rules):
    for step, table in enumerate(random_walk(envs.Table(game, 5, rules=rules))):
        seat = step % table.game.seats
        world, twin = table.resample(seat, 1), table.resample(seat, 2).resample(seat, 1)
        assert (world.scene(), world.state().tobytes()) == (twin.scene(), twin.state().tobytes())
        if step % 10 == 0:
            assert finished(world).returns == finished(twin).returns


@every_game
def test_the_rare_positions_of_the_reference_deals_resample(game):
    for case in cases(game):
        for step, table in enumerate(envs.Table.replay(case["record"])):
            seat = step % table.game.seats
            assert views(table.resample(seat, step), seat) == views(table, seat)
        for seat in range(table.game.seats):
            opening = next(envs.Table.replay(case["record"]))
            assert views(opening.resample(seat, 0), seat) == views(opening, seat)


@pytest.mark.parametrize("game", MATCH_GAMES)
def test_resampling_redraws_a_matchs_later_deals(game):
    table = envs.Table(game, 0, match=True)
    deals = set()
    for world in (table.copy(), table.resample(0, 1), table.resample(0, 2)):
        for _ in random_walk(world):
            if world.render_ended_deal():
                break
        deals.add(world.state().tobytes())
    assert len(deals) == 3


@every_game
def test_a_resampled_table_has_no_record(game):
    with pytest.raises(envs.InputError, match="no record"):
        envs.Table(game, 0).resample(0, 0).record()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: envs.Table("banzipoa"), "did you mean 'banzipao'"),
        (lambda: envs.Table("banzipao", rules={"two_bomb": True}), "did you mean 'two_bombs'"),
        (lambda: envs.Table("shengji", rules="standrad"), "did you mean 'standard'"),
        (lambda: envs.Table("shengji", rules={"decks": 3}), "one of 1, 2"),
        (lambda: envs.Table("shengji", rules={"decks": True}), "one of 1, 2"),
        (lambda: envs.Table("shengji", rules={"level": "5"}, match=True), "decides its own level"),
        (lambda: envs.Table("banzipao", match=True), "no matches"),
        (lambda: envs.Table("gelin", max_deals=3), "needs match=True"),
        (lambda: envs.Table("gelin", seed=-1), "seed must be"),
        (lambda: envs.Table("gelin", stream="test"), "unknown stream"),
        (lambda: envs.Table("gelin").observe(2), "seat must be"),
        (lambda: envs.Table("gelin").observe(-1), "seat must be"),
        (lambda: envs.Table("gelin").resample(2, 0), "seat must be"),
        (lambda: envs.Batch("gelin", size=0), "size must be"),
        (lambda: envs.Batch("gelin", 2).sample(), "reset"),
    ],
)
def test_bad_arguments_are_named(make, message):
    with pytest.raises(envs.InputError, match=message):
        make()


@pytest.mark.parametrize("game", ["banzipao", "shengji"])
def test_a_missing_or_doubled_card_is_named(game):
    deal = envs.Table(game, 0).record()["deal"]
    lost, *kept = deal["hands"][0].split()
    other = next(card for card in deal["hands"][1].split() if card != lost)
    deal["hands"][0] = " ".join(kept)
    with pytest.raises(envs.InputError, match=f"missing {lost}; hand 0 has {len(kept)} cards"):
        envs.Table(game, deal=deal)
    deal["hands"][0] += f" {other}"
    with pytest.raises(envs.InputError, match=f"{other} is dealt .*; missing {lost}"):
        envs.Table(game, deal=deal)


@every_game
@pytest.mark.parametrize("wrong", [None, 7, -1, "x", [], ["x"] * 4, [None] * 2, {}, 1.5])
def test_any_wrong_part_of_a_record_is_a_clear_error(game, wrong):
    record = finished(envs.Table(game, 0)).record()
    broken = [record | {key: wrong} for key in record]
    broken += [record | {"deal": record["deal"] | {key: wrong}} for key in record["deal"]]
    refused = 0
    for each in [wrong, *broken]:
        try:
            envs.Table.from_record(each)
        except envs.InputError:
            refused += 1
    assert refused >= len(broken) - 1  # a few of these are right: no moves, or level 7


def test_a_record_names_its_first_bad_move():
    record = finished(envs.Table("banzipao", 0)).record()
    record["moves"][3] = "claim"
    with pytest.raises(envs.IllegalMove, match=r"move 4: seat . cannot play 'claim'"):
        envs.Table.from_record(record)
