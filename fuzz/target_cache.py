"""Keeps targets open from one check to the next, for callers that are handed one case at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from fuzz.targets.base import Target, TargetOptions
from fuzz.targets.registry import open_targets
from oracles.language.errors import InputError


class TargetCache:
    def __init__(self) -> None:
        self._open: dict[tuple[str, TargetOptions], tuple[Target, ExitStack]] = {}

    @contextmanager
    def using(self, name: str, options: TargetOptions, *, keep: bool = True) -> Iterator[Target]:
        """The target with this full name. A check that breaks off may leave it in any state, so that closes it."""
        key = name, options
        if key not in self._open:
            closer = ExitStack()
            [target] = closer.enter_context(open_targets([name], options))
            self._open[key] = target, closer
        try:
            yield self._open[key][0]
        except BaseException as error:
            keep = keep and isinstance(error, InputError)
            raise
        finally:
            if not keep:
                self._open.pop(key)[1].close()

    def close(self) -> None:
        while self._open:
            _, (_, closer) = self._open.popitem()
            closer.close()
