//! All that is known of one text of a file, and what stands at a place in it.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use lsp_types::{Location, Position};
use pdlvm_compiler::Source;
use pdlvm_compiler::pattern::Pattern;
use pdlvm_ir::OpDefinition;
use pdlvm_pdll::names::{Names, Symbol, op_name_around};
use pdlvm_pdll::syntax::{Node, SyntaxKind as K, Token, child};
use pdlvm_pdll::{FileId, Includes, Inclusion, PatternFile, Record, Span, read_for_editor, real_path};

use super::project::Project;
use super::text::{Text, uri_of};

pub(super) struct Analysis {
    pub(super) text: Rc<Text>,
    pub(super) project: Arc<Project>,
    pub(super) file: PatternFile,
    pub(super) record: Record,
    /// The open files and those that have been asked for, by their real paths.
    texts: RefCell<HashMap<PathBuf, Rc<Text>>>,
    // Diagnostics need neither of these, and so do not wait for them.
    names: OnceCell<Names>,
    tokens: OnceCell<Vec<Token>>,
}

/// What a token stands for.
pub(super) enum Target<'a> {
    Symbol(&'a Symbol),
    /// A name that no file declares: a standard native, a word of pdlvm's, an ODS constraint or a mistake.
    Predefined(String),
    Op(String),
    /// An op's name, and that of one of its attributes.
    Attribute(String, String),
    Include(&'a Inclusion),
}

/// A token's place in the file that the editor asked about.
pub(super) fn span_of(token: &Token) -> Span {
    Span::new(FileId::FIRST, token.text_range())
}

/// The text of `node` without blanks.
pub(super) fn spelling(node: &Node) -> String {
    node.text().to_string().split_whitespace().collect()
}

/// Whether two runs of bytes overlap or touch.
pub(super) fn meets(left: &Range<usize>, right: &Range<usize>) -> bool {
    left.start <= right.end && right.start <= left.end
}

impl Analysis {
    pub(super) fn new(
        text: Rc<Text>,
        project: Arc<Project>,
        includes: &Includes,
        open: HashMap<PathBuf, Rc<Text>>,
    ) -> Self {
        let (file, record) = read_for_editor(&text.source, &project.session.dialects(), includes);
        Self { text, project, file, record, texts: open.into(), names: OnceCell::new(), tokens: OnceCell::new() }
    }

    /// Whether it was read from the file with this real `path`, or an include that is missing might be that file.
    pub(super) fn may_depend_on(&self, path: &Path) -> bool {
        let may_be_it = |inclusion: &Inclusion| match &inclusion.path {
            Some(included) => real_path(included) == path,
            None => !self.file.errors.is_empty(),
        };
        real_path(self.text.source.name().as_ref()) == path || self.record.inclusions.iter().any(may_be_it)
    }

    pub(super) fn tree(&self) -> &Node {
        self.record.tree(FileId::FIRST)
    }

    pub(super) fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::new(&self.record))
    }

    /// The tokens and comments of the file, without its blanks.
    pub(super) fn tokens(&self) -> &[Token] {
        self.tokens.get_or_init(|| {
            let tokens = self.tree().descendants_with_tokens().filter_map(|element| element.into_token());
            tokens.filter(|token| token.kind() != K::Whitespace).collect()
        })
    }

    /// Those that start before `offset`.
    pub(super) fn tokens_before(&self, offset: usize) -> &[Token] {
        &self.tokens()[..self.tokens().partition_point(|token| span_of(token).bytes().start < offset)]
    }

    pub(super) fn is_own(&self, source: &Source) -> bool {
        source.name() == self.text.source.name()
    }

    /// `source` with the URI and the lines that the editor gives it.
    pub(super) fn text_of(&self, source: &Source) -> Rc<Text> {
        if self.is_own(source) {
            return self.text.clone();
        }
        let (path, mut texts) = (real_path(source.name().as_ref()), self.texts.borrow_mut());
        texts.entry(path).or_insert_with_key(|path| Rc::new(Text::saved(uri_of(path), source.clone()))).clone()
    }

    /// The text of any file, as the editor has it or else as it is saved.
    pub(super) fn read(&self, path: &Path) -> Option<Rc<Text>> {
        let known = self.texts.borrow().get(&real_path(path)).cloned();
        known.or_else(|| Some(self.text_of(&Source::new(&path.to_string_lossy(), std::fs::read_to_string(path).ok()?))))
    }

    pub(super) fn location(&self, span: Span) -> Location {
        self.text_of(self.record.source(span.file)).location(span.bytes())
    }

    /// The symbol that `name` declares or uses.
    pub(super) fn symbol(&self, name: &Token) -> Option<&Symbol> {
        Some(&self.names()[self.names().at(span_of(name))?.symbol?])
    }

    /// The node of a pattern that is written in this file.
    pub(super) fn node_of(&self, pattern: &Pattern) -> Option<Node> {
        let keyword = self.tokens_before(pattern.site.span.start as usize + 1).last();
        keyword.filter(|_| self.is_own(&pattern.source))?.parent()
    }

    /// What is under the cursor or ends at it, and its bytes.
    pub(super) fn target(&self, position: Position) -> Option<(Target<'_>, Range<usize>)> {
        let offset = self.text.offset(position);
        let near = self.tokens_before(offset + 1).iter().rev().take_while(|it| span_of(it).bytes().end >= offset);
        near.into_iter().find_map(|token| self.target_of(token))
    }

    pub(super) fn target_of(&self, token: &Token) -> Option<(Target<'_>, Range<usize>)> {
        let (parent, span) = (token.parent()?, span_of(token));
        let target = match (self.names().at(span), parent.kind(), token.kind()) {
            (Some(mention), ..) => match mention.symbol {
                Some(symbol) => Target::Symbol(&self.names()[symbol]),
                None => Target::Predefined(token.text().to_owned()),
            },
            (_, K::Include, K::String) => Target::Include(self.record.inclusions.iter().find(|it| it.span == span)?),
            (_, K::Entry, K::Identifier) => Target::Attribute(self.op_of_entry(&parent)?.0, token.text().to_owned()),
            _ => return op_name_around(&parent).map(|name| (Target::Op(spelling(&name)), name.text_range().into())),
        };
        Some((target, span.bytes()))
    }

    /// The name and the definition of an `Operation`. If a `for` gives the name, they are those of its first copy.
    pub(super) fn op(&self, operation: &Node) -> Option<(String, OpDefinition<'_>)> {
        let written = child(operation, K::OpName)?;
        let name = spelling(&self.symbol(&written.first_token()?).and_then(first_item).unwrap_or(written));
        self.record.dialects.op(&name).map(|definition| (name, definition))
    }

    /// The op that has `entry` among its attributes.
    pub(super) fn op_of_entry(&self, entry: &Node) -> Option<(String, OpDefinition<'_>)> {
        self.op(&entry.parent().filter(|_| entry.kind() == K::Entry)?.parent()?)
    }
}

/// What a name of a `for` stands for in the first copy.
pub(super) fn first_item(symbol: &Symbol) -> Option<Node> {
    let name = Some(&symbol.node).filter(|node| node.kind() == K::Name)?;
    let (names, for_each) = (name.parent()?, name.ancestors().find(|node| node.kind() == K::For)?);
    let item = child(&for_each, K::Array)?.first_child()?;
    if names == for_each { Some(item) } else { item.children().nth(names.children().position(|it| it == *name)?) }
}
