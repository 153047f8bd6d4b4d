//! Custom forms that a user adds.

use pdlvm_ir::{Context, Dialects, Module, OpParser, OpPrinter, OpSyntax, ParseError, PrintOptions, Unprintable};

/// `toy.let %name = %value : type in { ... }`, whose result has that type too.
struct Let;

impl OpSyntax for Let {
    fn parse(&self, parser: &mut OpParser<'_, '_>) -> Result<(), ParseError> {
        let name = parser.value_name()?;
        parser.expect("=")?;
        let value = parser.value_name()?;
        parser.expect(":")?;
        let ty = parser.ty()?;
        parser.add_operand(value, ty)?;
        parser.add_result(ty);
        parser.expect("in")?;
        parser.region(&[(name, ty)])?;
        parser.attr_dict()
    }

    fn print(&self, printer: &mut OpPrinter<'_, '_>) -> Result<(), Unprintable> {
        let (module, op) = (printer.module(), printer.op());
        let (body, value) = (module.regions(op)[0], module.operand(op, 0).ok_or(Unprintable)?);
        let &[name] = module.arguments(module.blocks(body)[0]) else { return Err(Unprintable) };
        printer.text(" ").value(name).text(" = ").value(value).text(" : ").ty(module.value_type(value));
        printer.text(" in ").region(body, false).attr_dict(&[]);
        Ok(())
    }
}

fn read(text: &str) -> Result<String, ParseError> {
    let mut dialects = Dialects::default();
    let definition =
        "op toy.let\n  operand in: any\n  result out: any\n  attribute cost: integer = 1\n  region body: one-block";
    dialects.load(&format!("pdlvm-dialect 1\n{definition}")).unwrap();
    dialects.add_syntax("toy.let", Let);
    let module = Module::parse(Context::with_dialects(dialects), "", &format!("%true = arith.constant true\n{text}"))?;
    Ok(module.to_text(&PrintOptions::default()))
}

#[test]
fn an_added_form_is_read_and_printed() {
    let printed = read("toy.let %x = %true : i1 in { cf.assert %x, \"a\" } {cost = 1, tag}").unwrap();
    assert!(
        printed.contains("%0 = toy.let %arg0 = %true : i1 in {\n    cf.assert %arg0, \"a\"\n  } {tag}"),
        "{printed}"
    );
    assert_eq!(read("toy.let %x = %true : i1 inside {}").unwrap_err().message(), "expected `in`, found `inside`");
}

#[test]
fn an_op_that_does_not_fit_is_printed_generically() {
    for regions in ["", "({ ^a: })"] {
        assert!(read(&format!("\"toy.let\"(%true) {regions} : (i1) -> i1")).unwrap().contains("\"toy.let\""));
    }
}
