//! The quick fixes: edits that do what the help of a message says.

use std::ops::Range;

use lsp_types::{CodeAction, CodeActionKind, CodeActionOrCommand, TextEdit, WorkspaceEdit};
use pdlvm_compiler::lint::Lint;
use pdlvm_compiler::pattern::Pattern;
use pdlvm_pdll::syntax::{Node, SyntaxKind as K, child, tokens};

use super::analysis::{Analysis, meets, span_of};
use super::diagnostics::{Problem, problems};

/// A title, and the edit.
type Fix = (String, TextEdit);

pub(super) fn code_actions(analysis: &Analysis, range: lsp_types::Range, allowed: &[Lint]) -> Vec<CodeActionOrCommand> {
    let (asked, mut actions) = (analysis.text.bytes(range), Vec::new());
    for problem in problems(analysis, allowed).iter().filter(|problem| meets(&problem.bytes, &asked)) {
        actions.extend(fixes(analysis, problem).into_iter().map(|(title, edit)| {
            CodeActionOrCommand::CodeAction(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![problem.for_editor(analysis)]),
                edit: Some(WorkspaceEdit::new([(analysis.text.uri.clone(), vec![edit])].into())),
                ..Default::default()
            })
        }));
    }
    actions
}

fn fixes(analysis: &Analysis, problem: &Problem) -> Vec<Fix> {
    let respellings = problem.diagnostic.respellings().iter().filter_map(|[written, meant]| {
        Some((format!("Change to `{meant}`"), analysis.text.edit(find(analysis, &problem.bytes, written)?, meant)))
    });
    let patterns = |numbers: &[usize]| Vec::from_iter(numbers.iter().map(|&number| &analysis.file.patterns[number]));
    let others = match problem.lint.as_ref().map(|(lint, numbers)| (lint, patterns(numbers))) {
        Some((Lint::OneOrder, _)) => vec![either(analysis, &problem.bytes)],
        Some((Lint::Shadowed, all)) => vec![promote(analysis, all[0], &all[1..]), remove(analysis, all[0])],
        Some((Lint::Overlap, all)) if let [later, first] = all[..] => {
            vec![promote(analysis, later, &[first]), promote(analysis, first, &[later])]
        }
        _ => Vec::new(),
    };
    respellings.chain(others.into_iter().flatten()).collect()
}

/// The nodes that start with the first token of `bytes`, and those around them, from the inside out.
fn nodes_at(analysis: &Analysis, bytes: &Range<usize>) -> impl Iterator<Item = Node> {
    analysis.tokens_before(bytes.start + 1).last().into_iter().flat_map(|token| token.parent_ancestors())
}

/// Where the name `written` is: at `bytes`, in the head of the op there, or in the list of a `for` around it.
fn find(analysis: &Analysis, bytes: &Range<usize>, written: &str) -> Option<Range<usize>> {
    let mut candidates = vec![bytes.clone()];
    for node in nodes_at(analysis, bytes) {
        let names = match node.kind() {
            K::Operation | K::CoreConstraint => Vec::from_iter(child(&node, K::OpName)),
            K::Variable | K::Let | K::Parameter => node.descendants().filter(|it| it.kind() == K::OpName).collect(),
            K::For => child(&node, K::Array).iter().flat_map(Node::descendants).collect(),
            _ => continue,
        };
        let entries = child(&node, K::Dictionary).into_iter().flat_map(|list| list.children());
        candidates.extend(names.iter().map(|name| Range::from(name.text_range())));
        candidates.extend(entries.flat_map(|entry| tokens(&entry)).map(|key| span_of(&key).bytes()));
    }
    candidates.into_iter().find(|bytes| analysis.text.as_str().get(bytes.clone()) == Some(written))
}

fn either(analysis: &Analysis, op: &Range<usize>) -> Option<Fix> {
    let operands = child(&nodes_at(analysis, op).next().filter(|node| node.kind() == K::Operation)?, K::Arguments)?;
    let edit = analysis.text.edit(operands.text_range(), format!("(either{})", operands.text()));
    (operands.children().count() == 2).then(|| ("Match both orders with `either`".to_owned(), edit))
}

/// Gives `pattern` a benefit above that of its `rivals`.
fn promote(analysis: &Analysis, pattern: &Pattern, rivals: &[&Pattern]) -> Option<Fix> {
    let node = analysis.node_of(pattern)?;
    let benefit = i16::try_from(rivals.iter().map(|rival| rival.benefit).max()?).ok()?.checked_add(1)?;
    // The copies that a `for` makes would all rise together.
    if rivals.iter().any(|rival| analysis.node_of(rival).as_ref() == Some(&node)) {
        return None;
    }
    let after = |token| span_of(&token).bytes().end..span_of(&token).bytes().end;
    let edit = match (child(&node, K::Benefit), tokens(&node).find(|token| token.text() == "with")) {
        (Some(old), _) => {
            let number = old.first_child().filter(|number| number.kind() == K::Number)?;
            analysis.text.edit(number.text_range(), benefit.to_string())
        }
        (None, Some(with)) => analysis.text.edit(after(with), format!(" benefit({benefit}),")),
        (None, None) => analysis.text.edit(after(tokens(&node).last()?), format!(" with benefit({benefit})")),
    };
    Some((format!("Give {pattern} benefit {benefit}"), edit))
}

fn remove(analysis: &Analysis, pattern: &Pattern) -> Option<Fix> {
    let node = analysis.node_of(pattern).filter(|node| node.parent().is_some_and(|it| it.kind() == K::File))?;
    let (bytes, text) = (Range::<usize>::from(node.text_range()), analysis.text.as_str());
    let end = text.len() - text[bytes.end..].trim_start().len();
    Some((format!("Remove {pattern}"), analysis.text.edit(bytes.start..end, "")))
}
