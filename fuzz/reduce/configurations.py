"""A case that fails on several targets is reduced on one of them. This says which, and what became of the rest."""

from collections.abc import Iterable, Sequence

from fuzz.checking import Confirmation, Result
from fuzz.reduce.trials import Failure
from oracles.verdicts import Verdict


def ranked(failures: Iterable[Result]) -> list[Result]:
    """A failure with no signature leads, as it is the one that no other program's finding stands for."""

    def rank(failure: Result) -> tuple[bool, bool, int]:
        seen = failure.judgement
        assert seen is not None
        is_shaky = failure.confirmation is not Confirmation.CONFIRMED
        return is_shaky, bool(seen.signature), list(Verdict).index(seen.verdict)

    return sorted(failures, key=rank)


def left_behind(before: Sequence[Result], after: Sequence[Result]) -> list[Result]:
    """Of the original's other failures, those that the reduced case does not account for.

    One fault's symptom varies between configurations, so without a signature any failure on that target will do.
    """
    failing, shown = {each.target for each in after}, set(map(Failure.of, after))
    return [
        each
        for each in before
        if (failure := Failure.of(each))
        and (failure not in shown if failure.signature else each.target not in failing)
    ]
