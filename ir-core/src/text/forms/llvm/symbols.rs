//! Functions, globals, aliases and indirect functions, whose names follow keywords for their linkage.

use crate::dialect::Members;
use crate::lex::Parsed;
use crate::text::forms::function::{
    body_arguments, parse_attrs_and_body, parse_signature, print_body, print_signature, shown_dicts,
};
use crate::text::{Argument, OpState, Parser, Printed, Printer, RegionStyle, Unprintable};
use crate::{AttrKind, Op};

/// The attributes that [`parse_linkage`] and the name stand for.
const SHOWN: [&str; 5] = ["linkage", "visibility_", "thread_local_", "unnamed_addr", "sym_name"];

/// `internal hidden thread_local unnamed_addr`, of which each word may be left out.
fn parse_linkage(parser: &mut Parser<'_>, state: &mut OpState, may_be_thread_local: bool) {
    parser.optional_case(state, "linkage", Some("external"));
    parser.optional_case(state, "visibility_", None);
    if may_be_thread_local {
        parser.flag(state, "thread_local", "thread_local_");
    }
    parser.optional_case(state, "unnamed_addr", Some(""));
}

/// Writes those words, but not the linkage that is `implied`.
fn print_linkage(printer: &mut Printer<'_>, op: Op, implied: &str) -> Printed {
    printer.case(op, "linkage", implied)?;
    printer.case(op, "visibility_", "")?;
    printer.flag(op, "thread_local", "thread_local_");
    printer.case(op, "unnamed_addr", "")
}

fn parse_comdat(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.clause("comdat", |parser| parser.attr().map(|symbol| parser.set(state, "comdat", symbol))).map(drop)
}

fn print_comdat(printer: &mut Printer<'_>, op: Op) {
    if let Some(symbol) = printer.property(op, "comdat") {
        printer.put(" comdat(");
        printer.attr(symbol);
        printer.put(")");
    }
}

fn parse_type_attr(parser: &mut Parser<'_>, state: &mut OpState, before: u8, name: &str) -> Parsed {
    parser.expect(before)?;
    parser.ty().map(|ty| parser.set_kind(state, name, AttrKind::Type(ty)))
}

fn print_type_attr(printer: &mut Printer<'_>, op: Op, before: &str, name: &str) -> Printed {
    printer.put(before);
    printer.type_property(op, name).map(|ty| printer.ty(ty))
}

pub(super) fn parse_function(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let arguments = parse_function_head(parser, state)?;
    parse_attrs_and_body(parser, state, &arguments)
}

