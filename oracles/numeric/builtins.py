"""What each of the language's builtins computes."""

from collections.abc import Callable
from functools import partial, reduce

from oracles.language.builtins import LANEWISE
from oracles.language.prelude import ANY_SCALE_FACTORS
from oracles.language.types import Type, VectorType
from oracles.numeric.defects import Defect, DefectError
from oracles.numeric.rules import Rule
from oracles.numeric.scope import Linker
from oracles.numeric.values import Array, Datum


def _map(linker: Linker, result: Type) -> Rule:
    return lambda array, function: Array.of([function([each]) for each in array.elements()])


def _reduce(linker: Linker, result: Type) -> Rule:
    def fold(array: Array, total: Datum, function: Datum) -> Datum:
        for each in array.elements():
            total = function([total, each])
        return total

    return fold


def _repeating(linker: Linker, result: Type) -> Rule:
    def repeat(value: Datum, count: int) -> Array:
        if count < 0:
            raise DefectError(Defect.TRAPS, f"an array cannot have {count} elements")
        linker.run.charge(count)
        return Array.of([value] * count)

    return repeat


def _splat(linker: Linker, result: Type) -> Rule:
    assert isinstance(result, VectorType)
    return lambda number: Array.of([number] * result.width)


def _sum(linker: Linker, result: Type) -> Rule:
    add = linker.rules.find("add", result, result)
    return lambda vector: reduce(add, vector.elements())


def _lanewise(primitive: str, linker: Linker, result: Type) -> Rule:
    assert isinstance(result, VectorType)
    rule = linker.rules.find(primitive, result.element, result.element)

    def lanes(value: Datum) -> list[Datum]:
        return value.elements() if isinstance(value, Array) else [value] * result.width

    return lambda left, right: Array.of(list(map(rule, lanes(left), lanes(right))))


def _any_scale(linker: Linker, result: Type) -> Rule:
    multiply, arithmetic = linker.rules.find("mul", result, result), linker.rules.arithmetic(result)
    assert arithmetic
    factors = [arithmetic.exact(each) for each in ANY_SCALE_FACTORS]
    return lambda which, number: multiply(number, factors[which % 2])


# How to make each rule, given the type of the result.
BUILTIN_RULES: dict[str, Callable[[Linker, Type], Rule]] = {
    "map": _map,
    "reduce": _reduce,
    "repeating": _repeating,
    "any_scale": _any_scale,
    "splat": _splat,
    "sum": _sum,
    **{name: partial(_lanewise, primitive) for name, primitive in LANEWISE.items()},
}
