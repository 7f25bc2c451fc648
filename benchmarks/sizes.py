"""The time and memory of one check as a case grows, through the command line, pytest and Python.

Usage: python benchmarks/sizes.py [--target native:Onone] [--interface NAME]... [--shape NAME]...

Each cell is a new process, start-up included: the CPU time of all that it starts, and the memory of the largest.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from native_programs import print_heading, print_row

HEAD = "import _Differentiation\nimport Foundation\n@differentiable(reverse)\n"
IN_PYTHON = "import sys; from fuzz.api import *; check(read_any_case(sys.argv[1]), sys.argv[2])"


def body_of(count: int) -> str:
    """Statements, six at a time: a branch, a loop and an array."""
    groups = (
        f"let a{at} = [s, x]\nif a{at}[0] > {at % 3} {{ s = sin(s) + x }}\n"
        f"for _ in 0..<2 {{ s = s * 0.5 + a{at}[1] }}\ns = tanh(s)\n"
        for at in range(count // 6)
    )
    return f"{{\nvar s = x\n{''.join(groups)}return s\n}}\n"


def of_statements(count: int) -> str:
    return f"// at: 0.3\n{HEAD}func f(_ x: Double) -> Double {body_of(count)}"


def of_functions(count: int) -> str:
    """Of 30 statements each."""
    calls = "".join(f"s += g{at}(x)\n" for at in range(count))
    callees = "".join(f"func g{at}(_ x: Double) -> Double {body_of(30)}" for at in range(count))
    return f"// at: 0.3\n{HEAD}func f(_ x: Double) -> Double {{\nvar s = x\n{calls}return s\n}}\n{callees}"


def of_trips(count: int) -> str:
    body = f"var s = x\nfor _ in 0..<{count} {{ s = s * 0.5 + x * x }}\nreturn s"
    return f"// at: 0.3\n{HEAD}func f(_ x: Double) -> Double {{\n{body}\n}}\n"


def of_inputs(count: int) -> str:
    point = ", ".join(str(at % 7 / 4 + 0.25) for at in range(count))
    parameters = ", ".join(f"_ x{at}: Double" for at in range(count))
    body = "".join(f"s = sin(s) * x{at}\n" for at in range(count))
    return f"// at: {point}\n{HEAD}func f({parameters}) -> Double {{\nvar s = 1.0\n{body}return s\n}}\n"


SHAPES = {
    "statements": (of_statements, (30, 300, 3_000)),
    "functions": (of_functions, (1, 10, 100)),
    "trips": (of_trips, (10, 10_000, 1_000_000)),
    "inputs": (of_inputs, (1, 30, 300)),
}
INTERFACES = {
    "command": lambda file, target: ["-m", "fuzz", "check", file, f"--target={target}"],
    "pytest": lambda file, target: [
        "-m",
        "pytest",
        f"--gradsmith-corpus={file.parent}",
        f"--gradsmith-target={target}",
    ],
    "Python": lambda file, target: ["-c", IN_PYTHON, file, target],
}


def measured(words: list, folder: str) -> str:
    with subprocess.Popen([sys.executable, *words], cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    outcome = f", status {os.waitstatus_to_exitcode(status)}" if status else ""
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss // 1000} MB{outcome}"


@click.command(help=__doc__)
@click.option("--target", default="native:Onone")
@click.option(
    "--interface", "interfaces", multiple=True, type=click.Choice(list(INTERFACES)), default=list(INTERFACES)
)
@click.option("--shape", "shapes", multiple=True, type=click.Choice(list(SHAPES)), default=list(SHAPES))
def main(target: str, interfaces: tuple[str, ...], shapes: tuple[str, ...]) -> None:
    print_heading("Case", *interfaces)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sized.swift")
        for shape in shapes:
            text_of, counts = SHAPES[shape]
            for count in counts:
                file.write_text(text_of(count))
                print_row(
                    [
                        f"{count:,} {shape}",
                        *(measured(INTERFACES[each](file, target), folder) for each in interfaces),
                    ]
                )


if __name__ == "__main__":
    main()
