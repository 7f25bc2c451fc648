import os
import shutil
from functools import cache

import pytest

from fuzz.targets.base import TargetOptions
from fuzz.targets.swift import SwiftTarget


@pytest.fixture(scope="session")
def swift():
    """Gives the target for a configuration."""
    if not shutil.which("swiftc"):
        if os.environ.get("GRADSMITH_REQUIRE_SWIFT"):
            pytest.fail("GRADSMITH_REQUIRE_SWIFT is set, and swiftc is not on PATH")
        pytest.skip("needs a Swift toolchain: swiftc is not on PATH")
    return cache(lambda configuration="Onone", *flags: SwiftTarget(configuration, TargetOptions(swift_flags=flags)))
