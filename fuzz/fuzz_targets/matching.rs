//! Runs [`pdlvm_testkit::targets::matching`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    pdlvm_testkit::targets::matching(data);
});
