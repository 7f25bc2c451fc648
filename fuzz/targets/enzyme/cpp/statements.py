"""Statements in C++, as lines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fuzz.targets.enzyme.cpp.expressions import Expressions
from fuzz.targets.enzyme.cpp.spelling import identifier, spell_type
from oracles.language import syntax as s
from oracles.language.primitives import ARITHMETIC
from oracles.language.types import BOOL, VOID
from oracles.language.walk import descendants, root_of


@dataclass(slots=True)
class _Loop:
    """C++ has no labelled jumps, so one that leaves an inner loop is a `goto`."""

    label: str | None
    next_trip: str | None = None
    after: str | None = None


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


class Statements:
    """It serves one function."""

    def __init__(self, expressions: Expressions) -> None:
        self._expressions, self._value = expressions, expressions.value
        self._loops: list[_Loop] = []

    def block(self, statements: s.Block) -> list[str]:
        return indented(line for statement in statements for line in self._statement(statement))

    def _statement(self, node: s.Statement) -> Iterator[str]:
        value = self._value
        match node:
            case s.Declare(name, type_, _, start):
                yield f"{spell_type(type_)} {identifier(name)} = {value(start) if start else '{}'};"
            case s.Destructure(names, _, whole):
                bound = (identifier(name) if name else self._expressions.fresh("unused") for name in names)
                yield f"auto [{', '.join(bound)}] = {value(whole)};"
            case s.Assign() | s.Append():
                yield from self._write(node)
            case s.Evaluate(evaluated):
                text = self._expressions.effect(evaluated)
                yield f"{text};" if isinstance(evaluated, s.Call | s.RequirementCall) else f"(void)({text});"
            case s.If(condition, then, otherwise):
                yield from (f"if ({value(condition)}) {{", *self.block(then))
                yield from ("} else {", *self.block(otherwise), "}") if otherwise else ["}"]
            case s.Guard(condition, otherwise):
                yield from self._statement(s.If(s.Operation("not", (condition,), BOOL), otherwise))
            case s.For():
                yield from self._loop(node, f"for ({self._range(node)}) {{", "}")
            case s.While(condition):
                yield from self._loop(node, f"while ({value(condition)}) {{", "}")
            case s.Repeat(_, condition):
                yield from self._loop(node, "do {", f"}} while ({value(condition)});")
            case s.Break() | s.Continue():
                yield self._jump(node)
            case s.Return(result) if result and result.type != VOID:
                yield f"return {value(result)};"
            case s.Return(result):
                yield from self._statement(s.Evaluate(result)) if result else ()
                yield "return;"

    def _write(self, node: s.Assign | s.Append) -> Iterator[str]:
        expressions = self._expressions
        before, (place, new) = expressions.in_order((node.place, node.value), places=[0])
        primitive = node.primitive if isinstance(node, s.Assign) else "append"
        # Joining an array to itself is where a storage gets to work in place.
        match new:
            case s.Operation("concatenate", (head, tail)) if not primitive and place in (head, tail):
                primitive, new = ("concatenate", tail) if head == place else ("prepend", head)
        target = self._value(place)
        text = expressions.stopped(new) if expressions.loses_derivative(place) else self._value(new)
        if primitive is None or primitive in ARITHMETIC:
            yield from (*before, f"{target} {ARITHMETIC.get(primitive or '', '')}= {text};")
        else:
            if primitive != "append" and root_of(place) in descendants(new):
                text = f"{spell_type(new.type)}({text})"  # a copy, since it is taken by reference
            yield from (*before, f"{'extend' if primitive == 'concatenate' else primitive}({target}, {text});")

    def _range(self, loop: s.For) -> str:
        index = identifier(loop.variable) if loop.variable else self._expressions.fresh("trip")
        start, stop, step = f"long {index} = {self._value(loop.start)}", self._value(loop.stop), loop.step or 1
        if not isinstance(loop.stop, s.Literal):
            last, stop = stop, self._expressions.fresh("end")
            start += f", {stop} = {last}"
        return f"{start}; {index} {'<' if step > 0 else '>'}{'=' * loop.closed} {stop}; {index} += {step}"

    def _loop(self, node: s.For | s.While | s.Repeat, head: str, foot: str) -> list[str]:
        self._loops.append(loop := _Loop(node.label))
        body = self.block(node.body)
        self._loops.pop()
        if loop.next_trip:  # in a block of its own, since a jump may not pass a declaration
            body = indented(("{", *body, "}", f"{loop.next_trip}:;"))
        return [head, *body, foot, *([f"{loop.after}:;"] if loop.after else [])]

    def _jump(self, node: s.Break | s.Continue) -> str:
        loop = next(each for each in reversed(self._loops) if node.label in (None, each.label))
        if loop is self._loops[-1]:
            return "break;" if isinstance(node, s.Break) else "continue;"
        if isinstance(node, s.Break):
            loop.after = label = loop.after or self._expressions.fresh("after")
        else:
            loop.next_trip = label = loop.next_trip or self._expressions.fresh("next")
        return f"goto {label};"
