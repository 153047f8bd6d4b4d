//! Bytes as pairs of hexadecimal digits.
//!
//! A model's weights are written so, by the megabyte. The loops have no branch and no table, so they are vectorised.

/// The value of a byte that is a hexadecimal digit.
#[inline]
fn value(digit: u8) -> u8 {
    (digit & 15) + 9 * (digit >> 6)
}

/// The byte that two digits stand for.
pub(crate) fn byte(pair: [u8; 2]) -> Option<u8> {
    pair.iter().all(u8::is_ascii_hexdigit).then(|| value(pair[0]) << 4 | value(pair[1]))
}

/// The bytes that `digits` stand for, if they are all pairs of digits.
pub(crate) fn decode(digits: &[u8]) -> Option<Vec<u8>> {
    let (pairs, odd) = digits.as_chunks();
    let is_valid = odd.is_empty() && digits.iter().fold(true, |all, digit| all & digit.is_ascii_hexdigit());
    is_valid.then(|| pairs.iter().map(|&[high, low]| value(high) << 4 | value(low)).collect())
}

/// Appends two digits in upper case for each byte.
pub(crate) fn encode(bytes: &[u8], out: &mut Vec<u8>) {
    let digit = |value: u8| b'0' + value + if value > 9 { b'A' - b'9' - 1 } else { 0 };
    let start = out.len();
    out.resize(start + 2 * bytes.len(), 0);
    for (pair, &byte) in out[start..].as_chunks_mut().0.iter_mut().zip(bytes) {
        *pair = [digit(byte >> 4), digit(byte & 15)];
    }
}

#[cfg(test)]
mod tests {
    use super::{byte, decode, encode};

    #[test]
    fn every_pair_of_bytes_is_read_as_the_standard_library_reads_it() {
        for pair in (0..=u16::MAX).map(u16::to_le_bytes) {
            let [high, low] = pair.map(|digit| char::from(digit).to_digit(16));
            let expected = high.zip(low).map(|(high, low)| (16 * high + low) as u8);
            assert_eq!((byte(pair), decode(&pair)), (expected, expected.map(|byte| vec![byte])));
        }
        assert_eq!(decode(b"abc"), None);
    }

    #[test]
    fn every_byte_is_written_as_the_standard_library_writes_it() {
        let mut out = Vec::new();
        encode(&Vec::from_iter(0..=u8::MAX), &mut out);
        assert_eq!(out, (0..=u8::MAX).map(|byte| format!("{byte:02X}")).collect::<String>().as_bytes());
    }
}
