//! Declarative formats, in the language of MLIR's `assemblyFormat`, compiled into steps.

mod compile;
mod steps;

pub(crate) use compile::compile;
pub(crate) use steps::{Format, Part, ShortForm, Spacing, Step, Typed, dynamic_index, first_step};
