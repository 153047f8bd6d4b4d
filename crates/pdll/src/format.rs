//! Lays PDLL out. The result has the same tokens and comments as the text, and the author's line breaks.
//!
//! What is settled is the blanks within a line, the number of empty lines, and the indentation. A line is indented one step
//! more than the line on which the innermost unfinished bracket, statement, op or entry of a list began.

use rowan::{NodeOrToken, WalkEvent};

use crate::syntax::{self, Node, SyntaxError, SyntaxKind as K, Token};

const STEP: &str = "  ";

/// `text` laid out, with `line_end` after each line.
///
/// ```
/// let text = pdlvm_pdll::format("Pattern{\nerase op<a.b>( x:Value );// why\n}", "\n").unwrap();
/// assert_eq!(text, "Pattern {\n  erase op<a.b>(x: Value); // why\n}\n");
/// ```
///
/// # Errors
/// If the text has syntax errors, since its structure is then a guess.
pub fn format(text: &str, line_end: &str) -> Result<String, Vec<SyntaxError>> {
    let (tree, errors) = syntax::parse(text);
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut layout = Layout { line_end, ..Layout::default() };
    for event in tree.preorder_with_tokens() {
        match event {
            WalkEvent::Enter(NodeOrToken::Token(token)) => layout.token(token),
            WalkEvent::Enter(NodeOrToken::Node(node)) if indents_its_rest(&node) => layout.entered += 1,
            WalkEvent::Leave(NodeOrToken::Node(node)) if indents_its_rest(&node) => _ = layout.open.pop(),
            _ => {}
        }
    }
    Ok(if layout.text.is_empty() { layout.text } else { layout.text + line_end })
}

#[derive(Default)]
struct Layout<'a> {
    line_end: &'a str,
    text: String,
    /// The steps by which the present line is indented.
    indent: usize,
    /// The same for the line on which each unfinished bracket or node began.
    open: Vec<usize>,
    /// How many nodes begin with the next token.
    entered: usize,
    last: Option<Token>,
    /// The author's blanks since `last`.
    blanks: String,
}

impl Layout<'_> {
    fn token(&mut self, token: Token) {
        if token.kind() == K::Whitespace {
            return self.blanks.push_str(token.text());
        }
        let outer = if closes(&token) { self.open.pop() } else { self.open.last().copied() };
        let blanks = std::mem::take(&mut self.blanks);
        let breaks = blanks.replace("\r\n", "\n").matches(['\n', '\r']).count();
        // A body lines up with what it belongs to, even if that has taken several lines so far. Regions that start a line
        // of their own only continue their op.
        let follows_head = breaks == 0 && self.last.as_ref().is_some_and(|last| parent(last) != K::Region);
        let is_body = is(&token, &["{"])
            && match parent(&token) {
                K::Region => follows_head,
                kind => kind != K::Dictionary,
            };
        match &self.last {
            None => {}
            Some(last) if breaks > 0 => {
                let has_empty_line = breaks > 1 && !opens(last) && !closes(&token);
                self.indent = outer.map_or(0, |outer| outer + usize::from(!is_body && !closes(&token)));
                self.text += &self.line_end.repeat(1 + usize::from(has_empty_line));
                self.text += &STEP.repeat(self.indent);
            }
            // This is MLIR's own syntax, in which `4xf32` is not `4 xf32`.
            Some(last) if parent(last) == K::ShapedType && parent(&token) == K::ShapedType => self.text += &blanks,
            Some(last) if token.kind() == K::Comment || !touches(last, &token) => self.text.push(' '),
            Some(_) => {}
        }
        match (token.kind(), parent(&token)) {
            (K::Comment, _) => self.text += token.text().trim_ascii_end(),
            (K::String, K::Declaration) => {
                let lines = token.text().split('\n').map(|line| line.trim_end_matches('\r'));
                self.text += &Vec::from_iter(lines).join(self.line_end);
            }
            _ => self.text += token.text(),
        }
        self.open.extend(std::iter::repeat_n(self.indent, std::mem::take(&mut self.entered)));
        if opens(&token) {
            self.open.push(outer.filter(|_| is_body).unwrap_or(self.indent));
        }
        self.last = Some(token);
    }
}

/// Whether the later lines of `node` are indented against its first.
fn indents_its_rest(node: &Node) -> bool {
    match node.kind() {
        K::Block => syntax::child(node, K::Body).is_some(),
        K::Declaration | K::Operation => true,
        K::Name => false,
        _ => node.parent().is_some_and(|parent| match parent.kind() {
            K::For => !matches!(node.kind(), K::Tuple | K::Array),
            K::Block => !matches!(node.kind(), K::Label | K::Arguments | K::Body),
            K::File | K::Body | K::Lambda | K::Parameters => true,
            K::Arguments | K::Tuple | K::Array | K::Dictionary | K::ResultTypes => true,
            _ => false,
        }),
    }
}

fn parent(token: &Token) -> K {
    token.parent().map_or(K::File, |parent| parent.kind())
}

fn is(token: &Token, marks: &[&str]) -> bool {
    token.kind() == K::Punctuation && marks.contains(&token.text())
}

fn opens(token: &Token) -> bool {
    is(token, &["(", "[", "{"]) && parent(token) != K::ShapedType
}

fn closes(token: &Token) -> bool {
    is(token, &[")", "]", "}"]) && parent(token) != K::ShapedType
}

/// Whether no blank stands between two tokens of one line.
fn touches(left: &Token, right: &Token) -> bool {
    let clings_to_next = left.kind() == K::Punctuation
        && match (left.text(), parent(left)) {
            (_, K::Binary) => false,
            ("{", kind) => kind == K::Dictionary || is(right, &["}"]),
            (mark, _) => ["(", "[", "<", ".", "^", "-", "~", "!"].contains(&mark),
        };
    let clings_to_last = right.kind() == K::Punctuation
        && match (right.text(), parent(right)) {
            (_, K::Binary) | (":", K::Number) => false,
            ("}", kind) => kind == K::Dictionary,
            ("(", kind) => matches!(kind, K::Arguments | K::Parameters | K::Benefit),
            // `4 .0` is not `4.0`.
            (".", _) => parent(left) != K::Number,
            (mark, _) => [")", "]", "<", ">", ",", ";", ":", "?"].contains(&mark),
        };
    clings_to_next || clings_to_last
}
