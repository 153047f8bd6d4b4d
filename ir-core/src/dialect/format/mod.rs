//! Declarative formats, in the language of MLIR's `assemblyFormat`, compiled into steps.

mod compile;
mod steps;

pub(super) use compile::compile;
pub(super) use steps::{Format, Part, ShortForm, Spacing, Step, Typed, dynamic_index, first_step};
