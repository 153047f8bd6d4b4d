//! Constant folding and strength reduction, where every pattern calls a native.

use fastrand::Rng;

use super::Workload;
use super::function::{OPS_PER_FUNCTION, payload};
use super::pattern::Pattern;
use super::term::{A, Term, Variable, binary_ops, choose, int, literal, plain_op};

const LEFT: Variable = Variable(1);
const RIGHT: Variable = Variable(2);
const FOLDED: Variable = Variable(3);

const FOLDS: [(&str, &str); 5] = [
    ("arith.addi", "int_add"),
    ("arith.muli", "int_mul"),
    ("arith.andi", "int_and"),
    ("arith.ori", "int_or"),
    ("arith.xori", "int_xor"),
];

struct Rule {
    source: Term,
    native: &'static str,
    arguments: &'static [Variable],
    replacement: Term,
}

/// Earlier rules have the higher benefit.
fn rules() -> Vec<Rule> {
    let [left, right, folded] = [LEFT, RIGHT, FOLDED].map(|variable| move || Term::Constant(variable));
    let mut rules = Vec::new();
    for (name, native) in FOLDS {
        let fold = (int(name, left(), right()), folded());
        let reassociate = (int(name, int(name, A, left()), right()), int(name, A, folded()));
        for (source, replacement) in [fold, reassociate] {
            rules.push(Rule { source, native, arguments: &[LEFT, RIGHT], replacement });
        }
    }
    let (source, replacement) = (int("arith.muli", A, right()), int("arith.shli", A, folded()));
    rules.push(Rule { source, native: "int_log2", arguments: &[RIGHT], replacement });
    rules
}

fn with_rules(name: &str, seed: u64, ops: usize, draw: impl FnMut(&mut Rng) -> Term) -> Workload {
    let rules = rules();
    let patterns = rules.iter().zip((1..=rules.len()).rev()).map(|(rule, benefit)| {
        Pattern::matching(&rule.source).call(rule.native, rule.arguments, FOLDED).replace(benefit, &rule.replacement)
    });
    let payload = payload(&mut Rng::with_seed(seed), ops, OPS_PER_FUNCTION, &["i32"], draw);
    Workload { name: name.to_owned(), patterns: patterns.collect(), payload }
}

/// Constant folding and strength reduction, where every pattern calls a native.
pub fn folding(seed: u64, ops: usize) -> Workload {
    let sources: Vec<Term> = rules().into_iter().map(|rule| rule.source).collect();
    with_rules("folding", seed, ops, |rng| if rng.bool() { choose(rng, &sources) } else { plain_op(rng, &["i32"]) })
}

/// The patterns of [`folding`], over `constants` constants that all differ. Each has one user, so there are twice as
/// many ops.
pub fn distinct_constants(seed: u64, constants: usize) -> Workload {
    let mut number = 0_i32;
    with_rules("distinct-constants", seed, 2 * constants, |rng| {
        // An odd step visits every `i32` before it repeats one.
        number = number.wrapping_add(0x3779_B9B1);
        int(choose(rng, binary_ops("i32")), A, literal(number, "i32"))
    })
}
