//! Turns a survey's findings into messages and JSON.

use pdl_vm::{Entity, Natives};
use pdlvm_compiler::direct::FailedTest;
use pdlvm_compiler::lint::is_commutative;
use pdlvm_compiler::pattern::{Action, Language, Pattern};
use pdlvm_compiler::{Diagnostic, direct};
use pdlvm_ir::{Module, Op};
use serde_json::{Value, json};

use super::survey::{Hit, NearMiss};
use crate::cli::input::Input;
use crate::cli::matches::{pattern_json, place_json};
use crate::cli::patterns::Model;
use crate::cli::spelling::Spelling;

/// One finding, both ways.
pub(super) struct Entry {
    pub(super) diagnostic: Diagnostic,
    pub(super) json: Value,
}

fn at_op(input: &Input, op: Op) -> String {
    let line = input.place(input.module.location(op)).map(|place| format!(" on line {}", place.line));
    format!("`{}`{}", input.module.op_name_text(op), line.unwrap_or_default())
}

fn place_of(input: &Input, op: Op) -> Value {
    place_json(input.place(input.module.location(op)).as_ref())
}

pub(super) fn hit(hit: &Hit, model: &Model, input: &Input) -> Entry {
    let (pattern, winner, module) = (&model.patterns[hit.pattern], &model.patterns[hit.winner], &input.module);
    let is_winner = hit.winner == hit.pattern;
    let verdict = if is_winner { String::new() } else { format!(", but loses to {winner}") };
    let mut diagnostic = Diagnostic::note(format!("{pattern} matches {}{verdict}", at_op(input, hit.root)));
    diagnostic = pattern.site.point(input.point(diagnostic, module.location(hit.root), ""), &pattern.source, "");
    if !is_winner {
        let edge = match winner.benefit == pattern.benefit {
            true => "has the same benefit, and comes first".to_owned(),
            false => format!("has benefit {}, against {}", winner.benefit, pattern.benefit),
        };
        diagnostic = winner.site.point(diagnostic, &winner.source, &edge);
    }

    let spelling = Spelling::new(&input.source);
    let bound = pattern.match_vars().filter(|&var| !pattern[var].def.is_constant()).filter_map(|var| {
        let name = match pattern.name_of(var) {
            Some(name) => name.into(),
            None if pattern.language == Language::Pdll => return None,
            None => pdlvm_ir::result_name(pattern.source.text(), pattern.site_of(var).span.start as usize, 0)
                .unwrap_or_else(|| var.index().to_string().into()),
        };
        let text = hit.bindings[var.index()].as_ref().map(|entity| spelling.entity(module, entity));
        (text.is_some() || pattern.is_optional(var)).then_some((name, text))
    });
    let bound: Vec<(Box<str>, Option<String>)> = bound.collect();
    let width = bound.iter().map(|binding| binding.0.len()).max().unwrap_or(0);
    let sigil = pattern.in_language("%", "");
    let line =
        |(name, text): &(_, Option<String>)| format!("{sigil}{name:width$} is {}", text.as_deref().unwrap_or("absent"));
    let lines: Vec<String> = bound.iter().map(line).collect();
    if !lines.is_empty() {
        diagnostic = diagnostic.with_note(lines.join("\n"));
    }

    let is_dead = module.is_removable(hit.root) && !module.results(hit.root).any(|result| module.is_used(result));
    if is_dead {
        diagnostic =
            diagnostic.with_note("nothing uses this op, so the greedy driver erases it before any pattern is tried");
    }
    let native =
        winner.actions.iter().find_map(|action| if let Action::Call(call) = action { Some(call) } else { None });
    if let Some(call) = native {
        diagnostic = diagnostic.with_note(format!(
            "{winner} rewrites with the native `{}`; if that fails, the next match is tried",
            call.name
        ));
    }
    let json = json!({
        "pattern": pattern_json(&model.labels[hit.pattern]),
        "op": module.op_name_text(hit.root),
        "place": place_of(input, hit.root),
        "lost_to": (!is_winner).then(|| pattern_json(&model.labels[hit.winner])),
        "dead": is_dead,
        "bindings": bound.into_iter().map(|(name, text)| (String::from(name), text)).collect::<Value>(),
    });
    Entry { diagnostic, json }
}

/// The note that `pattern` fails `test` at `root`, with the places of both.
pub(super) fn describe_miss(pattern: &Pattern, test: &FailedTest<Module>, input: &Input, root: Op) -> Diagnostic {
    let FailedTest { wants, found, .. } = test;
    let note = Diagnostic::note(format!("{pattern} misses {}: wants {wants}, found {found}", at_op(input, root)));
    let note = test.site.point(note, &pattern.source, &format!("wants {wants}"));
    input.point(note, input.module.location(test.op), &format!("found {found}"))
}

/// Its JSON does not name the pattern yet.
pub(super) fn miss(near: &NearMiss, pattern: &Pattern, input: &mut Input, natives: &mut Natives<'_, Module>) -> Entry {
    let test = Spelling::new(&input.source).failed_test(&input.module, pattern, &near.miss);
    let FailedTest { wants, found, .. } = &test;
    let diagnostic = describe_miss(pattern, &test, input, near.root);
    let help = swapped_help(pattern, near, input, natives).or(test.help.clone());
    let json = json!({
        "op": input.module.op_name_text(near.root),
        "place": place_of(input, near.root),
        "test": test.sort,
        "wants": wants,
        "wanted_at": place_json(Some(&test.site.place(&pattern.source))),
        "found": found,
        "found_at": place_of(input, test.op),
        "help": help,
    });
    Entry { diagnostic: help.into_iter().fold(diagnostic, Diagnostic::with_help), json }
}

/// What to say if the pattern matches once the two operands of the root, or of a commutative op below it, change places.
fn swapped_help(
    pattern: &Pattern,
    near: &NearMiss,
    input: &mut Input,
    natives: &mut Natives<'_, Module>,
) -> Option<String> {
    let bound = near.miss.bindings.iter().filter_map(|it| if let Some(Entity::Op(op)) = it { Some(*op) } else { None });
    let mut ops = Vec::from_iter(bound.filter(|&op| op == near.root || is_commutative(input.module.op_name_text(op))));
    ops.sort_by_key(|&op| op != near.root);
    let op = ops.into_iter().find(|&op| matches_swapped(pattern, near.root, op, &mut input.module, natives))?;
    let whose = if op == near.root { String::new() } else { format!(" of {}", at_op(input, op)) };
    let cure = pattern.in_language(
        "a pattern tries one order, so write another for the other",
        match is_commutative(input.module.op_name_text(op)) {
            true => "write them as `either(a, b)` to try both orders",
            false => "if their order does not matter, write them as `either(a, b)`",
        },
    );
    Some(format!("it matches with the two operands{whose} swapped; {cure}"))
}

/// This reorders the uses of the operands of `op`, so it may only be asked when the survey is over.
fn matches_swapped(
    pattern: &Pattern,
    root: Op,
    op: Op,
    module: &mut Module,
    natives: &mut Natives<'_, Module>,
) -> bool {
    let operands: Vec<_> = module.operands(op).collect();
    let [left, right] = operands[..] else { return false };
    module.set_operands(op, &[right, left]);
    let is_match = matches!(direct::match_at(pattern, module, natives, root), Ok(Ok(_)));
    module.set_operands(op, &operands);
    is_match
}
