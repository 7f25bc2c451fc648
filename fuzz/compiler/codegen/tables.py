"""The constant data of a module: layouts, and the witness tables of generic functions.

An *instance* is a function with concrete type arguments. It is an immortal closure with no captures:

    { itself, -1, code, layout of the captures, table... }

A function's first argument is its instance, or a heap closure whose first word points to it. A generic function
is compiled once. What it needs to know of its type arguments (sizes, layouts, the witnesses of requirements, the
instances of its generic callees) it reads from that table, which is filled here for each instance.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fuzz.compiler.errors import UnsupportedError
from fuzz.compiler.ir.core import Module, Role
from fuzz.compiler.ir.layout import WORD, layout_of, size_of
from fuzz.compiler.ir.types import Tuple, Type, head, substitute

CODE_OFFSET = 2 * WORD
TABLE_OFFSET = 4 * WORD
# Only a function that calls itself at ever larger types needs more instances of it than this.
MAX_INSTANCES_OF_A_FUNCTION = 200
MAX_TYPE_ARGUMENT_LENGTH = 100_000
_UNQUOTABLE = re.compile(r"[^ !#-\[\]-~]")  # all but printable ASCII, less the quote and the backslash


class Request(NamedTuple):
    """The size or the layout of one type, or the instance of a function at these types."""

    kind: str
    types: tuple[Type, ...]
    function: str = ""


class Tables:
    def __init__(self, module: Module) -> None:
        self._module = module
        self.symbols = {
            name: f'@"{_UNQUOTABLE.sub("_", name)}.{number}"' for number, name in enumerate(module.functions)
        }
        self._requests: dict[str, dict[Request, int]] = {name: {} for name in module.functions}
        self._rooms: dict[tuple[str, Type], str] = {}
        self._layouts: dict[str, str] = {}
        self._instances: dict[tuple[str, tuple[Type, ...]], str] = {}
        self._instance_counts = dict.fromkeys(module.functions, 0)
        self._unwritten: list[tuple[str, tuple[Type, ...]]] = []

    def offset(self, function: str, request: Request) -> int:
        """Where, in each instance of the function, the answer will stand."""
        requests = self._requests[function]
        return TABLE_OFFSET + WORD * requests.setdefault(request, len(requests))

    def room(self, function: str, type_: Type) -> str:
        """The name of an LLVM type that holds a value of this type in every instance of the function."""
        return self._rooms.setdefault((function, type_), f"%room{len(self._rooms)}")

    def answer(self, request: Request) -> str:
        """The LLVM constant for a request about concrete types."""
        if request.kind == "size":
            return str(size_of(request.types[0]))
        if request.kind == "layout":
            return self._layouts.setdefault(layout_of(request.types[0]), f"@layout{len(self._layouts)}")
        return self._instance(request.function, request.types)

    def _instance(self, name: str, types: tuple[Type, ...]) -> str:
        function = self._module.functions[name]
        if function.role is Role.REQUIREMENT:
            conforming, types = head(types[0])
            name = function.witnesses[conforming]
        if (name, types) not in self._instances:
            self._instance_counts[name] += 1
            too_long = any(len(each.text) > MAX_TYPE_ARGUMENT_LENGTH for each in types)
            if too_long or self._instance_counts[name] > MAX_INSTANCES_OF_A_FUNCTION:
                raise UnsupportedError("a generic function calls itself at ever larger types")
            self._instances[name, types] = f"@instance{len(self._instances)}"
            self._unwritten.append((name, types))
        return self._instances[name, types]

    def definitions(self) -> list[str]:
        """To be called once all the functions are written, and so have made their requests."""
        lines = []
        while self._unwritten:
            lines.append(self._define_instance(*self._unwritten.pop()))
        for codes, symbol in self._layouts.items():
            text = f"[{len(codes)} x i8]"
            fields = f'i64 {WORD * len(codes)}, {text} c"{codes}"'
            lines.append(f"{symbol} = private constant {{i64, {text}}} {{{fields}}}")
        return [*lines, *self._define_rooms()]

    def _define_rooms(self) -> Iterator[str]:
        bindings = defaultdict(list)
        for name, types in self._instances:
            bindings[name].append(self._module.functions[name].bindings(types))
        for (name, type_), symbol in self._rooms.items():
            size = max((size_of(substitute(type_, each)) for each in bindings[name]), default=0)
            yield f"{symbol} = type [{size} x i8]"

    def _define_instance(self, name: str, types: tuple[Type, ...]) -> str:
        function, symbol = self._module.functions[name], self._instances[name, types]
        bindings = function.bindings(types)
        captures = Request("layout", (Tuple([each.type for each in function.captures]),))
        fields = [("ptr", symbol), ("i64", "-1"), ("ptr", self.symbols[name])]
        for request in (captures, *self._requests[name]):
            concrete = request._replace(types=tuple([substitute(each, bindings) for each in request.types]))
            fields.append(("i64" if request.kind == "size" else "ptr", self.answer(concrete)))
        shape = ", ".join([llvm for llvm, _ in fields])
        return f"{symbol} = private constant {{{shape}}} {{{', '.join(map(' '.join, fields))}}}"
