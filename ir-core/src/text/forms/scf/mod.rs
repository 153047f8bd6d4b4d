//! The ops of `scf` that have no declarative format.

mod branches;
mod loops;

use super::{Form, require};
use crate::text::{Argument, OpState, Parsed, Parser, Printed, Printer, RegionStyle, Unprintable};
use crate::{Dict, Module, Op, Region, Value};

const YIELD: &str = "scf.yield";

pub(super) fn find(name: &str) -> Option<Form> {
    Some(match name {
        "for" => Form::Code(loops::parse_for, loops::print_for),
        "while" => Form::Code(loops::parse_while, loops::print_while),
        "parallel" => Form::Code(loops::parse_parallel, loops::print_parallel),
        "forall" => Form::Code(loops::parse_forall, loops::print_forall),
        "forall.in_parallel" => Form::Code(branches::parse_in_parallel, branches::print_in_parallel),
        "if" => Form::Code(branches::parse_if, branches::print_if),
        "execute_region" => Form::Code(branches::parse_execute, branches::print_execute),
        "index_switch" => Form::Code(branches::parse_switch, branches::print_switch),
        _ => return None,
    })
}

/// Reads a region whose last op, a bare `terminator`, may be left out. Returns that op if it was.
fn parse_body(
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
        let has_regions = terminator == loops::IN_PARALLEL;
        module.op_name_text(op) == terminator
            && module.operand_count(op) + module.result_count(op) + module.successors(op).len() == 0
            && [module.properties(op), module.attributes(op)] == [Dict::EMPTY; 2]
            && module.regions(op).len() == usize::from(has_regions)
            && module.regions(op).iter().all(is_one_empty_block)
            && !module.previous_op(op).is_some_and(is_terminator)
    })
}

/// Writes a blank and a region whose arguments are already written, leaving out a bare `terminator`.
fn print_body(printer: &mut Printer<'_>, region: Region, terminator: &str) {
    printer.put(" ");
    let terminator = !ends_plainly(printer.module(), region, terminator);
    printer.region(region, RegionStyle { terminator, ..RegionStyle::BODY });
}

fn parse_arrow_types(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    if parser.eat_mark("->") { parser.result_types(&mut state.result_types) } else { Ok(()) }
}

/// ` -> i1`, or ` -> (i1)` if it is `enclosed`, for an op that has results.
fn print_arrow_types(printer: &mut Printer<'_>, op: Op, enclosed: bool) {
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
fn arguments_like(module: &Module, op: Op, models: impl Iterator<Item = Value>) -> Printed<&[Value]> {
    let arguments = module.arguments(*module.blocks(module.regions(op)[0]).first().ok_or(Unprintable)?);
    let type_of = |value| module.value_type(value);
    require(arguments.iter().copied().map(type_of).eq(models.map(type_of))).map(|()| arguments)
}
