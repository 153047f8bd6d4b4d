//! What the editor shows of the name under the pointer.

use lsp_types::{Hover, HoverContents, Position};
use pdlvm_ir::AttrDefinition;
use pdlvm_pdll::names::Symbol;
use pdlvm_pdll::syntax::{SyntaxKind as K, child};

use super::analysis::{Analysis, Target};
use super::ods;
use super::signatures::{self, Signature, comment_above, groups, in_one_line, markdown};

pub(super) fn hover(analysis: &Analysis, position: Position) -> Option<Hover> {
    let (target, bytes) = analysis.target(position)?;
    let text = match target {
        Target::Symbol(symbol) => of_symbol(analysis, symbol),
        Target::Predefined(name) => {
            Vec::from_iter(signatures::of_predefined(analysis, &name).iter().map(of_signature)).join("\n\n")
        }
        Target::Op(name) => of_op(analysis, &name)?,
        Target::Attribute(op, name) => {
            of_attribute(analysis.record.dialects.op(&op)?.attributes().find(|it| it.name() == name)?)
        }
        Target::Include(inclusion) => format!("`{}`", pdlvm_pdll::real_path(inclusion.path.as_ref()?).display()),
    };
    let contents = HoverContents::Markup(markdown(text.trim_end().to_owned()));
    (!text.is_empty()).then(|| Hover { contents, range: Some(analysis.text.range(bytes)) })
}

fn with_code(code: &str, prose: &str) -> String {
    format!("```pdll\n{code}\n```\n\n{prose}")
}

fn of_signature(signature: &Signature) -> String {
    with_code(&signature.label(), &signature.meaning)
}

/// What a symbol is, in one line of PDLL.
pub(super) fn heading(analysis: &Analysis, symbol: &Symbol) -> String {
    let Symbol { name, node, .. } = symbol;
    match node.kind() {
        K::Declaration if let Some(signature) = signatures::of_symbol(analysis, symbol) => signature.label(),
        K::Pattern => {
            let benefit = child(node, K::Benefit).map(|benefit| format!(" with {}", in_one_line(&benefit)));
            format!("Pattern {name}{}", benefit.unwrap_or_default())
        }
        K::Label => format!("^{name}"),
        K::Name => {
            let list = node.ancestors().find_map(|outer| child(&outer, K::Array)).map(|list| in_one_line(&list));
            let names = node.parent().filter(|names| names.kind() == K::Tuple).unwrap_or_else(|| node.clone());
            format!("for {} in {}", in_one_line(&names), list.unwrap_or_default())
        }
        _ => {
            let known = analysis.record.type_of(symbol.span).map(|ty| ty.text.clone());
            let ty = known.or_else(|| child(node, K::Constraints).map(|written| in_one_line(&written)));
            format!("{name}{}", ty.map(|ty| format!(": {ty}")).unwrap_or_default())
        }
    }
}

fn of_symbol(analysis: &Analysis, symbol: &Symbol) -> String {
    with_code(&heading(analysis, symbol), &comment_above(analysis, symbol))
}

fn of_op(analysis: &Analysis, name: &str) -> Option<String> {
    let op = analysis.record.dialects.op(name)?;
    let [operands, results] =
        [groups(op.operands(), "Value"), groups(op.results(), "Type")].map(|list| list.join(", "));
    let summary = ods::op(analysis, name).and_then(|found| found.summary).map(|summary| summary + "\n\n");
    let attributes = String::from_iter(op.attributes().map(|attribute| format!("- {}\n", of_attribute(attribute))));
    Some(with_code(&format!("op<{name}>({operands}) -> ({results})"), &(summary.unwrap_or_default() + &attributes)))
}

/// The names of the cases, if the attribute is an enum or flags.
pub(super) fn cases(attribute: AttrDefinition<'_>) -> Vec<String> {
    attribute.enum_attr("?").and_then(Result::err).unwrap_or_default()
}

pub(super) fn of_attribute(attribute: AttrDefinition<'_>) -> String {
    let presence = match attribute.default_text() {
        Some(default) => format!("by default `{default}`"),
        None => if attribute.is_required() { "required" } else { "optional" }.to_owned(),
    };
    let cases = Vec::from_iter(cases(attribute).iter().map(|case| format!("`{case}`"))).join(", ");
    format!("`{}`: {presence}{}{cases}", attribute.name(), if cases.is_empty() { "" } else { "; its cases are " })
}
