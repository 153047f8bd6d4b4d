//! Semantic tokens. They cover the whole text, so that an editor needs no grammar for PDLL.

use lsp_types::{SemanticToken, SemanticTokenModifier, SemanticTokenType as T, SemanticTokens, SemanticTokensLegend};
use pdlvm_pdll::syntax::{SyntaxKind as K, Token};

use super::analysis::{Analysis, Target, span_of};

const TYPES: [T; 12] = [
    T::COMMENT,
    T::KEYWORD,
    T::STRING,
    T::NUMBER,
    T::OPERATOR,
    T::TYPE,
    T::CLASS,
    T::FUNCTION,
    T::PARAMETER,
    T::VARIABLE,
    T::PROPERTY,
    T::MACRO,
];

/// The bits of the modifiers, in the order of the legend.
const DECLARATION: u32 = 1;
const DEFAULT_LIBRARY: u32 = 2;

pub(super) fn legend() -> SemanticTokensLegend {
    let token_modifiers = vec![SemanticTokenModifier::DECLARATION, SemanticTokenModifier::DEFAULT_LIBRARY];
    SemanticTokensLegend { token_types: TYPES.into(), token_modifiers }
}

pub(super) fn semantic_tokens(analysis: &Analysis) -> SemanticTokens {
    let (mut data, mut last) = (Vec::new(), lsp_types::Position::default());
    for token in analysis.tokens() {
        let Some((kind, modifiers)) = classify(analysis, token) else { continue };
        // Not every editor takes a token of several lines.
        let mut offset = span_of(token).bytes().start;
        for line in token.text().split(['\n', '\r']) {
            let start = analysis.text.position(offset);
            offset += line.len() + 1;
            if !line.is_empty() {
                data.push(SemanticToken {
                    delta_line: start.line - last.line,
                    delta_start: start.character - if start.line == last.line { last.character } else { 0 },
                    length: line.encode_utf16().count() as u32,
                    token_type: TYPES.iter().position(|it| *it == kind).unwrap_or(0) as u32,
                    token_modifiers_bitset: modifiers,
                });
                last = start;
            }
        }
    }
    SemanticTokens { result_id: None, data }
}

fn classify(analysis: &Analysis, token: &Token) -> Option<(T, u32)> {
    let kind = match (token.kind(), token.parent()?.kind()) {
        (K::Comment, _) => T::COMMENT,
        (_, K::ShapedType) | (K::Keyword, K::CoreConstraint) => T::TYPE,
        (K::Keyword, _) => T::KEYWORD,
        (K::String, _) => T::STRING,
        (K::Integer | K::Float, _) => T::NUMBER,
        (K::Punctuation, K::Unary | K::Binary) => T::OPERATOR,
        (K::Identifier, parent) => match analysis.target_of(token).map(|target| target.0) {
            Some(Target::Symbol(symbol)) => {
                let kind = match symbol.node.kind() {
                    K::Pattern => T::CLASS,
                    K::Declaration => T::FUNCTION,
                    K::Parameter | K::Name => T::PARAMETER,
                    _ => T::VARIABLE,
                };
                return Some((kind, if symbol.span == span_of(token) { DECLARATION } else { 0 }));
            }
            Some(Target::Predefined(name)) if name == "true" || name == "false" => T::KEYWORD,
            Some(Target::Predefined(_)) => match token.parent()?.parent()?.kind() {
                K::Number => T::TYPE,
                K::Call | K::Constraints | K::Tuple | K::Array => return Some((T::FUNCTION, DEFAULT_LIBRARY)),
                _ => return None,
            },
            Some(Target::Op(_)) => T::MACRO,
            _ if matches!(parent, K::Entry | K::Member | K::Labelled | K::Parameter) => T::PROPERTY,
            _ => return None,
        },
        _ => return None,
    };
    Some((kind, 0))
}
