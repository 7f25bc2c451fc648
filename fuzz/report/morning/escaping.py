"""Keeps source text and compiler output as text, in XML and in Markdown."""

import re

# XML cannot hold these even as references. Compilers print some of them for colour.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(r"(?P<span>(?<![`\\])`[^`|<>\\]+`(?!`))|[\\`*_\[\]<>|&~$#]")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def inline(text: object) -> str:
    """For one line or cell of Markdown. A plain code span, as our titles have, stays one."""
    flat = " ".join(printable(str(text)).split())
    return _MARKUP.sub(lambda found: found["span"] or _ENTITIES.get(found[0], f"\\{found[0]}"), flat)


def fenced(text: str, language: str = "") -> str:
    """A fence ends only at one that is at least as long."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"
