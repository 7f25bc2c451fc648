"""Writes to the fields of a class. Other rules may share an instance, so they never write to one."""

from fuzz.generate.families.loops import now_or_in_a_block
from fuzz.generate.nodes import is_numeric, operate
from fuzz.generate.palette import struct_type
from fuzz.generate.rules import statement_rule
from fuzz.generate.scope import Scope
from fuzz.generate.shapes import is_class, lead_parts
from fuzz.generate.values import construct, leaf, operand
from fuzz.generate.writes import declare, ensure_accumulator
from oracles.language.syntax import Assign, Declare


@statement_rule("class", room=4, nests=True)
def write_instance(scope: Scope) -> bool:
    if scope.generic or not is_class(scope.draft, type_ := struct_type(scope)):
        return False
    ensure_accumulator(scope)
    instance = scope.fresh("r", type_)
    scope.emit(Declare(instance.name, type_, True, construct(scope, type_, operand)))
    fields = lead_parts(scope.draft, instance)
    field = scope.choices.pick(fields)

    def write() -> None:
        new = leaf(scope, field.type)
        if not is_numeric(field.type) or scope.flip():
            scope.emit(Assign(field, new))
        elif scope.has("compound-assignment") and scope.flip():
            scope.emit(Assign(field, new, "add"))
        else:
            scope.emit(Assign(field, operate("add", field, new)))
        scope.writes += 1

    now_or_in_a_block(scope, write)
    for each in fields:
        declare(scope, each)
    return True
