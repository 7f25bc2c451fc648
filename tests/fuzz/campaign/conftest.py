import pytest

from fuzz.campaign import coordinator


@pytest.fixture(autouse=True)
def no_self_test(monkeypatch):
    monkeypatch.setattr(coordinator, "run_self_test", lambda: None)
