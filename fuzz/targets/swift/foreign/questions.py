"""What only swiftc can tell about a file: which `#if` branches count, and the types that it infers."""

import re
from collections.abc import Container

from fuzz.targets.swift import reports
from fuzz.targets.swift.compiler import SOURCE_NAME, Compiler
from fuzz.targets.swift.source_text import blanked, closing, code_only, main_attribute, split_commas
from fuzz.targets.watching.workspace import Workspace

# The types of a function's parameters and result, by the line and column of the call that it is handed to.
HandedTypes = dict[tuple[int, int], tuple[list[str], str]]

_DIRECTIVE = re.compile(r"^[ \t]*#(if|elseif|else|endif)\b.*", re.MULTILINE)
_REFERENCE = re.compile(
    rf"""declref_expr .*?type=["'](?P<type>[^"']*)["'] location=\S*{SOURCE_NAME}:(?P<line>\d+):(?P<column>\d+) """
    r""".*decl=["']?_Differentiation\."""
)


def active_source(source: str, compiler: Compiler, workspace: Workspace) -> str:
    """The source as this compiler sees it under these flags. Everything stays in its place."""
    directives = list(_DIRECTIVE.finditer(code_only(source)))
    if not directives:
        return source
    # Each directive is followed by an error, which shows only if the code after it counts.
    probe = "".join(f'{source[each.start() : each.end()]}\n#error("")\n' for each in directives)
    lines = reports.error_lines(compiler.compile(workspace, probe).output)
    return only_branches(source, {line // 2 - 1 for line in lines})


def only_branches(source: str, active: Container[int]) -> str:
    """`active` has the numbers of the directives after which the code counts."""
    pieces, at, counts = [], 0, True
    for number, directive in enumerate(_DIRECTIVE.finditer(code_only(source))):
        before = source[at : directive.start()]
        pieces += [before if counts else blanked(before), blanked(directive[0])]
        at, counts = directive.end(), number in active
    return "".join(pieces) + source[at:]


def handed_types(source: str, compiler: Compiler, workspace: Workspace) -> HandedTypes:
    return types_in_dump(compiler.typed_tree(workspace, source, as_library=main_attribute(source) is not None))


def types_in_dump(dump: str) -> HandedTypes:
    found: HandedTypes = {}
    for reference in _REFERENCE.finditer(dump):
        type_ = reference["type"]
        if function := re.search(r"@differentiable\(reverse\) (?:@\w+ )*\(", type_):
            end = closing(type_, function.end() - 1)
            result = type_[end + 1 : closing(type_, 0)].partition("->")[2].strip()
            place = int(reference["line"]), int(reference["column"])
            found[place] = list(split_commas(type_[function.end() : end])), result
    return found
