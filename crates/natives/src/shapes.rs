//! The rank and the sizes of a shaped type.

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

pub(crate) fn is_static<H: ConstantIr>(host: &H, ty: H::Type) -> bool {
    host.shape(ty).is_some_and(|mut sizes| sizes.all(|size| size.is_some()))
}

/// The number of elements in a static shape, or `u128::MAX` if it has more.
pub(crate) fn elements<H: ConstantIr>(host: &H, ty: H::Type) -> Option<u128> {
    host.shape(ty)?.try_fold(1u128, |count, size| Some(count.saturating_mul(size?.into())))
}
