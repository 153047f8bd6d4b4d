//! Changes bytecode in place. Most of libFuzzer's own changes alter the length, and the loader then stops at the header.

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    if !data[..size].starts_with(&pdlvm::vm::bytecode::MAGIC) || seed.is_multiple_of(8) {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    let [how, small, low, high] = seed.wrapping_mul(0x9e37_79b9).to_le_bytes();
    let byte = &mut data[usize::from(u16::from_le_bytes([low, high])) % size];
    *byte = match how >> 6 {
        0 => byte.wrapping_add(1),
        1 => byte.wrapping_sub(1),
        2 => small % 8,
        _ => small,
    };
    size
});
