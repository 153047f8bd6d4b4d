//! Runs [`pdlvm_testkit::targets::matching_pdll`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    pdlvm_testkit::targets::matching_pdll(data);
});
