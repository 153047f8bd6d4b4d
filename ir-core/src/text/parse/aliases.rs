//! What starts with `#` or `!`: aliases, and other dialects' attributes and types.
//!
//! An alias remembers how deep and how long it is when expanded, and each use is charged for that. So nothing that is
//! built through aliases can be deeper or much larger than what could be written out. A shared part counts as
//! its reference.

use std::borrow::Cow;
use std::ops::Range;

use hashbrown::HashMap;

use super::{Parser, Target};
use crate::lex::lexer::{continues_keyword, is_pretty_data};
use crate::lex::parts::{Aliased, LONGEST_UNSHARED, MARK, ends_attr};
use crate::lex::{ParseError, Parsed, is_keyword};
use crate::limits::{MAX_ALIAS_BYTES, MAX_EXPANSION_BYTES};
use crate::text::alias_names::is_printers_alias;
use crate::{Attr, AttrKind, Context, Name, Type, TypeKind};

#[derive(Clone, Copy)]
struct Alias {
    meaning: Aliased,
    depth: usize,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Aliases<'a> {
    /// By name, with its sigil.
    defined: HashMap<&'a str, Alias>,
    /// Other dialects' types that hold no alias, by their whole text.
    types: HashMap<&'a str, Type>,
    /// Likewise for attributes, before any type is added.
    attrs: HashMap<&'a str, Attr>,
    /// What each long alias stands for inside another dialect's type or attribute.
    shortened: HashMap<&'a str, String>,
    /// The bytes that were read to fill that table.
    shortening: usize,
    pub(super) distinct: HashMap<u64, Attr>,
    /// The deepest level reached since the current definition began.
    pub(super) deepest: usize,
    /// The bytes that uses of aliases stand for, so far.
    pub(super) expanded: usize,
}

impl Aliases<'_> {
    pub(super) fn count(&self) -> usize {
        self.defined.len()
    }

    pub(super) fn meaning(&self, name: &str) -> Option<Aliased> {
        self.defined.get(name).map(|alias| alias.meaning)
    }
}

/// `#dialect.name<body>`, `#dialect<body>` or an alias.
struct Spelling<'a> {
    start: usize,
    /// With the sigil.
    name: &'a str,
    whole: &'a str,
}

impl Spelling<'_> {
    fn is_alias(&self) -> bool {
        self.name.len() == self.whole.len() && !self.name.contains('.')
    }
}

impl Context {
    /// Reads the definitions of aliases that start at these offsets of `text`, and gives the span of each.
    pub(in crate::text) fn alias_definitions(&mut self, text: &str, starts: &[usize]) -> Parsed<Vec<Range<usize>>> {
        let mut parser = Parser::new(Target::Context(self), text)?;
        let read = |&start: &usize| {
            parser.seek(start);
            parser.alias_definition().map(|()| parser.span_from(start))
        };
        starts.iter().map(read).collect()
    }
}

impl<'a> Parser<'a> {
    pub(super) fn alias_definition(&mut self) -> Parsed {
        let (start, sigil) = (self.position(), self.peek());
        let name = self.sigil_name(sigil, "an alias's name")?;
        if name.contains('.') {
            return Err(self.error_from(start, "an alias's name cannot hold a `.`, which is kept for dialects"));
        } else if self.aliases.defined.contains_key(name) {
            return Err(self.error_from(start, format!("the alias `{name}` is already defined")));
        }
        self.expect(b'=')?;
        let (body, before) = (self.position(), self.aliases.expanded);
        self.aliases.deepest = 0;
        let meaning = if sigil == b'#' { Aliased::Attr(self.attr()?) } else { Aliased::Type(self.ty()?) };
        let bytes = self.aliases.expanded - before + self.span_from(body).len();
        if bytes > MAX_ALIAS_BYTES + self.text().len() {
            let message = format!("the alias `{name}` expands past the limit of {} MiB", MAX_ALIAS_BYTES >> 20);
            return Err(ParseError::new(start..start + name.len(), message));
        }
        if matches!(meaning, Aliased::Attr(attr) if matches!(self.context().attr_kind(attr), AttrKind::Location(_))) {
            // Locations share their parts when they are printed too.
            self.aliases.expanded = before;
        }
        self.aliases.defined.insert(name, Alias { meaning, depth: self.aliases.deepest, bytes });
        Ok(())
    }

