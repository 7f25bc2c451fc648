"""The generator of random differentiable programs. docs/generator.md describes it."""

from fuzz.generate.entry import generate_case

__all__ = ["generate_case"]
