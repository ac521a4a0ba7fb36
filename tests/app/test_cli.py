import json

import pytest
from support import SETTINGS, cases, deals_and_matches, finished

from paizhuo import arena, envs
from paizhuo.agents.search import response


def test_arena(paizhuo):
    arguments = ["arena", "shengji", "heuristic", "random", "--deals=20", "--seed=3"]
    expected = arena.compare(
        "shengji", "heuristic", "random", 20, 3, {"preset": "standard", "decks": 1}
    )
    for rules in ("standard,decks=1", "Standard， decks = 1", '{"preset": "standard", "decks": 1}'):
        assert json.loads(paizhuo(*arguments, "--rules", rules, "--json")[1]) == expected.to_json()
    code, text = paizhuo(*arguments, "--rules=standard,decks=1")
    assert code == 0 and arena.Estimate.__str__(expected) in text
    assert "shengji (standard,decks=1), 20 duplicate deals" in text and "12.5% void" in text


def test_arena_rates_several_agents_and_saves_their_tables_and_deals(paizhuo, tmp_path):
    agents = ["random", "heuristic", "rollout"]
    settings = ["--deals=10", "--budget=8", "--out=results", "--save-deal=3"]
    code, text = paizhuo("arena", "gelin", *agents, *settings)
    assert code == 0 and "against rollout@8" in text and "second" in text
    assert len(envs.load_record("results/tournament.json")["payoffs"]) == 6
    third = envs.Table("gelin", 0, stream="benchmark", number=3).record()["deal"]
    saved = [envs.load_record(path)["deal"] for path in tmp_path.glob("results/deal-3-*.json")]
    assert saved == [third] * 12


def test_a_failing_policy_leaves_the_record_of_its_deal(paizhuo, tmp_path):
    (tmp_path / "failing.py").write_text("def policy(observation, mask): return [0] * len(mask)")
    message, _ = paizhuo("arena", "shengji", "failing:policy", "random", "--deals=4")
    assert "failing:policy broke a rule" in message and "saved as failed-deal.json" in message
    assert envs.Table.from_record(envs.load_record("failed-deal.json")).phase == "bid"


def test_skills(paizhuo):
    arguments = ["skills", "shengji", "heuristic", "--deals=20"]
    rows = json.loads(paizhuo(*arguments, "--json")[1])["skills"]
    assert [row["skill"] for row in rows] == ["bidding"] * 3 + ["burying"] * 3
    assert "lent to heuristic" in paizhuo(*arguments)[1]


def test_exploit_trains_a_response_in_a_full_game(paizhuo, monkeypatch):
    monkeypatch.setattr(response, "WORLDS", 8)
    arguments = ["exploit", "banzipao", "heuristic", "--minutes=0.001", "--deals=600", "--json"]
    result = json.loads(paizhuo(*arguments)[1])
    assert not result["exact"] and 0 < result["low"] < result["exploitability"] < result["high"]
    assert (result["learned"]["deals"], result["reading"]["deals"]) == (600, 2)
    assert result["low"] == max(result[each]["low"] for each in ("learned", "reading"))


def test_train_makes_a_new_folder_each_time_and_resumes_the_latest(paizhuo):
    def train(*arguments):
        return json.loads(paizhuo("train", *arguments, "--json")[1])

    first = train("gelin", *SETTINGS, "--set=updates=1", "--rules=mini", "--seed=4")
    second = train("gelin", *SETTINGS, "--set=updates=1")
    resumed = train("gelin", "--resume", "--set=updates=3")
    by_folder = train("runs/gelin", "--resume", "--set=updates=2", "--rules=mini")
    assert [(each["run"], each["updates"]) for each in (first, second, resumed, by_folder)] == [
        ("runs/gelin", 1),
        ("runs/gelin-2", 1),
        ("runs/gelin-2", 3),
        ("runs/gelin", 2),
    ]
    assert "has used its budget" in paizhuo("train", "gelin", "--resume")[1]
    assert (
        "is of gelin, not of shengji"
        in paizhuo("train", "shengji", "--out=runs/gelin", "--resume")[0]
    )


def test_rules_on_the_command_line_replace_the_configs_preset(paizhuo, tmp_path):
    paizhuo("train", "shengji", "--rules=standard", *SETTINGS, "--set=updates=1", "--out=a")
    assert "throws = true" in (tmp_path / "a" / "config.toml").read_text()
    code, _ = paizhuo("train", "a/config.toml", "--rules=house", "--out=b")
    assert code == 0 and "throws = false" in (tmp_path / "b" / "config.toml").read_text()
    assert "cannot be resumed" in paizhuo("train", "a", "--resume", "--rules=house")[0]


@pytest.mark.parametrize("key", ["opponent", "evaluation.opponents"])
def test_a_config_file_runs_a_function_only_when_the_user_says_so(paizhuo, tmp_path, key):
    module = f"theirs_{len(key)}"
    (tmp_path / f"{module}.py").write_text(
        "open('imported', 'w').close()\ndef policy(observation, mask): return mask.argmax(1)"
    )
    setting = f"{key} = {f'{module}:policy' if key == 'opponent' else [f'{module}:policy']!r}"
    (tmp_path / "theirs.toml").write_text(f'game = "gelin"\nupdates = 1\n{setting}')
    for command in ("train", "demo"):
        assert f"function {module}:policy" in paizhuo(command, "theirs.toml")[0]
    assert not (tmp_path / "imported").exists() and not (tmp_path / "runs").exists()
    assert paizhuo("train", "theirs.toml", *SETTINGS, "--allow-code")[0] == 0
    assert (tmp_path / "imported").exists()
    assert "--allow-code" in paizhuo("train", "runs/theirs", "--resume")[0]
    assert paizhuo("train", "runs/theirs", "--resume", "--set", setting)[0] == 0


