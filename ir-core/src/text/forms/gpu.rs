//! Kernels and their launches.

use super::function::{
    body_arguments, function_type, parse_attrs_and_body, parse_function_type, print_body, print_signature, shown_dicts,
};
use super::regions::{
    parse_arrow_types, parse_assignments, parse_counters, print_arrow_types, print_assignments, print_list,
};
use super::{Form, require};
use crate::lex::Parsed;
use crate::text::{Argument, OpState, Operand, Parser, Printed, Printer, RegionStyle, Unprintable};
use crate::{AttrKind, Op, Type, TypeKind, Value};

/// The number of a region's further arguments that are in the workgroup's memory. The rest are private.
const WORKGROUP: &str = "workgroup_attributions";
const KERNEL: &str = "gpu.kernel";
const SHARED_MEMORY: &str = "dynamic_shared_memory_size";
/// In the order of the text. For each, the first of its three groups of operands, and where its identifiers and its
/// sizes start among the arguments of `gpu.launch`.
const LEVELS: [(&str, usize, [usize; 2]); 3] =
    [("clusters", 7, [12, 15]), ("blocks", 1, [0, 6]), ("threads", 4, [3, 9])];

pub(super) fn find(name: &str) -> Option<Form> {
    Some(match name {
        "func" => Form::Code(parse_function, print_function),
        "launch" => Form::Code(parse_launch, print_launch),
        "launch_func" => Form::Code(parse_call, print_call),
        "warp_execute_on_lane_0" => Form::Code(parse_on_lane, print_on_lane),
        _ => return None,
    })
}

/// Reads `workgroup(%a : type) private(%b : type)`, and appends those to `arguments`.
fn parse_memories(parser: &mut Parser<'_>, state: &mut OpState, arguments: &mut Vec<Argument>) -> Parsed {
    let mut memory =
        |keyword| if parser.eat_keyword(keyword) { parser.list(b"()", Parser::argument) } else { Ok(Vec::new()) };
    let (shared, private) = (memory("workgroup")?, memory("private")?);
    let context = parser.context_mut();
    let i64 = context.int_type(64);
    state.attributes.push((context.name(WORKGROUP), context.int_attr(i64, shared.len() as i64)));
    arguments.extend(shared.into_iter().chain(private));
    Ok(())
}

fn print_memories(printer: &mut Printer<'_>, op: Op, arguments: &[Value]) -> Printed {
    let (context, count) = (printer.context(), printer.module().attr_named(op, WORKGROUP).ok_or(Unprintable)?);
    require(context.attr_type(count).is_some_and(|ty| context.type_text(ty) == "i64"))?;
    let parts = context.int_value(count).and_then(|count| arguments.split_at_checked(count.try_into().ok()?));
    let (shared, private) = parts.ok_or(Unprintable)?;
    for (opening, arguments) in [(" workgroup(", shared), (" private(", private)] {
        printer.put_if(!arguments.is_empty(), &[opening]);
        printer.arguments(arguments);
        printer.put_if(!arguments.is_empty(), &[")"]);
    }
    Ok(())
}

fn parse_function(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.own_symbol(state)?;
    let mut arguments = parse_function_type(parser, state)?;
    parse_memories(parser, state, &mut arguments)?;
    if parser.eat_keyword("kernel") {
        let context = parser.context_mut();
        state.attributes.push((context.name(KERNEL), context.intern_attr(AttrKind::Unit)));
    }
    parse_attrs_and_body(parser, state, &arguments)
}

fn print_function(printer: &mut Printer<'_>, op: Op) -> Printed {
    let [inputs, results] = function_type(printer, op)?;
    let parts = body_arguments(printer, op).and_then(|arguments| arguments.split_at_checked(inputs.len()));
    let (arguments, memories) = parts.ok_or(Unprintable)?;
    printer.own_symbol(op)?;
    print_signature(printer, op, Some(arguments), (inputs, false, results))?;
    print_memories(printer, op, memories)?;
    let mut named = vec!["sym_name", "function_type", WORKGROUP];
    named.extend(shown_dicts(printer, op, [inputs.len(), results.len()]));
    if printer.module().attr_named(op, KERNEL).is_some_and(|mark| *printer.context().attr_kind(mark) == AttrKind::Unit)
    {
        printer.put(" kernel");
        named.push(KERNEL);
    }
    printer.attrs_but(op, " attributes ", &named);
    print_body(printer, op);
    Ok(())
}

/// The groups of operands of a launch, each operand with its type.
type Groups<const N: usize> = [Vec<(Operand, Type)>; N];

