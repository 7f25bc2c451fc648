"""Properties, subscripts and initializers: which of them are fields, and the methods that the others are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lark import Token

from oracles.language.program import Access, Accessor, Struct
from oracles.language.reading.refusal import Node, unsupported

_NEW_VALUE = "newValue"


def words_of(node: Node | Token | None) -> list[str]:
    """Its tokens, without the punctuation that the grammar drops."""
    if isinstance(node, Token):
        return [] if node.type in ("BLOCK", "LPAR") else [node.value]
    return [word for child in node.children for word in words_of(child)] if node else []


def access_of(name: str, before: str, block: Node) -> Access | None:
    """How a property with these accessors declares a field. None if it is computed in some other way."""
    stored = f"stored_{name}"
    forms = {
        ("get", stored, "set", stored, "=", _NEW_VALUE): Access.GET_AND_SET,
        ("get", stored, "_modify", "yield", "&", stored): Access.MODIFY,
        ("didSet",): Access.DID_SET,
        ("willSet",): Access.WILL_SET,
        ("didSet", before, "=", "oldValue"): Access.KEEPS_OLD,
        ("didSet", "self", before, "=", "oldValue"): Access.KEEPS_OLD,
    }
    return forms.get(tuple(words_of(block)))


def accessor_functions(
    prefixes: Node, name: Token, indices: Sequence[Node], type_: Node, block: Node
) -> Iterator[tuple[Accessor, Node]]:
    """Each as the `func` that it amounts to."""
    items = block.children[1:]
    if not any(each.data == "accessor" for each in items):
        items = [Node("accessor", [Node("prefixes", []), name.update(value="get"), Node("details", []), block])]
    for item in items:
        if item.data != "accessor" or item.children[1] not in ("get", "set"):
            raise unsupported(
                item,
                "observers that do anything but keep `oldValue`, and other accessors,",
            )
        own, word, details, body = item.children
        attributes, parameters, is_setter = [*prefixes.children, *own.children], list(indices), word == "set"
        if is_setter:
            new = next(
                (each for each in details.children if isinstance(each, Token)), word.update(value=_NEW_VALUE)
            )
            attributes.append(Node("prefix", [word.update(value="mutating"), Node("details", [])]))
            parameters.append(
                Node("parameter", [word.update(value="_"), new, Node("annotation", [type_]), _empty()])
            )
        elif words_of(body) == ["fatalError"]:
            continue
        head = [Node("prefixes", attributes), word, name, _empty(), Node("parameters", [name, *parameters])]
        yield (
            Accessor(word.value),
            Node("function", [*head, _empty(), Node("result", [] if is_setter else [type_]), _empty(), body]),
        )


def subscript_parameters(listed: Node) -> list[Node]:
    """A subscript's have a label only where one is written."""
    parameters = (each.children for each in listed.children[1:])
    return [
        Node("parameter", [first, second, *rest] if second else [first.update(value="_"), first, *rest])
        for first, second, *rest in parameters
    ]


def initializer_labels(initializer: Node) -> list[str | None]:
    labels = (each.children[0] for each in initializer.children[2].children[1:])
    return [None if label == "_" else label.value for label in labels]


def check_initializer(initializer: Node, struct: Struct) -> None:
    """It must do what the memberwise one does."""
    _, keyword, listed, body = initializer.children
    parameters = [each.children for each in listed.children[1:]]
    names = [(name or label).value for label, name, _, _ in parameters]
    wanted = [["self", field.stored_name, "=", name] for field, name in zip(struct.fields, names, strict=False)]
    is_plain = len(names) == len(struct.fields) and not any(default.children for *_, default in parameters)
    if not is_plain or list(map(words_of, body.children[1:])) != wanted:
        raise unsupported(keyword, "initializers that do more than set each field in turn")


def _empty() -> Node:
    return Node("empty", [])