def test_demo(paizhuo, tmp_path):
    code, text = paizhuo("demo", "--minutes=0.01", "--deals=20")
    assert code == 0
    assert "against random" in text and "against heuristic" in text and "returns" in text
    assert envs.Table.from_record(envs.load_record("runs/demo-banzipao/deal.json")).over


@deals_and_matches
def test_replay_shows_every_move_and_the_result(paizhuo, game, settings):
    record = finished(envs.Table(game, 0, **settings)).record()
    envs.save_record(record, "deal.json")
    code, text = paizhuo("replay", "deal.json", "--text")
    deals = record.get("deals", [record])
    moves = [move for deal in deals for move in deal["moves"]]
    shown = [line.split(": ", 1)[1] for line in text.splitlines() if line.startswith("seat ")]
    assert code == 0 and [line.split(" (")[0] for line in shown] == moves
    assert text.count("  returns ") == len(deals)


@pytest.mark.parametrize("match", [False, True])
def test_replay_opens_any_record_of_a_data_set(paizhuo, match):
    arena.record("gelin", "random", "deals.jsonl", 3, rules="mini", match=match)
    shown = []
    for number, record in enumerate(envs.read_records("deals.jsonl")):
        envs.save_record(record, "alone.json")
        shown.append(paizhuo("replay", "alone.json", "--agent=random"))
        assert paizhuo("replay", "deals.jsonl", "--agent=random", "--deal", number) == shown[-1]
    assert len(set(shown)) == 3 and shown[0][0] == 0
    assert paizhuo("replay", "deals.jsonl", "--agent=random") == shown[0]
    for file, number in [("deals.jsonl", 3), ("deals.jsonl", -1), ("alone.json", 1)]:
        assert f"has no record {number}" in paizhuo("replay", file, f"--deal={number}")[0]
    assert "a data set of 3 records" in paizhuo("advise", "deals.jsonl")[0]


def test_replay_from_a_seat_hides_what_it_did_not_see(paizhuo):
    record = cases("gelin")[0]["record"]
    envs.save_record(record | {"moves": record["moves"][:12]}, "deal.json")
    text = paizhuo("replay", "deal.json", "--seat=1")[1]
    assert "seat 0: hide ??" in text and "seat 1: hide B6" in text and "seat 0: hide B" not in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("arena banzipoa random random", "did you mean 'banzipao'"),
        ("arena banzipao randon random", "did you mean 'random'"),
        ("arena banzipao random random --rules two_bomb=true", "did you mean 'two_bombs'"),
        ("arena banzipao random random --rules {", "not valid JSON"),
        ("arena banzipao random random --deals 1", "deals must be"),
        ("arena banzipao random random --match", "no matches"),
        ("arena banzipao nowhere:policy random", "cannot import nowhere:policy"),
        ("train banzipoa", "did you mean 'banzipao'"),
        ("train banzipao --set stpes=3", "did you mean 'steps'"),
        ("train banzipao --minutes -1", "greater than 0"),
        ("train banzipao --set device=abacus", "cannot use device"),
        ("train banzipao --set network.kind=table --set ppo.explore={}", "too large"),
        ("train banzipao --resume", "no run to resume"),
        ("train broken.txt", "cannot read broken.txt as TOML"),
        ("replay absent.json", "cannot read absent.json"),
        ("replay broken.txt", "not a JSON record"),
        ("solve gelin", "--rules mini"),
        ("exploit gelin randon", "did you mean 'random'"),
        ("exploit gelin random --minutes 0", "greater than 0"),
        ("exploit gelin rollout --rules mini", "no strategy to list"),
        ("arena gelin random", "at least two agents"),
        ("arena gelin random best --budget 64", "only rollout and search"),
        ("arena gelin random best --save-deal 0", "needs --out"),
        ("arena gelin random best --out .", "is in use"),
        ("arena banzipao random best heuristic --one-way", "for two agents"),
        ("skills gelin nobody", "unknown agent"),
        ("replay broken.txt --text --port 8000", "--text serves none"),
        ("play gelin --text --no-browser", "--text serves none"),
        ("play gelin --text --agent random --agent best", "takes one --agent"),
        ("play gelim", "did you mean 'gelin'"),
        ("play --rules mini", "need the GAME"),
        ("play banzipao --match", "no matches"),
        ("play gelin --seat 2", "seat must be"),
        ("play gelin --language fr", "unknown language"),
        ("play gelin --agent nowhere", "nor is it an existing path"),
    ],
)
def test_bad_input_gets_one_message(paizhuo, tmp_path, arguments, message):
    (tmp_path / "broken.txt").write_text("{ neither")
    code, text = paizhuo(*arguments.split())
    assert message in code and "\n" not in code and text == ""
    assert not (tmp_path / "runs").exists()
