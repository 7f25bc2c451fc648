"""What a worker process says about itself, beside the reports of its tasks."""

from dataclasses import dataclass

from fuzz.campaign.reports import Report


@dataclass(frozen=True, slots=True)
class Ready:
    """It has finished its task, if it had one, and its targets would like this many programs at once."""

    batch_size: int


@dataclass(frozen=True, slots=True)
class Failed:
    """Its task raised an exception."""

    message: str
    traceback: str
    bad_input: bool


@dataclass(frozen=True, slots=True)
class MemoryReading:
    """Resident bytes."""

    held: int  # by the worker and its running descendants
    peak: int  # that, and the most that any finished descendant held


Message = Report | Ready | Failed | MemoryReading
