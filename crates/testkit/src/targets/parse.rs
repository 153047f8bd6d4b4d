//! Whatever parses prints, and parses again to the same thing.

use pdlvm_ir::{Context, Dialects, Module, PrintOptions};

/// Takes the bytes as IR text.
pub fn parse(data: &[u8]) -> bool {
    std::str::from_utf8(data).is_ok_and(|text| check_text(&Dialects::default(), text))
}

/// Returns whether the text is valid IR.
pub(super) fn check_text(dialects: &Dialects, text: &str) -> bool {
    let read = |text: &str| Module::parse(Context::with_dialects(dialects.clone()), "input.mlir", text);
    let module = match read(text) {
        Ok(module) => module,
        Err(error) => {
            let source = pdlvm_compiler::Source::new("input.mlir", text);
            assert!(!pdlvm_compiler::Diagnostic::from_parse_error(&source, &error).render(false).is_empty());
            return false;
        }
    };
    let is_valid = module.verify().is_ok();
    let generic = PrintOptions::default().generic(true);
    let custom = PrintOptions::default();
    for (written, compared) in [(generic.clone().locations(true), generic.clone().locations(true)), (custom, generic)] {
        let printed = module.to_text(&written);
        // Invalid IR need only print: it may, say, use a value where text has no name for it.
        if is_valid {
            let again = read(&printed).unwrap_or_else(|error| panic!("the output does not parse: {error}\n{printed}"));
            again.verify().unwrap_or_else(|error| panic!("the output is invalid: {error}\n{printed}"));
            let (before, after) = (module.to_text(&compared), again.to_text(&compared));
            assert!(
                before == after,
                "printing changes the IR:\n{before}\nis printed as\n{printed}\nand read as\n{after}"
            );
        }
    }
    is_valid
}
