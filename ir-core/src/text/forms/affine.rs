//! The ops of `affine` that apply a map or a set to their operands.

use super::memref::{parse_prefetch_hints, print_prefetch_hints};
use super::regions::{
    assign, parse_arrow_types, parse_assignments, parse_body, parse_branches, parse_counters, print_arrow_types,
    print_assignments, print_body, print_branches, print_list,
};
use super::{Form, require};
use crate::dialect::counted;
use crate::lex::Parsed;
use crate::text::{Argument, OpState, Operand, Parser, Printed, Printer, Unprintable};
use crate::{Attr, AttrKind, Op, Type, Value};

const YIELD: &str = "affine.yield";
/// For each bound of `affine.for`: what comes before it, its attribute, and what picks one of several results.
const BOUNDS: [[&str; 3]; 2] = [["=", "lowerBoundMap", "max"], ["to", "upperBoundMap", "min"]];
/// The same for `affine.parallel`, with the attribute that groups the results.
const PARALLEL_BOUNDS: [[&str; 4]; 2] =
    [["=", "lowerBoundsMap", "max", "lowerBoundsGroups"], ["to", "upperBoundsMap", "min", "upperBoundsGroups"]];
const DMA_MAPS: [&str; 3] = ["src_map", "dst_map", "tag_map"];
const ONE_SYMBOL: &str = "()[s0] -> (s0)";

pub(super) fn find(name: &str) -> Option<Form> {
    Some(match name {
        "apply" | "min" | "max" => Form::Code(parse_apply, print_apply),
        "load" | "store" | "vector_load" | "vector_store" | "prefetch" => Form::Code(parse_access, print_access),
        "for" => Form::Code(parse_for, print_for),
        "if" => Form::Code(parse_if, print_if),
        "parallel" => Form::Code(parse_parallel, print_parallel),
        "dma_start" => Form::Code(parse_dma::<3>, print_dma::<3>),
        "dma_wait" => Form::Code(parse_dma::<1>, print_dma::<1>),
        _ => return None,
    })
}

/// Reads the `(%i)[%n]` that follows `attr`, which was read since `start` and becomes the attribute `name`.
fn parse_inputs(parser: &mut Parser<'_>, state: &mut OpState, name: &str, attr: Attr, start: usize) -> Parsed {
    let Some(counts) = parser.context().attr_kind(attr).affine_inputs() else {
        return Err(parser.error_from(start, "expected an affine map or set"));
    };
    let dimensions = parser.list(b"()", Parser::operand)?;
    let symbols = if parser.peek() == b'[' { parser.list(b"[]", Parser::operand)? } else { Vec::new() };
    if [dimensions.len(), symbols.len()] != counts {
        let message = format!(
            "this needs {} in `(...)` and {} in `[...]`",
            counted(counts[0], "dimension"),
            counted(counts[1], "symbol")
        );
        return Err(parser.error_from(start, message));
    }
    parser.set(state, name, attr);
    parser.add_indices(state, &[dimensions, symbols].concat())
}

/// `#map(%i)[%n]`
fn parse_applied(parser: &mut Parser<'_>, state: &mut OpState, name: &str) -> Parsed {
    let (start, attr) = (parser.position(), parser.attr()?);
    parse_inputs(parser, state, name, attr, start)
}

fn print_applied(printer: &mut Printer<'_>, op: Op, name: &str, operands: &[Value]) -> Printed {
    let attr = printer.property(op, name).ok_or(Unprintable)?;
    let [dimensions, symbols] = printer.context().attr_kind(attr).affine_inputs().ok_or(Unprintable)?;
    require(dimensions + symbols == operands.len() && printer.are_indices(operands))?;
    printer.put(" ");
    printer.attr(attr);
    printer.values_between("(", &operands[..dimensions], ")");
    if symbols > 0 {
        printer.values_between("[", &operands[dimensions..], "]");
    }
    Ok(())
}

fn parse_apply(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parse_applied(parser, state, "map")?;
    state.result_types.push(parser.index_type());
    parser.optional_attr_dict(&mut state.attributes)
}

fn print_apply(printer: &mut Printer<'_>, op: Op) -> Printed {
    print_applied(printer, op, "map", &Vec::from_iter(printer.module().operands(op)))?;
    printer.other_attrs(op, " ", &["map"])
}

