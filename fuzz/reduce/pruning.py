"""Takes out what cannot matter to a program's meaning: unused declarations, and dead statements."""

from dataclasses import replace

from fuzz.reduce.editing import POINTS, declared_by, transform, variables_in, written_by
from oracles.language import syntax as s
from oracles.language.program import Conformance, Function, Generic, Program
from oracles.language.types import ArrayType, StructType, Type
from oracles.language.walk import blocks, descendants, map_children


def without_unused_declarations(draft: Program) -> Program:
    """What is left is in the order of first use, with callees before their callers."""
    uses = _Uses(draft)
    protocols = tuple(
        replace(
            protocol, requirements=tuple(each for each in protocol.requirements if each.key in uses.requirements)
        )
        for protocol in draft.protocols
        if protocol.name in uses.bounds
    )
    conformances = tuple(
        replace(kept, witnesses=tuple(each for each in kept.witnesses if each.requirement in uses.requirements))
        for kept in uses.conformances()
    )
    functions = (*reversed(uses.functions.values()), draft.function_by_key[POINTS])
    structs = tuple(draft.struct_by_name[name] for name in uses.structs)
    storage = draft.storage if any(isinstance(each, ArrayType) for each in uses.types) else None
    return Program(functions, draft.entry, structs, protocols, conformances, storage)


class _Uses:
    def __init__(self, draft: Program) -> None:
        self._draft = draft
        self.functions: dict[str, Function] = {}
        self.structs: dict[str, None] = {}
        self.requirements: set[str] = set()
        self.bounds: set[str] = set()
        self.types: set[Type] = set()
        self._pending = [draft.entry]
        while self._pending:
            key = self._pending.pop(0)
            if key not in self.functions:
                self.functions[key] = draft.function_by_key[key]
                transform(self.functions[key], self._note)
            if not self._pending:
                self._pending = self._missing_witnesses()

    def conformances(self) -> list[Conformance]:
        return [
            each
            for each in self._draft.conformances
            if each.protocol in self.bounds
            and (each.type.name in self.structs if isinstance(each.type, StructType) else each.type in self.types)
        ]

    def _missing_witnesses(self) -> list[str]:
        witnesses = (each for conformance in self.conformances() for each in conformance.witnesses)
        needed = (each for each in witnesses if each.requirement in self.requirements and not each.is_primitive)
        return [each.implementation for each in needed if each.implementation not in self.functions]

    def _note(self, part: object, _: object) -> object:
        match part:
            case StructType(name) if name not in self.structs:
                transform(self._draft.struct_by_name[name], self._note)
                self.structs[name] = None
            case s.Call(key) | s.FunctionReference(key):
                self._pending.append(key)
            case s.RequirementCall(key) if key not in self.requirements:
                self.requirements.add(key)
                requirement = self._draft.requirement_by_key[key]
                transform(requirement, self._note)
                owners = [each.name for each in self._draft.protocols if requirement in each.requirements]
                self.bounds |= self._draft.implied_bounds(owners)
            case Generic(_, bounds):
                self.bounds |= self._draft.implied_bounds(bounds)
            case _ if isinstance(part, Type):
                self.types.add(part)
        return part


def without_dead_code(draft: Program) -> Program:
    """Each function keeps the statements that can affect its result or its `inout` parameters."""
    functions = (each if each.key == POINTS else _live_part(each, draft) for each in draft.functions)
    return replace(draft, functions=tuple(functions))


def _live_part(function: Function, draft: Program) -> Function:
    live = {parameter.name for parameter in function.parameters if parameter.inout}

    def matters(statement: s.Statement) -> bool:
        if any(each.name in live for each in (*declared_by(statement), *written_by(statement, draft))):
            return True
        # A jump matters where it stands, but is no reason to keep the loop around it.
        is_loop = isinstance(statement, s.For | s.While | s.Repeat)
        exits = s.Return | s.Throw if is_loop else s.Return | s.Throw | s.Break | s.Continue
        inner = (node for block in blocks(statement) for node in descendants(block))
        return isinstance(statement, exits) or any(isinstance(node, exits) for node in inner)

    def sliced(block: s.Block) -> s.Block:
        kept = []
        for statement in reversed(block):
            if matters(statement):
                kept.append(map_children(statement, lambda expression: expression, sliced))
                live.update(each.name for each in variables_in(kept[-1]))
        return tuple(reversed(kept))

    while True:
        known = len(live)
        body = sliced(function.body)
        if len(live) == known:
            return replace(function, body=body)
