//! A host's own cargo-fuzz target: its patterns, on IR made from their shapes, must settle and leave valid IR.
//!
//! Copy it, and put in your patterns, your natives and your checks. A host with its own IR parses the same text.
#![no_main]

use std::sync::LazyLock;

use pdlvm::compiler::{Compiler, Source};
use pdlvm::fuzz::{Generator, Unstructured};
use pdlvm::ir::{Context, Module};
use pdlvm::vm::{Greedy, Matcher, Program};

static PATTERNS: LazyLock<(Generator, Program<'static>)> = LazyLock::new(|| {
    let mut compiler = Compiler::new();
    // The file's includes are found beside it.
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../patterns/arith.pdll");
    compiler.add_source(&Source::new(path, std::fs::read_to_string(path).unwrap())).unwrap();
    (Generator::new(&compiler), Program::from_vec(compiler.finish().unwrap()).unwrap())
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (generator, program) = &*PATTERNS;
    let input = generator.input(&mut Unstructured::new(data));
    let mut module = Module::parse(Context::new(), "generated.mlir", &input).unwrap();
    let mut matcher = Matcher::link(program, &mut module, pdlvm::natives::standard()).unwrap();
    let root = module.root();
    if let Err(error) = Greedy::new().max_rewrites(10_000).run(&mut matcher, &mut module, root) {
        panic!("{error}\n{input}");
    }
    if let Err(error) = module.verify() {
        panic!("{error}\n{input}");
    }
});