/// Reads `%buffer[%i + 1]`, whose map becomes the attribute `name`. Returns the buffer and the map's operands.
fn parse_element(parser: &mut Parser<'_>, state: &mut OpState, name: &str) -> Parsed<(Operand, Vec<Operand>)> {
    let (buffer, (map, operands)) = (parser.operand()?, parser.subscripts()?);
    state.attributes.push((parser.context_mut().name(name), map));
    state.depends_on_names = true;
    Ok((buffer, operands))
}

fn add_element(parser: &mut Parser<'_>, state: &mut OpState, element: &(Operand, Vec<Operand>), ty: Type) -> Parsed {
    parser.add_operand(state, element.0, ty)?;
    parser.add_indices(state, &element.1)
}

/// Takes a buffer and the operands of the map `name` from `operands`, and writes them. Returns the buffer.
fn print_element(printer: &mut Printer<'_>, op: Op, name: &str, operands: &mut &[Value]) -> Printed<Value> {
    let map = printer.module().attr_named(op, name).ok_or(Unprintable)?;
    let [dimensions, symbols] = printer.context().attr_kind(map).affine_inputs().ok_or(Unprintable)?;
    let Some([buffer, indices @ ..]) = operands.split_off(..1 + dimensions + symbols) else { return Err(Unprintable) };
    require(printer.are_indices(indices))?;
    printer.values_between(" ", &[*buffer], "[");
    printer.subscripts(map, indices, None)?;
    printer.put("]");
    Ok(*buffer)
}

/// Whether the op called `name` stores, is on vectors, and is a prefetch.
fn access_kind(name: &str) -> [bool; 3] {
    [name.ends_with("store"), name.starts_with("affine.vector"), name.ends_with("prefetch")]
}

fn parse_access(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let [is_store, is_vector, is_prefetch] = access_kind(parser.context().op_name_text(state.name));
    let stored =
        is_store.then(|| parser.operand().and_then(|value| parser.expect(b',').map(|()| value))).transpose()?;
    let element = parse_element(parser, state, "map")?;
    if is_prefetch {
        parse_prefetch_hints(parser, state)?;
    }
    parser.optional_attr_dict(&mut state.attributes)?;
    let [buffer, value] = if is_vector {
        parser.colon_types()?
    } else {
        parser.colon_types().map(|[ty]| [ty, parser.context().element_type(ty)])?
    };
    match stored {
        Some(stored) => parser.add_operand(state, stored, value)?,
        None => state.result_types.extend((!is_prefetch).then_some(value)),
    }
    add_element(parser, state, &element, buffer)
}

fn print_access(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, all) = (printer.module(), Vec::from_iter(printer.module().operands(op)));
    let ([is_store, is_vector, is_prefetch], mut operands) = (access_kind(module.op_name_text(op)), &all[..]);
    let stored = if is_store { operands.split_off_first().copied() } else { None };
    stored.into_iter().for_each(|value| printer.values_between(" ", &[value], ","));
    let (buffer, value) = (print_element(printer, op, "map", &mut operands)?, stored.or(module.result(op, 0)));
    let is_element = |value| module.value_type(value) == module.value_element_type(buffer);
    require(operands.is_empty() && (is_vector || value.is_none_or(is_element)))?;
    if is_prefetch {
        print_prefetch_hints(printer, op)?;
    }
    printer.other_attrs(op, " ", &["map", "isWrite", "localityHint", "isDataCache"])?;
    printer.colon_types([buffer].into_iter().chain(value.filter(|_| is_vector)));
    Ok(())
}

/// `affine.dma_start` has three buffers, and `affine.dma_wait` only the last of those.
fn parse_dma<const N: usize>(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let mut elements = Vec::new();
    for name in &DMA_MAPS[3 - N..] {
        elements.push(parse_element(parser, state, name)?);
        parser.expect(b',')?;
    }
    let mut sizes = Vec::new();
    parser.operands(&mut sizes)?;
    for (element, ty) in elements.iter().zip(parser.colon_types::<N>()?) {
        add_element(parser, state, element, ty)?;
    }
    parser.add_indices(state, &sizes)
}

