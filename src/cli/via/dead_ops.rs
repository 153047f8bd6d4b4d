//! Says once why ops that `mlir-opt` would erase are still there: `--via` brings syntax, and no definitions.

use std::sync::atomic::Ordering;

use pdlvm_compiler::Diagnostic;
use pdlvm_ir::{Op, OpTraits};

use super::Via;
use crate::cli::input::Input;
use crate::cli::session::Session;

impl Via {
    /// Warns if the rewritten `input` has an unused op that the program knows and pdlvm does not.
    pub(crate) fn warn_of_dead_ops(&self, session: &Session, input: &Input) {
        let module = &input.module;
        let dialect = |op: Op| module.op_name_text(op).split('.').next().unwrap_or_default();
        let may_be_dead = |&op: &Op| {
            !module.context().op_traits(module.op_name(op)).contains(OpTraits::DEFINED)
                && module.result_count(op) > 0
                && module.results(op).all(|result| !module.is_used(result))
                && self.has_dialect(dialect(op))
        };
        let Some(op) = module.walk(module.root()).find(may_be_dead) else { return };
        if !self.has_warned_of_dead_ops.swap(true, Ordering::Relaxed) {
            let (name, dialect) = (module.op_name_text(op), dialect(op));
            let warning = Diagnostic::warning(format!("`{name}` is unused, but has no definition, so it is not erased as dead"))
                .with_note("`--via` brings only syntax; the same goes for every other op with no definition")
                .with_help(format!(
                    "make one with `pdlvm dialect import OPS.td -o {dialect}.dialect`, and add `--dialect {dialect}.dialect`"
                ));
            session.warn(&input.point(warning, module.location(op), ""));
        }
    }
}
