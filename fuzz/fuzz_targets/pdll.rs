//! Runs [`pdlvm_testkit::targets::pdll`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    pdlvm_testkit::targets::pdll(data);
});
