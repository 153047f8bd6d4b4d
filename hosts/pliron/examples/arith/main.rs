//! Applies the shipped set `std:arith` to pliron's IR: `(x + 0) * (6 * 7)` becomes `x * 42`, and `1.5 + 2.25` is 3.75.

mod dialect;

use pdl_vm::Program;
use pdlvm_pliron::PatternPass;
use pliron::context::Context;
use pliron::operation::Operation;
use pliron::parsable::parse_from_str;
use pliron::pass::{AnalysisManager, Pass};
use pliron::printable::Printable;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A compiler would embed the file that `pdlvm compile std:arith -o arith.pdlbc` writes.
    let patterns = pdlvm::shipped::text("arith").ok_or("there is no such set")?;
    let program = Program::from_vec(pdlvm_compiler::compile("std:arith", patterns)?)?;

    let ctx = &mut Context::new();
    let mut pass = PatternPass::link(&program, ctx, pdlvm_natives::for_host())?;
    pass.register_constant::<dialect::ConstantOp>(pliron::ident!("value"));
    pass.register::<dialect::AddIOp>().register::<dialect::MulIOp>();

    let function = parse_from_str(Operation::top_level_parser(), ctx, include_str!("input.pliron"))?;
    pass.run(function, ctx, &mut AnalysisManager::default())?;
    println!("{}", function.disp(ctx));
    Ok(())
}
