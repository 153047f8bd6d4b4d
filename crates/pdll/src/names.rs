//! Links each name in a file and its includes to where it is declared, for editors.
//!
//! It goes by the syntax trees alone. The reader stops at a statement's first error and skips what is never evaluated, but
//! a rename must reach every use in half-written text too. The scopes are the reader's; a test holds the two together.

use std::ops::{Index, Range};

use hashbrown::HashMap;

use crate::syntax::{Node, SyntaxKind as K, Token, child, token, tokens};
use crate::{FileId, Record, Span};

/// A symbol, by its position among those of one [`Names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolId(usize);

/// Something that a file declares.
pub struct Symbol {
    /// Its name, without the `^` of a block.
    pub name: Token,
    /// Where that is.
    pub span: Span,
    /// A `Pattern`, `Declaration`, `Parameter`, `Let`, `Variable` or `Label`, or the `Name` of a `for`.
    pub node: Node,
    /// The bytes of its file that can use it once it is declared. `None` if all that is read later can.
    pub scope: Option<Range<usize>>,
}

/// A name where it is declared or used.
pub struct Mention {
    /// Where it is.
    pub span: Span,
    /// What it stands for. `None` for a name that no file declares, such as that of a standard native.
    pub symbol: Option<SymbolId>,
}

/// All names of a file and its includes.
#[derive(Default)]
pub struct Names {
    symbols: Vec<Symbol>,
    /// By file and offset.
    mentions: Vec<Mention>,
}

impl Index<SymbolId> for Names {
    type Output = Symbol;

    fn index(&self, symbol: SymbolId) -> &Symbol {
        &self.symbols[symbol.0]
    }
}

impl Names {
    /// The names in all files of `record`.
    pub fn new(record: &Record) -> Self {
        let top = Frame { names: HashMap::new(), scope: None };
        let mut walk = Walk { record, names: Self::default(), frames: vec![top], file: FileId::FIRST };
        walk.children(record.tree(FileId::FIRST), false);
        walk.names.mentions.sort_by_key(|mention| mention.span);
        walk.names
    }

    /// Every symbol, in the order in which they are declared.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// Every declaration and use, by file and offset.
    pub fn mentions(&self) -> &[Mention] {
        &self.mentions
    }

    /// The name that is written at exactly `span`, if that is one.
    pub fn at(&self, span: Span) -> Option<&Mention> {
        self.mentions.binary_search_by_key(&span, |mention| mention.span).ok().map(|at| &self.mentions[at])
    }
}

struct Frame {
    /// The labels of blocks are apart from other names.
    names: HashMap<(bool, String), SymbolId>,
    scope: Option<Range<usize>>,
}

struct Walk<'r> {
    record: &'r Record,
    names: Names,
    frames: Vec<Frame>,
    file: FileId,
}

fn key(name: &Token) -> (bool, String) {
    (name.parent().is_some_and(|parent| parent.kind() == K::Label), name.text().to_owned())
}

