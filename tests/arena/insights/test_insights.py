import pytest

from paizhuo import envs
from paizhuo.arena import insights


def test_insights_read_the_heuristics_known_habits():
    def shares(finding):
        return finding.table.set_index("x")["mean"]

    for insight in (insights.bid_rate, insights.solo_rate):
        rates = shares(insight(["heuristic"], 1500))
        assert rates.iloc[0] < 0.05 and rates.iloc[-1] > 0.9
    buried = shares(insights.buried_cards(["heuristic"], 500))
    assert buried["K"] == 0 and buried["3"] > 0.3 > 0.05 > buried["trump"]
    called = shares(insights.called_cards(["heuristic"], 500))
    assert called.sum() == pytest.approx(1) and called.idxmax() == "2"
    assert insights.stab_map("heuristic", 100).table.to_numpy().sum() == pytest.approx(1)


@pytest.mark.parametrize("insight", [insights.stab_map, insights.partner_guesses])
@pytest.mark.parametrize("deals", [0, 2.5, "9"])
def test_a_bad_number_of_deals_is_refused_by_its_name(insight, deals):
    with pytest.raises(envs.InputError, match="deals"):
        insight("heuristic", deals)
