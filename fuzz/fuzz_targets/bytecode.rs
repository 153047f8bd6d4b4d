//! Runs [`pdlvm::fuzz::targets::bytecode`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pdlvm::fuzz::targets::bytecode(data));
