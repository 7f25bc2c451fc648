"""Keeps NumPy's libraries to one thread. Our arrays are small, and their idle threads spin."""

# They are read once, when NumPy loads.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
