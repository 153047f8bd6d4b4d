//! Runs [`pdlvm::fuzz::targets::compile`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pdlvm::fuzz::targets::compile(data));
