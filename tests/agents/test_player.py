"""Policies in cards and whole moves, and subclasses of `Agent`, wherever an agent goes."""

import pickle
from collections import Counter
from itertools import islice

import gymnasium
import numpy as np
import pytest
from support import ROOT, TINY, every_game, finished, python, random_walk

from paizhuo import agents, arena, envs
from paizhuo.app.table.play.session import GameSession
from paizhuo.envs.core.turns import choose_actions
from paizhuo.train import load_config, train


class First(agents.Player):
    def play(self, view):
        return next(view.legal_moves())


class Careful(agents.Player):
    """Fails unless it keeps to one seat of one deal, and the table played just what it said."""

    asked = Counter()  # noqa: RUF012

    def __init__(self, choices=3):
        self.choices, self.seat, self.before, self.said = choices, None, [], None

    def play(self, view):
        moves = view.moves
        if self.said is not None:
            assert view.seat == self.seat and moves[: len(self.before)] == self.before
            made = moves[len(self.before)][1].partition(" -> ")[0]
            assert sorted(made.split()) == sorted(self.said.split())
        legal = list(islice(view.legal_moves(), self.choices))
        self.seat, self.before, self.said = view.seat, moves, legal[len(moves) % len(legal)]
        Careful.asked[self.said.split()[0]] += 1
        return self.said


class Copier(agents.Player):
    def play(self, view):
        return agents.load("heuristic", view.game.name).move(view)


@every_game
def test_a_player_scores_as_the_agent_that_it_copies(game):
    scores = [
        arena.compare(game, each, "random", 2, both_ways=False) for each in (Copier, "heuristic")
    ]
    assert scores[0].mean == scores[1].mean and scores[0].agent == "Copier"


@every_game
def test_each_seat_of_each_game_has_its_own_instance(game):
    template, before = Careful(choices=2), Careful.asked.total()
    arena.compare(game, template, template, 2, both_ways=False)
    assert template.said is None and Careful.asked.total() > before + 40


@every_game
def test_in_the_gymnasium_environments_across_episodes_and_forced_moves(game):
    before = Careful.asked.total()
    vector = gymnasium.make_vec(f"paizhuo/{game}-v0", 2, opponent=Careful, skip_forced=True)
    _, info = vector.reset(seed=0)
    while vector.batch.numbers().min() < 2:
        info = vector.step(info["action_mask"].argmax(1))[-1]
    vector.step(info["action_mask"].argmax(1))
    env = gymnasium.make(f"paizhuo/{game}-v0", opponent=Careful).unwrapped
    for seed in range(2):
        env.reset(seed=seed)
        env.step(env.action_masks().argmax())
        env = pickle.loads(pickle.dumps(env))
        while not env.table.over:
            env.step(env.action_masks().argmax())
    assert Careful.asked.total() > before + 40


class LastSuits(agents.Player):
    said = []  # noqa: RUF012

    def play(self, view):
        move = next(
            each
            for each in view.legal_moves()
            if each != "pass" or view.phase != "play" or not view.action_mask[1:].any()
        )
        if view.phase == "play" and len(move) == 2:
            same = [card for card in view.hand if card[0] == move[0]]
            move = same[-1] if same[-1] != move else same[0]
        self.said.append((view.seat, move))
        return move


def test_banzipao_plays_the_very_suits_that_a_player_names():
    LastSuits.said.clear()
    batch, agent = envs.Batch("banzipao", 1, 0), agents.load(LastSuits, "banzipao")
    step, rows = batch.reset(), np.arange(1)
    for _ in range(30):
        step = batch.step(choose_actions(batch, rows, step, [agent], rows))
    assert batch.named_moves(0, 0) and batch.view(0).moves == LastSuits.said
    events, lengths = batch.history()
    assert np.array_equal(events[0, : lengths[0]], batch.table(0).view().history)
    LastSuits.said.clear()
    played = arena.tournament("banzipao", [LastSuits, "heuristic"], 2, progress=None)
    *_, before, _ = tables = list(envs.Table.replay(played.record("LastSuits", "heuristic", 0)))
    own = [(0, b.last_move) for a, b in zip(tables, tables[1:], strict=False) if a.seat == 0]  # noqa: RUF007
    said = iter(LastSuits.said)
    assert all(move in said for move in own) and not before.over


