"""Feature names. A target declares those that it supports, and the generator keeps to them."""

from __future__ import annotations

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from oracles.language import syntax as s
from oracles.language.builtins import BUILTINS
from oracles.language.primitives import C_MATHS
from oracles.language.program import Access, Function, FunctionKind, Program
from oracles.language.types import (
    FLOAT,
    VOID,
    ArrayType,
    FunctionType,
    OptionalType,
    StructType,
    TrackedType,
    TupleType,
    Type,
    VectorType,
    component_types,
    parameters_in,
)
from oracles.language.walk import children

FEATURES = {
    "float": "Float, and conversions to and from it",
    "tracked": "Tracked numbers",
    "maths": "maths functions such as sin, pow and fma",
    "min-max": "minimum and maximum of floating-point values",
    "compound-assignment": "+=, -=, *= and /=",
    "if": "if statements",
    "ternary": "the ternary operator",
    "guard": "guard statements",
    "for": "for loops",
    "while": "while loops",
    "repeat": "repeat-while loops",
    "break": "break",
    "continue": "continue",
    "early-return": "return from inside a branch or loop",
    "call": "calls of other functions",
    "recursion": "functions that call themselves, directly or not",
    "struct": "structs",
    "no-derivative-field": "struct fields that are constants",
    "method": "methods, static functions and operators",
    "mutating": "mutating methods",
    "tuple": "tuples",
    "array": "array literals and reads",
    "array-append": "append",
    "array-concatenate": "+ and += on arrays",
    "inout": "inout parameters",
    "generic": "generic functions",
    "generic-struct": "generic structs",
    "protocol": "protocols with differentiable requirements",
    "function-value": "differentiable function values",
    "closure": "closures",
    "without-derivative": "withoutDerivative",
    "optional": "Optionals",
    "throws": "throwing functions, try and do-catch",
    "defer": "defer statements",
    "nested-function": "functions inside functions, and captures of active values",
    "custom-derivative": "functions with a @derivative",
    "switch": "switch statements, on values and on inactive enums",
    "accessor": "computed properties, subscripts, observers, property wrappers and initializers",
    "class": "final classes",
    "array-function": "differentiableMap, differentiableReduce and Array(repeating:count:)",
    "simd": "SIMD vectors",
    "existential": "calls on an existential that is a constant",
    "throwing-value": "function values that throw",
}
# The ways in which a target may lower arrays, the simplest first. Each has words that complete "an array that ...".
STORAGES = {
    "array-stack": "is stored on the stack",
    "array-in-place": "is changed in place",
    "array-reallocated": "is reallocated at each change",
}
# What the generator does only for targets that ask for it. Any target may be given a file that has these.
EXTRAS = {
    **STORAGES,
    "array-write": "writes to an array's elements, which Swift refuses on active values",
    "nested-array": "arrays of arrays",
}

_OF_NODE: dict[type, str] = {
    s.If: "if",
    s.Ternary: "ternary",
    s.Guard: "guard",
    s.For: "for",
    s.While: "while",
    s.Repeat: "repeat",
    s.Break: "break",
    s.Continue: "continue",
    s.Call: "call",
    s.RequirementCall: "call",
    s.Append: "array-append",
    s.Closure: "closure",
    s.Defer: "defer",
    **dict.fromkeys((s.Throw, s.Do, s.Attempt), "throws"),
}
_OF_PRIMITIVE = {
    **dict.fromkeys(C_MATHS, "maths"),
    "minimum": "min-max",
    "maximum": "min-max",
    "concatenate": "array-concatenate",
    "without_derivative": "without-derivative",
}
_OF_TYPE: dict[type, str] = {
    TrackedType: "tracked",
    ArrayType: "array",
    VectorType: "simd",
    OptionalType: "optional",
    TupleType: "tuple",
    StructType: "struct",
    FunctionType: "function-value",
}


