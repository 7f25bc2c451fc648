"""Python values to and from the memory of compiled code. All of it runs in the runner."""

import os
import struct
from collections.abc import Iterator, Sequence
from ctypes import CFUNCTYPE, c_double, c_int32, c_int64, c_void_p, memmove, string_at
from typing import Any

from fuzz.compiler.ir.layout import ARRAY_HEADER, WORD, layout_of, size_of
from fuzz.compiler.ir.types import F32, F64, Array, Tracked, Tuple, Type

# The result and parameter types of the runtime's functions that a driver needs.
RUNTIME_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "gs_start": (None, c_void_p, c_int64),
    "gs_checkpoint": (None, c_int32),
    "gs_retain": (None, c_void_p, c_int32),
    "gs_release": (None, c_void_p, c_int32),
    "gs_release_all": (None, c_void_p, c_void_p, c_int32),
    "gs_track": (c_void_p, c_double, c_void_p, c_int32),
    "gs_tracked_value": (c_double, c_void_p, c_int32),
    "gs_array": (c_void_p, c_void_p, c_int64, c_void_p, c_int32),
    "gs_count": (c_int64, c_void_p, c_int32),
}
DRIVER_SITE = 0
_LARGEST_ARRAY = 2**31 - 1  # in bytes, which is what `string_at` can read

_DOUBLE, _FLOAT, _WORD = struct.Struct("d"), struct.Struct("f4x"), struct.Struct("q")


class Marshal:
    def __init__(self, library: Any) -> None:
        self.runtime = {name: CFUNCTYPE(*types)(library[name]) for name, types in RUNTIME_FUNCTIONS.items()}
        self._layouts: dict[Type, bytes] = {}  # kept for good, since arrays point to them

    def _layout(self, type_: Type) -> bytes:
        if type_ not in self._layouts:
            self._layouts[type_] = _WORD.pack(size_of(type_)) + layout_of(type_).encode()
        return self._layouts[type_]

    def destroy(self, memory: bytes, type_: Type) -> None:
        if not type_.trivial:
            self.runtime["gs_release_all"](memory, self._layout(type_), DRIVER_SITE)

    def encode(self, value: Any, type_: Type) -> bytes:
        if isinstance(type_, Tuple):
            return b"".join([self.encode(*each) for each in zip(value, type_.elements, strict=True)])
        if isinstance(type_, Array):
            return _WORD.pack(self._array(value, type_.element) if value else 0)
        if isinstance(type_, Tracked):
            number = _FLOAT.unpack(_FLOAT.pack(value))[0] if type_.scalar == F32 else value
            return _WORD.pack(self.runtime["gs_track"](number, None, DRIVER_SITE))
        return (_DOUBLE if type_ == F64 else _FLOAT if type_ == F32 else _WORD).pack(value)

    def _array(self, values: Sequence[Any], element: Type) -> int:
        contents = b"".join([self.encode(each, element) for each in values])
        array: int = self.runtime["gs_array"](self._layout(element), len(values), None, DRIVER_SITE)
        memmove(array + ARRAY_HEADER, contents, len(contents))
        return array

    def decode(self, memory: bytes, type_: Type, offset: int = 0) -> Any:
        if isinstance(type_, Tuple):
            elements = []
            for element in type_.elements:
                elements.append(self.decode(memory, element, offset))
                offset += size_of(element)
            return elements
        if not type_.differentiable:
            return None
        if type_.trivial:
            return (_DOUBLE if type_ == F64 else _FLOAT).unpack_from(memory, offset)[0]
        (address,) = _WORD.unpack_from(memory, offset)
        if not isinstance(type_, Array):
            return self.runtime["gs_tracked_value"](address, DRIVER_SITE)
        count, stride = self.runtime["gs_count"](address, DRIVER_SITE), size_of(type_.element)
        if not 0 <= count * stride <= _LARGEST_ARRAY:
            os.abort()  # as a caller would crash that read so damaged a result
        contents = string_at(address + ARRAY_HEADER, count * stride) if count else b""
        return [self.decode(contents, type_.element, index * stride) for index in range(count)]


def blank(type_: Type) -> bytearray:
    """Memory for a result, filled with NaNs so that one that is never written cannot look right."""
    return bytearray(b"\xfb\xff\xff\xff" * (max(size_of(type_), WORD) // 4))


def flatten(value: Any, type_: Type, out: list[float], primal: Any = None) -> None:
    """Append the differentiable numbers. With its `primal`, an empty array's tangent is spelled out as zeros."""
    if not type_.differentiable:
        return
    if isinstance(type_, Tuple):
        for position, element in enumerate(type_.elements):
            if position not in type_.constant:
                flatten(value and value[position], element, out, primal and primal[position])
    elif isinstance(type_, Array):
        for index in range(len(value or primal or ())):
            partner = primal[index] if primal and index < len(primal) else None
            flatten(value[index] if value else None, type_.element, out, partner)
    else:
        out.append(0.0 if value is None else value)


def tangent_like(primal: Any, type_: Type, numbers: Iterator[float] | None) -> Any:
    """A value of a tangent type in the shape of the primal, from the numbers; without them, the type's own zero."""
    if isinstance(type_, Tuple):
        return [tangent_like(primal[i], element, numbers) for i, element in enumerate(type_.elements)]
    if isinstance(type_, Array):
        is_zero = numbers is None or not type_.differentiable
        return [] if is_zero else [tangent_like(each, type_.element, numbers) for each in primal]
    return next(numbers) if numbers else 0.0
