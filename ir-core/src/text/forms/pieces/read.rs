//! Reads an op by its pieces.

use smallvec::SmallVec;

use super::{Handle, Piece, Spelling};
use crate::lex::lexer::continues_keyword;
use crate::lex::{Lexer, Parsed};
use crate::text::{Argument, OpState, Parser};
use crate::{Attr, AttrKind, Type, TypeKind};

impl Parser<'_> {
    fn handle_type(&mut self, handle: Handle) -> Type {
        self.handle_types.0[handle as usize].unwrap_or_else(|| {
            let kind = TypeKind::Opaque {
                dialect: self.context_mut().name("pdl"),
                data: Handle::ALL[handle as usize].1.into(),
            };
            let ty = self.context_mut().intern_type(kind);
            *self.handle_types.0[handle as usize].insert(ty)
        })
    }

    /// The type that `derive` makes of `ty`, which was read since `start`.
    fn derived_type(&mut self, ty: Type, start: usize, derive: fn(Handle) -> Option<Handle>) -> Parsed<Type> {
        match Handle::of(self.context(), ty).and_then(derive) {
            Some(handle) => Ok(self.handle_type(handle)),
            None => {
                Err(self.error_from(start, format!("this op cannot take the type `{}`", self.context().type_text(ty))))
            }
        }
    }
}

/// Takes the tokens in `mark`.
fn expect_marks(lexer: &mut Lexer<'_>, mark: &str) -> Parsed {
    let mut rest = mark.trim_ascii_start();
    while !rest.is_empty() {
        let token = first_token(rest);
        match *token.as_bytes() {
            [first, ..] if continues_keyword(first) => lexer.expect_keyword(token),
            [only] if only != b'-' => lexer.expect(only),
            _ => lexer.expect_mark(token),
        }?;
        rest = rest[token.len()..].trim_ascii_start();
    }
    Ok(())
}

fn first_token(mark: &str) -> &str {
    let keyword = mark.bytes().take_while(|&byte| continues_keyword(byte)).count();
    &mark[..if mark.starts_with("->") { 2 } else { keyword.max(1) }]
}

/// Whether the next op starts here, with its results or in generic form, rather than an operand or a name of this one.
fn at_next_op(lexer: &Lexer<'_>) -> bool {
    let mut ahead = lexer.clone();
    let is_generic = ahead.peek() == b'"';
    if is_generic && (!ahead.starts_line() || ahead.string().is_err() || !ahead.eat(b'(')) {
        return false;
    }
    while ahead.sigil_name(b'%', "").is_ok() {
        if (ahead.eat(b'#') || (!is_generic && ahead.eat(b':'))) && ahead.digits().is_empty() {
            return false;
        } else if !ahead.eat(b',') {
            break;
        }
    }
    ahead.peek() == if is_generic { b')' } else { b'=' }
}

struct Reader<'r, 'a> {
    parser: &'r mut Parser<'a>,
    state: &'r mut OpState,
    sizes: SmallVec<[usize; 4]>,
}

pub(in crate::text::forms) fn parse(pieces: &[Piece], parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    Reader { parser, state, sizes: SmallVec::new() }.pieces(pieces)
}

impl Piece {
    fn has_operands(&self) -> bool {
        matches!(self, Piece::Operand(_) | Piece::Operands(_) | Piece::TypedOperands | Piece::NamedOperands(_))
    }
}

impl Reader<'_, '_> {
    fn pieces(&mut self, pieces: &[Piece]) -> Parsed {
        for piece in pieces {
            let before = self.state.operands.len();
            match piece {
                Piece::Mark(mark) => expect_marks(self.parser, mark)?,
                Piece::Optional(group) if self.is_next(group) => self.pieces(group)?,
                Piece::Optional(group) => self.skip(group),
                Piece::Body => self.body()?,
                Piece::Loop => self.each_item()?,
                _ => self.piece(piece)?,
            }
            if piece.has_operands() {
                self.sizes.push(self.state.operands.len() - before);
            }
        }
        Ok(())
    }

    fn is_next(&self, group: &[Piece]) -> bool {
        let parser = &*self.parser;
        match group {
            [Piece::Mark(" "), rest @ ..] => self.is_next(rest),
            [Piece::Mark(mark), ..] => {
                let first = mark.trim_ascii_start();
                parser.peek() == first.as_bytes()[0] && expect_marks(&mut Lexer::clone(parser), mark).is_ok()
            }
            [Piece::Attribute(_, Spelling::Text), ..] => parser.peek() == b'"' && !at_next_op(parser),
            [Piece::Attribute(_, Spelling::Symbol), ..] => parser.peek() == b'@',
            [Piece::Attribute(_, Spelling::Flag(keyword)), ..] => parser.at_keyword(keyword),
            [Piece::Attribute(..), ..] => parser.at_number(),
            _ => parser.at_operand() && !at_next_op(parser),
        }
    }

    fn skip(&mut self, group: &[Piece]) {
        for piece in group {
            match piece {
                Piece::Optional(inner) => self.skip(inner),
                _ if piece.has_operands() => self.sizes.push(0),
                _ => {}
            }
        }
    }

