"""A base for targets that are Python libraries, and report values and gradients only."""

from fuzz.targets.gradients.target import GradientTarget, Pullback

__all__ = ["GradientTarget", "Pullback"]
