//! The groups of operands and results that an op's properties give.
//!
//! Every range lies within the op's operands or results, even if the sizes are wrong.

use std::ops::Range;

use super::Facts;
use crate::{AttrKind, Module, Op};

impl Module {
    /// The positions of each group of operands, if the op has sized segments.
    #[inline]
    pub fn operand_segments(&self, op: Op) -> Option<impl Iterator<Item = Range<usize>>> {
        self.segments(op, Facts::OPERAND_SEGMENTS, self.operand_count(op))
    }

    /// The positions of each group of results, if the op has sized segments.
    #[inline]
    pub fn result_segments(&self, op: Op) -> Option<impl Iterator<Item = Range<usize>>> {
        self.segments(op, Facts::RESULT_SEGMENTS, self.result_count(op))
    }

    #[inline]
    fn segments(&self, op: Op, kind: Facts, count: usize) -> Option<impl Iterator<Item = Range<usize>>> {
        if !self.facts(op).contains(kind) {
            return None;
        }
        let context = self.context();
        let name = context.op_table.segment_names?[usize::from(kind == Facts::RESULT_SEGMENTS)];
        let sizes = context.dict_get(self.properties(op), name)?;
        let AttrKind::DenseArray { values, .. } = context.attr_kind(sizes) else { return None };
        Some(values.iter().scan(0usize, move |end, size| {
            let start = *end;
            *end = start.saturating_add(size.to_u64()? as usize).min(count);
            Some(start..*end)
        }))
    }
}
