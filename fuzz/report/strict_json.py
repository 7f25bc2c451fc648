"""JSON that every parser takes."""

import json
import math
from collections.abc import Mapping


def to_json(document: Mapping[str, object]) -> str:
    """JSON has no NaN or infinity, so a number that is not finite becomes null."""
    return json.dumps(_finite(document), indent=2, allow_nan=False)


def _finite(value: object) -> object:
    match value:
        case float():
            return value if math.isfinite(value) else None
        case Mapping():
            return {key: _finite(each) for key, each in value.items()}
        case list() | tuple():
            return [_finite(each) for each in value]
    return value
