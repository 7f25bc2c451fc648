"""The `gradsmith` command. Each command has a module here, which imports the heavy parts only when it runs."""

import os
import signal
import sys
import traceback
from typing import NoReturn

import click

from fuzz.cli.add import add
from fuzz.cli.bench import bench
from fuzz.cli.check import check
from fuzz.cli.compile import compile_case
from fuzz.cli.conform import conform
from fuzz.cli.faults import faults
from fuzz.cli.generate import generate
from fuzz.cli.merge import merge
from fuzz.cli.output import ExitStatus, print_error
from fuzz.cli.reduce import reduce
from fuzz.cli.replay import replay
from fuzz.cli.report import report
from fuzz.cli.run import run
from fuzz.cli.targets import targets
from fuzz.cli.triage import triage
from fuzz.errors import HarnessError
from fuzz.tuning import ONE_THREAD, collect_seldom
from oracles.language.errors import InputError


@click.group(
    commands=[
        run,
        check,
        reduce,
        triage,
        merge,
        report,
        replay,
        add,
        generate,
        compile_case,
        targets,
        conform,
        faults,
        bench,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Exit status: 0 nothing new, 1 findings, 2 bad usage or input, 3 the harness failed or checked nothing.",
)
@click.version_option(package_name="gradsmith", message="%(prog)s %(version)s")
def gradsmith() -> None:
    """Find memory faults and wrong gradients in automatic-differentiation compilers."""


def main() -> NoReturn:
    for variable, value in ONE_THREAD.items():
        os.environ.setdefault(variable, value)
    collect_seldom()
    # Unwinding closes the targets, which ends their processes and deletes their files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(invoke(sys.argv[1:]))


def invoke(arguments: list[str]) -> int:
    """Run a command and return its exit status. Python's own status for a crash is 1, which here means findings."""
    try:
        with gradsmith.make_context("gradsmith", arguments) as context:
            return int(gradsmith.invoke(context) or ExitStatus.NOTHING_NEW)
    except click.exceptions.Exit as early:
        return early.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return ExitStatus.BAD_INPUT
    except click.ClickException as error:
        print_error(f"gradsmith: {error.format_message()}")
        return ExitStatus.BAD_INPUT
    except InputError as error:
        print_error(str(error))
        return ExitStatus.BAD_INPUT
    except HarnessError as error:
        print_error(str(error))
    except KeyboardInterrupt:
        print_error("gradsmith: interrupted")
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception:
        traceback.print_exc()
        print_error("gradsmith: the harness failed; this is a fault in gradsmith, not in the target")
    return ExitStatus.HARNESS_FAILED
