//! Writes a random pattern's rewrite. Its new ops use what was matched, so a wrong binding shows in the output.

use pdl_vm::Kind;

use super::{ATTR_NAMES, CONSTRAINTS, Language, OP_NAMES, Origin, Var, Writer, pdl_type, typed_list};

impl Writer<'_, '_, '_> {
    pub(super) fn rewrite(&mut self, roots: &[Var]) {
        let root = roots[self.dice.below(roots.len())];
        let is_named = roots.len() == 1 || self.dice.one_in(2);
        let has_natives = self.language != Language::LikeMlirWithoutNatives;
        if roots.len() == 1 && has_natives && self.dice.one_in(12) {
            return self.line(format_args!("pdl.rewrite {root} with \"forward\""));
        }
        self.line(format_args!("pdl.rewrite {}{{", if is_named { format!("{root} ") } else { String::new() }));
        // An op of the match must be used, and this shows which one was found.
        for &other in roots.iter().filter(|&&other| other != root) {
            let results = self.declare(Kind::Values, Origin::Result, &format!("results of {other}"));
            self.operation(Some("out.found"), &[results], &[], &[]);
        }
        for _ in 0..self.dice.below(3) {
            self.step(root);
        }
        match (self.dice.below(8), root.origin) {
            (0..4, Origin::Op(Some(0))) => self.line(format_args!("pdl.erase {root}")),
            (0 | 1, Origin::Op(Some(count))) => {
                let values: Option<Vec<_>> = (0..count).map(|_| self.any(Kind::Value, |_| true)).collect();
                match values {
                    Some(values) => self.line(format_args!("pdl.replace {root} with ({})", typed_list(&values))),
                    None => self.replace(root),
                }
            }
            (7, _) if self.is_whole() && self.dice.one_in(4) => self.line(format_args!("pdl.erase {root}")),
            _ => self.replace(root),
        }
        self.line(format_args!("}}"));
    }

    fn replace(&mut self, root: Var) {
        let new = self.create(0);
        self.line(format_args!("pdl.replace {root} with {new}"));
    }

    fn step(&mut self, root: Var) {
        match self.dice.below(6) {
            0 => {
                let kind = self.dice.among([Kind::Attr, Kind::Type, Kind::Types]);
                self.constant(kind);
            }
            1 => {
                let range = self.dice.among([Kind::Values, Kind::Types]);
                let count = self.dice.below(4);
                let parts = self.some(range, count);
                let parts = if parts.is_empty() { format!(": {}", pdl_type(range)) } else { typed_list(&parts) };
                self.declare(range, Origin::Declared, &format!("range {parts}"));
            }
            2 => {
                let (name, arguments, results) = self.dice.among(CONSTRAINTS);
                self.call("rewrite", name, arguments, results, "");
            }
            3 if self.is_whole() => {
                self.line(format_args!("pdl.apply_native_rewrite \"only_even\"({})", typed_list(&[root])));
            }
            _ => {
                let results = 1 + self.dice.below(2);
                let op = self.create(results);
                match op.origin {
                    Origin::Op(Some(1..)) => self.declare(Kind::Value, Origin::Result, &format!("result 0 of {op}")),
                    _ => self.declare(Kind::Values, Origin::Result, &format!("results of {op}")),
                };
            }
        }
    }

    /// Up to `count` variables, each such a range or one of its elements. With more than two ranges, a few rewrites could give
    /// an op a million operands.
    fn some(&mut self, range: Kind, count: usize) -> Vec<Var> {
        let mut ranges = 0;
        let part = |_| {
            let is_range = self.dice.one_in(3) && ranges < 2;
            ranges += usize::from(is_range);
            self.any(if is_range { range } else { range.element() }, |_| true)
        };
        (0..count).filter_map(part).collect()
    }

    fn create(&mut self, results: usize) -> Var {
        let count = self.dice.below(5);
        let (operands, types) = (self.some(Kind::Values, count), self.some(Kind::Types, results));
        let attrs: Vec<_> =
            ATTR_NAMES.into_iter().filter_map(|name| Some((name, self.any(Kind::Attr, |_| true)?))).collect();
        // A name that patterns match lets one rewrite lead to another.
        let name =
            if self.dice.one_in(5) { self.dice.among(OP_NAMES).to_owned() } else { format!("out.p{}", self.number) };
        self.operation(Some(&name), &operands, &attrs, &types)
    }
}
