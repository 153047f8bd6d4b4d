//! The `.pdlbc` format: its instructions, its tables and its validator.
//!
//! This module serves pdlvm's own compiler and tools. It is no part of the promised interface and may change in any
//! version; the files that it reads and writes are promised.

mod container;
mod fields;
mod instructions;
mod kind;
mod listing;
mod outline;
mod program;
mod tables;
mod validate;

pub use container::{FORMAT_VERSION, LoadError, MAGIC, SECTIONS, Section, assemble, repair_checksum, with_definitions};
pub use fields::*;
pub use instructions::{INSTRUCTIONS, Instr, InstrSpec, RawInstr, SHORT_REGISTERS};
pub use kind::Kind;
pub use listing::Listing;
pub use outline::Outline;
pub use program::{PatternLabel, Place, Program};
pub(crate) use tables::Word;
pub use tables::{
    ABSENT, CPP_BODY, CREATES, CallRow, Cases, DENSE, OMITS_NULL, PatternRow, REGIONS_SHIFT, ShapeRow, Tables,
    TemplateRow, Typing,
};
pub(crate) use validate::Needs;
