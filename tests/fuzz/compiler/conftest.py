import pytest

from fuzz.compiler.pipeline import CONFIGURATIONS
from fuzz.targets.base import TargetOptions
from fuzz.targets.native.target import NativeTarget


@pytest.fixture(scope="module")
def targets():
    opened = {name: NativeTarget(name, TargetOptions()) for name in CONFIGURATIONS}
    yield opened
    for target in opened.values():
        target.close()
