"""The built-in operations, each named once. Every interpretation keeps its own table of rules for them."""

from dataclasses import dataclass
from enum import Enum, auto


class Form(Enum):
    """How an operation is spelled."""

    INFIX = auto()  # a + b
    PREFIX = auto()  # -a
    FUNCTION = auto()  # sin(a)
    STATIC = auto()  # Double.minimum(a, b)
    PROPERTY = auto()  # a.count
    SUFFIX = auto()  # a!
    NIL_TEST = auto()  # a != nil
    INITIALIZER = auto()  # Double(a), named by the type of the result
    LABELLED_AT = auto()  # withoutDerivative(at: a)


@dataclass(frozen=True, slots=True)
class Primitive:
    name: str
    form: Form
    spelling: str
    arity: int
    differentiable: bool = True  # false: Swift refuses to carry a derivative through it


# On Float, Double, Int and Tracked.
ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
# On Float, Double, Int, Tracked and Comparable type parameters; `eq` and `ne` on Bool too.
COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
# On Float and Double; `sqrt`, like `fma`, also on FloatingPoint type parameters.
UNARY_MATHS = (
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt", "erf", "erfc"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
    *("ceil", "floor", "round", "trunc"),
)
# The functions of the C library, with their arities.
C_MATHS = {**dict.fromkeys(UNARY_MATHS, 1), "pow": 2, "fmod": 2, "remainder": 2, "fma": 3}

PRIMITIVES = {
    primitive.name: primitive
    for primitive in (
        *(Primitive(name, Form.INFIX, sign, 2) for name, sign in ARITHMETIC.items()),
        *(Primitive(name, Form.INFIX, sign, 2, False) for name, sign in COMPARISONS.items()),
        *(Primitive(name, Form.FUNCTION, name, arity) for name, arity in C_MATHS.items()),
        Primitive("neg", Form.PREFIX, "-", 1),
        Primitive("not", Form.PREFIX, "!", 1, False),
        Primitive("rem", Form.INFIX, "%", 2, False),  # Int only
        Primitive("minimum", Form.STATIC, "minimum", 2),
        Primitive("maximum", Form.STATIC, "maximum", 2),
        Primitive("abs", Form.FUNCTION, "abs", 1, False),  # these three: on Float, Double and Int
        Primitive("min", Form.FUNCTION, "min", 2, False),
        Primitive("max", Form.FUNCTION, "max", 2, False),
        Primitive("convert", Form.INITIALIZER, "", 1),  # among Float, Double and Int
        Primitive("track", Form.INITIALIZER, "", 1),
        Primitive("untrack", Form.PROPERTY, "value", 1),
        Primitive("without_derivative", Form.LABELLED_AT, "withoutDerivative", 1),  # on any type
        Primitive("concatenate", Form.INFIX, "+", 2),
        Primitive("unwrap", Form.SUFFIX, "!", 1),
        Primitive("has_value", Form.NIL_TEST, "!= nil", 1, False),
        Primitive("count", Form.PROPERTY, "count", 1, False),
        Primitive("is_empty", Form.PROPERTY, "isEmpty", 1, False),
    )
}
