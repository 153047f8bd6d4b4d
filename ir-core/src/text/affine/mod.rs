//! Affine maps and sets, brought to one spelling.
//!
//! They are stored as that text, from which `structure` reads their expressions for whoever asks. `subscripts` reads and
//! writes maps whose dimensions and symbols are values, as in `%buffer[%i + 1]`.

mod expr;
mod structure;
pub(super) mod subscripts;

use std::fmt::Write;

use hashbrown::HashMap;

use crate::AttrKind;
use crate::lex::{Lexer, Parsed};
use crate::limits::{MAX_AFFINE_OPERATORS, MAX_NESTING};
use expr::Operator::{Add, CeilDiv, FloorDiv, Mod, Mul};
use expr::{Expr, Exprs, Node, Operator};
pub use structure::{AffineConstraint, AffineExpr, AffineMap, AffineSet};

/// Simplifying can expose more to simplify once the result is read again, so it is repeated up to this often.
const MAX_ROUNDS: usize = 16;

/// Reads `affine_map<...>` or `affine_set<...>`, which stands `depth` levels deep.
pub(super) fn read(lexer: &mut Lexer<'_>, depth: usize) -> Parsed<AttrKind> {
    let is_map = lexer.keyword("`affine_map` or `affine_set`")? == "affine_map";
    lexer.expect(b'<')?;
    let kind = read_body(lexer, depth, is_map)?;
    lexer.expect(b'>').map(|()| kind)
}

/// Reads what stands between the brackets of a map or a set.
pub(super) fn read_body(lexer: &mut Lexer<'_>, depth: usize, is_map: bool) -> Parsed<AttrKind> {
    let (start, kind) = (lexer.position(), Reader::new(lexer, depth).body(is_map)?);
    let written = &lexer.text()[lexer.span_from(start)];
    settle(kind, written, depth).map_err(|error| lexer.error_from(start, format!("once simplified, {error}")))
}

/// Simplifies `kind`, which was read from the text `written`, until nothing changes.
fn settle(mut kind: AttrKind, written: &str, depth: usize) -> Parsed<AttrKind> {
    let (is_map, mut previous) = (matches!(kind, AttrKind::AffineMap { .. }), written.to_owned());
    for _ in 0..MAX_ROUNDS {
        let (AttrKind::AffineMap { text, .. } | AttrKind::AffineSet { text }) = &kind else { break };
        if **text == previous {
            break;
        }
        previous = text.to_string();
        kind = Reader::new(&mut Lexer::new(&previous), depth).body(is_map)?;
    }
    Ok(kind)
}

struct Reader<'l, 'a> {
    lexer: &'l mut Lexer<'a>,
    exprs: Exprs,
    names: HashMap<&'a str, Expr>,
    depth: usize,
    operators: usize,
    text: String,
    /// A map's results or a set's constraints, each with whether it is an equality.
    results: Vec<(Expr, bool)>,
    /// Present if values stand for the dimensions and symbols.
    values: Option<subscripts::Values<'a>>,
}

impl<'l, 'a> Reader<'l, 'a> {
    fn new(lexer: &'l mut Lexer<'a>, depth: usize) -> Self {
        let (exprs, names, text, results) = Default::default();
        Self { lexer, exprs, names, depth, operators: 0, text, results, values: None }
    }

    fn body(&mut self, is_map: bool) -> Parsed<AttrKind> {
        let dimensions = self.list(b"()", |reader, position| reader.declare(Node::Dimension(position)))?;
        if self.lexer.peek() == b'['
            && self.list(b"[]", |reader, position| reader.declare(Node::Symbol(position)))? == 0
        {
            self.text.truncate(self.text.len() - "[]".len());
        }
        let separator = if is_map { "->" } else { ":" };
        self.lexer.expect_mark(separator)?;
        self.text.extend([" ", separator, " "]);
        if !is_map {
            if self.list(b"()", |reader, _| reader.constraint())? == 0 {
                self.text.insert_str(self.text.len() - 1, "0 == 0");
            }
            return Ok(AttrKind::AffineSet { text: self.text[..].into() });
        }
        let mut is_identity = true;
        let results = self.list(b"()", |reader, position| {
            let result = reader.sum()?;
            is_identity &= reader.exprs.node(result) == Node::Dimension(position);
            reader.write(result, false);
            reader.results.push((result, false));
            Ok(())
        })?;
        Ok(AttrKind::AffineMap {
            dimensions,
            results,
            is_identity: is_identity && results == dimensions,
            text: self.text[..].into(),
        })
    }

    /// Copies a list's punctuation to the text, and returns its length.
    fn list(&mut self, brackets: &[u8; 2], mut item: impl FnMut(&mut Self, u32) -> Parsed) -> Parsed<u32> {
        self.lexer.expect(brackets[0])?;
        self.text.push(brackets[0].into());
        let mut count = 0;
        while !self.lexer.eat(brackets[1]) {
            if count > 0 {
                self.lexer.expect(b',')?;
                self.text.push_str(", ");
            }
            self.operators = 0;
            item(self, count)?;
            count += 1;
        }
        self.text.push(brackets[1].into());
        Ok(count)
    }

    fn declare(&mut self, node: Node) -> Parsed {
        let (start, name) = (self.lexer.position(), self.lexer.keyword("a name, such as `d0`")?);
        let expr = self.exprs.intern(node);
        if self.names.insert(name, expr).is_some() {
            return Err(self.lexer.error_from(start, format!("`{name}` is already defined")));
        }
        self.write(expr, false);
        Ok(())
    }

