import os
from functools import cache

import pytest

from fuzz.targets.base import TargetOptions, TargetUnavailableError
from fuzz.targets.enzyme.target import EnzymeTarget


@pytest.fixture(scope="session")
def enzyme():
    """Gives the target for a configuration."""
    try:
        EnzymeTarget("reverse", TargetOptions())
    except TargetUnavailableError as error:
        (pytest.fail if os.environ.get("GRADSMITH_REQUIRE_ENZYME") else pytest.skip)(str(error))
    return cache(lambda configuration="reverse": EnzymeTarget(configuration, TargetOptions()))
