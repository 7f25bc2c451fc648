import json
import shutil
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parent.parent / "records" / "format-1"
HOSTILE = "</textarea></pre><script>window.hacked=1</script> ]]> | [x](y) ``` \x1b[31m"


@pytest.fixture
def leak(fakes):
    """The sample is in `out`. This finding's source, title and compiler output are full of markup."""
    shutil.copytree(SAMPLE, "out")
    case = Path("out/findings/leak-59dd0d1126b9/case.swift")
    case.write_text(f"// {HOSTILE}\n{case.read_text()}")
    record = json.loads(case.with_name("finding.json").read_text())
    record["results"][0] |= {"explanation": f"{record['results'][0]['explanation']}\n{HOSTILE}", "version": HOSTILE}
    case.with_name("finding.json").write_text(json.dumps(record))
    return case
