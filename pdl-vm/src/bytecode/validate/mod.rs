//! Proves that a program is safe to run, in one pass and in time linear in its size.
//!
//! After it, every index in a row or an instruction is in range, every register is written before it is read, every
//! item has the kind that its instruction expects, and code runs forward except at the end of a loop over a range.

mod code;
mod flow;
mod rows;

use super::Tables;
use super::container::{Layout, Section};
use super::{BANKS, LoadError, Target};

/// What a program needs in order to run. It is measured from the code, so no count in the file is trusted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Needs {
    /// The size of each bank.
    pub(crate) registers: [u32; BANKS],
    /// The deepest nesting of loops.
    pub(crate) loops: usize,
    /// For each call, whether it is made as a constraint.
    pub(crate) constraint_calls: Vec<bool>,
    /// The first instruction that needs a host with regions.
    pub(crate) regions: Option<Target>,
    /// Whether it goes from an op to the one around it, and so can leave a function.
    pub(crate) looks_outward: bool,
}

/// What is wrong with one row or instruction.
type Fault = &'static str;

#[inline(always)]
fn ensure(holds: bool, fault: Fault) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(fault) }
}

pub(crate) fn validate(bytes: &[u8], layout: &Layout) -> Result<Needs, LoadError> {
    let tables = Tables::new(bytes, layout);
    let error = |section: Section, row: usize, fault: Fault| LoadError {
        offset: layout.range(section).start + row * section.row_size(),
        message: format!("the bytecode is invalid: {fault}"),
    };
    rows::check(&tables).map_err(|(section, row, fault)| error(section, row, fault))?;
    code::check(&tables).map_err(|(pc, fault)| error(Section::Code, pc, fault))
}
