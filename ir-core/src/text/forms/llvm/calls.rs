//! `llvm.call`, `llvm.invoke` and `llvm.call_intrinsic`, and the operand bundles that they share with `llvm.intr.assume`.

use crate::lex::Parsed;
use crate::text::forms::function::{parse_signature, print_signature, shown_dicts};
use crate::text::forms::require;
use crate::text::{OpState, Operand, Parser, Printed, Printer, Unprintable};
use crate::{AttrKind, Op, Type, Value};

const BUNDLE_SIZES: &str = "op_bundle_sizes";
const BUNDLE_TAGS: &str = "op_bundle_tags";

/// Reads `["tag"(%a : i1), ...]` if it is next, and returns the number of operands.
fn parse_bundles(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<usize> {
    let (before, mut tags, mut sizes) = (state.operands.len(), Vec::new(), Vec::new());
    if parser.peek() == b'[' {
        parser.delimited(b"[]", |parser| {
            tags.push(parser.plain_string_attr()?);
            parser.expect(b'(')?;
            sizes.push(parser.typed_operands(state)? as u64);
            parser.expect(b')')
        })?;
    }
    if !tags.is_empty() {
        parser.set_kind(state, BUNDLE_TAGS, AttrKind::Array(tags.into()));
    }
    parser.set_array(state, BUNDLE_SIZES, 32, sizes);
    Ok(state.operands.len() - before)
}

fn print_bundles(printer: &mut Printer<'_>, op: Op, mut operands: &[Value]) -> Printed {
    let (sizes, tags) = (printer.array_property(op, BUNDLE_SIZES)?, printer.items(op, BUNDLE_TAGS).ok());
    require(tags.map(<[_]>::len) == Some(sizes.len()).filter(|&count| count > 0))?;
    for (position, (&tag, &size)) in tags.unwrap_or_default().iter().zip(&sizes).enumerate() {
        printer.plain_string(tag)?;
        printer.put(if position == 0 { " [" } else { ", " });
        printer.attr(tag);
        printer.put("(");
        printer.typed_values(operands.split_off(..size as usize).ok_or(Unprintable)?);
        printer.put(")");
    }
    printer.put_if(!sizes.is_empty(), &["]"]);
    require(operands.is_empty())
}

pub(super) fn parse_assume(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let boolean = parser.context_mut().int_type(1);
    parser.operand_of(state, boolean)?;
    parse_bundles(parser, state)?;
    parser.expect(b':')?;
    parser.expect_keyword("i1")?;
    parser.optional_attr_dict(&mut state.attributes)
}

pub(super) fn print_assume(printer: &mut Printer<'_>, op: Op) -> Printed {
    let operands = Vec::from_iter(printer.module().operands(op));
    printer.values_between(" ", &operands[..1], "");
    print_bundles(printer, op, &operands[1..])?;
    printer.put(" : i1");
    printer.other_attrs(op, " ", &[BUNDLE_SIZES, BUNDLE_TAGS])
}

pub(super) fn parse(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let name = parser.context().op_name_text(state.name);
    let (is_invoke, is_intrinsic) = (name == "llvm.invoke", name == "llvm.call_intrinsic");
    parser.optional_case(state, "CConv", None);
    parser.optional_case(state, "TailCallKind", None);
    let mut operands: Vec<Operand> = Vec::new();
    if parser.at_operand() && !is_intrinsic {
        operands.push(parser.operand()?);
    } else {
        let callee = parser.attr()?;
        parser.set(state, if is_intrinsic { "intrin" } else { "callee" }, callee);
    }
    let is_indirect = !operands.is_empty();
    operands.extend(parser.list(b"()", Parser::operand)?);
    let mut sizes = vec![operands.len()];
    for keyword in ["to", "unwind"].into_iter().filter(|_| is_invoke) {
        parser.expect_keyword(keyword)?;
        sizes.push(parser.destination(state)?);
    }
    if let Some(ty) = parser.clause("vararg", Parser::ty)? {
        parser.set_kind(state, "var_callee_type", AttrKind::Type(ty));
    }
    sizes.push(parse_bundles(parser, state)?);
    parser.set_segments(state, &sizes);
    parser.optional_attr_dict(&mut state.attributes)?;
    parser.expect(b':')?;
    let pointer = is_indirect.then(|| parser.ty().and_then(|ty| parser.expect(b',').map(|()| ty))).transpose()?;
    let signature = parse_signature(parser, state, false)?;
    state.result_types.extend(signature.results);
    // The operands that were read last have their types already, and belong at the end.
    parser.resolve_all(&operands, &Vec::from_iter(pointer.into_iter().chain(signature.inputs)), &mut state.operands)?;
    state.operands.rotate_right(operands.len());
    Ok(())
}

pub(super) fn print(printer: &mut Printer<'_>, op: Op) -> Printed {
    let module = printer.module();
    let (operands, destinations, bundled) = match printer.operand_groups::<4>(op) {
        Ok([operands, normal, unwind, bundled]) => (operands, vec![(" to ", normal), (" unwind ", unwind)], bundled),
        Err(Unprintable) => printer.operand_groups(op).map(|[operands, bundled]| (operands, Vec::new(), bundled))?,
    };
    for (name, implied) in [("CConv", "ccc"), ("TailCallKind", "none")] {
        if printer.property(op, name).is_some() {
            printer.case(op, name, implied)?;
        }
    }
    printer.put(" ");
    let callee = printer.property(op, "callee").or(printer.property(op, "intrin"));
    let (pointer, arguments) = operands.split_at_checked(usize::from(callee.is_none())).ok_or(Unprintable)?;
    callee.into_iter().for_each(|callee| printer.attr(callee));
    printer.values(pointer.iter().copied());
    printer.values_between("(", arguments, ")");
    for ((keyword, operands), &block) in destinations.iter().zip(module.successors(op)) {
        printer.put(keyword);
        printer.destination(block, operands);
    }
    if let Ok(ty) = printer.type_property(op, "var_callee_type") {
        printer.put(" vararg(");
        printer.ty(ty);
        printer.put(")");
    }
    print_bundles(printer, op, &bundled)?;
    let mut named = vec!["CConv", "TailCallKind", "callee", "intrin", "var_callee_type", BUNDLE_SIZES, BUNDLE_TAGS];
    named.extend(shown_dicts(printer, op, [arguments.len(), module.result_count(op)]));
    printer.other_attrs(op, " ", &named)?;
    printer.colon_types(pointer.iter().copied());
    printer.put_if(!pointer.is_empty(), &[", "]);
    let inputs: Vec<Type> = arguments.iter().map(|&value| module.value_type(value)).collect();
    let results: Vec<Type> = module.results(op).map(|value| module.value_type(value)).collect();
    print_signature(printer, op, None, (&inputs, false, &results))?;
    printer.put_if(results.is_empty(), &[" -> ()"]);
    Ok(())
}
