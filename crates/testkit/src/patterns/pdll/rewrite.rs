//! Writes a rewrite. Its new ops use what was matched, so a wrong binding shows in the output.

use pdl_vm::Kind;

use super::{Language, Writer};

const I32: &str = "type<\"i32\">";

impl Writer<'_, '_, '_, '_, '_> {
    /// The last statement of a pattern, which may have an `other` root, and whose root may have one result or be a branch.
    pub(super) fn rewrite(
        &mut self,
        number: usize,
        other: Option<&str>,
        has_one_result: bool,
        branches: bool,
    ) -> String {
        if has_one_result && other.is_none() && self.dice.one_in(4) {
            return format!("replace root with {}", self.new_value());
        }
        let mut steps = Vec::new();
        let inlined = self.so_far.inlinable.take().filter(|_| !self.dice.one_in(3));
        if let Some((label, count)) = &inlined {
            let values: Vec<_> = (0..*count).map(|_| self.new_value()).collect();
            steps.push(format!("op<out.given>(inline_block({label}, root, ({}))) -> ()", values.join(", ")));
        }
        let values = self.so_far.vars.iter().filter(|var| var.0.element() == Kind::Value).map(|var| var.1.clone());
        let operands: Vec<_> = values.collect::<Vec<_>>().into_iter().chain([self.new_value()]).collect();
        let mut attrs = Vec::from_iter(self.name(Kind::Attr).map(|attr| format!("k = {attr}")));
        if self.has_natives() && self.dice.one_in(2) {
            attrs.push(match self.dice.below(4) {
                0 => format!("m = [{}, {{n = {}}}]", self.arithmetic(1), self.arithmetic(0)),
                1 => format!("m = {} > 1", self.arithmetic(1)),
                _ => format!("m = {}", self.arithmetic(2)),
            });
        }
        let (mut tail, mut moves) = (String::new(), false);
        if branches {
            // The root's own labels are declared first.
            tail = format!(" [{}]", self.so_far.labels[0]);
        } else if !self.is_plain && self.dice.one_in(3) {
            moves = inlined.is_none() && self.dice.one_in(2);
            tail = if moves { " {}".to_owned() } else { self.new_region() };
        }
        // A name that patterns match lets one rewrite lead to another.
        let is_matched = !branches && self.language == Language::Whole && self.dice.one_in(8);
        let name = if is_matched { "t.a".to_owned() } else { format!("out.p{number}") };
        steps.push(format!("let new = op<{name}>({}) {{{}}}{tail}", operands.join(", "), attrs.join(", ")));
        steps.extend(moves.then(|| "move_region(root, 0, new, 0)".to_owned()));
        steps.extend(other.map(|other| format!("copy_attrs({other}, new)")));
        format!("rewrite root with {{\n    {};\n    replace root with new;\n  }}", steps.join(";\n    "))
    }

    fn new_value(&mut self) -> String {
        match (self.dice.below(4), self.name(Kind::Value)) {
            (0, _) if self.has_natives() => format!("constant({} + 1)", self.arithmetic(1)),
            (1, Some(value)) => format!("Wrap({value}, {I32})"),
            (_, Some(value)) => value,
            (_, None) => format!("op<out.value> -> ({I32})"),
        }
    }

    fn new_region(&mut self) -> String {
        let (ty, value) = (self.name(Kind::Type).unwrap_or(I32.to_owned()), self.new_value());
        let types = self.name(Kind::Types).unwrap_or(format!("({ty}, {ty})"));
        let last = format!("^last(rest: ValueRange<{types}>, end: Value<{ty}>): {{ op<out.yield>(end, rest) -> (); }}");
        match self.dice.below(3) {
            0 => format!(" {{ {last} }}"),
            1 => format!(" {{ ^(first: Value<{ty}>): {{ op<out.br>(first, {value}) [^last] -> (); }} {last} }}"),
            _ => format!(" {{ op<out.inner> -> () {{ {last} }}; op<out.yield>({value}) -> (); }} {{}}"),
        }
    }
}
