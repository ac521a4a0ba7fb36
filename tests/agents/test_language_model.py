"""The player that asks a language model, games side by side, and journals."""

import threading

import pytest
from support import random_walk

from paizhuo import agents, arena, envs
from paizhuo.agents.language_model import move_in

MINI = {"rules": "mini", "game": "gelin"}


def first_listed(messages):
    listed = messages[1]["content"].partition("all legal moves: ")[2].splitlines()[0]
    return f"Let me think.\n**Move:** `{listed.split(' | ')[0]}`."


def nonsense(messages):
    return "no idea"


def sometimes(messages):
    return first_listed(messages) if "all legal moves: hide" in messages[1]["content"] else "eh"


def model(function, **settings):
    return agents.LanguageModel(function, retries=0, name="model", **settings)


@pytest.mark.parametrize(
    "answer",
    [
        "hide R1",
        "I have thought about it.\n\n**hide R1**\n",
        "Move: hide R2? No.\nFinal move: hide R1.\nGood luck!",
        "<think>move: king</think>\n```text\nhide R1\n```",
        "走法：\n“hide R1”。",
    ],
)
def test_the_move_is_found_in_an_answer(answer):
    assert move_in(answer) == "hide R1"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_refusal_is_fed_back_in_the_players_language(language):
    view, heard = envs.Table("gelin", 0).view(), []
    legal = next(view.legal_moves())

    def complete(messages):
        heard.append(messages)
        return ["", "hide R99", legal][len(heard) - 1]

    assert agents.LanguageModel(complete, language).play(view) == legal
    assert [len(messages) for messages in heard] == [2, 4, 6]
    system, asked, _, _, said, refusal = heard[-1]
    assert asked == {"role": "user", "content": view.text(language)} and system["role"] == "system"
    assert said == {"role": "assistant", "content": "hide R99"}
    assert "R99" in refusal["content"] and ("not a card" in refusal["content"]) == (
        language == "en"
    )


def test_a_model_that_never_answers_makes_random_legal_moves_and_no_call_for_a_forced_one():
    calls = []
    player = agents.LanguageModel(lambda messages: calls.append(messages) or "?", retries=1)
    tables = (table.copy() for table in random_walk(envs.Table("banzipao", 1), 1))
    forced = next(table for table in tables if table.action_mask.sum() == 1)
    assert player.play(forced.view()) == "pass" and not calls
    table = envs.Table("shengji", 0, rules="club")
    while table.phase != "bury":
        table.play("pass")
    burials = {player.play(table.view()) for _ in range(2)}
    assert len(burials) == 2 and len(calls) == 4 and all(map(table.actions_of, burials))


def test_the_arena_reports_how_often_a_move_was_random():
    players = {"lost": model(nonsense), "sure": model(first_listed), "some": model(sometimes)}
    result = arena.tournament(agents=players, deals=2, **MINI)
    rates = result.ratings.set_index("agent")["fallback_rate"]
    assert (rates["lost"], rates["sure"]) == (1, 0) and 0 < rates["some"] < 1
    assert "100% of moves random" in repr(result) and "lost: 100%" in result.caveats
    pair = arena.compare(agent="random", opponent=model(nonsense), deals=2, **MINI)
    assert (pair.fallback_rate, pair.to_json()["opponent_fallback_rate"]) == (0, 1)
    assert "100% of opponent's moves random" in str(pair)


def test_games_wait_side_by_side_and_end_as_they_would_one_by_one():
    together, waited = threading.Barrier(4, timeout=60), set()

    class Client:
        def __init__(self):
            self.lock = threading.Lock()  # which cannot be copied

        def complete(self, messages):
            if threading.get_ident() not in waited:
                waited.add(threading.get_ident())
                together.wait()
            return sometimes(messages)

    many, one = (
        arena.compare(
            agent=model(function, games_at_once=count), opponent="random", deals=3, **MINI
        )
        for function, count in [(Client().complete, 4), (sometimes, 1)]
    )
    assert many == one and len(waited) == 4


class Metered:
    def __init__(self, failure=None, after=None):
        self.calls, self.failure, self.after = 0, failure, after

    def __call__(self, messages):
        self.calls += 1
        if self.calls == self.after:
            raise self.failure
        return sometimes(messages)


