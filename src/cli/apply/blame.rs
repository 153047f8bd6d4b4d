//! Names the pattern behind invalid IR, from one run that notes which rewrite last touched each op.

use std::collections::HashMap;

use pdl_vm::{Listener, Matcher, PatternId};
use pdlvm_compiler::Diagnostic;
use pdlvm_ir::{Location, Module, Op, OpTraits, Value};

use super::DriverOptions;
use crate::cli::failure::Outcome;
use crate::cli::input::{Input, Invalidity};
use crate::cli::panics;
use crate::cli::patterns::Patterns;
use crate::cli::session::Session;

/// A result that is not valid IR.
pub(crate) struct Invalid {
    /// The pattern behind it, if that is known.
    pub(crate) pattern: Option<PatternId>,
    pub(crate) diagnostic: Diagnostic,
}

/// Says whether IR is valid.
pub(crate) type Verifier = fn(&mut Input, &Session) -> Result<(), Invalidity>;

/// Verifies the rewritten `input`. Only if it is invalid is it rewritten again, to find out who changed what.
///
/// `prepare` does what was done to the input before it was rewritten, and gives the op whose content was rewritten.
pub(crate) fn verify_result(
    session: &Session,
    patterns: &Patterns,
    driver: &DriverOptions,
    input: &mut Input,
    verifier: Verifier,
    prepare: impl FnOnce(&mut Input) -> Outcome<Op>,
) -> Outcome<Option<Invalid>> {
    let Err(error) = verifier(input, session) else { return Ok(None) };
    let (mut again, mut blame) = (input.reload(session)?, Blame::default());
    let root = prepare(&mut again)?;
    let mut matcher = patterns.link(session, &mut again.module, session.natives())?;
    // However this run ends, what counts is whether it leaves the same fault.
    let _ = panics::catch("a native", || Ok(driver.run(&mut matcher, &mut again.module, root, Some(&mut blame))));
    let (error, input) = blame.recognise((error, input), (verifier(&mut again, session), &again));
    let pattern = blame.culprit(&error).map(|rewrite| rewrite.pattern);
    Ok(Some(Invalid { pattern, diagnostic: blame.explain(&error, input, patterns, &matcher) }))
}

/// One application of a pattern.
#[derive(Clone, Copy)]
struct Rewrite {
    /// Later rewrites have higher numbers.
    number: u64,
    pattern: PatternId,
    root: Location,
}

#[derive(Default)]
struct Blame {
    rewrites: u64,
    current: Option<Rewrite>,
    created: HashMap<Op, Rewrite>,
    changed: HashMap<Op, Rewrite>,
    /// The ops that got another operand of the same type, which seldom matters unless it does not dominate them.
    rewired: HashMap<Op, Rewrite>,
    /// Whether an op is being replaced with values of its own types.
    is_rewiring: bool,
    /// An op can also become invalid untouched, when an op is added to it or erased from it or from behind it.
    disturbed: HashMap<Op, Rewrite>,
    /// By `@name`.
    erased_symbols: HashMap<String, Rewrite>,
}

impl Listener<Module> for Blame {
    fn rewrite_started(&mut self, module: &Module, pattern: PatternId, root: Op) {
        self.rewrites += 1;
        self.current = Some(Rewrite { number: self.rewrites, pattern, root: module.location(root) });
    }

    fn rewrite_finished(&mut self, _: &Module, _: PatternId, _applied: bool) {
        self.current = None;
    }

    fn op_created(&mut self, module: &Module, op: Op) {
        let Some(rewrite) = self.current else { return };
        self.created.insert(op, rewrite);
        self.disturb_neighbours(module, op, rewrite);
    }

    fn op_modified(&mut self, _: &Module, op: Op) {
        let touches = if self.is_rewiring { &mut self.rewired } else { &mut self.changed };
        touches.extend(self.current.map(|rewrite| (op, rewrite)));
    }

    fn op_replaced(&mut self, module: &Module, op: Op, values: &[Value]) {
        self.is_rewiring =
            module.results(op).zip(values).all(|(old, &new)| module.value_type(old) == module.value_type(new));
    }

