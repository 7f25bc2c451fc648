"""Methods of structs, generic ones too: plain, mutating and static."""

from fuzz.generate.families.calls import more_types
from fuzz.generate.families.generics import generic_parameter_types, generic_result
from fuzz.generate.functions import can_define, define, emit_call, name_parameters
from fuzz.generate.palette import any_type, generic_struct_type, struct_type
from fuzz.generate.rules import statement_rule
from fuzz.generate.scope import Scope, T
from oracles.language.program import Function, FunctionKind, Parameter
from oracles.language.types import VOID, StructType, Type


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
