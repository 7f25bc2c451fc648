"""Custom derivatives, given to functions that exist."""

from dataclasses import replace

from fuzz.generate.functions import unannotated
from fuzz.generate.rules import statement_rule
from fuzz.generate.scope import Scope
from oracles.language.derivatives import can_have_derivative
from oracles.language.program import Program


@statement_rule("custom-derivative", room=0)
def custom_derivative(scope: Scope) -> bool:
    functions = scope.draft.functions
    so_far = Program(tuple(functions), "", tuple(scope.draft.structs.values()))
    own = {each.function.key for each in scope.draft.callees}
    fitting = [
        at
        for at, each in enumerate(functions)
        if each.key in own and not each.custom_derivative and can_have_derivative(each, so_far)
    ]
    if not fitting:
        return False
    at = scope.choices.pick(fitting)
    functions[at] = replace(unannotated(functions[at]), custom_derivative=True)
    return True
