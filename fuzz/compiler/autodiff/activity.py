"""Activity analysis: a value is active if it is varied (depends on an input) and useful (affects a result)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from fuzz.compiler.errors import DiagnosticError
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Function, Instruction, Value
from fuzz.compiler.ir.flow import closure_of
from fuzz.compiler.ir.types import as_tuple

# Their derivative is zero wherever they have one.
CONSTANT_OPS = frozenset(ops.OPS[name] for name in ("without_derivative", "ceil", "floor", "round", "trunc"))


def active_values(function: Function, inputs: Iterable[Value]) -> set[Value]:
    forward: dict[Value, list[Value]] = defaultdict(list)
    backward: dict[Value, list[Value]] = defaultdict(list)
    results: list[Value] = []
    captures: list[Instruction] = []
    for instruction in function.instructions():
        if instruction.op is ops.RETURN:
            results = instruction.operands
        elif instruction.op is ops.DIFFERENTIABLE_CLOSURE:
            captures.append(instruction)
        for source, target in _flows(instruction):
            if source.type.differentiable and target.type.differentiable:
                forward[source].append(target)
                backward[target].append(source)
    varied = closure_of((value for value in inputs if value.type.differentiable), forward)
    for instruction in captures:
        if not varied.isdisjoint(instruction.operands):
            raise DiagnosticError("a closure captures a value that depends on an input", instruction.line)
    return varied & closure_of(results, backward)


def _flows(instruction: Instruction) -> Iterator[tuple[Value, Value]]:
    """The pairs of an operand and a value that may carry its derivative on."""
    op, operands, results = instruction.op, instruction.operands, instruction.results
    if op is ops.JUMP:
        yield from zip(operands, instruction.targets[0].parameters, strict=True)
    elif op is ops.TUPLE:
        constant = as_tuple(results[0].type).constant
        yield from ((value, results[0]) for position, value in enumerate(operands) if position not in constant)
    elif op is ops.DESTRUCTURE or op is ops.EXTRACT:
        constant = as_tuple(operands[0].type).constant
        positions = enumerate(results, instruction.number)
        yield from ((operands[0], value) for position, value in positions if position not in constant)
    elif op not in CONSTANT_OPS:
        for result in results:
            for operand in operands:
                yield operand, result
