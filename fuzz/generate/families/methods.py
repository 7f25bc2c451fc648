"""Methods of structs, generic ones too: plain, mutating and static; computed properties and subscripts."""

from fuzz.generate.families.calls import more_types
from fuzz.generate.families.generics import generic_parameter_types, generic_result
from fuzz.generate.functions import can_define, define, emit_call, name_parameters
from fuzz.generate.palette import any_type, generic_struct_type, struct_type
from fuzz.generate.rules import statement_rule
from fuzz.generate.scope import Scope, T
from fuzz.generate.shapes import is_class
from oracles.language.program import SUBSCRIPT, Accessor, Function, FunctionKind, Parameter
from oracles.language.types import INT, VOID, StructType, Type


def _owner(scope: Scope) -> Type:
    """For preference, the type of a variable."""
    known = [each.variable.type for each in scope.bindings.values() if isinstance(each.variable.type, StructType)]
    if known:
        return scope.choices.pick(known)
    return generic_struct_type(scope) if scope.has("generic-struct") and scope.flip() else struct_type(scope)


def _new_method(scope: Scope, mutating: bool) -> bool:
    if scope.generic or not can_define(scope):
        return False
    receiver = _owner(scope)
    assert isinstance(receiver, StructType)
    if mutating and is_class(scope.draft, receiver):
        return False
    generics = scope.draft.structs[receiver.name].generics
    owner = StructType(receiver.name, (T,) * len(generics))
    if generics:
        types, result = generic_parameter_types(scope, generics[0]), generic_result(scope, generics[0])
    else:
        # Parameters of one type, so that tangents returned in the wrong order still compile.
        types = more_types(scope, [scope.number] * (2 if mutating else scope.choices.below(2)))
        result = owner if scope.maybe("method-returns-self") else any_type(scope)
    if mutating and not scope.maybe("inout-with-result"):
        result = VOID
    name = scope.draft.function_name("m")
    if not mutating and not generics and scope.maybe("static-method"):
        kind, parameters = FunctionKind.STATIC, name_parameters(scope, [owner, *types])
    else:
        kind, parameters = (
            FunctionKind.METHOD,
            (Parameter("self", owner, inout=mutating), *name_parameters(scope, types)),
        )
    head = Function(f"{owner.name}.{name}", name, parameters, result, (), generics, kind, owner)
    return emit_call(scope, define(scope, head), *receiver.arguments)


@statement_rule("method", room=2)
def new_method(scope: Scope) -> bool:
    return _new_method(scope, mutating=False)


@statement_rule("mutating", room=3)
def new_mutating_method(scope: Scope) -> bool:
    return _new_method(scope, mutating=True)


def _new_accessor(scope: Scope, accessor: Accessor) -> bool:
    if scope.generic or not can_define(scope):
        return False
    receiver, is_setter = _owner(scope), accessor is Accessor.SET
    assert isinstance(receiver, StructType)
    if is_setter and is_class(scope.draft, receiver):
        return False
    generics = scope.draft.structs[receiver.name].generics
    owner = StructType(receiver.name, (T,) * len(generics))
    type_ = T if generics else any_type(scope)
    has_indices = owner.name not in scope.draft.subscripted and scope.maybe("subscript")
    indices = name_parameters(scope, [INT, *[T if generics else scope.number] * scope.flip()] * has_indices)
    scope.draft.subscripted.update([owner.name] * has_indices)
    name = SUBSCRIPT if has_indices else scope.draft.function_name("m")
    parameters = (Parameter("self", owner, inout=is_setter), *indices, *[Parameter("new", type_)] * is_setter)
    result = VOID if is_setter else type_
    head = Function(
        f"{owner.name}.{name}",
        name,
        parameters,
        result,
        (),
        generics,
        FunctionKind.METHOD,
        owner,
        accessor=accessor,
    )
    return emit_call(scope, define(scope, head), *receiver.arguments)


@statement_rule("accessor", "method", room=2)
def new_getter(scope: Scope) -> bool:
    return _new_accessor(scope, Accessor.GET)


@statement_rule("accessor", "mutating", room=3)
def new_setter(scope: Scope) -> bool:
    return _new_accessor(scope, Accessor.SET)
