from pathlib import Path

import pytest

CODE = "import _Differentiation\n@differentiable(reverse)\nfunc f(_ x: Double) -> Double { return sin(x) }\n"


@pytest.fixture
def case(fakes):
    """Writes a case under the given comments, into the folder `cases`."""

    def write(name, *comments, code=CODE):
        path = Path("cases") / f"{name}.swift"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"// {comment}\n" for comment in comments) + code)
        return path

    return write