def test_on_the_ladder_in_skills_and_in_a_match():
    rated = arena.ladder("gelin", Careful, 2, progress=None)
    assert rated.names == ["Careful", "random", "heuristic", "best-0.3", "best"]
    lent = arena.skills("gelin", Copier, 2, progress=None).query("measure != 'over random'")
    assert len(lent) == 6 and not lent["mean"].any()
    assert arena.compare("gelin", First, "heuristic", 2, match=True).mean < 0


def test_as_a_runs_opponent_and_in_its_evaluation(tmp_path):
    name, before = f"{__name__}:Careful", Careful.asked.total()
    settings = [
        "games=4",
        "steps=16",
        "updates=2",
        f"opponent={name}",
        f"evaluation.opponents=['{name}']",
    ]
    train(load_config("gelin", [*TINY, *settings]), tmp_path)
    assert Careful.asked.total() > before + 100


def test_at_the_card_table():
    session = GameSession("shengji", {}, f"{__name__}:Careful", 0, False, 0)
    while not session.frame.over:
        if session.is_my_turn:
            (advice,) = session.hint()
            session.play(advice.move)
        else:
            session.go_on()
    assert len(session.record()["moves"]) > 20


def test_by_name_in_a_game_without_a_history_and_without_torch(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from paizhuo import agents\n"
        "class Bot(agents.Player):\n"
        "    def play(self, view):\n"
        "        return list(view.legal_moves())[len(view.moves) % 2]\n"
    )
    script = (
        f"import sys; sys.path.append({str(ROOT / 'docs')!r}); import kuhn;"
        "from paizhuo import arena;"
        "print(arena.compare('kuhn', 'mine:Bot', 'random', 20).agent, 'torch' in sys.modules)"
    )
    assert python("-c", script, cwd=tmp_path).split() == ["mine:Bot", "False"]


class Failing(agents.Player):
    def __init__(self, answer):
        self.answer = answer

    def play(self, view):
        if len(view.moves) >= 8 and "AS" in view.hand:
            return self.answer()
        return next(view.legal_moves())


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda: "AS AS", "Failing broke a rule: .*named twice"),
        (lambda: 1 / 0, "Failing raised ZeroDivisionError"),
        (lambda: 3, "Failing must return a move as text"),
    ],
)
def test_a_failure_stops_the_run_with_the_record_of_its_own_deal(answer, message):
    def in_gymnasium():
        env = gymnasium.make("paizhuo/banzipao-v0", opponent=Failing(answer)).unwrapped
        for seed in range(9):
            env.reset(seed=seed)
            while not env.table.over:
                env.step(env.action_masks().argmax())

    for run in (lambda: arena.compare("banzipao", Failing(answer), "random", 20), in_gymnasium):
        with pytest.raises(envs.PolicyError, match=message) as caught:
            run()
        view = envs.Table.from_record(caught.value.record).view()
        assert len(view.moves) >= 8 and "AS" in view.hand


def test_what_cannot_be_seated_is_refused_at_once():
    class Silent(agents.Player): ...

    class Idle(agents.Agent): ...

    class Unique(First):
        def __new__(cls, key):
            return super().__new__(cls)

    for spec, message in [
        (Failing, "takes arguments"),
        (Unique(1), "is copied for each seat, and cannot be"),
        (Silent, "must define play"),
        (dict, "must subclass agents.Player"),
        (Idle, "give an instance"),
        (Idle("idle", envs.get_game("gelin")), "must define policy, weigh or choose"),
    ]:
        with pytest.raises(envs.InputError, match=message):
            agents.load(spec, "gelin")


SEARCHERS = [pytest.param(name, marks=pytest.mark.slow) for name in ("rollout@8", "search@8")]


