"""The oracle's rule for each primitive. It shares none with any compiler."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from oracles.language.primitives import COMPARISONS
from oracles.language.types import Type
from oracles.numeric import decisions, maths
from oracles.numeric.arithmetic import Arithmetic, Library
from oracles.numeric.integers import INTEGER_RULES, checked
from oracles.numeric.precision import PRECISIONS, precision_of
from oracles.numeric.run import Run
from oracles.numeric.values import Datum, constant, unwrapped

Rule = Callable[..., Any]

_RELATIONS = {name: getattr(operator, name) for name in COMPARISONS}


def same(value: Datum) -> Datum:
    return value


# For a first operand that is a real number: how to make the rule, given the arithmetic of its precision.
REAL_RULES: dict[str, Callable[[Arithmetic], Rule]] = {
    **{name: operator.attrgetter(name) for name in ("add", "sub", "mul", "div", "neg", "fma")},
    **{name: partial(maths.smooth, name) for name in maths.SMOOTH},
    **{name: partial(decisions.step, name) for name in decisions.ROUNDINGS},
    **{name: partial(decisions.comparison, relation) for name, relation in _RELATIONS.items()},
    "pow": lambda arithmetic: partial(maths.power, arithmetic),
    "fmod": lambda arithmetic: partial(decisions.remainder, int, arithmetic),
    "remainder": lambda arithmetic: partial(decisions.remainder, round, arithmetic),
    "minimum": partial(decisions.selection, operator.le, differentiable=True),
    "maximum": partial(decisions.selection, operator.gt, differentiable=True),
    "min": partial(decisions.selection, operator.le, differentiable=False),
    "max": partial(decisions.selection, operator.gt, differentiable=False),
    "abs": lambda _: decisions.magnitude,
    "track": lambda _: same,
    "untrack": lambda _: same,
    "without_derivative": lambda _: constant,
}

# For any other first operand.
OTHER_RULES: dict[str, Rule] = {
    **INTEGER_RULES,
    **_RELATIONS,
    "not": operator.not_,
    "without_derivative": constant,
    "count": operator.attrgetter("count"),
    "unwrap": unwrapped,
    "has_value": lambda optional: optional.count > 0,
    "is_empty": lambda array: not array.count,
}


def _conversion(source: Arithmetic | None, result: Arithmetic | None, run: Run) -> Rule:
    if source is result:
        return same
    if result is None:
        return lambda a: checked(decisions.to_whole(int, run, a))
    if source is None:
        return result.from_int
    return result.widen if result.precision.epsilon < source.precision.epsilon else result.narrow


# For those that need more: how to make the rule, given the arithmetic of the first operand and of the result.
TYPED_RULES: dict[str, Callable[[Arithmetic | None, Arithmetic | None, Run], Rule]] = {
    "convert": _conversion,
    "concatenate": lambda source, result, run: lambda a, b: a.extended(b.elements(), run),
}


class Rules:
    """The rules, bound to one run."""

    def __init__(self, library: Library, run: Run) -> None:
        self._run = run
        self._arithmetic = {name: Arithmetic(each, library, run) for name, each in PRECISIONS.items()}

    def arithmetic(self, type_: Type) -> Arithmetic | None:
        precision = precision_of(type_)
        return self._arithmetic[precision.name] if precision else None

    def find(self, primitive: str, operand: Type, result: Type) -> Rule:
        """`operand` is the first one's type. Neither type holds a type parameter."""
        arithmetic = self.arithmetic(operand)
        if primitive in TYPED_RULES:
            return TYPED_RULES[primitive](arithmetic, self.arithmetic(result), self._run)
        return REAL_RULES[primitive](arithmetic) if arithmetic else OTHER_RULES[primitive]
