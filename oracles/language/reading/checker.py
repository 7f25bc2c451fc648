"""Turns a parsed file into a valid typed program."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from oracles.language import syntax as s
from oracles.language.limits import MAX_DEPTH
from oracles.language.primitives import PRIMITIVES
from oracles.language.program import Conformance, Field, Function, FunctionKind, Program, Protocol, Struct, Witness
from oracles.language.reading.attributes import Prefixes
from oracles.language.reading.bounds import with_implicit_bounds
from oracles.language.reading.declarations import Declarations
from oracles.language.reading.members import check_initializer
from oracles.language.reading.parser import too_deep
from oracles.language.reading.refusal import Node, RefusalError, Where, unsupported
from oracles.language.reading.statements import BodyChecker
from oracles.language.reading.typenames import Place
from oracles.language.rules import Rules
from oracles.language.validate import InvalidProgramError, implements, validate
from oracles.language.walk import children


class FileChecker:
    """`unfinished` lacks an entry, which the header has a say in."""

    def __init__(self, file: Node) -> None:
        self.declarations = declarations = Declarations(file)
        self.top_level = BodyChecker(declarations, Place())
        self._names: dict[str, Where] = {
            each.function.key: each.node.children[2] for each in declarations.functions
        }
        for constants in list(declarations.constants.values()):
            for constant in constants:
                self.top_level.value_of(constant)
        structs = tuple(map(self._struct, declarations.outline.structs))
        program = replace(declarations.outline, structs=structs, functions=tuple(self._functions()))
        conformances = tuple(self._with_witnesses(each, program) for each in program.conformances)
        self.unfinished = replace(program, conformances=conformances)

    def finish(self, entry: Function) -> Program:
        program = replace(self.unfinished, entry=entry.key)
        try:
            validate(program)
            return with_implicit_bounds(program)
        except InvalidProgramError as error:
            raise RefusalError(self.place_of(error.culprit or entry), str(error)) from None

    def place_of(self, culprit: object) -> Where:
        match culprit:
            case Function(key):
                return self._names[key]
            case Struct(name) | Protocol(name):
                return self.declarations.places[name]
            case Conformance(type_):
                return self.declarations.places[type_]
        places = self.declarations.statement_places
        if id(culprit) in places:
            return places[id(culprit)][1]
        # A statement that was rebuilt keeps its line.
        return next(place for statement, place in places.values() if statement.line == getattr(culprit, "line", 0))

    def _struct(self, struct: Struct) -> Struct:
        fields = [
            Field(each.name.value, self.top_level.type_of(each), each.mutable, each.no_derivative, each.access)
            for each in self.declarations.fields[struct.name]
        ]
        struct = replace(struct, fields=tuple(fields))
        if initializer := self.declarations.initializers.get(struct.name):
            check_initializer(initializer, struct)
        elif struct.spells_initializer and (struct.is_class or not struct.has_wrapper):
            raise unsupported(self.declarations.places[struct.name], "such types without a memberwise `init`")
        return replace(struct, own_initializer=initializer is not None and not struct.spells_initializer)

    def _functions(self) -> Iterator[Function]:
        for declared in self.declarations.functions:
            function, (prefixes, _, name, *_, body) = declared.function, declared.node.children
            checker = BodyChecker(self.declarations, Place(function.owner, function.generics))
            checked = checker.function(_with_wrt(function, prefixes, checker.rules), name, body)
            if _is_too_deep(checked):
                raise too_deep(name)
            yield checked

    def _with_witnesses(self, conformance: Conformance, program: Program) -> Conformance:
        """Validation reports a requirement that gets no witness."""
        protocol = next(each for each in program.protocols if each.name == conformance.protocol)
        witnesses = []
        for requirement in protocol.requirements:
            own = [each.function.key for each in self.declarations.by_name.get(requirement.name, ())]
            candidates = [Witness(requirement.key, key) for key in own]
            candidates += [Witness(requirement.key, name, is_primitive=True) for name in PRIMITIVES]
            witnesses += [each for each in candidates if implements(each, requirement, conformance, program)][:1]
        return replace(conformance, witnesses=tuple(witnesses))


def _with_wrt(function: Function, prefixes: Node, rules: Rules) -> Function:
    names = [each.name for each in function.parameters]
    if function.kind is FunctionKind.METHOD:  # `wrt:` does not count `self` among the positions
        names.append(names.pop(0))
    left_out = Prefixes(prefixes, ("@differentiable", "static", "mutating")).left_out(names)
    parameters = (
        replace(each, outside_wrt=each.name in left_out and rules.conforms(each.type, "Differentiable"))
        for each in function.parameters
    )
    return replace(function, parameters=tuple(parameters))


def _is_too_deep(function: Function) -> bool:
    """Lowering can make a tree deeper than its text: a list of conditions becomes a chain."""
    level: list[s.Expression | s.Statement] = list(function.body)
    for _ in range(MAX_DEPTH):
        if not level:
            return False
        level = [child for node in level for child in children(node)]
    return True
