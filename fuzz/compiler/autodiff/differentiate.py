"""Differentiation: a VJP and a pullback for each function whose derivative is needed.

    func f(%x) -> %y            func f#vjp(%x) -> (%y, %pullback)     func f#pullback[%r, %inner](%dy) -> %dx
      %a = call g(%x)             %a, %inner = call g#vjp(%x)           %da = mul %dy, %r
      %y = sin %a                 %y = sin %a                           %dx = apply %inner(%da)
                                  %r = cos %a
                                  %pullback = closure f#pullback(%r, %inner)

A pullback owns its captures while its caller keeps the closure, so each call copies them.
"""

from collections.abc import Sequence

from fuzz.compiler.autodiff.activity import active_values
from fuzz.compiler.autodiff.linear import STRUCTURAL_STEPS, CallStep, NumberStep, Step
from fuzz.compiler.autodiff.number_rules import NUMBER_RULES, NumberRules
from fuzz.compiler.autodiff.pullback import PullbackBuilder
from fuzz.compiler.autodiff.trace import Trace
from fuzz.compiler.errors import DiagnosticError
from fuzz.compiler.ir import derivative_types, ops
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
from fuzz.compiler.ir.derivative_types import Positions, all_positions, derivative_type, pullback_type
from fuzz.compiler.ir.editing import clone
from fuzz.compiler.ir.flow import Graph
from fuzz.compiler.ir.types import UNIT, Opaque, Origin, Signature, Slot, as_signature, type_parameters


