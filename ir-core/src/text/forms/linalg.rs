//! The structured ops of `linalg`.
//!
//! A named op is written without its body, so it has its custom form only while the body is the one that it implies.

use super::regions::{parse_arrow_types, print_arrow_types};
use super::{Form, require};
use crate::dialect::{Body, default_maps};
use crate::lex::Parsed;
use crate::text::{Argument, OpState, Parser, Printed, Printer, RegionStyle, Unprintable};
use crate::{AttrKind, Block, Dict, Location, NewOp, Op, OpName, Type, TypeKind, Value};

const MAPS: &str = "indexing_maps";
/// MLIR keeps here the maps that it has worked out for an op, and works them out again if they are missing.
const CACHED_MAPS: &str = "linalg.memoized_indexing_maps";

/// Any op that has a format has none of these forms.
pub(super) fn find(name: &str) -> Option<Form> {
    Some(match name {
        "index" | "pack" | "softmax" | "unpack" | "yield" => return None,
        _ if name.starts_with("winograd_") => return None,
        "generic" => Form::Code(parse_generic, print_generic),
        "broadcast" | "map" | "reduce" | "transpose" => Form::Code(parse_plain, print_plain),
        _ => Form::Code(parse_named, print_named),
    })
}

/// Reads `ins(%a : type) outs(%b : type)`, and returns the sizes of the two groups.
fn parse_operands(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<[usize; 2]> {
    if parser.eat(b'<') {
        parser.attr_dict(&mut state.properties)?;
        parser.expect(b'>')?;
    }
    parser.optional_attr_dict(&mut state.attributes)?;
    let mut group =
        |keyword| parser.clause(keyword, |parser| parser.typed_operands(state)).map(Option::unwrap_or_default);
    Ok([group("ins")?, group("outs")?])
}

fn print_operands(printer: &mut Printer<'_>, [inputs, outputs]: [&[Value]; 2]) {
    printer.typed_clause(" ins(", inputs);
    printer.typed_clause(" outs(", outputs);
}

fn parse_generic(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.iteration_dict(state)?;
    let sizes = parse_operands(parser, state)?;
    parser.set_segments(state, &sizes);
    if parser.eat_keyword("attrs") {
        parser.expect(b'=')?;
        parser.attr_dict(&mut state.attributes)?;
    }
    state.regions.push(parser.region(&[])?);
    parse_arrow_types(parser, state)
}

fn print_generic(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, [inputs, outputs]) = (printer.module(), printer.operand_groups(op)?);
    // With no operands, the region would be read as a dictionary.
    require(module.operand_count(op) > 0)?;
    printer.iteration_dict(op)?;
    print_operands(printer, [&inputs, &outputs]);
    if module.attributes(op) != Dict::EMPTY {
        printer.put(" attrs = ");
        printer.dict(module.attributes(op));
    }
    printer.put(" ");
    printer.region(module.regions(op)[0], RegionStyle::WHOLE);
    print_arrow_types(printer, op, false);
    Ok(())
}

