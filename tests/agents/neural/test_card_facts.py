"""The games' card layouts agree with their rules, and the facts with a plain count."""

import hashlib

import numpy as np
import pytest
import torch
from support.networks import midgame

from paizhuo import envs
from paizhuo.agents import knowledge, models
from paizhuo.agents.neural.cards.plan import Plan, plan_of
from paizhuo.agents.neural.decisions import Decisions
from paizhuo.agents.neural.features import describer
from paizhuo.agents.neural.model_inputs import ModelInputs, Scales
from paizhuo.envs.banzipao.rules.state import PLAY
from paizhuo.envs.gelin.rules.state import KING

GAMES = ["banzipao", "shengji", "gelin"]


def read(game, observation, mask):
    """The facts, and those of the legal actions and of the places as records."""
    raw, plan = Decisions.bare(observation, mask), plan_of(game)
    facts = models.CardReader(game)(ModelInputs(raw, Scales(game), frozenset()))
    actions = facts.actions.numpy().view(plan.action_dtype)[: len(raw.actions), 0]
    return facts, actions, facts.places.numpy().view(plan.place_dtype)[:, 0]


def random_play(name, rules=None, steps=60):
    """Each step's batch, its decisions, and the actions about to be taken."""
    batch = envs.Batch(name, 16, 3, rules)
    step = batch.reset()
    for _ in range(steps):
        actions = batch.sample()
        yield batch, step, actions
        step = batch.step(actions)


def with_only(game, actions):
    return np.eye(game.actions, dtype=bool)[actions]


@pytest.mark.parametrize("name", GAMES)
def test_a_legal_action_uses_cards_that_the_hand_holds(name):
    used = 0
    for batch, step, _ in random_play(name):
        rows, actions = step.action_mask.nonzero()
        if name == "banzipao":  # a call names a card that the hand lacks
            rows, actions = rows[actions >= PLAY], actions[actions >= PLAY]
        uses = knowledge.knowledge_of(batch.game).cards.uses[actions]
        assert (uses <= batch.game.observation.split(step.observation)["hand"][rows]).all()
        used += uses.sum()
    assert used > 1000


def test_the_hand_that_a_banzipao_play_leaves_is_the_one_that_the_seat_then_holds():
    table, checked = envs.Table("banzipao", seed=4), 0
    random = np.random.default_rng(0)
    while not table.over:
        view, seat = table.view(), table.seat
        action = random.choice(np.flatnonzero(view.action_mask))
        _, (facts,), _ = read(table.game, view.observation[None], with_only(table.game, [action]))
        table.step(action)
        if action >= PLAY:
            hand = table.game.observation.split(table.view(seat).observation)["hand"]
            assert facts["left"].sum(0).tolist() == np.minimum(hand, 3).tolist()
            checked += 1
    assert checked > 3


def test_a_green_poker_card_brings_its_line_to_the_total_that_the_facts_say():
    checked = 0
    for seed in range(6):
        table, random = envs.Table("gelin", seed=seed), np.random.default_rng(seed)
        game = table.game
        while (legal := np.flatnonzero(table.view().action_mask[:KING])).size:
            view, seat, action = table.view(), table.seat, random.choice(legal)
            facts, (before,), _ = read(game, view.observation[None], with_only(game, [action]))
            table.step(action)
            *_, places = read(game, table.view(seat).observation[None], with_only(game, [action]))
            after = places[int(facts.action_places[0])]
            for line in (0, 2):  # the own one, and the one that faces it
                if before["total"][line].any():
                    assert before["total"][line].tolist() == after["total"][line].tolist()
                    checked += 1
    assert checked > 100


@pytest.mark.parametrize("rules", ["house", "club"])
def test_shengji_facts_count_the_unseen_cards_that_beat_a_card_as_the_features_do(rules):
    unseen, checked = 2, 0
    for batch, step, _ in random_play("shengji", rules, steps=170):
        game, raw = batch.game, Decisions.bare(step.observation, step.action_mask)
        features = describer(game).layout.split(describer(game).features(raw, 1))
        actions = read(game, step.observation, step.action_mask)[1]
        picks = (raw.actions < 54) & (features["higher"] < 12)
        above = np.rint((2 * actions["above"][picks, unseen]) ** 2)
        assert above.tolist() == features["higher"][picks].tolist()
        assert np.rint(2 * actions["value"][picks]).tolist() == features["points"][picks].tolist()
        checked += picks.sum()
    assert checked > 1000


def test_the_model_sees_no_difference_between_two_plain_suits():
    batch, inputs = midgame("shengji", steps=40)
    game, swapped = batch.game, inputs.observation.copy()
    slots = np.r_[12:24, 0:12, 24:48, 49, 48, 50:54]
    for name, field in game.observation.split(swapped).items():
        if field.shape[-1] == len(slots):
            field[...] = field[..., slots]
        elif name in ("led_suit", "void"):
            field[...] = field[..., [1, 0, 2, 3, 4]]
    model = models.Cards(game)

    def embedding(observation):
        raw = Decisions.bare(observation, inputs.action_mask)._replace(rules=inputs.rules)
        return model(ModelInputs(raw, Scales(game), frozenset()))[1].detach()

    first, second = embedding(inputs.observation), embedding(swapped)
    assert (inputs.observation != swapped).any(1).all()
    assert torch.allclose(first, second, atol=1e-5)
    assert not torch.allclose(first[0], first[1], atol=1e-2)


@pytest.mark.parametrize(
    ("name", "digest"),
    [("banzipao", "d41b538cccc3"), ("shengji", "0d408fe9df83"), ("gelin", "07d47de557e2")],
)
def test_stored_weights_go_on_getting_the_facts_that_they_were_trained_on(name, digest):
    seen = hashlib.sha256()
    for batch, step, _ in random_play(name):
        for tensor in read(batch.game, step.observation, step.action_mask)[0]:
            seen.update(np.rint(tensor.numpy() * 64).astype("<i4").tobytes())
    assert seen.hexdigest()[:12] == digest


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"uses": np.zeros((5, 18))}, "a row for each of its 207 actions"),
        ({"uses": np.tile([1, 0, 1] + [0] * 15, (207, 1))}, "action 0 must use as many copies"),
        ({"table": ["phaze"]}, "phaze"),
        ({"piles": ["hnad"]}, "hnad"),
        ({"piles": ["corners"]}, "shape"),
        ({"suits": [9] * 18}, "suits must be from 0 to 7"),
        ({"ranks": lambda seen: np.full((len(seen), 18), 16)}, "ranks must be from 0 to 15"),
        ({"places": knowledge.Places([0], (), [1] * 207)}, "places must be from -1 to 0"),
    ],
)
def test_a_layout_that_does_not_fit_is_refused_with_the_reason(change, reason):
    game = envs.get_game("gelin")
    with pytest.raises(ValueError, match=reason):
        Plan(game, knowledge.knowledge_of(game).cards._replace(**change))
