"""The IR as text. `parser` reads it back."""

import json
from collections.abc import Iterable, Iterator

from fuzz.compiler.ir.core import Block, Constant, Function, Instruction, Module, Value
from fuzz.compiler.ir.types import UNIT, angled


def print_module(module: Module) -> str:
    return "\n".join("\n".join(_FunctionPrinter(each).lines()) + "\n" for each in module.functions.values())


def _symbol(name: str) -> str:
    return f"@{json.dumps(name)}"


class _FunctionPrinter:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._numbers: dict[Value, int] = {}
        self._labels = {block: f"bb{index}" for index, block in enumerate(function.blocks)}

    def lines(self) -> Iterator[str]:
        function = self._function
        yield f"{function.role} {_symbol(function.name)}{angled(function.own_types)} : {function.signature} {{"
        for head, witness in function.witnesses.items():
            yield f"  witness {json.dumps(head)} = {_symbol(witness)}"
        if function.blocks:
            yield f"  captures {function.forwarder}({self._definitions(function.captures)})"
        for block in function.blocks:
            yield self._header(block)
            yield from (f"  {self._instruction(each)}" for each in block.instructions)
        yield "}"

    def _name(self, value: Value) -> str:
        if isinstance(value, Constant):
            number = float(value.number) if value.type.differentiable else int(value.number)
            return "nothing" if value.type == UNIT else f"{number!r} as {value.type}"
        return f"%{self._numbers.setdefault(value, len(self._numbers))}"

    def _definitions(self, values: Iterable[Value]) -> str:
        return ", ".join(f"{self._name(value)}: {value.type}" for value in values)

    def _header(self, block: Block) -> str:
        hint = f" {json.dumps(block.hint)}" if block.hint else ""
        return f"{self._labels[block]}{hint}({self._definitions(block.parameters)}):"

    def _instruction(self, instruction: Instruction) -> str:
        return "".join(
            [
                f"{self._definitions(instruction.results)} = " if instruction.results else "",
                instruction.op.name,
                f" #{instruction.number}" if instruction.number else "",
                f" {_symbol(instruction.symbol)}" if instruction.symbol else "",
                angled(instruction.types),
                f"({', '.join(map(self._name, instruction.operands))})",
                f" -> {', '.join(self._labels[t] for t in instruction.targets)}" if instruction.targets else "",
                f" !{instruction.line}" if instruction.line else "",
            ]
        )
