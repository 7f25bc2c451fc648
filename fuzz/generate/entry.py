"""A whole case: the swarm's features, the entry function, and its points."""

from dataclasses import replace

from fuzz.generate.choices import Choices
from fuzz.generate.draft import Draft
from fuzz.generate.functions import bind_parameters, finish_body
from fuzz.generate.grammar import STATEMENT_RULES, VALUE_RULES
from fuzz.generate.palette import any_type, differentiable_type
from fuzz.generate.points import LARGEST_INPUT, pick_points
from fuzz.generate.profile import Profile
from fuzz.generate.protocols import declare_protocols, offer_requirements
from fuzz.generate.rules import Sort
from fuzz.generate.scope import Scope
from fuzz.generate.swarm import select_features
from fuzz.generate.weights import WEIGHTS
from oracles.language.case import Case, Header
from oracles.language.features import STORAGES, features_of
from oracles.language.program import Function, Parameter, Program
from oracles.language.types import BOOL, DOUBLE, FLOAT, INT, Throws, Type

ENTRY = "entry"


def generate_case(choices: Choices, profile: Profile) -> Case:
    """A well-typed program that ends and stays finite, with its points. Nothing but the arguments affects it."""
    draft = _start(choices, profile)
    room = choices.between(profile.bounds.fewest_statements, profile.bounds.most_statements)
    scope = Scope(draft, draft.real, None, room, None)
    parameters = _parameters(scope)
    if scope.maybe("entry-other-result"):
        scope.result = any_type(scope)
    draft.in_signature = False
    bind_parameters(scope, parameters, {each.name: LARGEST_INPUT for each in parameters if not each.inout})
    entry = Function(ENTRY, ENTRY, parameters, scope.result, finish_body(scope, "one-more-entry-statement"))
    protocols, conformances = declare_protocols(draft)
    program = Program((*draft.functions, entry), ENTRY, tuple(draft.structs.values()), protocols, conformances)
    points = pick_points(draft, [each.type for each in parameters])
    if (storages := [each for each in STORAGES if each in profile.features]) and "array" in features_of(program):
        program = replace(program, storage=choices.pick(storages))
    return Case(program, points, Header(entry=ENTRY))


def _start(choices: Choices, profile: Profile) -> Draft:
    weights = WEIGHTS | dict(profile.weights)
    features = select_features(choices, profile.features)
    value_rules = [rule for rule in VALUE_RULES if rule.needs <= features]
    draft = Draft(
        choices,
        profile.bounds,
        weights,
        features,
        statement_rules=[rule for rule in STATEMENT_RULES if rule.needs <= features],
        value_rules={sort: [rule for rule in value_rules if sort in rule.sorts] for sort in Sort},
        real=FLOAT if "float" in features and choices.chance(weights["mostly-float"]) else DOUBLE,
        shortest_array=choices.between(1, 2),
    )
    if "throws" in features and choices.chance(weights["typed-throws"]):
        draft.throws = Throws.TYPED
    draft.offered_requirements = offer_requirements(draft)
    return draft


def _parameters(scope: Scope) -> tuple[Parameter, ...]:
    types = [_input_type(scope)]
    while len(types) < scope.bounds.entry_parameters and scope.maybe("one-more-input"):
        steers = scope.maybe("entry-steering-input")
        types.append((BOOL if scope.maybe("bool-parameter") else INT) if steers else _input_type(scope))
    first_is_inout = scope.has("inout") and scope.maybe("entry-inout")
    return tuple(
        Parameter(f"x{index + 1}", type_, inout=first_is_inout and not index) for index, type_ in enumerate(types)
    )


def _input_type(scope: Scope) -> Type:
    return differentiable_type(scope) if scope.maybe("entry-other-input") else scope.draft.real
