//! What the forms of ops with regions share: terminators that are left out, arguments and result types.

use super::require;
use crate::lex::Parsed;
use crate::text::{Argument, OpState, Operand, Parser, Printed, Printer, RegionStyle, Unprintable};
use crate::{Dict, Module, Op, Region, Type, Value};

pub(super) const IN_PARALLEL: &str = "scf.forall.in_parallel";

/// Reads a region whose last op, a bare `terminator`, may be left out. Returns that op if it was.
pub(super) fn parse_body(
    parser: &mut Parser<'_>,
    state: &mut OpState,
    arguments: &[Argument],
    terminator: &str,
) -> Parsed<Option<Op>> {
    let region = parser.region(arguments)?;
    state.regions.push(region);
    parser.ensure_terminator(region, terminator, state.start)
}

/// Whether the region's last op is a bare `terminator` that reading would put back.
fn ends_plainly(module: &Module, region: Region, terminator: &str) -> bool {
    let is_terminator = |op| module.context().op_traits(module.op_name(op)).contains(crate::OpTraits::TERMINATOR);
    let is_one_empty_block = |&region: &Region| matches!(*module.blocks(region), [block] if module.first_op(block).is_none() && module.arguments(block).is_empty());
    let &[block] = module.blocks(region) else { return false };
    module.last_op(block).is_some_and(|op| {
        let has_regions = terminator == IN_PARALLEL;
        module.op_name_text(op) == terminator
            && module.operand_count(op) + module.result_count(op) + module.successors(op).len() == 0
            && [module.properties(op), module.attributes(op)] == [Dict::EMPTY; 2]
            && module.regions(op).len() == usize::from(has_regions)
            && module.regions(op).iter().all(is_one_empty_block)
            && !module.previous_op(op).is_some_and(is_terminator)
    })
}

/// Writes a blank and a region whose arguments are already written, leaving out a bare `terminator`.
pub(super) fn print_body(printer: &mut Printer<'_>, region: Region, terminator: &str) {
    printer.put(" ");
    let terminator = !ends_plainly(printer.module(), region, terminator);
    printer.region(region, RegionStyle { terminator, ..RegionStyle::BODY });
}

pub(super) fn parse_arrow_types(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    if parser.eat_mark("->") { parser.result_types(&mut state.result_types) } else { Ok(()) }
}

/// ` -> i1`, or ` -> (i1)` if it is `enclosed`, for an op that has results.
pub(super) fn print_arrow_types(printer: &mut Printer<'_>, op: Op, enclosed: bool) {
    let module = printer.module();
    if module.result_count(op) > 0 && enclosed {
        printer.put(" -> (");
        printer.value_types(module.results(op));
        printer.put(")");
    } else if module.result_count(op) > 0 {
        printer.put(" -> ");
        printer.result_types(module.results(op).map(|result| module.value_type(result)));
    }
}

/// The arguments of the op's first region, if they have the types of `models`.
pub(super) fn arguments_like(module: &Module, op: Op, models: impl Iterator<Item = Value>) -> Printed<&[Value]> {
    let arguments = module.arguments(*module.blocks(module.regions(op)[0]).first().ok_or(Unprintable)?);
    let type_of = |value| module.value_type(value);
    require(arguments.iter().copied().map(type_of).eq(models.map(type_of))).map(|()| arguments)
}

/// `(%argument = %initial, ...)`
pub(super) fn parse_assignments(parser: &mut Parser<'_>) -> Parsed<Vec<(Operand, Operand)>> {
    parser.list(b"()", |parser| {
        let name = parser.value_name()?;
        parser.expect(b'=')?;
        Ok((name, parser.operand()?))
    })
}

/// Appends the initial values to `operands`, and returns the arguments.
pub(super) fn assign(
    parser: &mut Parser<'_>,
    assignments: &[(Operand, Operand)],
    types: &[Type],
    operands: &mut Vec<Value>,
) -> Parsed<Vec<Argument>> {
    parser.resolve_all(&assignments.iter().map(|pair| pair.1).collect::<Vec<_>>(), types, operands)?;
    Ok(assignments.iter().zip(types).map(|(pair, &ty)| Argument::new(pair.0, ty)).collect())
}

pub(super) fn print_assignments(printer: &mut Printer<'_>, opening: &str, arguments: &[Value], initial: &[Value]) {
    if !initial.is_empty() {
        printer.put(opening);
        printer.each(arguments.iter().zip(initial), |printer, (&argument, &value)| {
            printer.value(argument);
            printer.put(" = ");
            printer.value(value);
        });
        printer.put(")");
    }
}

pub(super) fn print_list(printer: &mut Printer<'_>, before: &str, values: &[Value]) {
    printer.put(before);
    printer.put("(");
    printer.values(values.iter().copied());
    printer.put(")");
}

/// `(%i, %j)`
pub(super) fn parse_counters(parser: &mut Parser<'_>, index: Type) -> Parsed<Vec<Argument>> {
    parser.list(b"()", |parser| Ok(Argument::new(parser.value_name()?, index)))
}

/// `-> types { ... } else { ... } {attributes}`, of which only the first region must be there.
pub(super) fn parse_branches(parser: &mut Parser<'_>, state: &mut OpState, terminator: &str) -> Parsed {
    parse_arrow_types(parser, state)?;
    parse_body(parser, state, &[], terminator)?;
    if parser.eat_keyword("else") {
        parse_body(parser, state, &[], terminator)?;
    } else {
        state.regions.push(parser.empty_region()?);
    }
    parser.optional_attr_dict(&mut state.attributes)
}

/// Writes that, but for the attributes.
pub(super) fn print_branches(printer: &mut Printer<'_>, op: Op, terminator: &str) -> Printed {
    let (module, regions) = (printer.module(), printer.module().regions(op));
    print_arrow_types(printer, op, true);
    print_body(printer, regions[0], terminator);
    require(module.blocks(regions[1]).len() <= 1)?;
    if !module.blocks(regions[1]).is_empty() {
        printer.put(" else");
        print_body(printer, regions[1], terminator);
    }
    Ok(())
}

/// `scf.while` and `tosa.while_loop`.
pub(super) fn parse_while(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let assignments = if parser.peek() == b'(' { parse_assignments(parser)? } else { Vec::new() };
    parser.expect(b':')?;
    parser.signature(&mut state.types, &mut state.result_types)?;
    let arguments = assign(parser, &assignments, &state.types, &mut state.operands)?;
    state.regions.push(parser.region(&arguments)?);
    parser.expect_keyword("do")?;
    state.regions.push(parser.region(&[])?);
    parser.optional_attr_dict_with_keyword(&mut state.attributes)
}

pub(super) fn print_while(printer: &mut Printer<'_>, op: Op) -> Printed {
    let module = printer.module();
    let (arguments, initial) =
        (arguments_like(module, op, module.operands(op))?, module.operands(op).collect::<Vec<_>>());
    print_assignments(printer, " (", arguments, &initial);
    printer.put(" : ");
    let type_of = |value| module.value_type(value);
    printer.signature(module.operands(op).map(type_of), module.results(op).map(type_of));
    printer.put(" ");
    printer.region(module.regions(op)[0], RegionStyle { empty_block: initial.is_empty(), ..RegionStyle::BODY });
    printer.put(" do ");
    printer.region(module.regions(op)[1], RegionStyle::WHOLE);
    printer.other_attrs(op, " attributes ", &[])
}
