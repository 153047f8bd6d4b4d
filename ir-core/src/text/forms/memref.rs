//! The ops of `memref` that have no declarative format.

use super::regions::{parse_arrow_types, parse_body, print_arrow_types, print_body};
use super::{Form, require};
use crate::dialect::dimensions;
use crate::lex::Parsed;
use crate::text::{OpState, Operand, Parser, Printed, Printer, Unprintable, affine};
use crate::{AttrKind, Dict, Op, TypeKind, Value};

const SCOPE_RETURN: &str = "memref.alloca_scope.return";
/// The two choices of a prefetch: the attribute, and the keywords for `false` and `true`.
const CHOICES: [(&str, [&str; 2]); 2] = [("isWrite", ["read", "write"]), ("isDataCache", ["instr", "data"])];

pub(super) fn find(name: &str) -> Option<Form> {
    Some(match name {
        "alloca_scope" => Form::Code(parse_scope, print_scope),
        "dma_start" => Form::Code(parse_dma, print_dma),
        "global" => Form::Code(parse_global, print_global),
        "prefetch" => Form::Code(parse_prefetch, print_prefetch),
        "transpose" => Form::Code(parse_transpose, print_transpose),
        _ => return None,
    })
}

fn parse_scope(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parse_arrow_types(parser, state)?;
    parse_body(parser, state, &[], SCOPE_RETURN)?;
    parser.optional_attr_dict(&mut state.attributes)
}

fn print_scope(printer: &mut Printer<'_>, op: Op) -> Printed {
    print_arrow_types(printer, op, true);
    print_body(printer, printer.module().regions(op)[0], SCOPE_RETURN);
    printer.other_attrs(op, " ", &[])
}

/// `%buffer[%i, %j]`
pub(super) fn parse_element(parser: &mut Parser<'_>) -> Parsed<(Operand, Vec<Operand>)> {
    Ok((parser.operand()?, parser.list(b"[]", Parser::operand)?))
}

/// Writes a blank and `%buffer[%i, %j]`.
pub(super) fn print_element(printer: &mut Printer<'_>, buffer: Value, indices: &[Value]) {
    printer.values_between(" ", &[buffer], "");
    printer.values_between("[", indices, "]");
}

fn parse_dma(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let mut buffers = Vec::new();
    // The number of elements follows the second buffer, and any strides the third.
    for position in 0..3 {
        if position > 0 {
            parser.expect(b',')?;
        }
        let (buffer, mut indices) = parse_element(parser)?;
        for _ in 0..position {
            indices.extend(parser.further_operand()?);
        }
        buffers.push((buffer, indices));
    }
    for ((buffer, indices), ty) in buffers.into_iter().zip(parser.colon_types::<3>()?) {
        parser.add_operand(state, buffer, ty)?;
        parser.add_indices(state, &indices)?;
    }
    Ok(())
}

fn print_dma(printer: &mut Printer<'_>, op: Op) -> Printed {
    let all = Vec::from_iter(printer.module().operands(op));
    let (mut operands, mut buffers) = (&all[..], Vec::new());
    for position in 0..3 {
        let buffer = *operands.split_off_first().ok_or(Unprintable)?;
        let rank = dimensions(printer.type_of(buffer)).ok_or(Unprintable)?.len();
        let further = if position == 2 && operands.len() == rank { 0 } else { position };
        let indices =
            operands.split_off(..rank + further).filter(|indices| printer.are_indices(indices)).ok_or(Unprintable)?;
        printer.put_if(position > 0, &[","]);
        print_element(printer, buffer, &indices[..rank]);
        printer.values_between(if further > 0 { ", " } else { "" }, &indices[rank..], "");
        buffers.push(buffer);
    }
    require(operands.is_empty() && printer.module().attributes(op) == Dict::EMPTY)?;
    printer.colon_types(buffers);
    Ok(())
}

fn parse_global(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    if parser.peek() == b'"' {
        let visibility = parser.plain_string_attr()?;
        parser.set(state, "sym_visibility", visibility);
    }
    parser.flag(state, "constant", "constant");
    parser.own_symbol(state)?;
    let (start, [ty]) = (parser.position(), parser.colon_types()?);
    let TypeKind::MemRef { shape, element, .. } = parser.context().type_kind(ty).clone() else {
        return Err(parser.error_from(start, "expected a memref type"));
    };
    parser.set_kind(state, "type", AttrKind::Type(ty));
    if parser.eat(b'=') {
        let tensor = parser.context_mut().intern_type(TypeKind::Tensor { shape, element, encoding: None });
        let value = match parser.eat_keyword("uninitialized") {
            true => parser.context_mut().intern_attr(AttrKind::Unit),
            false => parser.attr_of_type(Some(tensor))?,
        };
        parser.set(state, "initial_value", value);
    }
    parser.optional_attr_dict(&mut state.attributes)
}

