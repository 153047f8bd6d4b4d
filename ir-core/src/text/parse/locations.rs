//! `loc(...)`, as an attribute and after ops and arguments.

use super::Parser;
use crate::lex::parts::Aliased;
use crate::lex::{ParseError, Parsed};
use crate::{Attr, AttrKind, LocationKind, Op, Position, Value};

/// The location after an op or an argument.
#[derive(Clone, Copy)]
pub(super) enum Written {
    Known(Attr),
    /// An alias at this offset, which may be defined later.
    Alias(u32),
}

enum Owner {
    Op(Op),
    Argument(Value),
}

/// What has an alias for its location, with the offsets of itself and of the alias.
#[derive(Default)]
pub(super) struct Deferred(Vec<(Owner, u32, u32)>);

impl Parser<'_> {
    /// `loc(...)`
    pub(super) fn location_attr(&mut self) -> Parsed<Attr> {
        self.expect_keyword("loc")?;
        self.expect(b'(')?;
        let attr = self.location()?;
        self.expect(b')').map(|()| attr)
    }

    fn location(&mut self) -> Parsed<Attr> {
        let start = self.position();
        let read = match (self.peek(), self.peek_keyword()) {
            (b'#', _) => return self.attr().and_then(|attr| self.as_location(attr, start)),
            (b'"', _) => Self::file_or_name,
            (_, "callsite") => Self::call_site,
            (_, "fused") => return self.nested(Self::fused),
            (_, "unknown") => |parser: &mut Self| parser.expect_keyword("unknown").map(|()| LocationKind::Unknown),
            _ => return Err(self.expected("a location")),
        };
        let kind = self.nested(read)?;
        Ok(self.context_mut().intern_attr(AttrKind::Location(kind)))
    }

    fn as_location(&self, attr: Attr, start: usize) -> Parsed<Attr> {
        match self.context().attr_kind(attr) {
            AttrKind::Location(_) | AttrKind::Opaque { .. } => Ok(attr),
            _ => Err(ParseError::new(start..self.sigil_name_end(start), "this alias is not a location")),
        }
    }

    fn file_or_name(&mut self) -> Parsed<LocationKind> {
        let bytes = self.string()?;
        let name = self.context_mut().name(&String::from_utf8_lossy(&bytes));
        if self.eat(b':') {
            let start = Position { line: self.integer()?, column: if self.eat(b':') { self.integer()? } else { 0 } };
            let mut end = start;
            if self.eat_keyword("to") {
                end.line = if self.peek() == b':' { start.line } else { self.integer()? };
                self.expect(b':')?;
                end.column = self.integer()?;
            }
            return Ok(LocationKind::File { name, start, end });
        }
        let mut child = None;
        if self.eat(b'(') {
            child = Some(self.location()?).filter(|&child| !self.context().is_unknown_location(child));
            self.expect(b')')?;
        }
        Ok(LocationKind::Named { name, child })
    }

    fn call_site(&mut self) -> Parsed<LocationKind> {
        self.expect_keyword("callsite")?;
        self.expect(b'(')?;
        let callee = self.location()?;
        self.expect_keyword("at")?;
        let caller = self.location()?;
        self.expect(b')').map(|()| LocationKind::CallSite { callee, caller })
    }

    fn fused(&mut self) -> Parsed<Attr> {
        self.expect_keyword("fused")?;
        let mut metadata = None;
        if self.eat(b'<') {
            metadata = Some(self.attr()?);
            self.expect(b'>')?;
        }
        let parts = self.list(b"[]", Self::location)?;
        Ok(self.context_mut().fused_location(&parts, metadata))
    }

    #[inline(always)]
    pub(super) fn trailing_location(&mut self) -> Parsed<Option<Written>> {
        if self.peek() == b'l' && self.eat_keyword("loc") { self.location_in_parentheses().map(Some) } else { Ok(None) }
    }

    #[inline(never)]
    fn location_in_parentheses(&mut self) -> Parsed<Written> {
        self.expect(b'(')?;
        let (start, before) = (self.position(), self.aliases.expanded);
        let end = self.sigil_name_end(start);
        let written = if self.peek() == b'#' && self.byte_at(end) != b'<' && !self.text()[start..end].contains('.') {
            self.seek(end);
            Written::Alias(start as u32)
        } else {
            // Printed as an alias, the location is not nested in its op.
            let depth = std::mem::take(&mut self.depth);
            let attr = self.location();
            self.depth = depth;
            Written::Known(attr?)
        };
        self.aliases.expanded = before;
        self.expect(b')').map(|()| written)
    }

    /// Reads a location that nothing will keep, if one is next.
    pub(crate) fn skip_location(&mut self) -> Parsed {
        self.trailing_location().map(|_| ())
    }

    /// Reads the location of `op`, which starts at `start`, if one is next.
    #[inline]
    pub(super) fn op_location(&mut self, op: Op, start: usize) -> Parsed {
        if let Some(written) = self.trailing_location()? {
            self.locate(Owner::Op(op), written, start);
        }
        Ok(())
    }

    pub(super) fn locate_argument(&mut self, argument: Value, written: Written, start: usize) {
        self.locate(Owner::Argument(argument), written, start);
    }

    fn locate(&mut self, owner: Owner, written: Written, start: usize) {
        let attr = match written {
            Written::Known(attr) => attr,
            Written::Alias(alias) => return self.deferred.0.push((owner, start as u32, alias)),
        };
        let module = self.module();
        let location = module.written_location(attr, start);
        match owner {
            Owner::Op(op) => module.set_location(op, location),
            Owner::Argument(argument) => module.set_argument_location(argument, location),
        }
    }

    pub(super) fn resolve_deferred_locations(&mut self) -> Parsed {
        for (owner, start, alias) in std::mem::take(&mut self.deferred.0) {
            let span = alias as usize..self.sigil_name_end(alias as usize);
            let name = &self.text()[span.clone()];
            let Some(Aliased::Attr(attr)) = self.aliases.meaning(name) else {
                return Err(ParseError::new(span, format!("the alias `{name}` is not defined")));
            };
            let attr = self.as_location(attr, span.start)?;
            self.locate(owner, Written::Known(attr), start as usize);
        }
        Ok(())
    }
}
