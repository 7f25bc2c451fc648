"""Differentiates an entry as a person would, with nothing of gradsmith's."""

from dataclasses import dataclass
from functools import cached_property

from fuzz.targets.swift.entry import Entry, Leaf
from oracles.language.spelling import print_type
from oracles.language.types import TupleType

# What `valueWithPullback` takes.
_MOST_ARGUMENTS = 3


@dataclass(frozen=True)
class PlainCall:
    """Inputs and outputs that do not fit `valueWithPullback` are gathered into a struct."""

    entry: Entry

    @cached_property
    def gathers_inputs(self) -> bool:
        return not 1 <= len(self.entry.inputs) <= _MOST_ARGUMENTS

    @cached_property
    def gathers_outputs(self) -> bool:
        return len(self.entry.outputs) != 1

    @property
    def parameters(self) -> str:
        pairs = zip(self.entry.arguments, self.entry.parameters, strict=True)
        return ", ".join(f"_ {name}: {print_type(parameter.type)}" for name, parameter in pairs)

    @property
    def value_type(self) -> str:
        return "ReproOutputs" if self.gathers_outputs else print_type(self.entry.outputs[0].type)

    @property
    def point(self) -> str:
        """The inputs, from the arguments, in the shape of the gradient."""
        expressions = [leaf.expression for leaf in self.entry.inputs]
        return _gathered("ReproInputs", expressions) if self.gathers_inputs else ", ".join(expressions)

    def declarations(self) -> list[str]:
        inputs = [_struct("ReproInputs", self.entry.inputs)] * self.gathers_inputs
        outputs = [_struct("ReproOutputs", self.entry.outputs)] * self.gathers_outputs
        return [*filter(None, [self.entry.declarations]), *inputs, *outputs]

    def original_function(self) -> str:
        body = self._body([leaf.expression for leaf in self.entry.inputs])
        lines = "".join(f"  {line}\n" for line in body)
        return f"@inline(never) private func reproOriginal({self.parameters}) -> {self.value_type} {{\n{lines}}}"

    def derivative_function(self, inline: bool, *, forward: bool = False) -> str:
        """It gives the value and the pullback, or the differential."""
        inputs = self.entry.inputs
        if self.gathers_inputs:
            names, types, given = ["inputs"], ["ReproInputs"], [f"inputs.v{at}" for at in range(len(inputs))]
        else:
            names = given = [f"input{at}" for at in range(len(inputs))]
            types = [print_type(leaf.type) for leaf in inputs]
        typed = ", ".join(f"{name}: {type_}" for name, type_ in zip(names, types, strict=True))
        body = "".join(f"    {line}\n" for line in self._body(given))
        tangents = ", ".join(f"{type_}.TangentVector" for type_ in types)
        name, ends = "differential" if forward else "pullback", (f"{self.value_type}.TangentVector", tangents)
        taken, given_back = ends[::-1] if forward else ends
        return (
            f"@inline({'__always' if inline else 'never'}) private func reproDerivative({self.parameters})\n"
            f"  -> (value: {self.value_type}, {name}: ({taken}) -> ({given_back})) {{\n"
            f"  _Differentiation.valueWith{name.title()}(at: {self.point}) {{ ({typed}) -> {self.value_type} in\n"
            f"{body}  }}\n}}"
        )

    def _body(self, inputs: list[str]) -> list[str]:
        entry = self.entry
        result = entry.program.entry_function.result
        if not (self.gathers_outputs or isinstance(result, TupleType) or any(p.inout for p in entry.parameters)):
            return [f"return {entry.call(entry.substituted(inputs))}"]
        outputs = [leaf.expression for leaf in entry.outputs]
        value = _gathered("ReproOutputs", outputs) if self.gathers_outputs else outputs[0]
        return [*entry.statements(inputs), f"return {value}"]


def compiled_call(entry: Entry) -> str:
    """Swift that makes the compiler build a gradient of the entry at any point. It is never run."""
    call = PlainCall(entry)
    seed = f"{call.value_type}.TangentVector"
    parameters = ", ".join(filter(None, (call.parameters, f"_ seed: {seed}")))
    gradient = (
        f"private func reproGradient({parameters}) -> Any {{\n"
        f"  reproDerivative({', '.join(entry.arguments)}).pullback(seed)\n}}\n"
        "public func reproKeep() -> Any { reproGradient }"
    )
    return "\n".join(
        ("import _Differentiation", *call.declarations(), call.derivative_function(inline=True), gradient, "")
    )


def _struct(name: str, leaves: list[Leaf]) -> str:
    fields = "".join(f"  var v{at}: {print_type(leaf.type)}\n" for at, leaf in enumerate(leaves))
    return f"private struct {name}: Differentiable {{\n{fields}}}"


def _gathered(name: str, expressions: list[str]) -> str:
    return f"{name}({', '.join(f'v{at}: {expression}' for at, expression in enumerate(expressions))})"
