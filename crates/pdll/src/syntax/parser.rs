//! What the rules of the grammar share: the place in the text, the tree so far, and recovery from errors.
//!
//! A rule that meets an error reports it and gives up, as do the rules around it, up to the statement or the item. That
//! skips to its own end, so one mistake gives one message.

use rowan::{Checkpoint, GreenNodeBuilder, Language};

use super::lexer::{self, Lexeme};
use super::{Node, Pdll, SyntaxError, SyntaxKind, string_value};
use crate::limits::MAX_NESTING;

/// An error has been reported.
pub(super) struct Stop;

pub(super) type Parsed<T = ()> = Result<T, Stop>;

pub(super) struct Parser<'t> {
    text: &'t str,
    /// Everything before this is in the tree.
    consumed: usize,
    /// The end of the last token that was no blank and no comment.
    last_end: usize,
    next: Lexeme,
    tree: GreenNodeBuilder<'static>,
    errors: Vec<SyntaxError>,
    pub(super) nesting: usize,
    /// How many more `{` than `}` are in the tree.
    pub(super) open_braces: isize,
}

impl<'t> Parser<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        let (next, tree) = (lexer::next(text, 0), GreenNodeBuilder::new());
        Self { text, consumed: 0, last_end: 0, next, tree, errors: Vec::new(), nesting: 0, open_braces: 0 }
    }

    pub(super) fn file(mut self) -> (Node, Vec<SyntaxError>) {
        self.tree.start_node(Pdll::kind_to_raw(SyntaxKind::File));
        while self.kind() != SyntaxKind::End {
            self.item();
        }
        self.take_blanks();
        self.tree.finish_node();
        (Node::new_root(self.tree.finish()), self.errors)
    }

    pub(super) fn kind(&self) -> SyntaxKind {
        self.next.kind
    }

    /// The text of the next token.
    pub(super) fn word(&self) -> &'t str {
        &self.text[self.next.span.clone()]
    }

    /// The texts of the `N` tokens after the next.
    pub(super) fn peek<const N: usize>(&self) -> [&'t str; N] {
        let mut end = self.next.span.end;
        std::array::from_fn(|_| {
            let span = lexer::next(self.text, end).span;
            end = span.end;
            &self.text[span]
        })
    }

    pub(super) fn at(&self, word: &str) -> bool {
        self.word() == word
    }

    pub(super) fn is_at_line_start(&self) -> bool {
        self.text[..self.next.span.start].ends_with('\n')
    }

    fn take_blanks(&mut self) {
        while self.consumed < self.next.span.start {
            let blank = lexer::at(self.text, self.consumed);
            self.consumed = blank.span.end;
            self.tree.token(Pdll::kind_to_raw(blank.kind), &self.text[blank.span]);
        }
    }

    /// Adds `length` bytes to the tree, as one token of this `kind`.
    fn take_as(&mut self, kind: SyntaxKind, length: usize) {
        self.take_blanks();
        let text = &self.text[self.consumed..][..length];
        self.open_braces += isize::from(text == "{") - isize::from(text == "}");
        self.tree.token(Pdll::kind_to_raw(kind), text);
        self.consumed += length;
        (self.last_end, self.next) = (self.consumed, lexer::next(self.text, self.consumed));
    }

    /// Adds the next token to the tree.
    pub(super) fn take(&mut self) {
        self.take_as(self.next.kind, self.next.span.len());
    }

    pub(super) fn take_keyword(&mut self) {
        self.take_as(SyntaxKind::Keyword, self.next.span.len());
    }

    /// Adds the digits that the next number starts with, as in `tuple.0.1`.
    pub(super) fn take_digits(&mut self) {
        self.take_as(SyntaxKind::Integer, lexer::run(self.word().as_bytes(), 0, u8::is_ascii_digit));
    }

    /// Takes the next token if it is `word`, and says whether it was.
    pub(super) fn eat(&mut self, word: &str) -> bool {
        let is_there = self.at(word);
        if is_there {
            self.take_as(
                if self.kind() == SyntaxKind::Identifier { SyntaxKind::Keyword } else { self.kind() },
                word.len(),
            );
        }
        is_there
    }

    /// Takes `word`, which `purpose` says more about.
    pub(super) fn expect(&mut self, word: &str, purpose: &str) -> Parsed {
        if word == ">" && self.word().starts_with('>') {
            self.take_as(SyntaxKind::Punctuation, 1);
        } else if !self.eat(word) {
            return self.expected(&format!("`{word}` {purpose}"));
        }
        Ok(())
    }

    pub(super) fn identifier(&mut self, what: &str) -> Parsed {
        if self.kind() != SyntaxKind::Identifier {
            return self.expected(what);
        }
        self.take();
        Ok(())
    }

    pub(super) fn is_at_string(&self) -> bool {
        self.kind() == SyntaxKind::String || self.text[self.next.span.start..].starts_with("[{")
    }

    /// Takes `"..."`, or `[{...}]`.
    pub(super) fn string(&mut self, what: &str) -> Parsed {
        let start = self.next.span.start;
        if self.kind() == SyntaxKind::String {
            if let Err(offset) = string_value(self.word()) {
                let message =
                    r#"a string has an unknown escape; there are `\"`, `\\`, `\n`, `\t` and those like `\0A`"#;
                return self.error_at(start + offset..start + offset + 1, message.to_owned());
            }
            self.take();
        } else if !self.is_at_string() {
            return self.expected(what);
        } else if let Some(length) = self.text[start + 2..].find("}]") {
            self.take_as(SyntaxKind::String, length + 4);
        } else {
            let stop = self.error_at(start..start + 2, "this `[{` has no `}]`".to_owned());
            self.take_as(SyntaxKind::Unknown, self.text.len() - start);
            return stop;
        }
        Ok(())
    }

    /// Reports that `what` should be next.
    pub(super) fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let word = self.word();
        let found = match self.kind() {
            SyntaxKind::End => "the end of the file".to_owned(),
            SyntaxKind::Unknown if word.starts_with('"') => {
                return self.error("a string has no closing `\"` on its line");
            }
            SyntaxKind::Unknown => {
                format!("the character `{}` (U+{:04X})", word.escape_debug(), word.chars().next().map_or(0, u32::from))
            }
            _ if self.text[self.next.span.start..].starts_with("/*") => {
                return self.error("PDLL has only `//` comments");
            }
            _ => format!("`{}`", &word[..word.floor_char_boundary(40)]),
        };
        // What is missing at the end of a line is shown there, and not at whatever comes next.
        let is_on_later_line =
            self.kind() == SyntaxKind::End || self.text[self.last_end..self.next.span.start].contains('\n');
        let is_missing =
            is_on_later_line && self.last_end > 0 && (what.starts_with("`;`") || self.kind() == SyntaxKind::End);
        let span = if is_missing {
            self.text.floor_char_boundary(self.last_end - 1)..self.last_end
        } else {
            self.next.span.clone()
        };
        self.error_at(span, format!("expected {what}, found {found}"))
    }

    /// Reports a fault of the next token.
    pub(super) fn error<T>(&mut self, message: &str) -> Parsed<T> {
        self.error_at(self.next.span.clone(), message.to_owned())
    }

    fn error_at<T>(&mut self, span: std::ops::Range<usize>, message: String) -> Parsed<T> {
        let is_at_end_again = self.kind() == SyntaxKind::End
            && !self.errors.is_empty()
            && self.errors[self.errors.len() - 1].span.end >= self.last_end;
        if !is_at_end_again && self.errors.last().is_none_or(|last| last.span.start != span.start) {
            self.errors.push(SyntaxError { span, message });
        }
        self.tree.start_node(Pdll::kind_to_raw(SyntaxKind::Error));
        self.tree.finish_node();
        Err(Stop)
    }

    /// Where the next node will start, so that one can be put around it later.
    pub(super) fn mark(&mut self) -> Checkpoint {
        self.take_blanks();
        self.tree.checkpoint()
    }

    /// Makes a node of all from `start` on, and of what `rule` takes.
    pub(super) fn wrap<T>(&mut self, start: Checkpoint, kind: SyntaxKind, rule: impl FnOnce(&mut Self) -> T) -> T {
        self.tree.start_node_at(start, Pdll::kind_to_raw(kind));
        let outcome = rule(self);
        self.tree.finish_node();
        outcome
    }

    /// Makes a node of what `rule` takes.
    pub(super) fn node<T>(&mut self, kind: SyntaxKind, rule: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.mark();
        self.wrap(start, kind, rule)
    }

    /// Counts one more level of nesting. The caller of [`Self::nested`] around it forgets that again.
    pub(super) fn deepen(&mut self) -> Parsed {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return self.error(&format!("this is nested more than {MAX_NESTING} deep"));
        }
        Ok(())
    }

    pub(super) fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let before = self.nesting;
        let outcome = self.deepen().and_then(|()| rule(self));
        self.nesting = before;
        outcome
    }

    /// Takes the opening bracket that is next, entries with commas between them, and `close`.
    pub(super) fn list(&mut self, close: &str, what: &str, mut entry: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        self.take();
        while !self.eat(close) {
            entry(self)?;
            if !self.at(close) && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}` in {what}"));
            }
        }
        Ok(())
    }

    /// Puts tokens in an error node until the text ends or `is_done`.
    pub(super) fn skip(&mut self, is_done: impl Fn(&Self) -> bool) {
        if self.kind() == SyntaxKind::End || is_done(self) {
            return;
        }
        self.node(SyntaxKind::Error, |parser| {
            while parser.kind() != SyntaxKind::End && !is_done(parser) {
                // C++ need not look like PDLL.
                let is_code = parser.at("[")
                    && parser.is_at_string()
                    && !parser.text[..parser.last_end].ends_with(['=', '(', ',', '[']);
                if is_code { _ = parser.string("") } else { parser.take() }
            }
        });
    }
}
