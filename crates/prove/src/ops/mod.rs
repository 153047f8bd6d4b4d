//! What ops mean: the types that each takes, and its results as terms. `docs/proofs.md` gives the reason for each choice.
//!
//! Unless its body says otherwise, an op gives poison if an operand is poison.

mod floats;
mod integers;

use pdlvm_compiler::pattern::Text;

use crate::term::Function::{self, *};
use crate::term::{Rounding, Sort, Term, Terms};
use crate::value::{Attr, FlagKind, Flags, Ty, Value, attr_named};
pub(crate) use floats::PREDICATES as FLOAT_PREDICATES;
pub(crate) use integers::PREDICATES as INTEGER_PREDICATES;

/// The type of an operand or a result: one of an op's three type variables, or `i1`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Slot {
    A,
    B,
    C,
    Bool,
}

use Slot::{A, B, Bool, C};

#[derive(Clone, Copy)]
pub(crate) struct Signature {
    pub(crate) operands: &'static [Slot],
    pub(crate) results: &'static [Slot],
    /// Whether the type variables may be these types. One that the op does not use is the same as `A`.
    admits: fn([Ty; 3]) -> bool,
    /// Whether the order of the operands never matters.
    pub(crate) commutes: bool,
}

impl Signature {
    const fn new(operands: &'static [Slot], results: &'static [Slot], admits: fn([Ty; 3]) -> bool) -> Self {
        Self { operands, results, admits, commutes: false }
    }

    const fn commuting(self) -> Self {
        Self { commutes: true, ..self }
    }

    const fn giving(self, results: &'static [Slot]) -> Self {
        Self { results, ..self }
    }

    /// The types of the operands and of the results, if `choose` gives admissible ones for the type variables.
    pub(crate) fn types(&self, mut choose: impl FnMut(Slot) -> Option<Ty>) -> Option<[Vec<Ty>; 2]> {
        let is_used = |slot| self.operands.iter().chain(self.results).any(|&used| used == slot);
        let a = if is_used(A) { choose(A)? } else { Ty::BOOL };
        let [b, c] = [B, C].map(|slot| if is_used(slot) { choose(slot) } else { Some(a) });
        let types = [a, b?, c?, Ty::BOOL];
        let of = |slots: &[Slot]| slots.iter().map(|&slot| types[slot as usize]).collect();
        (self.admits)([a, b?, c?]).then(|| [of(self.operands), of(self.results)])
    }
}

const INTEGER: Signature = Signature::new(&[A], &[A], |[a, ..]| !a.is_float());
const INTEGERS: Signature = Signature { operands: &[A, A], ..INTEGER };
const FLOAT: Signature = Signature::new(&[A], &[A], |[a, ..]| a.is_float());
const FLOATS: Signature = Signature { operands: &[A, A], ..FLOAT };
const THREE_FLOATS: Signature = Signature { operands: &[A, A, A], ..FLOAT };
const NO_OPERANDS: Signature = Signature::new(&[], &[A], |_| true);

const fn cast(admits: fn([Ty; 3]) -> bool) -> Signature {
    Signature::new(&[A], &[B], admits)
}

const EXTENSION: Signature = cast(|[a, b, _]| a.is_integer() && b.is_integer() && a.width() < b.width());
const INDEX_CAST: Signature = cast(|[a, b, _]| !a.is_float() && !b.is_float() && a.is_index() != b.is_index());
const TO_FLOAT: Signature = cast(|[a, b, _]| a.is_integer() && b.is_float());
const TO_INTEGER: Signature = cast(|[a, b, _]| a.is_float() && b.is_integer());

fn widens([a, b, c]: [Ty; 3]) -> bool {
    a.is_float() && b.is_float() && c.is_float() && a.width() < b.width()
}

/// Gives the first result, or `None` if an attribute is missing or of the wrong sort.
type Body = for<'a, 't> fn(&mut Step<'a, 't>) -> Option<Term<'t>>;