def features_of(program: Program) -> frozenset[str]:
    """The features that a program's text uses, whether or not they execute."""
    survey = _Survey()
    callees = {function.key: survey.function(function) for function in program.functions}
    for conformance in program.conformances:
        survey.note_type(conformance.type)
        # A generic struct's witness that uses the requirement does so on a smaller type.
        for witness in () if parameters_in(conformance.type) else conformance.witnesses:
            if not witness.is_primitive:
                callees.setdefault(witness.requirement, set()).add(witness.implementation)
    for struct in program.structs:
        survey.found.add("struct")
        if struct.is_class:
            survey.found.add("class")
        if struct.own_initializer or any(field.access is not Access.STORED for field in struct.fields):
            survey.found.add("accessor")
        if struct.generics:
            survey.found.add("generic-struct")
        if not all(program.varying_fields(struct.name)):
            survey.found.add("no-derivative-field")
        for field in struct.fields:
            survey.note_type(field.type)
    if program.protocols:
        survey.found.add("protocol")
    if _has_cycle(callees):
        survey.found.add("recursion")
    return frozenset(survey.found.union(*map(_of_type, survey.types.values())))


class _Survey:
    def __init__(self) -> None:
        self.found: set[str] = set()
        self.types: dict[int, Type] = {}  # by identity, since hashing a type is slow and most are shared

    def note_type(self, type_: Type) -> None:
        self.types[id(type_)] = type_

    def function(self, function: Function) -> set[str]:
        """Note a function's features, and return the keys of all that it may call."""
        found, types = self.found, self.types
        found.update(_of_signature(function))
        for type_ in (function.result, *(parameter.type for parameter in function.parameters)):
            self.note_type(type_)
        callees: set[str] = set()
        own_returns = sum(type(statement) is s.Return for statement in function.body)
        returns = 0
        pending: list[s.Expression | s.Statement] = list(function.body)
        while pending:
            node = pending.pop()
            if (held := getattr(node, "type", None)) is not None:
                types[id(held)] = held
            kind = type(node)
            if kind is s.Variable or kind is s.Literal:
                continue
            pending += children(node)
            if feature := _OF_NODE.get(kind) or _OF_PRIMITIVE.get(getattr(node, "primitive", "")):
                found.add(feature)
            if kind is s.Operation:
                continue
            if isinstance(node, s.Call | s.FunctionReference):
                callees.add(node.function)
            elif isinstance(node, s.RequirementCall):
                callees.add(node.requirement)
            elif isinstance(node, s.Assign) and node.primitive:
                found.add("array-concatenate" if node.primitive == "concatenate" else "compound-assignment")
            elif isinstance(node, s.Closure):
                own_returns += sum(type(statement) is s.Return for statement in node.body)
                found.update(["nested-function"] * node.nested)
            elif isinstance(node, s.Builtin):
                found.add(BUILTINS[node.builtin].feature)
            elif isinstance(node, s.If) and node.switch:
                found.add("switch")
            elif kind is s.Return:
                returns += 1
        if returns > own_returns:
            found.add("early-return")
        return callees


def _of_signature(function: Function) -> Iterator[str]:
    if function.generics:
        yield "generic"
    if function.throws:
        yield "throws"
    if function.custom_derivative:
        yield "custom-derivative"
    if function.accessor:
        yield "accessor"
    if function.kind is not FunctionKind.FREE:
        yield "method"
    for position, parameter in enumerate(function.parameters):
        if parameter.inout:
            yield "mutating" if position == 0 and function.kind is FunctionKind.METHOD else "inout"


def _of_type(type_: Type) -> Iterator[str]:
    for part in component_types(type_):
        if part == FLOAT:
            yield "float"
        elif part != VOID and type(part) in _OF_TYPE:
            yield _OF_TYPE[type(part)]
            yield from ["throwing-value"] * (isinstance(part, FunctionType) and part.throws)


def _has_cycle(callees: dict[str, set[str]]) -> bool:
    try:
        TopologicalSorter(callees).prepare()
    except CycleError:
        return True
    return False
