"""Planted faults. Each breaks the compiler as a real one was broken, from outside: no correct pass knows of it."""

from fuzz.compiler.faults import adjoints, allocations, conventions, loop_contexts  # noqa: F401 - they register
from fuzz.compiler.faults.registry import FAULTS, Fault

__all__ = ["FAULTS", "Fault"]
