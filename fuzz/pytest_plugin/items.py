"""What the tests of a corpus and of a campaign have in common."""

from pathlib import Path
from typing import NoReturn

import pytest

from fuzz.errors import HarnessError
from fuzz.pytest_plugin.request import in_our_terms
from fuzz.selftest import SelfTestError
from oracles.language.errors import InputError


class GradsmithItem(pytest.Item):
    """Only a fault in gradsmith itself shows a traceback."""

    def check(self) -> None:
        raise NotImplementedError

    def runtest(self) -> None:
        try:
            self.check()
            return
        except (InputError, HarnessError, SelfTestError) as error:
            message = in_our_terms(str(error))
        # Out here, pytest shows no chained exception.
        self.fail(message)

    def fail(self, *paragraphs: str) -> NoReturn:
        pytest.fail("\n\n".join(paragraph.rstrip() for paragraph in paragraphs), pytrace=False)

    def skip(self, reason: str) -> NoReturn:
        raise pytest.skip.Exception(in_our_terms(reason), _use_item_location=True)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.nodeid
