"""A whole program in C++: structs, functions as they are or as templates, and the witnesses of protocols."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from fuzz.targets.enzyme.cpp.boundary import flat_function
from fuzz.targets.enzyme.cpp.expressions import Expressions
from fuzz.targets.enzyme.cpp.spelling import (
    applied,
    function_names,
    identifier,
    spell_result,
    spell_type,
    template_head,
)
from fuzz.targets.enzyme.cpp.statements import Statements
from fuzz.targets.enzyme.cpp.support import support_for
from oracles.language import syntax as s
from oracles.language.program import Conformance, Function, Parameter, Program, Struct
from oracles.language.types import SELF, ScalarType, StructType, component_types, substitute


def print_cpp(program: Program) -> str:
    """It needs no header, and ends with `flat`, which is the entry over plain buffers."""
    names = function_names(program)
    functions = {each.key: _function(each, program, names) for each in program.functions}
    witnesses = [text for each in program.conformances for text in _witnesses(each, program, names)]
    code = [*_prototypes(program, names, functions), *functions.values(), *witnesses, flat_function(program, names)]
    stops = any(re.search(r"\bstop\(", each) for each in code)
    code[:0] = [_struct(each, stops) for each in _inner_first(program)]
    return "\n\n".join((*support_for("\n".join(code), program.storage), *code)) + "\n"


def _inner_first(program: Program) -> list[Struct]:
    held = {
        struct.name: [
            part.name
            for each in struct.fields
            for part in component_types(each.type)
            if isinstance(part, StructType)
        ]
        for struct in program.structs
    }
    try:
        return [program.struct_by_name[name] for name in TopologicalSorter(held).static_order()]
    except CycleError:  # through an array; the C++ compiler says whether its storage allows that
        return list(program.structs)


def _struct(struct: Struct, with_stop: bool) -> str:
    name, fields = identifier(struct.name), [identifier(each.name) for each in struct.fields]
    lines = [f"  {spell_type(each.type)} {field};" for each, field in zip(struct.fields, fields, strict=True)]
    if with_stop:
        stopped = ", ".join(f"stop(whole.{field})" for field in fields)
        lines.append(f"  friend {name} stop({name} whole) {{ return {{{stopped}}}; }}")
    return "\n".join((f"{template_head(struct.generics)}struct {name} {{", *lines, "};"))


def _head(function: Function, name: str, first: Sequence[str] = ()) -> str:
    may_alias = any(each.inout for each in function.parameters)

    def passing(parameter: Parameter) -> str:
        if parameter.inout or may_alias or isinstance(parameter.type, ScalarType):
            return f"{spell_type(parameter.type)} {'&' * parameter.inout}"
        return f"const {spell_type(parameter.type)} &"

    parameters = (passing(each) + identifier(each.name) for each in function.parameters)
    listed = ", ".join((*first, *parameters))
    return f"{template_head(function.generics)}{spell_result(function.result)} {name}({listed})"


def _function(function: Function, program: Program, names: Mapping[str, str], first: Sequence[str] = ()) -> str:
    body = Statements(Expressions(program, names)).block(function.body)
    return "\n".join((f"{_head(function, names[function.key], first)} {{", *body, "}"))


def _prototypes(program: Program, names: Mapping[str, str], texts: Mapping[str, str]) -> Iterator[str]:
    """For those that are named before they are defined."""
    named: set[str] = set()
    for function in program.functions:
        if names[function.key] in named:
            yield f"{_head(function, names[function.key])};"
        named.update(re.findall(r"\w+", texts[function.key]))


def _witnesses(conformance: Conformance, program: Program, names: Mapping[str, str]) -> Iterator[str]:
    """Overloads on a tag. Templates find them by their arguments, so they may come last."""
    type_, bound = conformance.type, {SELF.name: conformance.type}
    generics = program.struct_by_name[type_.name].generics if isinstance(type_, StructType) else ()
    for witness in conformance.witnesses:
        requirement = program.requirement_by_key[witness.requirement]
        parameters = tuple(replace(each, type=substitute(each.type, bound)) for each in requirement.parameters)
        result = substitute(requirement.result, bound)
        call = s.RequirementCall(
            requirement.key, type_, tuple(s.Variable(each.name, each.type) for each in parameters), result
        )
        thunk = replace(
            requirement, parameters=parameters, result=result, body=(s.Return(call),), generics=generics
        )
        yield _function(thunk, program, names, [applied("Conforming", [type_])])