#[derive(Clone, Copy)]
pub(crate) struct Meaning {
    pub(crate) signature: Signature,
    body: Body,
}

/// The meaning of the op called `name`, if it has one.
pub(crate) fn meaning(name: &str) -> Option<Meaning> {
    let (signature, body): (Signature, Body) = match name {
        "arith.constant" | "spirv.Constant" | "index.constant" => (NO_OPERANDS, |op| op.constant()),
        "index.bool.constant" => (NO_OPERANDS.giving(&[Bool]), |op| op.constant()),
        "index.sizeof" => (NO_OPERANDS, |op| Some(op.zero().like(op.result.width().into()))),
        "ub.poison" => (NO_OPERANDS, |op| {
            op.poison = op.terms.truth(true);
            Some(op.zero())
        }),
        "arith.select" | "spirv.Select" => (Signature::new(&[Bool, A, A], &[A], |_| true), |op| op.select()),

        "arith.addi" | "index.add" => (INTEGERS.commuting(), |op| op.wrapping(Add)),
        "arith.subi" | "index.sub" => (INTEGERS, |op| op.wrapping(Sub)),
        "arith.muli" | "index.mul" => (INTEGERS.commuting(), |op| op.wrapping(Mul)),
        "arith.andi" | "index.and" => (INTEGERS.commuting(), |op| Some(op.term(0) & op.term(1))),
        "arith.ori" | "index.or" => (INTEGERS.commuting(), |op| Some(op.term(0) | op.term(1))),
        "arith.xori" | "index.xor" => (INTEGERS.commuting(), |op| Some(op.term(0) ^ op.term(1))),
        "arith.minsi" | "index.mins" => (INTEGERS.commuting(), |op| Some(op.sorted(true)[0])),
        "arith.minui" | "index.minu" => (INTEGERS.commuting(), |op| Some(op.sorted(false)[0])),
        "arith.maxsi" | "index.maxs" => (INTEGERS.commuting(), |op| Some(op.sorted(true)[1])),
        "arith.maxui" | "index.maxu" => (INTEGERS.commuting(), |op| Some(op.sorted(false)[1])),
        "arith.divsi" | "index.divs" => (INTEGERS, |op| op.divide(true, Rounding::TowardZero)),
        "arith.divui" | "index.divu" => (INTEGERS, |op| op.divide(false, Rounding::TowardZero)),
        "arith.ceildivsi" | "index.ceildivs" => (INTEGERS, |op| op.divide(true, Rounding::Up)),
        "arith.ceildivui" | "index.ceildivu" => (INTEGERS, |op| op.divide(false, Rounding::Up)),
        "arith.floordivsi" | "index.floordivs" => (INTEGERS, |op| op.divide(true, Rounding::Down)),
        "arith.remsi" | "index.rems" => (INTEGERS, |op| Some(op.remainder(true))),
        "arith.remui" | "index.remu" => (INTEGERS, |op| Some(op.remainder(false))),
        "arith.shli" | "index.shl" => (INTEGERS, |op| op.shift_left()),
        "arith.shrsi" | "index.shrs" => (INTEGERS, |op| op.shift_right(true)),
        "arith.shrui" | "index.shru" => (INTEGERS, |op| op.shift_right(false)),
        "arith.addui_extended" => (INTEGERS.commuting().giving(&[A, Bool]), |op| op.add_extended()),
        "arith.mulsi_extended" => (INTEGERS.commuting().giving(&[A, A]), |op| op.multiply_extended(true)),
        "arith.mului_extended" => (INTEGERS.commuting().giving(&[A, A]), |op| op.multiply_extended(false)),
        "arith.cmpi" | "index.cmp" => (INTEGERS.giving(&[Bool]), |op| op.compare_integers()),
        "spirv.INotEqual" => (INTEGERS.giving(&[Bool]), |op| Some((!op.term(0).same(op.term(1))).to_integer(1))),
        "math.absi" => {
            (INTEGER, |op| Some(op.term(0).less(op.zero(), true).choose(op.zero() - op.term(0), op.term(0))))
        }
        "math.ctlz" => (INTEGER, |op| op.count_zeros(true)),
        "math.cttz" => (INTEGER, |op| op.count_zeros(false)),
        "math.ctpop" => (INTEGER, |op| op.count_ones()),
        "math.ipowi" => (INTEGERS, |op| op.power()),

        "arith.extsi" => (EXTENSION, |op| op.resize(true)),
        "arith.extui" => (EXTENSION, |op| op.resize(false)),
        "arith.trunci" => (cast(|[a, b, c]| (EXTENSION.admits)([b, a, c])), |op| op.truncate()),
        "arith.index_cast" | "index.casts" => (INDEX_CAST, |op| op.resize(true)),
        "arith.index_castui" | "index.castu" => (INDEX_CAST, |op| op.resize(false)),
        "spirv.SConvert" => (cast(|[a, b, _]| a.is_integer() && b.is_integer()), |op| op.resize(true)),
        "arith.bitcast" => {
            (cast(|[a, b, _]| !a.is_index() && !b.is_index() && a.width() == b.width()), |op| op.bitcast())
        }
        "arith.sitofp" => (TO_FLOAT, |op| op.round_integer(true)),
        "arith.uitofp" => (TO_FLOAT, |op| op.round_integer(false)),
        "arith.fptosi" => (TO_INTEGER, |op| op.truncate_float(true)),
        "arith.fptoui" => (TO_INTEGER, |op| op.truncate_float(false)),
        "arith.extf" => (cast(widens), |op| op.float(|op, [a]| op.convert(a))),
        "arith.truncf" => (cast(|[a, b, c]| widens([b, a, c])), |op| op.float(|op, [a]| op.convert(a))),
        "arith.scaling_extf" => (Signature::new(&[A, C], &[B], widens), |op| {
            op.float(|op, [a, scale]| Some(op.convert(a)?.with(FloatMul, floats::exponent(scale, op.result.sort()))))
        }),
        "arith.scaling_truncf" => (Signature::new(&[A, C], &[B], |[a, b, c]| widens([b, a, c])), |op| {
            op.float(|op, [a, scale]| op.convert(a.with(FloatDiv, floats::exponent(scale, a.sort()))))
        }),

        "arith.addf" => (FLOATS.commuting(), |op| op.float(|_, [a, b]| Some(a.with(FloatAdd, b)))),
        "arith.subf" => (FLOATS, |op| op.float(|_, [a, b]| Some(a.with(FloatAdd, b.negate())))),
        "arith.mulf" => (FLOATS.commuting(), |op| op.float(|_, [a, b]| Some(a.with(FloatMul, b)))),
        "arith.divf" => (FLOATS, |op| op.float(|_, [a, b]| Some(a.with(FloatDiv, b)))),
        "arith.remf" => (FLOATS, |op| op.float(|_, [a, b]| Some(floats::remainder(a, b)))),
        "arith.negf" => (FLOAT, |op| op.float(|_, [a]| Some(a.negate()))),
        "arith.minimumf" => (FLOATS.commuting(), |op| op.float(|_, [a, b]| Some(floats::extremes(a, b)[0]))),
        "arith.maximumf" => (FLOATS.commuting(), |op| op.float(|_, [a, b]| Some(floats::extremes(a, b)[1]))),
        "arith.minnumf" => (FLOATS.commuting(), |op| op.float(|op, [a, b]| Some(op.extreme_numbers(a, b)[0]))),
        "arith.maxnumf" => (FLOATS.commuting(), |op| op.float(|op, [a, b]| Some(op.extreme_numbers(a, b)[1]))),
        "arith.cmpf" => (FLOATS.giving(&[Bool]), |op| op.float(|op, [a, b]| op.compare_floats(a, b))),
        "math.absf" => (FLOAT, |op| op.float(|_, [a]| Some(a.map(Magnitude)))),
        "math.sqrt" => (FLOAT, |op| op.float(|_, [a]| Some(a.map(SquareRoot)))),
        "math.ceil" => (FLOAT, |op| op.float(|_, [a]| Some(a.map(Round(Rounding::Up))))),
        "math.floor" => (FLOAT, |op| op.float(|_, [a]| Some(a.map(Round(Rounding::Down))))),
        "math.trunc" => (FLOAT, |op| op.float(|_, [a]| Some(a.map(Round(Rounding::TowardZero))))),
        "math.round" => (FLOAT, |op| op.float(|_, [a]| Some(a.map(Round(Rounding::NearestAway))))),
        "math.roundeven" => (FLOAT, |op| op.float(|_, [a]| Some(a.map(Round(Rounding::NearestEven))))),
        "math.copysign" => (FLOATS, |op| op.float(|op, [a, b]| Some(op.copy_sign(a, b)))),
        "math.fma" => (THREE_FLOATS, |op| op.float(|_, [a, b, c]| Some(a.apply(MulAdd, a.sort(), &[b, c])))),
        "math.isnan" => (FLOAT.giving(&[Bool]), |op| op.classify(Term::is_nan)),
        "math.isinf" => (FLOAT.giving(&[Bool]), |op| op.classify(floats::is_infinite)),
        "math.isfinite" => (FLOAT.giving(&[Bool]), |op| op.classify(|a| !a.is_nan() & !floats::is_infinite(a))),
        "math.isnormal" => (FLOAT.giving(&[Bool]), |op| op.classify(floats::is_normal)),
        _ => return None,
    };
    let is_on_index = name.starts_with("index.") && !name.starts_with("index.cast") && name != "index.bool.constant";
    let admits = if is_on_index { |[a, ..]: [Ty; 3]| a.is_index() } else { signature.admits };
    Some(Meaning { signature: Signature { admits, ..signature }, body })
}

