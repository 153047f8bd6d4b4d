//! What pdlvm tests itself with: random [`patterns`], and the bodies of the fuzz [`targets`].
//!
//! ```
//! use pdlvm_testkit::patterns::Language;
//! use pdlvm_testkit::targets::{Case, Tally};
//!
//! let mut tally = Tally::default();
//! Case::new(b"any bytes", Language::Whole).compare(&mut tally);
//! assert!(tally.misses > 0);
//! ```
#![forbid(unsafe_code)]

pub mod patterns;
pub mod targets;
