"""Type-checks statements and closures, and lowers those that the tree has no node for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lark import Token

from oracles.language import syntax as s
from oracles.language.program import Function
from oracles.language.reading import switches
from oracles.language.reading.assignments import AssignmentChecker, Statements
from oracles.language.reading.attributes import Prefixes
from oracles.language.reading.declarations import Declarations, typed_bindings
from oracles.language.reading.operands import UNKNOWN, Loose, Operand, mismatch
from oracles.language.reading.refusal import Node, RefusalError, first_token, unsupported
from oracles.language.reading.sequences import SequenceChecker
from oracles.language.reading.typenames import Place
from oracles.language.spelling import print_type
from oracles.language.switches import breaks
from oracles.language.types import (
    BOOL,
    INT,
    VOID,
    FunctionType,
    OptionalType,
    Throws,
    Type,
    component_types,
)
from oracles.language.walk import descendants, is_stored, rewrite, root_of


class BodyChecker(AssignmentChecker):
    def __init__(self, declarations: Declarations, place: Place) -> None:
        super().__init__(declarations, place)
        self.result: Type | None = VOID  # None in a closure whose first `return` will tell

    def function(self, function: Function, name: Token, body: Node) -> Function:
        parameters = tuple(
            replace(each, name=self.scope.declare(name.update(value=each.name), each.type).name)
            for each in function.parameters
        )
        self.result = function.result
        checked = replace(function, parameters=parameters, body=self._block(body.children[1:], gives_result=True))
        return self._with_instances_as_values(checked) if self.declarations.classes else checked

    def _with_instances_as_values(self, function: Function) -> Function:
        """In the tree, a variable through which an instance is changed is a `var`."""
        places = (each.place for each in descendants(function) if isinstance(each, s.Assign | s.Append))
        roots = (root_of(each) for each in places if not isinstance(each, s.Variable))
        is_class = self.declarations.outline.is_class
        changed = {each.name for each in roots if isinstance(each, s.Variable) and is_class(each.type)}

        def restated(statement: s.Statement) -> s.Block:
            if isinstance(statement, s.Declare) and statement.name in changed:
                return (replace(statement, mutable=True),)
            return (statement,)

        return rewrite(function, on_statement=restated)

    def closure(self, node: Node) -> Operand:
        brace, *items = node.children
        names: list[Token] | None = None
        types: list[Type | None] = []
        result = throws = None
        if brace.type == "SIGNED_CLOSURE":
            signature, _, *items = items
            names, types, result = self._signature(signature)
            if isinstance(signature.children[0], Node):
                throws = self.declarations.types.throws(signature.children[1], self.place)

        def build(expected: Type) -> s.Expression:
            if not isinstance(expected, FunctionType) or (
                names is not None and len(names) != len(expected.parameters)
            ):
                raise mismatch(brace, expected, "a closure of another shape")
            stated = zip((result, *types), (expected.result, *expected.parameters), strict=False)
            if any(own not in (None, wanted) and wanted != UNKNOWN for own, wanted in stated):
                raise mismatch(brace, expected, "a closure of another type")
            if any(UNKNOWN in component_types(each) for each in expected.parameters):
                raise RefusalError(brace, "cannot infer the types of this closure's parameters; state them")
            return self._closure(
                names or [], replace(expected, error=throws or expected.error), items, brace, result
            )

        stated_types = tuple(type_ for type_ in types if type_ is not None)
        if names is None or len(stated_types) < len(names):
            return Loose(None, build)
        own = FunctionType(stated_types, result or UNKNOWN, throws is not None, throws or Throws.ANY)
        return build(own) if result else Loose(own, build)

    def _signature(self, signature: Node) -> tuple[list[Token], list[Type | None], Type | None]:
        def stated(holder: Node) -> Type | None:
            return self.declarations.types.resolve(holder.children[0], self.place) if holder.children else None

        if isinstance(signature.children[0], Token):
            return signature.children, [], None
        parameters = [each.children for each in signature.children[0].children[1:]]
        names = [name or label for label, name, _, _ in parameters]
        return names, [stated(each[2]) for each in parameters], stated(signature.children[-1])

    def _closure(
        self, names: list[Token], type_: FunctionType, items: Sequence[Node], brace: Token, result: Type | None
    ) -> s.Closure:
        names = names or [brace.update("NAME", f"${position}") for position in range(len(type_.parameters))]
        outer = self.result
        self.result = result or (None if UNKNOWN in component_types(type_.result) else type_.result)
        try:
            with self.scope.nested():
                parameters = tuple(variable.name for variable in map(self.scope.declare, names, type_.parameters))
                body = self._block(items, gives_result=True)
            return s.Closure(parameters, body, replace(type_, result=self.result or VOID))
        finally:
            self.result = outer

    def _block(self, items: Sequence[Node], gives_result: bool = False) -> s.Block:
        """With `gives_result`, a block of one expression returns it."""
        if gives_result and self.result != VOID and len(items) == 1:
            match items[0].data, items[0].children:
                case "evaluate", [value]:
                    return (self._placed(self._return(value), value),)
                case "switch", [_, subject, block]:
                    chain = self._switch(subject, switches.clauses_of(block), gives_result=True)
                    return tuple([self._placed(each, items[0]) for each in chain])
                case "if", [_, _, _, _, Node()]:
                    return (self._placed(self._if(items[0], gives_result=True), items[0]),)
        with self.scope.nested():
            for name in (each.children[2] for each in items if each.data == "function"):
                self.scope.withhold(name.value, unsupported(name, "nested functions used in or above themselves"))
            return tuple([self._placed(each, item) for item in items for each in list(self._statement(item))])

    def _placed(self, statement: s.Statement, node: Node) -> s.Statement:
        """Give a statement its line, and note where it starts, for the validator's errors."""
        start = _leftmost(node)
        placed = replace(statement, line=start.line or 0)
        self.declarations.statement_places[id(placed)] = placed, start
        return placed

    def _statement(self, node: Node, label: str | None = None) -> Statements:
        match node.data, node.children:
            case "variables", [prefixes, keyword, *bindings]:
                Prefixes(prefixes)
                for pattern, annotation, initializer in typed_bindings(bindings):
                    type_ = self.declarations.types.resolve(annotation, self.place) if annotation else None
                    value = self.check(initializer, type_) if initializer else None
                    yield from self._bind(pattern, type_, value, keyword == "var")
            case "evaluate", [value]:
                yield self._effect(value)
            case "evaluate", [target, _, value]:
                yield from self._assign(target, value)
            case "if", _:
                yield self._if(node)
            case "switch", [_, subject, block]:
                yield from self._switch(subject, switches.clauses_of(block))
            case "guard", [_, conditions, _, otherwise]:
                (test, name), block = self._test(conditions), self._block(otherwise.children[1:])
                yield s.Guard(test, block, self._unwrapped(name, test))
            case "labelled", [name, loop]:
                yield from self._statement(loop, name.value)
            case "for", _:
                yield from self._for(node, label)
            case "while", [_, conditions, body]:
                test, name = self._test(conditions)
                with self.scope.nested():
                    binds = self._unwrapped(name, test)
                    loop = s.While(test, self._block(body.children[1:]), label, binds)
                yield loop
            case "repeat", [_, body, _, condition]:
                yield s.Repeat(self._block(body.children[1:]), self.check(condition, BOOL), label)
            case "jump", [keyword, target]:
                yield (s.Break if keyword == "break" else s.Continue)(target.value if target else None)
            case "return", [_, value]:
                yield self._return(value)
            case "return", _:
                yield s.Return()
            case "throw", [
                _,
                Node(data="call", children=[Node(data="name", children=[name, _]), Node(children=[_])]),
            ] if name.value in self.declarations.types.errors:
                yield s.Throw()
            case "throw", [keyword, _]:
                raise unsupported(keyword, "errors other than a new, empty struct")
            case "do", [keyword, body, _, handler]:
                if handler is None:
                    raise unsupported(keyword, "`do` statements without `catch`")
                block = self._block(body.children[1:])
                with self.scope.nested():
                    self.scope.withhold("error", unsupported(handler, "errors as values"))
                    do = s.Do(block, self._block(handler.children[1:]))
                yield do
            case "defer", [_, body]:
                yield s.Defer(self._block(body.children[1:]))
            case "function", _:
                yield self._nested_function(node)
            case "case" | "yield" | "accessor", _:
                raise RefusalError(node, "this does not belong here")
            case _:
                raise unsupported(node, "local types")

    def _switch(self, node: Node, clauses: list[switches.Clause], gives_result: bool = False) -> Statements:
        def arm(items: Sequence[Node]) -> s.Block:
            if breaks(block := self._block(items, gives_result)):
                raise unsupported(items[0], "`break` statements that leave a switch early")
            return block

        subject, form = switches.subject_of(node, self)
        if isinstance(subject.type, OptionalType):
            name, some, none = switches.optional_arms(clauses)
            with self.scope.nested():
                binds, then = self._unwrapped(name, subject), arm(some)
            yield s.If(subject, then, arm(none), binds, form)
            return
        if subject.type == INT and not is_stored(subject):
            saved = self.scope.temporary("subject", INT)
            yield s.Declare(saved.name, INT, False, subject)
            subject = saved
        if subject.type == BOOL and len(clauses) > 2:
            raise unsupported(node, "switches on a Bool with over two cases")
        # A switch is exhaustive, so its last case takes all that the others leave.
        arms = [(switches.condition_of(each, subject, form, self), arm(each.items)) for each in clauses[:-1]]
        rest = arm(clauses[-1].items)
        for (condition, block), clause in reversed(list(zip(arms, clauses, strict=False))):
            rest = (self._placed(s.If(condition, block, rest, switch=form), Node("case", [clause.keyword])),)
        yield from rest

    def _nested_function(self, node: Node) -> s.Declare:
        prefixes, _, name, generics, listed, effects, result, _, body = node.children
        Prefixes(prefixes)
        names, types, stated = self._signature(Node("signature", [listed, result]))
        defaults = any(each.children[3].children for each in listed.children[1:])
        if generics.children or effects.children or defaults or body is None or None in types:
            raise unsupported(name, "nested functions that are generic, throw or have defaults")
        type_ = FunctionType(tuple(filter(None, types)), stated or VOID)
        closure = replace(self._closure(names, type_, body.children[1:], name, type_.result), nested=True)
        variable = self.scope.declare(name, type_)
        self.labels[variable.name] = [
            None if (label := each.children[0]) == "_" else label.value for each in listed.children[1:]
        ]
        return s.Declare(variable.name, type_, False, closure)

    def _test(self, conditions: Node) -> tuple[s.Expression, Token | None]:
        """The condition, or the Optional of a lone `let` with the name that it binds."""
        match conditions.children:
            case [Node(data="unwrapping", children=[_, name, Node(children=[]), Node(children=initializer)])]:
                return self.check(
                    initializer[1] if initializer else Node("name", [name, Node("type_arguments", [])]), None
                ), name
        return self.condition(conditions), None

    def _unwrapped(self, name: Token | None, optional: s.Expression) -> str | None:
        if name is None:
            return None
        if not isinstance(optional.type, OptionalType):
            raise mismatch(name, OptionalType(optional.type), print_type(optional.type))
        return self.scope.declare(name, optional.type.wrapped).name

    def _return(self, node: Node) -> s.Return:
        value = self.check(node, self.result)
        self.result = self.result or value.type
        return s.Return(None if value == s.MakeTuple((), VOID) else value)

    def _if(self, node: Node, gives_result: bool = False) -> s.If:
        _, conditions, then, _, otherwise = node.children
        rest = [] if otherwise is None else [otherwise] if otherwise.data == "if" else otherwise.children[1:]
        test, name = self._test(conditions)
        with self.scope.nested():
            binds = self._unwrapped(name, test)
            block = self._block(then.children[1:], gives_result)
        return s.If(test, block, self._block(rest, gives_result), binds)

    def _for(self, node: Node, label: str | None) -> Statements:
        _, pattern, annotation, _, sequence, _, condition, body = node.children
        if annotation.children:
            raise unsupported(annotation, "type annotations on the variable of a for loop")
        sequences = SequenceChecker(self)
        walk = sequences.walk(sequence)
        yield from sequences.setup
        with self.scope.nested():
            opening: list[s.Statement] = []
            if pattern == "_":
                index = None
            elif walk.element is None and isinstance(pattern, Token):
                index = self.scope.declare(pattern, INT)
            else:
                index = self.scope.temporary("index", INT)
                opening += self._bind(pattern, None, walk.at(index), mutable=False)
            if condition:
                opening.append(s.Guard(self.check(condition, BOOL), (self._placed(s.Continue(), node),)))
            block = (*(self._placed(each, node) for each in opening), *self._block(body.children[1:]))
        yield s.For(index.name if index else None, walk.start, walk.stop, block, walk.closed, walk.step, label)


def _leftmost(node: Node) -> Token:
    while node.data in ("evaluate", "binary", "ternary", "cast"):
        node = node.children[0 if node.data == "evaluate" else 1]
    return first_token(node)