    fn op_erased(&mut self, module: &Module, op: Op) {
        self.is_rewiring = false;
        for touches in [&mut self.created, &mut self.changed, &mut self.rewired, &mut self.disturbed] {
            touches.remove(&op);
        }
        let Some(rewrite) = self.current else { return };
        self.disturb_neighbours(module, op, rewrite);
        let symbol = module.attr_named(op, "sym_name").and_then(|name| module.context().string_value(name));
        self.erased_symbols.extend(symbol.map(|name| (format!("@{name}"), rewrite)));
    }
}

impl Blame {
    /// Rules about blocks concern their ends, so an edit elsewhere in a block disturbs nothing.
    fn disturb_neighbours(&mut self, module: &Module, op: Op, rewrite: Rewrite) {
        if module.next_op(op).is_none() || module.context().op_traits(module.op_name(op)).contains(OpTraits::TERMINATOR)
        {
            let neighbours = [module.parent_op(op), module.previous_op(op)];
            self.disturbed.extend(neighbours.into_iter().flatten().map(|neighbour| (neighbour, rewrite)));
        }
    }

    fn culprit(&self, error: &Invalidity) -> Option<Rewrite> {
        let latest = |touches: &[&HashMap<Op, Rewrite>]| {
            let ops = [Some(error.op), error.related].into_iter().flatten();
            ops.flat_map(|op| touches.iter().filter_map(move |by_op| by_op.get(&op)))
                .max_by_key(|it| it.number)
                .copied()
        };
        let mut words = error.message.split([' ', '`', ',']);
        let erased_symbol = words.find_map(|word| self.erased_symbols.get(word).copied());
        let is_about_visibility = ["dominate", "isolated from above"].iter().any(|words| error.message.contains(words));
        erased_symbol
            .or_else(|| latest(&[&self.created, &self.changed, &self.disturbed]).filter(|_| !is_about_visibility))
            .or_else(|| latest(&[&self.created, &self.changed, &self.rewired, &self.disturbed]))
    }

    /// The fault in `again`, whose rewriting this heard, if it is the `first` run's. Otherwise a native that looks outside the
    /// IR has made the two runs differ, and nothing is known.
    fn recognise<'a>(
        &mut self,
        first: (Invalidity, &'a Input),
        (verdict, again): (Result<(), Invalidity>, &'a Input),
    ) -> (Invalidity, &'a Input) {
        let place = |error: &Invalidity, input: &Input| input.module.source_offset(input.module.location(error.op));
        match verdict {
            Err(error) if error.message == first.0.message && place(&error, again) == place(&first.0, first.1) => {
                (error, again)
            }
            _ => {
                *self = Self::default();
                first
            }
        }
    }

    /// The message for `error` in the rewritten `input`.
    fn explain(
        &self,
        error: &Invalidity,
        input: &Input,
        patterns: &Patterns,
        matcher: &Matcher<'_, Module>,
    ) -> Diagnostic {
        let Some(culprit) = self.culprit(error) else {
            return input
                .point_at_fault(Diagnostic::error(format!("the patterns left invalid IR: {}", error.message)), error);
        };
        let pattern = matcher.label(culprit.pattern);
        let mut diagnostic = Diagnostic::error(format!("pattern {pattern} left invalid IR: {}", error.message));
        diagnostic = patterns.point_at_pattern(diagnostic, &pattern, "");
        diagnostic = input.point(diagnostic, culprit.root, "it matched here");
        for op in [Some(error.op), error.related].into_iter().flatten() {
            let name = input.module.op_name_text(op);
            diagnostic = match self.created.get(&op) {
                Some(maker) => {
                    diagnostic.with_note(format!("pattern {} created the `{name}`", matcher.label(maker.pattern)))
                }
                None => input.point(diagnostic, input.module.location(op), &format!("the `{name}` in question")),
            };
        }
        if error.message.contains("dominate") {
            return diagnostic.with_help("new ops go right before the root, so every use of them must come after it");
        }
        if self.created.contains_key(&error.op) {
            return diagnostic.with_help("`pdlvm check PATTERNS` compares each new op with its definition");
        }
        diagnostic
    }
}
