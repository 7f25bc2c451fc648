"""Proof, at the start of each campaign, that the oracles can fail: planted failures must be seen."""

from collections.abc import Callable

from fuzz.checking import Subject, check_batch
from fuzz.compiler.faults import FAULTS
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Instruction, Module, Role
from fuzz.compiler.pipeline import Sabotage
from fuzz.targets.base import TargetOptions
from fuzz.targets.native.target import NativeTarget
from oracles.language import syntax
from oracles.language.case import Case
from oracles.language.program import Function, Parameter, Program
from oracles.language.types import DOUBLE, TrackedType
from oracles.numeric import evaluate
from oracles.verdicts import Verdict


class SelfTestError(Exception):
    """The oracles or the runtime do not work on this machine, so no verdict could be trusted."""


def _first(module: Module, op: ops.Op) -> tuple[list[Instruction], Instruction]:
    blocks = (block for function in module.bodies(Role.VJP) for block in function.blocks)
    return next((block.instructions, each) for block in blocks for each in block.instructions if each.op is op)


def _drop_a_release(module: Module) -> None:
    instructions, destroy = _first(module, ops.DESTROY)
    instructions.remove(destroy)


def _drop_a_retain(module: Module) -> None:
    _first(module, ops.COPY)[1].op = ops.CAST


def _after_ownership(rewrite: Callable[[Module], None]) -> list[Sabotage]:
    return [Sabotage("ownership", rewrite)]


PLANTED = {
    "nothing wrong": ([], {Verdict.PASS}),
    "a release dropped": (_after_ownership(_drop_a_release), {Verdict.LEAK}),
    "a retain dropped": (_after_ownership(_drop_a_retain), {Verdict.USE_AFTER_FREE, Verdict.DOUBLE_FREE}),
    "a derivative rule off by 1e-9": ([FAULTS["imprecise-rule"].sabotage], {Verdict.WRONG_GRADIENT}),
}


def _case() -> Case:
    """`sin((t * t).value)`. It is built as a tree, since a campaign never needs the parser."""
    tracked = TrackedType(DOUBLE)
    square = syntax.Operation("mul", (syntax.Variable("t", tracked),) * 2, tracked)
    result = syntax.Operation("sin", (syntax.Operation("untrack", (square,), DOUBLE),), DOUBLE)
    function = Function("f", "f", (Parameter("t", tracked),), DOUBLE, (syntax.Return(result),))
    return Case(Program((function,), "f"), ((0.75,),))


def run_self_test() -> None:
    case = _case()
    subject = Subject(case, evaluate(case).expectation)
    with NativeTarget("Onone", TargetOptions()) as target:
        for planted, (sabotage, expected) in PLANTED.items():
            target.sabotage = sabotage
            [[result]] = check_batch([subject], [target], confirm=False)
            if result.verdict not in expected:
                raise SelfTestError(f"with {planted}, the verdict was {result.verdict}, not {min(expected)}")
