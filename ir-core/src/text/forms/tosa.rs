//! The ops of `tosa` that have no declarative format.

use super::regions::{
    self, arguments_like, parse_arrow_types, parse_assignments, print_arrow_types, print_assignments,
};
use super::{Form, require};
use crate::lex::Parsed;
use crate::text::{OpState, Parser, Printed, Printer, RegionStyle, Unprintable};
use crate::{AttrKind, Dim, Op, Type, TypeKind};

pub(super) fn find(name: &str) -> Option<Form> {
    Some(match name {
        "apply_scale"
        | "argmax"
        | "cast_from_block_scaled"
        | "cast_to_block_scaled"
        | "clamp"
        | "matmul_t_block_scaled"
        | "max_pool2d"
        | "maximum"
        | "minimum"
        | "reduce_max"
        | "reduce_min"
        | "rescale"
        | "resize" => Form::Code(parse_with_cases, print_with_cases),
        "cond_if" => Form::Code(parse_if, print_if),
        "variable" => Form::Code(parse_variable, print_variable),
        "while_loop" => Form::Code(regions::parse_while, regions::print_while),
        _ => return None,
    })
}

/// The usual form, but an enum in the dictionary is only its case: `{nan_mode = IGNORE}`.
fn parse_with_cases(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.operands(&mut state.unresolved)?;
    if parser.peek() == b'{' {
        parser.delimited(b"{}", |parser| {
            let name = parser.keyword_or_string("an attribute's name")?;
            parser.expect(b'=')?;
            let keyword = parser.peek_keyword();
            let value = match parser.case_attr(state, &name, keyword) {
                Some(case) => parser.expect_keyword(keyword).map(|()| case)?,
                None => parser.attr()?,
            };
            state.attributes.push((parser.context_mut().name(&name), value));
            Ok(())
        })?;
    }
    parser.expect(b':')?;
    parser.signature(&mut state.types, &mut state.result_types)?;
    parser.resolve_all(&state.unresolved, &state.types, &mut state.operands)
}

fn print_with_cases(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, context, entries) = (printer.module(), printer.context(), printer.entries_but(op, &[]));
    require(entries.iter().all(|entry| crate::lex::is_keyword(context.name_text(entry.0))))?;
    printer.values_between(" ", &Vec::from_iter(module.operands(op)), "");
    printer.put_if(!entries.is_empty(), &[" {"]);
    printer.each(&entries, |printer, &(name, value)| {
        printer.put_all(&[context.name_text(name), " = "]);
        match printer.case_name(op, context.name_text(name), value) {
            Ok(case) => printer.put(case),
            Err(Unprintable) => printer.attr(value),
        }
    });
    printer.put(if entries.is_empty() { " : " } else { "} : " });
    let type_of = |value| module.value_type(value);
    printer.signature(module.operands(op).map(type_of), module.results(op).map(type_of));
    Ok(())
}

fn parse_if(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let condition = parser.operand()?;
    // The names before `=` mean nothing, because each region names its own arguments.
    let inputs = if parser.peek() == b'(' { Some(parse_assignments(parser)?) } else { None };
    let [ty] = parser.colon_types()?;
    parser.add_operand(state, condition, ty)?;
    if let Some(inputs) = inputs {
        parser.signature(&mut state.types, &mut state.result_types)?;
        parser.resolve_all(&Vec::from_iter(inputs.iter().map(|pair| pair.1)), &state.types, &mut state.operands)?;
    } else {
        parse_arrow_types(parser, state)?;
    }
    state.regions.push(parser.region(&[])?);
    state.regions.push(if parser.eat_keyword("else") { parser.region(&[])? } else { parser.empty_region()? });
    parser.optional_attr_dict(&mut state.attributes)
}

fn print_if(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, operands) = (printer.module(), Vec::from_iter(printer.module().operands(op)));
    let (arguments, type_of) =
        (arguments_like(module, op, module.operands(op).skip(1))?, |value| module.value_type(value));
    printer.values_between(" ", &operands[..1], "");
    print_assignments(printer, " (", arguments, &operands[1..]);
    printer.colon_types([operands[0]]);
    if arguments.is_empty() {
        print_arrow_types(printer, op, false);
    } else {
        printer.put(" ");
        printer.signature(module.operands(op).skip(1).map(type_of), module.results(op).map(type_of));
    }
    for (before, &region) in [" ", " else "].into_iter().zip(module.regions(op)) {
        printer.put(before);
        printer.region(region, RegionStyle::WHOLE);
    }
    printer.other_attrs(op, " ", &[])
}

/// The sizes in `var_shape`, where -1 is one that is not known.
fn sizes(shape: &[Dim]) -> impl ExactSizeIterator<Item = u64> {
    shape.iter().map(|dim| if let Dim::Fixed(size) = *dim { size } else { u64::MAX })
}

/// `@name = value` or `@name : type`
fn parse_variable(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.own_symbol(state)?;
    parser.optional_attr_dict(&mut state.attributes)?;
    let start = parser.position();
    let ty = if parser.eat(b'=') {
        let value = parser.attr()?;
        parser.set(state, "initial_value", value);
        parser.context().attr_type(value)
    } else {
        parser.colon_types().map(|[ty]: [Type; 1]| Some(ty))?
    };
    let Some(TypeKind::Tensor { shape: Some(shape), element, .. }) =
        ty.map(|ty| parser.context().type_kind(ty).clone())
    else {
        return Err(parser.error_from(start, "a variable needs a tensor type with a rank"));
    };
    parser.set_kind(state, "type", AttrKind::Type(element));
    let index = parser.index_type();
    let shape = parser.context_mut().dense_list(index, sizes(&shape));
    parser.set(state, "var_shape", shape);
    Ok(())
}

fn print_variable(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (context, element) = (printer.context(), printer.type_property(op, "type")?);
    let shape =
        printer.property(op, "var_shape").and_then(|shape| printer.dense_list(shape, "index")).ok_or(Unprintable)?;
    printer.own_symbol(op)?;
    printer.other_attrs(op, " ", &["sym_name", "var_shape", "type", "initial_value"])?;
    if let Some(value) = printer.property(op, "initial_value") {
        let ty = context.attr_type(value).filter(|&ty| context.element_type(ty) == element).ok_or(Unprintable)?;
        require(matches!(context.type_kind(ty), TypeKind::Tensor { shape: Some(own), .. } if sizes(own).eq(shape)))?;
        printer.put(" = ");
        printer.attr(value);
        return Ok(());
    }
    let is_scalar =
        matches!(context.type_kind(element), TypeKind::Integer { .. } | TypeKind::Float(_) | TypeKind::Opaque { .. });
    require(is_scalar && shape.iter().all(|size| size.cast_signed() >= -1))?;
    printer.put(" : tensor<");
    for size in shape {
        printer.put(&if size == u64::MAX { "?x".to_owned() } else { format!("{size}x") });
    }
    printer.ty(element);
    printer.put(">");
    Ok(())
}
