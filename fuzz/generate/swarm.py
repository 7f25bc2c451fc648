"""Swarm selection: each program uses a random part of the features, so that the rest occur more densely."""

from fuzz.generate.choices import Choices
from fuzz.generate.weights import FEATURE_PERCENT

# The generator uses a feature only together with these. Each comes before its dependants in FEATURE_PERCENT.
PREREQUISITES = {
    "recursion": ("call", "if", "early-return"),
    "no-derivative-field": ("struct",),
    "method": ("struct", "call"),
    "mutating": ("method",),
    "array-append": ("array",),
    "array-concatenate": ("array",),
    "array-write": ("array",),
    "inout": ("call",),
    "generic": ("call",),
    "generic-struct": ("generic", "struct"),
    "protocol": ("generic",),
    "function-value": ("call",),
    "closure": ("function-value",),
    "throws": ("call",),
    "nested-function": ("closure",),
    "custom-derivative": ("call",),
    "switch": ("if",),
    "accessor": ("struct",),
    "class": ("struct",),
    "array-function": ("array", "function-value"),
    "nested-array": ("array",),
    "throwing-value": ("throws", "closure"),
}


def select_features(choices: Choices, allowed: frozenset[str]) -> frozenset[str]:
    selected: set[str] = set()
    for feature, percent in FEATURE_PERCENT.items():
        usable = feature in allowed and selected.issuperset(PREREQUISITES.get(feature, ()))
        if usable and choices.chance(percent):
            selected.add(feature)
    return frozenset(selected)
