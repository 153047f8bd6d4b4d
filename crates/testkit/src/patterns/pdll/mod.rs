//! Writes random PDLL that uses the whole language, and beside each pattern IR that matches it or narrowly misses.
//!
//! One walk writes both. `dice` decides the pattern and `noise` only the IR, so walking again with the same `dice` gives
//! another function for the same pattern. Each rewrite uses only what dominates its root, and so must leave valid IR.

mod conditions;
mod regions;
mod rewrite;

use std::fmt::Write;

use pdl_vm::Kind;
use pdlvm::fuzz::{Dice, Unstructured};

use super::{Language, joined, next_choices};

const DECLARATIONS: &str = "\
Constraint Small(a: Attr) => a >= 0 && a < 2;
Constraint Unary(x: Value) -> Value => op<t.u>(x) -> (_: Type);
Rewrite Wrap(x: Value, t: Type) -> Value => op<out.wrap>(x) -> (t);
";

/// The arguments of each function.
const ARGUMENTS: [(&str, &str); 4] = [("%x", "i32"), ("%y", "i32"), ("%z", "i32"), ("%w", "i8")];
const NUMBERS: [&str; 8] = ["1 : i32", "1 : i32", "2 : i32", "0 : i32", "-1 : i32", "4 : i32", "1 : i8", "1.0 : f32"];

/// The text of a valid pattern set, and two inputs for it.
pub fn random_pdll(bytes: &mut Unstructured<'_>, language: Language) -> (String, Vec<String>) {
    let noise = &mut Dice::new(bytes);
    let is_plain = language != Language::Whole || noise.one_in(3);
    let (mut text, mut inputs, mut choices) = (DECLARATIONS.to_owned(), vec![String::new(); 2], Vec::new());
    for number in 0..noise.among([1, 2, 2, 3, 4]) {
        next_choices(noise, &mut choices);
        let benefit = noise.below(2);
        for copy in 0..4 {
            let mut bytes = Unstructured::new(&choices);
            let dice = &mut Dice::new(&mut bytes);
            let mut writer = Writer { dice, noise, language, is_plain, so_far: SoFar::default() };
            let pattern = writer.pattern(number, benefit);
            text += if copy == 0 { &pattern } else { "" };
            let arguments = joined(&ARGUMENTS, |(name, ty)| format!("{name}: {ty}"));
            let _ = writeln!(inputs[copy % 2], "func.func @f{number}_{copy}({arguments}) {{\n{}}}", writer.so_far.ir);
        }
    }
    (text, inputs)
}

/// A value of the IR, and its type.
type Typed = (String, &'static str);

/// What the pattern says, and what stands for it in the IR.
type Both<T> = (String, T);

#[derive(Default)]
struct SoFar {
    /// The variables that are in reach, each with its values in the IR.
    vars: Vec<(Kind, String, Vec<Typed>)>,
    /// The statements of the match.
    statements: String,
    /// The ops of the block that is being written.
    ir: String,
    /// The labels of the matched blocks.
    labels: Vec<String>,
    /// The label and the number of arguments of a block that is alone in a region of the root.
    inlinable: Option<(String, usize)>,
    names: usize,
    ir_names: usize,
    /// How many more `either`s there may be.
    eithers: usize,
    is_in_for: bool,
    /// Whether the next ops must do without optional attributes.
    needs_one_copy: bool,
}

struct Writer<'a, 'u, 'data, 'v, 'more> {
    dice: &'a mut Dice<'u, 'data>,
    noise: &'a mut Dice<'v, 'more>,
    language: Language,
    /// Whether to keep to what PDL can say.
    is_plain: bool,
    so_far: SoFar,
}

/// What an op must have.
#[derive(Default)]
struct Wanted {
    name: Option<&'static str>,
    /// How many levels of ops may be below it.
    depth: usize,
    first_operand: Option<Both<Vec<Typed>>>,
    /// Its successors in the pattern and in the IR.
    successors: Both<String>,
    has_one_result: bool,
    is_root: bool,
}

