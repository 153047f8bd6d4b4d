//! Runs [`pdlvm::fuzz::targets::edits`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pdlvm::fuzz::targets::edits(data));