fn print_dma<const N: usize>(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, all, mut buffers) = (printer.module(), Vec::from_iter(printer.module().operands(op)), Vec::new());
    let mut operands = &all[..];
    for name in &DMA_MAPS[3 - N..] {
        buffers.push(print_element(printer, op, name, &mut operands)?);
        printer.put(",");
    }
    require(module.context().dict_entries(module.attributes(op)).len() == N)?;
    require((operands.len() == 1 || operands.len() == N) && printer.are_indices(operands))?;
    printer.values_between(" ", operands, "");
    printer.colon_types(buffers);
    Ok(())
}

fn expect_word(parser: &mut Parser<'_>, word: &str) -> Parsed {
    if word == "=" { parser.expect(b'=') } else { parser.expect_keyword(word) }
}

/// `%n`, `4`, `#map(%i)` or `max #map(%i)`
fn parse_bound(parser: &mut Parser<'_>, state: &mut OpState, [before, name, picker]: [&str; 3]) -> Parsed {
    expect_word(parser, before)?;
    parser.eat_keyword(picker);
    let (start, index) = (parser.position(), parser.index_type());
    let text = if parser.at_operand() {
        parser.operand_of(state, index).map(|()| ONE_SYMBOL.to_owned())?
    } else {
        let attr = parser.attr_of_type(Some(index))?;
        let Some(constant) = parser.context().int_value(attr) else {
            return parse_inputs(parser, state, name, attr, start);
        };
        format!("() -> ({constant})")
    };
    parser.set_kind(
        state,
        name,
        AttrKind::AffineMap { dimensions: 0, results: 1, is_identity: false, text: text.into() },
    );
    Ok(())
}

fn print_bound(printer: &mut Printer<'_>, op: Op, [before, name, picker]: [&str; 3], operands: &[Value]) -> Printed {
    let Some(AttrKind::AffineMap { text, results, .. }) = printer.property_kind(op, name) else {
        return Err(Unprintable);
    };
    printer.put_all(&[" ", before]);
    let constant = text.strip_prefix("() -> (").and_then(|rest| rest.strip_suffix(')')?.parse::<i64>().ok());
    match (operands, constant) {
        ([], Some(constant)) => {
            printer.put(" ");
            printer.integer(constant);
        }
        ([_], _) if **text == *ONE_SYMBOL => printer.values_between(" ", operands, ""),
        _ => {
            printer.put_if(*results > 1, &[" ", picker]);
            print_applied(printer, op, name, operands)?;
        }
    }
    Ok(())
}

fn parse_for(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let arguments = parse_for_head(parser, state)?;
    parse_body(parser, state, &arguments, YIELD)?;
    parser.optional_attr_dict(&mut state.attributes)
}

fn parse_for_head(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Vec<Argument>> {
    let (counter, index) = (parser.value_name()?, parser.index_type());
    parse_bound(parser, state, BOUNDS[0])?;
    let lower = state.operands.len();
    parse_bound(parser, state, BOUNDS[1])?;
    let step = if parser.eat_keyword("step") { parser.integer()? } else { 1 };
    let step = parser.context_mut().int_attr(index, step);
    parser.set(state, "step", step);
    let assignments = if parser.eat_keyword("iter_args") { parse_assignments(parser)? } else { Vec::new() };
    parser.set_segments(state, &[lower, state.operands.len() - lower, assignments.len()]);
    parse_arrow_types(parser, state)?;
    let mut arguments = assign(parser, &assignments, &state.result_types, &mut state.operands)?;
    arguments.insert(0, Argument::new(counter, index));
    Ok(arguments)
}

fn print_for(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, [lower, upper, initial]) = (printer.module(), printer.operand_groups(op)?);
    let body = module.regions(op)[0];
    let [counter, carried @ ..] = module.arguments(module.blocks(body)[0]) else { return Err(Unprintable) };
    let types = |values: &[Value]| values.iter().map(|&value| module.value_type(value)).collect::<Vec<_>>();
    let results = types(&Vec::from_iter(module.results(op)));
    require(printer.are_indices(&[*counter]) && types(carried) == results && types(&initial) == results)?;
    printer.values_between(" ", &[*counter], "");
    print_bound(printer, op, BOUNDS[0], &lower)?;
    print_bound(printer, op, BOUNDS[1], &upper)?;
    match printer.property(op, "step").and_then(|step| module.context().int_value(step)) {
        Some(1) => {}
        Some(step @ 0..) => printer.put(&format!(" step {step}")),
        _ => return Err(Unprintable),
    }
    print_assignments(printer, " iter_args(", carried, &initial);
    print_arrow_types(printer, op, true);
    print_body(printer, body, YIELD);
    printer.other_attrs(op, " ", &["lowerBoundMap", "upperBoundMap", "step"])
}

