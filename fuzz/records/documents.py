"""Reads a stored JSON document into the type that describes it."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from oracles.language.errors import InputError

Record = TypeVar("Record")

_REMEDY = "restore it, or remove its folder"


def read_document(path: Path, shape: TypeAdapter[Record], arrange: Callable[[Any], Any] = dict) -> Record:
    """Keys that the type lacks are ignored."""
    try:
        return shape.validate_python(arrange(json.loads(path.read_bytes())))
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}); {_REMEDY}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{path}: it is damaged at {place} ({first['msg']}); {_REMEDY}") from None
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path}: it is damaged ({error}); {_REMEDY}") from None
