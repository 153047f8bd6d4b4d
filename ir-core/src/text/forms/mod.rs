//! The custom forms that are written by hand.
//!
//! A form is printed only for an op that fits its definition, and only if reading it gives the same op back.

mod builtin;
mod cf;
mod function;
mod pdl;
mod pieces;
mod scf;

pub(super) use pieces::HandleTypes;

use super::{OpState, Operand, Parsed, Parser, Printed, Printer, Unprintable};
use crate::{Attr, AttrKind, Bits, Op, Type, Value};

const SEGMENT_SIZES: &str = "operandSegmentSizes";

type Read = fn(&mut Parser<'_>, &mut OpState) -> Parsed;
type Write = fn(&mut Printer<'_>, Op) -> Printed;

/// How to read and write what follows an op's name.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Code(Read, Write),
    Pieces(&'static [pieces::Piece]),
}

impl Form {
    pub(super) fn parse(self, parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
        match self {
            Form::Code(read, _) => read(parser, state),
            Form::Pieces(pieces) => pieces::parse(pieces, parser, state),
        }
    }

    pub(super) fn print(self, printer: &mut Printer<'_>, op: Op) -> Printed {
        let module = printer.module();
        let info = module.context().op_info(module.op_name(op)).ok_or(Unprintable)?;
        require(info.fits_exactly(module, op))?;
        match self {
            Form::Code(_, write) => write(printer, op),
            Form::Pieces(_) if pdl::runs_into_next(module, op) => Err(Unprintable),
            Form::Pieces(pieces) => pieces::print(pieces, printer, op),
        }
    }
}

/// The form of the op called `name`.
pub(super) fn find(name: &str) -> Option<Form> {
    match name.split_once('.')? {
        ("builtin", name) => builtin::find(name),
        ("func" | "pdl_interp", "func") => Some(Form::Code(function::parse, function::print)),
        ("cf", "switch") => Some(Form::Code(cf::parse_switch, cf::print_switch)),
        ("scf", name) => scf::find(name),
        ("pdl", name) => pdl::find(name),
        ("pdl_interp", name) => pdl::find_interp(name),
        _ => None,
    }
}

fn require(condition: bool) -> Printed {
    if condition { Ok(()) } else { Err(Unprintable) }
}

impl Parser<'_> {
    /// Gives the op an inherent attribute.
    fn set(&mut self, state: &mut OpState, name: &str, attr: Attr) {
        state.properties.push((self.context_mut().name(name), attr));
    }

    fn set_kind(&mut self, state: &mut OpState, name: &str, kind: AttrKind) {
        let attr = self.context_mut().intern_attr(kind);
        self.set(state, name, attr);
    }

    /// Gives the op a unit attribute, if `keyword` is next.
    fn flag(&mut self, state: &mut OpState, keyword: &str, name: &str) {
        if self.eat_keyword(keyword) {
            self.set_kind(state, name, AttrKind::Unit);
        }
    }

    fn set_array(&mut self, state: &mut OpState, name: &str, width: u32, values: impl IntoIterator<Item = u64>) {
        let element = self.context_mut().int_type(width);
        self.set_kind(
            state,
            name,
            AttrKind::DenseArray { element, values: values.into_iter().map(Bits::from).collect() },
        );
    }

    fn set_segments(&mut self, state: &mut OpState, sizes: &[usize]) {
        self.set_array(state, SEGMENT_SIZES, 32, sizes.iter().map(|&size| size as u64));
    }

    fn add_operand(&mut self, state: &mut OpState, operand: Operand, ty: Type) -> Parsed {
        self.resolve(operand, ty).map(|value| state.operands.push(value))
    }

    /// Reads `%a, %b : i1, i8`, or nothing. Returns the number of operands, whose types stay in the state's scratch.
    fn typed_operands(&mut self, state: &mut OpState) -> Parsed<usize> {
        state.unresolved.clear();
        state.types.clear();
        if self.at_operand() {
            self.operands(&mut state.unresolved)?;
            self.expect(b':')?;
            self.types(&mut state.types)?;
            self.resolve_all(&state.unresolved, &state.types, &mut state.operands)?;
        }
        Ok(state.unresolved.len())
    }
}

impl<'a> Printer<'a> {
    fn property(&self, op: Op, name: &str) -> Option<Attr> {
        self.context().dict_get(self.module().properties(op), self.context().find_name(name)?)
    }

    fn property_kind(&self, op: Op, name: &str) -> Option<&'a AttrKind> {
        self.property(op, name).map(|attr| self.context().attr_kind(attr))
    }

    /// The numbers in a property such as `array<i64: 1, 2>`.
    fn array_property(&self, op: Op, name: &str) -> Printed<Vec<i64>> {
        let Some(AttrKind::DenseArray { values, .. }) = self.property_kind(op, name) else { return Err(Unprintable) };
        values.iter().map(|bits| bits.to_u64().map(u64::cast_signed).ok_or(Unprintable)).collect()
    }

    /// The text of a string that has no type.
    fn plain_string(&self, attr: Attr) -> Printed<&'a str> {
        let context = self.context();
        require(context.attr_type(attr).is_some_and(|ty| *context.type_kind(ty) == crate::TypeKind::None))?;
        context.string_value(attr).ok_or(Unprintable)
    }

    /// The op's operands, by group.
    fn operand_groups<const N: usize>(&self, op: Op) -> Printed<[Vec<Value>; N]> {
        let mut operands = self.module().operands(op);
        let segments = self.module().operand_segments(op).ok_or(Unprintable)?;
        let groups: Vec<Vec<Value>> = segments.map(|segment| operands.by_ref().take(segment.len()).collect()).collect();
        groups.try_into().map_err(|_| Unprintable)
    }

    /// `%a, %b : i1, i8`, or nothing.
    fn typed_values(&mut self, values: &[Value]) {
        self.values(values.iter().copied());
        self.put(if values.is_empty() { "" } else { " : " });
        self.value_types(values.iter().copied());
    }

    /// The attributes of `op` but for the properties `named`, after `prefix`.
    fn other_attrs(&mut self, op: Op, prefix: &str, named: &[&str]) -> Printed {
        self.attr_dict(op, prefix, |name, _| name == SEGMENT_SIZES || named.contains(&name))
    }
}
