"""How to call a program's entry, and which parts of its arguments and results carry derivatives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from oracles.language.program import FunctionKind, Parameter, Program
from oracles.language.spelling import labelled, print_name, print_type
from oracles.language.types import VOID, TupleType, Type


@dataclass(frozen=True, slots=True)
class Leaf:
    """A differentiable value. A tuple is none in Swift, so it is taken apart into these."""

    expression: str
    type: Type


@dataclass(frozen=True)
class Entry:
    """In the Swift text that it gives, the arguments are variables named arg0, arg1 and so on."""

    program: Program
    throws: bool = False
    constants: frozenset[int] = frozenset()  # the parameters that a `wrt:` leaves out
    declarations: str = ""  # Swift that the call needs and the program lacks

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.program.entry_function.parameters

    @property
    def arguments(self) -> list[str]:
        return [f"arg{index}" for index in range(len(self.parameters))]

    @cached_property
    def inputs(self) -> list[Leaf]:
        return [
            leaf for index in self._varying for leaf in self._leaves(f"arg{index}", self.parameters[index].type)
        ]

    @cached_property
    def outputs(self) -> list[Leaf]:
        """They are named as in `statements`."""
        changed = [(f"changed{at}", self.parameters[at].type) for at in self._varying if self.parameters[at].inout]
        wholes = [("result", self.program.entry_function.result), *changed]
        return [leaf for name, type_ in wholes for leaf in self._leaves(name, type_)]

    def statements(self, inputs: Sequence[str]) -> list[str]:
        """Swift that calls the entry with these expressions in place of its inputs."""
        lines = []
        arguments = self.substituted(inputs)
        for index, parameter in enumerate(self.parameters):
            if parameter.inout:
                lines.append(f"var changed{index}: {print_type(parameter.type)} = {arguments[index]}")
                arguments[index] = f"changed{index}"
        result = self.program.entry_function.result
        call = self.call(arguments)
        if any(leaf.expression.startswith("result") for leaf in self.outputs):
            return [*lines, f"let result: {print_type(result)} = {call}"]
        return [*lines, call if result == VOID else f"_ = {call} as {print_type(result)}"]

    def substituted(self, inputs: Sequence[str]) -> list[str]:
        """The arguments, with these expressions in place of the inputs."""
        replacements = {leaf.expression: given for leaf, given in zip(self.inputs, inputs, strict=True)}

        def rebuilt(expression: str, type_: Type) -> str:
            if isinstance(type_, TupleType) and self.program.is_differentiable(type_):
                return (
                    f"({', '.join(rebuilt(f'{expression}.{at}', each) for at, each in enumerate(type_.elements))})"
                )
            return replacements.get(expression, expression)

        return [rebuilt(name, each.type) for name, each in zip(self.arguments, self.parameters, strict=True)]

    def call(self, arguments: Sequence[str]) -> str:
        function = self.program.entry_function
        passed = [
            labelled(each.label, "&" * each.inout + text)
            for each, text in zip(self.parameters, arguments, strict=True)
        ]
        callee = print_name(function.name)
        if function.kind is FunctionKind.METHOD:
            callee, passed = f"{arguments[0]}.{callee}", passed[1:]
        elif function.owner:
            callee = f"{print_type(function.owner)}.{callee}"
        return f"{'try! ' * self.throws}{callee}({', '.join(passed)})"

    @property
    def _varying(self) -> list[int]:
        return [index for index in range(len(self.parameters)) if index not in self.constants]

    def _leaves(self, expression: str, type_: Type) -> Iterator[Leaf]:
        if isinstance(type_, TupleType):
            for at, element in enumerate(type_.elements):
                yield from self._leaves(f"{expression}.{at}", element)
        elif self.program.is_differentiable(type_):
            yield Leaf(expression, type_)
