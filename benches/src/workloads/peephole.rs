//! 24 algebraic identities, and three shapes of code to run them on.

use fastrand::Rng;

use super::Workload;
use super::function::{Function, OPS_PER_FUNCTION, payload};
use super::pattern::Pattern;
use super::term::{A, B, C, LESS_THAN, Term, Variable, binary_ops, choose, int, literal, op, plain_op};

/// The share of terms that are drawn from the rules.
const MATCHING: f64 = 0.15;

/// Earlier rules have the higher benefit. `by_hand.rs` and `reference/peepholes.cpp` hold the same list.
fn rules() -> Vec<(Term, Term)> {
    let [add, sub, mul, and, or, xor] =
        ["arith.addi", "arith.subi", "arith.muli", "arith.andi", "arith.ori", "arith.xori"]
            .map(|name| move |left, right| int(name, left, right));
    let [addf, subf, mulf] =
        ["arith.addf", "arith.subf", "arith.mulf"].map(|name| move |left, right| op(name, "f32", [left, right]));
    let negf = |operand| op("arith.negf", "f32", [operand]);
    let select = |condition, left, right| op("arith.select", "i32", [condition, left, right]);
    let number = |value| literal(value, "i32");
    vec![
        (add(A, number(0)), A),
        (add(sub(A, B), B), A),
        (add(mul(A, B), mul(A, C)), mul(A, add(B, C))),
        (sub(A, number(0)), A),
        (sub(A, A), number(0)),
        (sub(add(A, B), B), A),
        (sub(add(A, B), A), B),
        (sub(number(0), sub(number(0), A)), A),
        (mul(A, number(1)), A),
        (mul(A, number(0)), number(0)),
        (mul(A, number(2)), add(A, A)),
        (xor(A, A), number(0)),
        (xor(xor(A, B), B), A),
        (and(A, A), A),
        (and(A, or(A, B)), A),
        (or(A, A), A),
        (or(and(A, B), and(A, C)), and(A, or(B, C))),
        (select(C, A, A), A),
        (select(op(LESS_THAN, "i1", [A, B]), A, B), int("arith.minsi", A, B)),
        (op("arith.trunci", "i32", [op("arith.extsi", "i64", [A])]), A),
        (negf(negf(A)), A),
        (addf(mulf(A, B), C), op("math.fma", "f32", [A, B, C])),
        (mulf(A, literal(1, "f32")), A),
        (subf(A, negf(B)), addf(A, B)),
    ]
}

pub(super) fn with_rules(name: &str, payload: String) -> Workload {
    let rules = rules();
    let benefits = (1..=rules.len()).rev();
    let patterns = rules.iter().zip(benefits).map(|((from, to), benefit)| Pattern::matching(from).replace(benefit, to));
    Workload { name: name.to_owned(), patterns: patterns.collect(), payload }
}

fn mixed_code(seed: u64, ops: usize, ops_per_function: usize) -> String {
    let sources: Vec<Term> = rules().into_iter().map(|rule| rule.0).collect();
    payload(&mut Rng::with_seed(seed), ops, ops_per_function, &["i1", "i32", "f32"], |rng| {
        if rng.f64() < MATCHING { choose(rng, &sources) } else { plain_op(rng, &["i32", "i32", "f32"]) }
    })
}

/// 24 algebraic identities, over code in which most ops match nothing.
pub fn peephole(seed: u64, ops: usize) -> Workload {
    with_rules("peephole", mixed_code(seed, ops, OPS_PER_FUNCTION))
}

/// [`peephole`] with all ops in one block.
pub fn one_function(seed: u64, ops: usize) -> Workload {
    with_rules("one-function", mixed_code(seed, ops, ops.max(1)))
}

/// The patterns of [`peephole`], over a value with at least `uses` uses. The value is replaced, and some of its users
/// are erased.
pub fn many_uses(seed: u64, uses: usize) -> Workload {
    let rng = &mut Rng::with_seed(seed);
    let mut function = Function::new(&["i32"]);
    let start = int("arith.addi", A, literal(0, "i32"));
    let hub = function.add(rng, &start, &[]);
    function.fill(rng, start.size() + uses, &[(Variable(1), hub)], |rng| {
        if rng.f64() < MATCHING {
            int("arith.subi", int("arith.addi", A, B), B)
        } else {
            int(choose(rng, binary_ops("i32")), A, B)
        }
    });
    with_rules("many-uses", function.finish(0))
}
