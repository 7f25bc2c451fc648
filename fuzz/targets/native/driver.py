"""Carrying out the scenarios' steps on one compiled program, in the runner."""

from ctypes import CFUNCTYPE, c_char, c_void_p
from itertools import cycle
from typing import Any, NamedTuple

from fuzz.compiler.exports import export_name
from fuzz.compiler.ir.core import Role
from fuzz.compiler.ir.derivative_types import FORWARD, REVERSE
from fuzz.compiler.ir.types import Type
from fuzz.targets.native.marshal import DRIVER_SITE, Marshal, blank, flatten, tangent_like
from fuzz.targets.native.protocol import Job
from oracles.scenarios import ZERO, Action, Step

_Export = CFUNCTYPE(None, c_void_p, c_void_p, c_void_p, c_void_p)


class _Held(NamedTuple):
    """A linear map, and the results that were returned with it."""

    closure: int
    results: Any


class Driver:
    def __init__(self, marshal: Marshal, library: Any, job: Job) -> None:
        self._marshal = marshal
        self._points = job.points
        self._code = {name: _Export(library[symbol]) for name, (symbol, _) in job.exports.items()}
        self._signatures = {name: signature for name, (_, signature) in job.exports.items()}
        self._held: dict[int, _Held] = {}

    def run(self, step: Step) -> list[float]:
        if step.action is Action.DROP:
            self._marshal.runtime["gs_release"](self._held.pop(step.slot).closure, DRIVER_SITE)
            return []
        if step.action is Action.ORIGINAL:
            return self._evaluate(export_name(Role.ORIGINAL), step)
        mode = FORWARD if step.forward else REVERSE
        if step.action is Action.MAKE:
            return self._evaluate(export_name(mode.derivative), step)
        return self._apply(export_name(mode.linear_map), step)

    def _evaluate(self, export: str, step: Step) -> list[float]:
        signature = self._signatures[export]
        argument_type, result_type = signature.parameters[0].type, signature.results[0].type
        arguments = self._marshal.encode(self._points[step.point], argument_type)
        memory, closure = blank(result_type), bytearray(8)
        if len(signature.results) == 1:
            self._code[export](None, _address(memory), arguments, None)
        else:
            self._code[export](None, _address(memory), _address(closure), arguments)
        self._marshal.destroy(arguments, argument_type)
        results = self._take(memory, result_type)
        if len(signature.results) > 1:
            self._held[step.slot] = _Held(c_void_p.from_buffer(closure).value or 0, results)
        numbers: list[float] = []
        flatten(results, result_type, numbers)
        return numbers

    def _apply(self, export: str, step: Step) -> list[float]:
        signature, runtime = self._signatures[export], self._marshal.runtime
        (callee, seed_slot), result_type = signature.parameters, signature.results[0].type
        is_last_use = step.action is Action.CONSUME
        held = self._held.pop(step.slot) if is_last_use else self._held[step.slot]
        point = self._points[step.point]
        source, target = (point, held.results) if step.forward else (held.results, point)
        seed = tangent_like(source, seed_slot.type, None if step.seed == ZERO else cycle(step.seed))
        memory = blank(result_type)
        if callee.owned and not is_last_use:
            runtime["gs_retain"](held.closure, DRIVER_SITE)
        self._code[export](None, _address(memory), held.closure, self._marshal.encode(seed, seed_slot.type))
        if is_last_use and not callee.owned:
            runtime["gs_release"](held.closure, DRIVER_SITE)
        numbers: list[float] = []
        flatten(self._take(memory, result_type), result_type, numbers, target)
        return numbers

    def _take(self, memory: bytearray, type_: Type) -> Any:
        written = bytes(memory)
        value = self._marshal.decode(written, type_)
        self._marshal.destroy(written, type_)
        return value


def _address(memory: bytearray) -> Any:
    return (c_char * len(memory)).from_buffer(memory)
