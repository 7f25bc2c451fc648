"""Faults in calling conventions, thunks and closure specialization."""

from collections.abc import Callable

from fuzz.compiler.autodiff.differentiate import original_name
from fuzz.compiler.faults.registry import CALLEE_OWNED, make_cast, plants
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Forwarder, Instruction, Module, Role
from fuzz.compiler.ir.editing import expand
from fuzz.compiler.ir.types import Signature, Slot, Tuple, as_signature
from fuzz.compiler.passes.by_address import is_large


def _skip_thunks(module: Module, is_skipped: Callable[[Signature, Signature], bool]) -> None:
    for function in module.bodies():
        for each in function.instructions():
            if each.op is ops.CLOSURE and module.functions[each.symbol].role is Role.REABSTRACTION_THUNK:
                given, wanted = each.operands[0].type, as_signature(each.results[0].type)
                # Specialization leaves thunks round the captures of a map, which is no closure any more.
                if isinstance(given, Signature) and given.linear and is_skipped(given, wanted):
                    make_cast(each)


@plants(
    "owned-forwarder-leak",
    "The forwarder of a thunk between the owned and guaranteed conventions never releases its context.",
    source=CALLEE_OWNED,
    after="ownership",
    configuration="callee-owned",
)
def _owned_forwarder_leak(module: Module) -> None:
    for thunk in module.bodies(Role.REABSTRACTION_THUNK):
        if thunk.forwarder is Forwarder.CONSUME:
            thunk.forwarder = Forwarder.COPY


@plants(
    "convention-bitcast",
    "A guaranteed linear map is cast to owned with no thunk, so neither side releases it.",
    source=CALLEE_OWNED,
    after="reabstract",
    configuration="callee-owned",
)
def _convention_bitcast(module: Module) -> None:
    def changes_only_the_callee(given: Signature, wanted: Signature) -> bool:
        same_slots = (given.parameters, given.results) == (wanted.parameters, wanted.results)
        return same_slots and wanted.callee_owned and not given.callee_owned

    _skip_thunks(module, changes_only_the_callee)


@plants(
    "missing-reabstraction",
    "A pullback that returns its result directly is called as if it returned it by address.",
    source=f"{CALLEE_OWNED}; swiftlang/swift#78358",
    after="reabstract",
)
def _missing_reabstraction(module: Module) -> None:
    def moves_a_result_to_memory(given: Signature, wanted: Signature) -> bool:
        return any(
            new.indirect and not old.indirect for old, new in zip(given.results, wanted.results, strict=True)
        )

    _skip_thunks(module, moves_a_result_to_memory)


@plants(
    "subset-thunk-leak",
    "A derivative taken for some parameters only does not release the tangents that it discards.",
    source="swiftlang/swift#84365",
    after="ownership",
)
def _subset_thunk_leak(module: Module) -> None:
    for thunk in module.bodies(Role.SUBSET_THUNK):
        calls = (each for each in thunk.instructions() if each.op.consumes is ops.BY_SIGNATURE)
        tangents = {result for call in calls for result in call.results}
        for block in thunk.blocks:
            block.instructions = [
                each
                for each in block.instructions
                if each.op is not ops.DESTROY or each.operands[0] not in tangents
            ]


@plants(
    "by-address-mismatch",
    "A large value with a small tangent: the pullback and its caller disagree on how the tangent is passed.",
    source='the Swift Forums thread "Trouble with LoadableByAddress pass and Autodiff"; swiftlang/swift#52260',
    after="by-address",
    configuration="by-address",
)
def _by_address_mismatch(module: Module) -> None:
    def as_the_values(tangents: tuple[Slot, ...], values: tuple[Slot, ...]) -> list[Slot]:
        return [
            slot._replace(indirect=True) if slot.type.differentiable and is_large(value.type) else slot
            for slot, value in zip(tangents, values, strict=True)
        ]

    changed: dict[str, Signature] = {}
    for pullback in module.bodies(Role.PULLBACK):
        own, original = pullback.signature, module.functions[original_name(pullback)].signature
        seeds, tangents = (
            as_the_values(own.parameters, original.results),
            as_the_values(own.results, original.parameters),
        )
        changed[pullback.name] = own.with_slots(seeds, tangents)
    _change_behind_callers(module, changed)


def _change_behind_callers(module: Module, signatures: dict[str, Signature]) -> None:
    """Give closure bodies new types, and cast each closure back to the old one so that no thunk makes it good."""
    for name, signature in signatures.items():
        module.functions[name].signature = signature

    def cast_back(builder: Builder, closure: Instruction) -> None:
        made = builder.closure(module.functions[closure.symbol], closure.types, closure.operands)
        if made.type != closure.results[0].type and closure.symbol in signatures:
            builder.emit(ops.CAST, [made], closure.results[0].type)

    expand(module.bodies(Role.VJP), ops.CLOSURE, cast_back)


@plants(
    "specialization-drops-capture",
    "With several closures at one call, a specialized pullback does not retain the later ones' captures.",
    source='the Swift Forums thread "Closure specialization optimization specific to Swift Autodiff"',
    after="ownership",
    configuration="specialize-closures",
)
def _specialization_drops_capture(module: Module) -> None:
    for pullback in module.bodies(Role.PULLBACK):
        if pullback.signature.linear:
            continue
        instructions, context = pullback.blocks[0].instructions, pullback.parameters[-1]
        for position, each in enumerate(instructions):
            if each.op is ops.DESTRUCTURE and each.operands[0] is context:
                former_closures = [value for value in each.results if isinstance(value.type, Tuple)]
                undone = [Instruction(ops.DESTROY, [value], [], each.line) for value in former_closures[1:]]
                instructions[position + 1 : position + 1] = undone
                break
