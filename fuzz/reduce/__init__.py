"""Shrinks a failing case while it keeps failing in the same way. docs/reducing.md says how."""

from fuzz.reduce.header import header_for
from fuzz.reduce.search import Reduction, reduce_case
from fuzz.reduce.trials import Budget, Failure, Listener, Memory

__all__ = ["Budget", "Failure", "Listener", "Memory", "Reduction", "header_for", "reduce_case"]
