//! Whatever definitions load, their ops verify, infer types and print without loss.

use std::fmt::Write;

use pdlvm::fuzz::{Generator, Unstructured};
use pdlvm_compiler::{Compiler, Source};
use pdlvm_ir::{Context, Dialects, Module};

use super::parse::check_text;

/// Takes the bytes as a `.dialect` file, and after a line of five dashes as IR. Ops of the dialect `d` are generated too.
pub fn dialect(data: &[u8]) -> bool {
    let Ok(text) = std::str::from_utf8(data) else { return false };
    let (definitions, ir) = text.split_once("\n-----\n").unwrap_or((text, ""));
    let mut dialects = Dialects::default();
    if let Err(error) = dialects.load(definitions) {
        assert!(definitions.get(error.span()).is_some(), "{error} is at {:?}", error.span());
        return false;
    }
    // An empty text is valid, and shows nothing.
    let mut is_reached = check_text(&dialects, ir) && !ir.is_empty();

    let mut patterns = String::new();
    for name in dialects.op_names("d").into_iter().filter(|name| !name.contains(['"', '\\'])).take(3) {
        let _ = writeln!(
            patterns,
            "pdl.pattern : benefit(1) {{\n%values = operands\n%types = types\n\
             %op = operation \"{name}\"(%values : !pdl.range<value>) -> (%types : !pdl.range<type>)\n\
             rewrite %op {{ erase %op }}\n}}"
        );
    }
    let mut compiler = Compiler::with_dialects(dialects.clone());
    if compiler.add_source(&Source::new("patterns.mlir", patterns)).is_err() {
        return is_reached;
    }
    let generator = Generator::new(&compiler);
    for pattern in 0..generator.pattern_count() {
        let input = generator.input_for(pattern, &mut Unstructured::new(&(data.len() as u64).to_le_bytes()));
        is_reached |= check_text(&dialects, &input);
        let module = Module::parse(Context::with_dialects(dialects.clone()), "input.mlir", &input);
        let mut module = module.unwrap_or_else(|error| panic!("{error}\n{input}"));
        for op in module.walk(module.root()).collect::<Vec<_>>() {
            let operands: Vec<_> = module.operands(op).collect();
            for count in [operands.len(), operands.len() / 2] {
                let _ = module.infer_result_types(module.op_name(op), &operands[..count], module.properties(op));
            }
            let _ = module.is_removable(op);
        }
    }
    is_reached
}
