"""`if` and the ternary operator."""

from fuzz.generate.blending import blend, take_unread
from fuzz.generate.blocks import fill, nested_block, settle
from fuzz.generate.nodes import root
from fuzz.generate.palette import any_type, element_type, waiting_type
from fuzz.generate.rules import Sort, statement_rule, value_rule
from fuzz.generate.scope import Binding, Scope
from fuzz.generate.values import any_value, condition, constant, operand, value
from fuzz.generate.writes import declare, ensure_accumulator, writable
from oracles.language.syntax import Assign, Block, Declare, Expression, If, Ternary, Variable
from oracles.language.types import ArrayType, Type


def rejoin(scope: Scope, skipped: list[Expression]) -> None:
    """After code that may not run: what the other path left unread is mostly used again."""
    if scope.maybe("use-again"):
        for place in skipped:
            scope.mark_unread(place)


@value_rule(Sort.REAL, Sort.TRACKED, Sort.PARAMETER, Sort.ARRAY, Sort.RECORD, needs=("ternary",))
def ternary(scope: Scope, type_: Type, depth: int) -> Expression:
    test = condition(scope, 0)
    before = scope.unread.copy()
    if_true, if_false = value(scope, type_, depth), operand(scope, type_, depth)
    if if_true == if_false:
        if_false = constant(scope, type_)
    rejoin(scope, before)
    return Ternary(test, if_true, if_false, type_)


@statement_rule("if", room=2, nests=True)
def branch(scope: Scope) -> bool:
    ensure_accumulator(scope)
    test = condition(scope)
    other_path = scope.unread.copy()
    then = nested_block(scope)
    otherwise: Block = ()
    if scope.room > 0 and scope.maybe("else"):
        other_path, scope.unread = scope.unread, other_path
        otherwise = nested_block(scope)
        for place in other_path:
            scope.mark_unread(place)
    else:
        rejoin(scope, other_path)
    scope.emit(If(test, then, otherwise))
    return True


@statement_rule("if", room=4, nests=True)
def read_on_one_path(scope: Scope) -> bool:
    """`let v = a; if c { sum += v }`: on the other path, v's tangent is a zero known only at run time."""
    ensure_accumulator(scope)
    # The zero of an array has another shape than its other tangents, so arrays are the likeliest to go wrong.
    type_ = (
        ArrayType(element_type(scope)) if scope.has("array") and scope.maybe("one-path-array") else any_type(scope)
    )
    variable = declare(scope, value(scope, type_, 1))
    test, targets = condition(scope), writable(scope)
    with scope.nested(0) as block:
        settle(scope, targets, [variable])
    scope.mark_read(variable)
    scope.emit(If(test, tuple(block)))
    return True


@statement_rule("if", room=4, nests=True)
def initialized_in_arms(scope: Scope) -> bool:
    """`let v: T; if c { v = a } else { v = b }`"""
    variable = scope.fresh("v", waiting_type(scope))
    mutable = scope.maybe("mutable")
    scope.emit(Declare(variable.name, variable.type, mutable, None))
    test = condition(scope)
    before = scope.unread.copy()
    then = _initializing_arm(scope, variable)
    after_then, scope.unread = scope.unread, before
    otherwise = _initializing_arm(scope, variable)
    scope.emit(If(test, then, otherwise))
    rejoin(scope, after_then)
    scope.bind(Binding(variable, writable=mutable))
    scope.unread.append(variable)
    return True


def _initializing_arm(scope: Scope, variable: Variable) -> Block:
    outer = scope.bindings
    with scope.nested(scope.choices.below(2)) as block:
        fill(scope)
        local = take_unread(
            scope, variable.type, [place for place in scope.unread if root(place).name not in outer]
        )
        scope.emit(
            Assign(variable, blend(scope, variable.type, local) if local else any_value(scope, variable.type))
        )
    return tuple(block)
