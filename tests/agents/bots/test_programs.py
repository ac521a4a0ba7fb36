"""`exec:`: another program as an agent."""

import json
import re
import shutil
from pathlib import Path

import gymnasium
import pytest
from support import ROOT, SETTINGS, every_game
from support.bots import BOT, COMMAND, requests, still_running
from support.card_table import finish_deal, new_client, saved

from paizhuo import agents, arena, envs
from paizhuo.agents.bots.protocol import MOST_LISTED
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.app.table.web import routes


class First(agents.Player):
    def play(self, view):
        return next(view.legal_moves())


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@every_game
def test_it_plays_as_a_player_does_with_one_process_for_each_seat(game):
    result, expected = (arena.compare(game, each, "heuristic", 2) for each in (BOT, First))
    assert (result.mean, result.low, result.reverse) == (
        expected.mean,
        expected.low,
        expected.reverse,
    )
    seats = [{each["position"]["seat"] for each in own} for own in requests().values()]
    assert sorted(map(list, seats)) == [[seat] for seat in range(envs.get_game(game).seats)]
    assert not still_running()


def test_a_request_has_the_seats_knowledge_and_says_whether_all_moves_are_listed():
    table, sent = envs.Table("shengji", 0, rules="no_bid=kitty"), []
    bot = agents.load(BOT, "shengji")
    while len(sent) < 2 or sent[-2].phase != "bury":
        sent.append(table.view())
        table.play(bot.move(table))
    asked = {json.dumps(it["position"]): it for own in requests().values() for it in own}
    for view in sent:
        request = asked[json.dumps(view.record())]
        assert list(request) == ["position", "hand", "legal", "complete"]
        assert request["hand"] == view.hand
        if request["complete"]:
            assert request["legal"] == list(view.legal_moves())
        else:
            assert len(request["legal"]) == MOST_LISTED
    assert not asked[json.dumps(sent[-2].record())]["complete"] and still_running()
    del bot
    assert not still_running()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("dies", "exit status 3"),
        ("nonsense", "not valid JSON.*Its answer: hello there"),
        ("list", "is an object with the keys move"),
        ("number", "a move is text"),
        ("illegal", "cannot play '9S 9S 9S 9S 9S'"),
        ("error", "I give up"),
        ("endless", "too large"),
        pytest.param("hangs", "within 2 seconds", marks=pytest.mark.slow),
    ],
)
def test_a_fault_is_told_with_the_position_and_the_last_output(fault, words):
    seconds = 2 if fault == "hangs" else 60
    with pytest.raises(envs.PolicyError, match=re.compile(words, re.DOTALL)) as caught:
        arena.compare("gelin", f"exec@{seconds}:{COMMAND} {fault}", BOT, 2)
    text = str(caught.value)
    assert "my last words" in text and len(text) < 4000 and not still_running()
    position = json.loads(text.partition("The position: ")[2])
    assert position == envs.Table.from_record(caught.value.record).view().record()


def test_blank_lines_marks_and_much_chatter_do_no_harm():
    result = arena.compare("gelin", f"{BOT} untidy", "random", 2, rules="mini")
    assert result.mean == arena.compare("gelin", First, "random", 2, rules="mini").mean


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_a_bot_that_will_not_end_is_killed_with_its_children(workers):
    arena.compare("gelin", f"{BOT} stubborn", "random", 2, rules="mini", workers=workers)
    assert not still_running()


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("exec:", "takes a command"),
        ("exec:no-such-bot", "neither on the PATH"),
        ("exec:node 'bot.js", "No closing quotation"),
        ("exec@0:node", "seconds must be"),
        ("exec@soon:node", "seconds must be"),
    ],
)
def test_a_bad_command_is_refused_as_it_is_loaded(spec, words):
    with pytest.raises(envs.InputError, match=words):
        agents.load(spec, "gelin")


def test_no_shell_runs_the_command():
    agents.load(f"{BOT} > made; touch made", "gelin").move(envs.Table("gelin", 0))
    assert requests() and not Path("made").exists()


def test_a_journal_goes_on_with_more_time_and_refuses_an_edited_bot():
    shutil.copy(ROOT / "recipes" / "bot.js", "bot.js")
    settings = {"rules": "mini", "journal": "games.jsonl"}
    first = arena.compare("gelin", "exec:node bot.js", "random", 2, **settings)
    assert arena.compare("gelin", "exec@90:node bot.js", "random", 2, **settings) == first
    Path("bot.js").write_text("")
    with pytest.raises(envs.InputError, match="other code or values"):
        arena.compare("gelin", "exec:node bot.js", "random", 2, **settings)


def test_it_is_recorded_and_plays_in_an_environment():
    for name, agent in {"bot": BOT, "player": First}.items():
        arena.record("banzipao", agent, name, 2)
    assert Path("bot").read_text() == Path("player").read_text()
    env = gymnasium.make("paizhuo/gelin-v0", opponent=BOT, seat=1)
    env.step(env.reset(seed=0)[1]["action_mask"].argmax())
    del env
    assert not still_running()


def test_at_the_card_table_it_runs_only_if_the_command_named_it(data_folder):
    client, name = new_client(), saved(envs.Table("gelin", 5), seat=1, agent=BOT)
    choice = {"game": "gelin", "rules": "house", "agent": BOT, "seat": 1, "match": False}
    assert client.post("/api/sittings", json=choice).status_code == 400
    assert client.get(f"/api/sittings/{name}").status_code == 400
    sessions = routes.OpenSessions(lobby := Lobby("gelin", [BOT], "mini"))
    assert not requests()
    sessions.add(session := lobby.sit(lobby.default))
    finish_deal(session)
    assert still_running()
    sessions.add(lobby.sit(lobby.default))
    assert not still_running()


@pytest.mark.parametrize(
    "setting",
    [
        'opponent = "{}"',
        'partner = "{}"',
        'opponent = "heuristic+{}"',
        'evaluation.opponents = ["{}+random"]',
        'stages.one = {{updates = 1, opponent = "{}"}}',
    ],
)
def test_a_config_that_names_a_program_needs_leave(paizhuo, setting):
    Path("theirs.toml").write_text(f'game = "shengji"\n{setting.format(BOT)}')
    message, _ = paizhuo("train", "theirs.toml", "--set=evaluation.deals=2", "--minutes=0.01")
    assert "names the program" in message and "--allow-code" in message and not requests()


@pytest.mark.slow
def test_a_run_trains_against_a_program_and_opening_the_run_starts_none(paizhuo):
    brief = [*SETTINGS, "--set=updates=1", "--rules=mini", "--out=run"]
    assert paizhuo("train", "gelin", *brief, f"--set=opponent={BOT}")[0] == 0
    assert not still_running()
    shutil.rmtree("asked")
    assert paizhuo("arena", "gelin", "run", "random", "--rules=mini", "--deals=2")[0] == 0
    assert "--allow-code" in paizhuo("train", "run", "--resume", "--set=updates=2")[0]
    assert not requests()
    assert paizhuo("train", "run", "--resume", "--set=updates=2", "--allow-code")[0] == 0
    assert requests()


def test_the_javascript_bot_is_short_and_beats_random(paizhuo):
    shutil.copy(bot := ROOT / "recipes" / "bot.js", "bot.js")
    assert len(bot.read_text().splitlines()) <= 20
    arguments = "exec:node bot.js", "random", "--deals=20", "--one-way", "--json"
    code, text = paizhuo("arena", "banzipao", *arguments)
    assert code == 0 and json.loads(text)["low"] > 0
