"""Changes that several stages make to a function."""

from collections.abc import Callable, Iterable, Mapping

from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Block, Function, Instruction, Module, Value
from fuzz.compiler.ir.flow import defined_values
from fuzz.compiler.ir.ops import Op
from fuzz.compiler.ir.types import Type, as_signature, substitute


def clone(function: Function, bindings: Mapping[str, Type] | None = None) -> Function:
    """A copy that shares no value, instruction or block with the original; with bindings, one at those types."""
    defined = [*function.captures, *(value for block in function.blocks for value in defined_values(block))]
    values = {value: Value(substitute(value.type, bindings) if bindings else value.type) for value in defined}
    blocks = {old: Block([values[each] for each in old.parameters], [], old.hint) for old in function.blocks}
    for old, new in blocks.items():
        new.instructions = [
            Instruction(
                each.op,
                [values.get(value, value) for value in each.operands],
                [values[value] for value in each.results],
                each.line,
                each.number,
                each.symbol,
                tuple([substitute(type_, bindings) for type_ in each.types]) if bindings else each.types,
                each.targets and [blocks[target] for target in each.targets],
            )
            for each in old.instructions
        ]
    captures = [values[value] for value in function.captures]
    return Function(
        function.name,
        function.signature,
        function.role,
        function.generics,
        list(blocks.values()),
        captures,
        function.forwarder,
    )


def resolve(value: Value, replacements: Mapping[Value, Value]) -> Value:
    while value in replacements:
        value = replacements[value]
    return value


def replace_uses(function: Function, replacements: Mapping[Value, Value]) -> None:
    if not replacements:
        return
    for block in function.blocks:
        for instruction in block.instructions:
            operands = instruction.operands
            for position, value in enumerate(operands):
                if value in replacements:
                    operands[position] = resolve(value, replacements)


def expand(functions: Iterable[Function], op: Op, rewrite: Callable[[Builder, Instruction], object]) -> bool:
    """Let `rewrite` emit something in place of each use of the op. The last instruction takes over its results."""
    found = False
    for block in (block for function in functions for block in function.blocks):
        if op in [each.op for each in block.instructions]:
            found = True
            instructions, block.instructions = block.instructions, []
            for instruction in instructions:
                if instruction.op is op:
                    rewrite(Builder(block, instruction.line), instruction)
                    block.instructions[-1].results = instruction.results
                else:
                    block.instructions.append(instruction)
    return found


def retype(module: Module, change: Callable[[Type], Type]) -> None:
    """Change the type of every function, value and type argument that has a signature in it."""
    for function in module.functions.values():
        function.signature = as_signature(change(function.signature))
        _retype_body(function, change)


def _retype_body(function: Function, change: Callable[[Type], Type]) -> None:
    values = [*function.captures, *(value for block in function.blocks for value in defined_values(block))]
    for value in values:
        if value.type.has_function:
            value.type = change(value.type)
    for instruction in function.instructions():
        if instruction.types:
            instruction.types = tuple(map(change, instruction.types))
