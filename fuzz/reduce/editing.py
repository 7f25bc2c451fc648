"""What passes edit programs with.

A pass works on a *draft*: a program with one more function, which calls the entry once for each point. So a pass
that changes a parameter, a field or a type changes the points with it. A pass may leave holes and dangling
names behind, which `repair` then fills.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import cache
from itertools import count
from operator import is_
from typing import Any, TypeVar

from oracles.language import syntax as s
from oracles.language.program import Function, Program
from oracles.language.types import OptionalType, TupleType, Type, substitute
from oracles.language.walk import Node, declared_names, descendants, map_children, root_of

POINTS = "the points"  # the key of the function that holds them; no Swift function can have it
_HOLE = "?"

Tree = TypeVar("Tree")
Part = Function | Node | s.Block


def hole(type_: Type) -> s.Variable:
    """Stands for the simplest value of its type that is at hand."""
    return s.Variable(_HOLE, type_)


def real_functions(draft: Program) -> list[Function]:
    """The entry comes first, since a cut there takes whole callees with it."""
    others = [each for each in reversed(draft.functions) if each.key not in (POINTS, draft.entry)]
    return [draft.entry_function, *others]


def all_nodes(draft: Program) -> Iterator[Node]:
    return (node for function in real_functions(draft) for node in descendants(function))


def with_function(draft: Program, function: Function) -> Program:
    """In place of the one that has its key."""
    functions = tuple(function if each.key == function.key else each for each in draft.functions)
    return replace(draft, functions=functions)


def without(items: tuple[Tree, ...], position: int) -> tuple[Tree, ...]:
    return items[:position] + items[position + 1 :]


def edit_blocks(draft: Program, edit: Callable[[s.Block], Iterable[s.Block]]) -> Iterator[Program]:
    """A draft for each alternative to each block, outer blocks first."""
    return _edit(draft, real_functions(draft), lambda part: edit(part) if isinstance(part, tuple) else ())


def edit_statements(draft: Program, edit: Callable[[s.Statement], Iterable[s.Block]]) -> Iterator[Program]:
    def alternatives(block: s.Block) -> Iterator[s.Block]:
        for position, statement in enumerate(block):
            for new in edit(statement):
                yield block[:position] + new + block[position + 1 :]

    return edit_blocks(draft, alternatives)


def edit_expressions(
    draft: Program, edit: Callable[[s.Expression], Iterable[s.Expression]], *, in_points: bool = False
) -> Iterator[Program]:
    functions = [draft.function_by_key[POINTS]] if in_points else real_functions(draft)
    return _edit(draft, functions, lambda part: edit(part) if isinstance(part, s.Expression) else ())


def _edit(draft: Program, functions: list[Function], edit: Callable[[Part], Iterable[Any]]) -> Iterator[Program]:
    return (with_function(draft, new) for function in functions for new in _variants(function, edit))


def _variants(part: Part, edit: Callable[[Part], Iterable[Any]]) -> Iterator[Any]:
    yield from edit(part)
    if isinstance(part, tuple):
        for position, statement in enumerate(part):
            for new in _variants(statement, edit):
                yield (*part[:position], new, *part[position + 1 :])
        return
    for position, inner in enumerate(_parts(part)):
        for new in _variants(inner, edit):
            yield _with_part(part, position, new)


def _parts(node: Function | Node) -> list[Part]:
    found: list[Part] = []

    def note(part: Any) -> Any:
        found.append(part)
        return part

    map_children(node, note, note)
    return found


def _with_part(node: Function | Node, position: int, new: Part) -> Function | Node:
    """By position, since one object may stand in several places."""
    positions = count()

    def pick(old: Any) -> Any:
        return new if next(positions) == position else old

    return map_children(node, pick, pick)


def transform(tree: Tree, change: Callable[[Any, Any], Any]) -> Tree:
    """Rebuild any part of a program from the leaves up, its types and declarations included.

    `change` gets each object as it was and as it is with its parts rebuilt, and gives what takes its place.
    """

    def visit(old: Any) -> Any:
        if type(old) is tuple:
            items = tuple([visit(each) for each in old])
            return old if all(map(is_, items, old)) else items
        kind: type = type(old)
        names = _field_names(kind)
        if names is None:
            return old
        changes = {name: new for name in names if (new := visit(part := getattr(old, name))) is not part}
        return change(old, replace(old, **changes) if changes else old)

    rebuilt: Tree = visit(tree)
    return rebuilt


@cache
def _field_names(kind: type) -> tuple[str, ...] | None:
    if not is_dataclass(kind):
        return None
    return tuple(each.name for each in fields(kind) if each.name not in ("name", "line"))


def with_types(tree: Tree, bindings: Mapping[str, Type]) -> Tree:
    """With type parameters replaced."""
    return transform(tree, lambda old, new: substitute(old, bindings) if isinstance(old, Type) else new)


def with_values(tree: Tree, values: Mapping[str, s.Expression]) -> Tree:
    """With variables replaced."""
    return transform(tree, lambda _, new: values.get(new.name, new) if type(new) is s.Variable else new)


def renamed_variable(node: Any, names: Mapping[str, str]) -> Any:
    """One node, with the variables that it declares or names renamed."""
    match node:
        case s.Variable(name) | s.Declare(name) if names.get(name, name) != name:
            return replace(node, name=names[name])
        case s.Destructure(old):
            return replace(node, names=tuple(name and names.get(name, name) for name in old))
        case s.For(str(name)):
            return replace(node, variable=names.get(name, name))
        case s.If(binds=str(name)) | s.Guard(binds=str(name)) | s.While(binds=str(name)):
            return replace(node, binds=names.get(name, name))
        case s.Closure(parameters):
            return replace(node, parameters=tuple(names.get(name, name) for name in parameters))
    return node


def fresh_names(draft: Program) -> Iterator[str]:
    taken = {name for node in all_nodes(draft) for name in declared_names(node)}
    taken.update(parameter.name for function in draft.functions for parameter in function.parameters)
    return (name for number in count() if (name := f"fresh{number}") not in taken)


def copy_of(block: s.Block, fresh: Iterator[str]) -> s.Block:
    """With new names for all that it declares, so that it can stand beside any other code."""
    names = {name: next(fresh) for node in descendants(block) for name in declared_names(node)}
    return transform(block, lambda _, new: renamed_variable(new, names))


def variables_in(tree: Function | Node | s.Block) -> list[s.Variable]:
    """Once each, in source order."""
    return list({node.name: node for node in descendants(tree) if type(node) is s.Variable}.values())


def callee_of(call: s.Call | s.RequirementCall, draft: Program) -> Function | None:
    if isinstance(call, s.Call):
        return draft.function_by_key.get(call.function)
    return draft.requirement_by_key.get(call.requirement)


def written_by(tree: Function | Node | s.Block, draft: Program) -> list[s.Variable]:
    """The variables that it assigns, appends to or passes as `inout`."""
    places: list[s.Expression] = []
    for node in descendants(tree):
        if isinstance(node, s.Assign | s.Append):
            places.append(node.place)
        elif isinstance(node, s.Call | s.RequirementCall) and (callee := callee_of(node, draft)):
            places += [place for place, each in zip(node.arguments, callee.parameters, strict=True) if each.inout]
    return list(dict.fromkeys(root for root in map(root_of, places) if isinstance(root, s.Variable)))


def declared_by(statement: s.Statement) -> list[s.Variable]:
    """The variables that it adds to its own block."""
    match statement:
        case s.Declare(name, type_):
            return [s.Variable(name, type_)]
        case s.Guard():
            return bound_by(statement)
        case s.Destructure(names, _, value) if isinstance(value.type, TupleType):
            return [
                s.Variable(name, type_) for name, type_ in zip(names, value.type.elements, strict=False) if name
            ]
    return []


def bound_by(statement: s.Statement) -> list[s.Variable]:
    """The variable of an `if let`, a `guard let` or a `while let`."""
    if isinstance(statement, s.If | s.Guard | s.While) and isinstance(
        type_ := statement.condition.type, OptionalType
    ):
        return [s.Variable(statement.binds, type_.wrapped)] if statement.binds else []
    return []


def types_in(draft: Program) -> list[Type]:
    """Once each, a type before those that it is made of."""
    found: dict[Type, None] = {}
    transform(draft, lambda old, _: found.setdefault(old) or old if isinstance(old, Type) else old)
    return list(reversed(found))
