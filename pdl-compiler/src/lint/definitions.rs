//! Compares each op of a pattern with its dialect's definition.

use pdl_vm::bytecode::Typing;
use pdl_vm::counted;
use pdlvm_ir::OpDefinition;

use super::Lint;
use super::known::Known;
use crate::Diagnostic;
use crate::pattern::*;
use crate::usage::{nearest, nearest_ops};

pub(super) fn check(pattern: &Pattern, known: &Known<'_>, report: &mut impl FnMut(Lint, Diagnostic)) {
    let created = pattern.actions.iter().filter_map(|action| match action {
        Action::Create { op, typing, .. } => Some((*op, *typing)),
        _ => None,
    });
    // A native may finish a new op.
    let is_final = !pattern.rewrites_natively();
    for (var, typing) in pattern.matched_ops().map(|var| (var, Typing::Listed)).chain(created) {
        let Some(spec) = pattern.op_spec(var) else { continue };
        let mut op = Use { pattern, var, spec, known, report };
        let definition = known.op(&spec.name);
        op.several_ranges(definition);
        let Some(definition) = definition else {
            op.unknown_name();
            continue;
        };
        let is_misspelled = op.attributes(definition);
        if pattern.is_matched(var) || is_final {
            op.count(&spec.operands, definition.operand_bounds(), "operand");
            if typing == Typing::Listed {
                op.count(&spec.types, definition.result_bounds(), "result");
            }
        }
        if !pattern.is_matched(var) && is_final && !is_misspelled {
            op.missing_parts(definition);
        }
    }
    for (var, variable) in (0..).map(Var).zip(&pattern.variables) {
        if let Def::Result { op, position } = variable.def
            && let Some(most) = most_results(pattern, op, known).filter(|&most| position as usize >= most)
        {
            let (op, results) = (pattern.describe(op), counted(most, "result"));
            let message = format!("takes result {position} of {op}, which has {results}");
            let help = if most == 0 {
                "list the op's result types with `-> (%t : !pdl.type)`"
            } else {
                "results count from 0"
            };
            report(Lint::Count, pattern.warning(&pattern.site_of(var), message, "").with_help(help));
        }
    }
}

/// The most results that `op` can have, if that is known and is not reported on the op itself.
fn most_results(pattern: &Pattern, op: Var, known: &Known<'_>) -> Option<usize> {
    let spec = pattern.op_spec(op)?;
    let bounds = known.op(&spec.name).map(OpDefinition::result_bounds);
    match pattern.is_matched(op) && !spec.types.iter().any(|&ty| pattern[ty].kind.is_range()) {
        true => Some(spec.types.len()).filter(|&count| bounds.is_none_or(|bounds| count >= bounds.0)),
        false => bounds?.1,
    }
}

/// One `pdl.operation`, matched or created.
struct Use<'a, R> {
    pattern: &'a Pattern,
    var: Var,
    spec: &'a OpSpec,
    known: &'a Known<'a>,
    report: &'a mut R,
}

