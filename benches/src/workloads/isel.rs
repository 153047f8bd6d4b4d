//! Instruction selection: many overlapping tiles, and every op gets rewritten.

use std::collections::HashSet;

use fastrand::Rng;

use super::Workload;
use super::function::{OPS_PER_FUNCTION, payload};
use super::pattern::Pattern;
use super::term::{A, B, Node, Term, Type, Variable, binary_ops, choose, literal, plain_op};

const TYPES: [Type; 6] = ["i8", "i16", "i32", "i64", "f32", "f64"];
const DEPTH: usize = 3;

/// Instruction selection with `patterns` overlapping tiles. There are at least the 65 that cover one op each.
pub fn isel(seed: u64, ops: usize, patterns: usize) -> Workload {
    let rng = &mut Rng::with_seed(seed);
    let mut tiles = vec![Term::Constant(Variable(0))];
    tiles.extend(TYPES.iter().flat_map(|&ty| binary_ops(ty).iter().map(move |name| pinned(name, ty, [A, B]))));
    let mut seen: HashSet<Term> = tiles.iter().cloned().collect();
    while tiles.len() < patterns {
        let ty = choose(rng, &TYPES);
        let tile = tile(rng, ty, DEPTH, &mut 0);
        if seen.insert(tile.clone()) {
            tiles.push(tile);
        }
    }
    let payload = payload(rng, ops, OPS_PER_FUNCTION, &TYPES, |rng| {
        if rng.bool() { choose(rng, &tiles[1..]) } else { plain_op(rng, &TYPES) }
    });

    // Larger tiles win.
    tiles.sort_by_key(Term::size);
    let select = |(tile, benefit)| Pattern::matching(tile).select(benefit, &format!("target.i{benefit}"));
    Workload { name: format!("isel-{patterns}"), patterns: tiles.iter().zip(1..).map(select).collect(), payload }
}

fn pinned(name: &'static str, ty: Type, operands: [Term; 2]) -> Term {
    Term::Op(Node { name, ty, operands: operands.into(), pinned: true })
}

/// A random tree of ops. `variables` counts those that it has used so far.
fn tile(rng: &mut Rng, ty: Type, depth: usize, variables: &mut u32) -> Term {
    let name = choose(rng, binary_ops(ty));
    let operands = [(); 2].map(|()| match rng.f64() {
        ..0.45 if depth > 1 => tile(rng, ty, depth - 1, variables),
        0.92.. => literal(choose(rng, &[0, 1, 2, 4, 8, 16]), ty),
        0.86.. if *variables > 0 => Term::Value(Variable(rng.u32(..*variables) as usize)),
        roll => {
            let fresh = Variable(*variables as usize);
            *variables += 1;
            if roll > 0.76 { Term::Constant(fresh) } else { Term::Value(fresh) }
        }
    });
    pinned(name, ty, operands)
}
