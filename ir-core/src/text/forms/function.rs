//! `func.func` and `pdl_interp.func`.

use smallvec::SmallVec;

use super::require;
use crate::text::{Argument, OpState, Parsed, Parser, Printed, Printer, RegionStyle, Unprintable};
use crate::{AttrKind, Dict, Op, TypeKind};

/// One item for each argument or result.
type List<T> = SmallVec<[T; 16]>;

const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

pub(super) fn parse(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let arguments = parse_head(parser, state)?;
    parser.optional_attr_dict_with_keyword(&mut state.attributes)?;
    if parser.peek() != b'{' || parser.at_mark("{-#") {
        return parser.empty_region().map(|region| state.regions.push(region));
    }
    let (start, body) = (parser.position(), parser.region(&arguments)?);
    state.regions.push(body);
    if parser.module().blocks(body).is_empty() {
        return Err(parser
            .error_from(start, "a function's body cannot be empty")
            .with_help("a declaration has no braces"));
    }
    Ok(())
}

/// From the visibility to the results. Returns the arguments, if they have names.
fn parse_head(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Vec<Argument>> {
    if let Some(visibility) = VISIBILITIES.into_iter().find(|keyword| parser.eat_keyword(keyword)) {
        let visibility = parser.context_mut().string_attr(visibility);
        // `pdl_interp.func` has no such property, and keeps it as a discardable attribute.
        state.attributes.push((parser.context_mut().name("sym_visibility"), visibility));
    }
    let name = parser.symbol_name_attr()?;
    parser.set(state, "sym_name", name);
    let (mut arguments, mut inputs, mut results, mut dicts) =
        (Vec::with_capacity(16), List::new(), List::new(), List::new());
    let optional_dict = |parser: &mut Parser<'_>| if parser.peek() == b'{' { parser.dict() } else { Ok(Dict::EMPTY) };
    parser.delimited(b"()", |parser| {
        let is_named = if inputs.is_empty() { parser.at_operand() } else { !arguments.is_empty() };
        let name =
            is_named.then(|| parser.value_name().and_then(|name| parser.expect(b':').map(|()| name))).transpose()?;
        let ty = parser.ty()?;
        inputs.push(ty);
        dicts.push(optional_dict(parser)?);
        let Some(name) = name else { return parser.skip_location() };
        let mut argument = Argument::new(name, ty);
        parser.argument_location(&mut argument).map(|()| arguments.push(argument))
    })?;
    set_dicts(parser, state, "arg_attrs", &mut dicts);
    if parser.eat_mark("->") {
        if parser.peek() == b'(' {
            parser.delimited(b"()", |parser| {
                results.push(parser.ty()?);
                optional_dict(parser).map(|dict| dicts.push(dict))
            })?;
        } else {
            results.push(parser.ty()?);
        }
    }
    set_dicts(parser, state, "res_attrs", &mut dicts);
    let ty =
        parser.context_mut().intern_type(TypeKind::Function { inputs: inputs[..].into(), results: results[..].into() });
    parser.set_kind(state, "function_type", AttrKind::Type(ty));
    Ok(arguments)
}

/// Makes `dicts` the attribute `name` unless all are empty, and clears the list.
fn set_dicts(parser: &mut Parser<'_>, state: &mut OpState, name: &str, dicts: &mut List<Dict>) {
    if dicts.iter().any(|&dict| dict != Dict::EMPTY) {
        let items = dicts.iter().map(|&dict| parser.context_mut().intern_attr(AttrKind::Dictionary(dict))).collect();
        parser.set_kind(state, name, AttrKind::Array(items));
    }
    dicts.clear();
}

/// The dictionaries in the attribute `name`, if the signature can hold them.
fn inline_dicts(printer: &Printer<'_>, op: Op, name: &str, count: usize) -> Option<Vec<Dict>> {
    let AttrKind::Array(items) = printer.property_kind(op, name)? else { return None };
    let dict =
        |&item| if let AttrKind::Dictionary(dict) = printer.context().attr_kind(item) { Some(*dict) } else { None };
    let dicts: Vec<Dict> = items.iter().map(dict).collect::<Option<_>>()?;
    (dicts.len() == count && dicts.iter().any(|&dict| dict != Dict::EMPTY)).then_some(dicts)
}

fn print_dict(printer: &mut Printer<'_>, dicts: Option<&[Dict]>, position: usize) {
    if let Some(dict) = dicts.map(|dicts| dicts[position]).filter(|&dict| dict != Dict::EMPTY) {
        printer.put(" ");
        printer.dict(dict);
    }
}

pub(super) fn print(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (module, body) = (printer.module(), printer.module().regions(op)[0]);
    let Some(&AttrKind::Type(ty)) = printer.property_kind(op, "function_type") else { return Err(Unprintable) };
    let TypeKind::Function { inputs, results } = module.context().type_kind(ty) else { return Err(Unprintable) };
    let arguments = module.blocks(body).first().map(|&entry| module.arguments(entry));
    require(
        arguments.is_none_or(|values| values.iter().map(|&value| module.value_type(value)).eq(inputs.iter().copied())),
    )?;
    let mut named = vec!["sym_name", "function_type"];

    let visibility = printer.property(op, "sym_visibility").and_then(|attr| printer.plain_string(attr).ok());
    if let Some(visibility) = visibility.filter(|visibility| VISIBILITIES.contains(visibility)) {
        printer.put(" ");
        printer.put(visibility);
        named.push("sym_visibility");
    }
    let name = printer.plain_string(printer.property(op, "sym_name").ok_or(Unprintable)?)?;
    printer.put(" ");
    printer.symbol_name(name);

    let dicts = inline_dicts(printer, op, "arg_attrs", inputs.len());
    named.extend(dicts.is_some().then_some("arg_attrs"));
    printer.put("(");
    printer.each(0..inputs.len(), |printer, position| {
        let argument = arguments.map(|arguments| arguments[position]);
        match argument {
            Some(argument) => printer.argument(argument),
            None => printer.ty(inputs[position]),
        }
        print_dict(printer, dicts.as_deref(), position);
        if let Some(argument) = argument {
            printer.argument_location(argument);
        }
    });
    printer.put(")");

    if let Some(dicts) = inline_dicts(printer, op, "res_attrs", results.len()) {
        named.push("res_attrs");
        printer.put(" -> (");
        printer.each(0..results.len(), |printer, position| {
            printer.ty(results[position]);
            print_dict(printer, Some(&dicts), position);
        });
        printer.put(")");
    } else if !results.is_empty() {
        printer.put(" -> ");
        printer.result_types(results.iter().copied());
    }
    printer.other_attrs(op, " attributes ", &named)?;
    if arguments.is_some() {
        printer.put(" ");
        printer.region(body, RegionStyle { empty_block: inputs.is_empty(), ..RegionStyle::BODY });
    }
    Ok(())
}
