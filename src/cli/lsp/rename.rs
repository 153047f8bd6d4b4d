//! Renames a symbol in every file that uses it, unless that would change what some name means.

use std::collections::HashMap;

use lsp_types::{Position, TextEdit, WorkspaceEdit};
use pdlvm_pdll::Span;
use pdlvm_pdll::names::Symbol;
use pdlvm_pdll::syntax::{SyntaxKind as K, is_name};

use super::analysis::{Analysis, Target};
use super::navigation::{in_each_file, mentions, sorted};
use super::wire::{Answer, Refusal};
use super::workspace::Workspace;

/// The symbol at `position`, and the range of its name there.
pub(super) fn subject(analysis: &Analysis, position: Position) -> Answer<(&Symbol, lsp_types::Range)> {
    match analysis.target(position) {
        Some((Target::Symbol(symbol), bytes)) => Ok((symbol, analysis.text.range(bytes))),
        _ => Err(Refusal::because("only a name that a PDLL file declares can be renamed")),
    }
}

#[allow(clippy::mutable_key_type, reason = "the protocol's type has URIs for keys")]
pub(super) fn rename(
    workspace: &mut Workspace<'_>,
    analysis: &Analysis,
    position: Position,
    name: &str,
) -> Answer<WorkspaceEdit> {
    let symbol = subject(analysis, position)?.0;
    let name = name.strip_prefix('^').filter(|_| symbol.node.kind() == K::Label).unwrap_or(name);
    if !is_name(name) {
        return Err(Refusal::because(format!("`{name}` is a keyword, or no name at all")));
    }
    let (mut found, mut clash) = (Vec::new(), None);
    in_each_file(workspace, (analysis, symbol), |analysis, symbol| {
        found.extend(mentions(analysis, symbol));
        let place = |span: Span| analysis.record.source(span.file).place(span.bytes().start);
        clash = clash.take().or_else(|| namesake(analysis, symbol, name).map(place));
    });
    if let Some(place) = clash.filter(|_| name != symbol.name.text()) {
        return Err(Refusal::because(format!("`{name}` already means something else at {place}")));
    }
    let mut changes: HashMap<_, Vec<_>> = HashMap::new();
    for location in sorted(found) {
        changes.entry(location.uri).or_default().push(TextEdit::new(location.range, name.to_owned()));
    }
    Ok(WorkspaceEdit::new(changes))
}

/// Where `name` is written so that it would clash with `symbol`, or come to mean that.
fn namesake(analysis: &Analysis, symbol: &Symbol, name: &str) -> Option<Span> {
    let names = analysis.names();
    let reaches = |symbol: &Symbol, span: Span| {
        let is_earlier = span.file == symbol.span.file && span < symbol.span;
        !is_earlier
            && symbol.scope.as_ref().is_none_or(|it| span.file == symbol.span.file && it.contains(&span.bytes().start))
    };
    let is_label = |symbol: &Symbol| symbol.node.kind() == K::Label;
    let mut same =
        names.mentions().iter().filter(|it| analysis.record.source(it.span.file).text()[it.span.bytes()] == *name);
    let clash = same.find(|mention| match mention.symbol.map(|other| &names[other]) {
        Some(other) => {
            is_label(other) == is_label(symbol) && (reaches(symbol, mention.span) || reaches(other, symbol.span))
        }
        None => !is_label(symbol) && symbol.node.kind() != K::Pattern && reaches(symbol, mention.span),
    });
    clash.map(|mention| mention.span)
}
