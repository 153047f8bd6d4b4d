//! The ops of `vector` that have no declarative format.

use super::memref::{parse_element, print_element};
use super::regions::{parse_arrow_types, print_arrow_types};
use super::{Form, require};
use crate::dialect::dimensions;
use crate::lex::Parsed;
use crate::text::{OpState, Parser, Printed, Printer, RegionStyle, Unprintable};
use crate::{AffineExpr, Attr, AttrKind, Context, Dim, Location, NewOp, Op, Type, TypeKind, Value};

pub(super) fn find(name: &str) -> Option<Form> {
    Some(match name {
        "contract" => Form::Code(parse_contract, print_contract),
        "mask" => Form::Code(parse_mask, print_mask),
        "outerproduct" => Form::Code(parse_outer_product, print_outer_product),
        "transfer_read" => Form::Code(parse_transfer::<false>, print_transfer::<false>),
        "transfer_write" => Form::Code(parse_transfer::<true>, print_transfer::<true>),
        _ => return None,
    })
}

fn parse_contract(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.iteration_dict(state)?;
    parser.operands(&mut state.unresolved)?;
    parser.optional_attr_dict(&mut state.attributes)?;
    let [left, right] = parser.colon_types()?;
    parser.expect_keyword("into")?;
    state.result_types.push(parser.ty()?);
    parser.resolve_all(&state.unresolved, &[left, right, state.result_types[0]], &mut state.operands)
}

fn print_contract(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, operands) = (printer.module(), Vec::from_iter(printer.module().operands(op)));
    require(module.results(op).all(|result| module.value_type(result) == module.value_type(operands[2])))?;
    printer.iteration_dict(op)?;
    printer.values_between(" ", &operands, "");
    printer.other_attrs(op, " ", &["indexing_maps", "iterator_types", "kind"])?;
    printer.colon_types([operands[0], operands[1]]);
    printer.put(" into ");
    printer.value_types(module.results(op));
    Ok(())
}

fn parse_mask(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let (mask, passed) = (parser.operand()?, parser.further_operand()?);
    state.regions.push(parser.region(&[])?);
    let block = parser.ensure_block(state.regions[0])?;
    parser.check_room(1, 0)?;
    // The masked op's results are yielded, unless the text yields something itself.
    let module = parser.module();
    let (name, last) = (module.context_mut().op_name("vector.yield"), module.last_op(block));
    if last.is_none_or(|last| module.op_name(last) != name) {
        let operands: Vec<Value> = last.into_iter().flat_map(|last| module.results(last)).collect();
        let location = Location::in_source(state.start);
        module.create_op_at_end(&NewOp { operands: &operands, location, ..NewOp::new(name) }, block);
    }
    parser.optional_attr_dict(&mut state.attributes)?;
    let [ty] = parser.colon_types()?;
    parser.add_operand(state, mask, ty)?;
    parse_arrow_types(parser, state)?;
    match (passed, state.result_types.first()) {
        (Some(passed), Some(&ty)) => parser.add_operand(state, passed, ty),
        (Some(_), None) => Err(parser.expected("`->` and the type of the second operand")),
        (None, _) => Ok(()),
    }
}

fn print_mask(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, operands) = (printer.module(), Vec::from_iter(printer.module().operands(op)));
    let first = module.result(op, 0).map(|result| module.value_type(result));
    require(operands.get(1).is_none_or(|&passed| Some(module.value_type(passed)) == first))?;
    printer.values_between(" ", &operands, " ");
    printer.region(module.regions(op)[0], RegionStyle::WHOLE);
    printer.other_attrs(op, " ", &[])?;
    printer.colon_types([operands[0]]);
    print_arrow_types(printer, op, false);
    Ok(())
}

fn outer_product(context: &Context, left: Type, right: Type) -> Option<TypeKind> {
    let TypeKind::Vector { shape, element } = context.type_kind(left) else { return None };
    let columns = match context.type_kind(right) {
        TypeKind::Vector { shape, .. } => Some(*shape.first()?),
        _ => None,
    };
    Some(TypeKind::Vector { shape: [*shape.first()?].into_iter().chain(columns).collect(), element: *element })
}

fn parse_outer_product(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.operands(&mut state.unresolved)?;
    parser.optional_attr_dict(&mut state.attributes)?;
    let (start, [left, right]) = (parser.position(), parser.colon_types()?);
    let product = outer_product(parser.context(), left, right);
    let product = product.ok_or_else(|| parser.error_from(start, "expected a vector, and a vector or a scalar"))?;
    state.result_types.push(parser.context_mut().intern_type(product));
    let types = &[left, right, state.result_types[0]][..state.unresolved.len().clamp(2, 3)];
    parser.resolve_all(&state.unresolved, types, &mut state.operands)
}

fn print_outer_product(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, operands) = (printer.module(), Vec::from_iter(printer.module().operands(op)));
    let product = outer_product(module.context(), module.value_type(operands[0]), module.value_type(operands[1]));
    require(
        module.results(op).chain(operands.get(2).copied()).all(|sum| Some(printer.type_of(sum)) == product.as_ref()),
    )?;
    printer.values_between(" ", &operands, "");
    printer.other_attrs(op, " ", &[])?;
    printer.colon_types([operands[0], operands[1]]);
    Ok(())
}