fn parse_if(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parse_applied(parser, state, "condition")?;
    parse_branches(parser, state, YIELD)
}

fn print_if(printer: &mut Printer<'_>, op: Op) -> Printed {
    require(matches!(printer.property_kind(op, "condition"), Some(AttrKind::AffineSet { .. })))?;
    print_applied(printer, op, "condition", &Vec::from_iter(printer.module().operands(op)))?;
    print_branches(printer, op, YIELD)?;
    printer.other_attrs(op, " ", &["condition"])
}

fn parse_parallel(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let counters = parse_parallel_head(parser, state)?;
    parse_body(parser, state, &counters, YIELD)?;
    parser.optional_attr_dict(&mut state.attributes)
}

fn parse_parallel_head(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Vec<Argument>> {
    let index = parser.index_type();
    let counters = parse_counters(parser, index)?;
    for [before, name, picker, groups] in PARALLEL_BOUNDS {
        expect_word(parser, before)?;
        let bounds = parser.grouped_subscripts(Some(picker))?;
        parser.add_indices(state, &bounds.operands)?;
        parser.set(state, name, bounds.map);
        let element = parser.context_mut().int_type(32);
        let sizes = parser.context_mut().dense_list(element, bounds.groups.into_iter().map(u64::from));
        parser.set(state, groups, sizes);
    }
    let steps = if parser.eat_keyword("step") {
        parser.list(b"()", |parser| parser.integer())?
    } else {
        vec![1; counters.len()]
    };
    let i64 = parser.context_mut().int_type(64);
    let steps = steps.into_iter().map(|step| parser.context_mut().int_attr(i64, step)).collect();
    parser.set_kind(state, "steps", AttrKind::Array(steps));
    let reduction = |parser: &mut Parser<'_>| {
        let (start, case) = (parser.position(), parser.keyword_or_string("a reduction, such as \"addf\"")?);
        parser
            .case_attr(state, "reductions", &case)
            .ok_or_else(|| parser.error_from(start, "there is no such reduction"))
    };
    let reductions = if parser.eat_keyword("reduce") { parser.list(b"()", reduction)? } else { Vec::new() };
    parser.set_kind(state, "reductions", AttrKind::Array(reductions.into()));
    parse_arrow_types(parser, state).map(|()| counters)
}

fn print_parallel(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, context, all) = (printer.module(), printer.context(), Vec::from_iter(printer.module().operands(op)));
    let (body, steps, mut operands) = (module.regions(op)[0], printer.items(op, "steps")?, &all[..]);
    let counters = module.arguments(module.blocks(body)[0]);
    require(printer.are_indices(counters) && steps.len() == counters.len())?;
    print_list(printer, " ", counters);
    for [before, name, picker, groups] in PARALLEL_BOUNDS {
        let (map, groups) = printer.property(op, name).zip(printer.property(op, groups)).ok_or(Unprintable)?;
        let [dimensions, symbols] = context.attr_kind(map).affine_inputs().ok_or(Unprintable)?;
        let inputs = operands.split_off(..dimensions + symbols).ok_or(Unprintable)?;
        let sizes =
            printer.dense_list(groups, "i32").filter(|sizes| sizes.len() == counters.len()).ok_or(Unprintable)?;
        printer.put_all(&[" ", before, " ("]);
        printer.subscripts(map, inputs, Some((picker, &sizes)))?;
        printer.put(")");
    }
    require(operands.is_empty())?;
    if steps.iter().any(|&step| context.int_value(step) != Some(1)) {
        printer.put(" step (");
        printer.each(steps, |printer, &step| printer.attr_without_type(step));
        printer.put(")");
    }
    if let reductions @ [_, ..] = printer.items(op, "reductions")? {
        printer.put(" reduce (");
        printer.quoted_cases(op, "reductions", reductions)?;
        printer.put(")");
    }
    print_arrow_types(printer, op, true);
    print_body(printer, body, YIELD);
    let [[_, lower, _, lower_groups], [_, upper, _, upper_groups]] = PARALLEL_BOUNDS;
    printer.other_attrs(op, " ", &[lower, lower_groups, upper, upper_groups, "steps", "reductions"])
}
