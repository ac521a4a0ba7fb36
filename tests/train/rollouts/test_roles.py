"""Who makes each decision in training: `opponent`, `partner`, `phases`, `others` and `repeats`."""

import numpy as np
import pytest
import torch
from support.run_folders import tiny

from paizhuo import envs
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState


def play_of(*settings):
    return RunState(tiny(*settings), Ranks(torch.device("cpu"))).algorithm.play


def whole_deals(play):
    """The games, seats, phases and returns of the decisions that the network is asked for."""
    asked, random = [], np.random.default_rng(0)

    def decide(rows, position):
        seen = play.batch.game.observation.records(position.decisions.observation)
        asked.append((rows, position.seat, seen["phase"].argmax(1)))
        return random.integers(position.decisions.counts), None

    _, returns = play.turns_to_the_end(random, decide)
    return *map(np.concatenate, zip(*asked, strict=True)), returns


def seats_by_game(rows, seats):
    return [tuple(np.unique(seats[rows == row])) for row in np.unique(rows)]


def test_the_network_has_one_seat_of_each_team_beside_a_partner_and_one_in_all_with_an_opponent():
    rows, seats, *_ = whole_deals(play_of("shengji", "partner=heuristic", "games=8"))
    assert set(seats_by_game(rows, seats)) == {(0, 1), (2, 3)}
    play = play_of("shengji", "partner=heuristic", "opponent=random", "games=8")
    rows, seats, *_ = whole_deals(play)
    assert sorted(seats_by_game(rows, seats)) == [(0,), (0,), (1,), (1,), (2,), (2,), (3,), (3,)]


def test_each_frozen_agent_makes_its_own_decisions_and_the_network_only_its_phases(monkeypatch):
    names = ["opponent=random", "partner=rollout@8", "others=heuristic"]
    play, made = play_of("shengji", 'phases=["bury"]', "games=1", *names), {}
    for role, agent in play.frozen.items():

        def sample(inputs, role=role):
            phase = inputs.game.observation.records(inputs.observation)["phase"].argmax(1)
            made.setdefault(role, set()).add((play.batch.seats([0])[0], phase[0]))
            return inputs.game.actions - 1 - inputs.action_mask[:, ::-1].argmax(1)

        monkeypatch.setattr(agent, "sample", sample)
    _, seats, phases, _ = whole_deals(play)
    assert set(seats) == {2} and set(phases) == {1}
    seated = {role: {seat for seat, _ in each} for role, each in made.items()}
    assert seated == {"opponent": {1, 3}, "partner": {0}, "others": {2}}
    assert (2, 1) not in made["others"]


@pytest.mark.parametrize("shards", [1, 3])
def test_repeats_stay_on_one_deal_and_their_returns_are_over_each_other(shards):
    settings = ['phases=["bet"]', "others=random", "opponent=random", "repeats=4", "games=32"]
    play = play_of("gelin", *settings, 'rules=["house", "mini,betting=true"]')
    for shard in play.split(shards) * 3:
        shard.prepare(np.random.default_rng())
        seen = shard.position().decisions.observation
        assert set(np.unique(seen, axis=0, return_counts=True)[1]) <= {4, 8}
        numbers = play.batch.numbers()
        rows, _, _, returns = whole_deals(shard)
        games, first = np.unique(rows, return_index=True)
        assert np.bincount(numbers[games], returns[first, 0]) == pytest.approx(0, abs=1e-4)
        assert returns.any()


def test_repeats_come_together_again_after_a_frozen_agent_has_parted_them(monkeypatch):
    play = play_of("banzipao", 'phases=["call"]', "others=random", "repeats=4", "games=16")
    # Without keys it draws by itself, and each solo leaves the network out of a deal.
    with monkeypatch.context() as unkeyed:
        unkeyed.setattr(play, "_luck", lambda rows: None)
        whole_deals(play)
    assert np.ptp(play.batch.numbers().reshape(4, 4), axis=1).any()
    whole_deals(play)  # some games' deals were begun without the keys
    numbers = []

    def decide(rows, position):
        numbers.append(play.batch.numbers().reshape(4, 4))
        return np.zeros(len(rows), np.int64), None

    play.turns_to_the_end(np.random.default_rng(0), decide)
    assert not np.ptp(numbers[0], axis=1).any()


def test_a_phase_that_never_comes_is_an_error_and_not_a_hang():
    play = play_of("gelin", 'phases=["bet"]', "others=random", "rules.betting=false")
    with pytest.raises(envs.InputError, match=r"betting=false.* no decision"):
        play.prepare(np.random.default_rng(0))


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        (["banzipao", "partner=heuristic"], "no fixed partners.*who sides with whom"),
        (["shengji", 'phases=["bury"]'], "go together"),
        (["shengji", "others=best"], "go together"),
        (["shengji", 'phases=["burry"]', "others=best"], "did you mean 'bury'"),
        (["shengji", 'phases=["bid", "bury", "lead", "follow"]', "others=best"], "leaves none"),
        (["shengji", "repeats=3"], "multiple of 3"),
        (["shengji", "repeats=4", "ppo.gae_lambda=0.5"], "no critic"),
        (["shengji-imitate", "repeats=4"], "takes no repeats"),
        (["shengji-sb3", "partner=random"], "games of its own"),
        (["gelin-mini-network", 'phases=["hide"]', "others=random"], "whole tree"),
        (["gelin", "algorithm=guide", "start_from=best", "repeats=2"], "takes no repeats"),
    ],
)
def test_a_key_without_a_meaning_is_refused(settings, reason):
    with pytest.raises(envs.InputError, match=reason):
        tiny(*settings)
