"""Adds a finding to a corpus: reduced, once, and stating all that a replay will see of it."""

import tempfile
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from fuzz.case_files import find_cases, write_whole
from fuzz.checking import Result
from fuzz.checking_files import check_case
from fuzz.digests import digest
from fuzz.reduce import Failure, header_for
from fuzz.reduce.configurations import ranked
from fuzz.reduce.files import FailingFile, reduce_file
from fuzz.reduce.text import AnyCase, with_header
from fuzz.replay.plan import Selection, read_corpus_case, stated_by_target
from fuzz.replay.runner import replay_file
from fuzz.replay.wording import outcome_text
from fuzz.target_cache import TargetCache
from fuzz.targets import registry
from fuzz.targets.base import Target
from fuzz.triage.causes import Cause
from fuzz.triage.known import known_among
from fuzz.triage.recognition import recognize
from oracles.language.case import Case, Header
from oracles.language.casefile import parse_any_case
from oracles.language.errors import InputError
from oracles.language.printer import print_declarations
from oracles.language.reading.lexer import tokenize
from oracles.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Addition:
    file: Path  # in the corpus
    is_new: bool
    failure: Result
    other_failures: int = 0  # met while reducing, and not added


class Corpus:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._cases: dict[Path, AnyCase] = {}
        self._failures: dict[tuple[Path, str], Failure | None] = {}
        for path in find_cases([folder]) if folder.is_dir() else ():
            with suppress(InputError):  # a replay reports it
                case = read_corpus_case(path)
                stated_by_target(case)
                self._cases[path] = case

    def add(
        self, case: AnyCase, targets: Sequence[Target], *, name: str | None, reduce: bool, force: bool
    ) -> Addition:
        """Raises InputError if the case fails on none of the targets."""
        results = check_case(case, targets)
        failures = ranked(result for result in results if result.is_finding)
        if not failures:
            verdicts = ", ".join(f"{result.verdict} on {result.target}" for result in results)
            raise InputError(f"it does not fail ({verdicts}); name its --target or --fault, or just copy it in")
        target = next(each for each in targets if each.name == failures[0].target)
        if not force and (twin := self._twin(case, failures[0], target)):
            return Addition(twin, False, failures[0])

        strays: list[FailingFile] = []
        if reduce:
            reduced = reduce_file(case, targets, on_stray=strays.append).reduced
            text, failures = reduced.text, list(reduced.failures)
            target = next(each for each in targets if each.name == failures[0].target)
        else:
            header = replace(header_for(case.header, failures, target.options), gradient=case.header.gradient)
            text = with_header(case.source or "", header)
        if not force and (twin := self._twin(parse_any_case(text), failures[0], target)):
            return Addition(twin, False, failures[0], len(strays))

        if reduce and isinstance(smaller := parse_any_case(text), Case):
            recognition = recognize(smaller, failures[0], target, [] if force else self._causes(target))
            if recognition.known:
                path_of_twin = next(
                    each.case.path for each in recognition.causes if each.id == recognition.known[0]
                )
                return Addition(Path(path_of_twin or ""), False, failures[0], len(strays))
            if recognition.new and not smaller.header.triggers:
                text = with_header(text, _with_cause(smaller.header, recognition.new[0].case.header))

        content = _settled(text, target)
        path = self._folder / f"{(name or f'{failures[0].verdict}-{digest(text)}').removesuffix('.swift')}.swift"
        if path.exists():
            raise InputError(f"{path} exists already; give --name another name")
        write_whole(path, content)
        self._cases[path] = read_corpus_case(path)
        return Addition(path, True, failures[0], len(strays))

    def _causes(self, target: Target) -> Sequence[Cause]:
        return known_among(self._cases.values(), [target.name], target.options)

    def _twin(self, case: AnyCase, failure: Result, target: Target) -> Path | None:
        """A case that states this failure, and has the same code or crashes the compiler in the same place."""
        alike = [path for path, other in self._cases.items() if _states(other, failure, target)]
        code, seen = _code(case), Failure.of(failure)
        if twin := next((path for path in alike if _code(self._cases[path]) == code), None):
            return twin
        if seen and seen.verdict is Verdict.COMPILER_CRASH and seen.signature:
            return next((path for path in alike if self._failure_of(path, target) == seen), None)
        return None

    def _failure_of(self, path: Path, target: Target) -> Failure | None:
        key = path, target.name
        if key not in self._failures:
            self._failures[key] = None
            with suppress(InputError):
                self._failures[key] = Failure.of(check_case(self._cases[path], [target], confirm=False)[0])
        return self._failures[key]


def note_issue(path: Path, url: str) -> None:
    """For a duplicate's report. Every other byte of the case stays."""
    if url not in (read_corpus_case(path).header.issue or "").split():
        content = path.read_bytes()
        mark = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
        ending = "\r\n" if b"\r\n" in content else "\n"
        write_whole(path, mark + f"// issue: {url}{ending}".encode() + content.removeprefix(mark))


def _with_cause(header: Header, learned: Header) -> Header:
    description = header.description or learned.description
    return replace(header, description=description, triggers=learned.triggers, workaround=learned.workaround)


def _states(case: AnyCase, failure: Result, target: Target) -> bool:
    if target.options.faults:
        return set(target.options.faults) <= set(case.header.faults)
    known = stated_by_target(case).get(target.name)
    return known is not None and known.verdict == failure.verdict


def _code(case: AnyCase) -> object:
    """What is left without comments, layout and points."""
    if isinstance(case, Case):
        return print_declarations(case.program), case.program.entry_function.name
    return [token.value for token in tokenize(case.source) if token.type != "COMMENT"], case.header.entry


def _settled(text: str, target: Target) -> bytes:
    """The text with a line for everything else that a replay would be surprised by."""
    names = registry.resolve([registry.DEFAULT_FAMILY, target.family])
    selection = Selection(names, replace(target.options, faults=()), chosen=True)
    with tempfile.TemporaryDirectory(prefix="gradsmith-") as folder, closing(TargetCache()) as targets:
        draft = Path(folder) / "case.swift"
        draft.write_bytes(text.encode())
        replayed = replay_file(draft, selection, targets, update=True)
        problems = [f"{each.trial.name}: {outcome_text(each)}" for each in replayed.surprises]
        if not any(each.verdict and each.verdict.is_finding for each in replayed.outcomes):
            problems.append("it failed only by chance")
        if replayed.error or problems:
            problem = replayed.error.removeprefix(str(draft)).lstrip(": ") if replayed.error else problems[0]
            raise InputError(f"it is not added, since it would not replay: {problem}")
        return draft.read_bytes()
