//! Reads the items of a file: includes, declarations, `for`s and patterns.

use pdlvm_ir::limits::MAX_TEXT_BYTES;
use pdlvm_ir::{Diagnostic, Source};
use pdlvm_pattern::{Site, Text};

use super::scopes::{Meaning, Scope};
use super::value::{Form, Value};
use super::{Draft, FileId, Read, Reader, Reported, Span};
use crate::limits::MAX_COPIES;
use crate::syntax::{self, Node, SyntaxKind as K, child, token};

/// What the `for`s around an item, and its file, mean for it.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    /// What is added to a pattern's name.
    suffix: &'a str,
    copies: usize,
    has_syntax_errors: bool,
    include_depth: usize,
}

impl Reader<'_> {
    pub(super) fn file(&mut self, source: Source, include_depth: usize) {
        if source.text().len() > MAX_TEXT_BYTES {
            return self.output.errors.push(Diagnostic::error(format!("`{}` is larger than 2 GiB", source.name())));
        }
        let (file, (tree, errors)) = (FileId(self.files.len() as u32), syntax::parse(source.text()));
        self.allowance += if self.allowance > 0 { 8 * source.text().len() } else { 0 };
        self.files.push(source);
        self.record_file(file, &tree);
        let around = Surroundings { suffix: "", copies: 1, has_syntax_errors: !errors.is_empty(), include_depth };
        // Each syntax error is reported in its turn, so that all come in the order of the text.
        let mut errors = errors.into_iter().peekable();
        self.within(Scope::TOP.in_file(file), |reader| {
            for item in tree.children().map(Some).chain([None]) {
                let end = item.as_ref().map_or(usize::MAX, |item| item.text_range().end().into());
                while let Some(error) = errors.next_if(|error| error.span.start < end) {
                    _ = reader.error::<()>(
                        Span { file, start: error.span.start as u32, end: error.span.end as u32 },
                        error.message,
                    );
                }
                item.into_iter().for_each(|item| reader.item(&item, around));
            }
        });
    }

    fn item(&mut self, item: &Node, around: Surroundings<'_>) {
        let has_error =
            |node: &Node| around.has_syntax_errors && node.descendants().any(|nested| nested.kind() == K::Error);
        let _ = match item.kind() {
            K::Include if around.suffix.is_empty() => return self.include(item, around.include_depth),
            K::Include => self.error(self.span(item), "an `#include` cannot be inside a `for`"),
            K::For if item.children().take(2).any(|head| has_error(&head)) => return,
            K::For => self.for_each(item, around),
            K::Pattern if !has_error(item) => self.read_pattern(item, around.suffix),
            K::Declaration if !has_error(item) => self.declare_item(item),
            K::Pattern => return self.look_into(|reader| _ = reader.read_pattern(item, around.suffix)),
            K::Declaration => {
                self.look_into(|reader| _ = reader.declare_item(item));
                return self.mark_broken(item);
            }
            _ => return,
        };
    }

    fn declare_item(&mut self, item: &Node) -> Read {
        self.draft = self.new_draft(self.span(item), None, 0);
        self.declaration(item).map(drop).inspect_err(|_| self.mark_broken(item))
    }

    fn new_draft(&self, span: Span, name: Option<Text>, benefit: u16) -> Draft {
        Draft::new(self.source(span.file), span.file, Site { span: span.start..span.end, origin: None }, name, benefit)
    }

    fn for_each(&mut self, node: &Node, around: Surroundings<'_>) -> Read {
        let mut children = node.children();
        let (Some(names), Some(list)) = (children.next(), children.next()) else { return Err(Reported) };
        let copies = around.copies.saturating_mul(list.children().count());
        if copies > MAX_COPIES {
            return self
                .error(self.span(&list), format!("this `for` and those around it make more than {MAX_COPIES} copies"));
        }
        let (body, outer) = (Vec::from_iter(children), self.scopes.freeze(self.scope));
        for (number, item) in (1..).zip(list.children()) {
            self.spend(1 + body.len(), self.span(&item))?;
            let (scope, suffix) = (self.scopes.open(self.scope), format!("{}_{number}", around.suffix));
            self.within(scope, |reader| {
                if reader.bind_item(&names, item, outer).is_ok() {
                    body.iter()
                        .for_each(|nested| reader.item(nested, Surroundings { suffix: &suffix, copies, ..around }));
                }
            });
            self.scopes.close(scope);
        }
        Ok(())
    }

    /// Defines the `names` of a `for` as the parts of one `item`, which is written in `scope`.
    fn bind_item(&mut self, names: &Node, mut item: Node, mut scope: Scope) -> Read {
        if names.kind() == K::Name {
            return self.define(&names.text().to_string(), Meaning::Item(item, scope), self.span(names));
        }
        let span = self.span(&item);
        while let Some(Meaning::Item(meant, outer)) =
            self.within(scope, |reader| reader.meaning(&item.text().to_string()).cloned())
        {
            (item, scope) = (meant, outer);
        }
        let count = names.children().count();
        if item.kind() != K::Tuple || item.children().count() != count {
            return self.error(span, format!("the `for` has {count} names, so each item must be a tuple of {count}"));
        }
        names.children().zip(item.children()).try_for_each(|(name, part)| self.bind_item(&name, part, scope))
    }

    /// The value of the item of a `for`, in which an op's name needs no `op<...>`.
    pub(super) fn item_value(&mut self, item: &Node) -> Read<Value> {
        let first =
            std::iter::successors(Some(item.clone()), |node| node.first_child().filter(|_| node.kind() == K::Member))
                .last();
        if item.kind() == K::Member && first.is_some_and(|first| first.kind() == K::Name) {
            return Ok(Value::OpName(item.text().to_string().split_whitespace().collect::<String>().into()));
        }
        self.expr(item).map(|expr| expr.value)
    }

    fn read_pattern(&mut self, node: &Node, suffix: &str) -> Read {
        let written = token(node, K::Identifier);
        let name = written.as_ref().map(|name| Text::from(format!("{}{suffix}", name.text())));
        let head = Span {
            end: written.as_ref().map_or(self.span(node).start + 7, |name| self.span(name).end),
            ..self.span(node)
        };
        if let (Some(name), Some(written)) = (&name, &written) {
            let span = self.span(written);
            self.within(Scope::TOP.in_file(span.file), |reader| reader.define(name, Meaning::Pattern, span))?;
        }
        let failures = self.failures;
        let benefit = child(node, K::Benefit)
            .and_then(|benefit| benefit.first_child())
            .map_or(Ok(0), |number| self.benefit(&number));
        self.draft = self.new_draft(head, name, benefit.unwrap_or(0));
        let scope = self.scopes.open(self.scope);
        let root = self.within(scope, |reader| reader.pattern_body(&node.last_child().ok_or(Reported)?, head));
        self.scopes.close(scope);
        let root = benefit.and(root)?;
        if self.failures > failures {
            return Err(Reported);
        }
        let empty = self.new_draft(head, None, 0);
        match std::mem::replace(&mut self.draft, empty).builder.finish(Some(root), &self.definitions.dialects) {
            Ok(pattern) => self.output.patterns.push(pattern),
            // The copies that a `for` makes differ in their names, and would each repeat the fault.
            Err(error)
                if self.reported.insert((head, error.place().map(|place| place.to_string()).unwrap_or_default())) =>
            {
                self.output.errors.push(error);
            }
            Err(_) => {}
        }
        Ok(())
    }

    fn benefit(&mut self, node: &Node) -> Read<u16> {
        let expr = self.expr(node)?;
        let number = if let Some(Form::Number(number)) = expr.form() { number.strip_suffix(" : i64") } else { None };
        match number.and_then(|digits| digits.parse::<i16>().ok()?.try_into().ok()) {
            Some(benefit) => Ok(benefit),
            None => self.error(expr.span, "the benefit is not a number between 0 and 32767"),
        }
    }
}
