"""What a run starts from: the known faults, and what earlier runs left in its folder."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

from fuzz.campaign.compilers import Compilers
from fuzz.campaign.filing import setting_of
from fuzz.campaign.revisiting import Recheck, Revisit
from fuzz.campaign.settings import Settings
from fuzz.case_files import CASE, MARKER, WIDENED, locate
from fuzz.checking import Confirmation
from fuzz.digests import digest
from fuzz.records.findings import SavedFinding, read_findings
from fuzz.records.layout import Shelf, check_format
from fuzz.records.runs import Bookmark, SavedRun, fixed_ids, read_runs
from fuzz.records.summary import Stop, Summary
from fuzz.triage.causes import Cause
from fuzz.triage.discovery import MOST_STATEMENTS_STUDIED
from fuzz.triage.known import known_among
from oracles.language.casefile import format_case, read_any_case
from oracles.language.walk import count_statements

_BROKEN_OFF = (Stop.UNFINISHED, Stop.INTERRUPTED, Stop.ERRORS)


@dataclass(frozen=True, slots=True)
class Inheritance:
    bookmark: Bookmark
    causes: tuple[Cause, ...]  # the known ones, and the folder's own
    known_ids: frozenset[str]
    resumed: Summary | None = None  # of the run that this one goes on with
    saved: dict[str, SavedFinding] = field(default_factory=dict)  # by id: the folder's, from these compilers
    leftovers: tuple[SavedFinding, ...] = ()  # those that are yet to be confirmed or reduced
    once_fixed: frozenset[str] = frozenset()

    def errands(self, *, explains: bool) -> list[Recheck | Revisit]:
        """The cases to run again, the most urgent first."""
        revisits: dict[Shelf, list[Revisit]] = {shelf: [] for shelf in Shelf}
        for each in self.leftovers:
            record = each.record
            revisits[each.shelf].append(
                Revisit(each.id, each.text, str(each.file), record.target, record.origin, not explains)
            )
        rechecks = (
            Recheck(cause)
            for cause in self.causes
            if cause.triggers or count_statements(cause.case.program) <= MOST_STATEMENTS_STUDIED
        )
        return [*revisits[Shelf.UNCONFIRMED], *rechecks, *revisits[Shelf.FINDINGS]]


def inherit(settings: Settings, compilers: Compilers) -> Inheritance:
    """Triage of given files answers for those files alone, so it takes nothing from the folder."""
    bookmark = _first_bookmark(settings, compilers)
    known = {cause.id: cause for cause in settings.known.causes}
    if settings.files:
        return Inheritance(bookmark, tuple(known.values()), frozenset(known))

    runs = read_runs(settings.out)
    resumed = _run_to_resume(runs, settings, bookmark)
    bookmark = resumed.bookmark if resumed else bookmark
    ours = {setting_of(target, settings.options) for target in settings.targets}
    saved = {each.id: each for each in read_findings(settings.out, *Shelf) if each.record.setting in ours}
    # The folder may be among the known ones, but what a run has found is not known to it when it resumes.
    found_by_it = {name for name, each in saved.items() if each.record.run == bookmark.name}
    known = {name: cause for name, cause in known.items() if name not in found_by_it}
    explained = saved.keys() if settings.reduce else found_by_it if known else ()
    leftovers = {name: each for name, each in saved.items() if _is_left_over(each, name in explained)}
    causes = {each.id: each for each in (*_widened(known, settings), *_own_causes(saved, settings))}
    return Inheritance(
        bookmark,
        tuple(cause for cause in causes.values() if cause.id not in leftovers),
        frozenset(known),
        resumed.summary if resumed else None,
        saved,
        tuple(sorted(leftovers.values(), key=lambda each: each.record.statements or 0)),
        frozenset(fixed_ids([*runs, *_known_runs(settings.known.places)])),
    )


def _first_bookmark(settings: Settings, compilers: Compilers) -> Bookmark:
    code = version("gradsmith"), sorted(compilers.builds.items()), settings.options.setting("")
    programs = sorted(settings.profile.features), astuple(settings.shard), settings.known.places, settings.files
    around = [format_case(settings.profile.around)] if settings.profile.around else []
    return Bookmark(digest(code, programs, settings.reduce, *around), digest(settings.programs, settings.seconds))


def _run_to_resume(runs: Sequence[SavedRun], settings: Settings, fresh: Bookmark) -> SavedRun | None:
    """A seed names its programs, so none of them is checked twice. Without one, a finished run is history."""
    alike = [run for run in reversed(runs) if run.bookmark.identity == fresh.identity]
    if settings.seed_is_random:
        latest = next((run for run in alike if run.bookmark.length == fresh.length), None)
        return latest if latest and latest.summary.stopped in _BROKEN_OFF else None
    seeded = (run for run in alike if run.summary.seed == settings.seed)
    return next((run for run in seeded if run.bookmark.next_index <= (settings.programs or float("inf"))), None)


def _is_left_over(saved: SavedFinding, would_be_explained: bool) -> bool:
    can_be_explained = would_be_explained and saved.record.confirmation != Confirmation.IN_BATCH
    return saved.is_provisional and (can_be_explained or saved.shelf is Shelf.UNCONFIRMED)


def _widened(known: dict[str, Cause], settings: Settings) -> list[Cause]:
    """The known causes, with the triggers that earlier runs in this folder have learned for them."""
    copies = map(read_any_case, sorted((settings.out / WIDENED).glob(f"*/{CASE}")))
    learned = {each.id: each for each in known_among(copies, settings.targets, settings.options)}
    return [cause.widened(learned[cause.id]) if cause.id in learned else cause for cause in known.values()]


def _own_causes(saved: dict[str, SavedFinding], settings: Settings) -> Iterator[Cause]:
    """Their symptoms and studies are found afresh when they are needed, so that a fixed one explains nothing."""
    for finding in saved.values() if settings.reduce else ():
        if cause := finding.cause():
            yield replace(cause, symptoms=frozenset(), study=None)


def _known_runs(places: Sequence[str]) -> Iterator[SavedRun]:
    for folder in map(locate, places):
        if Path(folder, MARKER).is_file():
            check_format(folder)
            yield from read_runs(folder)
