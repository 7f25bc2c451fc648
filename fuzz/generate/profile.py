"""All that a program depends on besides its choices."""

from dataclasses import dataclass

from oracles.language.case import Case
from oracles.language.features import FEATURES


@dataclass(frozen=True, slots=True)
class Bounds:
    """Every limit on the size of a program and of its run."""

    # Rules stop starting new statements at a number drawn from this range; closing the open blocks adds a
    # few. Compile time grows with size, so the range is narrow.
    fewest_statements: int = 28
    most_statements: int = 38
    # The same for one callee, closure or nested block: small, so that a program holds several of each.
    callee_statements: int = 6
    closure_statements: int = 2
    block_statements: int = 4

    expression_depth: int = 2  # Swift's type checker takes exponential time in the number of operators
    block_depth: int = 3  # enough for a jump, in a loop, in a loop
    call_depth: int = 3  # enough for generic code that calls generic code from a helper
    parameters: int = 4  # three permute in every way, and one more steers
    entry_parameters: int = 3  # as many as `valueWithPullback` takes

    structs: int = 2  # each costs a synthesized tangent type; a generic struct comes on top
    large_struct_fields: int = 5  # Swift passes a value of more than four words by address
    conformer_leaves: int = 7  # a witness is one expression with a term per number in the type
    array_elements: int = 3  # in a literal

    largest_int: int = 4  # every Int lies between 0 and this, so any Int can be a trip count
    loop_depth: int = 2  # counted through calls: the innermost statement runs some 25 times at most
    call_cost: int = 60  # the estimated number of statements that all runs of one call site may execute

    # A product has at least one operand that is no larger than this, so nothing is squared again and again.
    # It admits the product of two inputs, and its exponential is still moderate.
    largest_factor: float = 3.0
    unread_values: int = 4  # when more than this wait to be read, a statement gathers them


@dataclass(frozen=True, slots=True)
class Profile:
    """`weights` replaces entries of `weights.WEIGHTS`, by name."""

    features: frozenset[str] = frozenset(FEATURES)
    weights: tuple[tuple[str, int], ...] = ()
    bounds: Bounds = Bounds()
    # The rest is for `fuzz.explore`.
    parents: tuple[Case, ...] = ()  # some programs hold a mutant of one of these
    around: Case | None = None  # every program is a neighbour of this
