from contextlib import closing

import pytest

from fuzz.case_files import find_cases, shipped_corpus
from fuzz.replay.plan import Selection
from fuzz.replay.runner import replay_file
from fuzz.replay.trials import Status
from fuzz.replay.wording import outcome_text
from fuzz.target_cache import TargetCache

# The others are about other compilers. All the faults would take too long: `gradsmith replay` runs those.
CASES = [
    *find_cases([shipped_corpus() / "fixed", shipped_corpus() / "tour"]),
    *find_cases([shipped_corpus() / "faults"])[::4],
]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_shipped_case_is_as_it_states(swift, path):
    with closing(TargetCache()) as targets:
        replayed = replay_file(path, Selection(("swift:Onone", "swift:O"), swift().options, chosen=True), targets)
    assert replayed.error is None, replayed.traceback
    assert len(replayed.outcomes) >= 2
    assert [outcome_text(each) for each in replayed.outcomes if each.status is not Status.AS_EXPECTED] == []
