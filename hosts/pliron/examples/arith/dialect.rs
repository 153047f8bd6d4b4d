//! Part of MLIR's `arith` dialect, in pliron. The patterns of `std:arith` for the other ops never match.

use pliron::builtin::op_interfaces::{IsTerminatorInterface, OneResultInterface};
use pliron::context::Context;
use pliron::derive::{op_interface_impl, pliron_attr, pliron_op};
use pliron::identifier::Identifier;
use pliron::opts::dce::SideEffects;

macro_rules! pure_ops {
    ($($op:ident $name:tt)*) => {$(
        #[pliron_op(
            name = $name,
            format = "`(` operands(CharSpace(`,`)) `) ` attr_dict ` : ` type($0)",
            interfaces = [OneResultInterface],
            verifier = "succ"
        )]
        pub(crate) struct $op;

        #[op_interface_impl]
        impl SideEffects for $op {
            fn has_side_effects(&self, _: &Context) -> bool {
                false
            }
        }
    )*};
}

pure_ops! {
    ConstantOp "arith.constant"
    AddIOp "arith.addi"
    MulIOp "arith.muli"
    DivSIOp "arith.divsi"
    CmpIOp "arith.cmpi"
    AddFOp "arith.addf"
    MulFOp "arith.mulf"
}

#[pliron_op(
    name = "func.return",
    format = "operands(CharSpace(`,`))",
    interfaces = [IsTerminatorInterface],
    verifier = "succ"
)]
pub(crate) struct ReturnOp;

#[pliron_attr(name = "arith.overflow", format = "`<` vec($0, CharSpace(`,`)) `>`", verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct OverflowAttr(Vec<Identifier>);

#[pliron_attr(name = "arith.fastmath", format = "`<` vec($0, CharSpace(`,`)) `>`", verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FastMathAttr(Vec<Identifier>);
