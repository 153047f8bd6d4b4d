//! Whatever the compiler emits, the loader accepts, and it runs.

use pdl_vm::Program;
use pdlvm::fuzz::{Dice, Generator, Unstructured};
use pdlvm_compiler::{Compiler, Source};

use super::bytecode::run;
use crate::patterns::{Language, random_patterns};

/// Takes the bytes as pattern text. If they are no UTF-8, they decide random patterns and a few slips in them.
pub fn compile(data: &[u8]) -> bool {
    let text = String::from_utf8(data.to_vec()).unwrap_or_else(|_| spoiled_patterns(data));
    let mut compiler = Compiler::new();
    match compiler.add_source(&Source::new("patterns.mlir", &*text)).and_then(|()| compiler.finish()) {
        Err(error) => {
            assert!(!error.to_string().is_empty());
            false
        }
        Ok(bytecode) => {
            let program = Program::load(&bytecode).unwrap_or_else(|error| panic!("{error}\n{text}"));
            let seed = (data.len() as u64).to_le_bytes();
            run(&program, &Generator::new(&compiler).input(&mut Unstructured::new(&seed)))
        }
    }
}

/// Random patterns in which some lines are dropped, repeated or moved, and some variables exchanged.
fn spoiled_patterns(data: &[u8]) -> String {
    let mut bytes = Unstructured::new(data);
    let mut lines: Vec<String> = random_patterns(&mut bytes, Language::Whole).lines().map(str::to_owned).collect();
    let mut dice = Dice::new(&mut bytes);
    for _ in 0..dice.below(4) {
        let at = dice.below(lines.len() - 1);
        match dice.below(4) {
            0 if lines.len() > 2 => _ = lines.remove(at),
            1 => lines.insert(at, lines[at].replacen("%v", "%again", 1)),
            2 => lines.swap(at, at + 1),
            _ => {
                let [from, to] = [(); 2].map(|()| format!("%v{}", dice.below(10)));
                lines[at] = lines[at].replace(&from, &to);
            }
        }
    }
    lines.join("\n")
}
