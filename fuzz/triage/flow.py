"""Data flow, as the source shows it: what depends on an input, and what is read afterwards.

Only reads that can carry a derivative count. The answers are close rather than exact: they describe sites, and
no verdict rests on them.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from fuzz.reduce.editing import callee_of
from fuzz.triage.sites import Site
from oracles.language import syntax as s
from oracles.language.primitives import PRIMITIVES
from oracles.language.program import Function, Parameter
from oracles.language.types import BOOL, INT, FunctionType, StructType
from oracles.language.walk import declared_names

_WRITES, _CALLS = (s.Assign, s.Append), (s.Call, s.RequirementCall)
_STEERING_FIELDS = frozenset({"condition", "index", "start", "stop"})


def analyse(sites: Sequence[Site]) -> None:
    _mark_varied(sites)
    for site in sites:
        if site.parent is None:
            _Liveness(frozenset(each.name for each in site.function.parameters if each.inout)).body(site)


def written_places(site: Site) -> list[Site]:
    """Those of an assignment, an `append` or a call."""
    node = site.node
    if isinstance(node, _WRITES):
        return site.parts[:1]
    if isinstance(node, _CALLS) and (callee := callee_of(node, site.program)):
        return [part for part, each in zip(site.parts, callee.parameters, strict=True) if each.inout]
    return []


def _carries(part: Site, whole: Site) -> bool:
    """Whether a derivative can pass from an expression to the node that holds it."""
    steers = part.field in _STEERING_FIELDS and not getattr(whole.node, "binds", None)
    if steers or part.node.type in (INT, BOOL) or type(part.node.type) is FunctionType:
        return False
    match whole.node:
        case s.Operation(primitive):
            return PRIMITIVES[primitive].differentiable and primitive != "without_derivative"
        case s.Member(object(type=StructType(name)), field):
            return whole.program.varying_fields(name)[whole.program.struct_by_name[name].position(field)]
        case s.MakeStruct(_, StructType(name)):
            return whole.program.varying_fields(name)[whole.parts.index(part)]
    return True


def _mark_varied(sites: Sequence[Site]) -> None:
    """A variable varies if any value that it gets does. Its graph has sites, and variables by function and name."""
    onward: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for site in sites:
        for source, sink in _edges(site):
            onward[source].append(sink)
    reached: set[Hashable] = set()
    pending = list(onward[None])
    while pending:
        if (each := pending.pop()) not in reached:
            reached.add(each)
            pending += onward.get(each, ())
            if isinstance(each, Site):
                each.varied = True


def _edges(site: Site) -> Iterator[tuple[Hashable, Hashable]]:
    """An edge from None marks an input."""
    node, key, program = site.node, site.function.key, site.program
    if isinstance(node, s.Variable | Parameter):
        if node.type not in (INT, BOOL):
            yield (key, node.name), site
    elif isinstance(node, Function):
        if node.differentiable or key == program.entry or _is_witness(site):
            yield from ((None, (key, each.name)) for each in node.parameters)
    elif isinstance(node, s.FunctionReference):
        yield from (
            (None, (node.function, each.name)) for each in program.function_by_key[node.function].parameters
        )
    elif isinstance(node, s.Closure):
        yield from ((None, (key, name)) for name in node.parameters)
    else:
        yield from ((part, site) for part in site.parts if not part.is_statement and _carries(part, site))
        yield from ((site, (key, place.root.node.name)) for place in written_places(site))
        if isinstance(node, s.Declare | s.Destructure | s.If | s.Guard | s.While):
            yield from ((site, (key, name)) for name in declared_names(node))
        elif isinstance(node, s.Call):
            parameters = program.function_by_key[node.function].parameters
            yield from (
                (part, (node.function, each.name)) for part, each in zip(site.parts, parameters, strict=True)
            )


def _is_witness(site: Site) -> bool:
    witnesses = (each for conformance in site.program.conformances for each in conformance.witnesses)
    return any(each.implementation == site.function.key for each in witnesses)


class _Live(NamedTuple):
    """The variables that are yet to be read."""

    on_some_path: frozenset[str]
    on_every_path: frozenset[str]

    def merged(self, other: "_Live") -> "_Live":
        return _Live(self.on_some_path | other.on_some_path, self.on_every_path & other.on_every_path)

    def reading(self, name: str) -> "_Live":
        return _Live(self.on_some_path | {name}, self.on_every_path | {name})

    def without(self, names: Sequence[str]) -> "_Live":
        return _Live(self.on_some_path.difference(names), self.on_every_path.difference(names))


class _Liveness:
    """Walks one body backwards. Each method takes what is live after a site, and gives what is live before it."""

    def __init__(self, outputs: frozenset[str]) -> None:
        self._at_exit = _Live(outputs, outputs)
        self._loops: list[tuple[str | None, _Live, _Live]] = []  # label, after it, before its next trip
        self._handlers: list[_Live] = []

    def body(self, site: Site) -> None:
        self._block(site.parts, self._at_exit)

    def _block(self, block: Sequence[Site], live: _Live) -> _Live:
        for site in reversed(block):
            live = self._statement(site, live)
        return live

    def _statement(self, site: Site, live: _Live) -> _Live:
        match node := site.node:
            case s.Break(label) | s.Continue(label):
                _, after, again = next(each for each in reversed(self._loops) if label in (None, each[0]))
                return after if isinstance(node, s.Break) else again
            case s.If() | s.Guard():
                arms = (self._block(site.named(arm), live) for arm in ("then", "otherwise"))
                return self._test(site, _Live.merged(*arms))
            case s.Do():
                return self._do(site, live)
            case s.Defer():
                return self._block(site.parts, live.merged(self._at_exit)).merged(live)
            case s.Throw():
                return self._handlers[-1] if self._handlers else self._at_exit
            case s.For() | s.While() | s.Repeat():
                return self._loop(site, live)
            case s.Return():
                site.useful = site.always_useful = True
                return self._operands(site, site.parts, self._at_exit)
        names = [*declared_names(node), *(place.root.node.name for place in written_places(site))]
        self._note_writes(site, names, live)
        if isinstance(node, s.Assign) and isinstance(node.place, s.Variable) and not node.primitive:
            site.parts[0].useful, site.parts[0].always_useful = site.useful, site.always_useful
            return self._operands(site, site.parts[1:], live.without(names))
        return self._operands(site, site.parts, live.without(declared_names(node)))

    def _test(self, site: Site, live: _Live) -> _Live:
        """What an `if let` binds is as useful as its reads are."""
        self._note_writes(site, names := declared_names(site.node), live)
        return self._expression(site.parts[0], live.without(names), site.useful, site.always_useful)

    def _do(self, site: Site, after: _Live) -> _Live:
        self._handlers.append(handler := self._block(site.named("handler"), after))
        before = self._block(site.named("body"), after.merged(handler))
        self._handlers.pop()
        return before.merged(handler)

    def _loop(self, site: Site, after: _Live) -> _Live:
        """What the body reads of the variables outside it is taken to be read on the next trip."""
        nodes = [each.node for each in site.and_below()]
        inner = {name for node in nodes for name in declared_names(node)}
        read = {node.name for node in nodes if type(node) is s.Variable} - inner
        again = _Live(after.on_some_path | read, after.on_every_path)
        self._loops.append((site.node.label, after, again))
        before = self._block(site.named("body"), again)
        self._loops.pop()
        if getattr(site.node, "binds", None):
            return self._test(site, before.merged(after))
        heads = [part for part in site.parts if not part.is_statement]
        return self._operands(site, heads, before if isinstance(site.node, s.Repeat) else before.merged(after))

    def _expression(self, site: Site, live: _Live, useful: bool, always: bool = False) -> _Live:
        site.useful, site.always_useful = useful, always
        match site.node:
            case s.Variable(name):
                site.used_again = name in live.on_some_path
                return live.reading(name) if useful else live
            case s.Closure():
                _Liveness(live.on_some_path if site.node.nested else frozenset()).body(site)
                return live
            case s.Ternary():
                arms = (self._expression(arm, live, useful, always) for arm in site.parts[1:])
                return self._expression(site.parts[0], _Live.merged(*arms), False)
        self._note_writes(site, [place.root.node.name for place in written_places(site)], live)
        return self._operands(site, site.parts, live)

    def _operands(self, whole: Site, parts: Sequence[Site], live: _Live) -> _Live:
        for part in reversed(parts):
            useful = whole.useful and _carries(part, whole)
            live = self._expression(part, live, useful, useful and whole.always_useful)
        if not whole.is_statement:
            _note_waiting(parts)
        return live

    @staticmethod
    def _note_writes(site: Site, names: Sequence[str], live: _Live) -> None:
        site.useful |= not live.on_some_path.isdisjoint(names)
        site.always_useful |= not live.on_every_path.isdisjoint(names)


def _note_waiting(operands: Sequence[Site]) -> None:
    """In `x + g(x)` the first `x` is used after the second, once the call has ended."""
    waiting: set[str] = set()
    for operand in operands:
        if isinstance(operand.node, s.Variable):
            waiting.add(operand.node.name)
            continue
        for site in operand.and_below() if waiting else ():
            site.used_again |= isinstance(site.node, s.Variable) and site.node.name in waiting