impl Writer<'_, '_, '_, '_, '_> {
    fn has_natives(&self) -> bool {
        self.language != Language::LikeMlirWithoutNatives
    }

    fn pattern(&mut self, number: usize, benefit: usize) -> String {
        (self.so_far.eithers, self.so_far.is_in_for) = (self.dice.among([0, 1, 2, 3, 4, 5]), self.dice.one_in(5));
        let (depth, branches) = (self.dice.among([1, 2, 2, 0]), !self.is_plain && self.dice.one_in(6));
        let has_one_result = !branches && self.dice.one_in(2);
        let mut wanted = Wanted { depth, has_one_result, is_root: true, ..Wanted::default() };
        if branches {
            (wanted.name, wanted.successors) = (Some("t.br"), self.successors(&["^one", "^two"]));
        }
        let (root, results) = self.op(wanted);
        self.statement(format!("let root = {root};"));
        self.so_far.vars.push((Kind::Op, "root".to_owned(), Vec::new()));
        let other = if branches { None } else { self.surroundings(&results) };
        let ending = if branches { "^one:\n\"t.end\"() : () -> ()\n^two:\nreturn\n" } else { "return\n" };
        self.so_far.ir += ending;
        for _ in 0..self.dice.among([0, 0, 1, 1, 2]) * usize::from(self.has_natives()) {
            let condition = self.condition(2);
            self.statement(format!("{condition};"));
        }
        let rewrite = self.rewrite(number, other, has_one_result, branches);
        let text =
            format!("Pattern p{number} with benefit({benefit}) {{\n{}  {rewrite};\n}}\n", self.so_far.statements);
        if self.so_far.is_in_for { format!("for (Name, N) in [(t.a, 1), (t.b, 2)] {{\n{text}}}\n") } else { text }
    }

    /// Uses the root's `results`, and may add an op around the root, or another root whose name it gives.
    fn surroundings(&mut self, results: &[Typed]) -> Option<&'static str> {
        self.ir_op("t.sink", results, "", &[]);
        let link = self.any(Kind::Value).filter(|_| self.language == Language::Whole);
        match (self.dice.below(8), link) {
            (0 | 1, Some(link)) => {
                // An export tries all users for one copy before the next copy, so there another match could win.
                self.so_far.eithers *= usize::from(!self.is_plain);
                self.so_far.needs_one_copy = self.is_plain;
                let vars = std::mem::take(&mut self.so_far.vars);
                let start = self.so_far.ir.len();
                let (op, _) = self.op(Wanted { first_operand: Some(link), ..Wanted::default() });
                let twin = self.so_far.ir[start..].replace("%r", "%twin").replace("id = ", "twin = ");
                self.so_far.ir += if twin.lines().count() == 1 && !twin.contains("(%twin") { &twin } else { "" };
                self.statement(format!("let other = {op};"));
                self.so_far.vars = vars;
                return Some("other");
            }
            (2, Some((link, _))) if !self.is_plain => {
                self.statement(format!("let around = op<> -> () {{ ^({link}, _: ValueRange): {{}} }};"));
            }
            (3, _) if !self.is_plain => {
                self.statement("let around = op<t.around> -> () { ^around: { root; } };".to_owned());
                self.so_far.ir = format!("\"t.around\"() ({{\n{}}}) : () -> ()\n", self.so_far.ir);
            }
            _ => {}
        }
        None
    }

    fn statement(&mut self, statement: String) {
        let _ = writeln!(self.so_far.statements, "  {statement}");
    }

    fn new_name(&mut self, stem: &str) -> String {
        self.so_far.names += 1;
        format!("{stem}{}", self.so_far.names)
    }

    /// Declares a variable where it is used.
    fn declare(&mut self, kind: Kind, constraint: &str, values: Vec<Typed>) -> Both<Vec<Typed>> {
        let name = self.new_name("v");
        self.so_far.vars.push((kind, name.clone(), values.clone()));
        (format!("{name}: {constraint}"), values)
    }

    fn any(&mut self, kind: Kind) -> Option<Both<Vec<Typed>>> {
        let vars = self.so_far.vars.iter().filter(|var| var.0 == kind).map(|var| (var.1.clone(), var.2.clone()));
        self.dice.pick(&vars.collect::<Vec<_>>())
    }

    fn name(&mut self, kind: Kind) -> Option<String> {
        self.any(kind).map(|var| var.0)
    }

    fn ir_value(&mut self, ty: &'static str) -> Typed {
        self.so_far.ir_names += 1;
        (format!("%r{}", self.so_far.ir_names), ty)
    }

    fn ir_arguments(&mut self, count: usize) -> Vec<Typed> {
        (0..count).map(|_| self.noise.among(ARGUMENTS)).map(|(name, ty)| (name.to_owned(), ty)).collect()
    }

    /// Adds an op to the IR. What stands `between` its operands and its type is written as it is.
    fn ir_op(&mut self, name: &str, operands: &[Typed], between: &str, results: &[Typed]) {
        let (names, types) =
            (|list| joined(list, |it: &Typed| it.0.clone()), |list| joined(list, |it: &Typed| it.1.into()));
        let start = if results.is_empty() { String::new() } else { names(results) + " = " };
        let (values, from, to) = (names(operands), types(operands), types(results));
        let _ = writeln!(self.so_far.ir, "{start}\"{name}\"({values}){between} : ({from}) -> ({to})");
    }

    /// An op of the match, and its results.
    fn op(&mut self, wanted: Wanted) -> Both<Vec<Typed>> {
        let name = wanted.name.unwrap_or_else(|| self.dice.among(["t.a", "t.b"]));
        let (written, name) = match self.dice.below(8) {
            0 | 1 if self.so_far.is_in_for && wanted.name.is_none() => ("Name", self.noise.among(["t.a", "t.b"])),
            2 if !wanted.is_root => ("", name),
            _ => (name, name),
        };
        let mut entries = Vec::from_iter(wanted.first_operand);
        let length = self.dice.among([1, 1, 2, 2, 0]);
        let range_at = self.dice.below(4 * length + 1);
        for position in 0..length {
            // MLIR lets a range that is not last overlap the rest.
            let is_range = position == range_at && (self.language == Language::Whole || position + 1 == length);
            entries.push(if is_range { self.range() } else { self.operand(wanted.depth) });
        }
        let (attrs, ir_attrs) = self.attrs();
        let (types, results) = self.results(wanted.has_one_result, wanted.name.is_some());
        let (regions, ir_regions) = match !self.is_plain && wanted.name.is_none() && self.dice.one_in(3) {
            true => self.regions(wanted.depth, wanted.is_root),
            false => Default::default(),
        };
        let (operands, (successors, ir_successors)) = (joined(&entries, |entry| entry.0.clone()), wanted.successors);
        let ir_operands: Vec<_> = entries.into_iter().flat_map(|entry| entry.1).collect();
        self.ir_op(name, &ir_operands, &format!("{ir_successors}{ir_regions} {{{ir_attrs}}}"), &results);
        (format!("op<{written}>({operands}) {{{attrs}}}{successors}{types}{regions}"), results)
    }

    fn results(&mut self, has_one: bool, has_none: bool) -> Both<Vec<Typed>> {
        let (text, count) = match self.dice.below(5) {
            _ if has_none => (" -> ()".to_owned(), 0),
            0 if !has_one => (String::new(), self.noise.below(3)),
            1 if !has_one => (format!(" -> ({})", self.declare(Kind::Types, "TypeRange", Vec::new()).0), 2),
            2 if !has_one => (format!(" -> ({}, {})", self.ty(), self.ty()), 2),
            _ => (format!(" -> ({})", self.ty()), 1),
        };
        let types: Vec<_> = (0..count).map(|_| if self.noise.one_in(12) { "i8" } else { "i32" }).collect();
        (text, types.into_iter().map(|ty| self.ir_value(ty)).collect())
    }

    fn ty(&mut self) -> String {
        match (self.dice.below(4), self.name(Kind::Type)) {
            (0, Some(again)) => again,
            (1, _) => "type<\"i32\">".to_owned(),
            _ => self.declare(Kind::Type, "Type", Vec::new()).0,
        }
    }

    /// One value, or an `either` of two.
    fn operand(&mut self, depth: usize) -> Both<Vec<Typed>> {
        if self.so_far.eithers == 0 || self.dice.one_in(4) {
            return self.value(depth);
        }
        self.so_far.eithers -= 1;
        let [(first, left), (second, right)] = [(); 2].map(|()| self.value(depth));
        (
            format!("either({first}, {second})"),
            if self.noise.one_in(2) { [right, left] } else { [left, right] }.concat(),
        )
    }

    fn value(&mut self, depth: usize) -> Both<Vec<Typed>> {
        let (text, values) = match (self.dice.below(10), self.any(Kind::Value)) {
            (0..4, _) if depth > 0 => {
                let (op, results) = self.op(Wanted { depth: depth - 1, has_one_result: true, ..Wanted::default() });
                (if self.dice.one_in(3) { op + ".0" } else { op }, results)
            }
            (4, Some(again)) => again,
            (5 | 6, _) if self.has_natives() => {
                let (attr, number) = self.number();
                let value = self.ir_value(number.rsplit(' ').next().unwrap_or_default());
                let _ = writeln!(self.so_far.ir, "{} = arith.constant {number}", value.0);
                (format!("constant({attr})"), vec![value])
            }
            (7, _) if depth > 0 => {
                let ((inner, operand), result) = (self.value(0), vec![self.ir_value("i32")]);
                self.ir_op("t.u", &operand, "", &result);
                (format!("Unary({inner})"), result)
            }
            (choice, _) => {
                let constraint = if choice == 8 { format!("Value<{}>", self.ty()) } else { "Value".to_owned() };
                let argument = self.ir_arguments(1);
                self.declare(Kind::Value, &constraint, argument)
            }
        };
        (text, if self.noise.one_in(30) { self.ir_arguments(1) } else { values })
    }

    fn range(&mut self) -> Both<Vec<Typed>> {
        if self.is_plain || self.dice.one_in(2) {
            let count = self.noise.below(3);
            let values = self.ir_arguments(count);
            return self.declare(Kind::Values, "ValueRange", values);
        }
        let first = self.value(0);
        let second = if self.dice.one_in(2) { self.range() } else { self.value(0) };
        let text = format!(
            "({}, {})",
            first.0,
            if second.0.starts_with('(') { &second.0[1..second.0.len() - 1] } else { &second.0 }
        );
        (text, [first.1, second.1].concat())
    }

    /// What matches a number.
    fn number(&mut self) -> Both<&'static str> {
        let (any, near) = (self.noise.among(NUMBERS), self.noise.among(["1 : i32", "1 : i32", "1 : i32", "1 : i8"]));
        match (self.dice.below(10), self.name(Kind::Attr)) {
            (0, _) => ("1 : i32".to_owned(), near),
            (1, Some(again)) => (again, near),
            (2, _) if self.has_natives() => (if self.so_far.is_in_for { "N" } else { "1" }.to_owned(), near),
            (3, Some(again)) if self.language == Language::Whole => (format!("{again} * {again}"), near),
            (4, _) if self.language == Language::Whole => {
                let constraint = format!("Attr<{}>", self.ty());
                (self.declare(Kind::Attr, &constraint, Vec::new()).0, any)
            }
            _ => (self.declare(Kind::Attr, "Attr", Vec::new()).0, any),
        }
    }

    fn attrs(&mut self) -> Both<String> {
        self.so_far.ir_names += 1;
        let (mut entries, mut ir) = (Vec::new(), vec![format!("id = {}", self.so_far.ir_names)]);
        for name in ["k", "m"] {
            let form = self.dice.below(if self.has_natives() { 24 } else { 3 });
            let (entry, value, odds_of_absence) = match form {
                0 | 3 => Some(self.number()).map(|(text, it)| (format!("{name} = {text}"), it.to_owned(), 20)),
                4 | 5 if !self.so_far.needs_one_copy => {
                    Some(self.number()).map(|(text, it)| (format!("{name}? = {text}"), it.to_owned(), 2))
                }
                6 => Some((format!("!{name}"), "unit".to_owned(), if self.noise.one_in(4) { 0 } else { 1 })),
                7 => Some(self.number()).map(|(text, it)| match self.dice.one_in(2) {
                    true => (format!("{name} = [\"a\", {text}]"), format!("[\"a\", {it}]"), 20),
                    false => (format!("{name} = {{n = {text}}}"), format!("{{n = {it}}}"), 20),
                }),
                _ => None,
            }
            .unwrap_or((String::new(), "1 : i32".to_owned(), 2));
            entries.extend(Some(entry).filter(|entry| !entry.is_empty()));
            ir.extend((!self.noise.one_in(odds_of_absence)).then(|| format!("{name} = {value}")));
        }
        (entries.join(", "), ir.join(", "))
    }
}
