import json
from dataclasses import dataclass

import pytest

from fuzz.cli import invoke
from fuzz.targets import registry
from tests.fuzz.fakes import PLUGIN


@pytest.fixture
def fakes(monkeypatch, tmp_path):
    """Installs the family `fake`, and works in an empty folder."""
    monkeypatch.syspath_prepend(PLUGIN)
    monkeypatch.setenv("FAKE_STATE", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    registry._entry_points.cache_clear()
    yield
    registry._entry_points.cache_clear()


@dataclass
class Answer:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


@pytest.fixture
def gradsmith(fakes, capsys):
    """Runs a command line in this process."""
    return lambda line: Answer(invoke(line.split()), *capsys.readouterr())
