//! `module` and `unrealized_conversion_cast`.

use super::{Form, require};
use crate::Op;
use crate::lex::Parsed;
use crate::text::{OpState, Parser, Printed, Printer, RegionStyle};

pub(super) fn find(name: &str) -> Option<Form> {
    match name {
        "module" => Some(Form::Code(parse_module, print_module)),
        "unrealized_conversion_cast" => Some(Form::Code(parse_cast, print_cast)),
        _ => None,
    }
}

fn parse_module(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    if parser.peek() == b'@' {
        let name = parser.symbol_name_attr()?;
        parser.set(state, "sym_name", name);
    }
    parser.optional_attr_dict_with_keyword(&mut state.attributes)?;
    state.regions.push(parser.region(&[])?);
    parser.ensure_block(state.regions[0]).map(|_| ())
}

fn print_module(printer: &mut Printer<'_>, op: Op) -> Printed {
    if let Some(name) = printer.property(op, "sym_name") {
        let name = printer.plain_string(name)?;
        printer.put(" ");
        printer.symbol_name(name);
    }
    printer.other_attrs(op, " attributes ", &["sym_name"])?;
    printer.put(" ");
    printer.region(printer.module().regions(op)[0], RegionStyle::BODY);
    Ok(())
}

fn parse_cast(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.typed_operands(state)?;
    parser.expect_keyword("to")?;
    if parser.at_type() {
        parser.types(&mut state.result_types)?;
    }
    parser.optional_attr_dict(&mut state.attributes)
}

fn print_cast(printer: &mut Printer<'_>, op: Op) -> Printed {
    let module = printer.module();
    require(module.result_count(op) > 0)?;
    printer.put(if module.operand_count(op) > 0 { " " } else { "" });
    printer.typed_values(&module.operands(op).collect::<Vec<_>>());
    printer.put(" to ");
    printer.value_types(module.results(op));
    printer.other_attrs(op, " ", &[])
}