/// The flags that allow results which no formula describes.
const INEXACT_FLAGS: [&str; 4] = ["reassoc", "arcp", "contract", "afn"];

/// A point at which an op may give either of two results.
#[derive(Clone, Copy)]
pub(crate) struct Choice<'t> {
    pub(crate) variable: Term<'t>,
    /// What is chosen about. Where both sides of a rewrite choose about the same, they most likely have to choose alike.
    pub(crate) about: [Term<'t>; 2],
}

/// What the ops on one side of a rewrite leave open.
pub(crate) struct Freedom<'t> {
    pub(crate) choices: Vec<Choice<'t>>,
    /// For each of the [`INEXACT_FLAGS`], whether any op has it.
    pub(crate) inexact_flags: [Term<'t>; 4],
    /// Whether an op looks at the bits of a NaN.
    pub(crate) reads_nan: Term<'t>,
}

impl<'t> Freedom<'t> {
    pub(crate) fn new(terms: &'t Terms) -> Self {
        Self { choices: Vec::new(), inexact_flags: [terms.truth(false); 4], reads_nan: terms.truth(false) }
    }
}

/// One op while its results are worked out.
pub(crate) struct Step<'a, 't> {
    terms: &'t Terms,
    operands: &'a [Value<'t>],
    attrs: &'a [(Text, Attr<'t>)],
    /// The type of the first result.
    result: Ty,
    second_result: Option<Term<'t>>,
    poison: Term<'t>,
    undefined: Term<'t>,
    /// Without it, each choice is the first.
    freedom: Option<&'a mut Freedom<'t>>,
}

