"""Enzyme's modes. Each is C++ that gives `flat` a pullback, in the two halves that the scenarios call.

`make` runs the function, with zero seeds. `pull` adds the pullback of `seeds` to `gradient`, which starts at zero.
"""

from collections.abc import Sequence
from string import Template
from typing import NamedTuple

# As in driver/steps.c.
_RUN = "struct Run { long ins, outs; double *inputs, *gradient, *fixed, *outputs, *seeds; void *tape; };"
_ARGUMENTS = "enzyme_dup, r.inputs, r.gradient, enzyme_const, r.fixed, enzyme_dup, r.outputs, r.seeds"


class Mode(NamedTuple):
    description: str
    code: str

    def text(self, flags: Sequence[str]) -> str:
        flag = "".join(f"{each}, " for each in flags)
        code = Template(self.code).substitute(arguments=f"(void *)flat, {flag}{_ARGUMENTS}")
        return f'extern "C" int {flag}enzyme_dup, enzyme_const;\n{_RUN}\n{code}'


MODES = {
    "reverse": Mode(
        "reverse mode, in one call",
        """\
void __enzyme_autodiff(void *, ...);
void pull(Run &r) { __enzyme_autodiff($arguments); }
void make(Run &r) { pull(r); }
""",
    ),
    "split": Mode(
        "reverse mode, as an augmented forward pass that makes a tape and a reverse pass that frees it",
        """\
void *__enzyme_augmentfwd(void *, ...);
void __enzyme_reverse(void *, ...);
void make(Run &r) { r.tape = __enzyme_augmentfwd($arguments); }
void pull(Run &r) { __enzyme_reverse($arguments, r.tape); }
""",
    ),
    "forward": Mode(
        "forward mode, once for each input",
        """\
void __enzyme_fwddiff(void *, ...);
void make(Run &r) { __enzyme_fwddiff($arguments); }
void pull(Run &r) {
  for (long i = 0; i < r.ins; i++) {
    double direction[r.ins], tangents[r.outs];
    for (long j = 0; j < r.ins; j++) direction[j] = i == j;
    for (long j = 0; j < r.outs; j++) tangents[j] = 0;
    Run column = {r.ins, r.outs, r.inputs, direction, r.fixed, r.outputs, tangents};
    make(column);
    for (long j = 0; j < r.outs; j++) r.gradient[i] += r.seeds[j] * tangents[j];
  }
}
""",
    ),
}