@every_game
@pytest.mark.parametrize("spec", ["random", "heuristic", "best", *SEARCHERS, First])
def test_every_agent_moves_from_a_view_as_from_its_table(game, spec):
    agent = agents.load(spec, game)
    for table in islice(random_walk(envs.Table(game, 1)), 3, 22, 6):
        moves = []
        for position in (table, pickle.loads(pickle.dumps(table.view()))):
            agent.reseed(0)
            moves.append(agent.move(position))
        assert moves[0] == moves[1]


def test_a_view_without_a_move_is_refused():
    table, agent = envs.Table("gelin", 0), agents.load("heuristic", "gelin")
    for position, message in [
        (table.view(1 - table.seat), "is to move"),
        (finished(table.copy()).view(0), "is over"),
        (envs.Table("banzipao", 0).view(), "not banzipao"),
        (table.observe(0), "a view or a table"),
    ]:
        with pytest.raises(envs.InputError, match=message):
            agent.move(position)


HEURISTIC = agents.load("heuristic", "gelin")


class Chooses(agents.Agent):
    def choose(self, observation, mask):
        return mask.argmax(axis=1)


class Moves(Chooses):
    def move(self, table):
        return HEURISTIC.move(table)


class Acts(Chooses):
    def act(self, observation, action_mask):
        return HEURISTIC.act(observation, action_mask)


class GivesProbabilities(Chooses):
    def probabilities(self, observation, action_mask):
        return HEURISTIC.probabilities(observation, action_mask)


class Weighs(agents.Agent):
    def weigh(self, observation, mask):
        return HEURISTIC.probabilities(observation, mask)


class HasPolicy(agents.Agent):
    def policy(self, inputs):
        assert inputs.rules.shape == (len(inputs), 2) and len(inputs.history) == len(inputs)
        return HEURISTIC.probabilities(inputs.observation, inputs.action_mask)


@pytest.mark.parametrize("kind", [Moves, Acts, GivesProbabilities, Weighs, HasPolicy])
def test_whichever_method_a_subclass_defines_is_the_one_that_plays(kind):
    agent, table = kind("mine", HEURISTIC.game), envs.Table("gelin", 1)
    expected = arena.compare("gelin", "heuristic", "random", 6).mean
    assert arena.compare("gelin", agent, "random", 6).mean == expected
    assert arena.compare("gelin", Chooses("mine", agent.game), "random", 6).mean != expected
    assert agent.move(table) == HEURISTIC.move(table)


def test_overrides_that_call_the_base_class_play_as_before():
    class Counting(Chooses):
        calls = Counter()  # noqa: RUF012

        def move(self, table):
            self.calls["move"] += 1
            return super().move(table)

        def act(self, observation, action_mask):
            self.calls["act"] += 1
            return super().act(observation, action_mask)

        def probabilities(self, observation, action_mask):
            self.calls["probabilities"] += 1
            return super().probabilities(observation, action_mask)

    scores = [
        arena.compare("gelin", kind("it", HEURISTIC.game), "random", 3)
        for kind in (Counting, Chooses)
    ]
    assert scores[0].mean == scores[1].mean and len(Counting.calls) == 3


def test_an_override_that_takes_the_history_and_the_rules_is_given_them():
    best = agents.load("best", "shengji")

    class Relays(agents.Agent):
        def act(self, observation, action_mask, history=None, rules=None):
            return best.act(observation, action_mask, history, rules)

    relayed, own = (
        arena.tournament("shengji", {"a": each, "b": "heuristic"}, 2, 0, "standard", progress=None)
        for each in (Relays("it", best.game), best)
    )
    assert relayed.record("a", "b", 1) == own.record("a", "b", 1)


def test_a_subclass_that_moves_is_shown_no_true_hidden_card():
    shown = []

    class Peeks(agents.Agent):
        def move(self, table):
            shown.append(table)
            return next(table.view().legal_moves())

    agent, table = (
        agents.load(Peeks("it", envs.get_game("shengji")), "shengji"),
        envs.Table("shengji", 0),
    )
    for each in (table, table.resample(table.seat, 1)):
        agent.reseed(0)
        agent.move(each)
    assert np.array_equal(shown[0].state(), shown[1].state())
    assert not np.array_equal(shown[0].state(), table.state())
