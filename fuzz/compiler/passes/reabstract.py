"""Insert thunks wherever a function value meets a use that expects other conventions.

    %f: fn(f64) -> f64                      %g = closure thunk(%f)      thunk: fn(@indirect f64) -> @indirect f64
    call twice<f64>(%f)              ->     call twice<f64>(%g)

Earlier stages give each value the type that suits them, and leave the mismatches to this pass. A thunk does
nothing but apply the function that it captures; the mismatches in that call get thunks in turn.
"""

from collections.abc import Sequence

from fuzz.compiler.errors import UnsupportedError
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder, begin_function
from fuzz.compiler.ir.core import Block, Forwarder, Function, Instruction, Module, Role, Value
from fuzz.compiler.ir.types import Signature, Tuple, Type, as_tuple, type_parameters
from fuzz.compiler.ir.typing import required_types


def reabstract(module: Module) -> None:
    _Reabstraction(module).run()


class _Reabstraction:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._pending = module.bodies()
        self._thunks: dict[tuple[Type, Type], Function] = {}

    def run(self) -> None:
        while self._pending:
            function = self._pending.pop()
            for block in function.blocks:
                instructions, block.instructions = block.instructions, []
                for instruction in instructions:
                    for value in instruction.operands + instruction.results:
                        if value.type.has_function:
                            self._fit(function, block, instruction)
                            break
                    else:
                        block.instructions.append(instruction)

    def _fit(self, function: Function, block: Block, instruction: Instruction) -> None:
        builder = Builder(block, instruction.line)
        operand_types, result_types = required_types(self._module, function, instruction)
        if operand_types is not None:
            instruction.operands = self._convert_all(builder, instruction.operands, operand_types)
        block.instructions.append(instruction)
        for position, type_ in enumerate(result_types or ()):
            wanted = instruction.results[position]
            if wanted.type != type_:
                instruction.results[position] = given = Value(type_)
                self._convert(builder, given, wanted.type)
                block.instructions[-1].results = [wanted]

    def _convert_all(self, builder: Builder, values: Sequence[Value], types: Sequence[Type]) -> list[Value]:
        return [self._convert(builder, value, type_) for value, type_ in zip(values, types, strict=True)]

    def _convert(self, builder: Builder, value: Value, type_: Type) -> Value:
        if value.type == type_:
            return value
        if isinstance(type_, Signature):
            thunk = self._thunk(value.type, type_)
            return builder.closure(thunk, thunk.own_types, [value])
        if isinstance(type_, Tuple):
            elements = self._convert_all(builder, builder.destructure(value), as_tuple(type_).elements)
            return builder.emit(ops.TUPLE, elements, type_)
        raise UnsupportedError("an array of function values is passed between generic and concrete code")

    def _thunk(self, given: Type, wanted: Signature) -> Function:
        if (given, wanted) not in self._thunks:
            name = f"#thunk{len(self._module.functions)}"
            thunk, builder = begin_function(name, wanted, Role.REABSTRACTION_THUNK, type_parameters(given, wanted))
            thunk.captures = [Value(given)]
            thunk.forwarder = Forwarder.CONSUME if wanted.callee_owned else Forwarder.BORROW
            builder.terminate(ops.RETURN, builder.apply(thunk.captures[0], thunk.parameters))
            self._thunks[given, wanted] = self._module.add(thunk)
            self._pending.append(thunk)
        return self._thunks[given, wanted]
