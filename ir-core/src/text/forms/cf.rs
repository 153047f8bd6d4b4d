//! `cf.switch`, and what `llvm.switch` shares with it.

use super::require;
use crate::lex::Parsed;
use crate::text::{OpState, Parser, Printed, Printer, Unprintable};
use crate::{Bits, Dim, Op, Signedness, Type, TypeKind, Value};

/// Reads `%flag : i32,` and returns the type.
pub(super) fn parse_flag(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Type> {
    let flag = parser.operand()?;
    parser.expect(b':')?;
    let (start, ty) = (parser.position(), parser.ty()?);
    if !matches!(parser.context().type_kind(ty), TypeKind::Integer { .. }) {
        return Err(parser.error_from(start, "a switch needs an integer type"));
    }
    parser.add_operand(state, flag, ty)?;
    parser.expect(b',').map(|()| ty)
}

/// Reads `4: ^bb1(%a : i1)`, and returns the value and the number of operands.
pub(super) fn parse_case(parser: &mut Parser<'_>, state: &mut OpState, ty: Type) -> Parsed<(Bits, u64)> {
    let value = parser.scalar(ty)?;
    parser.expect(b':')?;
    Ok((value, parser.destination(state)? as u64))
}

/// Gives the op the attributes that describe its `cases`, and reads the others.
pub(super) fn finish_switch(parser: &mut Parser<'_>, state: &mut OpState, ty: Type, cases: Vec<(Bits, u64)>) -> Parsed {
    let (values, counts): (Vec<Bits>, Vec<u64>) = cases.into_iter().unzip();
    if !values.is_empty() {
        let values = parser.context_mut().dense_vector(ty, &values);
        parser.set(state, "case_values", values);
    }
    let in_cases = counts.iter().sum::<u64>() as usize;
    parser.set_array(state, "case_operand_segments", 32, counts);
    parser.set_segments(state, &[1, state.operands.len() - 1 - in_cases, in_cases]);
    parser.optional_attr_dict(&mut state.attributes)
}

pub(super) fn parse_switch(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let (ty, mut cases) = (parse_flag(parser, state)?, Vec::new());
    parser.expect(b'[')?;
    parser.expect_keyword("default")?;
    parser.expect(b':')?;
    parser.destination(state)?;
    while parser.eat(b',') {
        cases.push(parse_case(parser, state, ty)?);
    }
    parser.expect(b']')?;
    finish_switch(parser, state, ty, cases)
}

pub(super) fn print_switch(printer: &mut Printer<'_>, op: Op) -> Printed {
    let [flag, default_operands, case_operands] = printer.operand_groups(op)?;
    printer.put(" ");
    printer.typed_values(&flag);
    printer.put(", [");
    printer.newline(1);
    printer.put("default: ");
    printer.destination(printer.module().successors(op)[0], &default_operands);
    print_cases(printer, op, &case_operands, ",")
}

/// Writes the cases with `before_first` before them, the `]` and the other attributes.
pub(super) fn print_cases(printer: &mut Printer<'_>, op: Op, mut operands: &[Value], before_first: &str) -> Printed {
    let (module, context) = (printer.module(), printer.context());
    let (cases, counts) = (&module.successors(op)[1..], printer.array_property(op, "case_operand_segments")?);
    let element = module.value_type(module.operand(op, 0).ok_or(Unprintable)?);
    let values = printer.property(op, "case_values");
    let vector = TypeKind::Vector { shape: [Dim::Fixed(cases.len() as u64)].into(), element };
    let written = values.and_then(|values| context.attr_type(values)).map(|ty| context.type_kind(ty));
    require(counts.len() == cases.len() && written == Some(&vector).filter(|_| !cases.is_empty()))?;
    let mut values = values.and_then(|values| context.dense_values(values)).into_iter().flatten();
    for (position, (&block, count)) in cases.iter().zip(counts).enumerate() {
        let value = values.next().ok_or(Unprintable)?;
        printer.put(if position == 0 { before_first } else { "," });
        printer.newline(1);
        match (context.type_kind(element), value.to_u64()) {
            (TypeKind::Integer { width: 1, signedness: Signedness::Signless }, Some(bit)) => printer.unsigned(bit),
            _ => _ = printer.scalar(element, &value),
        }
        printer.put(": ");
        printer.destination(block, operands.split_off(..count as usize).ok_or(Unprintable)?);
    }
    require(operands.is_empty())?;
    printer.newline(0);
    printer.put("]");
    printer.other_attrs(op, " ", &["case_values", "case_operand_segments"])
}
