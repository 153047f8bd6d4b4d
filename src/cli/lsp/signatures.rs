//! What a call or an op takes, in the words that hover, completion, signature help and inlay hints share.

use std::sync::LazyLock;

use lsp_types::{Documentation, MarkupContent, MarkupKind, ParameterInformation, ParameterLabel, Position};
use lsp_types::{SignatureHelp, SignatureInformation};
use pdl_vm::Kind;
use pdlvm_ir::GroupDefinition;
use pdlvm_ods::Subject;
use pdlvm_pdll::names::Symbol;
use pdlvm_pdll::syntax::{Node, SyntaxKind as K, child};

use super::analysis::{Analysis, Target, first_item};
use crate::natives::{Description, descriptions};

pub(super) static NATIVES: LazyLock<Vec<Description>> = LazyLock::new(descriptions);

/// The calls that are part of the language: each name, its parameters, its result and its meaning.
pub(super) const WORDS: [(&str, &[&str], &str, &str); 4] = [
    (
        "constant",
        &["a: Attr"],
        " -> Value",
        "In a match, a value that a constant-like op defines with this attribute. In a rewrite, a new `arith.constant`.",
    ),
    ("either", &["a: Value", "b: Value"], "", "Two adjacent operands in either order. The written one is tried first."),
    (
        "inline_block",
        &["block: ^block", "before: Op", "values: ValueRange"],
        " -> ValueRange",
        "Moves the block's ops before an op, with these values for its arguments. Gives the terminator's operands.",
    ),
    ("op_count", &["block: ^block"], " -> Attr", "The number of ops in the block."),
];

pub(super) struct Signature {
    /// What stands before the parentheses.
    head: String,
    /// Each as `name: Type`.
    pub(super) parameters: Vec<String>,
    /// What stands after them.
    tail: String,
    /// Markdown.
    pub(super) meaning: String,
}

impl Signature {
    pub(super) fn label(&self) -> String {
        format!("{}({}){}", self.head, self.parameters.join(", "), self.tail)
    }

    fn for_editor(&self) -> SignatureInformation {
        let width = |text: &str| text.encode_utf16().count() as u32;
        let mut next = width(&self.head) + 1;
        let parameters = self.parameters.iter().map(|parameter| {
            let offsets = [next, next + width(parameter)];
            next = offsets[1] + 2;
            ParameterInformation { label: ParameterLabel::LabelOffsets(offsets), documentation: None }
        });
        SignatureInformation {
            label: self.label(),
            documentation: documentation(&self.meaning),
            parameters: Some(parameters.collect()),
            active_parameter: None,
        }
    }
}

pub(super) fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub(super) fn documentation(text: &str) -> Option<Documentation> {
    (!text.is_empty()).then(|| Documentation::MarkupContent(markdown(text.to_owned())))
}

pub(super) fn in_one_line(node: &Node) -> String {
    let tokens = node.descendants_with_tokens().filter_map(|element| element.into_token());
    let text = String::from_iter(tokens.filter(|token| token.kind() != K::Comment).map(|token| token.to_string()));
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// The lines of comment directly above a declaration.
pub(super) fn comment_above(analysis: &Analysis, symbol: &Symbol) -> String {
    let before = &analysis.record.source(symbol.span.file).text()[..symbol.node.text_range().start().into()];
    let mut lines = before.trim_start_matches('\u{feff}').rsplit('\n');
    let starts_its_line = lines.next().is_some_and(|line| line.trim().is_empty());
    let comments = lines.map_while(|line| line.trim().strip_prefix("//").filter(|_| starts_its_line));
    let mut comments = Vec::from_iter(comments.map(|line| line.trim_start_matches('/').trim()));
    comments.reverse();
    comments.join("\n")
}

fn type_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Op => "Op",
        Kind::Value => "Value",
        Kind::Type => "Type",
        Kind::Attr => "Attr",
        Kind::Ops => "^block",
        Kind::Values => "ValueRange",
        Kind::Types => "TypeRange",
    }
}

