"""The functions and types that a Swift file declares, as text. Bodies are not read."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from fuzz.targets.swift.source_text import blanked, closing, code_only, outermost, split_commas

_MODIFIERS = (
    "public|private|fileprivate|internal|package|open|static|class|final|mutating|nonmutating|override|required|"
    "convenience|nonisolated|indirect|lazy|weak|unowned|consuming|borrowing"
)
_DECLARATION = re.compile(
    rf"(?<![\w.@])(?P<prefix>(?:(?:@[\w.]+|(?:{_MODIFIERS})\b)(?:\( *\))?\s*)*)"
    r"(?:(?P<keyword>func|struct|class|enum|protocol|extension|typealias|var|let)\s+`?(?P<name>[\w.]+)`?|init\b(?![?!]))"
)
_PARAMETER = re.compile(r"(?:@\w+\s+)*`?(?P<label>\w+)`?(?:\s+`?(?P<name>\w+)`?)?\s*:\s*(?P<type>.*)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class ParameterText:
    label: str | None
    name: str
    type: str
    has_default: bool = False


@dataclass(frozen=True, slots=True)
class FunctionText:
    name: str
    owner: str | None
    prefix: str  # attributes and modifiers
    is_generic: bool
    parameters: tuple[ParameterText, ...]
    effects: str
    result: str
    line: int


@dataclass(frozen=True, slots=True)
class FieldText:
    name: str
    type: str
    prefix: str
    mutable: bool
    has_default: bool


@dataclass
class TypeText:
    """A type, with what its extensions add."""

    keyword: str = "extension"  # it stays so for a type that is declared elsewhere
    generics: list[str] = field(default_factory=list)
    inherits: set[str] = field(default_factory=set)
    fields: list[FieldText] = field(default_factory=list)
    initializers: list[tuple[ParameterText, ...]] = field(default_factory=list)


class Outline:
    def __init__(self, source: str) -> None:
        self.source, self.code = source, code_only(source)
        self.functions: list[FunctionText] = []
        self.types: dict[str, TypeText] = {}
        self.aliases: dict[str, str] = {}
        self._scopes: list[tuple[int, int, str | None]] = [(0, len(self.code), None)]
        for scope in self._scopes:
            self._scopes += self._read_scope(*scope)
        self.functions.sort(key=lambda function: function.line)

    def type_around(self, position: int) -> tuple[str | None, int]:
        """The innermost type or extension that is not local, and where its body starts."""
        start, _, name = max(each for each in self._scopes if each[0] <= position <= each[1])
        return name, start

    @cached_property
    def without_custom_derivatives(self) -> str:
        """The code, with their bodies blanked."""
        code = self.code
        for attribute in re.finditer(r"@derivative\b", self.code):
            if (opening := code.find("{", attribute.end())) >= 0:
                end = closing(code, opening)
                code = code[: opening + 1] + blanked(code[opening + 1 : end]) + code[end:]
        return code

    def _read_scope(self, start: int, end: int, owner: str | None) -> list[tuple[int, int, str | None]]:
        """Returns the scopes inside it."""
        code = self.code[start:end]
        shallow = outermost(code)
        found = list(_DECLARATION.finditer(shallow))
        scopes: list[tuple[int, int, str | None]] = []
        line, counted = self.code.count("\n", 0, start) + 1, 0
        for each, stop in zip(found, [*(later.start() for later in found[1:]), len(code)], strict=False):
            prefix, keyword, name = code[each.start() : each.end("prefix")], each["keyword"], each["name"]
            rest, shallow_rest = code[each.end() : stop], shallow[each.end() : stop]
            line, counted = line + code.count("\n", counted, each.end()), each.end()
            if keyword in ("func", None):
                if "(" in rest:
                    self._add_function(name, owner, prefix, rest[: (shallow_rest + "{").index("{")], line)
            elif keyword == "typealias":
                if owner is None and (aliased := re.match(r"\s*=\s*([^\n;]+)", shallow_rest)):
                    self.aliases[name] = rest[aliased.start(1) : aliased.end(1)]
            elif keyword in ("var", "let"):
                if owner and not re.search(r"\b(static|class)\b", prefix):
                    self.types[owner].fields += _stored_fields(name + rest, prefix, keyword == "var")
            elif (brace := shallow_rest.find("{")) >= 0:
                name = f"{owner}.{name}" if owner else name
                self._add_type(keyword, name, rest[:brace])
                opening = each.end() + brace
                scopes.append((start + opening + 1, start + closing(code, opening), name))
        return scopes

    def _add_type(self, keyword: str, name: str, head: str) -> None:
        declared = self.types.setdefault(name, TypeText())
        generics = re.match(r"\s*<(.*?)>\s*(?=:|where\b|$)", head, re.DOTALL)
        if keyword != "extension":
            declared.keyword = keyword
            declared.generics = (
                [each.split(":")[0].strip() for each in split_commas(generics[1])] if generics else []
            )
        inherited = re.split(r"\bwhere\b", head[generics.end() if generics else 0 :])[0]
        declared.inherits |= set(re.findall(r"\w+", inherited))

    def _add_function(self, name: str | None, owner: str | None, prefix: str, head: str, line: int) -> None:
        opening = head.find("(")
        end = closing(head, opening)
        listed = [_PARAMETER.fullmatch(each) for each in split_commas(head[opening + 1 : end])]
        parameters = tuple(_parameter(each) for each in listed if each)
        if name is None:
            if owner:
                self.types[owner].initializers.append(parameters)
            return
        effects, _, result = re.split(r"\bwhere\b", head[end + 1 :])[0].partition("->")
        is_generic = "<" in head[:opening] or any(re.search(r"\bsome\b", each.type) for each in parameters)
        self.functions.append(
            FunctionText(name, owner, prefix, is_generic, parameters, effects, result.strip() or "Void", line)
        )


def _before_default(text: str) -> tuple[str, str]:
    at = (outermost(text) + "=").index("=")
    return text[:at].strip(), text[at + 1 :].strip()


def _parameter(found: re.Match[str]) -> ParameterText:
    type_, default = _before_default(found["type"])
    label = found["label"]
    return ParameterText(None if label == "_" else label, found["name"] or label, type_, bool(default))


def _stored_fields(text: str, prefix: str, mutable: bool) -> list[FieldText]:
    """Of one `var` or `let`, from its first name on. In `var a, b: Double` the last type serves all."""
    shallow = outermost(text)
    end = re.search(r"(?<![,\s])\s*(?:[\n;{]|$)", shallow)
    assert end
    has_body = end[0].endswith("{") and "=" not in shallow[: end.start()]
    if has_body and not re.match(r"\s*(willSet|didSet)\b", text[end.end() :]):
        return []
    fields: list[FieldText] = []
    type_ = ""
    for item in reversed(list(split_commas(text[: end.start()]))):
        declared, default = _before_default(item)
        name, _, annotation = declared.partition(":")
        type_ = annotation.strip() or (_type_of_literal(default) if default else type_)
        fields.insert(0, FieldText(name.strip(" `"), type_, prefix, mutable, bool(default)))
    return fields


def _type_of_literal(text: str) -> str:
    for pattern, type_ in (
        (r"-?[\d_]+", "Int"),
        (r"-?\d[\d_.eE+-]*", "Double"),
        ("true|false", "Bool"),
        ('".*', "String"),
    ):
        if re.fullmatch(pattern, text):
            return type_
    return text.partition("(")[0]
