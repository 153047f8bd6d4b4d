//! Which ops may go when nothing uses them. An op with unknown effects never may.

use super::Facts;
use super::definition::Write;
use crate::{AttrKind, Module, Op, TypeKind};

impl Module {
    /// Whether `op` could go if nothing used it: it is no terminator or symbol, and it and all ops in it at most read
    /// memory or allocate their own results.
    #[inline(always)]
    pub fn is_removable(&self, op: Op) -> bool {
        let facts = self.facts(op);
        facts.contains(Facts::REMOVABLE) || facts.contains(Facts::MAYBE_REMOVABLE) && self.is_harmless_throughout(op)
    }

    /// Whether the definition of `op` says `effects pure`, which leaves aside the ops in it.
    #[doc(hidden)]
    pub fn is_defined_as_pure(&self, op: Op) -> bool {
        self.facts(op).contains(Facts::PURE)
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

    /// Whether the op itself at most reads memory or allocates its results.
    fn is_harmless(&self, op: Op, facts: Facts) -> bool {
        facts.contains(Facts::HARMLESS) || facts.contains(Facts::SOMETIMES_WRITES) && self.writes(op) == Some(false)
    }

    /// Whether one of the definition's conditional writes applies to `op`. `None` if the op does not fit it.
    fn writes(&self, op: Op) -> Option<bool> {
        let (context, properties) = (self.context(), self.properties(op));
        let info = context.op_info_with(self.op_name(op), |def| def.facts.contains(Facts::STATES_EFFECTS))?;
        let (groups, mut spans) = (&info.def.operands, smallvec::SmallVec::<[_; 8]>::new());
        let sizes = info.sizes(context, groups, properties);
        groups.split(self.operand_count(op), sizes, "operand", |span| spans.push(span)).ok()?;
        let is_tensor = |value| matches!(context.type_kind(self.value_type(value)), TypeKind::Tensor { .. });
        Some(info.def.writes.iter().any(|write| match *write {
            Write::Operands(group) => !spans[group].clone().filter_map(|at| self.operand(op, at)).all(is_tensor),
            Write::Attr { position, harmless } => {
                match context.dict_get(properties, info.names[position]).map(|attr| context.attr_kind(attr)) {
                    Some(AttrKind::Integer { bits, .. }) => bits.to_u64().is_none_or(|value| value > harmless),
                    other => other.is_some(),
                }
            }
        }))
    }

    #[inline(never)]
    fn is_harmless_throughout(&self, op: Op) -> bool {
        let facts = self.facts(op);
        self.is_harmless(op, facts) && (!facts.contains(Facts::NESTED_EFFECTS) || self.holds_only_harmless_ops(op))
    }

    fn holds_only_harmless_ops(&self, op: Op) -> bool {
        // Last op first: what has an effect, such as a store, tends to come after what it needs.
        let (mut pending, mut parent) = (smallvec::SmallVec::<[Op; 8]>::new(), Some(op));
        while let Some(op) = parent {
            for &block in self.regions(op).iter().flat_map(|&region| self.blocks(region)) {
                for nested in std::iter::successors(self.last_op(block), |&nested| self.previous_op(nested)) {
                    let facts = self.facts(nested);
                    if !self.is_harmless(nested, facts) {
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
