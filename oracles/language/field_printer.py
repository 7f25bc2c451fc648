"""Prints a struct's fields, in each of the ways to declare one, and the initializer that they may need."""

from oracles.language.prelude import WRAPPED
from oracles.language.program import Access, Field, Program, Struct
from oracles.language.spelling import DIFFERENTIABLE, labelled, print_name, print_tangent, print_type
from oracles.language.statement_printer import INDENT
from oracles.language.types import FunctionType

# What follows a field's type. `{0}` is the name under which it is stored, and `{1}` the field before it.
ACCESSORS = {
    Access.GET_AND_SET: "{{ get {{ {0} }} set {{ {0} = newValue }} }}",
    Access.MODIFY: "{{ get {{ {0} }} _modify {{ yield &{0} }} }}",
    Access.DID_SET: "{{ didSet {{}} }}",
    Access.WILL_SET: "{{ willSet {{}} }}",
    Access.KEEPS_OLD: "{{ didSet {{ self.{1} = oldValue }} }}",
}


def field_lines(struct: Struct) -> list[str]:
    before = ("", *(print_name(each.name) for each in struct.fields))
    return [line for pair in zip(struct.fields, before, strict=False) for line in _lines(*pair)]


def _lines(field: Field, before: str) -> list[str]:
    attributes = "@noDerivative " * field.no_derivative + f"@{WRAPPED} " * (field.access is Access.WRAPPED)
    keyword, type_ = "var" if field.mutable else "let", print_type(field.type)
    line = f"{attributes}{keyword} {print_name(field.name)}: {type_}"
    if field.access not in ACCESSORS:
        return [line]
    stored = [f"var {field.stored_name}: {type_}"] * (field.stored_name != field.name)
    return [*stored, f"{line} {ACCESSORS[field.access].format(field.stored_name, before)}"]


def initializer_text(struct: Struct, program: Program) -> str:
    """Swift differentiates a class's only if it is marked."""
    is_marked = struct.is_class and any(program.varying_fields(struct.name))
    body = "; ".join(f"self.{print_name(each.stored_name)} = {print_name(each.name)}" for each in struct.fields)
    return f"{DIFFERENTIABLE} " * is_marked + f"init({_parameters(struct)}) {{ {body} }}"


def initializer_derivative_text(struct: Struct, program: Program) -> str:
    """Swift cannot differentiate the making of a property wrapper, so a struct that has one needs this."""
    inputs = [
        each for each, varies in zip(struct.fields, program.varying_fields(struct.name), strict=True) if varies
    ]
    names, name = ", ".join(print_name(each.name) for each in inputs), print_name(struct.name)
    arguments = ", ".join(labelled(each.name, print_name(each.name)) for each in struct.fields)
    tangents = ", ".join(print_tangent(each.type) for each in inputs)
    parts = ", ".join(f"$0.{print_name(each.stored_name)}" for each in inputs)
    return (
        f"@derivative(of: init, wrt: ({names}))\n{INDENT}static func initDerivative({_parameters(struct)})"
        f" -> (value: {name}, pullback: (TangentVector) -> ({tangents})) {{\n"
        f"{INDENT * 2}({name}({arguments}), {{ ({parts}) }})\n{INDENT}}}"
    )


def _parameters(struct: Struct) -> str:
    return ", ".join(
        labelled(each.name, "@escaping " * isinstance(each.type, FunctionType) + print_type(each.type))
        for each in struct.fields
    )
