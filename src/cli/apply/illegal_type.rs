//! Says why a value of an illegal type remains: which patterns were tried at its op, and what each wanted there.

use pdl_vm::ApplyError;
use pdlvm_compiler::Diagnostic;
use pdlvm_ir::{Location, Op};

use super::Apply;
use crate::cli::explain::attempts;
use crate::cli::input::Input;
use crate::cli::patterns::Patterns;
use crate::cli::session::Session;

impl Apply {
    /// The notes that follow `error`, if it is about an illegal type. `input` is as the driver left the ops in `root`.
    pub(super) fn explain_illegal_type(
        &self,
        session: &Session,
        patterns: &Patterns,
        (input, root): (&mut Input, Op),
        error: &ApplyError<Location>,
    ) -> Vec<Diagnostic> {
        let ApplyError::IllegalType { position, op: name, .. } = error else { return Vec::new() };
        let Some(op) = input.module.walk(root).nth(position + 1) else { return Vec::new() };
        let (mut sources, mut are_all_known) = (Vec::new(), true);
        for set in &patterns.sets {
            let (mut compiler, known) = (self.pattern_options.compiler(session), sources.len());
            if set.text.as_ref().is_some_and(|text| text.add_to(&mut compiler).is_ok()) {
                sources.extend(compiler.into_patterns());
            }
            are_all_known &= sources.len() - known == set.program.patterns().len();
        }
        let (options, mut natives) = (&self.driver.conversion, session.natives());
        natives.extend(options.driver(input.module.context_mut()).constraints());
        let mut notes = attempts(&sources, input, &mut natives, op);

        let mut last = match (notes.is_empty(), are_all_known) {
            (_, false) => {
                Diagnostic::note("compiled patterns cannot be explained; give their source to see why they miss")
            }
            (true, true) => Diagnostic::note(format!("no pattern has `{name}` as its root")),
            (false, true) => Diagnostic::note(format!("no other pattern has `{name}` as its root")),
        };
        let module = &input.module;
        let passes_values_on = !module.successors(op).is_empty()
            || module
                .signature_ops(root)
                .iter()
                .any(|&other| other == op || module.next_op(op).is_none() && module.parent_op(op) == Some(other));
        last = last.with_help(match passes_values_on && !options.convert_signatures {
            true => "add `--convert-signatures`, which converts functions, calls, branches, loops and conditionals",
            false if options.convert_new_ops => "add a pattern that converts the op",
            false => "add a pattern that converts the op; if a pattern has created it, add `--convert-new-ops` too",
        });
        notes.push(last);
        notes
    }
}
