"""What a node says only of how it is spelled. Each change keeps the meaning, so triage uses them as cures too."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from fuzz.reduce.editing import transform
from oracles.language import syntax as s
from oracles.language.program import SUBSCRIPT, Access, Field, Function, Generic, Parameter, Program, Struct
from oracles.language.types import FunctionType, OptionalType, Throws
from oracles.language.walk import descendants

Change = Callable[[Any], Any]  # it gives back the same object where it does not apply


def _setting(kind: type[Any], name: str, plain: object) -> Change:
    return lambda node: (
        replace(node, **{name: plain}) if type(node) is kind and getattr(node, name) != plain else node
    )


def _as_method(node: Any) -> Any:
    if type(node) is not Function or not node.accessor:
        return node
    return replace(node, accessor=None, name=f"{node.accessor.value}Item" if node.name == SUBSCRIPT else node.name)


def _on_value(node: Any) -> Any:
    return (
        replace(node, switch=s.Switch.ON_VALUE) if type(node) is s.If and node.switch is s.Switch.ON_ENUM else node
    )


def _untyped_error(node: Any) -> Any:
    if type(node) is Function and node.throws not in (None, Throws.ANY):
        return replace(node, throws=Throws.ANY)
    return _setting(FunctionType, "error", Throws.ANY)(node)


_without_accessors = _setting(Field, "access", Access.STORED)


def _as_stored(node: Any) -> Any:
    return node if getattr(node, "access", None) is Access.KEEPS_OLD else _without_accessors(node)


def _without_idle_try(node: Any) -> Any:
    if type(node) is not s.Attempt or any(type(each) in (s.Call, s.ValueCall) for each in descendants(node)):
        return node
    if node.type == node.value.type:
        return node.value
    return s.MakeOptional((node.value,), OptionalType(node.value.type))


# By the words of its workaround.
PLAINER: dict[str, Change] = {
    "write the `switch` with `if`": _setting(s.If, "switch", None),
    "switch on the Int in place of the enum": _on_value,
    "write the `if` expression as a ternary": _setting(s.Ternary, "as_if", False),
    "make the class a struct": _setting(Struct, "is_class", False),
    "leave the initializer to the compiler": _setting(Struct, "own_initializer", False),
    "make the field a plain stored one": _as_stored,
    "make the accessor a method": _as_method,
    "leave out the `wrt:`": _setting(Parameter, "outside_wrt", False),
    "move the bounds out of the attribute": _setting(Function, "conditional", False),
    "leave the tangent's type open": _setting(Generic, "tangent", None),
    "make the plain function type differentiable": _setting(FunctionType, "plain", False),
    "leave out the type of the error": _untyped_error,
    "leave out the `try` of what cannot throw": _without_idle_try,
    "leave the callee's derivative to the compiler": _setting(Function, "custom_derivative", False),
    "remove the callee's `@inline`": _setting(Function, "inlining", None),
}
# These change what every use of a type does, so curing two cases is a weak sign that they are one fault.
SWEEPING = ("make the class a struct",)
# The reducer need not keep the meaning.
_SIMPLER = (*PLAINER.values(), _without_accessors)


def respell_all(draft: Program) -> Iterator[Program]:
    """One kind of change, wherever it applies."""
    for change in _SIMPLER:
        if (new := respelled(draft, change, lambda _: True)) is not draft:
            yield new


def respell_each(draft: Program) -> Iterator[Program]:
    nodes: list[object] = []
    transform(draft, lambda old, _: nodes.append(old) or old)  # type: ignore[func-returns-value]
    for change in _SIMPLER:
        for node in (each for each in nodes if change(each) is not each):
            yield respelled(draft, change, {id(node)}.__contains__)


def respelled(draft: Program, change: Change, applies_to_id: Callable[[int], bool]) -> Program:
    return transform(draft, lambda old, new: change(new) if applies_to_id(id(old)) else new)
