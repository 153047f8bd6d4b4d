//! Turns `(x + 0) * (3 + 5)` into `x << 3`, in a pliron pass.

mod dialect;

use pdl_vm::Program;
use pdlvm_pliron::PatternPass;
use pliron::builtin::ops::ConstantOp;
use pliron::context::Context;
use pliron::operation::{Operation, verify_operation};
use pliron::parsable::parse_from_str;
use pliron::pass::{AnalysisManager, Pass};
use pliron::printable::Printable;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A compiler would do this step in its build.rs, with `pdlvm_compiler::Build`.
    let program = Program::from_vec(pdlvm_compiler::compile("patterns.pdll", include_str!("patterns.pdll"))?)?;

    let ctx = &mut Context::new();
    let mut pass = PatternPass::link(&program, ctx, dialect::natives())?;
    pass.register::<ConstantOp>().register::<dialect::ShlOp>();

    let module = parse_from_str(Operation::top_level_parser(), ctx, include_str!("input.pliron"))?;
    pass.run(module, ctx, &mut AnalysisManager::default())?;
    verify_operation(module, ctx)?;
    println!("{}", module.disp(ctx));
    Ok(())
}
