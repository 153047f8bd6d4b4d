//! What became of each pattern that a driver tried at an op, which it then left as it was.

use pdl_vm::{CastIr, Natives};
use pdlvm_compiler::Diagnostic;
use pdlvm_compiler::pattern::Pattern;
use pdlvm_ir::{Module, Op};

use super::report::describe_miss;
use super::survey::Survey;
use crate::cli::input::Input;
use crate::cli::spelling::Spelling;

/// How many patterns that match, and how many that miss, are shown.
const SHOWN: usize = 10;

/// A note for each of `patterns` whose root can be `op`: first those that match, then the closest misses.
pub(crate) fn attempts(
    patterns: &[Pattern],
    input: &mut Input,
    natives: &mut Natives<'_, Module>,
    op: Op,
) -> Vec<Diagnostic> {
    let is_chosen = vec![true; patterns.len()];
    let mut survey = Survey::new(patterns, &is_chosen, SHOWN);
    if let Err(error) = survey.visit(&mut input.module, natives, op, false) {
        return vec![Diagnostic::note(format!("the patterns cannot be tried there again: {error}"))];
    }
    survey.keep_closest();
    let (module, mut spelling) = (&input.module, Spelling::new(&input.source));
    // The casts that the driver has put before the op have no names in the text.
    let producers = module.operands(op).filter_map(|operand| module.defining_op(operand));
    producers.filter(|&producer| module.is_cast(producer)).for_each(|cast| spelling.name_results(module, cast, &[]));
    let name = module.op_name_text(op);
    let hits = survey.hits.kept.iter().map(|hit| {
        let pattern = &patterns[hit.pattern];
        let note = Diagnostic::note(format!(
            "{pattern} matches `{name}`, but its rewrite failed, kept the type or was not tried"
        ));
        pattern.site.point(note, &pattern.source, "")
    });
    let misses = survey.misses.kept.iter().map(|near| {
        let pattern = &patterns[near.pattern];
        let test = spelling.failed_test(module, pattern, &near.miss);
        test.help.iter().fold(describe_miss(pattern, &test, input, op), Diagnostic::with_help)
    });
    let mut notes = Vec::from_iter(hits.chain(misses));
    let hidden = survey.hits.total + survey.misses.total - notes.len();
    notes.extend((hidden > 0).then(|| Diagnostic::note(format!("{hidden} more patterns were tried there"))));
    notes
}
