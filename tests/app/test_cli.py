"""How the `paizhuo` command ends when its input or an agent is at fault."""

import pytest

from paizhuo import envs


def test_a_failing_policy_leaves_the_record_of_its_deal(paizhuo, tmp_path):
    (tmp_path / "failing.py").write_text("def policy(observation, mask): return [0] * len(mask)")
    message, _ = paizhuo("arena", "shengji", "failing:policy", "random", "--deals=4")
    assert "failing:policy broke a rule" in message and "saved as failed-deal.json" in message
    assert envs.Table.from_record(envs.load_record("failed-deal.json")).phase == "bid"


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
