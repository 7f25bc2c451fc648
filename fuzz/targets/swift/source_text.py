"""Just enough reading of any Swift text to find its declarations: comments, strings and brackets."""

import re
from collections.abc import Iterator

_COMMENT_OR_STRING = re.compile(r'//|/\*|(#*)("""|")')
_BRACKET = re.compile(r"[(\[{}\])]")


def blanked(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def code_only(text: str) -> str:
    """The text with its comments and the insides of its strings blanked. Everything stays in its place."""
    pieces = []
    at = 0
    while found := _COMMENT_OR_STRING.search(text, at):
        end = _end_of(found, text)
        blank = blanked(text[found.start() : end])
        pieces += [text[at : found.start()], f'"{blank[1:-1]}"' if found[2] and len(blank) > 1 else blank]
        at = end
    return "".join(pieces) + text[at:]


def _end_of(opening: re.Match[str], text: str) -> int:
    at = opening.end()
    if opening[0] == "//":
        return end if (end := text.find("\n", at)) >= 0 else len(text)
    if opening[0] == "/*":
        depth = 1
        for mark in re.compile(r"/\*|\*/").finditer(text, at):
            depth += 1 if mark[0] == "/*" else -1
            if not depth:
                return mark.end()
        return len(text)
    hashes, quotes = opening[1], opening[2]
    # An interpolation may hold strings of its own, so a quote ends the string only outside one.
    marks = re.compile(rf"(?P<open>\\{hashes}\()|\\{hashes}.|(?P<end>{quotes}{hashes})|[()\n]", re.DOTALL)
    depth = 0
    for mark in marks.finditer(text, at):
        if mark["open"] or (depth and mark[0] in "()"):
            depth += -1 if mark[0] == ")" else 1
        elif (mark["end"] and not depth) or (mark[0] == "\n" and quotes == '"'):
            return mark.end() if mark["end"] else mark.start()
    return len(text)


def main_attribute(text: str) -> re.Match[str] | None:
    """Where the file says @main."""
    return re.search(r"@main\b", code_only(text)) if "@main" in text else None


def closing(code: str, opening: int) -> int:
    """The index of the bracket that closes the one at `opening`, or the end of the code."""
    depth = 0
    for bracket in _BRACKET.finditer(code, opening):
        depth += 1 if bracket[0] in "([{" else -1
        if not depth:
            return bracket.start()
    return len(code)


def outermost(code: str) -> str:
    """The code with all that is inside brackets blanked."""
    pieces = []
    at = 0
    while found := re.compile(r"[(\[{]").search(code, at):
        end = closing(code, found.start())
        pieces += [code[at : found.end()], " " * (end - found.end()), code[end : end + 1]]
        at = end + 1
    return "".join(pieces) + code[at:]


def split_commas(text: str) -> Iterator[str]:
    """The items of a list, without its comments at either end. A comma between generic arguments does not count."""
    outline = outermost(code_only(text))
    generics = re.compile(r"(?<=\w)<[\w\s,.:&?\[\]()]*>")
    while found := generics.search(outline):
        outline = outline[: found.start()] + "_" * len(found[0]) + outline[found.end() :]
    for item in re.finditer(r"[^,\s](?:[^,]*[^,\s])?", outline):
        yield text[item.start() : item.end()]
