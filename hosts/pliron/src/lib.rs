#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod constants;
mod host;
mod natives;
mod pass;
mod traits;

pub use host::{Attr, AttrName, OpName, PlironHost, Template};
pub use pass::PatternPass;
