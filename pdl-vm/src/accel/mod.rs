//! The short cuts. None changes a result, and [`Matcher::set_short_cuts`](crate::Matcher::set_short_cuts) turns all off.
//!
//! Each file opens with what makes its short cut safe. Debug builds assert that at every use, and property tests compare
//! whole runs with and without.

pub(crate) mod due;
pub(crate) mod functions;
pub(crate) mod last_iteration;
mod prefilter;

pub(crate) use prefilter::Prefilter;
