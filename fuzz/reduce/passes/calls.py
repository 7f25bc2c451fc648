"""Passes that make calls direct, and then make them go."""

from collections.abc import Iterator, Sequence

from fuzz.reduce.editing import (
    all_nodes,
    copy_of,
    edit_expressions,
    edit_statements,
    fresh_names,
    hole,
    transform,
    with_types,
    with_values,
)
from fuzz.reduce.passes.cuts import own_returns
from oracles.language import syntax as s
from oracles.language.program import Parameter, Program, bind
from oracles.language.types import VOID, StructType, TypeParameter
from oracles.language.walk import children


def resolve_calls(draft: Program) -> Iterator[Program]:
    """A call through a protocol or a function value becomes a call of what it reaches. All at once, at first."""
    yield transform(draft, lambda _, node: next(resolved(node, draft), node))
    yield from edit_expressions(draft, lambda node: resolved(node, draft))


def resolved(call: object, draft: Program) -> Iterator[s.Expression]:
    match call:
        case s.RequirementCall(key, conforming, arguments, type_) if not isinstance(conforming, TypeParameter):
            witness = draft.witness(key, conforming)
            if witness.is_primitive:
                yield s.Operation(witness.implementation, arguments, type_)
            else:
                type_arguments = conforming.arguments if isinstance(conforming, StructType) else ()
                yield s.Call(witness.implementation, type_arguments, arguments, type_)
        case s.ValueCall(s.FunctionReference(key, type_arguments), arguments, type_):
            yield s.Call(key, type_arguments, arguments, type_)


def inline_calls(draft: Program) -> Iterator[Program]:
    fresh = fresh_names(draft)

    def alternatives(statement: s.Statement) -> Iterator[s.Block]:
        return (new for call in _own_expressions(statement) for new in inlined(statement, call, draft, fresh))

    return edit_statements(draft, alternatives)


def inlined(statement: s.Statement, call: s.Expression, draft: Program, fresh: Iterator[str]) -> Iterator[s.Block]:
    """The callee's body goes before the statement that holds the call, and its result in the call's place."""
    match call:
        case s.Call(key, type_arguments, arguments):
            callee = draft.function_by_key[key]
            body = with_types(callee.body, bind(callee.generics, type_arguments))
            parameters = callee.parameters
        case s.ValueCall(s.Closure(names, body, type_), arguments):
            parameters = tuple(map(Parameter, names, type_.parameters))
        case s.ValueCall(s.Variable() as variable, arguments) if nested := _nested_function(variable, draft):
            body, parameters = nested.body, tuple(map(Parameter, nested.parameters, nested.type.parameters))
        case _:
            return
    for bound in _bound(copy_of(body, fresh), parameters, arguments, fresh):
        yield _spliced(statement, call, bound)


def _nested_function(variable: s.Variable, draft: Program) -> s.Closure | None:
    values = (each.value for each in all_nodes(draft) if isinstance(each, s.Declare) and each.name == variable.name)
    return next(
        (each for each in values if isinstance(each, s.Closure) and each.nested and each.type == variable.type),
        None,
    )


def _own_expressions(node: s.Statement | s.Expression) -> Iterator[s.Expression]:
    for child in children(node):
        if isinstance(child, s.Expression):
            yield child
            yield from _own_expressions(child)


def _bound(
    body: s.Block, parameters: Sequence[Parameter], arguments: Sequence[s.Expression], fresh: Iterator[str]
) -> Iterator[s.Block]:
    """The body with the arguments in place of the parameters; then with a variable for each that is compound."""
    values = {parameter.name: argument for parameter, argument in zip(parameters, arguments, strict=True)}
    yield with_values(body, values)
    declarations = []
    for parameter, argument in zip(parameters, arguments, strict=True):
        if not parameter.inout and children(argument):
            values[parameter.name] = variable = s.Variable(next(fresh), argument.type)
            declarations.append(s.Declare(variable.name, variable.type, False, argument))
    yield (*declarations, *with_values(body, values))


def _spliced(statement: s.Statement, call: s.Expression, body: s.Block) -> s.Block:
    if isinstance(statement, s.Return) and statement.value is call:
        return body
    result: s.Expression = hole(call.type)
    if body and isinstance(last := body[-1], s.Return):
        body, result = body[:-1], last.value or result
    # An early return cannot come along. Its arm stays, and falls through.
    early = set(map(id, own_returns(body)))
    body = transform(body, lambda old, new: s.Evaluate(hole(VOID)) if id(old) in early else new)
    return (*body, transform(statement, lambda old, new: result if old is call else new))
