//! What the front end refuses, so that no text can exhaust the stack, the memory or the user's patience.

/// How deep expressions, regions and `for`s nest. Each operator of a chain counts as one level.
pub const MAX_NESTING: usize = 100;

/// The same once each constraint and rewrite is written out where it is called.
pub const MAX_EXPANDED_NESTING: usize = 160;

/// How deep includes nest.
pub const MAX_INCLUDE_DEPTH: usize = 32;

/// How many times the body of a `for` is copied, by it and the `for`s around it together.
pub const MAX_COPIES: usize = 10_000;

/// How many expressions a file comes to once all calls and `for`s are written out, beyond eight for each byte of its text.
pub const MAX_EXPANSION: usize = 2_000_000;

/// The items in one array or dictionary, those nested in it included. A larger constant can be written as `attr<"...">`.
pub const MAX_LITERAL_ITEMS: usize = 4096;

/// The digits of a number.
pub const MAX_DIGITS: usize = 1000;

/// The regions of a new op.
pub const MAX_REGIONS: usize = u8::MAX as usize;
