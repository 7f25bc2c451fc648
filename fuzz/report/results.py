"""One result, as JSON and as text."""

import textwrap
from collections.abc import Sequence

from fuzz.checking import Confirmation, Result

_COUNTS = ("allocations", "refcount_ops", "closure_allocations", "closure_refcount_ops")


def result_document(result: Result) -> dict[str, object]:
    seen = result.judgement
    return {
        "target": result.target,
        "verdict": result.verdict,
        "others": list(seen.others) if seen else [],
        "gradient": _numbers(seen.gradient) if seen else None,
        "oracle_gradient": _numbers(seen.oracle_gradient) if seen else None,
        **{count: getattr(seen, count) if seen else None for count in _COUNTS},
        "oracle": result.oracle,
        "memory_judged": bool(seen and seen.memory_judged),
        "confirmation": result.confirmation,
        "specific_to_differentiation": seen.specific_to_differentiation if seen and result.is_finding else None,
        "signature": (seen and seen.signature) or None,
        "explanation": explanation(result),
        "version": result.version,
        "flags": result.flags,
    }


def headline(result: Result) -> str:
    """The verdict, with whatever keeps it from being a plain one."""
    remarks = []
    if (seen := result.judgement) and result.confirmation is Confirmation.UNREPEATABLE:
        remarks.append(f"{seen.verdict} showed once and never again")
    elif seen and result.is_finding:
        if seen.others:
            remarks.append(f"also {', '.join(seen.others)}")
        if result.confirmation is not Confirmation.CONFIRMED:
            remarks.append(str(result.confirmation))
    if result.memory_unjudged:
        remarks.append("memory not judged")
    return f"{result.verdict} ({'; '.join(remarks)})" if remarks else str(result.verdict)


def explanation(result: Result) -> str:
    parts = [result.judgement.explanation if result.judgement else "", *result.notes]
    return "\n".join(part.rstrip() for part in parts if part)


def result_text(result: Result) -> str:
    details = explanation(result).splitlines()
    if result.is_finding:
        details.append(f"compiler: {' '.join((result.version, *result.flags))}")
    elif result.judgement and (gradient := _numbers(result.judgement.gradient)):
        details.insert(0, f"gradient: {', '.join(f'{number:.13g}' for number in gradient)}")
    if result.oracle and result.was_checked:
        details.append(f"oracle: {result.oracle}")
    return "\n".join([f"{result.target}: {headline(result)}", *(textwrap.indent(line, "    ") for line in details)])


def _numbers(numbers: Sequence[float] | None) -> list[float] | None:
    return None if numbers is None else [float(number) for number in numbers]