fn parse_function_head(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Vec<Argument>> {
    parse_linkage(parser, state, false);
    parser.optional_case(state, "CConv", None);
    parser.own_symbol(state)?;
    let (start, signature) = (parser.position(), parse_signature(parser, state, true)?);
    let result = match signature.results[..] {
        [] => parser.context_mut().llvm_type("void"),
        [only] => only,
        _ => return Err(parser.error_from(start, "an `llvm.func` has at most one result")),
    };
    let ty = parser.context_mut().llvm_function_type(result, &signature.inputs, signature.is_variadic);
    parser.set_kind(state, "function_type", AttrKind::Type(ty));
    parser.clause("vscale_range", |parser| {
        let least: u32 = parser.integer()?;
        let most: u32 = parser.expect(b',').and_then(|()| parser.integer())?;
        let text = format!("#llvm.vscale_range<minRange = {least} : i32, maxRange = {most} : i32>");
        parser.context_mut().parse_attr(&text).map(|range| parser.set(state, "vscale_range", range))
    })?;
    parse_comdat(parser, state).map(|()| signature.arguments)
}

pub(super) fn print_function(printer: &mut Printer<'_>, op: Op) -> Printed {
    let (context, ty) = (printer.context(), printer.type_property(op, "function_type")?);
    let Some(Members::Function { result, inputs, is_variadic }) = context.llvm_members.get(&ty) else {
        return Err(Unprintable);
    };
    let results = if context.is_opaque_type(*result, "llvm", "void") { &[] } else { std::slice::from_ref(result) };
    print_linkage(printer, op, "external")?;
    printer.case(op, "CConv", "ccc")?;
    printer.own_symbol(op)?;
    print_signature(printer, op, body_arguments(printer, op), (inputs, *is_variadic, results))?;
    print_comdat(printer, op);
    let mut named = [&SHOWN[..], &["CConv", "function_type", "comdat"]].concat();
    named.extend(shown_dicts(printer, op, [inputs.len(), results.len()]));
    printer.other_attrs(op, " attributes ", &named)?;
    print_body(printer, op);
    Ok(())
}

pub(super) fn parse_global(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parse_linkage(parser, state, true);
    parser.flag(state, "constant", "constant");
    parser.own_symbol(state)?;
    parser.expect(b'(')?;
    let value = (parser.peek() != b')').then(|| parser.attr()).transpose()?;
    value.into_iter().for_each(|value| parser.set(state, "value", value));
    parser.expect(b')')?;
    parse_comdat(parser, state)?;
    parser.optional_attr_dict(&mut state.attributes)?;
    match value.map(|value| parser.context().attr_kind(value)) {
        Some(AttrKind::String { bytes, .. }) if parser.peek() != b':' => {
            let data = format!("array<{} x i8>", bytes.len());
            let ty = parser.context_mut().llvm_type(&data);
            parser.set_kind(state, "global_type", AttrKind::Type(ty));
        }
        _ => parse_type_attr(parser, state, b':', "global_type")?,
    }
    parse_initializer(parser, state)
}

fn parse_initializer(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let is_there = parser.peek() == b'{' && !parser.at_mark("{-#");
    state.regions.push(if is_there { parser.region(&[])? } else { parser.empty_region()? });
    Ok(())
}

fn print_initializer(printer: &mut Printer<'_>, op: Op) {
    if body_arguments(printer, op).is_some() {
        printer.put(" ");
        printer.region(printer.module().regions(op)[0], RegionStyle::WHOLE);
    }
}

pub(super) fn print_global(printer: &mut Printer<'_>, op: Op) -> Printed {
    print_linkage(printer, op, "")?;
    printer.flag(op, "constant", "constant");
    printer.own_symbol(op)?;
    printer.put("(");
    printer.property(op, "value").into_iter().for_each(|value| printer.attr(value));
    printer.put(")");
    print_comdat(printer, op);
    printer.other_attrs(op, " ", &[&SHOWN[..], &["constant", "value", "comdat", "global_type"]].concat())?;
    print_type_attr(printer, op, " : ", "global_type")?;
    print_initializer(printer, op);
    Ok(())
}

pub(super) fn parse_alias(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parse_linkage(parser, state, true);
    parser.own_symbol(state)?;
    parser.optional_attr_dict(&mut state.attributes)?;
    parse_type_attr(parser, state, b':', "alias_type")?;
    parse_initializer(parser, state)
}

pub(super) fn print_alias(printer: &mut Printer<'_>, op: Op) -> Printed {
    print_linkage(printer, op, "")?;
    printer.own_symbol(op)?;
    printer.other_attrs(op, " ", &[&SHOWN[..], &["alias_type"]].concat())?;
    print_type_attr(printer, op, " : ", "alias_type")?;
    print_initializer(printer, op);
    Ok(())
}

pub(super) fn parse_ifunc(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parse_linkage(parser, state, false);
    parser.own_symbol(state)?;
    parse_type_attr(parser, state, b':', "i_func_type")?;
    parse_type_attr(parser, state, b',', "resolver_type")?;
    parser.attr().map(|resolver| parser.set(state, "resolver", resolver))?;
    parser.optional_attr_dict(&mut state.attributes)
}

pub(super) fn print_ifunc(printer: &mut Printer<'_>, op: Op) -> Printed {
    print_linkage(printer, op, "")?;
    printer.own_symbol(op)?;
    print_type_attr(printer, op, " : ", "i_func_type")?;
    print_type_attr(printer, op, ", ", "resolver_type")?;
    printer.put(" ");
    printer.attr(printer.property(op, "resolver").ok_or(Unprintable)?);
    printer.other_attrs(op, " ", &[&SHOWN[..], &["i_func_type", "resolver_type", "resolver"]].concat())
}
