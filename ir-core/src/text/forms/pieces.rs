//! The pieces that the forms of `pdl` and `pdl_interp` are lists of, and how each is read and written.

use smallvec::SmallVec;

use super::require;
use crate::text::lexer::continues_keyword;
use crate::text::{Argument, Lexer, OpState, Parsed, Parser, Printed, Printer, RegionStyle, Unprintable};
use crate::{Attr, AttrKind, Context, Op, Type, TypeKind, Value};

/// A type of `pdl`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::text) enum Handle {
    Attribute,
    Operation,
    Type,
    Value,
    Attributes,
    Operations,
    Types,
    Values,
}

impl Handle {
    const ALL: [(Handle, &str); 8] = [
        (Handle::Attribute, "attribute"),
        (Handle::Operation, "operation"),
        (Handle::Type, "type"),
        (Handle::Value, "value"),
        (Handle::Attributes, "range<attribute>"),
        (Handle::Operations, "range<operation>"),
        (Handle::Types, "range<type>"),
        (Handle::Values, "range<value>"),
    ];

    fn of(context: &Context, ty: Type) -> Option<Self> {
        let TypeKind::Opaque { dialect, data } = context.type_kind(ty) else { return None };
        Self::ALL.iter().find(|row| row.1 == &**data && context.name_text(*dialect) == "pdl").map(|row| row.0)
    }

    /// The range of these, or itself if it is a range.
    pub(super) fn range(self) -> Option<Self> {
        Some(Self::ALL[self as usize % 4 + 4].0)
    }
}

/// The types of `pdl` that a parser has interned.
#[derive(Default)]
pub(in crate::text) struct HandleTypes([Option<Type>; 8]);

