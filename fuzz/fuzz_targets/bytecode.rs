//! Runs [`pdlvm_testkit::targets::bytecode`].
#![no_main]

mod bytecode_mutator;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    pdlvm_testkit::targets::bytecode(data);
});
