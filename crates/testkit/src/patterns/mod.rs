//! Writes random pattern sets that use the whole of PDL, from so few names that the patterns share tests and compete.

mod natives;
mod pdll;
mod rewrite;

use std::fmt::Write;

use pdl_vm::Kind;
use pdlvm::fuzz::{Dice, Unstructured};

use natives::CONSTRAINTS;
pub use natives::natives;
pub use pdll::random_pdll;

/// How much of the language to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// All of it.
    Whole,
    /// What MLIR's lowering gives the same meaning: none of the departures, such as ties.
    LikeMlir,
    /// What MLIR runs alike with no natives registered.
    LikeMlirWithoutNatives,
}

/// The text of a valid pattern set. Every variable has a name, and the patterns are called `@p0`, `@p1` and so on.
pub fn random_patterns(bytes: &mut Unstructured<'_>, language: Language) -> String {
    let mut dice = Dice::new(bytes);
    let count = dice.among([1, 2, 3, 4, 6, 9]);
    let first_benefit = dice.below(count);
    let (mut text, mut choices) = (String::new(), Vec::new());
    for number in 0..count {
        next_choices(&mut dice, &mut choices);
        let benefit = if language == Language::Whole { dice.below(3) } else { (first_benefit + number) % count };
        let _ = writeln!(text, "pdl.pattern @p{number} : benefit({benefit}) {{");
        let mut bytes = Unstructured::new(&choices);
        let dice = &mut Dice::new(&mut bytes);
        Writer { dice, text: &mut text, language, number, vars: Vec::new(), ops: 0 }.pattern();
        text.push_str("}\n");
    }
    text
}

/// Draws the choices of the next pattern. Often they are those of the one before but for one, so the two match the same ops.
fn next_choices(dice: &mut Dice<'_, '_>, choices: &mut Vec<u8>) {
    if !choices.is_empty() && dice.one_in(2) {
        let at = dice.below(CHOICES);
        choices[at] = dice.below(256) as u8;
    } else {
        *choices = (0..CHOICES).map(|_| dice.below(256) as u8).collect();
    }
}

/// A variable of the pattern that is being written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Var {
    number: usize,
    kind: Kind,
    origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    /// `pdl.operand`, `pdl.attribute` and their like.
    Declared,
    /// A `pdl.operation` that lists this many result types, or with `None` a range of them.
    Op(Option<usize>),
    /// `pdl.result` or `pdl.results`.
    Result,
    Native,
}

impl std::fmt::Display for Var {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "%v{}", self.number)
    }
}

fn pdl_type(kind: Kind) -> &'static str {
    match kind {
        Kind::Op => "!pdl.operation",
        Kind::Value => "!pdl.value",
        Kind::Type => "!pdl.type",
        Kind::Attr => "!pdl.attribute",
        Kind::Ops => "!pdl.range<operation>",
        Kind::Values => "!pdl.range<value>",
        Kind::Types => "!pdl.range<type>",
    }
}

fn joined<T>(items: &[T], spell: impl Fn(&T) -> String) -> String {
    items.iter().map(spell).collect::<Vec<_>>().join(", ")
}

/// `%a, %b : !pdl.value, !pdl.type`
fn typed_list(vars: &[Var]) -> String {
    format!("{} : {}", joined(vars, Var::to_string), joined(vars, |var| pdl_type(var.kind).to_owned()))
}

const OP_NAMES: [&str; 4] = ["t.a", "t.b", "t.a", "t.c"];
const ATTR_NAMES: [&str; 2] = ["k", "m"];
const TYPES: [&str; 4] = ["i32", "i64", "f32", "index"];
const ATTRS: [&str; 6] = ["0 : i32", "1 : i32", "1 : i64", "\"a\"", "unit", "i32"];
const MAX_OPS: usize = 6;
/// About as many as a middling pattern takes.
const CHOICES: usize = 128;

struct Writer<'a, 'u, 'data> {
    dice: &'a mut Dice<'u, 'data>,
    text: &'a mut String,
    language: Language,
    number: usize,
    vars: Vec<Var>,
    /// How many ops of the match are begun.
    ops: usize,
}

