"""Reading the text that `printer` writes, so that a test of a pass can be written as IR."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, v_args

from fuzz.compiler.ir import types as ir
from fuzz.compiler.ir.core import NOTHING, Block, Constant, Forwarder, Function, Instruction, Module, Role, Value
from fuzz.compiler.ir.ops import OPS

_GRAMMAR = r"""
module: function*
function: NAME symbol angled ":" signature "{" many{witness} [captures] many{block} "}"
witness: "witness" string "=" symbol
captures: "captures" NAME "(" list{definition} ")"
block: label [string] "(" list{definition} ")" ":" many{instruction}
instruction: results NAME ["#" NUMBER] [symbol] angled "(" list{operand} ")" targets ["!" NUMBER]
results: (definition ("," definition)* "=")? -> items
targets: ("->" label ("," label)*)? -> items
definition: value ":" type
?operand: value | NUMBER "as" NAME -> constant | "nothing" -> nothing
value: VALUE
label: LABEL
symbol: "@" string
string: ESCAPED_STRING

angled: ("<" type ("," type)* ">")? -> items
?type: NAME -> simple
     | "tracked" "<" type ">" -> tracked
     | "[" type "]" -> array
     | OPAQUE -> opaque
     | ["struct" string angled] "(" list{element} ")" -> aggregate
     | "bundle" "(" list{type} ")" -> bundle
     | "enum" "(" list{type} ")" -> enum
     | "associated" type "{" list{witnessed} "}" -> associated
     | signature
witnessed: string angled ":" type
element: [CONST] type
signature: (FN | LINEAR) [CALLEE_OWNED] ["from" symbol angled] "(" list{slot} ")" "->" "(" list{slot} ")"
slot: [OWNED] [INDIRECT] type

list{item}: (item ("," item)*)? -> items
many{item}: item* -> items

CONST: "const"
FN: "fn"
LINEAR: "linear"
CALLEE_OWNED: "@callee_owned"
OWNED: "@owned"
INDIRECT: "@indirect"
LABEL.2: /bb\d+/
VALUE: /%\w+/
OPAQUE: /\$[^\s,()<>\[\]{}]+/
NUMBER.2: /-?(\d[\d.e+-]*|inf\b)/
NAME: /[a-z_][a-z0-9_]*/
%import common (ESCAPED_STRING, WS)
%ignore WS
"""


def parse_module(text: str) -> Module:
    return _Reader().transform(_parser().parse(text))


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="module", parser="lalr")


@v_args(inline=True)
class _Reader(Transformer[Token, Module]):
    def __init__(self) -> None:
        super().__init__()
        self._values: dict[str, Value] = defaultdict(lambda: Value(ir.UNIT))
        self._blocks: dict[str, Block] = defaultdict(Block)

    def items(self, *items: Any) -> tuple[Any, ...]:
        return items

    witness = captures = element = items

    def module(self, *functions: Function) -> Module:
        return Module({function.name: function for function in functions})

    def function(
        self,
        role: str,
        name: str,
        generics: Sequence[ir.Opaque],
        signature: ir.Signature,
        witnesses: Sequence[tuple[str, str]],
        captures: tuple[str, Sequence[Value]] | None,
        blocks: Sequence[Block],
    ) -> Function:
        self._values.clear()
        self._blocks.clear()
        forwarder, captured = captures or (Forwarder.BORROW, ())
        names = ir.type_names(generics)
        return Function(
            name, signature, Role(role), names, list(blocks), list(captured), Forwarder(forwarder), dict(witnesses)
        )

    def block(
        self, block: Block, hint: str | None, parameters: Sequence[Value], body: Sequence[Instruction]
    ) -> Block:
        block.hint, block.parameters, block.instructions = hint or "", list(parameters), list(body)
        return block

    def instruction(
        self,
        results: Sequence[Value],
        name: str,
        number: str | None,
        symbol: str | None,
        types: tuple[ir.Type, ...],
        operands: Sequence[Value],
        targets: Sequence[Block],
        line: str | None,
    ) -> Instruction:
        return Instruction(
            OPS[name], list(operands), list(results), int(line or 0), int(number or 0), symbol or "", types, targets
        )

    def definition(self, value: Value, type_: ir.Type) -> Value:
        value.type = type_
        return value

    def constant(self, number: str, name: str) -> Value:
        type_ = ir.SIMPLE_TYPES[name]
        return Constant(type_, float(number) if type_.differentiable else int(number))

    def nothing(self) -> Value:
        return NOTHING

    def value(self, name: str) -> Value:
        return self._values[name]

    def label(self, name: str) -> Block:
        return self._blocks[name]

    def symbol(self, name: str) -> str:
        return name

    def string(self, text: str) -> str:
        return str(json.loads(text))

    def simple(self, name: str) -> ir.Type:
        return ir.SIMPLE_TYPES[name]

    def tracked(self, scalar: ir.Type) -> ir.Type:
        return ir.Tracked(scalar)

    def array(self, element: ir.Type) -> ir.Type:
        return ir.Array(element)

    def opaque(self, text: str) -> ir.Type:
        return ir.Opaque(text[1:].removesuffix("'"), text.endswith("'"))

    def aggregate(
        self, name: str | None, arguments: Sequence[ir.Type] | None, elements: Sequence[tuple[str | None, ir.Type]]
    ) -> ir.Type:
        constant = frozenset(position for position, (marker, _) in enumerate(elements) if marker)
        return ir.Tuple([type_ for _, type_ in elements], constant, name or "", arguments or ())

    def bundle(self, functions: Sequence[ir.Type]) -> ir.Type:
        return ir.Bundle(functions)

    def associated(self, subject: ir.Type, table: Sequence[ir.Witnessed]) -> ir.Type:
        return ir.Associated(subject, table)

    def witnessed(self, head: str, generics: tuple[ir.Type, ...], type_: ir.Type) -> ir.Witnessed:
        return ir.Witnessed(head, generics, type_)

    def enum(self, cases: Sequence[ir.Type]) -> ir.Type:
        return ir.Enum(cases)

    def signature(
        self,
        kind: str,
        callee_owned: str | None,
        origin: str | None,
        origin_types: tuple[ir.Type, ...] | None,
        parameters: Sequence[ir.Slot],
        results: Sequence[ir.Slot],
    ) -> ir.Type:
        return ir.Signature(
            parameters,
            results,
            linear=kind == "linear",
            callee_owned=bool(callee_owned),
            origin=ir.Origin(origin, origin_types or ()) if origin else None,
        )

    def slot(self, owned: str | None, indirect: str | None, type_: ir.Type) -> ir.Slot:
        return ir.Slot(type_, bool(owned), bool(indirect))
