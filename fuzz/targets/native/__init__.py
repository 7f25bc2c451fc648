"""The built-in compiler as a target. This file stays empty, so that the runner starts without NumPy."""
