//! Whether a format can print an op without loss.

use super::Step;
use crate::dialect::OpDef;
use crate::dialect::type_rules::Derivation;

pub(super) fn always(_: &OpDef, _: &[Step], _: &[Derivation]) -> bool {
    false
}
