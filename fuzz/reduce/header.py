"""The comments with which a failing case describes itself."""

from collections.abc import Sequence
from dataclasses import replace

from fuzz.checking import Confirmation, Result
from fuzz.targets.base import TargetOptions
from oracles.language.case import Header, KnownFault


def header_for(base: Header, failures: Sequence[Result], options: TargetOptions) -> Header:
    """What `base` says in words stays. What it says of a program is replaced with what these failures show.

    With several planted faults it names none, since nothing tells which of them the case exposes.
    """
    seen = [each for each in failures if each.confirmation is not Confirmation.SOMETIMES and not options.faults]
    return replace(
        base,
        entry=None,
        gradient=None,
        expect=tuple(KnownFault(each.target, each.verdict, each.version) for each in seen),
        faults=options.faults if len(options.faults) == 1 else (),
    )
