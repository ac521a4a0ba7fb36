"""No object of a user's serves two seats of a deal, so none can carry a hand across the table."""

import copy
import functools
import pickle
import random
import threading

import gymnasium
import numpy as np
import pytest
import torch

from paizhuo import agents, arena, envs
from paizhuo.agents import models
from paizhuo.agents.custom.copies import own_copy
from paizhuo.agents.neural.search_heads import HeadSettings
from paizhuo.agents.weights import files
from paizhuo.arena import insights
from paizhuo.arena.play.deals import DealSet
from paizhuo.arena.play.games import play_out
from paizhuo.envs.core.turns import take_turn

GAME = envs.get_game("gelin")
CALLS = []
"""For each call: how much its memory held, and whether that had the other side's hand."""


@pytest.fixture(autouse=True)
def no_earlier_calls():
    CALLS.clear()


def remember(memory, observation, mask):
    """Early in a deal, a seat's `unseen` cards are just the hand that the other was dealt."""
    seen = GAME.observation.split(observation)
    CALLS.append((len(memory), any(each.tobytes() in memory for each in seen["unseen"])))
    memory += [each.tobytes() for each in seen["hand"] if each.sum() == 12]
    return mask.argmax(axis=1)


class Remembers:
    def __init__(self):
        self.memory, self.lock = [], threading.Lock()

    def __call__(self, observation, mask):
        return remember(self.memory, observation, mask)


class Client(Remembers):
    def close(self): ...

    def ask(self, observation, mask):
        return self(observation, mask)


class Refuses(Remembers):
    def __getstate__(self):
        raise TypeError("not to be pickled")


def closure():
    memory = []
    return lambda observation, mask: remember(memory, observation, mask)


def with_a_default():
    return lambda observation, mask, memory=[]: remember(memory, observation, mask)


class Chooses(agents.Agent):
    def __init__(self):
        super().__init__("mine", GAME)
        self.memory = []

    def choose(self, observation, mask):
        return remember(self.memory, observation, mask)


class Acts(Chooses):
    def act(self, observation, action_mask):
        return remember(self.memory, observation, action_mask)


class Moves(Chooses):
    def move(self, table):
        return table.step(self.choose(*(each[None] for each in table.look()))[0])


class Recalls(models.Model):
    def __init__(self, game=GAME):
        super().__init__(game)
        self.memory = []

    def forward(self, inputs):
        remember(self.memory, inputs.raw.observation, inputs.action_mask.numpy())
        return torch.zeros(len(inputs), self.game.actions)


POLICIES = {
    "object": Remembers,
    "method": lambda: Client().ask,
    "refusing": Refuses,
    "closure": closure,
    "default": with_a_default,
    "partial": lambda: functools.partial(remember, []),
    "choose": Chooses,
    "act": Acts,
    "move": Moves,
    "model": Recalls,
}


def at_a_table(policy, _):
    agent, table = agents.load(policy, "gelin"), envs.Table("gelin", 0)
    while not table.over:
        table.play(agent.move(table))


def by_turns(policy, _):
    agent, table = agents.load(policy, "gelin"), envs.Table("gelin", 0)
    while not table.over:
        take_turn(table, agent)


def in_gymnasium(policy, _):
    for seat in range(2):  # the same deal, from both sides
        env = gymnasium.make("paizhuo/gelin-v0", opponent=policy, seat=seat).unwrapped
        env.reset(seed=0)
        while not env.table.over:
            env.step(env.action_masks().argmax())


def in_vector_gymnasium(policy, _):
    for seat in range(2):
        env = gymnasium.make_vec("paizhuo/gelin-v0", 2, opponent=policy, seat=seat)
        _, info = env.reset(seed=0)
        for _ in range(3):
            info = env.step(info["action_mask"].argmax(1))[-1]


PLACES = {
    "compare": lambda policy, _: arena.compare("gelin", policy, "random", 3),
    "tournament": lambda policy, _: arena.tournament(
        "gelin", [policy, "random", "heuristic"], 2, progress=None
    ),
    "skills": lambda policy, _: arena.skills("gelin", policy, 2, progress=None),
    "record": lambda policy, folder: arena.record("gelin", policy, folder / "deals.jsonl", 2),
    "insights": lambda policy, _: insights.stab_mix([policy], 20),
    "table": at_a_table,
    "turns": by_turns,
    "gymnasium": in_gymnasium,
    "vector": in_vector_gymnasium,
}
CASES = [("compare", kind) for kind in POLICIES] + [(place, "object") for place in PLACES][1:]


@pytest.mark.parametrize(("place", "kind"), CASES)
def test_a_policy_remembers_its_own_seat_and_no_other(place, kind, tmp_path):
    PLACES[place](POLICIES[kind](), tmp_path)
    held, leaks = zip(*CALLS, strict=True)
    assert max(held) > 0 and not any(leaks)


def test_so_does_a_users_model_that_is_loaded_from_its_weights_or_searched_with(tmp_path):
    agent = agents.load(f"{__name__}:Recalls", "gelin")
    agent.network.add_heads(HeadSettings(depth=0, critic_width=8, critic_reads_policy=False))
    (path := tmp_path / "recalls.safetensors").write_bytes(files.serialise(agent))
    at_a_table(path, None)
    held, leaks = zip(*CALLS, strict=True)
    assert max(held) > 0 and not any(leaks)
    search = agents.load(f"search@8={path}", "gelin")
    CALLS.clear()
    search.move(envs.Table("gelin", 0))
    assert CALLS[-1][0] > 0 and not search.base.network.model.memory


