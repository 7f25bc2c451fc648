"""The words for constructs and types. Case files store them in triggers, so add to them rather than rename."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from oracles.language import syntax as s
from oracles.language.builtins import BUILTINS
from oracles.language.features import STORAGES
from oracles.language.primitives import ARITHMETIC, C_MATHS, COMPARISONS, PRIMITIVES, Form
from oracles.language.program import Access, Function, Parameter, Program
from oracles.language.types import (
    REALS,
    VOID,
    ArrayType,
    FunctionType,
    OptionalType,
    ScalarType,
    StructType,
    TrackedType,
    TupleType,
    Type,
    TypeParameter,
    VectorType,
)

VALUE, VARIABLE, STATEMENT = "a value", "a variable", "a statement"
LOOP, BRANCH, CONTROL, JUMP, CALL = "a loop", "a branch", "a branch or loop", "a jump", "a call"
COUNTED, GENERIC = "has a counted type", "has a generic type"
_UNWRAPPING = "an unwrapping"

# What a node is, from the most particular to the most general.
NOUNS: dict[type, tuple[str, ...]] = {
    Function: ("a function",),
    Parameter: ("a parameter", VALUE),
    s.Literal: ("a literal", VALUE),
    s.Variable: (VARIABLE, VALUE),
    s.Member: ("a field", "a part of a value", VALUE),
    s.Element: ("a tuple's element", "a part of a value", VALUE),
    s.Subscript: ("an array's element", "a part of a value", VALUE),
    s.Logical: ("a logical operator", BRANCH, CONTROL, VALUE),
    s.Ternary: ("a ternary", BRANCH, CONTROL, VALUE),
    s.MakeTuple: ("a tuple literal", "an aggregate", VALUE),
    s.MakeArray: ("an array literal", "an aggregate", VALUE),
    s.MakeStruct: ("a struct's initializer", "an aggregate", VALUE),
    s.MakeOptional: ("an Optional's initializer", VALUE),
    s.Coalesce: ("a use of `??`", _UNWRAPPING, VALUE),
    s.Chain: ("an optional chain", _UNWRAPPING, VALUE),
    s.Attempt: ("a `try?` or `try!`", VALUE),
    s.Call: ("a direct call", CALL, VALUE),
    s.RequirementCall: ("a call of a requirement", CALL, VALUE),
    s.ValueCall: ("a call of a function value", CALL, VALUE),
    s.FunctionReference: ("a function's name", "a function value", VALUE),
    s.Closure: ("a closure", "a function value", VALUE),
    s.Declare: ("a declaration", STATEMENT),
    s.Destructure: ("a tuple pattern", "a declaration", STATEMENT),
    s.Assign: ("an assignment", "a write", STATEMENT),
    s.Append: ("an `append`", "a write", STATEMENT),
    s.Evaluate: ("an expression statement", STATEMENT),
    s.If: ("an `if`", BRANCH, CONTROL, STATEMENT),
    s.Guard: ("a `guard`", BRANCH, CONTROL, STATEMENT),
    s.For: ("a `for` loop", LOOP, CONTROL, STATEMENT),
    s.While: ("a `while` loop", LOOP, CONTROL, STATEMENT),
    s.Repeat: ("a `repeat` loop", LOOP, CONTROL, STATEMENT),
    s.Break: ("a `break`", JUMP, STATEMENT),
    s.Continue: ("a `continue`", JUMP, STATEMENT),
    s.Return: ("a `return`", JUMP, STATEMENT),
    s.Throw: ("a `throw`", JUMP, STATEMENT),
    s.Do: ("a `do`", CONTROL, STATEMENT),
    s.Defer: ("a `defer`", CONTROL, STATEMENT),
}
_FAMILIES = {
    **dict.fromkeys((*ARITHMETIC, "neg"), "an arithmetic operation"),
    **dict.fromkeys(COMPARISONS, "a comparison"),
    **dict.fromkeys((*C_MATHS, "minimum", "maximum"), "a maths function"),
    "unwrap": _UNWRAPPING,
}
_OPERATIONS = {
    "concatenate": "a concatenation",
    "convert": "a conversion",
    "track": "a Tracked's initializer",
    "neg": "a negation",
    "unwrap": "a forced unwrapping",
}
_BUILTINS = {
    "array-function": "a function of a whole array",
    "simd": "an operation on a vector",
    "existential": "a use of an existential",
}
ACCESSES = {
    Access.GET_AND_SET: ("has accessors", "is computed"),
    Access.MODIFY: ("has accessors", "is computed", "has `_modify`"),
    Access.DID_SET: ("has accessors", "has an observer", "has `didSet`"),
    Access.WILL_SET: ("has accessors", "has an observer", "has `willSet`"),
    Access.KEEPS_OLD: ("has accessors", "has an observer", "has `didSet`", "has an observer with effects"),
    Access.WRAPPED: ("has accessors", "has a property wrapper"),
}
# What a part is to the node that holds it, by the field. The two arms of a branch are not told apart.
ROLES = {
    **dict.fromkeys(("if_true", "if_false"), "an arm"),
    **dict.fromkeys(("start", "stop"), "a bound"),
    **dict.fromkeys(("left", "right", "condition"), "a condition"),
    "arguments": "an argument",
    "elements": "an element",
    "base": "a base",
    "index": "an index",
    "callee": "a callee",
    "place": "a target",
    "value": "an operand",
    "fallback": "a fallback",
}
# Compilers pass a value of more words than this by address.
_SMALL_WORDS = 4


def nouns_of(node: object) -> tuple[str, ...]:
    if type(node) is s.Variable or type(node) is s.Literal:  # most nodes are
        return NOUNS[type(node)]
    if isinstance(node, s.Operation):
        return _operation_nouns(node.primitive)
    if isinstance(node, s.Assign) and node.primitive:
        return (*_operation_nouns(node.primitive)[:-1], *NOUNS[s.Assign])
    if isinstance(node, s.Closure) and node.nested:
        return ("a nested function", VALUE)
    if isinstance(node, s.Builtin):
        builtin = BUILTINS[node.builtin]
        return (builtin.noun, _BUILTINS[builtin.feature], VALUE)
    if isinstance(node, s.If) and node.switch:
        return ("a `switch`", *NOUNS[s.If])
    return NOUNS[type(node)]


@cache
def _operation_nouns(primitive: str) -> tuple[str, ...]:
    spelling = PRIMITIVES[primitive].spelling
    spelling = f".{spelling}" if PRIMITIVES[primitive].form is Form.PROPERTY else spelling
    own = _OPERATIONS.get(primitive, f"a use of `{spelling}`")
    return (own, *filter(None, [_FAMILIES.get(primitive)]), "an operation", VALUE)


def type_facts(type_: Type, program: Program) -> Iterator[str]:
    match type_:
        case ScalarType(name):
            yield from ["has a floating-point type"] * (type_ in REALS)
            yield f"has type {name}"
        case TrackedType():
            yield "is Tracked"
        case ArrayType(element):
            yield "is an array"
            yield from ["has counted elements"] * _is_counted(element, program)
            yield from ["has aggregate elements"] * isinstance(element, StructType | TupleType | ArrayType)
            yield from ["has arrays as elements"] * isinstance(element, ArrayType)
        case VectorType():
            yield "is a vector"
        case OptionalType(wrapped):
            yield "is an Optional"
            yield from ["wraps an aggregate"] * isinstance(wrapped, StructType | ArrayType)
        case TupleType(elements):
            yield "has no result" if type_ == VOID else "is a tuple"
            yield from ["has aggregate elements"] * any(_parts(each, program) for each in elements)
        case StructType(name):
            struct = program.struct_by_name[name]
            yield "is a struct"
            yield from ["is an instance of a class"] * struct.is_class
            yield from ["has its own initializer"] * struct.spells_initializer
            yield from ["has a wrapped field"] * struct.has_wrapper
            yield from _field_facts(program.varying_fields(name))
            yield from ["has aggregate fields"] * any(_parts(each, program) for each in _parts(type_, program))
        case FunctionType():
            yield "has a function type"
            yield from ["is not differentiable"] * type_.plain
            yield from ["throws"] * type_.throws
        case TypeParameter():
            yield "has a type parameter as its type"
    if isinstance(type_, TypeParameter) or (isinstance(type_, StructType) and type_.arguments):
        yield GENERIC
    if program.storage and _holds_array(type_, program):
        yield STORAGES[program.storage]
    if _is_counted(type_, program):
        yield COUNTED
    if _words(type_, program) > _SMALL_WORDS:
        yield "is large"
        yield from ["has a small tangent"] * (_words(type_, program, tangent=True) <= _SMALL_WORDS)


def _field_facts(varying: Sequence[bool]) -> Iterator[str]:
    if (False, True) in pairwise(varying):
        yield "has a constant field before a differentiable one"
    if (True, False) in pairwise(varying):
        yield "has a constant field after a differentiable one"
    yield from ["has a constant field"] * (not all(varying))
    yield from ["has several differentiable fields"] * (sum(varying) > 1)


def _parts(type_: Type, program: Program) -> Sequence[Type]:
    if isinstance(type_, StructType):
        return program.field_types(type_)
    if isinstance(type_, OptionalType):
        return (type_.wrapped,)
    return type_.elements if isinstance(type_, TupleType) else ()


def _holds_array(type_: Type, program: Program) -> bool:
    return isinstance(type_, ArrayType) or any(_holds_array(each, program) for each in _parts(type_, program))


def _is_counted(type_: Type, program: Program) -> bool:
    is_reference = isinstance(type_, TrackedType | ArrayType | FunctionType) or program.is_class(type_)
    return is_reference or any(_is_counted(each, program) for each in _parts(type_, program))


def _words(type_: Type, program: Program, *, tangent: bool = False) -> int:
    if not isinstance(type_, StructType | TupleType):
        return 1
    parts = _parts(type_, program)
    if tangent and isinstance(type_, StructType):
        parts = [each for each, varies in zip(parts, program.varying_fields(type_.name), strict=True) if varies]
    return sum(_words(each, program, tangent=tangent) for each in parts)
