"""The causes that a run knows, and which of them each of its programs was steered round."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import replace

from fuzz.campaign.reports import Checked
from fuzz.records.summary import Exploration, ProfileEntry, Summary
from fuzz.triage.causes import Cause
from fuzz.triage.sameness import plainly_same
from oracles.verdicts import Verdict


class Knowledge:
    def __init__(self, causes: Sequence[Cause], resumed: Summary | None = None) -> None:
        self.causes = {cause.id: cause for cause in causes}
        first = ProfileEntry(0, 0.0, {cause.id: list(map(str, cause.triggers)) for cause in causes})
        self.profiles = resumed.profiles if resumed else [first]
        self.explored = resumed.explored if resumed else {}
        self._fixed: set[str] = set()
        self._steering = [self._for_steering()] * len(self.profiles)
        self._homes: dict[str, str] = {}  # by the id of a variant

    def home_of(self, cause_id: str) -> Cause:
        return self.causes[self._homes.get(cause_id, cause_id)]

    def learn(self, new: Cause, twin_id: str | None, compared_with: Collection[str]) -> Cause:
        """The cause that it is, or is a variant of. Another worker may have found that since its task began."""
        recent = (each for each in self.causes.values() if each.id not in compared_with and each.study)
        twin_id = twin_id or (new.id if new.id in (*self.causes, *self._homes) else None)
        twin = (
            self.home_of(twin_id) if twin_id else next((each for each in recent if plainly_same(each, new)), None)
        )
        home = twin.widened(new) if twin else new
        self.causes[home.id], self._homes[new.id] = home, home.id
        return home

    def steer_from(self, index: int, seconds: float, changed: Cause) -> None:
        triggers = [] if changed.id in self._fixed else list(map(str, changed.triggers))
        self.profiles.append(ProfileEntry(index, round(seconds, 1), {changed.id: triggers}))
        self._steering.append(self._for_steering())

    def stop_steering(self, index: int, seconds: float, fixed: Cause) -> None:
        self._fixed.add(fixed.id)
        self.steer_from(index, seconds, fixed)

    def steering_at(self, index: int) -> tuple[Cause, ...]:
        return self._steering[self._profile_at(index)]

    def count(self, checked: Checked) -> None:
        profile = self.profiles[self._profile_at(checked.facts.index)]
        profile.programs += 1
        profile.passed += all(each.verdict is Verdict.PASS for each in checked.outcomes)
        for cause_id in checked.facts.explored:
            exploration = self.explored.setdefault(cause_id, Exploration())
            exploration.programs += 1
            exploration.failed += any(each.verdict.is_finding for each in checked.outcomes)

    def _profile_at(self, index: int) -> int:
        return bisect_right(self.profiles, index, key=lambda each: each.start) - 1

    def _for_steering(self) -> tuple[Cause, ...]:
        """Without their studies, which are large and would travel with every task."""
        live = (cause for cause in self.causes.values() if cause.triggers and cause.id not in self._fixed)
        return tuple(replace(cause, study=None) for cause in live)
