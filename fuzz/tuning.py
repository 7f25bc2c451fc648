"""Settings of the processes that are ours alone."""

import gc

# Our arrays are small, and the idle threads of NumPy's libraries spin. These are read once, when it loads.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# At the default of 700, the collector walks each program's trees many times over, and every module as it loads.
NEW_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_seldom() -> None:
    gc.set_threshold(NEW_OBJECTS_BETWEEN_COLLECTIONS, 3, 3)
