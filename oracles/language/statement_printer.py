"""Prints the body of a function."""

from __future__ import annotations

from oracles.language import syntax as s
from oracles.language.expression_printer import ExpressionPrinter, ProgramNames, needs_context
from oracles.language.prelude import CHOICE
from oracles.language.primitives import PRIMITIVES
from oracles.language.program import Function
from oracles.language.spelling import Precedence, print_name, print_type
from oracles.language.switches import Layout, layout_of
from oracles.language.types import VOID
from oracles.language.walk import throwing_calls

INDENT = "  "


class StatementPrinter:
    """Each method gives text whose first line is not indented, and whose other lines are."""

    def __init__(self, names: ProgramNames, function: Function, depth: int) -> None:
        self.expression = ExpressionPrinter(names, function, self._closure_body).whole
        self.depth = depth
        self.program = names.program

    def block(self, block: s.Block) -> str:
        return f"{{{self._lines(block)}}}" if block else "{}"

    def _lines(self, block: s.Block) -> str:
        self.depth += 1
        lines = [self._statement(each) for each in block]
        self.depth -= 1
        # A bare `return` would take the next line for its value.
        lines[:-1] = ["return;" if line == "return" else line for line in lines[:-1]]
        margin = "\n" + INDENT * self.depth
        return "".join(margin + INDENT + line for line in lines) + margin

    def _closure_body(self, body: s.Block) -> str:
        match body:
            case (s.Return(value),) if value is not None:
                return f" {self.expression(value)} "
        return self._lines(body)

    def _statement(self, statement: s.Statement) -> str:
        expression = self.expression
        match statement:
            case s.Declare(name, value=s.Closure(parameters, body, type_, nested=True)):
                listed = (
                    f"_ {print_name(each)}: {print_type(own)}"
                    for each, own in zip(parameters, type_.parameters, strict=True)
                )
                result = "" if type_.result == VOID else f" -> {print_type(type_.result)}"
                return f"func {print_name(name)}({', '.join(listed)}){result} {self.block(body)}"
            case s.Declare(name, type_, mutable, value):
                is_inferred = value and not needs_context(value) and print_type(value.type) == print_type(type_)
                annotation = "" if is_inferred and not self._is_if(value) else f": {print_type(type_)}"
                initial = "" if value is None else f" = {self._value(value)}"
                return f"{'var' if mutable else 'let'} {print_name(name)}{annotation}{initial}"
            case s.Destructure(names, mutable, value):
                pattern = ", ".join(print_name(name or "_") for name in names)
                return f"{'var' if mutable else 'let'} ({pattern}) = {expression(value, False)}"
            case s.Assign(place, value, primitive):
                sign = PRIMITIVES[primitive].spelling if primitive else ""
                return f"{expression(place)} {sign}= {expression(value) if sign else self._value(value)}"
            case s.Append(place, value):
                return f"{expression(place)}.append({expression(value)})"
            case s.Evaluate(value):
                return ("" if value.type == VOID else "_ = ") + expression(value, False, Precedence.ASSIGNMENT)
            case s.If() if layout := self._layout(statement):
                return self._switch(layout)
            case s.If(_, then, otherwise):
                return f"if {self._test(statement)} {self.block(then)}{self._else(otherwise)}"
            case s.Guard(_, otherwise):
                return f"guard {self._test(statement)} else {self.block(otherwise)}"
            case s.For(variable, body=body, label=label):
                head = f"for {print_name(variable or '_')} in {self._sequence(statement)}"
                return f"{_label(label)}{head} {self.block(body)}"
            case s.While(_, body, label):
                return f"{_label(label)}while {self._test(statement)} {self.block(body)}"
            case s.Repeat(body, condition, label):
                return f"{_label(label)}repeat {self.block(body)} while {expression(condition)}"
            case s.Break(label) | s.Continue(label):
                word = "break" if isinstance(statement, s.Break) else "continue"
                return f"{word} {print_name(label)}" if label else word
            case s.Return(value):
                return "return" if value is None else f"return {self._value(value)}"
            case s.Throw():
                return f"throw {self.program.error_name}()"
            case s.Do(body, handler):
                return f"do {self.block(body)} catch {self.block(handler)}"
            case s.Defer(body):
                return f"defer {self.block(body)}"

    def _is_if(self, value: s.Expression | None) -> bool:
        return isinstance(value, s.Ternary) and value.as_if and not any(throwing_calls(value, self.program))

    def _value(self, value: s.Expression) -> str:
        """Where an `if` may give one."""
        if not (isinstance(value, s.Ternary) and self._is_if(value)):
            return self.expression(value)
        test, first, second = map(self.expression, (value.condition, value.if_true, value.if_false))
        return f"if {test} {{ {first} }} else {{ {second} }}"

    def _layout(self, branch: s.If) -> Layout | None:
        has_enum = CHOICE not in self.program.struct_by_name
        return layout_of(branch, lambda value: self.expression(value, False), has_enum=has_enum)

    def _switch(self, layout: Layout) -> str:
        clauses = "".join(f"{label}:{self._lines(block or (s.Break(),))}" for label, block in layout.clauses)
        return f"switch {layout.subject} {{\n{INDENT * self.depth}{clauses}}}"

    def _test(self, statement: s.If | s.Guard | s.While) -> str:
        if statement.binds:
            return f"let {print_name(statement.binds)} = {self.expression(statement.condition, False)}"
        return self.expression(statement.condition)

    def _else(self, otherwise: s.Block) -> str:
        match otherwise:
            case ():
                return ""
            case (s.If(switch=None) as chained,):
                return f" else {self._statement(chained)}"
        return f" else {self.block(otherwise)}"

    def _sequence(self, loop: s.For) -> str:
        if loop.step is not None:
            start, stop = self.expression(loop.start), self.expression(loop.stop)
            return f"stride(from: {start}, {'through' if loop.closed else 'to'}: {stop}, by: {loop.step})"
        start, stop = (self.expression(bound, True, Precedence.PREFIX) for bound in (loop.start, loop.stop))
        return f"{start}{'...' if loop.closed else '..<'}{f'({stop})' if stop[0] == '-' else stop}"


def _label(label: str | None) -> str:
    return f"{print_name(label)}: " if label else ""
