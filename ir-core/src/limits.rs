//! What the parser refuses, so that no text can exhaust the stack, the memory or the user's patience.
//!
//! A later version may raise any of these.

/// The length of a text, in bytes.
pub const MAX_TEXT_BYTES: usize = (1 << 31) - 1;

/// How deep regions, types, attributes, locations and affine expressions nest, all counted together and with aliases
/// expanded.
pub const MAX_NESTING: usize = 200;

/// How many bytes the aliases in one alias's definition may expand to, beyond the length of the whole text.
pub const MAX_ALIAS_BYTES: usize = 16 << 20;

/// How many bytes all uses of aliases may expand to, beyond 64 times the length of the text.
pub const MAX_EXPANSION_BYTES: usize = 256 << 20;

/// How many bytes of the long attributes inside other dialects' types and attributes are written out where there can be
/// no aliases, as by [`Context::attr_text`](crate::Context::attr_text). It holds once an alias has stood for one.
pub const MAX_UNALIASED_BYTES: usize = 64 << 10;

/// The width of an integer type, in bits. It is MLIR's own limit.
pub const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

/// The width of an integer attribute or element, in bits.
pub const MAX_CONSTANT_WIDTH: u32 = 1 << 16;

/// The bytes that integers of over 64 bits may take in memory, beyond 16 times the length of the text. A splat
/// counts as one element.
pub const MAX_ELEMENT_BYTES: usize = 64 << 20;

/// The operators in one affine expression.
pub const MAX_AFFINE_OPERATORS: usize = 1000;

/// The ops and values in a text, where an op and its first result count as one. The same limit holds for its blocks and
/// its regions.
pub const MAX_PARTS: usize = 30_000_000;
