"""What holds for the programs as a population."""

from statistics import median

import numpy as np
import pytest

from fuzz.generate import generate_case
from fuzz.generate.choices import seeded_choices
from fuzz.generate.grammar import STATEMENT_RULES, VALUE_RULES
from fuzz.generate.profile import Bounds, Profile
from fuzz.generate.swarm import PREREQUISITES
from fuzz.generate.weights import FEATURE_PERCENT, WEIGHTS
from oracles.language.features import FEATURES, features_of
from oracles.language.primitives import PRIMITIVES
from oracles.language.syntax import Operation
from oracles.language.walk import count_statements, descendants
from oracles.numeric import evaluate

PROGRAMS = 500


@pytest.fixture(scope="module")
def cases():
    return [generate_case(seeded_choices(11, index), Profile()) for index in range(PROGRAMS)]


@pytest.fixture(scope="module")
def evaluations(cases):
    return [each for case in cases if (each := evaluate(case, profile=True)).defect is None]


def test_nearly_all_have_a_conclusive_point(evaluations):
    conclusive = sum(any(point.doubt is None for point in each.expectation.points) for each in evaluations)
    assert conclusive >= 0.985 * PROGRAMS


def test_sizes_are_middling_with_a_short_tail(cases):
    sizes = [count_statements(case.program) for case in cases]
    assert 33 <= median(sizes) <= 40
    assert max(sizes) <= 55


def test_runs_are_short_and_numbers_moderate(evaluations):
    points = [point for each in evaluations for point in each.expectation.points]
    assert np.quantile([point.operations for point in points if point.operations], 0.99) < 1000
    assert np.quantile([np.abs(point.values).max() for point in points], 0.99) < 1e4


@pytest.mark.parametrize("construct", ["loop", "branch", "generic call"])
def test_the_main_constructs_execute(evaluations, construct):
    assert sum(construct in each.profile.features for each in evaluations) >= 0.45 * PROGRAMS


def test_most_statements_affect_the_gradient_but_not_all(evaluations):
    floating = sum(each.profile.floating_statements for each in evaluations)
    assert 0.78 < sum(each.profile.active_statements for each in evaluations) / floating < 0.98


def test_the_points_take_different_paths(evaluations):
    branching = [each.profile for each in evaluations if "branch" in each.profile.features]
    assert sum(len(set(profile.paths)) > 1 for profile in branching) > 0.85 * len(branching)


def test_every_feature_is_in_some_programs_and_missing_from_others(cases):
    used = [features_of(case.program) for case in cases]
    for feature in FEATURES:
        assert 0.02 * PROGRAMS < sum(feature in each for each in used) < PROGRAMS, feature


def test_every_primitive_occurs(cases):
    statements = [each for case in cases for function in case.program.functions for each in function.body]
    used = {node.primitive for each in statements for node in descendants(each) if isinstance(node, Operation)}
    assert used == set(PRIMITIVES)


def test_the_tables_are_complete():
    names = [rule.name for rule in (*STATEMENT_RULES, *VALUE_RULES)]
    assert len(names) == len(set(names))
    assert all(WEIGHTS[name] > 0 for name in names)
    assert set(FEATURE_PERCENT) == {*FEATURES, "array-write", "nested-array"}
    order = list(FEATURE_PERCENT)
    assert all(order.index(need) < order.index(name) for name, needs in PREREQUISITES.items() for need in needs)


def test_a_profile_can_silence_a_rule():
    profile = Profile(weights=(("repeat_loop", 0),))
    programs = [generate_case(seeded_choices(12, index), profile).program for index in range(40)]
    assert not any("repeat" in features_of(program) for program in programs)


def test_a_profile_sets_the_size():
    profile = Profile(bounds=Bounds(fewest_statements=100, most_statements=100))
    sizes = sorted(count_statements(generate_case(seeded_choices(13, at), profile).program) for at in range(5))
    assert 100 <= sizes[2] <= 115
