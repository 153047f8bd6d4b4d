//! Writes the question whether a term can be true as a script in SMT-LIB 2, with no extension of any solver.

use std::fmt::{self, Display, Write};

use super::{Format, Function, Rounding, Sort, Term};

impl Display for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "t{}", self.id.0)
    }
}

impl Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.width() - self.fraction() - 1, self.fraction() + 1)
    }
}

impl Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "Bool"),
            Self::Bits(width) => write!(f, "(_ BitVec {width})"),
            Self::Float(format) => write!(f, "(_ FloatingPoint {format})"),
        }
    }
}

impl Display for Rounding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["RNE", "RTN", "RTP", "RTZ", "RNA"][*self as usize])
    }
}

impl Term<'_> {
    /// The script. If the answer is `sat`, the value of each variable follows it.
    pub(crate) fn script(self) -> String {
        let parts = self.parts();
        let floats = if parts.iter().any(|part| matches!(part.sort(), Sort::Float(_))) { "FP" } else { "" };
        let mut text = format!("(set-option :produce-models true)\n(set-logic QF_BV{floats})\n");
        for part in parts {
            let (sort, arguments) = (part.sort(), Vec::from_iter(part.arguments()));
            let _ = match (part.node().function, arguments.first().map(|first| (first, first.sort()))) {
                (Function::Variable(_), _) => writeln!(text, "(declare-fun {part} () {sort})"),
                // SMT-LIB has only the other direction, since a NaN has many encodings.
                (Function::ToBits, Some((float, Sort::Float(format)))) => writeln!(
                    text,
                    "(declare-fun {part} () {sort})\n\
                     (assert (ite (fp.isNaN {float}) (= {part} {}) (= ((_ to_fp {format}) {part}) {float})))",
                    constant(sort, format.nan())
                ),
                (Function::Constant(bits), _) => {
                    writeln!(text, "(define-fun {part} () {sort} {})", constant(sort, bits))
                }
                (function, first) => {
                    let name = name(function, first.map_or(sort, |first| first.1), sort);
                    writeln!(text, "(define-fun {part} () {sort} ({name} {}))", list(&arguments))
                }
            };
        }
        text + &format!("(assert {self})\n(check-sat)\n(get-value ({self} {}))\n", list(&self.variables()))
    }
}

fn list(terms: &[Term<'_>]) -> String {
    terms.iter().map(Term::to_string).collect::<Vec<_>>().join(" ")
}

fn constant(sort: Sort, bits: u128) -> String {
    match sort {
        Sort::Bool => (bits == 1).to_string(),
        Sort::Bits(width) => format!("(_ bv{bits} {width})"),
        Sort::Float(format) => format!("((_ to_fp {format}) (_ bv{bits} {}))", format.width()),
    }
}

/// What stands before the arguments, of which the first has the sort `from`.
fn name(function: Function, from: Sort, to: Sort) -> String {
    use Function::*;
    let (width, logical) = (to.width(), |name| if to == Sort::Bool { String::from(name) } else { format!("bv{name}") });
    let format = if let Sort::Float(format) = to { format.to_string() } else { String::new() };
    let sign = |signed| if signed { 's' } else { 'u' };
    match function {
        Not => logical("not"),
        And => logical("and"),
        Or => logical("or"),
        Xor => logical("xor"),
        IfThenElse => "ite".into(),
        Same => "=".into(),
        Add => "bvadd".into(),
        Sub => "bvsub".into(),
        Mul => "bvmul".into(),
        Div { signed } => format!("bv{}div", sign(signed)),
        Rem { signed } => format!("bv{}rem", sign(signed)),
        ShiftLeft => "bvshl".into(),
        ShiftRight { signed } => format!("bv{}shr", if signed { 'a' } else { 'l' }),
        Less { signed } => format!("bv{}lt", sign(signed)),
        Resize { .. } if width < from.width() => format!("(_ extract {} 0)", width - 1),
        Resize { signed } => format!("(_ {}_extend {})", if signed { "sign" } else { "zero" }, width - from.width()),
        FromBits => format!("(_ to_fp {format})"),
        FromInteger { signed } => format!("(_ to_fp{} {format}) RNE", if signed { "" } else { "_unsigned" }),
        ToInteger { signed } => format!("(_ fp.to_{}bv {width}) RTZ", sign(signed)),
        Convert(rounding) => format!("(_ to_fp {format}) {rounding}"),
        Round(rounding) => format!("fp.roundToIntegral {rounding}"),
        Negate => "fp.neg".into(),
        Magnitude => "fp.abs".into(),
        FloatAdd => "fp.add RNE".into(),
        FloatMul => "fp.mul RNE".into(),
        FloatDiv => "fp.div RNE".into(),
        FloatRem => "fp.rem".into(),
        MulAdd => "fp.fma RNE".into(),
        SquareRoot => "fp.sqrt RNE".into(),
        FloatLess => "fp.lt".into(),
        FloatEqual => "fp.eq".into(),
        IsNan => "fp.isNaN".into(),
        IsNegative => "fp.isNegative".into(),
        Constant(_) | Variable(_) | ToBits => unreachable!("the script has a form of its own for {function:?}"),
    }
}
