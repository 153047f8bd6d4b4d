//! Compares each op of a pattern with its dialect's definition.

use pdl_vm::bytecode::Typing;
use pdl_vm::{Kind, counted};
use pdlvm_ir::{OpDefinition, OpTraits};

use super::Lint;
use super::known::Known;
use crate::Diagnostic;
use crate::pattern::*;
use pdlvm_ir::{any_of, nearest, nearest_ops};

pub(super) fn check(pattern: &Pattern, known: &Known<'_>, report: &mut impl FnMut(Lint, Diagnostic)) {
    // A native may finish or move the ops that were created before it, if it has an op or a value to start from.
    let leads_to_ops = |&var: &Var| matches!(pattern[var].kind, Kind::Op | Kind::Ops | Kind::Value | Kind::Values);
    let may_edit = |action: &Action| match action {
        Action::Call(call) => call.arguments.iter().any(leads_to_ops),
        _ => matches!(action, Action::Inline { .. }),
    };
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
            op.block_counts(definition);
            op.count(&spec.operands, definition.operand_bounds(), "operand");
            if typing == Typing::Listed {
                op.count(&spec.types, definition.result_bounds(), "result");
            }
        }
        if !pattern.is_matched(var) && is_final {
            if !is_misspelled {
                op.missing_attributes(definition);
            }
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
                pattern.in_language(
                    "list the op's result types with `-> (%t : !pdl.type)`",
                    "list the op's result types with `-> (t: Type)`",
                )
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

/// One op, matched or created.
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
        let warning = self.warning(fault, help);
        (self.report)(lint, warning);
    }

    /// The same for a name that is `written` where one of those in `meant` may be right.
    fn warn_of_typo(&mut self, lint: Lint, fault: &str, help: String, written: &str, meant: &[&str]) {
        let warning = self.warning(fault, help);
        (self.report)(lint, meant.iter().fold(warning, |warning, meant| warning.with_respelling(written, meant)));
    }

    fn warning(&self, fault: &str, help: String) -> Diagnostic {
        let verb = if self.pattern.is_matched(self.var) { "matches" } else { "creates" };
        let name = self.spec.name.as_ref().map_or("an op".to_owned(), |name| format!("`{name}`"));
        self.pattern.warning(&self.pattern.site_of(self.var), format!("{verb} {name}{fault}"), "").with_help(help)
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
        let meant = nearest.as_ref().map(|near| near.1.clone()).unwrap_or_default();
        let nearest = nearest.map(|(edits, ties)| (edits, any_of(&ties)));
        if dialects.is_complete(dialect) {
            let help = match nearest {
                Some((0..=2, ties)) => format!("did you mean {ties}?"),
                Some((_, ties)) => format!("the nearest name that it has is {ties}"),
                None => "check the op's name".to_owned(),
            };
            let fault = format!(", an op that the `{dialect}` dialect does not have");
            self.warn_of_typo(Lint::UnknownOp, &fault, help, name, &meant);
        } else if let Some((_, ties)) = nearest.filter(|near| near.0 <= if own_name.len() < 5 { 1 } else { 2 }) {
            // The dialect may have more ops than were loaded, so only a near miss is reported.
            let help = format!("did you mean {ties}? If the name is right, pass its definition with `--dialect`");
            let fault = format!(", which is not among the loaded ops of the `{dialect}` dialect");
            self.warn_of_typo(Lint::UnknownOp, &fault, help, name, &meant);
        }
    }

    /// Says whether a name is misspelled. An op may carry any discardable attribute, so only a near miss is reported.
    fn attributes(&mut self, definition: OpDefinition<'_>) -> bool {
        let mut is_misspelled = false;
        let given = self.spec.attrs.iter().map(|(name, attr)| (name, Some(&self.pattern[*attr].def)));
        for (name, def) in given.chain(self.spec.absent_attrs.iter().map(|name| (name, None))) {
            if let Some(inherent) = definition.attributes().find(|inherent| inherent.name() == &**name) {
                if def.is_none() && self.known.always_has(&self.spec.name, name) {
                    let help = match inherent.default_text() {
                        Some(default) => format!("where it is not written, it is `{default}`; match that instead"),
                        None => format!("remove `!{name}`"),
                    };
                    self.warn(Lint::Attribute, &format!(" without `{name}`, but it always has that attribute"), help);
                } else if let Some(Def::Attr { value: Some(text), .. }) = def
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
                let (fault, help) = (format!(", which has no attribute `{name}`"), format!("did you mean `{near}`?"));
                self.warn_of_typo(Lint::Attribute, &fault, help, name, &[near]);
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
            ([], _) if self.pattern.language == Language::Pdll => match self.pattern.is_matched(self.var) {
                true => "`()` means none; leave the list out to take any".to_owned(),
                false => format!("list its {noun}s"),
            },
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
                let help = self
                    .pattern
                    .in_language(format!("add `{{\"{name}\" = %attribute}}`"), format!("add `{{{name} = ...}}`"));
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
                let help = self.pattern.in_language(
                    format!("add it as an `array<i32: ...>` with the size of each group of {noun}s"),
                    format!("give each group of {noun}s in turn, with a tuple for several, and it is filled in"),
                );
                self.warn(Lint::Attribute, &format!(" without its required attribute `{name}`"), help);
            }
        }
    }

    /// Tests the numbers of regions and successors. A match may leave out the successors, and the last regions.
    fn block_counts(&mut self, definition: OpDefinition<'_>) {
        let (pattern, is_new) = (self.pattern, !self.pattern.is_matched(self.var));
        let fault = |written: usize, noun: &str, has: &str, count: usize| {
            let written = if written == 0 { format!("no {noun}") } else { counted(written, noun) };
            format!(" with {written}, but it {has} {}", if count == 1 { "one".to_owned() } else { count.to_string() })
        };
        let (regions, (least, most)) = (self.spec.regions.len(), definition.region_bounds());
        if is_new && regions < least && !definition.has_implied_body() {
            let help = pattern.in_language(
                "a pattern cannot write a region; the native `move_regions` takes those of a matched op",
                "write a `{ ... }` for each after the result types, or take a matched op's with `move_regions`",
            );
            self.warn(Lint::Count, &fault(regions, "region", "always has", least), help.into());
        } else if let Some(most) = most.filter(|&most| regions > most) {
            let help = "each `{ ... }` after the result types is one region";
            self.warn(Lint::Count, &fault(regions, "region", "has at most", most), help.into());
        }
        let (successors, least) = (self.spec.successors.as_ref().map(Vec::len), definition.least_successors());
        if let Some(written) = successors.or(is_new.then_some(0)).filter(|&written| written < least) {
            let help = pattern.in_language(
                "a pattern cannot give an op successors; create it in a native rewrite",
                "list them all after the operands and attributes, as in `[^a, ^b]`",
            );
            self.warn(Lint::Count, &fault(written, "successor", "always has", least), help.into());
        }
    }

    /// Tests that the new op can stand where it is written, in a `block` of the new op `holder`.
    fn place_in(&mut self, definition: OpDefinition<'_>, block: BlockVar, holder: &str) {
        let wanted: Vec<&str> = definition.parents().collect();
        if is_terminator(definition) && self.pattern[block].ops.last() != Some(&self.var) {
            self.warn(Lint::Misplaced, ", which is a terminator, before another op", "make it the block's last".into());
        } else if !wanted.is_empty() && !wanted.contains(&holder) {
            let fault = format!(", which must be directly inside `{}`, in `{holder}`", wanted.join("` or `"));
            self.warn(Lint::Misplaced, &fault, format!("use an op that `{holder}` may hold"));
        }
    }

    /// Tests that the new op can stand where it is put, which outside new blocks is just before the root.
    fn place(&mut self, definition: OpDefinition<'_>, may_remove_terminator: bool) {
        let pattern = self.pattern;
        for holder in pattern.vars().filter(|_| !pattern.blocks.is_empty()).filter_map(|var| pattern.op_spec(var)) {
            if let Some(block) = holder.nested_blocks().find(|&block| pattern[block].ops.contains(&self.var)) {
                return self.place_in(definition, block, holder.name.as_deref().unwrap_or_default());
            }
        }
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
