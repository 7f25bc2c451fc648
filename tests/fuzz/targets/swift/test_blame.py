from oracles.language.casefile import parse_case

SOURCE = "import _Differentiation\n@differentiable(reverse) func f(_ x: Double) -> Double { x * x }"


def allocations(observation):
    return len(observation.trace.events)


def test_bisection_names_the_pass_that_brings_a_change_about(swift):
    """The change here is a good one: the first run of a pass after which fewer heap events are left."""
    case, target = parse_case(SOURCE), swift("O")
    optimized = allocations(target.observe_alone(case))
    assert target.blame(case, lambda seen: allocations(seen) <= optimized).isidentifier()
    assert target.blame(case, lambda seen: True) is None
