//! `func.func` and `pdl_interp.func`, and the signatures that other dialects' functions and calls share with them.

use smallvec::SmallVec;

use super::require;
use crate::lex::Parsed;
use crate::text::{Argument, OpState, Parser, Printed, Printer, RegionStyle, Unprintable};
use crate::{AttrKind, Dict, Op, Type, TypeKind, Value};

/// One item for each argument or result.
type List<T> = SmallVec<[T; 16]>;

const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

/// `(%a: i1 {attributes}, ...) -> i8`
#[derive(Default)]
pub(super) struct Signature {
    /// Empty if they have no names.
    pub(super) arguments: Vec<Argument>,
    pub(super) inputs: List<Type>,
    pub(super) is_variadic: bool,
    pub(super) results: List<Type>,
}

pub(super) fn parse(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    if let Some(visibility) = VISIBILITIES.into_iter().find(|keyword| parser.eat_keyword(keyword)) {
        let visibility = parser.context_mut().string_attr(visibility);
        // `pdl_interp.func` has no such property, and keeps it as a discardable attribute.
        state.attributes.push((parser.context_mut().name("sym_visibility"), visibility));
    }
    let name = parser.symbol_name_attr()?;
    parser.set(state, "sym_name", name);
    let arguments = parse_function_type(parser, state)?;
    parse_attrs_and_body(parser, state, &arguments)
}

/// Reads a signature that gives the op a builtin `function_type`. Returns the arguments, if they have names.
pub(super) fn parse_function_type(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Vec<Argument>> {
    let Signature { arguments, inputs, results, .. } = parse_signature(parser, state, false)?;
    let ty =
        parser.context_mut().intern_type(TypeKind::Function { inputs: inputs[..].into(), results: results[..].into() });
    parser.set_kind(state, "function_type", AttrKind::Type(ty));
    Ok(arguments)
}

pub(super) fn parse_attrs_and_body(parser: &mut Parser<'_>, state: &mut OpState, arguments: &[Argument]) -> Parsed {
    parser.optional_attr_dict_with_keyword(&mut state.attributes)?;
    if parser.peek() != b'{' || parser.at_mark("{-#") {
        return parser.empty_region().map(|region| state.regions.push(region));
    }
    let (start, body) = (parser.position(), parser.region(arguments)?);
    state.regions.push(body);
    if parser.module().blocks(body).is_empty() {
        return Err(parser
            .error_from(start, "a function's body cannot be empty")
            .with_help("a declaration has no braces"));
    }
    Ok(())
}

/// Reads a signature, whose dictionaries become the op's `arg_attrs` and `res_attrs`.
pub(super) fn parse_signature(
    parser: &mut Parser<'_>,
    state: &mut OpState,
    may_be_variadic: bool,
) -> Parsed<Signature> {
    let (mut signature, mut dicts) = (Signature::default(), List::new());
    let Signature { arguments, inputs, is_variadic, results } = &mut signature;
    let optional_dict = |parser: &mut Parser<'_>| if parser.peek() == b'{' { parser.dict() } else { Ok(Dict::EMPTY) };
    parser.delimited(b"()", |parser| {
        if may_be_variadic && parser.eat_mark("...") {
            *is_variadic = true;
            return if parser.peek() == b')' { Ok(()) } else { Err(parser.expected("`)`")) };
        }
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
    Ok(signature)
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
    let dict =
        |&item| if let AttrKind::Dictionary(dict) = printer.context().attr_kind(item) { Some(*dict) } else { None };
    let dicts: Vec<Dict> = printer.items(op, name).ok()?.iter().map(dict).collect::<Option<_>>()?;
    (dicts.len() == count && dicts.iter().any(|&dict| dict != Dict::EMPTY)).then_some(dicts)
}

/// Those of `arg_attrs` and `res_attrs` that a signature with so many inputs and results shows.
pub(super) fn shown_dicts(printer: &Printer<'_>, op: Op, counts: [usize; 2]) -> impl Iterator<Item = &'static str> {
    let names = ["arg_attrs", "res_attrs"].into_iter().zip(counts);
    names.filter(move |&(name, count)| inline_dicts(printer, op, name, count).is_some()).map(|entry| entry.0)
}

fn print_dict(printer: &mut Printer<'_>, dicts: Option<&[Dict]>, position: usize) {
    if let Some(dict) = dicts.map(|dicts| dicts[position]).filter(|&dict| dict != Dict::EMPTY) {
        printer.put(" ");
        printer.dict(dict);
    }
}

/// The arguments of a function's body, if it has one.
pub(super) fn body_arguments<'a>(printer: &Printer<'a>, op: Op) -> Option<&'a [Value]> {
    let module = printer.module();
    module.blocks(module.regions(op)[0]).first().map(|&entry| module.arguments(entry))
}

/// Writes a signature, with the names of `arguments` if there are any.
pub(super) fn print_signature(
    printer: &mut Printer<'_>,
    op: Op,
    arguments: Option<&[Value]>,
    (inputs, is_variadic, results): (&[Type], bool, &[Type]),
) -> Printed {
    let type_of = |&value: &Value| printer.module().value_type(value);
    require(arguments.is_none_or(|values| values.iter().map(type_of).eq(inputs.iter().copied())))?;
    let dicts = inline_dicts(printer, op, "arg_attrs", inputs.len());
    printer.put("(");
    printer.each(0..inputs.len() + usize::from(is_variadic), |printer, position| {
        let Some(&ty) = inputs.get(position) else { return printer.put("...") };
        let argument = arguments.map(|arguments| arguments[position]);
        match argument {
            Some(argument) => printer.argument(argument),
            None => printer.ty(ty),
        }
        print_dict(printer, dicts.as_deref(), position);
        if let Some(argument) = argument {
            printer.argument_location(argument);
        }
    });
    printer.put(")");
    if let Some(dicts) = inline_dicts(printer, op, "res_attrs", results.len()) {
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
    Ok(())
}

pub(super) fn print_body(printer: &mut Printer<'_>, op: Op) {
    if let Some(arguments) = body_arguments(printer, op) {
        printer.put(" ");
        let style = RegionStyle { empty_block: arguments.is_empty(), ..RegionStyle::BODY };
        printer.region(printer.module().regions(op)[0], style);
    }
}

/// The inputs and results of the op's builtin `function_type`.
pub(super) fn function_type<'a>(printer: &Printer<'a>, op: Op) -> Printed<[&'a [Type]; 2]> {
    match printer.context().type_kind(printer.type_property(op, "function_type")?) {
        TypeKind::Function { inputs, results } => Ok([inputs, results]),
        _ => Err(Unprintable),
    }
}

pub(super) fn print(printer: &mut Printer<'_>, op: Op) -> Printed {
    let [inputs, results] = function_type(printer, op)?;
    let mut named = vec!["sym_name", "function_type"];
    named.extend(shown_dicts(printer, op, [inputs.len(), results.len()]));
    let visibility = printer.property(op, "sym_visibility").and_then(|attr| printer.plain_string(attr).ok());
    if let Some(visibility) = visibility.filter(|visibility| VISIBILITIES.contains(visibility)) {
        printer.put_all(&[" ", visibility]);
        named.push("sym_visibility");
    }
    printer.own_symbol(op)?;
    print_signature(printer, op, body_arguments(printer, op), (inputs, false, results))?;
    printer.other_attrs(op, " attributes ", &named)?;
    print_body(printer, op);
    Ok(())
}
