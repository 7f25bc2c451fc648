"""Mends what a cut leaves dangling, so that nearly every cut gives a valid program.

Holes, lost variables and calls of lost functions get stand-ins. Writes to lost variables, jumps out of lost loops
and unreachable statements go. A path that no longer returns gets a `return`, and a call whose error nothing
handles gets `try!`.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from fuzz.reduce.editing import POINTS, bound_by, callee_of, declared_by, hole, transform, variables_in
from fuzz.reduce.stand_ins import StandIns
from oracles.language import syntax as s
from oracles.language.program import Function, Program
from oracles.language.types import BOOL, INT, VOID, Type
from oracles.language.walk import descendants, map_children, root_of


def repair(draft: Program, before: Program) -> Program:
    """`before` is what the draft was cut from. It tells what a lost variable was made of."""
    stand_ins = StandIns(draft)
    functions = (
        _Mender(draft, stand_ins, before.function_by_key.get(each.key, each)).function(each)
        for each in draft.functions
    )
    return replace(draft, functions=tuple(functions))


def initialize_variables(draft: Program) -> Program:
    """For a cut that took away the assignments to a variable which was declared without a value."""

    def change(_: object, node: object) -> object:
        if isinstance(node, s.Declare) and node.value is None:
            return replace(node, mutable=True, value=hole(node.type))
        return node

    return transform(draft, change)


def _falls_through(block: Sequence[s.Statement]) -> bool:
    match block[-1] if block else None:
        case s.Return() | s.Break() | s.Continue() | s.Throw():
            return False
        case s.If(_, then, otherwise) | s.Do(then, otherwise):
            return _falls_through(then) or _falls_through(otherwise)
        case s.While(s.Literal(True), body) | s.Repeat(body, s.Literal(True)):
            return any(isinstance(node, s.Break) for node in descendants(body))
    return True


class _Mender:
    def __init__(self, draft: Program, stand_ins: StandIns, before: Function) -> None:
        self._draft, self._stand_ins, self._before = draft, stand_ins, before
        self._scope: dict[str, s.Variable] = {}
        self._mutable: set[str] = set()
        self._valueless: set[str] = set()
        self._captured = 0  # how many variables of the scope lie outside the closure that is being mended
        self._loops: list[str | None] = []
        self._may_throw = False

    def function(self, function: Function) -> Function:
        self._may_throw = function.throws is not None
        self._mutable.update(each.name for each in function.parameters if each.inout)
        parameters = (s.Variable(each.name, each.type) for each in function.parameters)
        return replace(function, body=self._block(function.body, parameters, function.result))

    def _block(self, block: s.Block, constants: Iterable[s.Variable] = (), result: Type = VOID) -> s.Block:
        outer = len(self._scope)
        self._scope.update((each.name, each) for each in constants)
        mended: list[s.Statement] = []
        for statement in block:
            if new := self._statement(statement):
                mended.append(new)
                if not _falls_through(mended):
                    break
        if result != VOID and _falls_through(mended):
            mended.append(s.Return(self._stand_ins.make(result, self._usable()[::-1])))
        while len(self._scope) > outer:
            self._scope.popitem()
        return tuple(mended)

    def _statement(self, old: s.Statement) -> s.Statement | None:
        match old:
            case s.Assign(place) | s.Append(place) if self._is_lost(place):
                return None
            case s.Break(label) | s.Continue(label) if not self._loops or label not in (None, *self._loops):
                return None
            case s.For() | s.While() | s.Repeat():
                counter = [s.Variable(old.variable, INT)] if isinstance(old, s.For) and old.variable else []
                self._loops.append(old.label)
                loop = map_children(old, self._expression, lambda body: self._block(body, counter + bound_by(old)))
                self._loops.pop()
                return loop
            case s.If(condition, then, otherwise, binds) if binds:
                parts = self._expression(condition), self._block(then, bound_by(old)), self._block(otherwise)
                return s.If(*parts, binds, old.switch)
            case s.Throw() if not self._may_throw:
                return None
            case s.Do(body, handler):
                with self._where(may_throw=True):
                    body = self._block(body)
                return s.Do(body, self._block(handler))
            case s.Defer(body):
                with self._where(may_throw=False):
                    return s.Defer(self._block(body))
        new = map_children(old, self._expression, self._block)
        match new:
            case s.Declare() | s.Destructure():
                for variable in declared_by(new):
                    self._scope[variable.name] = variable
                    self._mutable.update([variable.name] * new.mutable)
                    self._valueless.update([variable.name] * (new.value is None))
            case s.Guard(condition, otherwise, binds) if _falls_through(otherwise):
                return (
                    s.If(condition, (), otherwise, binds)
                    if binds
                    else s.If(s.Operation("not", (condition,), BOOL), otherwise)
                )
            case s.Guard():
                self._scope.update((each.name, each) for each in bound_by(new))
            case s.Evaluate(s.Variable() | s.MakeTuple(())):
                return None
            case s.Assign(place, value, None) if place == value:
                return None
        return new

    def _expression(self, old: s.Expression) -> s.Expression:
        match old:
            case s.Variable(name):
                return old if name in self._scope else self._stand_in(old)
            case s.FunctionReference(key) if key not in self._draft.function_by_key:
                return self._stand_in(old)
            case s.Call() | s.RequirementCall() if self._before.key != POINTS and self._cannot_be_called(old):
                return self._stand_in(old)
            case s.Closure(names, body, type_):
                outer = self._captured, self._loops
                self._captured, self._loops = self._captured if old.nested else len(self._scope), []
                with self._where(may_throw=type_.throws):
                    body = self._block(body, map(s.Variable, names, type_.parameters), type_.result)
                self._captured, self._loops = outer
                return replace(old, body=body)
            case s.Attempt(value):
                with self._where(may_throw=True):
                    return replace(old, value=self._expression(value))
            case s.Call(key) if (
                not self._may_throw and self._before.key != POINTS and self._draft.function_by_key[key].throws
            ):
                return self._expression(s.Attempt(old, True, old.type))
            case s.ValueCall(callee) if not self._may_throw and getattr(callee.type, "throws", False):
                return self._expression(s.Attempt(old, True, old.type))
        return map_children(old, self._expression, self._block)

    @contextmanager
    def _where(self, *, may_throw: bool) -> Iterator[None]:
        outer, self._may_throw = self._may_throw, may_throw
        yield
        self._may_throw = outer

    def _cannot_be_called(self, call: s.Call | s.RequirementCall) -> bool:
        callee = callee_of(call, self._draft)
        return callee is None or any(
            each.inout and self._is_lost(place)
            for each, place in zip(callee.parameters, call.arguments, strict=True)
        )

    def _is_lost(self, place: s.Expression) -> bool:
        root = root_of(place)
        if not isinstance(root, s.Variable) or root.name not in self._scope:
            return True
        return root.name not in self._mutable and root.name not in self._valueless

    def _usable(self) -> list[s.Variable]:
        """A stand-in captures nothing: that would bring in a construct which the program may not have had."""
        return [each for each in list(self._scope.values())[self._captured :] if each.name not in self._valueless]

    def _stand_in(self, lost: s.Expression) -> s.Expression:
        """The newest of the variables that went into it is preferred, so that data still flows the same way."""
        sources, pending = set(), variables_in(lost)
        while pending:
            name = pending.pop().name
            if name not in self._scope and name not in sources and name in self._origins:
                pending += variables_in(self._origins[name])
            sources.add(name)
        usable = self._usable()
        preferred = [each for each in reversed(usable) if each.name in sources]
        return self._stand_ins.make(lost.type, preferred + usable)

    @cached_property
    def _origins(self) -> dict[str, s.Expression]:
        return {
            variable.name: node.value
            for node in descendants(self._before)
            if isinstance(node, s.Declare | s.Destructure) and node.value
            for variable in declared_by(node)
        }
