//! Bit patterns of any width, as integer and float attributes hold them.

use num_bigint::BigUint;

/// The bits of an integer or a float, read as an unsigned number. The attribute's type gives the width.
///
/// Each pattern has one representation, so equal patterns compare and hash alike.
///
/// ```
/// use pdlvm_ir::Bits;
///
/// assert_eq!(Bits::from_bytes(&[1, 2, 0, 0, 0, 0, 0, 0, 0]), Bits::from(0x0201u64));
/// assert_eq!(Bits::from(0x0201u64).to_bytes(3), [1, 2, 0]);
/// let wide = Bits::from_bytes(&[7; 20]);
/// assert_eq!((wide.to_u128(), wide.to_bytes(20), wide.to_bytes(2)), (None, vec![7; 20], vec![7; 2]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bits(Repr);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Repr {
    Word(u64),
    /// Only for patterns that do not fit a word.
    Wide(Box<BigUint>),
}

impl Bits {
    /// The pattern, if it fits 64 bits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match self.0 {
            Repr::Word(word) => Some(word),
            Repr::Wide(_) => None,
        }
    }

    /// The pattern, if it fits 128 bits.
    pub fn to_u128(&self) -> Option<u128> {
        match &self.0 {
            Repr::Word(word) => Some(u128::from(*word)),
            Repr::Wide(wide) => u128::try_from(&**wide).ok(),
        }
    }

    /// The pattern as an unsigned number.
    #[doc(hidden)]
    pub fn to_biguint(&self) -> BigUint {
        match &self.0 {
            Repr::Word(word) => BigUint::from(*word),
            Repr::Wide(wide) => (**wide).clone(),
        }
    }

    /// The pattern in little-endian `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        match bytes.len() {
            ..=8 => bytes.iter().rfold(0u64, |word, &byte| word << 8 | u64::from(byte)).into(),
            _ => BigUint::from_bytes_le(bytes).into(),
        }
    }

    /// The pattern as exactly `count` little-endian bytes, cut or filled with zeros.
    pub fn to_bytes(&self, count: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.append_bytes(count, &mut bytes);
        bytes
    }

    /// Appends the pattern as exactly `count` little-endian bytes.
    pub(crate) fn append_bytes(&self, count: usize, bytes: &mut Vec<u8>) {
        let end = bytes.len() + count;
        match &self.0 {
            Repr::Word(word) => bytes.extend(word.to_le_bytes()),
            Repr::Wide(wide) => bytes.extend(wide.to_bytes_le()),
        }
        bytes.resize(end, 0);
    }
}

impl From<u64> for Bits {
    #[inline]
    fn from(word: u64) -> Self {
        Self(Repr::Word(word))
    }
}

impl From<u128> for Bits {
    fn from(words: u128) -> Self {
        u64::try_from(words).map_or_else(|_| BigUint::from(words).into(), Self::from)
    }
}

#[doc(hidden)]
impl From<BigUint> for Bits {
    fn from(number: BigUint) -> Self {
        Self(u64::try_from(&number).map_or_else(|_| Repr::Wide(Box::new(number)), Repr::Word))
    }
}
