"""Activity analysis: a value is active if it is varied (depends on an input) and useful (affects a result)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from fuzz.compiler.errors import DiagnosticError
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Function, Instruction, Value
from fuzz.compiler.ir.flow import closure_of
from fuzz.compiler.ir.types import as_tuple

Edges = dict[Value, list[Value]]

# Their derivative is zero wherever they have one.
CONSTANT_OPS = frozenset(ops.OPS[name] for name in ("without_derivative", "ceil", "floor", "round", "trunc"))


def active_values(function: Function, inputs: Iterable[Value]) -> set[Value]:
    forward, backward = _edges(function)
    varied = _reached(inputs, forward)
    for instruction in function.instructions():
        if instruction.op is ops.DIFFERENTIABLE_CLOSURE and not varied.isdisjoint(instruction.operands):
            raise DiagnosticError("a closure captures a value that depends on an input", instruction.line)
    return varied & _reached(function.exit_block.terminator.operands, backward)


def varied_values(function: Function, inputs: Iterable[Value]) -> set[Value]:
    return _reached(inputs, _edges(function)[0])


def _reached(start: Iterable[Value], edges: Edges) -> set[Value]:
    return closure_of((value for value in start if value.type.differentiable), edges)


def _edges(function: Function) -> tuple[Edges, Edges]:
    """Where each value's derivative goes, and where it comes from."""
    forward: Edges = defaultdict(list)
    backward: Edges = defaultdict(list)
    for instruction in function.instructions():
        for source, target in _flows(instruction):
            if source.type.differentiable and target.type.differentiable:
                forward[source].append(target)
                backward[target].append(source)
    return forward, backward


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
