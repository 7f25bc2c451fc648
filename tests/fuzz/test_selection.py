from types import SimpleNamespace

import pytest

from fuzz.selection import select_features
from oracles.language.errors import InputError
from oracles.language.features import STORAGES

PLAIN = SimpleNamespace(name="plain", features=frozenset({"array", "for", "if"}))
STORING = SimpleNamespace(name="storing", features=frozenset({"array", "for", "array-write", *STORAGES}))


def test_targets_share_constructs_but_one_is_enough_for_a_storage():
    assert select_features([PLAIN, STORING], [], []) == {"array", "for", *STORAGES}
    assert select_features([PLAIN], [], []) == PLAIN.features


def test_a_choice_that_names_no_storage_leaves_them_all():
    assert select_features([STORING], ["array"], []) == {"array", *STORAGES}
    assert select_features([STORING], ["array,array-in-place"], []) == {"array", "array-in-place"}


def test_arrays_must_be_stored_somehow():
    with pytest.raises(InputError, match="no way to store arrays"):
        select_features([STORING], [], list(STORAGES))
