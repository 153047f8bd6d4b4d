//! Writes the regions and the successors of matched ops.

use pdl_vm::Kind;

use super::{Both, Wanted, Writer, joined};

impl Writer<'_, '_, '_, '_, '_> {
    /// A list of successors, which the IR takes from `targets`. Its labels may be new, repeated or those of listed blocks.
    pub(super) fn successors(&mut self, targets: &[&str]) -> Both<String> {
        let (mut labels, mut ir) = (Vec::new(), Vec::new());
        for _ in 0..self.dice.among([1, 2]) {
            let again = self.dice.pick(&self.so_far.labels).filter(|_| self.dice.one_in(2));
            labels.push(again.unwrap_or_else(|| self.new_label()));
            ir.extend(self.noise.pick(targets));
        }
        (format!(" [{}]", labels.join(", ")), format!("[{}]", ir.join(", ")))
    }

    fn new_label(&mut self) -> String {
        let label = self.new_name("^b");
        self.so_far.labels.push(label.clone());
        label
    }

    pub(super) fn regions(&mut self, depth: usize, is_root: bool) -> Both<String> {
        let regions: Vec<_> = (0..self.dice.among([1, 1, 2])).map(|_| self.region(depth, is_root)).collect();
        let text = regions.iter().map(|region| format!(" {{{}}}", region.0)).collect();
        let present = &regions[usize::from(regions.len() > 1 && self.noise.one_in(10))..];
        (text, format!(" ({})", joined(present, |region| format!("{{\n{}}}", region.1))))
    }

    fn region(&mut self, depth: usize, is_root: bool) -> Both<String> {
        let (count, (mut text, mut ir)) = (self.dice.among([1, 1, 1, 2, 0]), <Both<String>>::default());
        for position in 0..count {
            let (vars, outside) = (self.so_far.vars.len(), std::mem::take(&mut self.so_far.ir));
            let label = self.new_label();
            let (written, arguments, fixed_count) = self.block_arguments();
            let mut ops = String::new();
            for _ in 0..self.dice.below(2) {
                // Each of these is a candidate that comes first.
                for _ in 0..self.noise.below(3) {
                    let (operands, result) = (self.ir_arguments(1), [self.ir_value("i32")]);
                    self.ir_op("t.a", &operands, "", &result);
                }
                ops += &(self.op(Wanted { depth: depth.saturating_sub(1), ..Wanted::default() }).0 + "; ");
            }
            if position + 1 < count {
                let successors = self.successors(&["^ir1"]);
                ops += &(self.op(Wanted { name: Some("t.jump"), successors, ..Wanted::default() }).0 + "; ");
            } else if self.dice.one_in(2) {
                let wanted = Wanted { name: Some("t.yield"), depth: depth.min(1), ..Wanted::default() };
                ops += &(self.op(wanted).0 + "; ");
            } else {
                self.ir_op("t.yield", &[], "", &[]);
            }
            text += &format!(" {label}{written}: {{ {ops}}}");
            ir += &format!("^ir{position}({arguments}):\n{}", std::mem::replace(&mut self.so_far.ir, outside));
            let inner = self.so_far.vars.split_off(vars);
            self.so_far.vars.extend(inner.into_iter().filter(|var| var.0.element() != Kind::Value));
            if let Some(arguments) = fixed_count.filter(|_| is_root && count == 1) {
                self.so_far.inlinable = Some((label, arguments));
            }
        }
        (text, ir)
    }

    /// A block's arguments in the pattern and in the IR, and their number if the pattern fixes it.
    fn block_arguments(&mut self) -> (String, String, Option<usize>) {
        let (length, form) = (self.dice.below(3), self.dice.below(6));
        let (mut entries, mut all) = (Vec::new(), Vec::new());
        for position in 0..if form == 0 { 0 } else { length } {
            let (kind, constraint, count) = match position + 1 == form {
                true => (Kind::Values, "ValueRange", self.noise.below(3)),
                false => (Kind::Value, "Value", 1),
            };
            let values = (0..count).map(|_| self.ir_value("i32")).collect();
            let (entry, values) = self.declare(kind, constraint, values);
            entries.push(entry);
            all.extend(values);
        }
        all.extend(self.noise.one_in(12).then(|| self.ir_value("i32")));
        let written = if form == 0 { String::new() } else { format!("({})", entries.join(", ")) };
        (written, joined(&all, |(name, ty)| format!("{name}: {ty}")), (form > length).then_some(length))
    }
}
