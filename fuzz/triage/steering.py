"""Which known triggers a generated program avoids."""

from collections.abc import Sequence
from random import Random

from fuzz.triage.causes import Cause

# So many programs ignore some triggers. A trigger may be too wide, may hide a narrower fault, or may be of a fault
# that has been fixed. Most of these programs hold none of those that they ignore, and pass.
EXPLORING_SHARE = 0.1


def ignored_by(seed: int, index: int, causes: Sequence[Cause]) -> list[Cause]:
    """Those that program `index` does not avoid. One that explores ignores each with even odds."""
    if Random(f"steering {seed}:{index}").random() >= EXPLORING_SHARE:
        return []
    return [cause for cause in causes if Random(f"steering {seed}:{index}:{cause.id}").random() < 0.5]
