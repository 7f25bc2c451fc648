"""Call a function value's body directly where it is known which function that is.

    %f = differentiable_closure g(%k)
    %y = call twice(%f, %x)              ->      twice's body, with g's body where it applied %f

It runs before differentiation, as the first half of closure specialization: behind a function value no pullback is
known, so none could lose its closure. A generic callee is copied at the type arguments of its call.
"""

from collections.abc import Iterator

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Function, Instruction, Module
from fuzz.compiler.ir.editing import clone
from fuzz.compiler.passes.inline import LARGEST_CALLER, Inlined, inline_calls, size_of

# A value is followed through this many calls, which also ends the rewriting of a recursive function.
ROUNDS = 4


def resolve_function_values(module: Module) -> bool:
    changed = False
    for function in module.bodies():
        for _ in range(ROUNDS):
            if not (chosen := dict(_resolvable(module, function))):
                break
            inline_calls(function, chosen)
            changed = True
    return changed


def _resolvable(module: Module, function: Function) -> Iterator[tuple[Instruction, Inlined]]:
    known = {each.results[0]: each for each in function.instructions() if each.op is ops.DIFFERENTIABLE_CLOSURE}
    if not known:
        return
    size = size_of(function)
    for call in function.instructions():
        if call.op is ops.APPLY_BUNDLE and call.operands[0] in known:
            naming = known[call.operands[0]]
            captures = naming.operands
        elif call.op is ops.CALL and any(value in known for value in call.operands):
            naming, captures = call, []
        else:
            continue
        callee = module.functions[naming.symbol]
        size += size_of(callee)
        if callee.blocks and size <= LARGEST_CALLER:
            yield call, Inlined(clone(callee, callee.bindings(naming.types)), captures)
