//! The ops that run a region at most once.

use super::YIELD;
use crate::lex::Parsed;
use crate::text::forms::regions::{
    parse_arrow_types, parse_body, parse_branches, print_arrow_types, print_body, print_branches,
};
use crate::text::forms::require;
use crate::text::{OpState, Parser, Printed, Printer, RegionStyle};
use crate::{Op, TypeKind};

pub(super) fn parse_if(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let (condition, boolean) = (parser.operand()?, parser.context_mut().int_type(1));
    parser.add_operand(state, condition, boolean)?;
    parse_branches(parser, state, YIELD)
}

pub(super) fn print_if(printer: &mut Printer<'_>, op: Op) -> Printed {
    printer.put(" ");
    printer.values(printer.module().operands(op));
    print_branches(printer, op, YIELD)?;
    printer.other_attrs(op, " ", &[])
}

pub(super) fn parse_execute(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parse_arrow_types(parser, state)?;
    parser.flag(state, "no_inline", "no_inline");
    state.regions.push(parser.region(&[])?);
    parser.optional_attr_dict(&mut state.attributes)
}

pub(super) fn print_execute(printer: &mut Printer<'_>, op: Op) -> Printed {
    print_arrow_types(printer, op, false);
    let is_marked = printer.property(op, "no_inline").is_some();
    printer.put(if is_marked { " no_inline " } else { " " });
    printer.region(printer.module().regions(op)[0], RegionStyle::WHOLE);
    printer.other_attrs(op, " ", &["no_inline"])
}

pub(super) fn parse_switch(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let (flag, index) = (parser.operand()?, parser.context_mut().intern_type(TypeKind::Index));
    parser.add_operand(state, flag, index)?;
    parser.optional_attr_dict(&mut state.attributes)?;
    if parser.eat_mark("->") {
        parser.types(&mut state.result_types)?;
    }
    let mut cases = Vec::new();
    while parser.eat_keyword("case") {
        cases.push(parser.integer::<i64>()?.cast_unsigned());
        parse_body(parser, state, &[], YIELD)?;
    }
    parser.set_array(state, "cases", 64, cases);
    parser.expect_keyword("default")?;
    parse_body(parser, state, &[], YIELD)?;
    state.regions.rotate_right(1);
    Ok(())
}

pub(super) fn print_switch(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, cases) = (printer.module(), printer.array_property(op, "cases")?);
    let regions = module.regions(op);
    require(regions.len() == cases.len() + 1)?;
    printer.put(" ");
    printer.values(module.operands(op));
    printer.other_attrs(op, " ", &["cases"])?;
    printer.put(if module.result_count(op) > 0 { " -> " } else { "" });
    printer.value_types(module.results(op));
    for (case, &region) in cases.into_iter().zip(&regions[1..]) {
        printer.newline(0);
        printer.put("case ");
        printer.integer(case);
        printer.put(" ");
        printer.region(region, RegionStyle::BODY);
    }
    printer.newline(0);
    printer.put("default");
    print_body(printer, regions[0], YIELD);
    Ok(())
}

pub(super) fn parse_in_parallel(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    state.regions.push(parser.region(&[])?);
    parser.ensure_block(state.regions[0])?;
    parser.optional_attr_dict(&mut state.attributes)
}

pub(super) fn print_in_parallel(printer: &mut Printer<'_>, op: Op) -> Printed {
    printer.put(" ");
    printer.region(printer.module().regions(op)[0], RegionStyle { entry_arguments: true, ..RegionStyle::BODY });
    printer.other_attrs(op, " ", &[])
}
