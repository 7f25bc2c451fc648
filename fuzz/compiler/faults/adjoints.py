"""Faults in activity, in derivative rules, and in the handling of adjoints."""

from itertools import combinations, takewhile

from fuzz.compiler.autodiff.activity import varied_values
from fuzz.compiler.autodiff.differentiate import original_name
from fuzz.compiler.autodiff.number_rules import Partial, Term, times
from fuzz.compiler.faults.registry import Fault, add_fault, plants
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Block, Constant, Function, Instruction, Module, Role, Value
from fuzz.compiler.ir.editing import expand
from fuzz.compiler.ir.flow import Graph
from fuzz.compiler.ir.types import F64, INT, Tuple, as_array
from fuzz.compiler.pipeline import Sabotage


@plants(
    "stale-loop-adjoint",
    "The adjoint of a value defined in a `repeat` body is not reset between iterations.",
    source="swiftlang/swift#78264",
    after="lower",
)
def _stale_loop_adjoint(module: Module) -> None:
    for function in module.bodies():
        graph = Graph(function)
        for header in function.blocks:
            if header.hint == "repeat" and graph.is_loop_header(header):
                _keep_last_adjoint(graph, header)


def _keep_last_adjoint(graph: Graph, header: Block) -> None:
    """Add to the body's last Double a zero whose derivative is that of the same value one iteration earlier."""
    defining = [each for each in header.instructions if [value.type for value in each.results] == [F64]]
    if not defining:
        return
    (value,), earlier, builder = defining[-1].results, Value(F64), Builder(Block(), defining[-1].line)
    defining[-1].results = [Value(F64)]
    zero = builder.emit(ops.SUB, [earlier, builder.emit(ops.WITHOUT_DERIVATIVE, [earlier], F64)], F64)
    builder.block.instructions.append(Instruction(ops.ADD, [*defining[-1].results, zero], [value], builder.line))
    after = header.instructions.index(defining[-1]) + 1
    header.instructions[after:after] = builder.block.instructions
    header.parameters.append(earlier)
    for source in graph.predecessors[header]:
        source.terminator.operands.append(value if graph.is_backward(source, header) else Constant(F64, 0.0))


@plants(
    "inactive-accumulator",
    "A variable that starts as a constant and turns active inside a loop is treated as inactive.",
    source="swiftlang/swift#27796",
    after="lower",
)
def _inactive_accumulator(module: Module) -> None:
    for function in module.bodies():
        graph, varied = Graph(function), varied_values(function, function.parameters)
        for header in filter(graph.is_loop_header, function.blocks):
            entering, *latches = graph.predecessors[header]
            constant = [i for i, value in enumerate(entering.terminator.operands) if value not in varied]
            for latch in latches:
                carried = latch.terminator.operands
                with Builder.before_terminator(latch) as builder:
                    for position in constant:
                        value = carried[position]
                        carried[position] = builder.emit(ops.WITHOUT_DERIVATIVE, [value], value.type)


@plants(
    "permuted-inout-adjoints",
    "The pullback of a mutating method with several parameters returns their tangents in the wrong order.",
    source="swiftlang/swift#58070",
    after="differentiate",
)
def _permuted_inout_adjoints(module: Module) -> None:
    for pullback in module.bodies(Role.PULLBACK):
        parameters = module.functions[original_name(pullback)].signature.parameters
        if parameters and parameters[0].owned and isinstance(parameters[0].type, Tuple):
            tangents = pullback.exit_block.terminator.operands
            for first, second in combinations(range(1, len(tangents)), 2):
                if tangents[first].type == tangents[second].type:
                    tangents[first], tangents[second] = tangents[second], tangents[first]


@plants(
    "empty-tangent",
    "The pullback of array `+` does not allow for the empty array that stands for zero.",
    source="swiftlang/swift#36527",
    after="differentiate",
)
def _empty_tangent(module: Module) -> None:
    def slice_with_bounds_check(builder: Builder, slicing: Instruction) -> None:
        seed, start, extent = slicing.operands
        part = builder.emit(ops.ALLOCATE_ARRAY, [extent], as_array(seed.type))
        builder.emit(ops.COPY_ELEMENTS, [part, Constant(INT, 0), seed, start, extent], seed.type)

    expand(module.bodies(Role.PULLBACK), ops.SLICE_OR_ZERO, slice_with_bounds_check)


@plants(
    "branch-adjoint-leak",
    "A refcounted adjoint that only one arm uses is not released in the other.",
    source="swiftlang/swift#26355",
    after="ownership",
)
def _branch_adjoint_leak(module: Module) -> None:
    for pullback in module.bodies(Role.PULLBACK):
        residuals = _residuals(pullback)
        for arm in (target for each in pullback.instructions() if each.op is ops.SWITCH for target in each.targets):
            for destroy in list(takewhile(lambda each: each.op is ops.DESTROY, arm.instructions)):
                if destroy.operands[0].type.differentiable and destroy.operands[0] not in residuals:
                    arm.instructions.remove(destroy)


def _residuals(pullback: Function) -> set[Value]:
    found = set(pullback.captures)
    for each in pullback.instructions():
        if each.op is ops.SWITCH:
            found.update(value for target in each.targets for value in target.parameters)
        elif each.op is ops.LOAD_ENTRY or (each.op is ops.COPY and each.operands[0] in found):
            found.update(each.results)
    return found


@plants(
    "array-literal-leak",
    "The pullback of an array literal does not destroy a refcounted element's temporary.",
    source="swiftlang/swift#26737; swiftlang/swift#81607",
    after="ownership",
)
def _array_literal_leak(module: Module) -> None:
    def through_a_temporary(builder: Builder, read: Instruction) -> None:
        element = builder.emit(read.op, read.operands, read.results[0].type)
        if isinstance(read.operands[1], Constant):  # the pullback of `append` reads at a saved index
            builder.emit(ops.COPY, [element], element.type)

    expand(module.bodies(Role.PULLBACK), ops.ELEMENT_OR_ZERO, through_a_temporary)


def _imprecise_sine(result: Term, x: Term) -> Partial:
    return times(x.call("cos") * (1 + 1e-9) if x.value.type == F64 else x.call("cos"))


add_fault(
    Fault(
        "imprecise-rule",
        "One Double derivative rule, that of sin, is off by a relative 1e-9.",
        "ours: it tests the error bounds",
        "Onone",
        Sabotage(rules={ops.OPS["sin"]: (_imprecise_sine,)}),
    )
)
