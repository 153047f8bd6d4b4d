//! Which ops may go when nothing uses them. An op with unknown effects never may.

use super::Facts;
use crate::{Module, Op};

impl Module {
    /// Whether `op` could go if nothing used it: it is no terminator or symbol, and it and all ops in it at most read
    /// memory or allocate their own results.
    #[inline(always)]
    pub fn is_removable(&self, op: Op) -> bool {
        let facts = self.facts(op);
        facts.contains(Facts::REMOVABLE) || facts.contains(Facts::MAYBE_REMOVABLE) && self.holds_only_harmless_ops(op)
    }

    /// Whether `op` is isolated from above and never removable, as a function is.
    #[doc(hidden)]
    pub fn is_standalone(&self, op: Op) -> bool {
        self.facts(op) & (Facts::ISOLATED | Facts::REMOVABLE | Facts::MAYBE_REMOVABLE) == Facts::ISOLATED
    }

    #[inline(always)]
    pub(crate) fn facts(&self, op: Op) -> Facts {
        self.context().op_facts(self.op_name(op))
    }

    #[inline(never)]
    fn holds_only_harmless_ops(&self, op: Op) -> bool {
        // Last op first: what has an effect, such as a store, tends to come after what it needs.
        let (mut pending, mut parent) = (smallvec::SmallVec::<[Op; 8]>::new(), Some(op));
        while let Some(op) = parent {
            for &block in self.regions(op).iter().flat_map(|&region| self.blocks(region)) {
                for nested in std::iter::successors(self.last_op(block), |&nested| self.previous_op(nested)) {
                    let facts = self.facts(nested);
                    if !facts.contains(Facts::HARMLESS) {
                        return false;
                    } else if facts.contains(Facts::NESTED_EFFECTS) {
                        pending.push(nested);
                    }
                }
            }
            parent = pending.pop();
        }
        true
    }
}