class Differentiator:
    """With `name_origins`, the type of a linear map says which function it is made from, where that is known."""

    def __init__(self, module: Module, rules: NumberRules = NUMBER_RULES, name_origins: bool = False) -> None:
        self._module = module
        self._rules = rules
        self._name_origins = name_origins
        self._pending: list[tuple[Function, Positions, Function, Function]] = []
        self._subset_thunks: dict[tuple[Signature, Positions], Function] = {}

    def vjp(self, original: Function, positions: Positions | None = None) -> Function:
        """Declare a VJP, by default for all the parameters. `finish` gives it a body."""
        everything = all_positions(original.signature)
        if positions is None or original.role is not Role.ORIGINAL:
            positions = everything
        suffix = "" if positions == everything else f"[{','.join(map(str, positions))}]"
        name = f"{original.name}#vjp{suffix}"
        if name in self._module.functions:
            return self._module.functions[name]
        linear_map = pullback_type(original.signature, positions)
        if original.role is Role.REQUIREMENT:
            signature = derivative_type(original.signature, linear_map)
            requirement = self._module.add(Function(name, signature, Role.REQUIREMENT, original.generics))
            for head, witness in original.witnesses.items():
                requirement.witnesses[head] = self.vjp(self._module.functions[witness]).name
            return requirement
        pullback = self._linear_function(
            f"{original.name}#pullback{suffix}", linear_map, Role.PULLBACK, original.generics
        )
        signature = derivative_type(original.signature, pullback.signature)
        vjp = self._module.add(Function(name, signature, Role.VJP, original.generics))
        self._pending.append((original, positions, vjp, pullback))
        return vjp

    def finish(self) -> None:
        """Build every derivative that is declared or that a function value needs."""
        # Derivatives are made from bodies in which a function value is still one instruction.
        for function in self._module.bodies():
            for instruction in function.instructions():
                if instruction.op is ops.DIFFERENTIABLE_CLOSURE:
                    self.vjp(self._module.functions[instruction.symbol])
        while self._pending:
            self._build(*self._pending.pop())
        for function in self._module.bodies():
            for block in function.blocks:
                if any(each.op is ops.DIFFERENTIABLE_CLOSURE for each in block.instructions):
                    self._make_bundles(block)

    def _linear_function(self, name: str, signature: Signature, role: Role, generics: tuple[str, ...]) -> Function:
        if self._name_origins:
            signature = signature.with_origin(Origin(name, tuple(Opaque(each) for each in generics)))
        function, _ = begin_function(name, signature, role, generics)
        function.forwarder = Forwarder.COPY
        return self._module.add(function)

    def _build(self, original: Function, positions: Positions, vjp: Function, pullback: Function) -> None:
        copy = clone(original)
        vjp.blocks, vjp.captures = copy.blocks, copy.captures
        active = active_values(vjp, [vjp.parameters[position] for position in positions])
        steps = {block: self._linearize(block, active) for block in vjp.blocks}
        exit_block = next(block for block in vjp.blocks if block.terminator.op is ops.RETURN)
        residuals = (value for each in steps.values() for step in each for value in step.residuals)
        trace = Trace(vjp, Graph(vjp), exit_block, residuals)
        PullbackBuilder(pullback, active, steps, trace).build(exit_block)

        returning = exit_block.instructions.pop()
        builder = Builder(exit_block, returning.line)
        closure = builder.closure(pullback, pullback.own_types, trace.record(builder))
        builder.terminate(ops.RETURN, [*returning.operands, closure])

    def _linearize(self, block: Block, active: set[Value]) -> list[Step]:
        """Rewrite a block of a VJP so that it computes its residuals."""
        steps = []
        instructions, block.instructions = block.instructions, []
        builder = Builder(block)
        for instruction in instructions:
            if active.isdisjoint(instruction.results):
                block.instructions.append(instruction)
            else:
                builder.line = instruction.line
                steps.append(self._step(builder, instruction, active))
        return steps

    def _step(self, builder: Builder, instruction: Instruction, active: set[Value]) -> Step:
        op = instruction.op
        if op in self._rules:
            return NumberStep(builder, instruction, self._rules, active)
        if op in STRUCTURAL_STEPS:
            return STRUCTURAL_STEPS[op](builder, instruction)
        if op is ops.CALL or op is ops.APPLY_BUNDLE:
            return self._call_step(builder, instruction, active)
        what = "writing an array's element" if op is ops.SET_ELEMENT else op.name
        raise DiagnosticError(f"{what} is not differentiable", instruction.line)

    def _call_step(self, builder: Builder, call: Instruction, active: set[Value]) -> Step:
        arguments = arguments_of(call)
        positions = tuple(position for position, value in enumerate(arguments) if value in active)
        if call.op is ops.CALL:
            # Constant parameters that could not be active anyway must not make a second derivative.
            idle = (position for position, value in enumerate(arguments) if not value.type.differentiable)
            call.symbol = self.vjp(self._module.functions[call.symbol], tuple(sorted({*positions, *idle}))).name
        else:
            call.number = derivative_types.VJP
        linear_map = Value(self._module.callee_signature(call).results[-1].type)
        call.results.append(linear_map)
        step = CallStep(builder, call, arguments)
        step.residuals = [self._subset(builder, linear_map, positions)]
        return step

    def _subset(self, builder: Builder, pullback: Value, positions: Positions) -> Value:
        """Wrap a pullback in a thunk that releases the tangents which the caller has no use for, if it gives any."""
        full = as_signature(pullback.type)
        if all(slot.type.trivial for position, slot in enumerate(full.results) if position not in positions):
            return pullback
        if (full, positions) not in self._subset_thunks:
            self._subset_thunks[full, positions] = self._subset_thunk(full, positions)
        thunk = self._subset_thunks[full, positions]
        return builder.closure(thunk, thunk.own_types, [pullback])

    def _subset_thunk(self, full: Signature, positions: Positions) -> Function:
        results: Sequence[Slot] = [
            slot if position in positions else Slot(UNIT, True, False) for position, slot in enumerate(full.results)
        ]
        signature = Signature(full.parameters, results, linear=True)
        name = f"#subset{len(self._subset_thunks)}"
        thunk = self._linear_function(name, signature, Role.SUBSET_THUNK, type_parameters(full))
        thunk.captures = [Value(full)]
        builder = Builder(thunk.blocks[0])
        tangents = builder.apply(thunk.captures[0], thunk.parameters)
        builder.terminate(ops.RETURN, [each if i in positions else NOTHING for i, each in enumerate(tangents)])
        return thunk

    def _make_bundles(self, block: Block) -> None:
        instructions, block.instructions = block.instructions, []
        for instruction in instructions:
            if instruction.op is ops.DIFFERENTIABLE_CLOSURE:
                builder = Builder(block, instruction.line)
                original = self._module.functions[instruction.symbol]
                closures = [
                    builder.closure(each, instruction.types, instruction.operands)
                    for each in (original, self.vjp(original))
                ]
                instruction = Instruction(ops.TUPLE, closures, instruction.results, instruction.line)
            block.instructions.append(instruction)
