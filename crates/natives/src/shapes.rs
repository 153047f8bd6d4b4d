//! The rank and the sizes of a shaped type, as attributes.

use crate::ConstantIr;
use crate::scalars::count;

pub(crate) fn rank<H: ConstantIr>(host: &mut H, ty: H::Type) -> Option<H::Attr> {
    let rank = host.shape(ty)?.count();
    count(host, rank)
}

pub(crate) fn dim<H: ConstantIr>(host: &mut H, ty: H::Type, axis: H::Attr) -> Option<H::Attr> {
    let size = host.shape(ty)?.nth(host.position(axis)?)??;
    count(host, size)
}
