//! Runs [`pdlvm::fuzz::targets::matching`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pdlvm::fuzz::targets::matching(data));
