"""A slice of `soak.py`, and proof that its checks can fail."""

import re

import pytest
import soak
from support import ROOT, every_game, finished, python
from support.invariants import INVARIANTS

from paizhuo import envs

SLICE = 20_000


@pytest.mark.slow
@every_game
def test_random_deals_keep_the_invariants_with_bounds_checking_on(game):
    report = python(ROOT / "tests" / "soak.py", game, f"--deals={SLICE}", "--seed=1")
    assert int(re.match(rf"{game}: ([\d,]+) deals", report)[1].replace(",", "")) >= SLICE


def test_the_proof_of_bounds_checking_fails_when_it_is_off():
    with pytest.raises(AssertionError, match="do not check their bounds"):
        soak.prove_bounds_checking(envs.get_game("banzipao"))


@every_game
def test_the_invariants_notice_any_card_that_is_lost_or_doubled(game):
    for table in (envs.Table(game, 0), finished(envs.Table(game, 0))):
        INVARIANTS[game](table._rows[0])
        for card in range(18):
            rows = table._rows.copy()
            rows["hands"].flat[0] ^= 1 << card
            with pytest.raises(AssertionError):
                INVARIANTS[game](rows[0])
