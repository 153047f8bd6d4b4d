//! Runs [`pdlvm_testkit::targets::edits`].
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    pdlvm_testkit::targets::edits(data);
});
