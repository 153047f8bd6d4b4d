//! Inlay hints: the type of a `let` that names none, and the names of parameters, operands and results.

use std::ops::Range;

use lsp_types::{InlayHint, InlayHintKind, InlayHintLabel};
use pdlvm_pdll::syntax::{Node, SyntaxKind as K, child, token};

use super::analysis::{Analysis, meets, span_of};
use super::signatures::{self, is_either};

pub(super) fn inlay_hints(analysis: &Analysis, range: lsp_types::Range) -> Vec<InlayHint> {
    let asked = analysis.text.bytes(range);
    let nodes = analysis.tree().descendants().filter(|node| meets(&node.text_range().into(), &asked));
    let mut hints = Vec::new();
    for node in nodes {
        hints.extend(type_hint(analysis, &node).map(|hint| (hint, InlayHintKind::TYPE)));
        hints.extend(name_hints(analysis, &node).into_iter().flatten().map(|hint| (hint, InlayHintKind::PARAMETER)));
    }
    hints.retain(|((offset, _), _)| meets(&(*offset..*offset), &asked));
    hints.sort_by_key(|((offset, _), _)| *offset);
    let for_editor = |((offset, label), kind)| InlayHint {
        position: analysis.text.position(offset),
        label: InlayHintLabel::String(label),
        kind: Some(kind),
        text_edits: None,
        tooltip: None,
        padding_left: None,
        padding_right: Some(kind == InlayHintKind::PARAMETER),
        data: None,
    };
    hints.into_iter().map(for_editor).collect()
}

fn type_hint(analysis: &Analysis, node: &Node) -> Option<(usize, String)> {
    // An op shows its own type.
    if node.kind() != K::Let || child(node, K::Constraints).or_else(|| child(node, K::Operation)).is_some() {
        return None;
    }
    let name = span_of(&token(node, K::Identifier)?);
    Some((name.bytes().end, format!(": {}", analysis.record.type_of(name)?.text)))
}

fn name_hints(analysis: &Analysis, list: &Node) -> Option<Vec<(usize, String)>> {
    let signatures = signatures::of_list(analysis, list).filter(|_| !list.parent().is_some_and(|it| is_either(&it)))?;
    // The operands in an `either` may each have both names.
    let entries =
        list.children().flat_map(|entry| if is_either(&entry) { vec![None, None] } else { vec![Some(entry)] });
    let entries = Vec::from_iter(entries);
    let signature = signatures.iter().find(|signature| signature.parameters.len() == entries.len())?;
    let hints = entries.into_iter().zip(&signature.parameters).filter_map(|(entry, parameter)| {
        let (entry, name) = (entry?, parameter.split(':').next()?.trim());
        // A name of one letter says nothing.
        let is_telling = name.len() > 1 && entry.first_token()?.text() != name;
        is_telling.then(|| (Range::<usize>::from(entry.text_range()).start, format!("{name}:")))
    });
    Some(hints.collect())
}
