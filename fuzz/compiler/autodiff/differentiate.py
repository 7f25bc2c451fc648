"""Differentiation: a derivative function and its linear map, for each function and mode that needs them.

    func f(%x) -> %y            func f#vjp(%x) -> (%y, %pullback)     func f#pullback[%r, %inner](%dy) -> %dx
      %a = call g(%x)             %a, %inner = call g#vjp(%x)           %da = mul %dy, %r
      %y = sin %a                 %y = sin %a                           %dx = apply %inner(%da)
                                  %r = cos %a
                                  %pullback = closure f#pullback(%r, %inner)

A JVP and its differential are made in the same way. A linear map owns its captures while its caller keeps the
closure, so each call copies them.
"""

from typing import NamedTuple

from fuzz.compiler.autodiff.activity import active_values
from fuzz.compiler.autodiff.differential import build_differential
from fuzz.compiler.autodiff.linear import CallStep, NumberStep, Step
from fuzz.compiler.autodiff.number_rules import NUMBER_RULES, NumberRules
from fuzz.compiler.autodiff.pullback import build_pullback
from fuzz.compiler.autodiff.structure_rules import STRUCTURAL_STEPS
from fuzz.compiler.errors import DiagnosticError
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder, begin_function
from fuzz.compiler.ir.core import (
    NOTHING,
    Block,
    Forwarder,
    Function,
    Instruction,
    Module,
    Role,
    Value,
    arguments_of,
)
from fuzz.compiler.ir.derivative_types import (
    MODES,
    REVERSE,
    Mode,
    Positions,
    all_positions,
    derivative_type,
    linear_map_type,
)
from fuzz.compiler.ir.editing import clone, expand
from fuzz.compiler.ir.types import UNIT, Opaque, Origin, Signature, Slot, as_signature, type_parameters


class _Task(NamedTuple):
    original: Function
    positions: Positions
    mode: Mode
    derivative: Function
    linear_map: Function


def original_name(derived: Function) -> str:
    """The function that a derivative function or a linear map was made from."""
    return derived.name.rpartition("#")[0]