/// An op's operands, its attributes, and its result types unless they are to be inferred.
pub(crate) type Parts<'a, 't> = (&'a [Value<'t>], &'a [(Text, Attr<'t>)], Option<&'a [Ty]>);

impl Meaning {
    /// The results, whose types are inferred unless they are given. It is `None` if the parts make no valid op.
    pub(crate) fn apply<'t>(
        &self,
        terms: &'t Terms,
        (operands, attrs, types): Parts<'_, 't>,
        freedom: Option<&mut Freedom<'t>>,
    ) -> Option<Vec<Value<'t>>> {
        let Signature { operands: operand_slots, results: result_slots, .. } = self.signature;
        let given = || operands.iter().map(|operand| operand.ty);
        let of_value = if let Some(Attr::Number(value)) = attr_named(attrs, "value") { Some(value.ty) } else { None };
        let known =
            || operand_slots.iter().zip(given()).chain(result_slots.iter().zip(types.into_iter().flatten().copied()));
        let choose = |slot| known().find(|known| *known.0 == slot).map(|known| known.1).or(of_value);
        let [wanted, results] = self.signature.types(choose)?;
        if !given().eq(wanted) || types.is_some_and(|types| types != results) {
            return None;
        }
        let poison = terms.any(operands.iter().map(|operand| operand.poison));
        let undefined = terms.any(operands.iter().map(|operand| operand.undefined));
        let mut step =
            Step { terms, operands, attrs, result: results[0], second_result: None, poison, undefined, freedom };
        let first = (self.body)(&mut step)?;
        let values = results.into_iter().zip([first].into_iter().chain(step.second_result));
        Some(values.map(|(ty, term)| Value { ty, term, poison: step.poison, undefined: step.undefined }).collect())
    }
}

