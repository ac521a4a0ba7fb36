import pytest
from support.browsing import (  # noqa: F401 (fixtures)
    address,
    browser,
    laptop,
    phone,
    playwright,
    shared_server,
)

from paizhuo.agents.search import evaluation
from paizhuo.app.table.play import session


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    """No pause in the bidding, and values from few deals. The tests of those two set their own."""
    monkeypatch.setattr(session, "BIDDING_STEP", 0)
    monkeypatch.setattr(evaluation, "WORLDS", 8)