impl Walk<'_> {
    fn children(&mut self, node: &Node, is_rewrite: bool) {
        node.children().for_each(|child| self.node(&child, is_rewrite));
    }

    fn scoped(&mut self, node: &Node, walk: impl FnOnce(&mut Self)) {
        self.frames.push(Frame { names: HashMap::new(), scope: Some(node.text_range().into()) });
        walk(self);
        self.frames.pop();
    }

    fn node(&mut self, node: &Node, is_rewrite: bool) {
        match node.kind() {
            K::Include => self.include(node),
            K::Pattern => {
                // No expression can use a pattern, and so it hides nothing.
                token(node, K::Identifier).into_iter().for_each(|name| _ = self.add_symbol(name, node, None));
                self.scoped(node, |walk| walk.children(node, false));
            }
            K::Declaration => {
                let is_rewrite = node.first_token().is_some_and(|keyword| keyword.text() == "Rewrite");
                self.scoped(node, |walk| {
                    for part in node.children() {
                        walk.node(&part, is_rewrite);
                        // The constraints of the results cannot see the parameters.
                        let is_last_of_signature = part.next_sibling().is_none_or(|next| next.kind() != K::Results);
                        if matches!(part.kind(), K::Parameters | K::Results) && is_last_of_signature {
                            let parameters = child(node, K::Parameters).into_iter().flat_map(|list| list.children());
                            parameters.for_each(|parameter| walk.declare(&parameter));
                        }
                    }
                });
                self.declare(node);
            }
            K::For => self.scoped(node, |walk| {
                let mut parts = node.children();
                let names = parts.next();
                parts.next().into_iter().for_each(|list| walk.node(&list, false));
                names.iter().flat_map(Node::descendants).for_each(|name| walk.declare(&name));
                parts.for_each(|item| walk.node(&item, false));
            }),
            K::Let | K::Variable => {
                self.children(node, is_rewrite);
                self.declare(node);
            }
            K::Replace | K::Rewrite => node.children().enumerate().for_each(|(position, part)| match part.kind() {
                K::Body => self.scoped(&part, |walk| walk.children(&part, true)),
                _ => self.node(&part, is_rewrite || position > 0),
            }),
            // What a matched region declares stays visible. A new one keeps it, and may branch to its later blocks.
            K::Region if is_rewrite => self.scoped(node, |walk| {
                node.children().filter_map(|block| child(&block, K::Label)).for_each(|label| walk.declare(&label));
                let parts = node.children().flat_map(|block| block.children());
                parts.filter(|part| part.kind() != K::Label).for_each(|part| walk.node(&part, true));
            }),
            K::Label if !is_rewrite && token(node, K::Identifier).is_some_and(|name| self.find(&name).is_none()) => {
                self.declare(node);
            }
            K::Name if is_dialect_in_list(node) => {}
            K::OpName if tokens(node).count() > 1 => {}
            K::Name | K::Label | K::OpName | K::Error => {
                tokens(node).filter(|token| token.kind() == K::Identifier).for_each(|name| self.mention(&name));
            }
            _ => self.children(node, is_rewrite),
        }
    }

    fn include(&mut self, node: &Node) {
        let span = token(node, K::String).map(|string| Span::new(self.file, string.text_range()));
        let inclusion = self.record.inclusions.iter().find(|inclusion| Some(inclusion.span) == span);
        if let Some(file) = inclusion.and_then(|inclusion| inclusion.file) {
            let includer = std::mem::replace(&mut self.file, file);
            self.children(self.record.tree(file), false);
            self.file = includer;
        }
    }

    fn find(&self, name: &Token) -> Option<SymbolId> {
        let key = key(name);
        self.frames.iter().rev().find_map(|frame| frame.names.get(&key).copied())
    }

    fn mention(&mut self, name: &Token) {
        let symbol = self.find(name);
        // Of what was skipped after an error, only a known name is surely one.
        if symbol.is_some() || name.parent().is_some_and(|parent| parent.kind() != K::Error) {
            self.names.mentions.push(Mention { span: Span::new(self.file, name.text_range()), symbol });
        }
    }

    fn declare(&mut self, node: &Node) {
        let Some(name) = token(node, K::Identifier).filter(|name| name.text() != "_" || node.kind() == K::Label) else {
            return;
        };
        let (key, innermost) = (key(&name), self.frames.len() - 1);
        let symbol = self.add_symbol(name, node, self.frames[innermost].scope.clone());
        self.frames[innermost].names.insert(key, symbol);
    }

    fn add_symbol(&mut self, name: Token, node: &Node, scope: Option<Range<usize>>) -> SymbolId {
        let (symbol, span) = (SymbolId(self.names.symbols.len()), Span::new(self.file, name.text_range()));
        self.names.symbols.push(Symbol { name, span, node: node.clone(), scope });
        self.names.mentions.push(Mention { span, symbol: Some(symbol) });
        symbol
    }
}

/// The whole name of an op, such as `arith.addi`, if `node` is that or a part of it. The list of a `for` has such names too.
pub fn op_name_around(node: &Node) -> Option<Node> {
    if node.kind() == K::OpName {
        return Some(node.clone());
    }
    let whole = node.ancestors().take_while(|part| matches!(part.kind(), K::Name | K::Member)).last()?;
    let list = whole.ancestors().skip(1).find(|outer| !matches!(outer.kind(), K::Tuple | K::Array))?;
    (whole.kind() == K::Member && list.kind() == K::For).then_some(whole)
}

fn is_dialect_in_list(name: &Node) -> bool {
    name.parent().is_some_and(|parent| parent.kind() == K::Member) && op_name_around(name).is_some()
}
