//! What can be written at the cursor.
//!
//! A letter is put in at the cursor and the text is read again. The place of that letter in the tree then says what is
//! wanted, even where nothing has been typed yet.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use lsp_types::{CompletionItem, CompletionItemKind as Sort, CompletionTextEdit, Position};
use pdlvm_compiler::Source;
use pdlvm_ods::Ods;
use pdlvm_pdll::FileId;
use pdlvm_pdll::names::{Symbol, op_name_around};
use pdlvm_pdll::syntax::{Node, SyntaxKind as K, Token, child, token};

use super::analysis::{Analysis, span_of};
use super::hover;
use super::signatures::{self, NATIVES, WORDS, comment_above, documentation};
use super::text::Text;
use super::workspace::Workspace;
use crate::cli::reading::has_extension;

const ITEMS: [&str; 5] = ["Pattern", "Constraint", "Rewrite", "for", "#include"];
const STATEMENTS: [&str; 5] = ["let", "replace", "erase", "rewrite", "return"];
const EXPRESSIONS: [&str; 5] = ["op", "attr", "type", "true", "false"];
const CORE_CONSTRAINTS: [&str; 6] = ["Value", "ValueRange", "Type", "TypeRange", "Attr", "Op"];

pub(super) fn complete(workspace: &mut Workspace<'_>, written: &Analysis, position: Position) -> Vec<CompletionItem> {
    let (text, offset) = (written.text.as_str(), written.text.offset(position));
    let last = written.tokens_before(offset).last().filter(|token| span_of(token).bytes().end >= offset);
    let is_in_open_string = last.is_some_and(|token| token.kind() == K::Unknown && token.text().starts_with('"'));
    let filled = [&text[..offset], if is_in_open_string { "z\"" } else { "z" }, &text[offset..]].concat();
    let filled = Text::new(written.text.uri.clone(), Source::new(written.text.source.name(), filled));
    let analysis = workspace.analyze(Rc::new(filled));

    let word = text[..offset].trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "_#".contains(it)).len();
    let mut cursor = Cursor { analysis: &analysis, replaced: word..offset, items: Vec::new() };
    analysis.tokens_before(offset + 1).last().and_then(|token| cursor.suggest(token));
    let Cursor { replaced, mut items, .. } = cursor;
    let mut labels = HashSet::new();
    items.retain(|item| labels.insert(item.label.clone()));
    for item in &mut items {
        item.text_edit = Some(CompletionTextEdit::Edit(written.text.edit(replaced.clone(), &item.label)));
    }
    items
}

struct Cursor<'a> {
    analysis: &'a Analysis,
    /// What has been typed of the item. It ends at the cursor.
    replaced: Range<usize>,
    /// Of two with one label, the first counts.
    items: Vec<CompletionItem>,
}

