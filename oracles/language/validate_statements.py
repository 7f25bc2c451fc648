"""The part of validation that follows control flow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from oracles.language import syntax as s
from oracles.language.primitives import ARITHMETIC
from oracles.language.program import Function, Program
from oracles.language.spelling import print_type
from oracles.language.types import BOOL, INT, VOID, ArrayType, FunctionType, Throws, TupleType, Type
from oracles.language.validate_expressions import Binding, ExpressionValidator, InvalidProgramError, require
from oracles.language.walk import descendants, is_stored

_COMPOUND = frozenset((*ARITHMETIC, "rem", "concatenate"))
_TRUE = s.Literal(True, BOOL)


class _Flow(NamedTuple):
    """What is known where control stands, of the variables that were declared without a value."""

    reachable: bool
    unset: frozenset[str]  # some path has not assigned them
    fresh: frozenset[str]  # no path has


@dataclass
class _Loop:
    label: str | None
    breaks: list[_Flow] = field(default_factory=list)
    continues: list[_Flow] = field(default_factory=list)


class BodyValidator(ExpressionValidator):
    def __init__(self, program: Program, function: Function) -> None:
        super().__init__(program, function.generics)
        self.function = function
        self.result: Type | None = function.result  # None where nothing may return
        self.may_throw = function.throws
        self.declared: set[str] = set()
        self.loops: list[_Loop] = []
        self.reachable = True
        self.fresh: frozenset[str] = frozenset()

    def check_body(self) -> None:
        for parameter in self.function.parameters:
            self._declare(parameter.name, parameter.type, parameter.inout)
        self._returning_block(self.function.body)

    @cached_property
    def unshared(self) -> set[str]:
        """Each starts as a new instance, and is only ever used for a field, outside closures."""
        nodes = list(descendants(self.function))
        uses = Counter(each.name for each in nodes if type(each) is s.Variable)
        uses.subtract(each.base.name for each in nodes if type(each) is s.Member and type(each.base) is s.Variable)
        closures = (each for each in nodes if type(each) is s.Closure and not each.nested)
        uses.update(each.name for closure in closures for each in descendants(closure) if type(each) is s.Variable)
        made = (each.name for each in nodes if type(each) is s.Declare and type(each.value) is s.MakeStruct)
        return {name for name in made if not uses[name]}

    def check_closure(self, closure: s.Closure) -> None:
        require(isinstance(closure.type, FunctionType), "a closure must be a function")
        self.check_type(closure.type)
        require(len(closure.parameters) == len(closure.type.parameters), "wrong number of closure parameters")
        self.closure_depth += 1
        type_ = closure.type
        error = Throws.ANY if type_.error is Throws.ANY else Throws.TYPED
        parameters = zip(closure.parameters, type_.parameters, strict=True)
        self._inner_body(closure.body, type_.result, parameters, error if type_.throws else None)
        self.closure_depth -= 1

    def _nested_function(self, declared: s.Declare, closure: s.Closure) -> None:
        type_ = closure.type
        require(type_ == declared.type and not declared.mutable, "a nested function is a constant")
        require(len(closure.parameters) == len(type_.parameters), "wrong number of parameters")
        for each in (*type_.parameters, type_.result):
            require(not isinstance(each, FunctionType), "nested functions of function values are not supported")
            self.check_type(each)
        self._inner_body(closure.body, type_.result, zip(closure.parameters, type_.parameters, strict=True))
        self._declare(declared.name, type_, False)
        self.scope[declared.name].is_nested_function = True

    def _inner_body(
        self,
        body: s.Block,
        result: Type | None,
        constants: Iterable[tuple[str, Type]] = (),
        throws: Throws | None = None,
    ) -> None:
        """Code that runs at another time, so nothing jumps out of it, and it initializes nothing."""
        if early := self.unset and self.unset & {
            each.name for each in descendants(body) if type(each) is s.Variable
        }:
            raise InvalidProgramError(f"'{min(early)}' is used before it has a value")
        outer = self.result, self.loops, self.may_throw, self._flow()
        self.result, self.loops, self.may_throw, self.reachable = result, [], throws, True
        self._returning_block(body, constants)
        self.result, self.loops, self.may_throw, (self.reachable, self.unset, self.fresh) = outer

    def _returning_block(self, body: s.Block, constants: Iterable[tuple[str, Type]] = ()) -> None:
        self._block(body, constants)
        if self.reachable and self.result is not None and self.result != VOID:
            raise InvalidProgramError(f"a path ends without returning {print_type(self.result)}")

    def _tested(self, statement: s.If | s.Guard | s.While) -> list[tuple[str, Type]]:
        """Check its condition, and give the variable that it binds, if any."""
        if statement.binds:
            return [(statement.binds, self.wrapped_by(statement.condition))]
        self.check(statement.condition, BOOL)
        return []

    def _do(self, statement: s.Do) -> None:
        before, outer, self.may_throw = self._flow(), self.may_throw, Throws.ANY
        self._block(statement.body)
        after_body, self.may_throw = self._flow(), outer
        assigned = (each.place for each in descendants(statement.body) if isinstance(each, s.Assign))
        self.reachable, self.unset = before.reachable, before.unset
        self.fresh = before.fresh - {each.name for each in assigned if isinstance(each, s.Variable)}
        self._block(statement.handler)
        self._join((after_body, self._flow()))

    def _declare(self, name: str, type_: Type, mutable: bool) -> None:
        if name in self.declared:
            raise InvalidProgramError(f"'{name}' is declared twice")
        self.declared.add(name)
        self.scope[name] = Binding(type_, mutable, self.closure_depth, len(self.loops))

    def _flow(self) -> _Flow:
        return _Flow(self.reachable, self.unset, self.fresh)

    def _join(self, flows: Sequence[_Flow]) -> None:
        live = [flow for flow in flows if flow.reachable]
        self.reachable = bool(live)
        self.unset = frozenset().union(*(flow.unset for flow in live))
        self.fresh = frozenset.intersection(*(flow.fresh for flow in live or flows or [self._flow()]))

    def _block(self, block: s.Block, constants: Iterable[tuple[str, Type]] = ()) -> None:
        outer = len(self.scope)
        for name, type_ in constants:
            self._declare(name, type_, False)
        for statement in block:
            try:
                self._statement(statement)
            except InvalidProgramError as error:
                error.culprit = error.culprit or statement
                raise
        while len(self.scope) > outer:
            self.scope.popitem()

    def _statement(self, statement: s.Statement) -> None:
        match statement:
            case s.Declare(value=s.Closure(nested=True) as closure):
                self._nested_function(statement, closure)
            case s.Declare(name, type_, mutable, value):
                if value is None:
                    self.check_type(type_)
                    self.unset |= {name}
                    self.fresh |= {name}
                else:
                    self.check(value, type_)
                self._declare(name, type_, mutable)
            case s.Assign():
                self._assign(statement)
            case s.Destructure(names, mutable, value):
                whole = self.type_of(value)
                if not isinstance(whole, TupleType) or len(whole.elements) != len(names):
                    raise InvalidProgramError(f"{print_type(whole)} is not a tuple of {len(names)}")
                for part, type_ in zip(names, whole.elements, strict=True):
                    if part is not None:
                        self._declare(part, type_, mutable)
            case s.Append(place, value):
                self.check(place, ArrayType(self.type_of(value)))
                self.writable_path(place)
            case s.Evaluate(value):
                self.type_of(value)
            case s.If(_, then, otherwise):
                bound, before = self._tested(statement), self._flow()
                self._block(then, bound)
                after_then = self._flow()
                self.reachable, self.unset, self.fresh = before
                self._block(otherwise)
                self._join((after_then, self._flow()))
            case s.Guard(_, otherwise):
                bound = self._tested(statement)
                before, self.reachable = self._flow(), True
                self._block(otherwise)
                require(not self.reachable, "the body of a guard must not fall through")
                self.reachable, self.unset, self.fresh = before
                for name, type_ in bound:
                    self._declare(name, type_, False)
            case s.For() | s.While() | s.Repeat():
                self._loop(statement)
            case s.Break(label) | s.Continue(label):
                loop = next((each for each in reversed(self.loops) if label in (None, each.label)), None)
                if loop is None:
                    raise InvalidProgramError(f"no loop {f'labelled {label} ' if label else ''}encloses this jump")
                (loop.breaks if isinstance(statement, s.Break) else loop.continues).append(self._flow())
                self._join(())
            case s.Return(value):
                if self.result is None:
                    raise InvalidProgramError("nothing can return from a `defer`")
                self.check(value or s.MakeTuple((), VOID), self.result)
                self._join(())
            case s.Throw():
                self.check_throw(Throws.TYPED)
                self._join(())
            case s.Do():
                self._do(statement)
            case s.Defer(body):
                self._inner_body(body, None)

    def _assign(self, assign: s.Assign) -> None:
        place = assign.place
        self.check(assign.value, place.type)
        if assign.primitive is not None:
            combined = self.rules.result_of(assign.primitive, place.type) if assign.primitive in _COMPOUND else None
            require(combined is not None, "this compound assignment does not apply to its operands")
        elif place == (assign.value.value if isinstance(assign.value, s.Attempt) else assign.value):
            require(not is_stored(place), "a variable is assigned to itself")
        elif isinstance(place, s.Variable) and self._initializes(place):
            return
        self.type_of(place)
        self.writable_path(place)

    def _initializes(self, variable: s.Variable) -> bool:
        """Note an assignment of a whole variable, and say whether it gives a `let` its value."""
        name, binding = variable.name, self.binding(variable.name)
        is_first = name in self.fresh and not binding.mutable and binding.type == variable.type
        if self.unset or self.fresh:
            self.unset -= {name}
            self.fresh -= {name}
        return is_first and (binding.closure_depth, binding.loop_depth) == (self.closure_depth, len(self.loops))

    def _loop(self, statement: s.For | s.While | s.Repeat) -> None:
        constants: list[tuple[str, Type]] = []
        if isinstance(statement, s.For):
            self.check(statement.start, INT)
            self.check(statement.stop, INT)
            require(statement.step != 0, "a stride cannot be 0")
            constants = [(statement.variable, INT)] if statement.variable else []
        elif isinstance(statement, s.While):
            constants = self._tested(statement)
        loop, at_test = _Loop(statement.label), self._flow()
        require(not loop.label or all(each.label != loop.label for each in self.loops), "a label is used twice")
        self.loops.append(loop)
        self._block(statement.body, constants)
        self.loops.pop()
        if isinstance(statement, s.Repeat):
            self._join((self._flow(), *loop.continues))
            self.check(statement.condition, BOOL)
            at_test = self._flow()
        endless = not isinstance(statement, s.For) and statement.condition == _TRUE
        self._join(loop.breaks if endless else (at_test, *loop.breaks))
