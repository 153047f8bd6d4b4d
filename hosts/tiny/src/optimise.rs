//! Runs the patterns that `build.rs` compiled.

use std::error::Error;
use std::sync::LazyLock;

use pdl_vm::{Greedy, Matcher, Natives, Program};

use crate::{Function, Inst};

/// The compiled patterns. They are validated at the first use, and run where they lie in the binary.
pub static PEEPHOLES: LazyLock<Program<'static>> = LazyLock::new(|| {
    Program::load(include_bytes!(concat!(env!("OUT_DIR"), "/peepholes.pdlbc"))).expect("build.rs wrote valid bytecode")
});

/// Simplifies `function`, and keeps what it computes.
///
/// # Errors
/// If the patterns are wrong.
pub fn optimise(function: &mut Function) -> Result<(), Box<dyn Error>> {
    let mut natives = Natives::new();
    natives.constraint("compute", |function: &Function, inst: Inst, left: i64, right: i64| {
        function[inst].opcode.compute(left, right)
    });
    natives.constraint("exact_log2", |_: &Function, number: i64| {
        (number.count_ones() == 1).then(|| i64::from(number.trailing_zeros()))
    });
    let mut matcher = Matcher::link(&PEEPHOLES, function, natives)?;
    Greedy::new().run(&mut matcher, function, Function::ROOT)?;
    Ok(())
}
