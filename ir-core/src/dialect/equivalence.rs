//! What the definitions say about which ops give equal results, so that one can stand for another.

use super::{Facts, dialect_of};
use crate::{Module, Op, OpTraits, TypeKind};

/// The ops of `arith` whose two operands may change places. Definitions do not record that.
const COMMUTATIVE: &str = "addf addi addui_extended andi maximumf maxnumf maxsi maxui minimumf minnumf minsi minui mulf \
    muli mulsi_extended mului_extended ori xori";

/// Whether the op of this name is known to be commutative.
#[doc(hidden)]
pub fn is_commutative(name: &str) -> bool {
    name.strip_prefix("arith.").is_some_and(|name| COMMUTATIVE.split(' ').any(|known| known == name))
}

/// The facts about a defined op that no definition can state.
pub(super) fn facts_by_name(name: &str) -> Facts {
    match name {
        "vector.mask" => Facts::MASKS_BODY,
        _ if dialect_of(name) == "linalg" => Facts::ONLY_TOUCHES_OPERANDS,
        _ if is_commutative(name) => Facts::COMMUTATIVE,
        _ => Facts::empty(),
    }
}

impl Module {
    /// Whether `op` itself touches no memory and is no symbol. The ops in it may.
    #[doc(hidden)]
    #[inline]
    pub fn is_mergeable(&self, op: Op) -> bool {
        let facts = self.facts(op);
        let is_buffer = |value| matches!(self.context().type_kind(self.value_type(value)), TypeKind::MemRef { .. });
        facts & (Facts::NO_MEMORY | Facts::SYMBOL) == Facts::NO_MEMORY
            || facts.contains(Facts::ONLY_TOUCHES_OPERANDS | Facts::SOMETIMES_WRITES)
                && !self.operands(op).any(is_buffer)
    }

    /// Whether the two operands of `op` may change places.
    #[doc(hidden)]
    #[inline]
    pub fn is_commutative(&self, op: Op) -> bool {
        self.facts(op).contains(Facts::COMMUTATIVE)
    }

    /// Whether the ops in `op` must not be exchanged for ops outside it. An op with no definition may be isolated from above.
    #[doc(hidden)]
    pub fn is_isolated(&self, op: Op) -> bool {
        self.facts(op).intersects(Facts::ISOLATED | Facts::IMPLIED_BODY | Facts::MASKS_BODY)
            || !self.context().op_traits(self.op_name(op)).contains(OpTraits::DEFINED)
    }
}
