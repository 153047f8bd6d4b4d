//! Runs [`pdlvm_testkit::targets::compile`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    pdlvm_testkit::targets::compile(data);
});