/// How an attribute is spelled.
#[derive(Clone, Copy)]
pub(in crate::text) enum Spelling {
    Any,
    /// With no type.
    Text,
    /// A string, as `@name`.
    Symbol,
    /// Of this width, with no type.
    Integer(u32),
    /// A unit attribute, as this keyword.
    Flag(&'static str),
}

/// Each piece that has operands is one of the op's groups of operands, and they come in the groups' order.
pub(in crate::text) enum Piece {
    /// Keywords and punctuation, with the blanks to print.
    Mark(&'static str),
    /// Pieces that are there if the first of them that is no blank is. When printing, the first that is no mark counts.
    Optional(&'static [Piece]),
    /// `%a`
    Operand(Handle),
    /// `%a, %b`, or nothing.
    Operands(Handle),
    /// `%a, %b : type, type`, or nothing.
    TypedOperands,
    /// `%a, %b : type`
    AlikeOperands,
    /// `%a : result-type`, where the function gives the operand's type.
    OperandOfResult(fn(Handle) -> Option<Handle>),
    /// `%a, %b : type, type` or `: result-type`
    RangeParts,
    /// ` {"name" = %a}`, or nothing. The names go to this attribute.
    NamedOperands(&'static str),
    Attribute(&'static str, Spelling),
    /// A result whose type is not written.
    Result(Handle),
    /// `type, type`
    ResultTypes,
    /// ` -> type` if the op has an `index`, and else all results.
    IndexedResult,
    /// `^a, ^b`, or nothing.
    Successors,
    /// `(^a, ^b) attributes -> ^default`
    Cases,
    /// Nothing stands for a region with no blocks.
    Body,
    /// `%item : type in %range { ... }`
    Loop,
    /// The other attributes, after this prefix.
    Others(&'static str),
    /// `is_negated = true`, which newer versions of MLIR write. It is only read.
    Negation,
    /// Gives the op the sizes of its groups of operands.
    Segments,
}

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
        if continues_keyword(token.as_bytes()[0]) { lexer.expect_keyword(token) } else { lexer.expect_mark(token) }?;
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

pub(super) fn parse(pieces: &[Piece], parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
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

struct Writer<'w, 'a> {
    printer: &'w mut Printer<'a>,
    op: Op,
    /// The operands that are not written yet.
    operands: &'w [Value],
    /// The sizes of their groups, last first, if the op has sized segments.
    sizes: Option<Vec<usize>>,
    /// The properties that have a piece.
    named: SmallVec<[&'static str; 4]>,
    /// Where the text ended after a list of named operands that was left out.
    no_names_at: Option<usize>,
}

pub(super) fn print(pieces: &[Piece], printer: &mut Printer<'_>, op: Op) -> Printed {
    let module = printer.module();
    let operands: SmallVec<[Value; 8]> = module.operands(op).collect();
    let mut sizes: Option<Vec<usize>> =
        module.operand_segments(op).map(|groups| groups.map(|group| group.len()).collect());
    sizes.iter_mut().for_each(|sizes| sizes.reverse());
    let mut writer = Writer { printer, op, operands: &operands, sizes, named: SmallVec::new(), no_names_at: None };
    writer.name_attributes(pieces);
    pieces.iter().try_for_each(|piece| writer.piece(piece).map(|_| ()))?;
    require(writer.operands.is_empty())
}

impl<'w> Writer<'w, '_> {
    fn name_attributes(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            match piece {
                Piece::Optional(group) => self.name_attributes(group),
                Piece::Attribute(name, _) | Piece::NamedOperands(name) => self.named.push(name),
                _ => {}
            }
        }
    }

    /// The next group, which without sized segments has at most `most` operands.
    fn group(&mut self, most: usize) -> Printed<&'w [Value]> {
        let size = self.sizes.as_mut().map_or(Some(most.min(self.operands.len())), Vec::pop);
        size.and_then(|size| self.operands.split_off(..size)).ok_or(Unprintable)
    }

    fn handle(&self, value: Option<&Value>) -> Printed<Handle> {
        value
            .and_then(|&value| Handle::of(self.printer.context(), self.printer.module().value_type(value)))
            .ok_or(Unprintable)
    }

    fn result(&self) -> Printed<Handle> {
        self.handle(self.printer.module().result(self.op, 0).as_ref())
    }

    fn optional(&mut self, group: &[Piece]) -> Printed<bool> {
        let (start, mut is_present) = (self.printer.length(), None);
        for piece in group {
            let has_content = self.piece(piece)?;
            if !matches!(piece, Piece::Mark(_)) {
                require(*is_present.get_or_insert(has_content) || !has_content)?;
            }
        }
        if is_present != Some(true) {
            self.printer.rewind(start);
        }
        Ok(is_present == Some(true))
    }

    /// Returns whether the op has anything for the piece to say.
    fn piece(&mut self, piece: &Piece) -> Printed<bool> {
        let (module, op, start) = (self.printer.module(), self.op, self.printer.length());
        match *piece {
            Piece::Mark(mark) => self.printer.put(mark),
            Piece::Optional(group) => return self.optional(group),
            Piece::Operand(_) => self.group(1).map(|group| self.printer.values(group.iter().copied()))?,
            Piece::Operands(_) => self.group(usize::MAX).map(|group| self.printer.values(group.iter().copied()))?,
            Piece::TypedOperands => self.group(usize::MAX).map(|group| self.printer.typed_values(group))?,
            Piece::AlikeOperands | Piece::OperandOfResult(_) => {
                let group = self.group(usize::MAX)?;
                let mut typed = group.first().copied();
                if let Piece::OperandOfResult(derive) = piece {
                    require(derive(self.result()?) == Some(self.handle(group.first())?))?;
                    typed = module.result(op, 0);
                }
                self.printer.values(group.iter().copied());
                self.printer.put(" : ");
                self.printer.value_types(typed);
            }
            Piece::RangeParts if self.operands.is_empty() => {
                self.printer.put(": ");
                self.printer.value_types(module.results(op));
            }
            Piece::RangeParts => {
                require(self.handle(self.operands.first())?.range() == Some(self.result()?))?;
                self.piece(&Piece::TypedOperands)?;
            }
            Piece::NamedOperands(name) => self.named_operands(name)?,
            Piece::Attribute(name, spelling) => {
                self.printer.property(op, name).map_or(Ok(()), |attr| self.attribute(attr, spelling))?
            }
            Piece::Result(handle) => require(self.result()? == handle)?,
            Piece::ResultTypes => self.printer.value_types(module.results(op)),
            Piece::IndexedResult if self.printer.property(op, "index").is_none() => {
                require(self.result()? == Handle::Values)?
            }
            Piece::IndexedResult => {
                self.printer.put(" -> ");
                self.printer.value_types(module.results(op));
            }
            Piece::Successors => self.printer.each(module.successors(op).iter().copied(), Printer::successor),
            Piece::Cases => {
                let (&default, cases) = module.successors(op).split_first().ok_or(Unprintable)?;
                self.printer.put("(");
                self.printer.each(cases.iter().copied(), Printer::successor);
                self.printer.put(")");
                self.piece(&Piece::Others(" "))?;
                self.printer.put(" -> ");
                self.printer.successor(default);
            }
            Piece::Body if !module.blocks(module.regions(op)[0]).is_empty() => {
                self.printer.put(" ");
                self.printer.region(module.regions(op)[0], RegionStyle::WHOLE);
            }
            Piece::Loop => self.each_item()?,
            Piece::Others(prefix) => {
                let (context, named) = (module.context(), &self.named);
                self.printer.attr_dict(op, prefix, |name, attr| {
                    name == super::SEGMENT_SIZES
                        || named.contains(&name)
                        || (name == "isNegated" && context.int_value(attr) == Some(0))
                })?;
                // The dictionary would be read as the named operands.
                require(self.no_names_at != Some(start) || self.printer.length() == start)?;
            }
            Piece::Body | Piece::Negation | Piece::Segments => {}
        }
        Ok(self.printer.length() > start)
    }

    fn attribute(&mut self, attr: Attr, spelling: Spelling) -> Printed {
        match spelling {
            Spelling::Any => self.printer.attr(attr),
            Spelling::Text => self.printer.plain_string(attr).map(|text| self.printer.string(text.as_bytes()))?,
            Spelling::Symbol => self.printer.plain_string(attr).map(|name| self.printer.symbol_name(name))?,
            Spelling::Integer(_) => self.printer.attr_without_type(attr),
            Spelling::Flag(keyword) => self.printer.put(keyword),
        }
        Ok(())
    }

    fn named_operands(&mut self, attribute: &str) -> Printed {
        let Some(AttrKind::Array(names)) = self.printer.property_kind(self.op, attribute) else {
            return Err(Unprintable);
        };
        let values = self.group(usize::MAX)?;
        require(names.len() == values.len())?;
        for (position, (&name, &value)) in names.iter().zip(values).enumerate() {
            self.printer.put(if position == 0 { " {" } else { ", " });
            self.attribute(name, Spelling::Text)?;
            self.printer.put(" = ");
            self.printer.value(value);
        }
        if names.is_empty() {
            self.no_names_at = Some(self.printer.length())
        } else {
            self.printer.put("}")
        }
        Ok(())
    }

    fn each_item(&mut self) -> Printed {
        let (module, range) = (self.printer.module(), self.group(1)?);
        let body = module.regions(self.op)[0];
        let Some(&[item]) = module.blocks(body).first().map(|&entry| module.arguments(entry)) else {
            return Err(Unprintable);
        };
        require(self.handle(Some(&item))?.range() == Some(self.handle(range.first())?))?;
        self.printer.typed_values(&[item]);
        self.printer.put(" in ");
        self.printer.value(range[0]);
        self.printer.put(" ");
        self.printer.region(body, RegionStyle::BODY);
        Ok(())
    }
}
