//! Affine maps and sets as expressions, for code that asks about them or makes them.

use std::fmt;

use super::expr::{Expr, Exprs, Node, Operator};
use super::{Reader, spelling};
use crate::lex::Lexer;
use crate::{Attr, AttrKind, Context, ParseError};

/// An expression in an [`AffineMap`] or an [`AffineSet`]. As in MLIR, `a - b` is `a + b * -1`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AffineExpr {
    /// `4`
    Constant(i64),
    /// `d0`, by its position.
    Dimension(u32),
    /// `s0`, by its position.
    Symbol(u32),
    /// `a + b`
    Add(Box<[AffineExpr; 2]>),
    /// `a * b`
    Mul(Box<[AffineExpr; 2]>),
    /// `a floordiv b`
    FloorDiv(Box<[AffineExpr; 2]>),
    /// `a ceildiv b`
    CeilDiv(Box<[AffineExpr; 2]>),
    /// `a mod b`
    Mod(Box<[AffineExpr; 2]>),
}

/// What an `affine_map<...>` holds.
///
/// ```
/// use pdlvm_ir::{AffineExpr, Context};
///
/// let mut context = Context::new();
/// let attr = context.parse_attr("affine_map<(i, j, k) -> (k, i, j)>")?;
/// let mut map = context.affine_map(attr).unwrap();
/// assert_eq!(map.permutation(), Some(vec![2, 0, 1]));
/// map.results[0] = AffineExpr::Add(Box::new([AffineExpr::Constant(1), AffineExpr::Dimension(2)]));
/// let shifted = context.affine_map_attr(&map)?;
/// assert_eq!(context.attr_text(shifted), "affine_map<(d0, d1, d2) -> (d2 + 1, d0, d1)>");
/// # Ok::<(), pdlvm_ir::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    /// The number of dimensions.
    pub dimensions: u32,
    /// The number of symbols.
    pub symbols: u32,
    /// What they are mapped to.
    pub results: Vec<AffineExpr>,
}

/// What an `affine_set<...>` holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineSet {
    /// The number of dimensions.
    pub dimensions: u32,
    /// The number of symbols.
    pub symbols: u32,
    /// What holds of every point in the set.
    pub constraints: Vec<AffineConstraint>,
}

/// One constraint of an [`AffineSet`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineConstraint {
    /// `a == 0`
    Zero(AffineExpr),
    /// `a >= 0`
    NonNegative(AffineExpr),
}

impl AffineMap {
    /// The dimension that each result is, if they are all distinct dimensions and there are no symbols.
    pub fn projected_permutation(&self) -> Option<Vec<u32>> {
        let mut seen = hashbrown::HashSet::new();
        let position = |result: &AffineExpr| match *result {
            AffineExpr::Dimension(position) if position < self.dimensions && seen.insert(position) => Some(position),
            _ => None,
        };
        self.results.iter().map(position).collect::<Option<_>>().filter(|_| self.symbols == 0)
    }

    /// The same, if they are also all of the dimensions.
    pub fn permutation(&self) -> Option<Vec<u32>> {
        self.projected_permutation().filter(|positions| positions.len() == self.dimensions as usize)
    }
}

/// Writes the expression with every operation in parentheses.
impl fmt::Display for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operator, operands) = match self {
            Self::Constant(value) => return write!(f, "{value}"),
            Self::Dimension(position) => return write!(f, "d{position}"),
            Self::Symbol(position) => return write!(f, "s{position}"),
            Self::Add(operands) => (Operator::Add, operands),
            Self::Mul(operands) => (Operator::Mul, operands),
            Self::FloorDiv(operands) => (Operator::FloorDiv, operands),
            Self::CeilDiv(operands) => (Operator::CeilDiv, operands),
            Self::Mod(operands) => (Operator::Mod, operands),
        };
        write!(f, "({}{}{})", operands[0], spelling(operator), operands[1])
    }
}

