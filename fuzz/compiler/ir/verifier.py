"""Checks of a module in ownership form: structure, dominance, types and ownership."""

from collections.abc import Iterator, Sequence

from fuzz.compiler.errors import VerificationError
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Block, Constant, Forwarder, Function, Instruction, Module, Value
from fuzz.compiler.ir.flow import Graph
from fuzz.compiler.ir.types import Enum, Type
from fuzz.compiler.ir.typing import required_types


def verify(module: Module) -> None:
    for _, error in problems(module):
        raise error


def problems(module: Module) -> Iterator[tuple[Function, VerificationError]]:
    """The first of each function."""
    for function in module.bodies():
        try:
            _Verifier(module, function).run()
        except VerificationError as error:
            yield function, error


class _Verifier:
    def __init__(self, module: Module, function: Function) -> None:
        self._module = module
        self._function = function
        self._guaranteed = function.guaranteed_values()
        self._lender: dict[Value, Value] = {}  # for a borrowed part, the owned value that keeps it alive
        self._home: dict[Value, Block] = dict.fromkeys(function.captures, function.blocks[0])
        self._alive_before: dict[Block, set[Value]] = {}
        self._span: dict[Block, range] = {}
        self._on_stack: set[Value] = set()

    def _require(
        self, holds: bool, problem: str, instruction: Instruction | None = None, *, leaks: bool = False
    ) -> None:
        if not holds:
            where = f" at {instruction.op.name}" if instruction else ""
            raise VerificationError(problem, f"{where} in {self._function.name}", leaks=leaks)

    def _require_none_left(self, left: set[Value]) -> None:
        """`left` are alive on one path, and dead or ended on another."""
        if left:
            uses = (
                zip(each.operands, self._module.consumed(each), strict=True)
                for each in self._function.instructions()
            )
            consumed = {value for pairs in uses for value, consumes in pairs if consumes}
            self._require(left <= consumed, "a value is never consumed", leaks=True)
            self._require(False, "a value is consumed on only some paths", leaks=True)

    def run(self) -> None:
        function = self._function
        self._check_structure()
        self._alive_before[function.blocks[0]] = {each for each in function.captures if self._is_owned(each)}
        for block in function.blocks:
            alive = set(self._alive_before[block])
            self._define(block.parameters, block, alive)
            for instruction in block.instructions:
                self._check(instruction, block, alive)
            for target in block.terminator.targets:
                self._require_none_left(self._alive_before.setdefault(target, alive) ^ alive)
            self._require_none_left(set() if block.terminator.targets else alive)

    def _check_structure(self) -> None:
        function, signature = self._function, self._function.signature
        declared = [slot.type for slot in signature.parameters]
        self._require([each.type for each in function.parameters] == declared, "the parameters do not match")
        consumes = function.forwarder is Forwarder.CONSUME
        problem = "the forwarder does not match the callee convention"
        self._require(consumes == signature.callee_owned, problem, leaks=not consumes)
        for block in function.blocks:
            ends = [each for each in block.instructions if each.op.terminates]
            self._require(ends == block.instructions[-1:] != [], "a block does not end in its one terminator")
        if len(function.blocks) == 1:
            return
        graph = Graph(function)
        for block in function.blocks:
            last = block.terminator
            if len(last.targets) > 1:
                shared = any(len(graph.predecessors[target]) > 1 for target in last.targets)
                self._require(not shared, "a critical edge", last)
                enum = last.operands[0].type
                payloads = [case.elements for case in enum.cases] if isinstance(enum, Enum) else [(), ()]
                received = [tuple(each.type for each in target.parameters) for target in last.targets]
                self._require(received == payloads, "a target's parameters do not match", last)
        self._span = graph.dominated_numbers()

    def _is_owned(self, value: Value) -> bool:
        return not value.type.trivial and value not in self._guaranteed

    def _define(self, values: list[Value], block: Block, alive: set[Value]) -> None:
        for value in values:
            if value in self._home:
                self._require(False, "a value is defined twice")
            self._home[value] = block
            if not value.type.trivial and value not in self._guaranteed:
                alive.add(value)

    def _check(self, instruction: Instruction, block: Block, alive: set[Value]) -> None:
        op, operands, results, homes = instruction.op, instruction.operands, instruction.results, self._home
        counted = False
        for value in operands:
            home = homes.get(value)
            if home is None:
                dominates = type(value) is Constant
            else:
                dominates = home is block or self._span[block].start in self._span[home]
            if not dominates:
                self._require(False, "a definition does not dominate its use", instruction)
            counted = counted or not value.type.trivial
        operand_types, result_types = required_types(self._module, self._function, instruction)
        if (operand_types is not None and _differ(operands, operand_types)) or (
            result_types is not None and _differ(results, result_types)
        ):
            self._require(False, "a type does not match", instruction)
        if counted:
            self._use(instruction, alive)
        if self._on_stack and not (op.keeps_no_reference or op is ops.DESTROY):
            self._require(self._on_stack.isdisjoint(operands), "an object on the stack may outlive its slot")
        if instruction.number == ops.ON_STACK and (op.boxes or op is ops.ARRAY):
            self._on_stack.update(results)
        if op.projects:
            self._guaranteed.update(results)
            self._lender.update(dict.fromkeys(results, self._lender.get(operands[0], operands[0])))
        if results:
            self._define(results, block, alive)

    def _use(self, instruction: Instruction, alive: set[Value]) -> None:
        lent = []
        for value, consumed in zip(instruction.operands, self._module.consumed(instruction), strict=True):
            if value.type.trivial:
                continue
            if not consumed:
                lent.append(self._lender.get(value, value))
            elif value in alive:
                alive.remove(value)
            else:
                self._require(value not in self._guaranteed, "a guaranteed value is consumed", instruction)
                self._require(False, "a value is used after its lifetime", instruction)
        # Consumed first: a value that an instruction consumes cannot also be lent to it.
        for lender in lent:
            if lender not in alive and self._is_owned(lender):
                self._require(False, "a value is used after its lifetime", instruction)


def _differ(values: Sequence[Value], types: Sequence[Type]) -> bool:
    if len(values) != len(types):
        return True
    for position, value in enumerate(values):
        if value.type is not types[position] and value.type.text != types[position].text:
            return True
    return False
