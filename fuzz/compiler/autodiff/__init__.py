"""Derivative functions and their linear maps."""
