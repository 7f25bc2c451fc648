from pathlib import Path

from fuzz.campaign.programs import make_program
from fuzz.checking_files import check_case
from fuzz.compiler.ir.printer import print_module
from fuzz.compiler.pipeline import Compilation
from fuzz.generate.profile import Profile
from fuzz.targets.native.target import NativeTarget
from oracles.language.casefile import parse_case
from oracles.verdicts import Verdict

CORPUS = Path(__file__).parents[3] / "corpus"
WRITTEN = sorted([*(Path(__file__).parent / "cases").glob("*.swift"), *(CORPUS / "tour").glob("*.swift")])


def generated(seed, count):
    return [make_program(seed, index, Profile(features=NativeTarget.features))[0] for index in range(count)]


def case_of(source):
    return parse_case(source.replace("ENTRY", "@differentiable(reverse) func entry"))


def compiled(source, configuration="Onone"):
    return Compilation(case_of(source).program, configuration).finish()


def ir_of(source, configuration="Onone"):
    return print_module(compiled(source, configuration))


def result_of(source, target):
    (result,) = check_case(case_of(source), [target])
    return result


def passing(source, target):
    result = result_of(source, target)
    assert result.verdict is Verdict.PASS, result.judgement.explanation
    return result.judgement
