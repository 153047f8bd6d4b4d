#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod host;
mod ir;
mod optimise;
mod parse;

pub use ir::{Function, Inst, Opcode, Value};
pub use optimise::{PEEPHOLES, optimise};
pub use parse::parse;

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

/// The command line: reads the expression in its argument, runs `pass` on it and prints the result.
pub fn main(pass: impl FnOnce(&mut Function) -> Result<(), Box<dyn Error>>) -> ExitCode {
    let compile = || -> Result<(), Box<dyn Error>> {
        let text = std::env::args_os().nth(1).ok_or("give an expression, such as '(x + 0) * 8'")?;
        let mut function = parse(&text.to_string_lossy())?;
        pass(&mut function)?;
        Ok(write!(std::io::stdout(), "{function}")?)
    };
    compile().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
