//! Runs [`pdlvm_testkit::targets::dialect`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| _ = pdlvm_testkit::targets::dialect(data));
