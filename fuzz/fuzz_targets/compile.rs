//! Runs [`pdlvm_testkit::targets::compile`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| _ = pdlvm_testkit::targets::compile(data));
