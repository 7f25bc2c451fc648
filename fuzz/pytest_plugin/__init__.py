"""Corpus cases and generated programs as pytest tests. `pytest_gradsmith` loads it; docs/pytest.md describes it."""

from fuzz.pytest_plugin.hooks import register

__all__ = ["register"]