def test_that_check_finds_a_memory_that_seats_share():
    shared, table = Remembers(), envs.Table("gelin", 0)
    while not table.over:
        table.step(shared(*(each[None] for each in table.look()))[0])
    assert any(leak for _, leak in CALLS)


def test_imagined_deals_have_copies_of_their_own():
    agent, table = agents.load(original := Remembers(), "gelin"), envs.Table("gelin", 0)
    agent.sample(agents.Inputs.of_worlds(table.view().worlds(2, 0)))
    agent.move(table)
    assert CALLS[-1] == (0, False) and not original.memory


class Versioned:
    """Notes its version, and how many calls this copy has had."""

    def __init__(self):
        self.version, self.calls = 0, 0

    def __call__(self, observation, mask):
        self.calls += 1
        CALLS.append((self.version, self.calls))
        return mask.argmax(axis=1)


def test_a_change_to_an_opponent_reaches_later_episodes_and_not_those_under_way():
    opponent = Versioned()
    env = gymnasium.make_vec("paizhuo/gelin-v0", 1, opponent=opponent, seat=0)
    _, info = env.reset(seed=0)
    CALLS.clear()
    first_episode = 0
    while env.batch.number(0) < 2:
        info = env.step(info["action_mask"].argmax(1))[-1]
        opponent.version = 1
        first_episode = len(CALLS) if env.batch.number(0) == 0 else first_episode
    assert {version for version, _ in CALLS[:first_episode]} == {0} and first_episode > 5
    assert CALLS[-1][0] == 1 and CALLS[-1][1] > 5


def test_an_environment_is_copied_with_its_opponents_memories():
    env = gymnasium.make("paizhuo/gelin-v0", opponent=Versioned(), seat=1).unwrapped
    env.reset(seed=0)
    while not CALLS:
        env.step(env.action_masks().argmax())
    before = CALLS[-1][1]
    for each in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env):
        CALLS.clear()
        while not CALLS:
            each.step(each.action_masks().argmax())
        assert CALLS[0][1] == before + 1


def test_a_copy_shares_weights_and_what_cannot_be_copied_and_nothing_else(tmp_path):
    missing, notes, held = object(), [], {"client": gymnasium.Env(), "seen": np.zeros(1)}

    def note(what=missing):
        notes.append(what is missing)
        return notes

    with (tmp_path / "log").open("w") as log:
        parts = [torch.nn.Linear(1, 1), log, held, (each for each in "a"), np, note, notes]
        twin = own_copy(parts, 0)
    assert twin[0] is not parts[0] and twin[0].weight is parts[0].weight
    assert all(twin[place] is parts[place] for place in (1, 3, 4))
    assert twin[2]["client"] is parts[2]["client"] and twin[2]["seen"] is not parts[2]["seen"]
    assert twin[5]() is twin[6] and (twin[6], notes) == ([True], [])


@pytest.mark.parametrize(
    ("make", "draw"),
    [
        (np.random.default_rng, lambda it: it.random()),
        (np.random.RandomState, lambda it: it.rand()),
        (random.Random, lambda it: it.random()),
        (lambda seed: torch.Generator().manual_seed(seed), lambda it: torch.rand(1, generator=it)),
    ],
)
def test_copies_of_a_generator_draw_by_its_seed_and_theirs(make, draw):
    first, again, *others = (
        float(draw(own_copy(make(own), seed))) for own, seed in [(1, 5), (1, 5), (1, 6), (2, 5)]
    )
    assert first == again and first not in others


class Even(agents.Agent):
    def weigh(self, observation, mask):
        return mask / mask.sum(axis=1, keepdims=True)


def test_draws_do_not_depend_on_when_copies_were_renewed_so_a_run_resumes_alike():
    old, batch = agents.load(Even("even", GAME), "gelin"), envs.Batch("gelin", 16, 0)
    step, rows = batch.reset(), np.arange(16)
    old.sample(agents.Inputs.of_batch(batch, rows, step))
    batch.abandon(rows[::2])
    inputs = agents.Inputs.of_batch(batch, rows, batch.look())
    old.reseed(1)
    new = agents.load(Even("even", GAME), "gelin", seed=1)
    assert np.array_equal(old.sample(inputs), new.sample(inputs))


class Draws(agents.Agent):
    def choose(self, observation, mask):
        return (mask * (1 + self.random.random(mask.shape))).argmax(axis=1)


def drawing_closure():
    chance = np.random.default_rng(7)
    return lambda _, mask: (mask * (1 + chance.random(mask.shape))).argmax(axis=1)


class DrawingPlayer(agents.Player):
    def __init__(self):
        self.chance = random.Random(7)

    def play(self, view):
        return self.chance.choice(list(view.legal_moves()))


@pytest.mark.parametrize("policy", [Draws("mine", GAME), drawing_closure(), DrawingPlayer()])
def test_a_policy_that_draws_gives_one_figure_in_any_order_of_its_blocks(policy):
    """Each worker begins with the policy as it was sent, and plays some of the blocks."""
    deals = DealSet("gelin", {}, 6, 0, "tuning", False)
    heuristic, agent = agents.load("heuristic", "gelin"), agents.load(policy, "gelin", seed=0)

    def actions(first):
        played = play_out(deals.batch(range(first, first + 3)), [agent, heuristic])
        return [each.tolist() for each in played.actions]

    early, late = actions(0), actions(3)
    agent.reseed(9)
    assert (actions(3), actions(0)) == (late, early)