/// The map of a transfer that is given none: the vector runs along the last dimensions of the source.
fn minor_identity(context: &Context, source: Type, vector: Type) -> Option<AttrKind> {
    let rank = |ty| dimensions(context.type_kind(ty)).map(|shape| shape.len() as u32);
    let (all, inner) = (rank(source)?, rank(context.element_type(source)).unwrap_or(0));
    Some(AttrKind::projection(all, all.checked_sub(rank(vector)?.checked_sub(inner)?)?..all))
}

/// The shape of a transfer's mask: the vector's sizes in the order of the source's dimensions, without those that are
/// broadcast.
fn mask_shape(context: &Context, map: Attr, vector: Type) -> Option<Box<[Dim]>> {
    let (results, shape) = (context.affine_map(map)?.results, dimensions(context.type_kind(vector))?);
    let placed =
        |(result, &size)| if let AffineExpr::Dimension(position) = result { Some((position, size)) } else { None };
    let mut sizes: Vec<(u32, Dim)> = results.into_iter().zip(shape).filter_map(placed).collect();
    sizes.sort_by_key(|size| size.0);
    Some(if sizes.is_empty() { [Dim::Fixed(1)].into() } else { sizes.into_iter().map(|size| size.1).collect() })
}

fn result_count(context: &Context, map: Attr) -> usize {
    if let AttrKind::AffineMap { results, .. } = *context.attr_kind(map) { results as usize } else { 0 }
}

fn parse_transfer<const IS_WRITE: bool>(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let stored =
        IS_WRITE.then(|| parser.operand().and_then(|value| parser.expect(b',').map(|()| value))).transpose()?;
    let (base, indices) = parse_element(parser)?;
    let padding = (!IS_WRITE).then(|| parser.expect(b',').and_then(|()| parser.operand())).transpose()?;
    let mask = parser.further_operand()?;
    parser.optional_attr_dict(&mut state.attributes)?;
    let (start, [first, second]) = (parser.position(), parser.colon_types()?);
    let (source, vector) = if IS_WRITE { (second, first) } else { (first, second) };
    let unfit = |parser: &Parser<'_>| parser.error_from(start, "these types need a `permutation_map` that fits them");
    if parser.given(state, "permutation_map").is_none() {
        let map = minor_identity(parser.context(), source, vector).ok_or_else(|| unfit(parser))?;
        parser.set_kind(state, "permutation_map", map);
    }
    let (map, i1) =
        (parser.given(state, "permutation_map").ok_or_else(|| unfit(parser))?, parser.context_mut().int_type(1));
    if parser.given(state, "in_bounds").is_none() {
        let unknown = vec![parser.context_mut().int_attr(i1, 0); result_count(parser.context(), map)];
        parser.set_kind(state, "in_bounds", AttrKind::Array(unknown.into()));
    }
    stored.map_or(Ok(()), |stored| parser.add_operand(state, stored, vector))?;
    parser.add_operand(state, base, source)?;
    parser.add_indices(state, &indices)?;
    padding.map_or(Ok(()), |padding| parser.add_operand(state, padding, parser.context().element_type(source)))?;
    if let Some(mask) = mask {
        let shape = mask_shape(parser.context(), map, vector).ok_or_else(|| unfit(parser))?;
        let ty = parser.context_mut().intern_type(TypeKind::Vector { shape, element: i1 });
        parser.add_operand(state, mask, ty)?;
    }
    let (indices, masks) = (indices.len(), usize::from(mask.is_some()));
    parser.set_segments(state, &if IS_WRITE { [1, 1, indices, masks] } else { [1, indices, 1, masks] });
    let is_tensor = matches!(parser.context().type_kind(source), TypeKind::Tensor { .. });
    state.result_types.extend(if IS_WRITE { is_tensor.then_some(source) } else { Some(vector) });
    Ok(())
}

fn print_transfer<const IS_WRITE: bool>(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, context, [first, second, third, mask]) =
        (printer.module(), printer.context(), printer.operand_groups(op)?);
    let (base, indices) = if IS_WRITE { (second[0], &third) } else { (first[0], &second) };
    let vector = if IS_WRITE { first[0] } else { module.result(op, 0).ok_or(Unprintable)? };
    let (map, bounds) = (printer.property(op, "permutation_map").ok_or(Unprintable)?, printer.items(op, "in_bounds")?);
    let shape = |_| mask_shape(context, map, module.value_type(vector));
    require(mask.iter().all(|&mask| dimensions(printer.type_of(mask)) == shape(mask).as_deref()))?;
    require(!IS_WRITE || matches!(printer.type_of(base), TypeKind::Tensor { .. }) == (module.result_count(op) == 1))?;
    if IS_WRITE {
        printer.values_between(" ", &first, ",");
    }
    print_element(printer, base, indices);
    for &operand in third.iter().filter(|_| !IS_WRITE).chain(&mask) {
        printer.values_between(", ", &[operand], "");
    }
    let is_minor = minor_identity(context, module.value_type(base), module.value_type(vector)).as_ref()
        == Some(context.attr_kind(map));
    let is_unknown =
        bounds.len() == result_count(context, map) && bounds.iter().all(|&bound| context.int_value(bound) == Some(0));
    printer.other_attrs(
        op,
        " ",
        &[if is_minor { "permutation_map" } else { "" }, if is_unknown { "in_bounds" } else { "" }],
    )?;
    printer.colon_types(if IS_WRITE { [vector, base] } else { [base, vector] });
    Ok(())
}
