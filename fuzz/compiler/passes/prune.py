"""Remove the functions that no export can reach."""

from collections.abc import Iterator

from fuzz.compiler.ir.core import Function, Module, Role


def prune(module: Module) -> None:
    pending = module.bodies(Role.EXPORT)
    reached = {function.name for function in pending}
    while pending:
        for name in referenced_functions(pending.pop()):
            if name not in reached:
                reached.add(name)
                pending.append(module.functions[name])
    module.functions = {name: function for name, function in module.functions.items() if name in reached}


def referenced_functions(function: Function) -> Iterator[str]:
    yield from function.witnesses.values()
    for block in function.blocks:
        for instruction in block.instructions:
            if instruction.symbol:
                yield instruction.symbol
