import numpy as np

from paizhuo import agents, arena, envs


def test_skills_swap_only_their_own_decisions():
    heuristic, layout = agents.load("heuristic", "gelin"), envs.get_game("gelin").observation

    def never_raises(observation, mask):
        betting = layout.split(observation)["phase"][:, 3] == 1
        return np.where(betting, mask.argmax(axis=1), heuristic.act(observation, mask))

    table = arena.skills("gelin", never_raises, deals=500).set_index(["skill", "measure"])
    for measure in ("over heuristic", "lent to heuristic"):
        assert table.loc[("betting", measure), "high"] < 0
        assert not table.loc[[("hiding", measure), ("assassination", measure)], "mean"].any()
    assert table.loc[("assassination", "over random"), "low"] > 0
