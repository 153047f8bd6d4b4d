//! Attributes and dictionaries of them.

use super::Parser;
use crate::lex::Parsed;
use crate::text::affine;
use crate::{Attr, AttrKind, Dict, Name, Type, TypeKind};

impl Parser<'_> {
    /// Any attribute.
    #[inline]
    pub(crate) fn attr(&mut self) -> Parsed<Attr> {
        self.attr_of_type(None)
    }

    /// Whether an attribute is next. Of those that start with a keyword, only builtin ones count.
    pub(crate) fn at_attr(&self) -> bool {
        matches!(self.peek(), b'"' | b'[' | b'{' | b'#' | b'@') || self.at_number() || self.at_type() || {
            let words = "true false unit affine_map affine_set array dense dense_resource sparse strided distinct loc";
            words.split(' ').any(|word| self.at_keyword(word))
        }
    }

    /// Any attribute. If `ty` is given, a number, a string or elements have that type and no `: type` is read.
    #[inline]
    pub(crate) fn attr_of_type(&mut self, ty: Option<Type>) -> Parsed<Attr> {
        match self.peek() {
            b'0'..=b'9' | b'-' => self.number_attr(ty),
            b'#' => self.dialect_attr(ty),
            _ => self.other_attr(ty),
        }
    }

    fn other_attr(&mut self, ty: Option<Type>) -> Parsed<Attr> {
        let read: fn(&mut Self, Option<Type>) -> Parsed<AttrKind> = match (self.peek(), self.peek_keyword()) {
            (b'"', _) => Self::string_attr,
            (b'@', _) => |parser, _| parser.symbol_path(),
            (b'[', _) => |parser, _| Ok(AttrKind::Array(parser.list(b"[]", Self::attr)?.into())),
            (b'{', _) => |parser, _| parser.dict().map(AttrKind::Dictionary),
            (_, "true" | "false") => |parser, _| parser.boolean(),
            (_, "unit") => |parser, _| parser.expect_keyword("unit").map(|()| AttrKind::Unit),
            (_, "affine_map" | "affine_set") => |parser, _| affine::read(&mut parser.lexer, parser.depth),
            (_, "array") => |parser, _| parser.dense_array(),
            (_, "dense") => Self::dense_elements,
            (_, "dense_resource") => Self::resource_elements,
            (_, "sparse") => Self::sparse_elements,
            (_, "strided") => |parser, _| parser.strided(),
            (_, "distinct") => |parser, _| parser.distinct(),
            (_, "loc") => return self.location_attr(),
            _ if self.at_type() => |parser, _| parser.ty().map(AttrKind::Type),
            _ => return Err(self.expected("an attribute")),
        };
        let kind = self.nested(|parser| read(parser, ty))?;
        Ok(self.context_mut().intern_attr(kind))
    }

    /// `given`, or else the type after a colon, or else `none`.
    pub(super) fn optional_attr_type(&mut self, given: Option<Type>) -> Parsed<Type> {
        match given {
            Some(ty) => Ok(ty),
            None if self.eat(b':') => self.ty(),
            None => Ok(self.context_mut().intern_type(TypeKind::None)),
        }
    }

    fn string_attr(&mut self, ty: Option<Type>) -> Parsed<AttrKind> {
        Ok(AttrKind::String { bytes: self.string()?.into(), ty: self.optional_attr_type(ty)? })
    }

    /// A string with no type after it, as an attribute.
    pub(crate) fn plain_string_attr(&mut self) -> Parsed<Attr> {
        let ty = self.context_mut().intern_type(TypeKind::None);
        let kind = self.string_attr(Some(ty))?;
        Ok(self.context_mut().intern_attr(kind))
    }

    /// `@name`, as a string attribute.
    pub(crate) fn symbol_name_attr(&mut self) -> Parsed<Attr> {
        let name = self.symbol_name()?;
        Ok(self.context_mut().string_attr(&name))
    }

    fn symbol_path(&mut self) -> Parsed<AttrKind> {
        let mut path = Vec::new();
        loop {
            let name = self.symbol_name()?;
            path.push(self.context_mut().name(&name));
            let end = self.span_from(0).end;
            if !(self.eat(b':') && self.eat(b':')) {
                self.seek(end);
                return Ok(AttrKind::SymbolRef(path.into()));
            }
        }
    }

    fn boolean(&mut self) -> Parsed<AttrKind> {
        let bits = u64::from(self.keyword("`true` or `false`")? == "true").into();
        Ok(AttrKind::Integer { ty: self.context_mut().int_type(1), bits })
    }

    fn strided(&mut self) -> Parsed<AttrKind> {
        let size = |parser: &mut Self| if parser.eat(b'?') { Ok(None) } else { parser.integer().map(Some) };
        self.expect_keyword("strided")?;
        self.expect(b'<')?;
        let (strides, mut offset) = (self.list(b"[]", size)?.into(), Some(0));
        if self.eat(b',') {
            self.expect_keyword("offset")?;
            self.expect(b':')?;
            offset = size(self)?;
        }
        self.expect(b'>')?;
        Ok(AttrKind::Strided { strides, offset })
    }

    fn distinct(&mut self) -> Parsed<AttrKind> {
        let start = self.position();
        self.expect_keyword("distinct")?;
        self.expect(b'[')?;
        let id = self.integer()?;
        self.expect(b']')?;
        self.expect(b'<')?;
        let attr = if self.peek() == b'>' { self.context_mut().intern_attr(AttrKind::Unit) } else { self.attr()? };
        self.expect(b'>')?;
        if *self.aliases.distinct.entry(id).or_insert(attr) != attr {
            return Err(self.error_from(start, format!("`distinct[{id}]` held another attribute before")));
        }
        Ok(AttrKind::Distinct { id, attr })
    }

    /// `{a = 1, b}`
    pub(crate) fn dict(&mut self) -> Parsed<Dict> {
        let (start, mut entries) = (self.position(), Vec::new());
        self.attr_dict(&mut entries)?;
        self.intern_dict(&mut entries, start)
    }

    /// Appends the entries of `{a = 1, b}`.
    pub(crate) fn attr_dict(&mut self, entries: &mut Vec<(Name, Attr)>) -> Parsed {
        self.delimited(b"{}", |parser| {
            let name = parser.attr_name()?;
            let attr = if parser.eat(b'=') { parser.attr()? } else { parser.context_mut().intern_attr(AttrKind::Unit) };
            entries.push((name, attr));
            Ok(())
        })
    }

    fn attr_name(&mut self) -> Parsed<Name> {
        let (start, name) = (self.position(), self.keyword_or_string("an attribute's name")?);
        if name.is_empty() {
            return Err(self.error_from(start, "an attribute's name cannot be empty"));
        }
        Ok(self.context_mut().name(&name))
    }

    /// Appends the entries of `{a = 1, b}`, if that is next.
    #[inline]
    pub(crate) fn optional_attr_dict(&mut self, entries: &mut Vec<(Name, Attr)>) -> Parsed {
        if self.at_attr_dict() { self.attr_dict(entries) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn at_attr_dict(&self) -> bool {
        self.peek() == b'{' && !self.at_mark("{-#")
    }

    /// Appends the entries of `attributes {a = 1, b}`, if that is next.
    #[inline]
    pub(crate) fn optional_attr_dict_with_keyword(&mut self, entries: &mut Vec<(Name, Attr)>) -> Parsed {
        if self.eat_keyword("attributes") { self.attr_dict(entries) } else { Ok(()) }
    }

    /// Sorts and interns `entries`, which were read since `start`. No name may be there twice.
    #[inline]
    pub(crate) fn intern_dict(&mut self, entries: &mut [(Name, Attr)], start: usize) -> Parsed<Dict> {
        if entries.len() > 1 {
            let context = self.context();
            entries.sort_unstable_by(|a, b| context.name_text(a.0).cmp(context.name_text(b.0)));
            if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                let name = context.name_text(pair[0].0);
                return Err(self.error_from(start, format!("the attribute `{name}` is given twice")));
            }
        }
        Ok(self.context_mut().dicts.intern_sorted(entries))
    }
}
