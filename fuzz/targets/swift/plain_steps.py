"""One scenario of the plan as plain Swift statements, for a reproducer."""

from collections.abc import Iterator, Sequence

from fuzz.targets.swift.entry import Entry, Leaf
from fuzz.targets.swift.jobs import scenarios
from fuzz.targets.swift.plain_calls import PlainCall
from oracles.language.spelling import labelled, print_name, print_type
from oracles.language.types import REALS, ArrayType, ScalarType, StructType, Type
from oracles.scenarios import ZERO, Action, Contract, Step


class PlainScenario:
    """The scenario in which a step lies. That step's point is in arg0, arg1 and so on."""

    def __init__(self, entry: Entry, points: Sequence[Sequence[str]], index: int, contract: Contract) -> None:
        self._entry, self._points, self._call = entry, points, PlainCall(entry)
        for steps in scenarios(len(points), contract):
            if index < len(steps):
                break
            index -= len(steps)
        self._steps, self._position, self.step = steps, index, steps[index]

    def functions(self) -> list[str]:
        if self.step.action is Action.ORIGINAL:
            return [*self._call.declarations(), self._call.original_function()]
        # As in the driver, the optimizer sees a consuming call together with the making of its pullback.
        return [
            *self._call.declarations(),
            self._call.derivative_function(self._steps[-1].action is Action.CONSUME, forward=self.step.forward),
        ]

    def whole(self) -> list[str]:
        return list(self._statements(self._steps, kept=None))

    def up_to_the_step(self) -> list[str]:
        """The last statement is that step."""
        return list(self._statements(self._steps[: self._position + 1], kept=self._position))

    def numbers(self) -> tuple[str, bool]:
        """The step's output as a [Double], and whether that takes `reproNumbers`."""
        is_tangent = self.step.action in (Action.CALL, Action.CONSUME)
        is_gradient = is_tangent and not self.step.forward
        leaves = self._entry.inputs if is_gradient else self._entry.outputs
        gathered = self._call.gathers_inputs if is_gradient else self._call.gathers_outputs
        whole = f"{self._made(self.step.slot)}.value" if self.step.action is Action.MAKE else "output"
        if all(leaf.type in REALS for leaf in leaves):
            parts = (
                [f"{whole}.{'v' * gathered}{at}" for at in range(len(leaves))]
                if gathered or leaves[1:]
                else [whole]
            )
            return f"[{', '.join(f'Double({part})' for part in parts)}]", False
        if is_gradient:
            return f"reproNumbers(({self._call.point}), output).map {{ $0.slope }}", True
        if is_tangent:
            return f"reproNumbers({self._made(self.step.slot)}.value, output).map {{ $0.slope }}", True
        return f"reproNumbers({whole}).map {{ $0.value }}", True

    def pullback_call(self, step: Step) -> str:
        made = self._made(step.slot)
        if step.forward:
            gathered = "ReproInputs" * self._call.gathers_inputs
            call = f"{made}.differential({self._seed(self._entry.inputs, step, gathered)})"
        else:
            gathered = "ReproOutputs" * self._call.gathers_outputs
            outputs = [
                Leaf(f"{made}.value" + f".v{at}" * bool(gathered), each.type)
                for at, each in enumerate(self._entry.outputs)
            ]
            call = f"{made}.pullback({self._seed(outputs, step, gathered)})"
        return f"{{ {self._counter(step)}return {call} }}()" if "next()" in call else call

    def _made(self, slot: int) -> str:
        return f"made{slot}" if slot == self._steps[-1].slot else f"made{slot}!"

    def _statements(self, steps: Sequence[Step], kept: int | None) -> Iterator[str]:
        names = {
            point: "arg" if point == self.step.point else "other" for point in sorted({s.point for s in steps})
        }
        for point, name in names.items():
            for at, (parameter, value) in enumerate(zip(self._entry.parameters, self._points[point], strict=True)):
                yield f"let {name}{at}: {print_type(parameter.type)} = reproOpaque({value})"
        for position, step in enumerate(steps):
            arguments = ", ".join(f"{names[step.point]}{at}" for at in range(len(self._entry.parameters)))
            result = "let output = {}" if position == kept else "_ = reproOpaque({})"
            lasts = step.slot == self._steps[-1].slot  # the other one is dropped early, so it is an Optional
            if step.action is Action.ORIGINAL:
                yield result.format(f"reproOriginal({arguments})")
            elif step.action is Action.MAKE:
                made = f"reproDerivative({arguments})"
                yield f"let made{step.slot} = {made}" if lasts else f"var made{step.slot} = Optional({made})"
            elif step.action is Action.DROP:
                yield f"withExtendedLifetime(made{step.slot}) {{}}" if lasts else f"made{step.slot} = nil"
            else:
                yield result.format(self.pullback_call(step))

    def _seed(self, leaves: Sequence[Leaf], step: Step, gathered_in: str) -> str:
        """The arguments of a pullback or a differential."""
        if step.seed == ZERO:
            return ", ".join([".zero"] * (1 if gathered_in else len(leaves)))
        if len(leaves) == 1 and leaves[0].type in REALS:
            return repr(step.seed[0])
        number = repr(step.seed[0]) if len(step.seed) == 1 else "next()"
        tangents = [self._tangent(leaf.expression, leaf.type, number) for leaf in leaves]
        if not gathered_in:
            return ", ".join(tangents)
        return f"{gathered_in}.TangentVector({', '.join(f'v{at}: {each}' for at, each in enumerate(tangents))})"

    @staticmethod
    def _counter(step: Step) -> str:
        """Declares `next`, which gives the seed's numbers in turn."""
        body = f"count += 1; return {list(step.seed)!r}[count % {len(step.seed)}]"
        return f"var count = -1; func next() -> Double {{ {body} }}; "

    def _tangent(self, value: str, type_: Type, number: str, depth: int = 0) -> str:
        """A tangent of the value's shape."""
        program, name = self._entry.program, print_type(type_)
        match type_:
            case ScalarType():
                return f"{name}({number})"
            case ArrayType(element):
                each = self._tangent(f"e{depth}", element, number, depth + 1)
                return f"{name}.TangentVector({value}.map {{ e{depth} in {each} }})"
            case StructType(struct):
                fields = zip(
                    program.struct_by_name[struct].fields,
                    program.field_types(type_),
                    program.varying_fields(struct),
                    strict=True,
                )
                arguments = (
                    labelled(
                        field.stored_name,
                        self._tangent(f"{value}.{print_name(field.name)}", field_type, number, depth),
                    )
                    for field, field_type, varies in fields
                    if varies
                )
                return f"{name}.TangentVector({', '.join(arguments)})"
            case _:
                return f"{name}(.init({number}))"
