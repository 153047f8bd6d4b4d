//! `cf.switch`.

use super::require;
use crate::text::{OpState, Parsed, Parser, Printed, Printer, Unprintable};
use crate::{Block, Dim, Op, TypeKind, Value};

/// Reads `: ^bb1(%a : i1)`, and returns the number of operands.
fn parse_destination(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<usize> {
    parser.expect(b':')?;
    state.successors.push(parser.successor()?);
    if !parser.eat(b'(') {
        return Ok(0);
    }
    let count = parser.typed_operands(state)?;
    parser.expect(b')').map(|()| count)
}

pub(super) fn parse_switch(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let flag = parser.operand()?;
    parser.expect(b':')?;
    let (start, ty) = (parser.position(), parser.ty()?);
    if !matches!(parser.context().type_kind(ty), TypeKind::Integer { .. }) {
        return Err(parser.error_from(start, "a switch needs an integer type"));
    }
    parser.add_operand(state, flag, ty)?;
    parser.expect(b',')?;
    parser.expect(b'[')?;
    parser.expect_keyword("default")?;
    let default_count = parse_destination(parser, state)?;
    let (mut values, mut counts) = (Vec::new(), Vec::new());
    while parser.eat(b',') {
        values.push(parser.scalar(ty)?);
        counts.push(parse_destination(parser, state)? as u64);
    }
    parser.expect(b']')?;
    if !values.is_empty() {
        let values = parser.context_mut().dense_vector(ty, &values);
        parser.set(state, "case_values", values);
    }
    parser.set_array(state, "case_operand_segments", 32, counts);
    parser.set_segments(state, &[1, default_count, state.operands.len() - 1 - default_count]);
    parser.optional_attr_dict(&mut state.attributes)
}

fn print_destination(printer: &mut Printer<'_>, block: Block, operands: &[Value]) {
    printer.put(": ");
    printer.successor(block);
    if !operands.is_empty() {
        printer.put("(");
        printer.typed_values(operands);
        printer.put(")");
    }
}

pub(super) fn print_switch(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, context) = (printer.module(), printer.context());
    let [flag, default_operands, case_operands] = printer.operand_groups(op)?;
    let (&default, cases) = module.successors(op).split_first().ok_or(Unprintable)?;
    let (element, counts) = (module.value_type(flag[0]), printer.array_property(op, "case_operand_segments")?);
    let values = printer.property(op, "case_values");
    let vector = TypeKind::Vector { shape: [Dim::Fixed(cases.len() as u64)].into(), element };
    let written = values.and_then(|values| context.attr_type(values)).map(|ty| context.type_kind(ty));
    require(counts.len() == cases.len() && written == Some(&vector).filter(|_| !cases.is_empty()))?;

    printer.put(" ");
    printer.typed_values(&flag);
    printer.put(", [");
    printer.newline(1);
    printer.put("default");
    print_destination(printer, default, &default_operands);
    let mut values = values.and_then(|values| context.dense_values(values)).into_iter().flatten();
    let mut rest = &case_operands[..];
    for (&block, count) in cases.iter().zip(counts) {
        let value = values.next().ok_or(Unprintable)?;
        printer.put(",");
        printer.newline(1);
        match (context.int_width(element), value.to_u64()) {
            (Some(1), Some(bit))
                if matches!(
                    context.type_kind(element),
                    TypeKind::Integer { signedness: crate::Signedness::Signless, .. }
                ) =>
            {
                printer.unsigned(bit)
            }
            _ => _ = printer.scalar(element, &value),
        }
        print_destination(printer, block, rest.split_off(..count as usize).ok_or(Unprintable)?);
    }
    require(rest.is_empty())?;
    printer.newline(0);
    printer.put("]");
    printer.other_attrs(op, " ", &["case_values", "case_operand_segments"])
}
