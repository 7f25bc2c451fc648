"""How large a case may be."""

import sys

MAX_FILE_CHARACTERS = 2_000_000  # some 50,000 statements
MAX_BRACKETS = 256  # brackets and braces inside one another; swiftc has the same limit
MAX_DEPTH = 2_000  # levels of the typed tree; each operator of a chain, and each `else if`, is one
_FRAMES_PER_LEVEL = 20  # ample for any of our recursive walkers


def allow_deep_trees() -> None:
    """Let recursive code walk any tree within the limits. Reading a case calls this; so must a worker process."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_DEPTH * _FRAMES_PER_LEVEL))