    /// What the alias `name`, which is used at `start`, stands for.
    pub(super) fn use_alias(&mut self, name: &str, start: usize) -> Parsed<Aliased> {
        let fail = |message| Err(ParseError::new(start..start + name.len(), message));
        let Some(&alias) = self.aliases.defined.get(name) else {
            return fail(format!("the alias `{name}` is not defined"));
        };
        self.reach(self.depth + alias.depth).or_else(|error| fail(error.message().to_owned()).map(|_: Aliased| ()))?;
        self.charge(alias.bytes, name, start).map(|()| alias.meaning)
    }

    fn expansion_limit(&self) -> usize {
        MAX_EXPANSION_BYTES.saturating_add(self.text().len().saturating_mul(64))
    }

    /// Whether aliases may stand for this many more bytes.
    #[inline]
    pub(super) fn can_expand(&self, bytes: usize) -> bool {
        self.aliases.expanded + self.aliases.shortening + bytes <= self.expansion_limit()
    }

    /// Counts `bytes` for the use of the alias `name` at `start`.
    fn charge(&mut self, bytes: usize, name: &str, start: usize) -> Parsed {
        self.aliases.expanded += bytes;
        if !self.can_expand(0) {
            let message =
                format!("the aliases up to here expand past the limit of {} MiB", self.expansion_limit() >> 20);
            return Err(ParseError::new(start..start + name.len(), message));
        }
        Ok(())
    }

    pub(super) fn dialect_type(&mut self) -> Parsed<Type> {
        let spelling = self.spelling()?;
        if let Some(&ty) = self.aliases.types.get(spelling.whole) {
            return Ok(ty);
        } else if spelling.is_alias()
            && let Aliased::Type(ty) = self.use_alias(spelling.name, spelling.start)?
        {
            return Ok(ty);
        }
        let before = self.aliases.expanded;
        let (dialect, mut data) = self.dialect_and_data(&spelling)?;
        if self.context().name_text(dialect) == "pdl" {
            data = pdl_type_data(&data).ok_or_else(|| self.error_from(spelling.start, "`pdl` has no such type"))?;
        }
        let ty = self.context_mut().intern_type(TypeKind::Opaque { dialect, data: data.into() });
        if self.aliases.expanded == before {
            self.aliases.types.insert(spelling.whole, ty);
        }
        Ok(ty)
    }

    pub(super) fn dialect_attr(&mut self, given: Option<Type>) -> Parsed<Attr> {
        let spelling = self.spelling()?;
        let untyped = self.peek() != b':' && given.is_none();
        if let Some(&attr) = self.aliases.attrs.get(spelling.whole).filter(|_| untyped) {
            return Ok(attr);
        } else if spelling.is_alias()
            && let Aliased::Attr(attr) = self.use_alias(spelling.name, spelling.start)?
        {
            return Ok(attr);
        }
        let before = self.aliases.expanded;
        let (dialect, data) = self.dialect_and_data(&spelling)?;
        let canonical = self
            .context()
            .dialects()
            .canonical_attr_data(self.context().name_text(dialect), &data)
            .map_err(|message| self.error_from(spelling.start, message))?;
        let ty = self.nested(|parser| parser.optional_attr_type(given))?;
        let attr =
            self.context_mut().intern_attr(AttrKind::Opaque { dialect, data: canonical.unwrap_or(data).into(), ty });
        if untyped && self.aliases.expanded == before {
            self.aliases.attrs.insert(spelling.whole, attr);
        }
        Ok(attr)
    }

