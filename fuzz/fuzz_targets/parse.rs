//! Runs [`pdlvm::fuzz::targets::parse`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pdlvm::fuzz::targets::parse(data));
