"""Python's cycle collector, in the processes that are ours alone."""

import gc

# At the default of 700 it walks each program's trees many times over, and every module as it loads.
NEW_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_seldom() -> None:
    gc.set_threshold(NEW_OBJECTS_BETWEEN_COLLECTIONS, 3, 3)