impl Cursor<'_> {
    fn add(&mut self, sort: Sort, label: &str, detail: Option<String>, meaning: &str) {
        let (label, kind, documentation) = (label.to_owned(), Some(sort), documentation(meaning));
        self.items.push(CompletionItem { label, kind, detail, documentation, ..Default::default() });
    }

    fn add_all(&mut self, sort: Sort, labels: impl IntoIterator<Item = impl AsRef<str>>) {
        labels.into_iter().for_each(|label| self.add(sort, label.as_ref(), None, ""));
    }

    /// Adds what can stand for `typed`, the token with the added letter.
    fn suggest(&mut self, typed: &Token) -> Option<()> {
        let (analysis, parent) = (self.analysis, typed.parent()?);
        let outer = parent.parent().map_or(K::File, |outer| outer.kind());
        let previous = analysis.tokens_before(span_of(typed).bytes().start).last();
        match (typed.kind(), parent.kind()) {
            (K::String, K::Include) => self.includes(typed)?,
            (K::String, K::Text) => self.add_all(Sort::ENUM_MEMBER, self.cases(&parent)?),
            (K::Comment | K::String | K::Unknown | K::Integer | K::Float, _) => {}
            _ if let Some(name) = op_name_around(&parent) => self.ops(&name),
            (_, K::Entry) => self.attributes(&parent)?,
            (_, K::Member) => {
                let variable = analysis.symbol(&token(&parent.first_child()?, K::Identifier)?)?;
                self.add_all(Sort::FIELD, &analysis.record.type_of(variable.span)?.members);
            }
            (_, K::Label) => self.symbols(|symbol| symbol.node.kind() == K::Label),
            (_, K::Name) if outer == K::Constraints => self.constraints(),
            (_, K::Error) if previous.and_then(Token::parent).is_some_and(|it| is_before_body(&it)) => {
                self.add_all(Sort::KEYWORD, ["benefit", "recursion"]);
            }
            (_, K::Error) if matches!(outer, K::File | K::For) => self.add_all(Sort::KEYWORD, ITEMS),
            (_, K::Name | K::Error) => {
                self.add_all(Sort::ENUM_MEMBER, self.cases(&parent).iter().flatten().map(|case| format!("\"{case}\"")));
                self.symbols(|symbol| !matches!(symbol.node.kind(), K::Label | K::Pattern));
                self.predefined(|_| true);
                self.add_all(Sort::KEYWORD, EXPRESSIONS);
                self.add_all(Sort::KEYWORD, STATEMENTS.iter().filter(|_| outer == K::Statement));
            }
            _ => {}
        }
        Some(())
    }

    /// Adds those that are declared before the cursor, are still in scope, and are `wanted`.
    fn symbols(&mut self, wanted: impl Fn(&Symbol) -> bool) {
        let (analysis, offset) = (self.analysis, self.replaced.end);
        for symbol in analysis.names().symbols().iter().rev().filter(|symbol| wanted(symbol)) {
            let is_own = symbol.span.file == FileId::FIRST;
            let is_earlier = !is_own || usize::from(symbol.node.text_range().end()) <= offset;
            if is_earlier && symbol.scope.as_ref().is_none_or(|scope| is_own && scope.contains(&offset)) {
                let sort = if symbol.node.kind() == K::Declaration { Sort::FUNCTION } else { Sort::VARIABLE };
                let (detail, meaning) = (hover::heading(analysis, symbol), comment_above(analysis, symbol));
                self.add(sort, symbol.name.text(), Some(detail), &meaning);
            }
        }
    }

    /// Adds the ODS constraints, the words and the standard natives whose number of parameters is `wanted`.
    fn predefined(&mut self, wanted: impl Fn(usize) -> bool) {
        let analysis = self.analysis;
        let constraints = analysis.record.ods.iter().flat_map(Ods::constraint_names);
        for name in constraints.chain(WORDS.map(|word| word.0)).chain(NATIVES.iter().map(|native| native.name)) {
            if let Some(signature) =
                signatures::of_predefined(analysis, name).iter().find(|it| wanted(it.parameters.len()))
            {
                self.add(Sort::FUNCTION, name, Some(signature.label()), &signature.meaning);
            }
        }
    }

    fn constraints(&mut self) {
        self.add_all(Sort::CLASS, CORE_CONSTRAINTS);
        self.symbols(|Symbol { node, .. }| {
            let is_constraint = node.first_token().is_some_and(|keyword| keyword.text() == "Constraint");
            is_constraint && child(node, K::Parameters).is_some_and(|list| list.children().count() == 1)
        });
        self.predefined(|parameters| parameters == 1);
    }

    fn ops(&mut self, name: &Node) {
        let analysis = self.analysis;
        self.replaced.start = usize::from(name.text_range().start()).min(self.replaced.end);
        match analysis.text.as_str()[self.replaced.clone()].split_once('.') {
            Some((dialect, _)) => self.add_all(Sort::CLASS, analysis.record.dialects.op_names(dialect)),
            None => {
                self.symbols(|symbol| symbol.node.kind() == K::Name);
                self.add_all(Sort::CLASS, analysis.record.dialects.all_op_names());
            }
        }
    }

    fn attributes(&mut self, entry: &Node) -> Option<()> {
        let others = entry.parent()?.children().filter_map(|other| token(&other, K::Identifier));
        let given = HashSet::<String>::from_iter(others.map(|name| name.to_string()));
        for attribute in self.analysis.op_of_entry(entry)?.1.attributes().filter(|it| !given.contains(it.name())) {
            self.add(Sort::PROPERTY, attribute.name(), None, &hover::of_attribute(attribute));
        }
        Some(())
    }

    /// The cases of the attribute that has `value`, or that a variable is bound to which `value` is compared with.
    fn cases(&self, value: &Node) -> Option<Vec<String>> {
        let mut entry = value.parent()?;
        if entry.kind() == K::Binary {
            let variable = token(&entry.children().find(|side| side != value)?, K::Identifier)?;
            entry = self.analysis.symbol(&variable)?.node.parent()?;
        }
        let (op, name) = (self.analysis.op_of_entry(&entry)?.1, token(&entry, K::Identifier)?);
        op.attributes().find(|attribute| attribute.name() == name.text()).map(hover::cases)
    }

    /// Adds the files and folders in the folder that `string` names so far.
    fn includes(&mut self, string: &Token) -> Option<()> {
        let analysis = self.analysis;
        let typed = analysis.text.as_str().get(span_of(string).bytes().start + 1..self.replaced.end)?;
        let folder = typed.trim_end_matches(|it| it != '/');
        self.replaced.start = self.replaced.end - (typed.len() - folder.len());
        let built_in = Ods::built_in_names().filter_map(|name| name.strip_prefix(folder)?.split_inclusive('/').next());
        let mut names = Vec::from_iter(built_in.map(str::to_owned));
        for root in &analysis.record.inclusions.iter().find(|inclusion| inclusion.span == span_of(string))?.folders {
            for path in std::path::Path::new(".").join(root).join(folder).read_dir().into_iter().flatten().flatten() {
                let (name, path) = (path.file_name().to_string_lossy().into_owned(), path.path());
                if path.is_dir() && !name.starts_with('.') {
                    names.push(name + "/");
                } else if ["pdll", "td", "dialect"].iter().any(|extension| has_extension(&path, extension)) {
                    names.push(name);
                }
            }
        }
        names.sort();
        names
            .iter()
            .for_each(|name| self.add(if name.ends_with('/') { Sort::FOLDER } else { Sort::FILE }, name, None, ""));
        Some(())
    }
}

/// Whether `node` is a pattern that has got as far as its `with`.
fn is_before_body(node: &Node) -> bool {
    let last = pdlvm_pdll::syntax::tokens(node).last();
    node.kind() == K::Pattern && last.is_some_and(|last| ["with", ","].contains(&last.text()))
}