    fn constraint(&mut self) -> Parsed {
        let left = self.sum()?;
        let relation = self.lexer.peek();
        if !(matches!(relation, b'>' | b'<' | b'=') && self.lexer.eat(relation) && self.lexer.eat(b'=')) {
            return Err(self.lexer.expected("`>=`, `<=` or `==`"));
        }
        let right = self.sum()?;
        let difference =
            if relation == b'<' { self.exprs.subtract(right, left) } else { self.exprs.subtract(left, right) };
        self.write(difference, false);
        self.results.push((difference, relation == b'='));
        self.text.push_str(if relation == b'=' { " == 0" } else { " >= 0" });
        Ok(())
    }

    fn count_operator(&mut self) -> Parsed {
        self.operators += 1;
        if self.operators > MAX_AFFINE_OPERATORS {
            return Err(self
                .lexer
                .error(format!("this expression is past the limit of {MAX_AFFINE_OPERATORS} operators")));
        }
        Ok(())
    }

    fn sum(&mut self) -> Parsed<Expr> {
        let mut sum = self.product()?;
        while let sign @ (b'+' | b'-') = self.lexer.peek() {
            self.count_operator()?;
            self.lexer.advance(1);
            let term = self.product()?;
            sum = if sign == b'+' { self.exprs.apply(Add, sum, term) } else { self.exprs.subtract(sum, term) };
        }
        Ok(sum)
    }

    fn product(&mut self) -> Parsed<Expr> {
        let mut product = self.operand()?;
        loop {
            let start = self.lexer.position();
            let operator = match self.lexer.peek_keyword() {
                "floordiv" => FloorDiv,
                "ceildiv" => CeilDiv,
                "mod" => Mod,
                _ if self.lexer.peek() == b'*' => Mul,
                _ => return Ok(product),
            };
            self.count_operator()?;
            self.lexer.advance(spelling(operator).trim().len());
            let factor = self.operand()?;
            if !(self.exprs.is_symbolic(factor) || (operator == Mul && self.exprs.is_symbolic(product))) {
                return Err(self.lexer.error_from(start, "this is not affine: it must be by a constant or by symbols"));
            }
            product = self.exprs.apply(operator, product, factor);
        }
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.lexer.position();
        if self.lexer.eat_mark("-9223372036854775808") {
            return Ok(self.exprs.intern(Node::Constant(i64::MIN)));
        }
        match self.lexer.peek() {
            b'0'..=b'9' => self.lexer.integer().map(|value| self.exprs.intern(Node::Constant(value))),
            b'(' | b'-' if self.depth >= MAX_NESTING => {
                Err(self.lexer.error(format!("the nesting is past the limit of {MAX_NESTING} levels")))
            }
            mark @ (b'(' | b'-') => {
                self.lexer.advance(1);
                self.depth += 1;
                let inner = if mark == b'(' { self.sum() } else { self.operand() }?;
                self.depth -= 1;
                if mark == b'(' {
                    self.lexer.expect(b')').map(|()| inner)
                } else {
                    Ok(self.exprs.apply_constant(Mul, inner, -1))
                }
            }
            _ if self.values.is_some() => self.value(),
            _ => {
                let name = self.lexer.keyword("an affine expression")?;
                let known = self.names.get(name).copied();
                known.ok_or_else(|| self.lexer.error_from(start, format!("`{name}` is no dimension or symbol here")))
            }
        }
    }

    /// Writes `expr`, in parentheses if it has an operator and stands in a `tight` place.
    fn write(&mut self, expr: Expr, tight: bool) {
        // Writing to a string cannot fail.
        let _ = match self.exprs.node(expr) {
            Node::Constant(value) => write!(self.text, "{value}"),
            Node::Dimension(position) => write!(self.text, "d{position}"),
            Node::Symbol(position) => write!(self.text, "s{position}"),
            Node::Binary(operator, left, right) => {
                self.text.extend(tight.then_some('('));
                self.write_binary(operator, left, right);
                self.text.extend(tight.then_some(')'));
                Ok(())
            }
        };
    }

    fn write_binary(&mut self, operator: Operator, left: Expr, right: Expr) {
        let constant = self.exprs.constant(right);
        if operator == Mul && constant == Some(-1) {
            self.text.push('-');
            return self.write(left, true);
        }
        self.write(left, operator != Add);
        let negated = |value: i64| value.checked_neg().filter(|&size| size > 0 && operator == Add);
        let scaled = self.exprs.with_constant(right, Mul).and_then(|(term, factor)| Some((term, negated(factor)?)));
        if let Some(size) = constant.and_then(negated) {
            self.text.extend([" - ", &size.to_string()]);
        } else if let Some((term, factor)) = scaled {
            self.text.push_str(" - ");
            self.write(term, factor > 1 || matches!(self.exprs.node(term), Node::Binary(Add, ..)));
            self.text.extend((factor > 1).then(|| format!(" * {factor}")));
        } else {
            self.text.push_str(spelling(operator));
            self.write(right, operator != Add);
        }
    }
}

fn spelling(operator: Operator) -> &'static str {
    match operator {
        Add => " + ",
        Mul => " * ",
        FloorDiv => " floordiv ",
        CeilDiv => " ceildiv ",
        Mod => " mod ",
    }
}
