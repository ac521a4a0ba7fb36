import pytest
from support.browsing import (  # noqa: F401 (fixtures)
    address,
    browser,
    laptop,
    phone,
    playwright,
    shared_server,
)

from paizhuo.app.table.play import session
from paizhuo.app.table.review import costs


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    """No pause in the bidding, and costs from few deals. The tests of those two set their own."""
    monkeypatch.setattr(session, "BIDDING_STEP", 0)
    monkeypatch.setattr(costs, "WORLDS", 16)