impl<'t> Step<'_, 't> {
    fn term(&self, operand: usize) -> Term<'t> {
        self.operands[operand].term
    }

    fn zero(&self) -> Term<'t> {
        self.terms.constant(self.result.sort(), 0)
    }

    /// The flags in the attribute called `name`. An op without it has none.
    fn flags(&self, name: &str, kind: &'static FlagKind) -> Option<Flags<'t>> {
        match attr_named(self.attrs, name) {
            None => Some(Flags::new(kind, |_| self.terms.truth(false))),
            Some(Attr::Flags(flags)) if flags.kind == kind => Some(flags.clone()),
            Some(_) => None,
        }
    }

    /// What `test` gives for the one of `names` that is the op's predicate, as an `i1`.
    fn by_predicate(&mut self, names: &[&str], test: impl Fn(&str) -> Term<'t>) -> Option<Term<'t>> {
        let holds = match attr_named(self.attrs, "predicate").or(attr_named(self.attrs, "pred"))? {
            &Attr::Number(Value { ty: Ty::Integer(64), term: number, .. }) => {
                self.undefined |= !number.less(number.like(names.len() as u128), false);
                self.terms.any((0..).zip(names).map(|(case, name)| number.is(case) & test(name)))
            }
            Attr::Other(text) => test(text.strip_prefix("#index<cmp_predicate ")?.strip_suffix('>')?),
            _ => return None,
        };
        Some(holds.to_integer(1))
    }

    /// Whether the second of two results is chosen.
    fn choose(&mut self, about: [Term<'t>; 2]) -> Term<'t> {
        let Some(freedom) = &mut self.freedom else { return self.terms.truth(false) };
        let variable = self.terms.variable(Sort::Bool);
        freedom.choices.push(Choice { variable, about });
        variable
    }

    fn constant(&mut self) -> Option<Term<'t>> {
        let &Attr::Number(value) = attr_named(self.attrs, "value")? else { return None };
        self.poison = value.poison;
        (value.ty == self.result).then_some(value.term)
    }

    /// Poison in the operand that is not chosen does no harm.
    fn select(&mut self) -> Option<Term<'t>> {
        let &[condition, then, otherwise] = self.operands else { return None };
        let holds = condition.term.is(1);
        self.poison = condition.poison | holds.choose(then.poison, otherwise.poison);
        Some(holds.choose(then.term, otherwise.term))
    }

    fn binary(&self, function: Function) -> Term<'t> {
        self.term(0).with(function, self.term(1))
    }
}
