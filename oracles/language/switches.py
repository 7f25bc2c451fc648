"""The `switch` that spells an `If`."""

from collections.abc import Callable
from typing import NamedTuple

from oracles.language import syntax as s
from oracles.language.prelude import CHOICE, CHOICE_CASES
from oracles.language.spelling import print_name
from oracles.language.types import INT
from oracles.language.walk import blocks, is_stored


class Layout(NamedTuple):
    subject: str
    clauses: list[tuple[str, s.Block]]  # each label is without its colon


def layout_of(branch: s.If, print_value: Callable[[s.Expression], str], *, has_enum: bool) -> Layout | None:
    """None where `if` must do: a `break` would leave the switch, and Swift differentiates no switch on a Bool."""
    if not branch.switch or any(map(breaks, blocks(branch))):
        return None
    if branch.binds:
        clauses = [(f"case let {print_name(branch.binds)}?", branch.then), ("case nil", branch.otherwise)]
        return Layout(print_value(branch.condition), clauses)
    if not (first := _comparison(branch.condition)):
        return None
    arms: list[tuple[list[int], s.Block]] = []
    rest: s.Block = (branch,)
    while len(rest) == 1 and isinstance(link := rest[0], s.If) and link.switch is branch.switch:
        if not (compared := _comparison(link.condition)) or compared[0] != first[0]:
            break
        arms.append((compared[1], link.then))
        rest = link.otherwise
    has_cases = all(0 <= each < len(CHOICE_CASES) for numbers, _ in arms for each in numbers)
    on_enum = branch.switch is s.Switch.ON_ENUM and has_enum and has_cases
    clauses = [
        (f"case {', '.join(f'.{CHOICE_CASES[each]}' if on_enum else str(each) for each in numbers)}", block)
        for numbers, block in arms
    ]
    subject = print_value(first[0])
    return Layout(f"{CHOICE}({subject})" if on_enum else subject, [*clauses, ("default", rest)])


def _comparison(condition: s.Expression) -> tuple[s.Expression, list[int]] | None:
    """The Int and the numbers of `n == 1 || n == 2`."""
    match condition:
        case s.Operation("eq", (subject, s.Literal(int(number), type_))) if type_ == INT and is_stored(subject):
            return subject, [number]
        case s.Logical("||", left, right):
            one, other = _comparison(left), _comparison(right)
            return (one[0], one[1] + other[1]) if one and other and one[0] == other[0] else None
    return None


def breaks(block: s.Block) -> bool:
    """Whether it holds a `break` that a switch round it would take for its own."""
    inner = (
        each
        for statement in block
        if not isinstance(statement, s.For | s.While | s.Repeat)
        for each in blocks(statement)
    )
    return s.Break() in block or any(map(breaks, inner))
