//! A small pliron dialect, and the natives that its patterns call.

use pdl_vm::Natives;
use pdlvm_pliron::{Attr, PlironHost};
use pliron::builtin::attributes::IntegerAttr;
use pliron::builtin::op_interfaces::{IsTerminatorInterface, NOpdsInterface, OneResultInterface};
use pliron::context::Context;
use pliron::derive::{op_interface_impl, pliron_op};
use pliron::opts::dce::SideEffects;
use pliron::utils::apint::APInt;

macro_rules! arithmetic {
    ($($op:ident $name:tt)*) => {$(
        #[pliron_op(
            name = $name,
            format = "$0 `, ` $1 ` : ` type($0)",
            interfaces = [NOpdsInterface<2>, OneResultInterface],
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

arithmetic!(AddOp "demo.add" MulOp "demo.mul" ShlOp "demo.shl");

#[pliron_op(name = "demo.return", format = "$0", interfaces = [IsTerminatorInterface], verifier = "succ")]
pub(crate) struct ReturnOp;

pub(crate) fn natives() -> Natives<'static, PlironHost> {
    let mut natives = Natives::new();
    natives.constraint("sum", |host: &PlironHost, left: Attr, right: Attr| {
        let (left, right) = (host.attr_as::<IntegerAttr>(left)?, host.attr_as::<IntegerAttr>(right)?);
        let sum = (left.get_type() == right.get_type()).then(|| left.value().add(&right.value()))?;
        Some(host.intern_attr(IntegerAttr::new(left.get_type(), sum)))
    });
    natives.constraint("exact_log2", |host: &PlironHost, factor: Attr| {
        let factor = host.attr_as::<IntegerAttr>(factor).filter(|factor| factor.value().bw() <= 64)?;
        let (number, width) = (factor.value().to_u64(), factor.value().bw().try_into().ok()?);
        let shift = number.is_power_of_two().then(|| APInt::from_u32(number.ilog2(), width))?;
        Some(host.intern_attr(IntegerAttr::new(factor.get_type(), shift)))
    });
    natives
}
