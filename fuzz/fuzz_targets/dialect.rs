//! Runs [`pdlvm::fuzz::targets::dialect`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pdlvm::fuzz::targets::dialect(data));
