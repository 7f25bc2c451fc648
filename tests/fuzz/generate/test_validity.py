"""What holds for every program, whatever the choices and the features."""

import os
import shutil
import subprocess
import sys
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fuzz.generate import generate_case
from fuzz.generate.choices import Choices, seeded_choices
from fuzz.generate.profile import Profile
from oracles.language import syntax
from oracles.language.casefile import format_case
from oracles.language.features import FEATURES, features_of
from oracles.language.types import TupleType
from oracles.language.validate import validate
from oracles.language.walk import count_statements, declared_names, descendants
from oracles.numeric import evaluate


class From(Choices):
    def __init__(self, draw):
        self.draw = draw

    def below(self, count):
        return self.draw(count)


def check(choices, profile):
    case = generate_case(choices, profile)
    validate(case.program)
    assert features_of(case.program) <= profile.features
    assert len(case.points) == 3
    assert evaluate(case).defect is None
    return case


@pytest.mark.parametrize("feature", FEATURES)
def test_one_feature_off_and_one_feature_alone(feature):
    for index in range(6):
        check(seeded_choices(1, index + 10 * len(feature)), Profile(frozenset(FEATURES) - {feature}))
    check(seeded_choices(1, 0), Profile(frozenset({feature})))


def test_random_sets_of_features():
    random = Random(2)
    for index in range(200):
        share = random.choice((0.4, 0.8))
        check(seeded_choices(2, index), Profile(frozenset(name for name in FEATURES if random.random() < share)))


def test_no_features_still_gives_programs_of_full_size():
    for index in range(10):
        assert count_statements(check(seeded_choices(3, index), Profile(frozenset())).program) >= 25


def test_the_lowest_choices_give_one_statement():
    assert count_statements(check(From(lambda count: 0), Profile()).program) == 1


@pytest.mark.parametrize("share", [0.3, 0.5, 0.7, 0.9, 0.99999])
def test_a_source_that_never_varies_still_ends(share):
    assert count_statements(check(From(lambda count: int(share * count)), Profile()).program) < 60


@settings(max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_hypothesis_can_drive_it(data):
    check(From(lambda count: data.draw(st.integers(0, count - 1))), Profile())


def test_the_hash_seed_does_not_matter():
    script = (
        "from fuzz.generate import generate_case\n"
        "from fuzz.generate.choices import seeded_choices\n"
        "from fuzz.generate.profile import Profile\n"
        "for index in range(40): print(generate_case(seeded_choices(4, index), Profile()))"
    )
    expected = "".join(f"{generate_case(seeded_choices(4, index), Profile())}\n" for index in range(40))
    for hash_seed in ("1", "2"):
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == expected


def test_every_function_is_named_by_a_call_or_a_conformance():
    for index in range(300):
        program = generate_case(seeded_choices(5, index), Profile()).program
        named = {
            node.function
            for function in program.functions
            for node in descendants(function)
            if isinstance(node, syntax.Call | syntax.FunctionReference) and node.function != function.key
        }
        named |= {witness.implementation for each in program.conformances for witness in each.witnesses}
        assert set(program.function_by_key) - named == {program.entry}


def test_closures_capture_nothing_that_depends_on_a_differentiable_parameter():
    captures = 0
    for index in range(300):
        program = generate_case(
            seeded_choices(6, index), Profile(frozenset(FEATURES) - {"nested-function"})
        ).program
        for function in program.functions:
            values = {node.name: node.value for node in descendants(function) if isinstance(node, syntax.Declare)}
            for closure in (node for node in descendants(function) if isinstance(node, syntax.Closure)):
                for variable in captured_by(closure):
                    if program.is_differentiable(variable.type, function.generics):
                        captures += 1
                        assert is_constant(values[variable.name])
    assert captures > 30


def captured_by(closure):
    inside = list(descendants(closure))
    own = {name for node in (closure, *inside) for name in declared_names(node)}
    return [node for node in inside if isinstance(node, syntax.Variable) and node.name not in own]


def is_constant(value):
    stopped = isinstance(value, syntax.Operation) and value.primitive == "without_derivative"
    return stopped or not any(isinstance(node, syntax.Variable) for node in descendants((value,)))


@pytest.mark.skipif(not shutil.which("swiftc"), reason="needs swiftc")
def test_swift_gives_no_diagnostic(tmp_path):
    """It may crash: that is a finding, not a fault of the program."""
    compiled = 0
    for index in range(12):
        path = tmp_path / f"case{index}.swift"
        path.write_text(format_case(generate_case(seeded_choices(7, index), Profile())))
        run = subprocess.run(["swiftc", "-emit-sil", path], capture_output=True, text=True, cwd=tmp_path)
        assert not [line for line in run.stderr.splitlines() if line.startswith(str(path)) and ": error: " in line]
        compiled += run.returncode == 0
    assert compiled >= 6


def test_an_inout_tuple_has_the_labels_of_its_parameter():
    weights = (("tuple-labels", 50), ("tuple-type", 500), ("generic-inout", 100))
    spellings = []
    for index in range(150):
        program = generate_case(seeded_choices(3, index), Profile(weights=weights)).program
        for call in (each for each in descendants(program.functions) if isinstance(each, syntax.Call)):
            callee = program.function_by_key[call.function]
            pairs = zip(callee.parameters, call.arguments, strict=True)
            spellings += [(each.type, place.type) for each, place in pairs if each.inout]
    tuples = [(wanted, given) for wanted, given in spellings if isinstance(wanted, TupleType)]
    assert len(tuples) > 5
    assert all(wanted.labels == given.labels for wanted, given in tuples)
