"""A linear map takes its inner closures' captures in place of the closures.

    g#vjp:      %pb = closure g#pullback(%r)             %pb = tuple(%r)
    f#pullback: %dx = apply(%pb, %dy)            ->      %dx = call g#pullback(%dy, %pb)

It is safe wherever a closure's type names the function that it is made from, for the closure is then no more than
its captures. The rewrite is one of types, so it reaches any number of closures at a call, and those in branch
traces and loop contexts. Generic code stays generic: the captures of a requirement's linear map become an
associated type of the conforming type.

Closures are still made where the function is not known (a function value, the export), where captures would
contain themselves (recursion), and where they are so many that copying would cost more than the allocation.
"""

from collections.abc import Container, Iterable

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Forwarder, Function, Instruction, Module, Role, Value
from fuzz.compiler.ir.editing import expand, retype
from fuzz.compiler.ir.types import (
    Associated,
    Enum,
    Origin,
    Signature,
    Slot,
    Tuple,
    Type,
    Witnessed,
    signature_mapper,
    substitute,
)
from fuzz.compiler.passes.reabstract import reabstract

# In words. Captures nest, so without a limit they could grow exponentially with the depth of calls.
LARGEST_CONTEXT = 96


def specialize_closures(module: Module) -> bool:
    opened = _Choice(module).opened()
    retype(module, signature_mapper(lambda signature: _prepare(signature, opened)))
    reabstract(module)  # a closure whose function is known may be passed where it is not
    expand(module.bodies(), ops.APPLY, _call_directly)
    expand(module.bodies(), ops.CLOSURE, _pack_captures)
    contexts = _Contexts(module, opened)
    for name in opened:
        _take_context_as_parameter(module.functions[name], contexts.of(name))
    retype(module, contexts.mapper)
    return any(contexts.of(name).parts for name in opened if module.functions[name].role is not Role.REQUIREMENT)


def _origin(type_: Type) -> Origin | None:
    return type_.origin if isinstance(type_, Signature) else None


class _Choice:
    """Which linear maps are to lose their closures."""

    def __init__(self, module: Module) -> None:
        self._functions = {name: each for name, each in module.functions.items() if each.signature.origin}
        self._sizes: dict[str, int] = {}
        self._visiting: set[str] = set()
        self._kept: set[str] = set()

    def opened(self) -> dict[str, None]:
        for name in self._functions:
            self._size_of_map(name)
        for name, function in self._functions.items():
            family = {name, *function.witnesses.values()}
            if not family.isdisjoint(self._kept):
                self._kept |= family
        return {name: None for name in self._functions if name not in self._kept}

    def _size_of_map(self, name: str) -> int:
        if name in self._visiting:
            self._kept.add(name)
        elif name not in self._sizes:
            function = self._functions[name]
            self._visiting.add(name)
            witnesses = [self._size_of_map(each) for each in function.witnesses.values()]
            self._sizes[name] = max([sum(self._size(each.type) for each in function.captures), *witnesses])
            self._visiting.remove(name)
            if self._sizes[name] > LARGEST_CONTEXT:
                self._kept.add(name)
        return 1 if name in self._kept else self._sizes[name]

    def _size(self, type_: Type) -> int:
        if origin := _origin(type_):
            return self._size_of_map(origin.function)
        if isinstance(type_, Enum):
            return 2 + max(map(self._size, type_.cases))
        return sum(map(self._size, type_.elements)) if isinstance(type_, Tuple) else 1


def _prepare(signature: Signature, opened: Container[str]) -> Signature:
    """Forget the origins that stay closures. Captures are returned by address, as generic code needs them."""
    results = [slot._replace(indirect=True) if _origin(slot.type) else slot for slot in signature.results]
    signature = signature.with_slots(signature.parameters, results)
    return signature if signature.origin and signature.origin.function in opened else signature.with_origin(None)


def _call_directly(builder: Builder, apply: Instruction) -> None:
    closure, *arguments = apply.operands
    if origin := _origin(closure.type):
        apply.op, apply.operands, (apply.symbol, apply.types) = ops.CALL, [*arguments, closure], origin
    builder.block.instructions.append(apply)


def _pack_captures(builder: Builder, closure: Instruction) -> None:
    if _origin(closure.results[0].type):
        closure.op, closure.symbol, closure.types = ops.TUPLE, "", ()
    builder.block.instructions.append(closure)


class _Contexts:
    """The types that stand in for closures."""

    def __init__(self, module: Module, opened: Iterable[str]) -> None:
        self._functions = module.functions
        self._captures = {name: [each.type for each in module.functions[name].captures] for name in opened}
        self._contexts: dict[str, Type] = {}
        self.mapper = signature_mapper(self._replace)

    def of(self, name: str) -> Type:
        if name not in self._contexts:
            function = self._functions[name]
            if function.role is Role.REQUIREMENT:
                table = [
                    Witnessed(head, self._functions[witness].own_types, self.of(witness))
                    for head, witness in function.witnesses.items()
                ]
                self._contexts[name] = Associated(function.own_types[0], table)
            else:
                self._contexts[name] = Tuple([self.mapper(each) for each in self._captures[name]])
        return self._contexts[name]

    def _replace(self, signature: Signature) -> Type:
        if not signature.origin:
            return signature
        name, types = signature.origin
        return substitute(self.of(name), self._functions[name].bindings(types))


def _take_context_as_parameter(function: Function, context: Type) -> None:
    old = function.signature
    function.signature = Signature([*old.parameters, Slot(context, True, True)], old.results)
    function.forwarder = Forwarder.BORROW
    if function.blocks:
        function.parameters.append(Value(context))
        unpack = Instruction(ops.DESTRUCTURE, function.parameters[-1:], function.captures)
        function.blocks[0].instructions.insert(0, unpack)
        function.captures = []