/// The signatures of a name that no file declares. A standard native may have several.
pub(super) fn of_predefined(analysis: &Analysis, name: &str) -> Vec<Signature> {
    if let Some(constraint) = analysis.record.ods.iter().find_map(|ods| ods.constraint(name)) {
        let subject = match constraint.subject {
            Subject::Type => "type: Type",
            Subject::Attr => "attr: Attr",
            Subject::Op => "op: Op",
        };
        let meaning = match constraint.test {
            Some(test) => format!("An ODS constraint, which tests `{test}`."),
            None => "An ODS constraint, which the host must register as a native.".to_owned(),
        };
        let head = format!("Constraint {name}");
        return vec![Signature { head, parameters: vec![subject.to_owned()], tail: String::new(), meaning }];
    } else if let Some(&(_, parameters, tail, meaning)) = WORDS.iter().find(|word| word.0 == name) {
        let parameters = parameters.iter().map(ToString::to_string).collect();
        return vec![Signature {
            head: name.to_owned(),
            parameters,
            tail: tail.to_owned(),
            meaning: meaning.to_owned(),
        }];
    }
    let bare = name.strip_prefix("try_").unwrap_or(name);
    let natives = NATIVES.iter().filter(|native| native.name == bare || native.declared_name == bare);
    let signature = |Description { parameters, signature, meaning, .. }: &Description| Signature {
        head: name.to_owned(),
        parameters: (parameters.iter().zip(&signature.arguments))
            .map(|(name, &kind)| format!("{name}: {}", type_name(kind)))
            .collect(),
        tail: signature.results.iter().map(|&kind| format!(" -> {}", type_name(kind))).collect(),
        meaning: format!("{meaning}{}", if signature.rewrites { " Only in a rewrite." } else { "" }),
    };
    natives.map(signature).collect()
}

/// The signature of a constraint or a rewrite.
pub(super) fn of_symbol(analysis: &Analysis, symbol: &Symbol) -> Option<Signature> {
    let parameters = child(&symbol.node, K::Parameters)?;
    Some(Signature {
        head: format!("{} {}", symbol.node.first_token()?, symbol.name),
        parameters: parameters.children().filter(|it| it.kind() == K::Parameter).map(|it| in_one_line(&it)).collect(),
        tail: child(&symbol.node, K::Results).map(|it| format!(" {}", in_one_line(&it))).unwrap_or_default(),
        meaning: comment_above(analysis, symbol),
    })
}

/// Each group as `name: Value` or `name: ValueRange`, if `single` is `Value`.
pub(super) fn groups<'d>(groups: impl Iterator<Item = GroupDefinition<'d>>, single: &str) -> Vec<String> {
    groups.map(|it| format!("{}: {single}{}", it.name(), if it.bounds().0 == 1 { "" } else { "Range" })).collect()
}

/// The signatures that a node of `Arguments` or `ResultTypes` may be meant for.
pub(super) fn of_list(analysis: &Analysis, list: &Node) -> Option<Vec<Signature>> {
    let owner = list.parent().filter(|_| matches!(list.kind(), K::Arguments | K::ResultTypes))?;
    if owner.kind() == K::Operation {
        let (name, op) = analysis.op(&owner)?;
        let (arrow, parameters) = match list.kind() {
            K::Arguments => ("", groups(op.operands(), "Value")),
            _ => (" -> ", groups(op.results(), "Type")),
        };
        let head = format!("op<{name}>{arrow}");
        return Some(vec![Signature { head, parameters, tail: String::new(), meaning: String::new() }]);
    }
    let callee = owner.first_child().filter(|callee| callee.kind() == K::Name)?.first_token()?;
    let callee = analysis.symbol(&callee).and_then(first_item).and_then(|item| item.first_token()).unwrap_or(callee);
    match analysis.target_of(&callee)?.0 {
        Target::Symbol(symbol) => Some(vec![of_symbol(analysis, symbol)?]),
        Target::Predefined(name) => Some(of_predefined(analysis, &name)),
        _ => None,
    }
}

/// Whether `node` is an `either`, which stands for two operands.
pub(super) fn is_either(node: &Node) -> bool {
    node.kind() == K::Call && node.first_child().is_some_and(|callee| callee.text() == "either")
}

pub(super) fn help(analysis: &Analysis, position: Position) -> Option<SignatureHelp> {
    // Tokens are counted because a half-written list may end before the cursor in the tree.
    let (offset, mut depth, mut commas) = (analysis.text.offset(position), 0, 0);
    let mut before = analysis.tokens_before(offset).iter().rev().filter(|token| token.kind() == K::Punctuation);
    let list = loop {
        let token = before.next()?;
        match token.text() {
            ")" | "]" | "}" => depth += 1,
            "(" | "[" | "{" if depth > 0 => depth -= 1,
            "(" if let Some(list) = token.parent().filter(|it| matches!(it.kind(), K::Arguments | K::ResultTypes)) => {
                break list;
            }
            "(" | "[" => commas = 0,
            "{" | ";" if depth == 0 => return None,
            "," if depth == 0 => commas += 1,
            _ => {}
        }
    };

    let active = commas + list.children().take(commas).filter(is_either).count();
    let signatures = Vec::from_iter(of_list(analysis, &list)?.iter().map(Signature::for_editor));
    (!signatures.is_empty()).then_some(SignatureHelp {
        signatures,
        active_signature: Some(0),
        active_parameter: Some(active as u32),
    })
}
