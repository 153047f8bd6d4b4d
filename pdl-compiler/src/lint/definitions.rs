//! Compares each op of a pattern with its dialect's definition.

use pdl_vm::bytecode::Typing;
use pdl_vm::{Kind, counted};
use pdlvm_ir::{OpDefinition, OpTraits};

use super::Lint;
use super::known::Known;
use crate::Diagnostic;
use crate::pattern::*;
use pdlvm_ir::{nearest, nearest_ops};

pub(super) fn check(pattern: &Pattern, known: &Known<'_>, report: &mut impl FnMut(Lint, Diagnostic)) {
    // A native may finish or move the ops that were created before it, if it has an op or a value to start from.
    let leads_to_ops = |&var: &Var| matches!(pattern[var].kind, Kind::Op | Kind::Ops | Kind::Value | Kind::Values);
    let may_edit = |action: &Action| matches!(action, Action::Call(call) if call.arguments.iter().any(leads_to_ops));
    let last_edit = pattern.actions.iter().rposition(may_edit);
    let created = pattern.actions.iter().enumerate().filter_map(|(position, action)| match action {
        Action::Create { op, typing, .. } => Some((*op, *typing, last_edit < Some(position))),
        _ => None,
    });
    let may_remove_terminator = pattern.actions.iter().any(|action| match action {
        Action::Replace { op, .. } | Action::Erase { op, .. } => {
            definition_of(pattern, known, *op).is_none_or(is_terminator)
        }
        _ => may_edit(action),
    });
    for (var, typing, is_final) in pattern.matched_ops().map(|var| (var, Typing::Listed, true)).chain(created) {
        let Some(spec) = pattern.op_spec(var) else { continue };
        let mut op = Use { pattern, var, spec, known, report };
        let definition = known.op(&spec.name);
        op.several_ranges(definition);
        let Some(definition) = definition else {
            op.unknown_name();
            continue;
        };
        let is_misspelled = op.attributes(definition);
        if is_final {
            op.count(&spec.operands, definition.operand_bounds(), "operand");
            if typing == Typing::Listed {
                op.count(&spec.types, definition.result_bounds(), "result");
            }
        }
        if !pattern.is_matched(var) && is_final {
            if !is_misspelled {
                op.missing_attributes(definition);
            }
            op.missing_parts(definition);
            op.place(definition, may_remove_terminator);
        }
    }
    for (var, variable) in pattern.vars().zip(&pattern.variables) {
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

fn definition_of<'d>(pattern: &Pattern, known: &Known<'d>, op: Var) -> Option<OpDefinition<'d>> {
    known.op(&pattern.op_spec(op)?.name)
}

fn is_terminator(definition: OpDefinition<'_>) -> bool {
    definition.traits().contains(OpTraits::TERMINATOR)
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
        let Some((dialect, own_name)) = name.split_once('.') else { return };
        let nearest = nearest_ops(dialects, name);
        if dialects.is_complete(dialect) {
            let help = match nearest {
                Some((0..=2, ties)) => format!("did you mean {ties}?"),
                Some((_, ties)) => format!("the nearest name that it has is {ties}"),
                None => "check the op's name".to_owned(),
            };
            self.warn(Lint::UnknownOp, &format!(", an op that the `{dialect}` dialect does not have"), help);
        } else if let Some((_, ties)) = nearest.filter(|near| near.0 <= if own_name.len() < 5 { 1 } else { 2 }) {
            // The dialect may have more ops than were loaded, so only a near miss is reported.
            let help = format!("did you mean {ties}? If the name is right, pass its definition with `--dialect`");
            self.warn(
                Lint::UnknownOp,
                &format!(", which is not among the loaded ops of the `{dialect}` dialect"),
                help,
            );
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

    fn missing_attributes(&mut self, definition: OpDefinition<'_>) {
        for inherent in definition.attributes().filter(|inherent| inherent.is_required()) {
            let name = inherent.name();
            if !self.names(name) {
                let help = format!("add `{{\"{name}\" = %attribute}}`");
                self.warn(Lint::Attribute, &format!(" without its required attribute `{name}`"), help);
            }
        }
        for (has_segments, entries, (least, _), noun) in [
            (definition.has_operand_segments(), &self.spec.operands, definition.operand_bounds(), "operand"),
            (definition.has_result_segments(), &self.spec.types, definition.result_bounds(), "result"),
        ] {
            // Sizes that are not given are all zero, which suits only an empty list.
            let name = format!("{noun}SegmentSizes");
            let is_given =
                definition.has_implied_body() || self.names(&name) || self.names(&format!("{noun}_segment_sizes"));
            if has_segments && !is_given && (least > 0 || entries.len() > self.ranges(entries)) {
                let help = format!("add it as an `array<i32: ...>` with the size of each group of {noun}s");
                self.warn(Lint::Attribute, &format!(" without its required attribute `{name}`"), help);
            }
        }
    }

    fn missing_parts(&mut self, definition: OpDefinition<'_>) {
        let has = |least: usize| if least == 1 { "one".to_owned() } else { least.to_string() };
        if let least @ 1.. = definition.region_bounds().0
            && !definition.has_implied_body()
        {
            let help = "a pattern cannot write a region; the native `move_regions` takes those of a matched op";
            self.warn(Lint::Count, &format!(" with no region, but it always has {}", has(least)), help.into());
        }
        if let least @ 1.. = definition.least_successors() {
            let help = "a pattern cannot give an op successors; create it in a native rewrite";
            self.warn(Lint::Count, &format!(" with no successor, but it always has {}", has(least)), help.into());
        }
    }

    /// Tests that the new op can stand where it is put, which is just before the root.
    fn place(&mut self, definition: OpDefinition<'_>, may_remove_terminator: bool) {
        if is_terminator(definition) && !may_remove_terminator {
            let help = "a terminator must be the last op of its block; make the old one the root, and replace it";
            return self.warn(Lint::Misplaced, ", which is a terminator, but removes none", help.into());
        }
        let wanted: Vec<&str> = definition.parents().collect();
        let root = definition_of(self.pattern, self.known, self.pattern.root);
        let around: Vec<&str> = root.into_iter().flat_map(OpDefinition::parents).collect();
        if !wanted.is_empty() && !around.is_empty() && !around.iter().any(|parent| wanted.contains(parent)) {
            let (wanted, around) = (wanted.join("` or `"), around.join("` or `"));
            let fault = format!(", which must be directly inside `{wanted}`, but the root is in `{around}`");
            self.warn(Lint::Misplaced, &fault, "a new op is put just before the root".into());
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
