//! Runs [`pdlvm_testkit::targets::loader`].
#![no_main]

mod bytecode_mutator;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    pdlvm_testkit::targets::loader(data);
});
