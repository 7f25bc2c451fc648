"""Rewrites a case's `// expect:` lines to what was seen. Every other byte of the file stays."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lark import Token

from fuzz.case_files import write_whole
from fuzz.replay.plan import stated_by_target
from fuzz.replay.trials import Outcome
from fuzz.targets.registry import family_of, resolve
from oracles.language.case import Case, ForeignCase, Header, KnownFault
from oracles.language.casefile import format_header, read_any_case
from oracles.language.errors import InputError
from oracles.language.reading.header import read_comments
from oracles.language.reading.lexer import tokenize
from oracles.verdicts import Verdict

_BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")


def can_record(outcome: Outcome) -> bool:
    """What says nothing of the compiler never replaces a line."""
    return not outcome.trial.fault and outcome.result is not None and outcome.verdict is not Verdict.INCONCLUSIVE


def update_case(case: Case | ForeignCase, outcomes: Iterable[Outcome]) -> bool:
    """Returns whether the file changed."""
    seen = {
        outcome.trial.target: KnownFault(outcome.trial.target, outcome.result.verdict, outcome.result.version)
        for outcome in filter(can_record, outcomes)
        if outcome.result and (outcome.trial.stated or outcome.verdict is not Verdict.UNSUPPORTED)
    }
    path = Path(case.path or "")
    if read_any_case(path).source != case.source:
        raise InputError(f"{path}: it changed while it was being replayed; run the command again")
    before = path.read_bytes().decode()
    after = _restated(before, case, seen)
    if after != before:
        write_whole(path, after.encode())
    return after != before


def _restated(text: str, case: Case | ForeignCase, seen: Mapping[str, KnownFault]) -> str:
    bom = _BOM if text.startswith(_BOM) else ""
    lines = _LINE.findall(text.removeprefix(bom))
    newline = found[0] if (found := _LINE_END.search(text)) else "\n"
    tokens = list(tokenize(_LINE_END.sub("\n", text.removeprefix(bom))))
    keyed = read_comments(tokens).tokens
    stated = stated_by_target(case)

    for known, token in zip(case.header.expect, keyed["expect"], strict=True):
        now = [seen.get(name, replace(known, target=name)) for name, each in stated.items() if _same(each, known)]
        if any(each.target in seen for each in now):
            number = (token.line or 1) - 1
            lines[number] = _rewritten(lines[number], token, known, now, case.header.expect, newline)

    if added := [each for name, each in seen.items() if name not in stated and each.verdict != Verdict.PASS]:
        new_lines = "".join(f"// expect: {_spelled(each)}{newline}" for each in added)
        anchors = keyed["expect"] or [*keyed["entry"], *keyed["at"], *keyed["gradient"]]
        if anchors:
            number = max(token.line or 1 for token in anchors) - 1
            unended = lines[number] and not _LINE_END.match(lines[number][-1])
            lines[number] += (newline if unended else "") + new_lines
        else:
            code = next(token for token in tokens if token.type != "COMMENT")
            number, column = (code.line or 1) - 1, (code.column or 1) - 1
            cut = column if lines[number][:column].strip() else 0  # it may follow the end of a block comment
            lines[number] = lines[number][:cut] + new_lines + lines[number][cut:]
    return bom + "".join(lines)


def _same(one: KnownFault, other: KnownFault) -> bool:
    return one.target == other.target


def _rewritten(
    line: str, token: Token, known: KnownFault, now: list[KnownFault], all_lines: Sequence[KnownFault], newline: str
) -> str:
    """The line that stated `known`, as none, one or several lines. `token` is the text after its colon."""
    start = (token.column or 1) - 1
    opening, closing = line[:start], line[start + len(token) :]
    if len({(each.verdict, each.seen_on) for each in now}) == 1 and resolve([known.target]) == _targets(now):
        now = [replace(now[0], target=known.target)]
    holds_more = closing.strip() or not opening.lstrip().startswith("//")
    if not holds_more and known.verdict != Verdict.PASS:
        now = [each for each in now if not _goes_without_saying(each, known, all_lines)]
    if not now:
        return ""
    return opening + f"{newline}// expect: ".join(map(_spelled, now)) + closing


def _targets(expectations: Iterable[KnownFault]) -> tuple[str, ...]:
    return tuple(each.target for each in expectations)


def _goes_without_saying(now: KnownFault, known: KnownFault, all_lines: Sequence[KnownFault]) -> bool:
    """A `pass` is still needed to name an unusual configuration, or to override a line for the whole family."""
    family = family_of(now.target)
    overrides = known.target != family and family in _targets(all_lines)
    return now.verdict == Verdict.PASS and not overrides and now.target in (family, *resolve([family]))


def _spelled(known: KnownFault) -> str:
    return format_header(Header(expect=(known,)), ()).partition(":")[2].strip()
