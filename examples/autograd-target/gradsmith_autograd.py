"""Tests autograd, by interpreting each program on its numbers."""

import operator
from importlib.metadata import version
from typing import ClassVar

import autograd.numpy as np
from autograd import make_vjp
from autograd.extend import defvjp, primitive
from autograd.scipy import special
from autograd.tracer import getval

from fuzz.targets.gradients import GradientTarget
from oracles.language import syntax as s
from oracles.language.types import DOUBLE, INT

RULES = {name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "lt", "le", "gt", "ge", "eq", "ne")}
RULES |= {name: getattr(np, name) for name in ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt")}
RULES |= {name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "minimum", "maximum")}
RULES |= {f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
RULES |= {"div": operator.truediv, "pow": np.power, "erf": special.erf, "erfc": special.erfc, "not": operator.not_}
RULES |= {"ceil": np.ceil, "floor": np.floor, "trunc": np.trunc, "fma": lambda a, b, c: a * b + c}
RULES |= {"round": lambda a: np.trunc(a) + np.trunc(2 * (a - np.trunc(a))), "convert": lambda a: a * 1.0}
RULES |= {"fmod": lambda a, b: a - np.trunc(a / b) * b, "remainder": lambda a, b: a - np.rint(a / b) * b}
CONSTANT_RULES = {"abs": abs, "min": min, "max": max, "without_derivative": lambda a: a}  # they drop derivatives
INT_RULES = {"div": lambda a, b: int(a / b), "rem": lambda a, b: int(np.fmod(a, b)), "convert": int}
wrong_tanh = primitive(np.tanh)
defvjp(wrong_tanh, lambda result, x: lambda seed: seed * (1 - result))


class AutogradTarget(GradientTarget):
    family = "autograd"
    configurations: ClassVar = {"reverse": "autograd's reverse mode", "planted": "the same, with a wrong rule"}
    usual_configurations = ("reverse",)
    features = frozenset({"maths", "min-max", "compound-assignment", "without-derivative", "call", "recursion"})
    features |= {"if", "ternary", "guard", "while", "early-return"}
    version = f"autograd {version('autograd')}"

    def evaluate(self, program, point):
        return [self.call(program, program.entry, point)]

    def differentiate(self, program, point):
        active = [at for at, each in enumerate(program.entry_function.parameters) if each.type == DOUBLE]

        def function(inputs):
            given = dict(zip(active, inputs, strict=True))
            return self.call(program, program.entry, [given.get(at, each) for at, each in enumerate(point)])

        pullback, value = make_vjp(function)(np.array([point[at] for at in active], float))
        return [value], lambda seeds: pullback(seeds[0])

    def call(self, program, key, arguments):
        function = program.function_by_key[key]
        variables = {each.name: value for each, value in zip(function.parameters, arguments, strict=True)}

        def apply(name, operands, type_):
            if name in CONSTANT_RULES or (type_ == INT and name in INT_RULES):
                return (CONSTANT_RULES | INT_RULES)[name](*map(getval, operands))
            return (wrong_tanh if (self.configuration, name) == ("planted", "tanh") else RULES[name])(*operands)

        def value(node):
            match node:
                case s.Literal() | s.Variable():
                    return variables[node.name] if isinstance(node, s.Variable) else node.value
                case s.Operation(name, operands, type_):
                    return apply(name, [value(each) for each in operands], type_)
                case s.Logical(sign, left, right):
                    return (value(left) and value(right)) if sign == "&&" else (value(left) or value(right))
                case s.Ternary(condition, if_true, if_false):
                    return value(if_true if value(condition) else if_false)
                case s.Call(callee, _, operands):
                    return self.call(program, callee, [value(each) for each in operands])

        def returned(block):  # it yields at a `return`, and nothing resumes it
            for node in block:
                match node:
                    case s.Declare(name, value=new) | s.Assign(s.Variable(name), new, None):
                        variables[name] = value(new)
                    case s.Assign(s.Variable(name, type_), new, combine):
                        variables[name] = apply(combine, [variables[name], value(new)], type_)
                    case s.If(condition) | s.Guard(condition):
                        yield from returned(getattr(node, "then", ()) if value(condition) else node.otherwise)
                    case s.While(condition, body):
                        while value(condition):
                            yield from returned(body)
                    case s.Return(result):
                        yield value(result)

        return next(returned(function.body), None)
