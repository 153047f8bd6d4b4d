//! Inputs to try without a solver: all of them if they are few, and else those at which arithmetic tends to go wrong.

use crate::claim::Effort;
use crate::term::{Assignment, Format, Formula, Rounding, Sort, Term};

pub(crate) struct Samples<'t> {
    /// Each with its likely values.
    variables: Vec<(Term<'t>, Vec<u128>)>,
    pub(crate) are_all: bool,
    remaining: std::ops::Range<u64>,
    /// The seed is fixed, so that a pattern always gets the same verdict.
    random: fastrand::Rng,
}

impl<'t> Samples<'t> {
    pub(crate) fn new(formula: &Formula, variables: &[Term<'t>], effort: Effort<'_>) -> Self {
        let bits: u32 = variables.iter().map(|variable| variable.width()).sum();
        let all = 1u64.checked_shl(bits).filter(|&all| all <= effort.all_up_to);
        let likely = |variable: Term<'_>| {
            let mut values = formula.format_of(variable).map_or_else(|| integers(variable.width()), floats);
            let mentioned = formula.constants().filter(|(sort, _)| sort.width() == variable.width());
            values.extend(mentioned.flat_map(|(_, bits)| [bits, bits, bits.wrapping_add(1), bits.wrapping_sub(1)]));
            values
        };
        let variables = variables.iter().map(|&it| (it, if all.is_some() { Vec::new() } else { likely(it) })).collect();
        let remaining = 0..all.unwrap_or(effort.samples);
        Self { variables, are_all: all.is_some(), remaining, random: fastrand::Rng::with_seed(1) }
    }

    /// Sets the variables to the next sample, and says whether there was one.
    pub(crate) fn next(&mut self, inputs: &mut Assignment) -> bool {
        let Some(mut number) = self.remaining.next() else { return false };
        // Some faults show only without poison and flags, and some only with many flags.
        let (odds, mut previous) = (self.random.u8(0..4), 0);
        for (variable, likely) in &self.variables {
            let sort = variable.sort();
            let bits = match (sort, self.random.u8(0..10)) {
                _ if self.are_all => std::mem::replace(&mut number, 0).into(),
                (Sort::Bool, _) => (self.random.u8(0..4) < odds).into(),
                (_, 0) => self.random.u128(..),
                (_, 1) => 1 << self.random.u32(0..sort.width()),
                (_, 2) => previous,
                _ => likely[self.random.usize(..likely.len())],
            };
            number = (bits >> sort.width().min(64)) as u64;
            previous = if sort == Sort::Bool { previous } else { bits };
            inputs.set(*variable, bits & sort.ones());
        }
        true
    }
}

fn integers(width: u32) -> Vec<u128> {
    let (least, width) = (1i128 << (width - 1), i128::from(width));
    let near = [0, 0, 1, 2, 3, 7, -1, -2, -3, least, least + 1, least - 1, least / 2, width, width - 1, width / 2];
    near.map(i128::cast_unsigned).into()
}

fn floats(format: Format) -> Vec<u128> {
    let numbers = [0.0, 0.1, 0.5, 1.0, 1.5, 2.0, 3.0, 255.0].map(|number| format.encode(number, Rounding::NearestEven));
    let edges = [1, 1 << format.fraction(), numbers[3] + 1, format.infinity() - 1, format.infinity(), format.nan()];
    numbers.into_iter().chain(edges).flat_map(|bits| [bits, bits | format.sign()]).collect()
}
