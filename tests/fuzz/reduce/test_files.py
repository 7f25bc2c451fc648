import shutil

import pytest

from fuzz.reduce import cvise
from fuzz.reduce.files import reduce_file
from fuzz.reduce.text import with_header
from fuzz.targets.base import ForeignRun
from oracles.language.case import Header, KnownFault
from oracles.language.casefile import parse_any_case, parse_case
from oracles.language.errors import InputError
from oracles.observation import Ending, Observation
from tests.fuzz.fakes import ScriptedTarget, crash, wrong
from tests.fuzz.reduce.planted import SOURCE, crash_in, failing_on

SMALL = "import Glibc\n@differentiable(reverse)\nfunc loss(_ t: Double) -> Double { tanh(t) * t }\n"
FOREIGN = SMALL + "class Spare {}\n"


class ReadsSwift(ScriptedTarget):
    def observe_foreign(self, case):
        return ForeignRun(crash(case) if SMALL in case.source else Observation(Ending.REJECTED), None)


def named(configuration, behaviour):
    target = ScriptedTarget(behaviour)
    target.configuration = configuration
    return target


def test_the_comments_state_what_the_reduced_case_shows_and_another_targets_failure_is_kept():
    targets = [
        named("one", failing_on(tanh=wrong)),
        named("two", failing_on(tanh=crash)),
        named("three", failing_on(cos=crash_in("elsewhere"))),
    ]
    strays = []
    reduced = reduce_file(parse_case(SOURCE), targets, on_stray=strays.append).reduced
    assert parse_case(reduced.text).header == Header(
        expect=(
            KnownFault("fake:one", "wrong-gradient", "fake 1.0"),
            KnownFault("fake:two", "compiler-crash", "fake 1.0"),
        ),
        issue="https://example.org/1",
        description=("Copyright: ours.",),
    )
    [stray] = strays
    assert "cos" in stray.text
    assert [each.target for each in parse_case(stray.text).header.expect] == ["fake:three"]


def test_new_comments_replace_the_old_and_the_points_stay():
    text = with_header(SOURCE, Header(faults=("planted",)))
    assert text.startswith("// at: 0.5, 0.25\n// at: 1.5, -0.75\n// fault: planted\nimport _Differentiation\n")
    assert parse_case(text).program == parse_case(SOURCE).program


@pytest.mark.skipif(not cvise.is_installed(), reason="needs C-Vise")
def test_a_foreign_file_goes_through_cvise_until_it_is_in_the_subset():
    reduced = reduce_file(parse_any_case(FOREIGN), [ReadsSwift(failing_on(tanh=crash))]).reduced
    assert (reduced.statements, "Spare" in reduced.text) == (1, False)
    assert "func f(" in reduced.text


def test_without_cvise_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(InputError, match=r"big\.swift: it is outside our subset .*classes.*apt install cvise"):
        reduce_file(parse_any_case(FOREIGN, "big.swift"), [ReadsSwift()])


def test_a_new_header_keeps_the_storage():
    source = "// storage: array-in-place\n@differentiable(reverse) func f(_ x: Double) -> Double { [x][0] }"
    assert parse_case(with_header(source, Header(faults=("planted",)))).program.storage == "array-in-place"
