//! Runs [`pdlvm_testkit::targets::parse`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    pdlvm_testkit::targets::parse(data);
});
