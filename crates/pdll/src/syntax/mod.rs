//! A syntax tree that keeps every byte of the text, whatever errors that has.
//!
//! Blanks and comments stand between nodes, never at a node's start or end. Where the text has an error, the tree has an
//! [`Error`](SyntaxKind::Error) node with the tokens that were skipped.

mod expressions;
mod items;
mod lexer;
mod parser;

use std::ops::Range;

pub use lexer::string_value;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        /// What a token or a node is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum SyntaxKind {
            $($(#[$doc])* $kind,)*
        }

        const KINDS: &[SyntaxKind] = &[$(SyntaxKind::$kind,)*];
    };
}

kinds! {
    /// Blanks and line ends.
    Whitespace,
    /// `// ...`
    Comment,
    /// A word that names something.
    Identifier,
    /// A word of the grammar, or `#include`.
    Keyword,
    /// `12` or `0xFF`
    Integer,
    /// `0.5` or `1e-3`
    Float,
    /// `"text"`, or `[{ text }]`
    String,
    /// A bracket, a separator or an operator.
    Punctuation,
    /// A character that starts no token, or a string with no end.
    Unknown,
    /// The end of the text, which is in no tree.
    End,

    /// The whole text.
    File,
    /// What was skipped after an error, which may be nothing.
    Error,
    /// `#include "name"`
    Include,
    /// `for NAMES in ARRAY { items }`, with a `Name` or a `Tuple` of them.
    For,
    /// `Pattern name with benefit(1), recursion BODY`
    Pattern,
    /// `benefit(EXPRESSION)`
    Benefit,
    /// `Constraint name(parameters) -> results BODY`, or the same with `Rewrite`. A native has a string or no body.
    Declaration,
    /// `(name: constraints, ...)`
    Parameters,
    /// `-> constraints` or `-> (name: constraints, ...)`
    Results,
    /// A parameter or a result.
    Parameter,
    /// `{ statements }`
    Body,
    /// `=> statement`
    Lambda,
    /// The constraints on a variable: one, or several in `[...]`.
    Constraints,
    /// `Attr`, `Op`, `Type`, `TypeRange`, `Value` or `ValueRange`, perhaps with `<...>`.
    CoreConstraint,

    /// `let name: constraints = EXPRESSION;`
    Let,
    /// `erase OP;`
    Erase,
    /// `replace OP with EXPRESSION;`
    Replace,
    /// `rewrite OP with BODY;`
    Rewrite,
    /// `return EXPRESSION;`
    Return,
    /// `EXPRESSION;`
    Statement,

    /// A use of a name.
    Name,
    /// `name: constraints`, as an expression.
    Variable,
    /// `4`, `-0.5`, or either followed by `: TYPE`.
    Number,
    /// `tensor<4xf32>` or the like, after a number.
    ShapedType,
    /// A string, as an expression.
    Text,
    /// `attr<"...">`
    AttrLiteral,
    /// `type<"...">`
    TypeLiteral,
    /// `[a, b]`
    Array,
    /// `{key = a}`, or the attributes of an op.
    Dictionary,
    /// `key`, `key = a`, `key? = a` or `!key`
    Entry,
    /// `(a, label = b)`
    Tuple,
    /// `label = b`
    Labelled,
    /// `callee(arguments)`
    Call,
    /// `(a, b)`, after a callee, an op's name or a block's label.
    Arguments,
    /// `a.name` or `a.0`
    Member,
    /// `-a`, `~a`, `!a` or `not a`
    Unary,
    /// `a + b`
    Binary,
    /// `^name`
    Label,
    /// `op<name>(operands) {attributes} [successors] -> (types) {region} {region}`
    Operation,
    /// `arith.addi`
    OpName,
    /// `[^a, ^b]`
    Successors,
    /// `-> (a, b)`
    ResultTypes,
    /// `{ blocks }`
    Region,
    /// `^name(arguments): BODY`, or the statements of a region that has no labels.
    Block,
}

/// PDLL, for rowan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pdll {}

impl rowan::Language for Pdll {
    type Kind = SyntaxKind;

    fn kind_from_raw(raw: rowan::SyntaxKind) -> SyntaxKind {
        KINDS[usize::from(raw.0)]
    }

    fn kind_to_raw(kind: SyntaxKind) -> rowan::SyntaxKind {
        rowan::SyntaxKind(kind as u16)
    }
}

/// A node of the tree.
pub type Node = rowan::SyntaxNode<Pdll>;
/// A leaf of the tree.
pub type Token = rowan::SyntaxToken<Pdll>;

/// Something that the grammar does not allow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Its bytes.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
}

/// The tree of `text`, which must be shorter than 4 GiB, and its errors.
pub fn parse(text: &str) -> (Node, Vec<SyntaxError>) {
    parser::Parser::new(text).file()
}

/// Whether `text` starts as MLIR's own text does, which no PDLL can.
pub fn is_mlir(text: &str) -> bool {
    let first = &text[lexer::next(text, 0).span];
    ["module", "builtin", "pdl", "pdl_interp", "\"builtin.module\""].contains(&first) || first.starts_with("#loc")
}

/// Whether a file can declare something called `word`.
pub fn is_name(word: &str) -> bool {
    let first = lexer::at(word, 0);
    first.kind == SyntaxKind::Identifier && first.span.end == word.len() && !items::is_reserved(word)
}

/// The first node of this kind directly in `node`.
pub fn child(node: &Node, kind: SyntaxKind) -> Option<Node> {
    node.children().find(|child| child.kind() == kind)
}

/// The tokens directly in `node`, but for blanks and comments.
pub fn tokens(node: &Node) -> impl Iterator<Item = Token> + use<> {
    let tokens = node.children_with_tokens().filter_map(rowan::NodeOrToken::into_token);
    tokens.filter(|token| !matches!(token.kind(), SyntaxKind::Whitespace | SyntaxKind::Comment))
}

/// The first token of this kind directly in `node`.
pub fn token(node: &Node, kind: SyntaxKind) -> Option<Token> {
    tokens(node).find(|token| token.kind() == kind)
}