/// Gives the op a region with one empty block, which has room for a body.
fn add_block(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Block> {
    state.regions.push(parser.empty_region()?);
    parser.check_room(Body::MOST_PARTS, Body::MOST_PARTS + state.operands.len())?;
    parser.ensure_block(state.regions[0])
}

fn add_implied_body(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let block = add_block(parser, state)?;
    let attrs = ["cast", "kind"].map(|name| (name, parser.given(state, name)));
    let attr = |name: &str| attrs.iter().find(|entry| entry.0 == name)?.1;
    let body = Body::plan(parser.module(), state.name, state.operands.iter().copied(), attr).map_err(|fault| {
        parser.error_from(state.start, format!("`{}` {fault}", parser.context().op_name_text(state.name)))
    })?;
    body.build(parser.module(), block, Location::in_source(state.start));
    Ok(())
}

fn has_implied_body(printer: &Printer<'_>, op: Op) -> bool {
    let module = printer.module();
    let body = Body::plan(module, module.op_name(op), module.operands(op), |name| printer.property(op, name));
    body.is_ok_and(|body| body.is(module, module.regions(op)[0]))
}

fn parse_named(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    for name in ["kind", MAPS] {
        if parser.eat_keyword(name) {
            parser.expect(b'=')?;
            let value = parser.attr()?;
            parser.set(state, name, value);
        }
    }
    let sizes = parse_operands(parser, state)?;
    parser.optional_attr_dict(&mut state.attributes)?;
    if parser.given(state, super::SEGMENT_SIZES).is_none() {
        parser.set_segments(state, &sizes);
    }
    if parser.given(state, MAPS).is_none()
        && let Some(maps) = default_maps(parser.module(), state.name, &state.operands)
    {
        let maps = parser.context_mut().array_of(maps);
        parser.set(state, MAPS, maps);
    }
    parse_arrow_types(parser, state)?;
    add_implied_body(parser, state)
}

fn print_named(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, context, [inputs, outputs]) = (printer.module(), printer.context(), printer.operand_groups(op)?);
    require(has_implied_body(printer, op))?;
    if let Some(kind) = printer.property(op, "kind") {
        printer.put(" kind=");
        printer.attr(kind);
    }
    let defaults = default_maps(module, module.op_name(op), &Vec::from_iter(module.operands(op)));
    match (printer.items(op, MAPS), defaults) {
        (Ok(maps), Some(defaults)) if maps.iter().map(|&map| context.attr_kind(map)).eq(&defaults) => {}
        (Ok(maps), _) => {
            printer.put(" indexing_maps = [");
            printer.each(maps.iter().copied(), Printer::attr);
            printer.put("]");
        }
        (Err(Unprintable), defaults) => require(defaults.is_none())?,
    }
    printer.attrs_but(op, " ", &["kind", MAPS, CACHED_MAPS]);
    print_operands(printer, [&inputs, &outputs]);
    print_arrow_types(printer, op, false);
    Ok(())
}

/// Which of the four ops that have no segment sizes it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Plain {
    Map,
    Reduce,
    /// An op with an implied body, and the name of its list of dimensions.
    Moving(&'static str),
}

impl Plain {
    fn of(name: &str) -> Self {
        match name {
            "linalg.map" => Self::Map,
            "linalg.reduce" => Self::Reduce,
            "linalg.transpose" => Self::Moving("permutation"),
            _ => Self::Moving("dimensions"),
        }
    }

    fn list(self) -> Option<&'static str> {
        match self {
            Self::Map => None,
            Self::Reduce => Some("dimensions"),
            Self::Moving(name) => Some(name),
        }
    }
}

fn parse_plain(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let Some(arguments) = parse_plain_head(parser, state)? else { return Ok(()) };
    parser.region(&arguments).map(|region| state.regions.push(region))
}

/// Reads all but a region that is written out, and returns the arguments of that if there is one.
fn parse_plain_head(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Option<Vec<Argument>>> {
    let kind = Plain::of(parser.context().op_name_text(state.name));
    let payload =
        if !matches!(kind, Plain::Moving(_)) && parser.eat(b'{') { Some(parse_payload(parser)?) } else { None };
    let [inputs, _] = parse_operands(parser, state)?;
    for &output in &state.operands[inputs..] {
        let ty = parser.module().value_type(output);
        state.result_types.extend(matches!(parser.context().type_kind(ty), TypeKind::Tensor { .. }).then_some(ty));
    }
    if let Some(name) = kind.list() {
        parser.expect_keyword(name)?;
        parser.expect(b'=')?;
        let list = parser.list(b"[]", |parser| parser.integer().map(i64::cast_unsigned))?;
        parser.set_array(state, name, 64, list);
    }
    parser.optional_attr_dict(&mut state.attributes)?;
    match (kind, payload) {
        (Plain::Moving(_), _) => add_implied_body(parser, state).map(|()| None),
        (_, Some(payload)) => add_payload(parser, state, payload, kind).map(|()| None),
        (_, None) => parser.list(b"()", Parser::argument).map(Some),
    }
}

/// What follows the `{` of `{ arith.addf {attributes} }`, which stands for a body of that one op.
fn parse_payload(parser: &mut Parser<'_>) -> Parsed<(OpName, Dict)> {
    let name = parser.keyword("an op's name")?;
    let attrs = if parser.peek() == b'{' { parser.dict()? } else { Dict::EMPTY };
    parser.expect(b'}').map(|()| (parser.context_mut().op_name(name), attrs))
}

fn add_payload(parser: &mut Parser<'_>, state: &mut OpState, (name, attrs): (OpName, Dict), kind: Plain) -> Parsed {
    let (block, location) = (add_block(parser, state)?, Location::in_source(state.start));
    let module = parser.module();
    let types: Vec<Type> = state.operands.iter().map(|&operand| Body::argument_type(module, operand)).collect();
    let mut operands: Vec<Value> = types.iter().map(|&ty| module.append_argument(block, ty, location)).collect();
    // A reduction combines its output with its inputs, and a map does not read it.
    let output = operands.pop();
    operands.splice(..0, output.filter(|_| kind == Plain::Reduce));
    let (properties, attributes) = module.context_mut().settle_attrs(name, Dict::EMPTY, attrs);
    let result_types = &types[types.len().saturating_sub(1)..];
    let new = NewOp { operands: &operands, result_types, properties, attributes, location, ..NewOp::new(name) };
    let (payload, name) = (module.create_op_at_end(&new, block), module.context_mut().op_name("linalg.yield"));
    let operands = Vec::from_iter(module.results(payload));
    module.create_op_at_end(&NewOp { operands: &operands, location, ..NewOp::new(name) }, block);
    Ok(())
}

fn print_plain(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, operands) = (printer.module(), Vec::from_iter(printer.module().operands(op)));
    let kind = Plain::of(module.op_name_text(op));
    let (inputs, outputs) =
        operands.split_at(if kind == Plain::Reduce { operands.len() / 2 } else { operands.len() - 1 });
    let tensors =
        outputs.iter().map(|&output| printer.type_of(output)).filter(|ty| matches!(ty, TypeKind::Tensor { .. }));
    require(!outputs.is_empty() && tensors.eq(module.results(op).map(|result| printer.type_of(result))))?;
    print_operands(printer, [inputs, outputs]);
    if let Some(name) = kind.list() {
        let list = printer.array_property(op, name)?;
        printer.put_all(&[" ", name, " = ["]);
        printer.each(list, |printer, number| printer.integer(number));
        printer.put("]");
    }
    printer.other_attrs(op, " ", kind.list().as_slice())?;
    if matches!(kind, Plain::Moving(_)) {
        return require(has_implied_body(printer, op));
    }
    let body = module.regions(op)[0];
    printer.put(" (");
    printer.arguments(module.arguments(module.blocks(body)[0]));
    printer.put(") ");
    printer.region(body, RegionStyle::BODY);
    Ok(())
}

