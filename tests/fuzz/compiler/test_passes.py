from fuzz.compiler.codegen.module import write_module
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Role
from fuzz.compiler.ir.types import as_signature
from tests.fuzz.compiler.programs import compiled, ir_of, passing

CALLS_IN_A_LOOP = """
// at: 0.5
func square(_ x: Double) -> Double { x * x }
func step(_ x: Double) -> Double { square(x) * 0.5 + square(sin(x)) }
ENTRY(_ x: Double) -> Double {
  var y = x
  for i in 0..<10 { if i % 2 == 0 { y = step(y) } else { y += square(x) } }
  return y
}"""

GENERIC = """
// at: 0.5
protocol Ring: Differentiable { @differentiable(reverse) static func * (a: Self, b: Self) -> Self }
extension Double: Ring {}
extension Float: Ring {}
func cube<T: Ring>(_ x: T) -> T { x * x * x }
func twice<T: Differentiable>(_ f: @differentiable(reverse) (T) -> T, _ x: T) -> T { f(f(x)) }
ENTRY(_ x: Double) -> Double { cube(x) + Double(cube(Float(x))) + twice({ sin($0) }, x) }"""


def test_generic_code_is_compiled_once_and_meets_concrete_code_through_thunks():
    module = compiled(GENERIC)
    assert [each.generics for each in module.bodies(Role.VJP) if each.name.startswith("cube")] == [("T",)]
    assert {"f64", "f32"} == set(next(f for f in module.functions.values() if f.role is Role.REQUIREMENT).witnesses)
    assert module.bodies(Role.REABSTRACTION_THUNK)


def test_onone_makes_a_closure_for_each_call_and_counts_three_operations_on_it(targets):
    costs = passing(CALLS_IN_A_LOOP, targets["Onone"])
    assert costs.closure_allocations == 1 + 5 * 3 + 5
    assert costs.closure_refcount_ops == 1 + 20 * 3


def test_a_consuming_gradient_neither_retains_nor_releases_a_closure(targets):
    costs = passing(CALLS_IN_A_LOOP, targets["callee-owned"])
    assert (costs.closure_allocations, costs.closure_refcount_ops) == (21, 0)


def test_specialization_leaves_one_closure_through_branches_loops_witnesses_and_function_values(targets):
    assert passing(CALLS_IN_A_LOOP, targets["specialize-closures"]).closure_allocations == 1
    assert passing(GENERIC, targets["specialize-closures"]).closure_allocations == 1


def test_a_large_value_goes_by_address_and_its_small_tangent_does_not(targets):
    source = """
    // at: 0.5
    struct Wide: Differentiable { var x: Double; @noDerivative var a, b, c, d: Int }
    func read(_ w: Wide) -> Double { w.x * Double(w.d) }
    ENTRY(_ x: Double) -> Double { read(Wide(x: x, a: 1, b: 2, c: 3, d: 4)) }"""
    (vjp,) = [each for each in compiled(source, "by-address").bodies(Role.VJP) if each.name.startswith("read")]
    assert vjp.signature.parameters[0].indirect
    assert not as_signature(vjp.signature.results[-1].type).results[0].indirect
    assert passing(source, targets["by-address"]).gradient == (4.0,)


def test_only_what_cannot_escape_moves_to_the_stack_and_a_loop_reuses_its_slot(targets):
    source = """
    // at: 0.5
    ENTRY(_ x: Double) -> [Double] {
      var sum = 0.0
      for i in 0..<100 { let pair = [1.0, Double(i)]; sum += pair[i % 2] * x }
      return [sum]
    }"""
    before, after = (passing(source, targets[name]).allocations for name in ("Onone", "lower-allocations"))
    assert before - after == 100
    for function in write_module(compiled(source, "lower-allocations")).llvm.split("define "):
        assert "alloca" not in function.partition("\nbr ")[2]


def test_a_slot_in_generic_code_holds_the_widest_of_its_types(targets):
    source = """
    // at: 0.5
    struct Wide: Differentiable { var a, b, c, d, e: Double }
    func pick<T: Differentiable>(_ first: T, _ second: T, _ count: Int) -> T {
      var one = first
      var other = second
      for _ in 0..<count { let old = one; one = other; other = old }
      return one
    }
    ENTRY(_ x: Double) -> Double {
      let wide = pick(Wide(a: 1, b: 2, c: 3, d: 4, e: 5), Wide(a: x, b: 2, c: 3, d: 4, e: x * x), 3)
      return wide.a + wide.e + pick(x, 3 * x, 1)
    }"""
    assert passing(source, targets["Onone"]).gradient == (5.0,)


def test_device_tapes_are_reached_only_by_copies():
    used = {each.op for f in compiled(CALLS_IN_A_LOOP, "device-tape").bodies() for each in f.instructions()}
    assert {ops.COPY_TO_DEVICE, ops.COPY_FROM_DEVICE} <= used
    assert used.isdisjoint({ops.STORE_ENTRY, ops.LOAD_ENTRY})


def test_inlining_and_merging_leave_one_sine_but_two_loop_contexts():
    source = """
    func power(_ x: Double) -> Double { var p = sin(x); for _ in 0..<2 { p *= x }; return p }
    ENTRY(_ x: Double) -> Double { var s = sin(x); for _ in 0..<2 { s *= x }; return s + power(x) }"""
    vjp = next(part for part in ir_of(source, "O").split("\n\n") if '@"#vjp"' in part)
    assert (vjp.count("= sin("), vjp.count("make_context")) == (1, 2)