impl Writer<'_, '_, '_> {
    fn is_whole(&self) -> bool {
        self.language == Language::Whole
    }

    fn pattern(&mut self) {
        let depth = self.dice.below(3);
        let mut roots = vec![self.op(depth, None, false)];
        for _ in 0..self.dice.among([0, 0, 0, 0, 1, 1, 2, 3]) {
            let link = match self.dice.one_in(3) {
                true => self
                    .any(Kind::Op, |var| var.origin != Origin::Native && var.origin != Origin::Op(Some(0)))
                    .map(|op| {
                        let kind = self.dice.among([Kind::Value, Kind::Value, Kind::Values]);
                        self.result_of(op, kind)
                    }),
                false => {
                    let kind = self.dice.among([Kind::Value, Kind::Value, Kind::Value, Kind::Values]);
                    self.again(kind).filter(|var| var.origin != Origin::Native)
                }
            };
            if link.is_some() {
                let depth = self.dice.below(2);
                roots.push(self.op(depth, link, false));
            }
        }
        // A result must exist even if no matched op uses it.
        if self.dice.one_in(4)
            && let Some(op) = self.any(Kind::Op, |_| true)
        {
            let kind = self.dice.among([Kind::Value, Kind::Value, Kind::Values]);
            self.result_of(op, kind);
        }
        for _ in 0..self.dice.among([0, 0, 0, 1, 1, 2]) {
            self.constraint();
        }
        self.rewrite(&roots);
    }

    fn line(&mut self, line: std::fmt::Arguments<'_>) {
        let _ = writeln!(self.text, "  {line}");
    }

    fn new_var(&mut self, kind: Kind, origin: Origin) -> Var {
        let var = Var { number: self.vars.len(), kind, origin };
        self.vars.push(var);
        var
    }

    fn declare(&mut self, kind: Kind, origin: Origin, op: &str) -> Var {
        let var = self.new_var(kind, origin);
        self.line(format_args!("{var} = pdl.{op}"));
        var
    }

    fn any(&mut self, kind: Kind, suits: impl Fn(&Var) -> bool) -> Option<Var> {
        let vars: Vec<_> = self.vars.iter().copied().filter(|var| var.kind == kind && suits(var)).collect();
        self.dice.pick(&vars)
    }

    /// A variable to use a second time in the match.
    fn again(&mut self, kind: Kind) -> Option<Var> {
        let is_whole = self.is_whole();
        self.any(kind, |var| is_whole || (var.origin == Origin::Declared && var.kind != Kind::Types))
    }

    fn sometimes_again(&mut self, kind: Kind, odds: usize) -> Option<Var> {
        if self.dice.one_in(odds) { self.again(kind) } else { None }
    }

    /// The kinds of the entries of an operand or result list.
    fn list(&mut self, single: Kind, range: Kind, least: usize) -> Vec<Kind> {
        let length = self.dice.among([1, 1, 2, 0, 2, 3]).max(least);
        let mut kinds: Vec<_> = (0..length).map(|_| if self.dice.one_in(4) { range } else { single }).collect();
        if !self.is_whole() && kinds.iter().filter(|&&kind| kind == range).count() == 1 {
            kinds.sort();
        }
        kinds
    }

    /// Writes an op of the match with up to `depth` levels of ops below it, one of which uses `link`.
    fn op(&mut self, depth: usize, link: Option<Var>, needs_result: bool) -> Var {
        self.ops += 1;
        let mut kinds = self.list(Kind::Value, Kind::Values, usize::from(link.is_some()));
        let is_direct = depth == 0 || self.dice.one_in(3);
        let mut link_at = self.dice.below(kinds.len());
        if let Some(link) = link.filter(|_| is_direct) {
            kinds[link_at] = link.kind;
            if !self.is_whole() && kinds.iter().filter(|kind| kind.is_range()).count() == 1 {
                kinds.sort();
                link_at = kinds.iter().position(|&kind| kind == link.kind).unwrap_or(link_at);
            }
        }
        let operand = |(position, kind)| match link.filter(|_| position == link_at) {
            Some(link) if is_direct => link,
            Some(link) => {
                let below = self.op(depth - 1, Some(link), true);
                self.result_of(below, kind)
            }
            None => self.operand(kind, depth),
        };
        let operands: Vec<_> = kinds.into_iter().enumerate().map(operand).collect();
        if self.is_whole() && self.dice.one_in(8) {
            self.constraint();
        }
        let mut attrs = Vec::new();
        for name in ATTR_NAMES.into_iter().chain(self.is_whole().then_some(ATTR_NAMES[0])) {
            if self.dice.one_in(if attrs.is_empty() { 5 } else { 3 }) {
                attrs.push((name, self.attr()));
            }
        }
        let kinds = self.list(Kind::Type, Kind::Types, usize::from(needs_result));
        let types: Vec<_> = kinds.into_iter().map(|kind| self.ty(kind)).collect();
        let name = (!self.dice.one_in(6)).then(|| self.dice.among(OP_NAMES));
        self.operation(name, &operands, &attrs, &types)
    }

    fn operation(&mut self, name: Option<&str>, operands: &[Var], attrs: &[(&str, Var)], types: &[Var]) -> Var {
        let mut op = name.map_or("operation".to_owned(), |name| format!("operation \"{name}\""));
        if !operands.is_empty() {
            let _ = write!(op, "({})", typed_list(operands));
        }
        if !attrs.is_empty() {
            let _ = write!(op, " {{{}}}", joined(attrs, |(name, var)| format!("\"{name}\" = {var}")));
        }
        if !types.is_empty() {
            let _ = write!(op, " -> ({})", typed_list(types));
        }
        let results = types.iter().all(|ty| ty.kind == Kind::Type).then_some(types.len());
        self.declare(Kind::Op, Origin::Op(results), &op)
    }

    fn operand(&mut self, kind: Kind, depth: usize) -> Var {
        if depth > 0 && self.ops < MAX_OPS && self.dice.one_in(2) {
            let below = self.op(depth - 1, None, true);
            return self.result_of(below, kind);
        }
        if self.dice.one_in(8)
            && let Some(op) = self.any(Kind::Op, |var| !matches!(var.origin, Origin::Native | Origin::Op(Some(0))))
        {
            return self.result_of(op, kind);
        }
        self.sometimes_again(kind, 4).unwrap_or_else(|| {
            let (op, ty) = if kind == Kind::Value { ("operand", Kind::Type) } else { ("operands", Kind::Types) };
            let op = if self.dice.one_in(3) { format!("{op} : {}", self.ty(ty)) } else { op.to_owned() };
            self.declare(kind, Origin::Declared, &op)
        })
    }

    fn result_of(&mut self, op: Var, kind: Kind) -> Var {
        let position = match op.origin {
            Origin::Op(Some(count)) if !self.dice.one_in(16) => self.dice.below(count),
            _ => self.dice.among([0, 0, 0, 1, 2]),
        };
        let text = match (kind, self.dice.one_in(4)) {
            (Kind::Value, false) => format!("result {position} of {op}"),
            (_, false) => format!("results of {op}"),
            (_, true) => format!("results {position} of {op} -> {}", pdl_type(kind)),
        };
        self.declare(kind, Origin::Result, &text)
    }

    fn ty(&mut self, kind: Kind) -> Var {
        self.sometimes_again(kind, 3).unwrap_or_else(|| match self.dice.one_in(4) {
            true => self.constant(kind),
            false => self.declare(kind, Origin::Declared, if kind == Kind::Type { "type" } else { "types" }),
        })
    }

    fn constant(&mut self, kind: Kind) -> Var {
        let op = match kind {
            Kind::Type => format!("type : {}", self.dice.among(TYPES)),
            Kind::Types => {
                let types: Vec<_> = (0..self.dice.below(3)).map(|_| self.dice.among(TYPES)).collect();
                format!("types : [{}]", types.join(", "))
            }
            _ => format!("attribute = {}", self.dice.among(ATTRS)),
        };
        self.declare(kind, Origin::Declared, &op)
    }

    fn attr(&mut self) -> Var {
        self.sometimes_again(Kind::Attr, 4).unwrap_or_else(|| match self.dice.below(3) {
            0 => self.declare(Kind::Attr, Origin::Declared, "attribute"),
            1 => self.constant(Kind::Attr),
            _ => {
                // MLIR binds a free type to null where an attribute has none.
                let ty = if self.is_whole() { self.ty(Kind::Type) } else { self.constant(Kind::Type) };
                self.declare(Kind::Attr, Origin::Declared, &format!("attribute : {ty}"))
            }
        })
    }

    fn constraint(&mut self) {
        // In MLIR, patterns that call one constraint may read each other's results.
        let may_give =
            self.is_whole() || (self.number == 0 && self.vars.iter().all(|var| var.origin != Origin::Native));
        let (name, arguments, results) = self.dice.among(CONSTRAINTS);
        // MLIR has no constraint that gives an op.
        if results.is_empty() || (may_give && (self.is_whole() || results != [Kind::Op])) {
            let negated = results.is_empty() && self.dice.one_in(3);
            self.call("constraint", name, arguments, results, if negated { " {isNegated = true}" } else { "" });
        }
    }

    /// Calls a native, if there are variables to give it.
    fn call(&mut self, role: &str, name: &str, arguments: &[Kind], results: &[Kind], attrs: &str) {
        let arguments: Option<Vec<_>> = arguments.iter().map(|&kind| self.any(kind, |_| true)).collect();
        let Some(arguments) = arguments.filter(|_| self.language != Language::LikeMlirWithoutNatives) else { return };
        let call = format!("pdl.apply_native_{role} \"{name}\"({})", typed_list(&arguments));
        let vars: Vec<_> = results.iter().map(|&kind| self.new_var(kind, Origin::Native)).collect();
        let (names, types) = (joined(&vars, Var::to_string), joined(results, |&kind| pdl_type(kind).to_owned()));
        match results {
            [] => self.line(format_args!("{call}{attrs}")),
            _ => self.line(format_args!("{names} = {call} : {types}")),
        }
    }
}