impl<R: FnMut(Lint, Diagnostic)> Use<'_, R> {
    /// `fault` continues a sentence that ends with the op's name.
    fn warn(&mut self, lint: Lint, fault: &str, help: String) {
        let verb = if self.pattern.is_matched(self.var) { "matches" } else { "creates" };
        let name = self.spec.name.as_ref().map_or("an op".to_owned(), |name| format!("`{name}`"));
        let warning = self.pattern.warning(&self.pattern.site_of(self.var), format!("{verb} {name}{fault}"), "");
        (self.report)(lint, warning.with_help(help));
    }

    fn ranges(&self, entries: &[Var]) -> usize {
        entries.iter().filter(|&&entry| self.pattern[entry].kind.is_range()).count()
    }

    fn names(&self, attr: &str) -> bool {
        self.spec.attrs.iter().any(|named| *named.0 == *attr)
    }

    fn unknown_name(&mut self) {
        let Some(name) = self.spec.name.as_deref() else { return };
        let dialects = self.known.dialects;
        if let Some((dialect, _)) = name.split_once('.').filter(|(dialect, _)| dialects.is_complete(dialect)) {
            let help = match nearest_ops(dialects, name) {
                Some((0..=2, ties)) => format!("did you mean {ties}?"),
                Some((_, ties)) => format!("the nearest name that it has is {ties}"),
                None => "check the op's name".to_owned(),
            };
            self.warn(Lint::UnknownOp, &format!(", an op that the `{dialect}` dialect does not have"), help);
        }
    }

    /// Says whether a name is misspelled. An op may carry any discardable attribute, so only a near miss is reported.
    fn attributes(&mut self, definition: OpDefinition<'_>) -> bool {
        let mut is_misspelled = false;
        for (name, attr) in &self.spec.attrs {
            if let Some(inherent) = definition.attributes().find(|inherent| inherent.name() == &**name) {
                if let Def::Attr { value: Some(text), .. } = &self.pattern[*attr].def
                    && self.known.admits(inherent, text) == Some(false)
                {
                    let help = "`pdlvm print --generic` on such an op shows how the attribute is stored";
                    self.warn(
                        Lint::Attribute,
                        &format!(", whose attribute `{name}` can never be `{text}`"),
                        help.into(),
                    );
                }
                continue;
            }
            let unnamed = || definition.attributes().map(|inherent| inherent.name()).filter(|name| !self.names(name));
            let typo =
                nearest(name, unnamed()).filter(|near| near.0 <= name.len().div_ceil(5).min(3)).map(|near| near.1);
            let stump = unnamed().find(|inherent| name.len() >= 3 && inherent.starts_with(&**name));
            if let Some(near) = typo.or(stump).filter(|_| !name.contains('.')) {
                is_misspelled = true;
                self.warn(
                    Lint::Attribute,
                    &format!(", which has no attribute `{name}`"),
                    format!("did you mean `{near}`?"),
                );
            }
        }
        is_misspelled
    }

    fn count(&mut self, entries: &[Var], (least, most): (usize, Option<usize>), noun: &str) {
        let ranges = self.ranges(entries);
        let singles = entries.len() - ranges;
        if (ranges > 0 || singles >= least) && most.is_none_or(|most| singles <= most) {
            return;
        }
        let actual = match most {
            Some(most) if most == least => least.to_string(),
            Some(most) => format!("{least} to {most}"),
            None => format!("at least {least}"),
        };
        let help = match (entries, noun) {
            ([], "operand") => "an omitted list means none; one `pdl.operands` in it stands for any".to_owned(),
            ([], _) => "an omitted list means none; write the result types with `-> (%t : !pdl.type)`".to_owned(),
            _ => format!("list exactly its {noun}s, or let a range stand for some"),
        };
        let more = if ranges > 0 { " or more" } else { "" };
        self.warn(Lint::Count, &format!(" with {}{more}, but it always has {actual}", counted(singles, noun)), help);
    }

    fn missing_parts(&mut self, definition: OpDefinition<'_>) {
        for inherent in definition.attributes().filter(|inherent| inherent.is_required()) {
            let name = inherent.name();
            if !self.names(name) {
                let help = format!("add `{{\"{name}\" = %attribute}}`");
                self.warn(Lint::Attribute, &format!(" without its required attribute `{name}`"), help);
            }
        }
        if definition.region_bounds().0 > 0 {
            let help = "a pattern cannot write a region; the native `move_regions` takes those of a matched op";
            self.warn(Lint::Count, " with no region, but it always has one", help.into());
        }
    }

    fn several_ranges(&mut self, definition: Option<OpDefinition<'_>>) {
        let operands = definition.map_or(self.names("operandSegmentSizes"), OpDefinition::has_operand_segments);
        let results = definition.map_or(self.names("resultSegmentSizes"), OpDefinition::has_result_segments);
        for (entries, has_segments, noun) in
            [(&self.spec.operands, operands, "operands"), (&self.spec.types, results, "results")]
        {
            let ranges = self.ranges(entries);
            if ranges > 1 && !has_segments && self.pattern.is_matched(self.var) {
                let cure = if definition.is_some() { "" } else { ", or pass the op's definition with `--dialect`" };
                let help = format!("without segments each range runs to the end of the list; use one range{cure}");
                self.warn(
                    Lint::SeveralRanges,
                    &format!(" with {ranges} ranges of {noun}, but it has no known segments"),
                    help,
                );
            }
        }
    }
}
