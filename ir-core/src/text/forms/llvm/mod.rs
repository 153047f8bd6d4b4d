//! The ops of `llvm` that have no declarative format.

mod calls;
mod symbols;

use super::{Form, cf, require};
use crate::dialect::sizes_in;
use crate::lex::Parsed;
use crate::text::{OpState, Parser, Printed, Printer, Unprintable, hooks};
use crate::{AttrKind, Bits, Op, TypeKind};

pub(super) fn find(name: &str) -> Option<Form> {
    Some(match name {
        "alloca" => Form::Code(parse_alloca, print_alloca),
        "call" | "call_intrinsic" | "invoke" => Form::Code(calls::parse, calls::print),
        "func" => Form::Code(symbols::parse_function, symbols::print_function),
        "indirectbr" => Form::Code(parse_indirect_branch, print_indirect_branch),
        "insertvalue" => Form::Code(parse_insertion, print_insertion),
        "intr.assume" => Form::Code(calls::parse_assume, calls::print_assume),
        "landingpad" => Form::Code(parse_landing_pad, print_landing_pad),
        "mlir.alias" => Form::Code(symbols::parse_alias, symbols::print_alias),
        "mlir.global" => Form::Code(symbols::parse_global, symbols::print_global),
        "mlir.ifunc" => Form::Code(symbols::parse_ifunc, symbols::print_ifunc),
        "switch" => Form::Code(parse_switch, print_switch),
        _ => return None,
    })
}

/// This is the op's format, but an alignment of 0 stands for none.
fn parse_alloca(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    hooks::parse_custom(parser, state).unwrap_or(Ok(()))?;
    let context = parser.context();
    state
        .attributes
        .retain(|&(name, value)| context.name_text(name) != "alignment" || context.int_value(value) != Some(0));
    Ok(())
}

fn print_alloca(printer: &mut Printer<'_>, op: Op) -> Printed {
    require(printer.property(op, "alignment").is_none_or(|value| printer.context().int_value(value) != Some(0)))?;
    hooks::print_custom(printer, op)
}

/// `%value, %container[0, 1] : type`
fn parse_insertion(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let value = parser.operand()?;
    parser.expect(b',')?;
    let (container, start) = (parser.operand()?, parser.position());
    let path = parser.list(b"[]", |parser| parser.integer().map(|index: i64| Bits::from(index.cast_unsigned())))?;
    parser.optional_attr_dict(&mut state.attributes)?;
    let [ty] = parser.colon_types()?;
    let member = parser.context().llvm_member(ty, &path);
    let member = member.ok_or_else(|| parser.error_from(start, "this type has no member at this position"))?;
    let element = parser.context_mut().int_type(64);
    parser.set_kind(state, "position", AttrKind::DenseArray { element, values: path.into() });
    state.result_types.push(ty);
    parser.resolve_all(&[container, value], &[ty, member], &mut state.operands)
}

fn print_insertion(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, context) = (printer.module(), printer.context());
    let (container, value) = module.operand(op, 0).zip(module.operand(op, 1)).ok_or(Unprintable)?;
    let path = sizes_in(context, printer.property(op, "position"));
    require(context.llvm_member(module.value_type(container), path) == Some(module.value_type(value)))?;
    printer.values_between(" ", &[value, container], "[");
    printer.each(path, |printer, index| printer.unsigned(index.to_u64().unwrap_or_default()));
    printer.put("]");
    printer.other_attrs(op, " ", &["position"])?;
    printer.colon_types([container]);
    Ok(())
}

fn parse_switch(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let ty = cf::parse_flag(parser, state)?;
    parser.destination(state)?;
    let cases = parser.list(b"[]", |parser| cf::parse_case(parser, state, ty))?;
    cf::finish_switch(parser, state, ty, cases)
}

fn print_switch(printer: &mut Printer<'_>, op: Op) -> Printed {
    let [flag, default_operands, case_operands] = printer.operand_groups(op)?;
    printer.put(" ");
    printer.typed_values(&flag);
    printer.put(", ");
    printer.destination(printer.module().successors(op)[0], &default_operands);
    printer.put(" [");
    cf::print_cases(printer, op, &case_operands, "")
}

fn parse_indirect_branch(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let (address, [ty]) = (parser.operand()?, parser.colon_types()?);
    parser.add_operand(state, address, ty)?;
    parser.expect(b',')?;
    let counts = parser.list(b"[]", |parser| parser.destination(state).map(|count| count as u64))?;
    parser.set_array(state, "indbr_operand_segments", 32, counts);
    parser.optional_attr_dict(&mut state.attributes)
}

fn print_indirect_branch(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, counts) = (printer.module(), printer.array_property(op, "indbr_operand_segments")?);
    let all = Vec::from_iter(module.operands(op));
    let mut operands = &all[1..];
    printer.put(" ");
    printer.typed_values(&all[..1]);
    printer.put(", [");
    for (position, (&block, &count)) in module.successors(op).iter().zip(&counts).enumerate() {
        printer.put_if(position > 0, &[", "]);
        printer.destination(block, operands.split_off(..count as usize).ok_or(Unprintable)?);
    }
    printer.put("]");
    require(operands.is_empty() && counts.len() == module.successors(op).len())?;
    printer.other_attrs(op, " ", &["indbr_operand_segments"])
}

/// `cleanup (catch %a : type) (filter %b : type) : type`
fn parse_landing_pad(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.flag(state, "cleanup", "cleanup");
    while parser.eat(b'(') {
        if !parser.eat_keyword("filter") {
            parser.expect_keyword("catch")?;
        }
        parser.typed_operands(state)?;
        parser.expect(b')')?;
    }
    parser.optional_attr_dict(&mut state.attributes)?;
    parser.colon_types().map(|[ty]| state.result_types.push(ty))
}

fn print_landing_pad(printer: &mut Printer<'_>, op: Op) -> Printed {
    let module = printer.module();
    // MLIR reads no dictionary here.
    require(module.attributes(op) == crate::Dict::EMPTY)?;
    printer.flag(op, "cleanup", "cleanup");
    for clause in module.operands(op) {
        let is_array = matches!(printer.type_of(clause), TypeKind::Opaque { data, .. } if data.starts_with("array<"));
        printer.typed_clause(if is_array { " (filter " } else { " (catch " }, &[clause]);
    }
    printer.colon_types(module.results(op));
    Ok(())
}