impl Parser<'_> {
    /// Reads the dictionary that `linalg.generic` and `vector.contract` start with, or an alias of it. Its
    /// `iterator_types` may be strings.
    pub(super) fn iteration_dict(&mut self, state: &mut OpState) -> Parsed {
        let start = self.position();
        let dict = match self.peek() {
            b'{' => self.cached_dict(&mut state.attributes)?,
            _ => match self.attr().map(|attr| self.context().attr_kind(attr))? {
                AttrKind::Dictionary(dict) => Some(*dict),
                _ => {
                    return Err(
                        self.error_from(start, "expected a dictionary with `indexing_maps` and `iterator_types`")
                    );
                }
            },
        };
        state.attributes.extend(dict.iter().flat_map(|&dict| self.context().dict_entries(dict)));
        let name = self.context_mut().name("iterator_types");
        let Some(position) = state.attributes.iter().position(|entry| entry.0 == name) else { return Ok(()) };
        let AttrKind::Array(mut items) = self.context().attr_kind(state.attributes[position].1).clone() else {
            return Ok(());
        };
        for case in ["parallel", "reduction"] {
            let is_it = |parser: &Self, item| parser.context().string_value(item) == Some(case);
            if items.iter().any(|&item| is_it(self, item))
                && let Some(value) = self.case_attr(state, "iterator_types", case)
            {
                items.iter_mut().filter(|item| is_it(self, **item)).for_each(|item| *item = value);
            }
        }
        state.attributes[position].1 = self.context_mut().intern_attr(AttrKind::Array(items));
        Ok(())
    }
}

impl Printer<'_> {
    /// Writes a blank and all of the op's properties, as [`Parser::iteration_dict`] reads them.
    pub(super) fn iteration_dict(&mut self, op: Op) -> Printed {
        let context = self.context();
        let entries = context
            .dict_entries(self.module().properties(op))
            .iter()
            .map(|&(name, value)| (context.name_text(name), value));
        for (position, (name, value)) in entries.filter(|entry| entry.0 != super::SEGMENT_SIZES).enumerate() {
            self.put_all(&[if position == 0 { " {" } else { ", " }, name, " = "]);
            if name == "iterator_types" {
                self.put("[");
                self.quoted_cases(op, name, self.items(op, name)?)?;
                self.put("]");
            } else {
                self.attr(value);
            }
        }
        self.put("}");
        Ok(())
    }
}
