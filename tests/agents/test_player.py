"""Policies in cards and whole moves, wherever an agent goes."""

import pickle
from collections import Counter
from itertools import islice

import gymnasium
import numpy as np
import pytest
from support import ROOT, TINY, every_game, python

from paizhuo import agents, arena, envs
from paizhuo.app.table.play.session import GameSession
from paizhuo.envs.core.turns import choose_actions
from paizhuo.train import load_config, train


class Copier(agents.Player):
    def play(self, view):
        return agents.load("heuristic", view.game.name).move(view)


@every_game
def test_a_player_scores_as_the_agent_that_it_copies(game):
    scores = [
        arena.compare(game, each, "random", 2, both_ways=False) for each in (Copier, "heuristic")
    ]
    assert scores[0].mean == scores[1].mean and scores[0].agent == "Copier"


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


class First(agents.Player):
    def play(self, view):
        return next(view.legal_moves())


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
    while not session.is_my_turn:
        session.go_on()
    (own,) = session.hint().chances
    session.play(own)
    while not session.frame.over:
        if session.is_my_turn:
            session.play(session.adviser.agent.move(session.live.table))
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