@pytest.mark.parametrize("failure", [ConnectionError, KeyboardInterrupt])
def test_an_interrupted_comparison_goes_on_without_its_finished_games(tmp_path, failure):
    def compare(function, journal=tmp_path / "games.jsonl"):
        agent = model(function, games_at_once=1)
        return arena.compare(agent=agent, opponent="random", deals=2, journal=journal, **MINI)

    whole = compare(unbroken := Metered(), None)
    with pytest.raises(envs.PolicyError if failure is ConnectionError else failure):
        compare(Metered(failure, unbroken.calls))
    with (tmp_path / "games.jsonl").open("a") as file:
        file.write('{"agents": [0,')  # as a kill leaves it
    assert compare(rest := Metered()) == whole and 0 < rest.calls < unbroken.calls / 2
    assert compare(none := Metered()) == whole and none.calls == 0


@pytest.mark.parametrize(("game", "match"), [("banzipao", False), ("gelin", True)])
def test_any_tournament_keeps_a_journal_and_can_be_made_longer(tmp_path, game, match):
    def play(deals, journal=tmp_path / "games.jsonl"):
        return arena.tournament(game, ["random", "heuristic"], deals, match=match, journal=journal)

    play(2)
    longer, unbroken = play(3), play(3, None)
    assert longer.to_json() == unbroken.to_json()
    assert longer.record("random", "heuristic", 1) == unbroken.record("random", "heuristic", 1)
    games = len((tmp_path / "games.jsonl").read_text().splitlines()) - 1
    assert games == 3 * (8 if game == "banzipao" else 2)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"seed": 1}, "deal set"),
        ({"rules": "house"}, "rules"),
        ({"opponent": "heuristic"}, "agents"),
        ({"agent": model(nonsense, language="zh")}, "agents"),
    ],
)
def test_the_games_of_another_comparison_are_refused(tmp_path, change, fault):
    path = tmp_path / "games.jsonl"
    settings = {"agent": model(nonsense), "opponent": "random", "deals": 2, "journal": path, **MINI}
    arena.compare(**settings)
    saved = path.read_bytes()
    with pytest.raises(envs.InputError, match=f"another comparison, with {fault}"):
        arena.compare(**settings | change)
    assert path.read_bytes() == saved


def test_a_file_that_is_no_sound_journal_is_refused_and_kept(tmp_path):
    path = tmp_path / "games.jsonl"
    arena.compare("gelin", "random", "heuristic", 2, journal=path)
    spoilt = path.read_text().replace('"actions":[', '"actions":[200,', 1)
    for text, fault in {spoilt: "line 2 is damaged", "my notes": "not a journal"}.items():
        path.write_text(text)
        with pytest.raises(envs.InputError, match=fault):
            arena.compare("gelin", "random", "heuristic", 2, journal=path)
        assert path.read_text() == text


def test_a_recording_says_how_often_a_move_was_random(tmp_path):
    done = arena.record(agent=model(nonsense), out=tmp_path / "a.jsonl", deals=3, **MINI)
    assert "100% of moves random" in str(done) and len(list(envs.read_records(tmp_path))) == 3


def test_an_answer_that_is_not_text_is_an_error():
    with pytest.raises(envs.PolicyError, match="as text, not 3"):
        arena.compare(agent=model(lambda messages: 3), opponent="random", deals=2, **MINI)


@pytest.mark.parametrize("instructions", [None, " "])
@pytest.mark.parametrize(
    "bad",
    [
        None,
        "",
        " \n",
        "<think>\nOne candidate move: {weighed}\nNo, that would lose. Better to",
        "<think>a</think>Move: {weighed}\n<think>But no, it",
        "[THINK]\n{weighed}",
        "<think>Move: {weighed}</think>\n",
        "Move: \ud83c",
    ],
    ids=ascii,
)
def test_a_reply_without_an_answer_is_asked_again_as_a_strict_service_allows(bad, instructions):
    view = envs.Table("gelin", 0).view()
    weighed, meant, *_ = view.legal_moves()
    replies = iter([bad and bad.format(weighed=weighed)] * 2 + [f"<think>Hm.</think>{meant}"])

    def strict(messages):
        roles = [each["role"] for each in messages if each["role"] != "system"]
        assert roles == ["user", "assistant"] * (len(roles) // 2) + ["user"]
        assert all(each["content"].encode().strip() for each in messages)
        assert not any("<think>" in each["content"] for each in messages)
        return next(replies)

    assert agents.LanguageModel(strict, instructions=instructions).play(view) == meant


def test_a_model_that_only_gives_null_is_counted_as_random():
    result = arena.compare(agent=model(lambda messages: None), opponent="random", deals=2, **MINI)
    assert result.fallback_rate == 1
