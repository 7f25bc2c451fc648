"""Reads the cases of a `switch` as the conditions of a chain of `if`s."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from lark import Token

from oracles.language import syntax as s
from oracles.language.prelude import CHOICE, CHOICE_CASES
from oracles.language.reading.expressions import ExpressionChecker
from oracles.language.reading.members import words_of
from oracles.language.reading.refusal import Node, RefusalError, unsupported
from oracles.language.types import BOOL, INT


class Clause(NamedTuple):
    keyword: Token
    labels: list[Node]  # none for `default`
    items: list[Node]


def clauses_of(block: Node) -> list[Clause]:
    clauses: list[Clause] = []
    for item in block.children[1:]:
        if item.data == "case":
            clauses.append(Clause(item.children[0], item.children[1:], []))
        elif not clauses:
            raise RefusalError(item, "expected `case`")
        else:
            clauses[-1].items.append(item)
    if len(clauses) < 2 or not all(each.labels for each in clauses[:-1]):
        raise unsupported(block, "switches with one case, or with `default` before a case,")
    for clause in clauses:
        if clause.items and words_of(clause.items[-1]) == ["break"]:
            clause.items.pop()
    return clauses


def subject_of(node: Node, checker: ExpressionChecker) -> tuple[s.Expression, s.Switch]:
    match node:
        case Node(data="call", children=[Node(data="name", children=[name, _]), Node(children=[_, only])]):
            if name == CHOICE and not checker.declarations.types.is_type(CHOICE, checker.place):
                return checker.check(only.children[1], INT), s.Switch.ON_ENUM
    return checker.check(node, None), s.Switch.ON_VALUE


def optional_arms(clauses: list[Clause]) -> tuple[Token, list[Node], list[Node]]:
    """The name that is bound, and the items for a value and for nil."""
    some, none = sorted(clauses[:2], key=lambda each: [label.data for label in each.labels] != ["some"])
    is_nil = [word for label in none.labels for word in words_of(label)] in ([], ["nil"], ["none"])
    if len(clauses) > 2 or not is_nil or [label.data for label in some.labels] != ["some"]:
        raise unsupported(clauses[0].keyword, "cases of an Optional other than `let v?` and `nil`")
    parts = some.labels[0].children
    return parts[1] if parts[0] == "let" else parts[-1], some.items, none.items


def condition_of(clause: Clause, subject: s.Expression, form: s.Switch, checker: ExpressionChecker) -> s.Expression:
    def matches(label: Node) -> s.Expression:
        words = words_of(label)
        if form is s.Switch.ON_ENUM and label.data == "implicit" and words[0] in CHOICE_CASES:
            return s.Operation("eq", (subject, s.Literal(CHOICE_CASES.index(words[0]), INT)), BOOL)
        if subject.type == BOOL and words in (["true"], ["false"]):
            return subject if words == ["true"] else s.Operation("not", (subject,), BOOL)
        is_number = subject.type == INT and label.data in ("literal", "unary") and form is s.Switch.ON_VALUE
        if is_number and isinstance(number := checker.check(label, INT), s.Literal):
            return s.Operation("eq", (subject, number), BOOL)
        raise unsupported(label, "cases other than Int and Bool literals")

    return reduce(lambda left, right: s.Logical("||", left, right), map(matches, clause.labels))