    fn body(&mut self) -> Parsed {
        let region = if self.parser.peek() == b'{' { self.parser.region(&[]) } else { self.parser.empty_region() };
        region.map(|region| self.state.regions.push(region))
    }

    fn each_item(&mut self) -> Parsed {
        let item: Argument = self.parser.argument()?;
        let range = self.parser.derived_type(item.ty, item.name.position(), Handle::range)?;
        self.parser.expect_keyword("in")?;
        let operand = self.parser.operand()?;
        self.parser.add_operand(self.state, operand, range)?;
        self.parser.region(&[item]).map(|region| self.state.regions.push(region))
    }

    fn operand(&mut self, handle: Handle) -> Parsed {
        let (operand, ty) = (self.parser.operand()?, self.parser.handle_type(handle));
        self.parser.add_operand(self.state, operand, ty)
    }

    fn piece(&mut self, piece: &Piece) -> Parsed {
        let (parser, state) = (&mut *self.parser, &mut *self.state);
        let start = parser.position();
        match *piece {
            Piece::Operand(handle) => self.operand(handle)?,
            Piece::Operands(handle) => {
                while self.parser.at_operand() && self.operand(handle).map(|()| self.parser.eat(b','))? {}
            }
            Piece::TypedOperands => {
                // With no operands, the colon may be there all the same.
                if parser.typed_operands(state)? == 0 {
                    parser.eat(b':');
                }
            }
            Piece::AlikeOperands => {
                parser.operands(&mut state.unresolved)?;
                parser.expect(b':')?;
                state.types.resize(state.unresolved.len(), parser.ty()?);
                parser.resolve_all(&state.unresolved, &state.types, &mut state.operands)?;
            }
            Piece::OperandOfResult(derive) => {
                let operand = parser.operand()?;
                parser.expect(b':')?;
                state.result_types.push(parser.ty()?);
                let ty = parser.derived_type(state.result_types[0], start, derive)?;
                parser.add_operand(state, operand, ty)?;
            }
            Piece::RangeParts if parser.typed_operands(state)? > 0 => {
                state.result_types.push(parser.derived_type(state.types[0], start, Handle::range)?);
            }
            Piece::RangeParts => parser.expect(b':').and_then(|()| parser.types(&mut state.result_types))?,
            Piece::NamedOperands(name) => self.named_operands(name)?,
            Piece::Attribute(name, spelling) => {
                let attr = attribute(parser, spelling)?;
                parser.set(state, name, attr);
            }
            Piece::Result(handle) => state.result_types.push(parser.handle_type(handle)),
            Piece::ResultTypes => parser.types(&mut state.result_types)?,
            Piece::IndexedResult if state.properties.is_empty() => {
                state.result_types.push(parser.handle_type(Handle::Values))
            }
            Piece::IndexedResult => parser.expect_mark("->").and_then(|()| parser.types(&mut state.result_types))?,
            Piece::Successors => {
                parser.separated(|parser| parser.successor().map(|block| state.successors.push(block)))?
            }
            Piece::Cases => {
                state.successors = parser.list(b"()", Parser::successor)?;
                parser.optional_attr_dict(&mut state.attributes)?;
                parser.expect_mark("->")?;
                state.successors.insert(0, parser.successor()?);
            }
            Piece::Others(" ") => parser.optional_attr_dict(&mut state.attributes)?,
            Piece::Others(_) => parser.optional_attr_dict_with_keyword(&mut state.attributes)?,
            Piece::Negation if parser.eat_keyword("is_negated") => {
                parser.expect(b'=')?;
                let attr = parser.attr()?;
                parser.set(state, "isNegated", attr);
            }
            Piece::Segments => parser.set_segments(state, &self.sizes),
            Piece::Negation | Piece::Mark(_) | Piece::Optional(_) | Piece::Body | Piece::Loop => {}
        }
        Ok(())
    }

    fn named_operands(&mut self, attribute: &str) -> Parsed {
        let (parser, state, mut names) = (&mut *self.parser, &mut *self.state, Vec::new());
        if parser.peek() == b'{' {
            let ty = parser.handle_type(Handle::Attribute);
            parser.delimited(b"{}", |parser| {
                names.push(parser.plain_string_attr()?);
                parser.expect(b'=')?;
                let operand = parser.operand()?;
                parser.add_operand(state, operand, ty)
            })?;
        }
        parser.set_kind(state, attribute, AttrKind::Array(names.into()));
        Ok(())
    }
}

fn attribute(parser: &mut Parser<'_>, spelling: Spelling) -> Parsed<Attr> {
    match spelling {
        Spelling::Any => parser.attr(),
        Spelling::Text => parser.plain_string_attr(),
        Spelling::Symbol => parser.symbol_name_attr(),
        Spelling::Integer(width) => {
            let ty = parser.context_mut().int_type(width);
            parser.attr_of_type(Some(ty))
        }
        Spelling::Flag(keyword) => {
            parser.expect_keyword(keyword).map(|()| parser.context_mut().intern_attr(AttrKind::Unit))
        }
    }
}
