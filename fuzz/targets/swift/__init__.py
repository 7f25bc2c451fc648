"""The real Swift compiler as a target. docs/swift.md describes it."""

from fuzz.targets.swift.target import SwiftTarget

__all__ = ["SwiftTarget"]