    fn spelling(&mut self) -> Parsed<Spelling<'a>> {
        let (start, sigil) = (self.position(), self.peek());
        let name = self.sigil_name(sigil, "the name of a dialect or an alias")?;
        let mut end = start + name.len();
        if self.byte_at(end) == b'<' {
            end = self.body_end(end)?;
            self.seek(end);
        }
        Ok(Spelling { start, name, whole: &self.text()[start..end] })
    }

    /// Takes `<...>`, whatever is in it, and returns it with its brackets and with aliases expanded.
    pub(crate) fn angle_body(&mut self) -> Parsed<Cow<'a, str>> {
        if self.peek() != b'<' {
            return Err(self.expected("`<`"));
        }
        let (start, end) = (self.position(), self.body_end(self.position())?);
        self.seek(end);
        self.expand_aliases(start, end, Self::write_out)
    }

    fn dialect_and_data(&mut self, spelling: &Spelling<'a>) -> Parsed<(Name, String)> {
        if spelling.whole.contains(MARK) {
            let message = "this holds U+FFFF, which marks a part that was too long to write out";
            return Err(self.error_from(spelling.start, message));
        }
        let (start, end) = (spelling.start + spelling.name.len(), spelling.start + spelling.whole.len());
        let body = self.expand_aliases(start, end, Self::write_shared)?;
        let (dialect, mut data) = match spelling.name[1..].split_once('.') {
            Some((dialect, name)) => (dialect, format!("{name}{body}")),
            None => (&spelling.name[1..], body[1..body.len() - 1].to_owned()),
        };
        // A last `-` would join the closing bracket when the data is printed.
        if !is_keyword(dialect) || (data.ends_with('-') && !is_pretty_data(&data)) {
            return Err(self.error_from(spelling.start, format!("`{}` is not a valid name", spelling.name)));
        }
        if data.contains('\r') {
            data = data.replace("\r\n", "\n");
        }
        Ok((self.context_mut().name(dialect), self.context_mut().share_parts(data)))
    }

    /// Appends the whole text of the alias `name`, which is used at `start`.
    fn write_out(&mut self, name: &'a str, start: usize, out: &mut String) -> Parsed {
        let text = match self.use_alias(name, start)? {
            Aliased::Attr(attr) => self.context().attr_text(attr),
            Aliased::Type(ty) => self.context().type_text(ty),
        };
        out.push_str(&text);
        self.charge(text.len(), name, start)
    }

    /// The same, with references for the parts that are shared.
    fn write_shared(&mut self, name: &'a str, start: usize, out: &mut String) -> Parsed {
        let before = self.aliases.expanded;
        let meaning = self.use_alias(name, start)?;
        if !ends_attr(&self.text()[start + name.len()..]) {
            let text = self.context().stored_text(meaning);
            self.context_mut().parts.are_aliased |= text.contains(MARK);
            out.push_str(&text);
            return Ok(());
        }
        let written = out.len();
        if let Some(text) = self.aliases.shortened.get(name) {
            out.push_str(text);
        } else {
            let text = self.context().stored_text(meaning);
            if text.len() <= LONGEST_UNSHARED && !text.contains(MARK) {
                out.push_str(&text);
                return Ok(());
            }
            self.aliases.shortening += text.len();
            let text = self.context_mut().share_parts(text);
            self.context_mut().parts.are_aliased |= text.contains(MARK);
            out.push_str(&text);
            self.aliases.shortened.insert(name, text);
        }
        self.aliases.expanded = before;
        self.charge(out.len() - written, name, start)
    }

    /// The text from `start` to `end`, with what `write` makes of each defined alias in it.
    fn expand_aliases(
        &mut self,
        start: usize,
        end: usize,
        write: fn(&mut Self, &'a str, usize, &mut String) -> Parsed,
    ) -> Parsed<Cow<'a, str>> {
        let (text, mut expanded, mut copied, mut offset) = (self.text(), String::new(), start, start);
        while let Some(skipped) = memchr::memchr3(b'#', b'!', b'"', &text.as_bytes()[offset..end]) {
            let at = offset + skipped;
            offset = if self.byte_at(at) == b'"' { self.string_end(at)?.0 } else { self.sigil_name_end(at) };
            let name = &text[at..offset];
            // An undefined name stays as it is, unless an alias in the printed text could give it a meaning.
            if self.byte_at(offset) == b'<' || (self.aliases.meaning(name).is_none() && !is_printers_alias(name)) {
                continue;
            }
            expanded.push_str(&text[copied..at]);
            write(self, name, at, &mut expanded)?;
            copied = offset;
        }
        Ok(if copied == start { text[start..end].into() } else { (expanded + &text[copied..end]).into() })
    }
}

/// The canonical data of a type in `pdl`, if it is one.
fn pdl_type_data(data: &str) -> Option<String> {
    let is_blank = |character: char| character.is_ascii_whitespace();
    let is_handle = |name: &str| matches!(name, "attribute" | "operation" | "type" | "value");
    let data = data.trim_matches(is_blank);
    let Some(rest) = data.strip_prefix("range").filter(|rest| !rest.bytes().next().is_some_and(continues_keyword))
    else {
        return is_handle(data).then(|| data.to_owned());
    };
    let element = rest.trim_matches(is_blank).strip_prefix('<')?.strip_suffix('>')?.trim_matches(is_blank);
    is_handle(element).then(|| format!("range<{element}>"))
}
