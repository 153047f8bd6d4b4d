//! The loops.

use super::YIELD;
use crate::lex::Parsed;
use crate::text::forms::regions::{
    IN_PARALLEL, arguments_like, assign, parse_arrow_types, parse_assignments, parse_body, parse_counters,
    print_arrow_types, print_assignments, print_body, print_list,
};
use crate::text::forms::require;
use crate::text::{Argument, OpState, Parser, Printed, Printer, RegionStyle, Unprintable};
use crate::{Op, TypeKind, Value};

/// Stands in a list of static bounds for one that is an operand.
const DYNAMIC: i64 = i64::MIN;
const STATIC_BOUNDS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];
/// What comes before the lower bound, the upper bound and the step.
const BOUND_MARKS: [&str; 3] = [" = ", " to ", " step "];

fn expect_bound_mark(parser: &mut Parser<'_>, mark: &str) -> Parsed {
    if mark == BOUND_MARKS[0] { parser.expect(b'=') } else { parser.expect_keyword(mark.trim()) }
}

pub(super) fn parse_for(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let arguments = parse_for_head(parser, state)?;
    parse_body(parser, state, &arguments, YIELD)?;
    parser.optional_attr_dict(&mut state.attributes)
}

fn parse_for_head(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Vec<Argument>> {
    parser.flag(state, "unsigned", "unsignedCmp");
    let counter = parser.value_name()?;
    for mark in BOUND_MARKS {
        expect_bound_mark(parser, mark)?;
        state.unresolved.push(parser.operand()?);
    }
    let assignments = if parser.eat_keyword("iter_args") { parse_assignments(parser)? } else { Vec::new() };
    parse_arrow_types(parser, state)?;
    let ty = if parser.eat(b':') { parser.ty()? } else { parser.context_mut().intern_type(TypeKind::Index) };
    parser.resolve_all(&state.unresolved, &[ty; 3], &mut state.operands)?;
    let mut arguments = assign(parser, &assignments, &state.result_types, &mut state.operands)?;
    arguments.insert(0, Argument::new(counter, ty));
    Ok(arguments)
}

pub(super) fn print_for(printer: &mut Printer<'_>, op: Op) -> Printed {
    let module = printer.module();
    let operands: Vec<Value> = module.operands(op).collect();
    let arguments = arguments_like(module, op, module.operands(op).skip(2))?;
    let is_unsigned = printer.property(op, "unsignedCmp").is_some();
    printer.put(if is_unsigned { " unsigned " } else { " " });
    printer.value(arguments[0]);
    for (mark, &bound) in BOUND_MARKS.into_iter().zip(&operands) {
        printer.put(mark);
        printer.value(bound);
    }
    print_assignments(printer, " iter_args(", &arguments[1..], &operands[3..]);
    print_arrow_types(printer, op, true);
    let ty = module.value_type(arguments[0]);
    if *module.context().type_kind(ty) != TypeKind::Index {
        printer.put(" : ");
        printer.ty(ty);
    }
    print_body(printer, module.regions(op)[0], YIELD);
    printer.other_attrs(op, " ", &["unsignedCmp"])
}

/// Reads `rank` bounds in parentheses. Those that are values become operands, and are [`DYNAMIC`] in the result.
fn parse_bounds(parser: &mut Parser<'_>, state: &mut OpState, rank: usize, may_be_static: bool) -> Parsed<Vec<i64>> {
    let (start, index) = (parser.position(), parser.context_mut().intern_type(TypeKind::Index));
    let bounds = parser.list(b"()", |parser| {
        if may_be_static && !parser.at_operand() {
            return parser.integer();
        }
        let operand = parser.operand()?;
        parser.add_operand(state, operand, index).map(|()| DYNAMIC)
    })?;
    if bounds.len() != rank {
        return Err(parser.error_from(start, format!("expected one bound for each of the {rank} induction variables")));
    }
    Ok(bounds)
}

pub(super) fn parse_parallel(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let arguments = parse_parallel_head(parser, state)?;
    parse_body(parser, state, &arguments, "scf.reduce")?;
    parser.optional_attr_dict(&mut state.attributes)
}

fn parse_parallel_head(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Vec<Argument>> {
    let index = parser.context_mut().intern_type(TypeKind::Index);
    let counters = parse_counters(parser, index)?;
    for mark in BOUND_MARKS {
        expect_bound_mark(parser, mark)?;
        parse_bounds(parser, state, counters.len(), false)?;
    }
    let initial = if parser.eat_keyword("init") { parser.list(b"()", Parser::operand)? } else { Vec::new() };
    parse_arrow_types(parser, state)?;
    parser.resolve_all(&initial, &state.result_types, &mut state.operands)?;
    parser.set_segments(state, &[counters.len(), counters.len(), counters.len(), initial.len()]);
    Ok(counters)
}

pub(super) fn print_parallel(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, groups) = (printer.module(), printer.operand_groups::<4>(op)?);
    print_list(printer, " ", arguments_like(module, op, groups[0].iter().copied())?);
    for (mark, bounds) in BOUND_MARKS.into_iter().zip(&groups) {
        print_list(printer, mark, bounds);
    }
    if !groups[3].is_empty() {
        print_list(printer, " init ", &groups[3]);
    }
    print_arrow_types(printer, op, false);
    printer.put(" ");
    printer.region(module.regions(op)[0], RegionStyle::BODY);
    printer.other_attrs(op, " ", &[])
}

pub(super) fn parse_forall(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let arguments = parse_forall_head(parser, state)?;
    if let Some(terminator) = parse_body(parser, state, &arguments, IN_PARALLEL)? {
        let region = parser.empty_region()?;
        parser.ensure_block(region)?;
        parser.module().append_region(terminator, region);
    }
    parser.optional_attr_dict(&mut state.attributes)
}

fn parse_forall_head(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Vec<Argument>> {
    let index = parser.context_mut().intern_type(TypeKind::Index);
    let mut arguments = parse_counters(parser, index)?;
    let (rank, is_normalized, mut sizes) = (arguments.len(), parser.eat_keyword("in"), [0; 4]);
    for (position, implied) in [Some(0), None, Some(1)].into_iter().enumerate() {
        let before = state.operands.len();
        if !is_normalized {
            expect_bound_mark(parser, BOUND_MARKS[position])?;
        }
        let bounds = match implied.filter(|_| is_normalized) {
            Some(bound) => vec![bound; rank],
            None => parse_bounds(parser, state, rank, true)?,
        };
        parser.set_array(state, STATIC_BOUNDS[position], 64, bounds.into_iter().map(i64::cast_unsigned));
        sizes[position] = state.operands.len() - before;
    }
    let assignments = if parser.eat_keyword("shared_outs") { parse_assignments(parser)? } else { Vec::new() };
    parse_arrow_types(parser, state)?;
    arguments.extend(assign(parser, &assignments, &state.result_types, &mut state.operands)?);
    sizes[3] = assignments.len();
    parser.set_segments(state, &sizes);
    Ok(arguments)
}

pub(super) fn print_forall(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, groups) = (printer.module(), printer.operand_groups::<4>(op)?);
    let bounds: Vec<Vec<i64>> =
        STATIC_BOUNDS.iter().map(|name| printer.array_property(op, name)).collect::<Printed<_>>()?;
    let (body, rank) = (module.regions(op)[0], bounds[0].len());
    let (counters, shared) = module.arguments(module.blocks(body)[0]).split_at_checked(rank).ok_or(Unprintable)?;
    let type_of = |&value: &Value| module.value_type(value);
    require(counters.iter().all(|counter| *module.context().type_kind(type_of(counter)) == TypeKind::Index))?;
    require(shared.iter().map(type_of).eq(groups[3].iter().map(type_of)))?;
    print_list(printer, " ", counters);
    let is_normalized = bounds[0].iter().all(|&lower| lower == 0) && bounds[2].iter().all(|&step| step == 1);
    for (position, (bounds, values)) in bounds.iter().zip(&groups).enumerate() {
        require(bounds.len() == rank && bounds.iter().filter(|&&bound| bound == DYNAMIC).count() == values.len())?;
        if is_normalized && position != 1 {
            continue;
        }
        let mut values = values.iter().copied();
        printer.put(if is_normalized { " in " } else { BOUND_MARKS[position] });
        printer.put("(");
        printer.each(bounds, |printer, &bound| match bound {
            DYNAMIC => printer.values(values.next()),
            _ => printer.integer(bound),
        });
        printer.put(")");
    }
    print_assignments(printer, " shared_outs(", shared, &groups[3]);
    print_arrow_types(printer, op, true);
    print_body(printer, body, IN_PARALLEL);
    printer.other_attrs(op, " ", &STATIC_BOUNDS)
}
