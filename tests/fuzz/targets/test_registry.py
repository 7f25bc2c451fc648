import pytest

from fuzz.targets import registry
from oracles.language.errors import InputError
from tests.fuzz.fakes import FakeTarget

pytestmark = pytest.mark.usefixtures("fakes")


def test_the_built_in_families_come_through_entry_points():
    assert registry.resolve(["native", "swift"]) == ("native:Onone", "native:O", "swift:Onone", "swift:O")


def test_a_bare_name_is_its_usual_configurations_and_repeats_count_once():
    assert registry.resolve(["fake:crash", "fake", "fake:right"]) == ("fake:crash", "fake:right", "fake:narrow")


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("nativ", "there is no target 'nativ'; choose from: .*native"),
        ("fake:O3", "no configuration 'O3'; choose from: right, narrow"),
        ("fake:", "no configuration ''"),
        ("absent", "cannot be loaded from no_such_package:Target"),
        ("misnamed", "must set `family` to 'misnamed'"),
        ("no-target", "must be a subclass of Target"),
    ],
)
def test_errors_say_what_to_change(request_, message):
    with pytest.raises(InputError, match=message):
        registry.resolve([request_])


def test_open_targets_are_closed_when_a_later_one_is_missing(monkeypatch):
    closed = []
    monkeypatch.setattr(FakeTarget, "close", lambda self: closed.append(self.name))
    with pytest.raises(InputError, match="install the fake"), registry.open_targets(["fake:right", "fake:missing"]):
        pass
    assert closed == ["fake:right"]
