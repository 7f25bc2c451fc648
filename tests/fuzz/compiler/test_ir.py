import pytest

from fuzz.compiler.autodiff.activity import CONSTANT_OPS
from fuzz.compiler.autodiff.number_rules import NUMBER_RULES
from fuzz.compiler.autodiff.structure_rules import STRUCTURAL_STEPS
from fuzz.compiler.codegen.functions import RULES
from fuzz.compiler.codegen.module import write_module
from fuzz.compiler.errors import VerificationError
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.parser import parse_module
from fuzz.compiler.ir.printer import print_module
from fuzz.compiler.ir.verifier import verify
from fuzz.compiler.passes.ownership import place_ownership
from fuzz.compiler.pipeline import CONFIGURATIONS, Compilation
from oracles.language.casefile import read_case
from oracles.language.primitives import PRIMITIVES
from tests.fuzz.compiler.programs import WRITTEN, generated


@pytest.mark.parametrize("configuration", CONFIGURATIONS)
def test_parsed_ir_prints_the_same_and_compiles_to_the_same_code(configuration):
    programs = [read_case(WRITTEN[-1]).program, *(each.case.program for each in generated(5, 2))]
    for program in programs:
        module = Compilation(program, configuration).finish()
        text = print_module(module)
        parsed = parse_module(text)
        verify(parsed)
        assert print_module(parsed) == text
        assert write_module(parsed).llvm == write_module(module).llvm


def test_the_ir_of_every_stage_parses_back():
    (path,) = [each for each in WRITTEN if each.stem == "generic-power"]
    compilation = Compilation(read_case(path).program, "O")
    for _ in compilation.steps():
        text = print_module(compilation.module)
        assert print_module(parse_module(text)) == text
    assert "associated $T" in text


def test_every_differentiable_primitive_has_a_rule_and_no_other_does():
    with_rules = {op.name for op in (*NUMBER_RULES, *STRUCTURAL_STEPS, *CONSTANT_OPS)} & set(PRIMITIVES)
    assert with_rules == {name for name, primitive in PRIMITIVES.items() if primitive.differentiable} - {
        "unwrap"
    }  # lowered to `element`


def test_every_instruction_can_be_written():
    assert set(ops.OPS.values()) - set(RULES) == {ops.JUMP, ops.BRANCH, ops.SWITCH, ops.DIFFERENTIABLE_CLOSURE}


def module_of(body):
    return parse_module(f"""
    original @"f" : fn(@owned [f64], [f64], bool) -> (@owned int) {{
      captures borrow()
    bb0(%owned: [f64], %lent: [f64], %flag: bool):
      {body}
    }}""")


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("return(0 as int)", "never consumed"),
        ("destroy(%owned) destroy(%owned) return(0 as int)", "used after its lifetime"),
        ("destroy(%owned) destroy(%lent) return(0 as int)", "guaranteed value is consumed"),
        ("destroy(%owned) %n: int = count(%owned) return(%n)", "used after its lifetime"),
        ("destroy(%owned) return(%flag)", "type does not match"),
        ("destroy(%owned) return(0 as int) return(1 as int)", "one terminator"),
        (
            "%all: [[f64]] = array(%owned) %one: [f64] = element(%all, 0 as int) destroy(%all) "
            "%n: int = count(%one) return(%n)",
            "used after its lifetime",
        ),
        (
            "branch(%flag) -> bb1, bb2 bb1(): destroy(%owned) jump() -> bb3 bb2(): jump() -> bb3 "
            "bb3(): return(0 as int)",
            "only some paths",
        ),
        (
            "destroy(%owned) branch(%flag) -> bb1, bb2 bb1(): %n: int = count(%lent) jump() -> bb3 "
            "bb2(): jump() -> bb3 bb3(): return(%n)",
            "does not dominate",
        ),
        ("destroy(%owned) branch(%flag) -> bb1, bb2 bb1(): jump() -> bb2 bb2(): return(0 as int)", "critical edge"),
    ],
)
def test_the_verifier_refuses(body, problem):
    with pytest.raises(VerificationError, match=problem):
        verify(module_of(body))


def test_ownership_copies_what_is_needed_again_and_destroys_on_the_edge_that_does_not_need_it():
    plain = """
      branch(%flag) -> bb1, bb2
    bb1(): %longer: [f64] = append(%owned, 1.0 as f64) %n: int = count(%owned) jump(%n) -> bb3
    bb2(): jump(0 as int) -> bb3
    bb3(%result: int): return(%result)"""
    placed = """
      branch(%flag) -> bb1, bb2
    bb1():
      %copy: [f64] = copy(%owned) %longer: [f64] = append(%copy, 1.0 as f64) destroy(%longer)
      %n: int = count(%owned) destroy(%owned) jump(%n) -> bb3
    bb2(): destroy(%owned) jump(0 as int) -> bb3
    bb3(%result: int): return(%result)"""
    module = module_of(plain)
    place_ownership(module)
    verify(module)
    assert print_module(module) == print_module(module_of(placed))
