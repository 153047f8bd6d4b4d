//! Writes conditions and arithmetic. They hold by chance, and some cannot be evaluated.

use pdl_vm::Kind;

use super::Writer;

impl Writer<'_, '_, '_, '_, '_> {
    /// An attribute with a type, with up to `depth` levels of operators.
    pub(super) fn arithmetic(&mut self, depth: usize) -> String {
        if depth == 0 || self.dice.one_in(3) {
            return self.name(Kind::Attr).unwrap_or("2 : i32".to_owned());
        }
        let left = self.arithmetic(depth - 1);
        let operator = self.dice.among(["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"]);
        match self.dice.below(6) {
            0 => format!("{}({left})", self.dice.among(["-", "~", "int_log2"])),
            1 => format!("({} {operator} {left})", self.dice.among(["1", "-4", "(1 + 2)", "200"])),
            2 | 3 => format!("({left} {operator} {})", self.dice.below(3)),
            _ => format!("({left} {operator} {})", self.arithmetic(depth - 1)),
        }
    }

    /// A condition with up to `depth` levels of `&&`, `||` and `!`.
    pub(super) fn condition(&mut self, depth: usize) -> String {
        match if depth == 0 { 5 } else { self.dice.below(6) } {
            0 => format!("({} && {})", self.condition(depth - 1), self.condition(depth - 1)),
            1 | 2 => format!("({} || {})", self.condition(depth - 1), self.condition(depth - 1)),
            3 => format!("!({})", self.condition(depth - 1)),
            _ => self.test(depth).unwrap_or_else(|| self.comparison()),
        }
    }

    fn comparison(&mut self) -> String {
        let (left, operator) = (self.arithmetic(1), self.dice.among(["<", "<=", ">", ">=", "==", "!="]));
        format!("{left} {operator} {}", if self.dice.one_in(2) { self.arithmetic(1) } else { "1".to_owned() })
    }

    /// `None` if there are no variables for it.
    fn test(&mut self, depth: usize) -> Option<String> {
        let equality = self.dice.among(["==", "!="]);
        Some(match self.dice.below(if self.is_plain { 10 } else { 15 }) {
            0 => format!("{}({})", self.dice.among(["is_pow2", "Small", "!is_zero"]), self.arithmetic(1)),
            1 => format!("{}({})", self.dice.among(["has_one_use", "is_block_argument"]), self.name(Kind::Value)?),
            2 => format!("{} {equality} {}", self.name(Kind::Value)?, self.name(Kind::Value)?),
            3 => format!("type_of({}) {equality} {}", self.name(Kind::Value)?, self.name(Kind::Type)?),
            4 => format!("length({}) > 0", self.name(Kind::Values)?),
            5 => format!("({} && true) {equality} true", self.condition(depth.checked_sub(1)?)),
            9 if !self.is_plain => format!("!is_defined_outside({}, parent_op(root))", self.name(Kind::Value)?),
            10 => format!(
                "({}, {}) {equality} {}",
                self.name(Kind::Value)?,
                self.name(Kind::Value)?,
                self.name(Kind::Values)?
            ),
            11 => format!("(parent_op(root).0, {0}) {equality} ({0}, {0})", self.name(Kind::Value)?),
            12 => format!("compatible_shapes(({}, type_of({})))", self.name(Kind::Type)?, self.name(Kind::Value)?),
            13 | 14 => format!("op_count({}) {equality} 2", self.dice.pick(&self.so_far.labels)?),
            _ => return None,
        })
    }
}
