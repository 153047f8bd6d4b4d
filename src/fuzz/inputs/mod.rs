//! Builds valid IR from the shapes of patterns.
//!
//! An input is one function. Its body holds instances of patterns, which may share values and ops, and some of which
//! are spoiled in one place. Each known op is verified as it is added, so the whole always verifies.

mod blocks;
mod body;
mod constants;
mod groups;
mod instance;
mod palette;
mod results;

use std::borrow::Cow;
use std::collections::HashSet;

use arbitrary::Unstructured;
use pdlvm_compiler::pattern::{Def, Pattern, Text};
use pdlvm_compiler::{Compiler, direct};
use pdlvm_ir::Dialects;

use super::dice::Dice;
use body::Body;
use instance::Instance;

/// Makes valid IR that a set's patterns match, or narrowly miss. The same bytes give the same IR in one version.
#[derive(Clone, Debug)]
pub struct Generator {
    dialects: Dialects,
    patterns: Vec<Pattern>,
    words: Words,
}

/// The names and constants that the patterns mention. What one pattern asks for makes a near miss for another.
#[derive(Clone, Debug, Default)]
struct Words {
    op_names: Vec<Text>,
    types: Vec<Text>,
    attrs: Vec<Text>,
}

/// How often an instance is begun again because one of its ops would not verify.
const ATTEMPTS: usize = 12;
/// How often it is begun again because its conditions do not hold.
const REDRAWS: usize = 4;

impl Generator {
    /// A generator for the PDLL and PDL patterns that `compiler` holds. Patterns in `pdl_interp` have no shapes, and are left out.
    pub fn new(compiler: &Compiler) -> Self {
        let (mut words, mut taken) = (Words::default(), HashSet::new());
        for pattern in compiler.patterns() {
            for var in pattern.match_vars() {
                match &pattern[var].def {
                    Def::Op(spec) => words.op_names.extend(spec.name.clone()),
                    Def::Attr { value, .. } => words.attrs.extend(value.clone()),
                    Def::Type(ty) => words.types.extend(ty.clone()),
                    Def::Types(types) => words.types.extend(types.iter().flatten().cloned()),
                    _ => {}
                }
            }
        }
        // No near miss may take the name of an op whose results are taken for granted.
        for pattern in compiler.patterns().iter().filter(|pattern| results::leaves_out_types(pattern, pattern.root)) {
            let name = pattern.op_spec(pattern.root).and_then(|spec| spec.name.as_ref());
            taken.extend(name.filter(|name| compiler.dialects().op(name).is_none()));
        }
        words.op_names.retain(|name| !taken.contains(name));
        for list in [&mut words.op_names, &mut words.types, &mut words.attrs] {
            list.sort_unstable();
            list.dedup();
        }
        Self { dialects: compiler.dialects().clone(), patterns: compiler.patterns().to_vec(), words }
    }

    /// The number of patterns that it has shapes for. They are the program's first, in the same order.
    pub fn pattern_count(&self) -> usize {
        self.patterns.len()
    }

    /// A module, as text in generic form, with instances of several patterns that overlap.
    pub fn input(&self, bytes: &mut Unstructured<'_>) -> String {
        let mut dice = Dice::new(bytes);
        let mut body = Body::new(&self.dialects, &self.words);
        let mut next = dice.pick(&self.patterns.iter().collect::<Vec<_>>());
        for _ in 0..2 + dice.below(4) {
            let Some(pattern) = next else { break };
            let slips = dice.one_in(3);
            add(pattern, &mut body, &mut dice, slips, 0);
            next = self.neighbour(&body, &mut dice);
        }
        body.finish(&mut dice)
    }

    /// A module, as text in generic form, with one instance of the pattern at this position. It has the pattern's
    /// shape unless no valid IR of that shape was found. Its conditions often hold, but need not.
    ///
    /// # Panics
    /// If `pattern` is not below [`Self::pattern_count`].
    pub fn input_for(&self, pattern: usize, bytes: &mut Unstructured<'_>) -> String {
        let mut dice = Dice::new(bytes);
        let mut body = Body::new(&self.dialects, &self.words);
        add(&self.patterns[pattern], &mut body, &mut dice, false, REDRAWS);
        body.finish(&mut dice)
    }

    /// A pattern, by preference one that could take in an op that `body` already has.
    fn neighbour(&self, body: &Body<'_>, dice: &mut Dice<'_, '_>) -> Option<&Pattern> {
        let start = dice.below(self.patterns.len());
        let name = dice.pick(&body.ops).filter(|_| !dice.one_in(4)).map(|op| body.module.op_name_text(op));
        let mentions = |pattern: &&Pattern| {
            pattern.matched_ops().any(|op| pattern.op_spec(op).is_some_and(|spec| spec.name.as_deref() == name))
        };
        let (before, after) = self.patterns.split_at(start);
        after.iter().chain(before).find(mentions).or(after.first())
    }
}

fn add(pattern: &Pattern, body: &mut Body<'_>, dice: &mut Dice<'_, '_>, slips: bool, mut redraws: usize) {
    let (ops, mut attempts) = (body.ops.len(), ATTEMPTS);
    let ordered = match pattern.either_count() {
        0 => Cow::Borrowed(pattern),
        count => Cow::Owned(pattern.in_order(dice.below(1 << count.min(30)))),
    };
    while attempts > 0 {
        match Instance::new(&ordered, body, dice, slips).build() {
            None => attempts -= 1,
            Some(()) if redraws > 0 && fails_condition(&ordered, body, ops) => redraws -= 1,
            Some(()) => return,
        }
        body.truncate(ops);
    }
}

/// Whether the standard natives rule out every match at the ops from position `first` on. Another native may hold.
fn fails_condition(pattern: &Pattern, body: &mut Body<'_>, first: usize) -> bool {
    let ops = Vec::from_iter(body.ops[first..].iter().flat_map(|&op| body.module.walk(op)));
    !pattern.conditions.is_empty() && {
        let (module, natives) = body.with_natives();
        ops.into_iter().all(|op| matches!(direct::match_at(pattern, module, natives, op), Ok(Err(_))))
    }
}