fn print_global(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (context, ty) = (printer.context(), printer.type_property(op, "type")?);
    let TypeKind::MemRef { shape, element, .. } = context.type_kind(ty).clone() else { return Err(Unprintable) };
    if let Some(visibility) = printer.property(op, "sym_visibility") {
        printer.plain_string(visibility)?;
        printer.put(" ");
        printer.attr(visibility);
    }
    printer.flag(op, "constant", "constant");
    printer.own_symbol(op)?;
    printer.put(" : ");
    printer.ty(ty);
    match printer.property(op, "initial_value") {
        Some(value) if *context.attr_kind(value) == AttrKind::Unit => printer.put(" = uninitialized"),
        Some(value) => {
            let tensor = TypeKind::Tensor { shape, element, encoding: None };
            require(context.attr_type(value).is_some_and(|ty| *context.type_kind(ty) == tensor))?;
            printer.put(" = ");
            printer.attr_without_type(value);
        }
        None => {}
    }
    printer.other_attrs(op, " ", &["sym_visibility", "constant", "sym_name", "type", "initial_value"])
}

/// `, read, locality<3>, data`
pub(super) fn parse_prefetch_hints(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let [i1, i32] = [1, 32].map(|width| parser.context_mut().int_type(width));
    for (position, (name, keywords)) in CHOICES.into_iter().enumerate() {
        parser.expect(b',')?;
        let Some(choice) = keywords.iter().position(|keyword| parser.eat_keyword(keyword)) else {
            return Err(parser.expected(&format!("`{}` or `{}`", keywords[0], keywords[1])));
        };
        let choice = parser.context_mut().int_attr(i1, choice as i64);
        parser.set(state, name, choice);
        if position == 0 {
            parser.expect(b',')?;
            parser.expect_keyword("locality")?;
            parser.expect(b'<')?;
            let locality = parser.attr_of_type(Some(i32))?;
            parser.set(state, "localityHint", locality);
            parser.expect(b'>')?;
        }
    }
    Ok(())
}

pub(super) fn print_prefetch_hints(printer: &mut Printer<'_>, op: Op) -> Printed {
    let number =
        |name| printer.property(op, name).and_then(|attr| printer.context().int_value(attr)).ok_or(Unprintable);
    let [access, cache] = CHOICES.map(|(name, keywords)| number(name).map(|choice| keywords[usize::from(choice != 0)]));
    let text = format!(", {}, locality<{}>, {}", access?, number("localityHint")?, cache?);
    printer.put(&text);
    Ok(())
}

fn parse_prefetch(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let (buffer, indices) = parse_element(parser)?;
    parse_prefetch_hints(parser, state)?;
    let [ty] = parser.colon_types()?;
    parser.add_operand(state, buffer, ty)?;
    parser.add_indices(state, &indices)
}

fn print_prefetch(printer: &mut Printer<'_>, op: Op) -> Printed {
    let operands = Vec::from_iter(printer.module().operands(op));
    // MLIR reads no dictionary here.
    require(printer.module().attributes(op) == Dict::EMPTY)?;
    print_element(printer, operands[0], &operands[1..]);
    print_prefetch_hints(printer, op)?;
    printer.colon_types([operands[0]]);
    Ok(())
}

fn parse_transpose(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let source = parser.operand()?;
    let (lexer, depth) = parser.lexer_and_depth();
    let permutation = affine::read_body(lexer, depth, true)?;
    parser.set_kind(state, "permutation", permutation);
    parser.optional_attr_dict(&mut state.attributes)?;
    let [ty] = parser.colon_types()?;
    parser.add_operand(state, source, ty)?;
    parser.expect_keyword("to")?;
    parser.ty().map(|ty| state.result_types.push(ty))
}

fn print_transpose(printer: &mut Printer<'_>, op: Op) -> Printed {
    let Some(AttrKind::AffineMap { text, .. }) = printer.property_kind(op, "permutation") else {
        return Err(Unprintable);
    };
    let module = printer.module();
    printer.values_between(" ", &Vec::from_iter(module.operands(op)), " ");
    printer.put(text);
    printer.other_attrs(op, " ", &["permutation"])?;
    printer.colon_types(module.operands(op));
    printer.put(" to ");
    printer.value_types(module.results(op));
    Ok(())
}