fn tree(exprs: &Exprs, expr: Expr) -> AffineExpr {
    match exprs.node(expr) {
        Node::Constant(value) => AffineExpr::Constant(value),
        Node::Dimension(position) => AffineExpr::Dimension(position),
        Node::Symbol(position) => AffineExpr::Symbol(position),
        Node::Binary(operator, left, right) => {
            let make = match operator {
                Operator::Add => AffineExpr::Add,
                Operator::Mul => AffineExpr::Mul,
                Operator::FloorDiv => AffineExpr::FloorDiv,
                Operator::CeilDiv => AffineExpr::CeilDiv,
                Operator::Mod => AffineExpr::Mod,
            };
            make(Box::new([tree(exprs, left), tree(exprs, right)]))
        }
    }
}

/// The results or constraints in the stored text of a map or a set, each as `make` gives it.
fn results<T>(text: &str, is_map: bool, make: impl Fn(AffineExpr, bool) -> T) -> Option<Vec<T>> {
    let mut lexer = Lexer::new(text);
    let mut reader = Reader::new(&mut lexer, 0);
    reader.body(is_map).ok()?;
    Some(reader.results.iter().map(|&(expr, is_equality)| make(tree(&reader.exprs, expr), is_equality)).collect())
}

/// Appends names such as `d0, d1` between two `brackets`.
fn write_names(text: &mut String, letter: char, positions: impl Iterator<Item = u32>, brackets: [char; 2]) {
    text.push(brackets[0]);
    for (count, position) in positions.enumerate() {
        text.push_str(if count > 0 { ", " } else { "" });
        text.push(letter);
        match char::from_digit(position, 10) {
            Some(digit) => text.push(digit),
            None => text.push_str(&position.to_string()),
        }
    }
    text.push(brackets[1]);
}

/// `(d0, d1)[s0]`
pub(super) fn head(dimensions: u32, symbols: u32) -> String {
    let mut text = String::with_capacity(64);
    write_names(&mut text, 'd', 0..dimensions, ['(', ')']);
    if symbols > 0 {
        write_names(&mut text, 's', 0..symbols, ['[', ']']);
    }
    text
}

impl AttrKind {
    /// The map from `dimensions` to those at `positions`.
    pub(crate) fn projection(dimensions: u32, positions: impl ExactSizeIterator<Item = u32> + Clone) -> Self {
        let (results, is_identity) = (positions.len() as u32, positions.clone().eq(0..dimensions));
        let mut text = head(dimensions, 0) + " -> ";
        write_names(&mut text, 'd', positions, ['(', ')']);
        Self::AffineMap { dimensions, results, is_identity, text: text.into() }
    }

    /// The numbers of dimensions and symbols of a map or a set.
    pub(crate) fn affine_inputs(&self) -> Option<[usize; 2]> {
        let (Self::AffineMap { text, .. } | Self::AffineSet { text }) = self else { return None };
        let head = text.bytes().take_while(|byte| !matches!(byte, b'-' | b':'));
        Some([b'd', b's'].map(|letter| head.clone().filter(|&byte| byte == letter).count()))
    }
}

impl Context {
    /// The expressions of an `affine_map<...>`.
    pub fn affine_map(&self, attr: Attr) -> Option<AffineMap> {
        let kind @ AttrKind::AffineMap { text, .. } = self.attr_kind(attr) else { return None };
        let [dimensions, symbols] = kind.affine_inputs()?.map(|count| count as u32);
        Some(AffineMap { dimensions, symbols, results: results(text, true, |expr, _| expr)? })
    }

    /// The constraints of an `affine_set<...>`.
    pub fn affine_set(&self, attr: Attr) -> Option<AffineSet> {
        let kind @ AttrKind::AffineSet { text } = self.attr_kind(attr) else { return None };
        let [dimensions, symbols] = kind.affine_inputs()?.map(|count| count as u32);
        let constraint = |expr, is_equality| {
            if is_equality { AffineConstraint::Zero(expr) } else { AffineConstraint::NonNegative(expr) }
        };
        Some(AffineSet { dimensions, symbols, constraints: results(text, false, constraint)? })
    }

    /// Simplifies and interns a map.
    ///
    /// # Errors
    /// If a result is not affine, is past a [limit](crate::limits), or has a dimension or a symbol that the map lacks.
    pub fn affine_map_attr(&mut self, map: &AffineMap) -> Result<Attr, ParseError> {
        let results: Vec<String> = map.results.iter().map(AffineExpr::to_string).collect();
        self.parse_attr(&format!("affine_map<{} -> ({})>", head(map.dimensions, map.symbols), results.join(", ")))
    }
}
