"""The types that an instruction requires of its operands and gives its results."""

from collections.abc import Callable, Sequence

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Function, Instruction, Module
from fuzz.compiler.ir.types import BOOL, CONTEXT, ENTRY, Enum, Type, as_array, as_tuple, substitute

Types = Sequence[Type] | None  # None: this module has no rule for them
Rule = Callable[[Module, Function, Instruction], tuple[Types, Types]]


def required_types(module: Module, function: Function, instruction: Instruction) -> tuple[Types, Types]:
    rule = _RULES.get(instruction.op)
    return rule(module, function, instruction) if rule else (None, None)


def _of_call(module: Module, _: Function, call: Instruction) -> tuple[Types, Types]:
    signature = module.callee_signature(call)
    callee = [] if call.op is ops.CALL else [call.operands[0].type]
    return callee + [slot.type for slot in signature.parameters], [slot.type for slot in signature.results]


def _of_closure(module: Module, _: Function, closure: Instruction) -> tuple[Types, Types]:
    body = module.functions[closure.symbol]
    captures = [each.type for each in body.captures]
    if closure.types:
        bindings = body.bindings(closure.types)
        captures = [substitute(each, bindings) for each in captures]
    return captures, [body.signature_at(closure.types)]


def _of_enum(_: Module, __: Function, made: Instruction) -> tuple[Types, Types]:
    enum = made.results[0].type
    return enum.cases[made.number].elements if isinstance(enum, Enum) else None, None


def _of_new_element(_: Module, __: Function, change: Instruction) -> tuple[Types, Types]:
    array = as_array(change.operands[0].type)
    return [*(each.type for each in change.operands[:-1]), array.element], [array]


_RULES: dict[ops.Op, Rule] = {
    **dict.fromkeys((ops.CALL, ops.APPLY, ops.APPLY_BUNDLE), _of_call),
    ops.CLOSURE: _of_closure,
    ops.ENUM: _of_enum,
    **dict.fromkeys((ops.APPEND, ops.SET_ELEMENT), _of_new_element),
    ops.JUMP: lambda _, __, it: ([each.type for each in it.targets[0].parameters], None),
    ops.RETURN: lambda _, function, __: ([slot.type for slot in function.signature.results], None),
    ops.BRANCH: lambda *_: ([BOOL], None),
    ops.TUPLE: lambda _, __, it: (as_tuple(it.results[0].type).elements, None),
    ops.DESTRUCTURE: lambda _, __, it: (None, as_tuple(it.operands[0].type).elements),
    ops.EXTRACT: lambda _, __, it: (None, [as_tuple(it.operands[0].type).elements[it.number]]),
    ops.ARRAY: lambda _, __, it: ([as_array(it.results[0].type).element] * len(it.operands), None),
    ops.ELEMENT: lambda _, __, it: (None, [as_array(it.operands[0].type).element]),
    **dict.fromkeys(
        (ops.STORE_ENTRY, ops.COPY_TO_DEVICE),
        lambda _, __, it: ([CONTEXT, *as_tuple(it.types[0]).elements], [ENTRY]),
    ),
    **dict.fromkeys(
        (ops.ADD, ops.SUB, ops.MUL, ops.DIV, ops.NEG, ops.SUM, ops.COPY, ops.CONCATENATE),
        lambda _, __, it: ([it.results[0].type] * len(it.operands), None),
    ),
}