class Differentiator:
    """With `name_origins`, the type of a linear map says which function it is made from, where that is known."""

    def __init__(self, module: Module, rules: NumberRules = NUMBER_RULES, name_origins: bool = False) -> None:
        self._module = module
        self._rules = rules
        self._name_origins = name_origins
        self._pending: list[_Task] = []
        self._subset_thunks: dict[tuple[Signature, Positions], Function] = {}

    def derivative(self, original: Function, mode: Mode, positions: Positions | None = None) -> Function:
        """Declare one, by default for all the parameters. `finish` gives it a body."""
        everything = all_positions(original.signature)
        if positions is None or original.role is not Role.ORIGINAL:
            positions = everything
        suffix = "" if positions == everything else f"[{','.join(map(str, positions))}]"
        name = f"{original.name}#{mode.derivative}{suffix}"
        if name in self._module.functions:
            return self._module.functions[name]
        linear_map = self._linear_function(
            f"{original.name}#{mode.linear_map}{suffix}",
            linear_map_type(original.signature, positions, mode),
            mode.linear_map,
            original.generics,
        )
        signature = derivative_type(original.signature, linear_map.signature)
        derivative = self._module.add(Function(name, signature, mode.derivative, original.generics))
        if original.role is not Role.REQUIREMENT:
            self._pending.append(_Task(original, positions, mode, derivative, linear_map))
            return derivative
        for function, role in ((derivative, mode.derivative), (linear_map, mode.linear_map)):
            function.role, function.blocks = Role.REQUIREMENT, []
            function.witnesses = {head: f"{witness}#{role}" for head, witness in original.witnesses.items()}
        for witness in original.witnesses.values():
            self.derivative(self._module.functions[witness], mode)
        return derivative

    def finish(self) -> None:
        """Build every derivative that is declared or that a function value needs."""
        # Derivatives are made from bodies in which a function value is still one instruction.
        for function in self._module.bodies():
            for instruction in function.instructions():
                if instruction.op is ops.DIFFERENTIABLE_CLOSURE:
                    self._bundled(instruction)
        while self._pending:
            self._build(self._pending.pop())
        expand(self._module.bodies(), ops.DIFFERENTIABLE_CLOSURE, self._make_bundle)

    def _bundled(self, instruction: Instruction) -> list[Function]:
        original = self._module.functions[instruction.symbol]
        return [original, *(self.derivative(original, mode) for mode in MODES)]

    def _make_bundle(self, builder: Builder, old: Instruction) -> None:
        closures = [builder.closure(each, old.types, old.operands) for each in self._bundled(old)]
        builder.emit(ops.TUPLE, closures, old.results[0].type)

    def _linear_function(self, name: str, signature: Signature, role: Role, generics: tuple[str, ...]) -> Function:
        if self._name_origins:
            signature = signature.with_origin(Origin(name, tuple(Opaque(each) for each in generics)))
        function, _ = begin_function(name, signature, role, generics)
        function.forwarder = Forwarder.COPY
        return self._module.add(function)

    def _build(self, task: _Task) -> None:
        derivative, linear_map, copy = task.derivative, task.linear_map, clone(task.original)
        derivative.blocks, derivative.captures = copy.blocks, copy.captures
        active = active_values(derivative, [derivative.parameters[position] for position in task.positions])
        steps = {block: self._linearize(block, active, task.mode) for block in derivative.blocks}
        build = build_pullback if task.mode is REVERSE else build_differential
        captures = build(derivative, linear_map, active, steps)
        exit_block = derivative.exit_block
        with Builder.before_terminator(exit_block) as builder:
            closure = builder.closure(linear_map, linear_map.own_types, captures)
        exit_block.terminator.operands.append(closure)

    def _linearize(self, block: Block, active: set[Value], mode: Mode) -> list[Step]:
        """Rewrite a block of a derivative function so that it computes its residuals."""
        steps = []
        instructions, block.instructions = block.instructions, []
        builder = Builder(block)
        for instruction in instructions:
            if active.isdisjoint(instruction.results):
                block.instructions.append(instruction)
            else:
                builder.line = instruction.line
                steps.append(self._step(builder, instruction, active, mode))
        return steps

    def _step(self, builder: Builder, instruction: Instruction, active: set[Value], mode: Mode) -> Step:
        op = instruction.op
        if op in self._rules:
            return NumberStep(builder, instruction, self._rules, active)
        if op in STRUCTURAL_STEPS:
            return STRUCTURAL_STEPS[op](builder, instruction, mode)
        if op is ops.CALL or op is ops.APPLY_BUNDLE:
            return self._call_step(builder, instruction, active, mode)
        what = "writing an array's element" if op is ops.SET_ELEMENT else op.name
        raise DiagnosticError(f"{what} is not differentiable", instruction.line)

    def _call_step(self, builder: Builder, call: Instruction, active: set[Value], mode: Mode) -> Step:
        arguments = arguments_of(call)
        # An argument that could not be active anyway counts in, so that it makes no second derivative.
        positions = tuple(i for i, each in enumerate(arguments) if each in active or not each.type.differentiable)
        if call.op is ops.CALL:
            call.symbol = self.derivative(self._module.functions[call.symbol], mode, positions).name
        else:
            call.number = mode.position
        linear_map = Value(self._module.callee_signature(call).results[-1].type)
        call.results.append(linear_map)
        step = CallStep(builder, call, arguments)
        if mode is REVERSE:
            step.residuals = [self._subset(builder, linear_map, positions)]
        return step

    def _subset(self, builder: Builder, pullback: Value, positions: Positions) -> Value:
        """If a pullback gives counted tangents that its caller has no use for, a thunk that releases them."""
        full = as_signature(pullback.type)
        if all(slot.type.trivial for position, slot in enumerate(full.results) if position not in positions):
            return pullback
        if (full, positions) not in self._subset_thunks:
            self._subset_thunks[full, positions] = self._subset_thunk(full, positions)
        thunk = self._subset_thunks[full, positions]
        return builder.closure(thunk, thunk.own_types, [pullback])

    def _subset_thunk(self, full: Signature, positions: Positions) -> Function:
        results = [slot if i in positions else Slot(UNIT, True, False) for i, slot in enumerate(full.results)]
        signature = Signature(full.parameters, results, linear=True)
        name = f"#subset{len(self._subset_thunks)}"
        thunk = self._linear_function(name, signature, Role.SUBSET_THUNK, type_parameters(full))
        thunk.captures = [Value(full)]
        builder = Builder(thunk.blocks[0])
        tangents = builder.apply(thunk.captures[0], thunk.parameters)
        builder.terminate(ops.RETURN, [each if i in positions else NOTHING for i, each in enumerate(tangents)])
        return thunk
