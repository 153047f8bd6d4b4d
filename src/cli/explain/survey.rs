//! Tries patterns one by one with the direct matcher, and keeps the matches and the closest misses.

use std::cmp::Reverse;
use std::collections::HashMap;

use pdl_vm::{Natives, RewriteError};
use pdlvm_compiler::direct::{self, Bindings, Miss, Reason};
use pdlvm_compiler::pattern::Pattern;
use pdlvm_ir::{Module, Op};

/// A pattern that matches at `root`. Patterns go by their position.
pub(super) struct Hit {
    pub(super) pattern: usize,
    pub(super) root: Op,
    pub(super) bindings: Bindings<Module>,
    /// The pattern that the VM would choose there, which may be this one.
    pub(super) winner: usize,
}

/// A pattern that does not match at `root`.
pub(super) struct NearMiss {
    pub(super) pattern: usize,
    pub(super) root: Op,
    pub(super) miss: Miss<Module>,
    /// How much of the pattern was bound, in thousandths.
    pub(super) closeness: usize,
    /// Whether some other pattern matches there.
    is_taken: bool,
}

/// Some findings of one sort, and how many there were in all.
pub(super) struct Sample<T> {
    pub(super) kept: Vec<T>,
    pub(super) total: usize,
}

pub(super) struct Survey<'p> {
    patterns: &'p [Pattern],
    /// By pattern: whether the user asked about it.
    is_chosen: &'p [bool],
    /// The patterns by their root's name. `None` has those for any op.
    by_root: HashMap<Option<&'p str>, Vec<usize>>,
    limit: usize,
    pub(super) hits: Sample<Hit>,
    pub(super) misses: Sample<NearMiss>,
}

pub(super) fn root_name(pattern: &Pattern) -> Option<&str> {
    pattern.op_spec(pattern.root)?.name.as_deref()
}

impl<'p> Survey<'p> {
    /// One that keeps the first `limit` matches and the closest `limit` misses of the chosen patterns.
    pub(super) fn new(patterns: &'p [Pattern], is_chosen: &'p [bool], limit: usize) -> Self {
        let mut by_root: HashMap<_, Vec<_>> = HashMap::new();
        for (number, pattern) in patterns.iter().enumerate() {
            by_root.entry(root_name(pattern)).or_default().push(number);
        }
        let (hits, misses) = (Sample { kept: Vec::new(), total: 0 }, Sample { kept: Vec::new(), total: 0 });
        Self { patterns, is_chosen, by_root, limit, hits, misses }
    }

    /// Tries the patterns whose root can be `root`, or with `whatever_name` also the other chosen ones.
    pub(super) fn visit(
        &mut self,
        module: &mut Module,
        natives: &mut Natives<'_, Module>,
        root: Op,
        whatever_name: bool,
    ) -> Result<(), RewriteError> {
        let (by_root, patterns) = (&self.by_root as &HashMap<Option<&str>, _>, self.patterns);
        let mut order: Vec<usize> = [Some(module.op_name_text(root)), None]
            .iter()
            .filter_map(|name| by_root.get(name))
            .flatten()
            .copied()
            .collect();
        order.extend((0..if whatever_name { patterns.len() } else { 0 }).filter(|&number| self.is_chosen[number]));
        order.sort_unstable_by_key(|&number| (Reverse(patterns[number].benefit), number));
        order.dedup();
        if !order.iter().any(|&number| self.is_chosen[number]) {
            return Ok(());
        }
        let (mut winner, first_miss) = (None, self.misses.kept.len());
        for pattern in order {
            let is_chosen = self.is_chosen[pattern];
            if !is_chosen && winner.is_some() {
                continue;
            }
            match direct::match_at(&patterns[pattern], module, natives, root)? {
                Ok(bindings) => {
                    let winner = *winner.get_or_insert(pattern);
                    self.hits.total += usize::from(is_chosen);
                    if is_chosen && self.hits.kept.len() < self.limit {
                        self.hits.kept.push(Hit { pattern, root, bindings, winner });
                    }
                }
                Err(miss) if is_chosen => {
                    // A condition is tested last, and the variables that only it binds do not make the miss less close.
                    let closeness = match miss.reason {
                        Reason::Condition(position) => 1000 + position,
                        _ => 1000 * miss.progress() / (patterns[pattern].match_size + 1),
                    };
                    self.misses.total += 1;
                    self.misses.kept.push(NearMiss { pattern, root, miss, closeness, is_taken: false });
                }
                Err(_) => {}
            }
        }
        self.misses.kept[first_miss..].iter_mut().for_each(|miss| miss.is_taken = winner.is_some());
        if self.misses.kept.len() / 4 > self.limit {
            self.keep_closest();
        }
        Ok(())
    }

    /// Puts the misses in order: the closest first, and among equals those at an op that nothing matches.
    pub(super) fn keep_closest(&mut self) {
        self.misses.kept.sort_by_key(|miss| (Reverse(miss.closeness), miss.is_taken));
        self.misses.kept.truncate(self.limit);
    }
}

#[cfg(test)]
mod tests {
    use pdl_vm::{Matcher, Program};
    use pdlvm_ir::Context;

    use super::*;
    use crate::cli::spelling::Spelling;
    use pdlvm_testkit::patterns::{Language, natives};
    use pdlvm_testkit::targets::Case;

    #[test]
    fn the_verdict_is_the_vms_whichever_patterns_are_asked_about() {
        let (mut wins, mut losses, mut misses) = (0, 0, 0);
        for seed in 0..150u64 {
            let case = Case::new(&seed.to_le_bytes(), Language::Whole);
            let (patterns, program) = (case.compiler.patterns(), Program::load(&case.bytecode).unwrap());
            let is_chosen: Vec<bool> = (0..patterns.len()).map(|number| seed % 2 == 0 || number % 2 == 1).collect();
            for input in &case.inputs {
                let mut module = Module::parse(Context::new(), "input.mlir", input).unwrap();
                let mut matcher = Matcher::link(&program, &mut module, natives()).unwrap();
                let spelling = Spelling::new(&pdlvm_compiler::Source::new("input.mlir", &**input));
                for op in module.walk(module.root()).collect::<Vec<_>>() {
                    let mut survey = Survey::new(patterns, &is_chosen, usize::MAX);
                    survey.visit(&mut module, &mut natives(), op, seed % 3 == 0).unwrap();
                    let best = matcher.best_pattern(&mut module, op).unwrap().map(|best| best.index());
                    let won = survey.hits.kept.iter().find(|hit| hit.winner == hit.pattern).map(|hit| hit.pattern);
                    assert_eq!(won, best.filter(|&best| is_chosen[best]), "seed {seed}");
                    assert!(survey.hits.kept.iter().all(|hit| Some(hit.winner) == best), "seed {seed}");
                    for NearMiss { pattern, miss, is_taken, .. } in &survey.misses.kept {
                        let test = spelling.failed_test(&module, &patterns[*pattern], miss);
                        assert!(test.wants != test.found && *is_taken == best.is_some(), "seed {seed}: {}", test.wants);
                    }
                    wins += usize::from(won.is_some());
                    losses += survey.hits.total - usize::from(won.is_some());
                    misses += survey.misses.total;
                }
            }
        }
        assert!(wins > 100 && losses > 20 && misses > 100, "{wins} wins, {losses} losses, {misses} misses");
    }
}
