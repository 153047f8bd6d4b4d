//! Whatever the loader accepts runs with no panic and no hang, and leaves the IR whole.

use pdl_vm::bytecode::{Listing, MAGIC, repair_checksum};
use pdl_vm::{Greedy, Matcher, Program};
use pdlvm_ir::{Context, Module};

use super::Case;
use super::links::check_links;
use crate::patterns::{Language, natives};

/// Ops with the names of random patterns, for bytecode that comes with no input.
pub(super) const INPUT: &str = r#"
"t.c"() ({
^entry(%x: i32, %y: i64):
  %0 = "t.a"(%x) {k = 1 : i32} : (i32) -> i32
  %1:2 = "t.b"(%0, %x) {k = "a", m = unit} : (i32, i32) -> (i32, f32)
  %2:3 = "t.c"(%1#0, %1#1, %y) <{operandSegmentSizes = array<i32: 2, 0, 1>, resultSegmentSizes = array<i32: 1, 2>}>
    : (i32, f32, i64) -> (i64, index, i32)
  %3 = arith.constant 1 : i32
  %4 = arith.addi %0, %3 : i32
  "t.a"(%2#0, %4, %4) ({ "t.b"(%0) : (i32) -> () }) : (i64, i32, i32) -> ()
  "t.a"() : () -> ()
  %5 = "t.r"(%4) ({
  ^body(%p: i32, %q: i32):
    %6 = "t.a"(%q, %p) : (i32, i32) -> i32
    "t.yield"(%6) : (i32) -> ()
  }, {
    "t.br"(%4)[^next] : (i32) -> ()
  ^next:
    "t.yield"(%x) : (i32) -> ()
  }) : (i32) -> i32
  "t.br"(%5)[^one, ^two] : (i32) -> ()
^one:
  "t.br"()[^two] : () -> ()
^two:
  "t.yield"() : () -> ()
}) : () -> ()"#;

/// Takes the bytes as a `.pdlbc` with its checksum repaired. If they lack its magic number, the first eight are the seed
/// of a random case, which is in PDLL if the second is odd, and each three after them change a byte of its bytecode.
pub fn bytecode(data: &[u8]) -> bool {
    let (mut bytes, input) = if data.starts_with(&MAGIC) {
        (data.to_vec(), INPUT.to_owned())
    } else {
        let (seed, changes) = data.split_at(data.len().min(8));
        let case = if seed.get(1).is_some_and(|byte| byte % 2 == 1) { Case::in_pdll } else { Case::new };
        let Case { mut bytecode, mut inputs, .. } = case(seed, Language::Whole);
        for &[low, high, byte] in changes.as_chunks().0 {
            let at = usize::from(u16::from_le_bytes([low, high])) % bytecode.len();
            bytecode[at] = byte;
        }
        (bytecode, inputs.swap_remove(1))
    };
    load(&mut bytes).is_some_and(|program| run(&program, &input))
}

/// Takes the bytes as a `.pdlbc` with its checksum repaired, and only loads it, which is many times as quick as a run.
pub fn loader(data: &[u8]) -> bool {
    load(&mut data.to_vec()).inspect(read_labels).is_some()
}

fn load(bytes: &mut [u8]) -> Option<Program<'_>> {
    repair_checksum(bytes);
    Program::load(bytes).inspect_err(|error| assert!(error.offset() <= bytes.len(), "{error}")).ok()
}

fn read_labels(program: &Program<'_>) {
    program.patterns().for_each(|label| assert!(!label.to_string().is_empty()));
}

/// Returns whether the program links, and so runs.
pub(super) fn run(program: &Program<'_>, input: &str) -> bool {
    assert!(!Listing(program.tables()).to_string().is_empty());
    read_labels(program);
    let mut module =
        Module::parse(Context::new(), "input.mlir", input).unwrap_or_else(|error| panic!("{error}\n{input}"));
    module.verify().unwrap_or_else(|error| panic!("{error}\n{input}"));
    let mut all_natives = natives();
    all_natives.extend(pdlvm::natives::standard());
    let Ok(mut matcher) = Matcher::link(program, &mut module, all_natives) else { return false };
    matcher.set_search_limit(2_000);
    let root = module.root();
    for op in module.walk(root).collect::<Vec<_>>() {
        if let Ok(Some(found)) = matcher.match_at(&mut module, op) {
            assert!(found.ops().all(|op| module.contains_op(op)));
            found.bindings().for_each(drop);
        }
    }
    if let Err(error) = Greedy::new().max_rewrites(6).run(&mut matcher, &mut module, root) {
        assert!(!error.to_string().is_empty());
    }
    check_links(&module);
    // Both must cope with IR that a wrong rewrite has made invalid.
    let _ = (module.verify(), module.to_text(&Default::default()));
    true
}
