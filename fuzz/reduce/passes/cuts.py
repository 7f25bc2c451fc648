"""The big cuts: whole functions, runs of statements, and all but one part of the program."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from fuzz.reduce.candidates import tidied
from fuzz.reduce.drafts import with_points
from fuzz.reduce.editing import (
    all_nodes,
    declared_by,
    edit_blocks,
    fresh_names,
    hole,
    real_functions,
    variables_in,
    with_function,
    with_values,
    written_by,
)
from fuzz.reduce.pruning import without_dead_code, without_unused_declarations
from fuzz.reduce.stand_ins import StandIns
from oracles.language import syntax as s
from oracles.language.program import Function, Parameter, Program
from oracles.language.rules import Rules
from oracles.language.types import VOID, FunctionType, TupleType, Type
from oracles.language.walk import blocks, count_statements, declared_names, descendants, rewrite

# Passes that try one statement after another wait until halving has brought the program down to this.
_FEW_STATEMENTS = 150
# A new entry gets this many points, to reach more than one of its paths.
_NEW_POINTS = 3


def drop_dead_code(draft: Program) -> Iterator[Program]:
    yield tidied(without_dead_code(draft))
    yield tidied(draft)
    yield without_unused_declarations(draft)


def drop_functions(draft: Program) -> Iterator[Program]:
    witnesses = {each.implementation for conformance in draft.conformances for each in conformance.witnesses}
    for function in real_functions(draft)[1:]:
        if function.key in witnesses:
            yield with_function(draft, replace(function, body=()))
        else:
            yield replace(draft, functions=tuple(each for each in draft.functions if each is not function))


def drop_statements(draft: Program) -> Iterator[Program]:
    """Runs of half the longest block, then of a quarter, and so on. Uses go before what they use."""

    def without_a_run(length: int, block: s.Block) -> Iterator[s.Block]:
        for end in range(len(block), length // 2, -length):
            yield block[: max(0, end - length)] + block[end:]

    longest = max(len(block) for node in (*real_functions(draft), *all_nodes(draft)) for block in blocks(node))
    for halvings in range(1, max(2, longest.bit_length())):
        yield from edit_blocks(draft, partial(without_a_run, max(1, longest >> halvings)))


def isolate_statements(draft: Program) -> Iterator[Program]:
    """A callee, or one statement with a call or a branch in it, becomes the entry. What it reads are the inputs."""
    if count_statements(draft) > _FEW_STATEMENTS:
        return
    concrete = [function for function in real_functions(draft) if not function.generics]
    for function in concrete[1:]:
        yield _as_entry(draft, function, function.body)
    for function in concrete:
        for node in descendants(function):
            if isinstance(node, s.Located) and any(map(_is_involved, descendants(node))):
                yield _as_entry(draft, function, (node,))


def _is_involved(node: object) -> bool:
    return isinstance(node, s.Call | s.ValueCall | s.Builtin | s.Ternary | s.If | s.For | s.While | s.Repeat | s.Do)


def _as_entry(draft: Program, home: Function, block: s.Block) -> Program:
    fresh = fresh_names(draft)
    block = with_values(block, {"self": s.Variable(next(fresh), home.owner or VOID)})
    declared = {name for node in descendants(block) for name in declared_names(node)}
    free = [each for each in variables_in(block) if each.name not in declared]
    # Function values cannot be inputs, and a captured constant must not become one.
    captured = [each for node in descendants(block) if isinstance(node, s.Closure) for each in variables_in(node)]
    inputs = [each for each in free if not isinstance(each.type, FunctionType) and each not in captured]
    written = [each for each in written_by(block, draft) if each in inputs]
    copies = {each: s.Variable(next(fresh), each.type) for each in written}
    body = (*(s.Declare(each.name, each.type, True, copy) for each, copy in copies.items()), *block)

    outputs = (
        [each for each in (*declared_by(block[-1]), *written) if can_be_result(each.type, draft)] if block else []
    )
    entry = Function(max(draft.function_by_key, key=len) + "'", "isolated", (), home.result, body)
    if outputs and not (isinstance(block[-1], s.Return) and home.result != VOID):
        together = s.MakeTuple(tuple(outputs), TupleType(tuple(each.type for each in outputs)))
        entry = _returning(entry, len(body), outputs[0] if len(outputs) == 1 else together)
    parameters = tuple(Parameter(copies.get(each, each).name, each.type) for each in inputs)
    program = replace(draft, functions=(*draft.functions, replace(entry, parameters=parameters)), entry=entry.key)
    point = tuple(hole(each.type) for each in inputs)
    return without_unused_declarations(with_points(program, [point] * _NEW_POINTS))


def can_be_result(type_: Type, draft: Program) -> bool:
    parts = type_.elements if isinstance(type_, TupleType) else (type_,)
    return bool(parts) and all(Rules(draft).conforms(each, "Differentiable") for each in parts)


def _returning(function: Function, end: int, value: s.Expression) -> Function:
    """It returns the value after so many statements. Its earlier returns, if of another type, get holes."""

    def retyped(statement: s.Statement) -> s.Block:
        return (s.Return(hole(value.type)) if id(statement) in returns else statement,)

    head = replace(function, body=function.body[:end])
    returns = set(map(id, own_returns(head.body))) if value.type != function.result else set()
    body = rewrite(head, on_statement=retyped).body
    return replace(function, result=value.type, body=(*body, s.Return(value)))


def own_returns(block: s.Block) -> Iterator[s.Return]:
    """Those of its closures are left out."""
    for statement in block:
        if isinstance(statement, s.Return):
            yield statement
        for inner in blocks(statement):
            yield from own_returns(inner)


def return_early(draft: Program) -> Iterator[Program]:
    """The entry stops part of the way, and returns a variable that it has just set."""
    entry = draft.entry_function
    if count_statements(draft) > _FEW_STATEMENTS:
        return
    for end, statement in enumerate(entry.body, start=1):
        inner = {name for node in descendants(statement) for name in declared_names(node)}
        written = [each for each in written_by(statement, draft) if each.name not in inner]
        for variable in (*declared_by(statement), *written):
            if can_be_result(variable.type, draft):
                yield with_function(draft, _returning(entry, end, variable))


def return_a_part(draft: Program) -> Iterator[Program]:
    """The entry returns one of the things that went into its result, or a part of it, whatever the type."""
    entry = draft.entry_function
    match entry.body[-1:]:
        case (s.Return(value),) if value is not None:
            inputs = [s.Variable(each.name, each.type) for each in entry.parameters]
            for part in (*descendants(value), *StandIns(draft).parts(value), *inputs):
                if isinstance(part, s.Expression) and part.type != value.type and can_be_result(part.type, draft):
                    yield with_function(draft, _returning(entry, len(entry.body) - 1, part))
