//! Files that hold both patterns and IR, as MLIR's and xDSL's tests do.

use std::path::Path;
use std::sync::Arc;

use pdlvm_compiler::{Compiler, Diagnostic};
use pdlvm_ir::{Module, Op};

use crate::cli::failure::Outcome;
use crate::cli::files::Content;
use crate::cli::input::Input;
use crate::cli::patterns::{PatternSet, PatternText, Patterns};
use crate::cli::session::Session;
use crate::cli::timings::Step;

/// The patterns in `input`, which was read from `path`, followed by the `others`.
pub(super) fn own_patterns(session: &Session, path: &Path, input: &Input, others: &Patterns) -> Outcome<Patterns> {
    let (module, name) = (&input.module, input.source.name());
    let mut compiler = Compiler::with_dialects(session.dialects());
    session.timings.time(Step::Compile, || compiler.add_module(module, &input.source))?;
    if module.walk(module.root()).any(|op| is_pattern(module, op)) {
        session.files.note_read(path, Content::Patterns)?;
    } else if others.sets.is_empty() && module.walk(module.root()).any(|op| !is_module(module, op)) {
        let help = "name both files, as in `pdlvm apply PATTERNS INPUT`";
        session.warn(&Diagnostic::warning(format!("`{name}` holds no patterns")).with_help(help));
    }
    let own = Arc::new(PatternSet::finish(session, &compiler, PatternText::pdl(input.source.clone()))?);
    Ok(Patterns { sets: [own].into_iter().chain(others.sets.iter().cloned()).collect() })
}

/// Erases the patterns and the modules that held nothing else, and returns the op whose content is to be rewritten.
pub(super) fn remove_patterns(input: &mut Input) -> Outcome<Op> {
    let (root, module) = (input.module.root(), &mut input.module);
    let is_for_patterns = |op| is_module_named(module, op, "patterns") || is_module_named(module, op, "rewriters");
    let is_unwanted = |&op: &Op| is_pattern(module, op) || is_for_patterns(op) && children(module, op).next().is_none();
    let mut unwanted: Vec<Op> = module.walk(root).skip(1).filter(is_unwanted).collect();
    while let Some(op) = unwanted.pop() {
        let parent = module.parent_op(op);
        module.erase_op(op).map_err(Diagnostic::error)?;
        unwanted
            .extend(parent.filter(|&op| op != root && is_module(module, op) && children(module, op).next().is_none()));
    }
    // As in MLIR's tests, `module @ir` stands for the top-level module, which no pattern sees.
    let mut left = children(module, root);
    Ok(match (left.next(), left.next()) {
        (Some(only), None) if is_module_named(module, only, "ir") => only,
        _ => root,
    })
}

/// Whether anything is left once the patterns are erased.
pub(super) fn has_ir(module: &Module) -> bool {
    children(module, module.root()).next().is_some()
}

fn children(module: &Module, op: Op) -> impl Iterator<Item = Op> {
    module.regions(op).iter().flat_map(|&region| module.blocks(region)).flat_map(|&block| module.ops(block))
}

fn is_pattern(module: &Module, op: Op) -> bool {
    matches!(module.op_name_text(op), "pdl.pattern" | "pdl_interp.func")
}

fn is_module(module: &Module, op: Op) -> bool {
    module.op_name_text(op) == "builtin.module"
}

fn is_module_named(module: &Module, op: Op, name: &str) -> bool {
    is_module(module, op)
        && module.attr_named(op, "sym_name").and_then(|symbol| module.context().string_value(symbol)) == Some(name)
}
