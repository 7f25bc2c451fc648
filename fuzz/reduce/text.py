"""Reduces a file as text, through C-Vise, where the typed tree cannot be used."""

import time
from collections.abc import Callable
from dataclasses import replace

from fuzz.checking import Result
from fuzz.checking_files import check_case
from fuzz.reduce.cvise import run_cvise
from fuzz.reduce.trials import MAX_STRAYS, Budget, Failure
from fuzz.targets.base import Target
from oracles.language.case import Case, ForeignCase, Header
from oracles.language.casefile import format_header, parse_any_case
from oracles.language.errors import InputError
from oracles.language.reading.header import read_comments
from oracles.language.reading.lexer import tokenize

AnyCase = Case | ForeignCase


def with_header(source: str, header: Header) -> str:
    """The code under these comments. Its own `// entry:` and `// at:` lines stay; its other statements go."""
    tokens = list(tokenize(source))
    comments = read_comments(tokens)
    lines = dict(enumerate(source.split("\n"), start=1))
    first_code = next((token.line or 1 for token in tokens if token.type != "COMMENT"), 1)
    keyed = {token.line for each in comments.tokens.values() for token in each}
    opening = {token.line for token in tokens if token.value.startswith("//") and (token.line or 1) < first_code}
    code = "\n".join(line for number, line in lines.items() if number not in keyed and number not in opening)
    return (
        format_header(
            replace(header, entry=comments.header.entry), comments.values["at"], *comments.values["storage"]
        )
        + code.strip("\n")
        + "\n"
    )


def _unclosed(text: str) -> list[int]:
    return [text.count(opening) - text.count(closing) for opening, closing in ("{}", "()", "[]")]


class TextSearch:
    """The test that C-Vise is given, and the shortest case that has passed it."""

    def __init__(
        self,
        case: AnyCase,
        failure: Result,
        target: Target,
        on_smaller: Callable[[AnyCase, Result], None],
        on_stray: Callable[[AnyCase, Result], None],
    ) -> None:
        self.best, self.result = case, failure
        self.count = 0
        self._goal, self._target = Failure.of(failure), target
        self._on_smaller, self._on_stray = on_smaller, on_stray
        self._strays: set[Failure] = set()
        self._start = with_header(case.source or "", Header())
        self._length = len(self._start)

    def run(self, budget: Budget, is_done: Callable[[], bool] = lambda: False) -> bool:
        """Returns whether it ended within the budget."""
        deadline = time.monotonic() + budget.seconds

        def exhausted() -> bool:
            return self.count >= budget.candidates or time.monotonic() >= deadline

        run_cvise(self._start, self._is_interesting, lambda: exhausted() or is_done())
        return not exhausted()

    def _is_interesting(self, text: str) -> bool:
        if text == self._start:
            return True
        # No such text compiles, and swiftc can take many seconds to say so.
        if _unclosed(text) != _unclosed(self._start):
            return False
        self.count += 1
        try:
            case = parse_any_case(text)
            [result] = check_case(case, [self._target], confirm=False)
            failure = Failure.of(result)
            if failure is None or not (failure == self._goal or self._is_new_stray(failure)):
                return False
            [result] = check_case(case, [self._target])
        except InputError:
            return False
        if Failure.of(result) != failure:
            return False
        if failure != self._goal:
            self._strays.add(failure)
            self._on_stray(case, result)
        elif len(text) < self._length:
            self.best, self.result, self._length = case, result, len(text)
            self._on_smaller(case, result)
        return failure == self._goal

    def _is_new_stray(self, failure: Failure) -> bool:
        """A cut of text can make a program invalid, or make it trap or loop for ever. What follows is no news."""
        is_fair = failure.specific_to_differentiation and not failure.after_errors
        return is_fair and failure not in self._strays and len(self._strays) < MAX_STRAYS