/// `async [%a, %b]`
fn parse_async(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Vec<(Operand, Type)>> {
    let kind = TypeKind::Opaque { dialect: parser.context_mut().name("gpu"), data: "async.token".into() };
    let token = parser.context_mut().intern_type(kind);
    state.result_types.extend(parser.eat_keyword("async").then_some(token));
    if parser.peek() == b'[' { parser.list(b"[]", |parser| Ok((parser.operand()?, token))) } else { Ok(Vec::new()) }
}

fn print_async(printer: &mut Printer<'_>, op: Op, dependencies: &[Value]) {
    printer.put_if(printer.module().result_count(op) > 0, &[" async"]);
    if !dependencies.is_empty() {
        printer.values_between(" [", dependencies, "]");
    }
}

fn parse_shared_memory(parser: &mut Parser<'_>) -> Parsed<Vec<(Operand, Type)>> {
    let size = parser.eat_keyword(SHARED_MEMORY).then(|| parser.operand()).transpose()?;
    Ok(Vec::from_iter(size.map(|size| (size, parser.context_mut().int_type(32)))))
}

fn print_shared_memory(printer: &mut Printer<'_>, size: &[Value]) {
    printer.put_if(!size.is_empty(), &[" ", SHARED_MEMORY, " "]);
    printer.values(size.iter().copied());
}

fn add_groups(parser: &mut Parser<'_>, state: &mut OpState, groups: &[Vec<(Operand, Type)>]) -> Parsed {
    parser.set_segments(state, &Vec::from_iter(groups.iter().map(Vec::len)));
    groups.iter().flatten().try_for_each(|&(operand, ty)| parser.add_operand(state, operand, ty))
}

/// Whether the keyword of a level has been taken. Only clusters may be left out.
fn eat_level(parser: &mut Parser<'_>, keyword: &str) -> Parsed<bool> {
    if keyword == LEVELS[0].0 { Ok(parser.eat_keyword(keyword)) } else { parser.expect_keyword(keyword).map(|()| true) }
}

fn three<T>(parser: &Parser<'_>, start: usize, items: Vec<T>) -> Parsed<[T; 3]> {
    items.try_into().map_err(|_| parser.error_from(start, "expected three dimensions: x, y and z"))
}

/// Each level that the op has, with its three sizes.
fn levels(groups: &[Vec<Value>]) -> impl Iterator<Item = Printed<(&str, Vec<Value>, [usize; 2])>> {
    let all = LEVELS.into_iter().map(|(keyword, first, starts)| (keyword, groups[first..first + 3].concat(), starts));
    all.filter(|level| !level.1.is_empty()).map(|level| require(level.1.len() == 3).map(|()| level))
}

fn parse_launch(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let arguments = parse_launch_head(parser, state)?;
    state.regions.push(parser.region(&arguments)?);
    parser.optional_attr_dict(&mut state.attributes)
}

fn parse_launch_head(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Vec<Argument>> {
    let (index, mut groups, mut placed) = (parser.index_type(), Groups::<11>::default(), Vec::new());
    groups[0] = parse_async(parser, state)?;
    for (keyword, first, [identifiers, sizes]) in LEVELS {
        if eat_level(parser, keyword)? {
            let (start, counters) = (parser.position(), parse_counters(parser, index)?);
            placed.extend((identifiers..).zip(three(parser, start, counters)?));
            parser.expect_keyword("in")?;
            let assignments = parse_assignments(parser)?;
            for (axis, (name, size)) in three(parser, start, assignments)?.into_iter().enumerate() {
                placed.push((sizes + axis, Argument::new(name, index)));
                groups[first + axis].push((size, index));
            }
        }
    }
    groups[10] = parse_shared_memory(parser)?;
    add_groups(parser, state, &groups)?;
    for name in ["module", "function"] {
        parser.clause(name, |parser| parser.attr().map(|symbol| parser.set(state, name, symbol)))?;
    }
    placed.sort_by_key(|entry| entry.0);
    let mut arguments = placed.into_iter().map(|entry| entry.1).collect();
    parse_memories(parser, state, &mut arguments).map(|()| arguments)
}

fn print_launch(printer: &mut Printer<'_>, op: Op) -> Printed {
    let groups: [_; 11] = printer.operand_groups(op)?;
    let parts = body_arguments(printer, op).and_then(|all| all.split_at_checked(6 * levels(&groups).count()));
    let (arguments, memories) = parts.filter(|parts| printer.are_indices(parts.0)).ok_or(Unprintable)?;
    print_async(printer, op, &groups[0]);
    for level in levels(&groups) {
        let (keyword, operands, [identifiers, sizes]) = level?;
        printer.put(" ");
        print_list(printer, keyword, &arguments[identifiers..][..3]);
        print_assignments(printer, " in (", &arguments[sizes..][..3], &operands);
    }
    print_shared_memory(printer, &groups[10]);
    for name in ["module", "function"] {
        if let Some(symbol) = printer.property(op, name) {
            printer.put_all(&[" ", name, "("]);
            printer.attr(symbol);
            printer.put(")");
        }
    }
    print_memories(printer, op, memories)?;
    print_body(printer, op);
    printer.attrs_but(op, " ", &["module", "function", WORKGROUP]);
    Ok(())
}

/// `%a : type`
fn parse_typed(parser: &mut Parser<'_>) -> Parsed<(Operand, Type)> {
    let (operand, [ty]) = (parser.operand()?, parser.colon_types()?);
    Ok((operand, ty))
}

fn parse_call(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let (mut groups, mut sizes) = (Groups::<13>::default(), Vec::new());
    groups[0] = parse_async(parser, state)?;
    if parser.peek() == b'<' {
        groups[12] = parser.list(b"<>", parse_typed)?;
    }
    parser.attr().map(|kernel| parser.set(state, "kernel", kernel))?;
    for (keyword, first, _) in LEVELS {
        if eat_level(parser, keyword)? {
            parser.expect_keyword("in")?;
            let (start, operands) = (parser.position(), parser.list(b"()", Parser::operand)?);
            sizes.extend((first..).zip(three(parser, start, operands)?));
        }
    }
    let ty = if parser.eat(b':') { parser.ty()? } else { parser.index_type() };
    sizes.into_iter().for_each(|(group, size)| groups[group].push((size, ty)));
    groups[10] = parse_shared_memory(parser)?;
    if parser.eat_keyword("args") {
        groups[11] = parser.list(b"()", parse_typed)?;
    }
    add_groups(parser, state, &groups)?;
    parser.optional_attr_dict(&mut state.attributes)
}

fn print_call(printer: &mut Printer<'_>, op: Op) -> Printed {
    let groups: [_; 13] = printer.operand_groups(op)?;
    print_async(printer, op, &groups[0]);
    printer.put_if(!groups[12].is_empty(), &[" <"]);
    printer.typed_values(&groups[12]);
    printer.put(if groups[12].is_empty() { " " } else { "> " });
    printer.attr(printer.property(op, "kernel").ok_or(Unprintable)?);
    for level in levels(&groups) {
        let (keyword, sizes, _) = level?;
        require(sizes.iter().all(|&size| printer.type_of(size) == printer.type_of(groups[1][0])))?;
        printer.put_all(&[" ", keyword]);
        print_list(printer, " in ", &sizes);
    }
    if !printer.are_indices(&groups[1]) {
        printer.colon_types([groups[1][0]]);
    }
    print_shared_memory(printer, &groups[10]);
    printer.put_if(!groups[11].is_empty(), &[" args("]);
    printer.each(&groups[11], |printer, &argument| printer.typed_values(&[argument]));
    printer.put_if(!groups[11].is_empty(), &[")"]);
    printer.other_attrs(op, " ", &["kernel"])
}

/// `(%lane)[32] args(%a : type) -> (type) { ... }`
fn parse_on_lane(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let (index, i64) = (parser.index_type(), parser.context_mut().int_type(64));
    parser.expect(b'(')?;
    parser.operand_of(state, index)?;
    parser.expect(b')')?;
    parser.expect(b'[')?;
    parser.attr_of_type(Some(i64)).map(|size| parser.set(state, "warp_size", size))?;
    parser.expect(b']')?;
    parser.clause("args", |parser| parser.typed_operands(state))?;
    parse_arrow_types(parser, state)?;
    super::regions::parse_body(parser, state, &[], "gpu.yield")?;
    parser.optional_attr_dict(&mut state.attributes)
}

fn print_on_lane(printer: &mut Printer<'_>, op: Op) -> Printed {
    let operands = Vec::from_iter(printer.module().operands(op));
    printer.values_between("(", &operands[..1], ")[");
    let size = printer.property(op, "warp_size").ok_or(Unprintable)?;
    printer.attr_without_type(size);
    printer.put("]");
    printer.typed_clause(" args(", &operands[1..]);
    print_arrow_types(printer, op, true);
    printer.put(" ");
    printer.region(printer.module().regions(op)[0], RegionStyle::WHOLE);
    printer.other_attrs(op, " ", &["warp_size"])
}
