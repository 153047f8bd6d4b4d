//! What the standard natives that compute give for unknown numbers. Most are an op, and fail where that gives no number.

use super::natives::{Outcome, giving};
use super::{Bound, Run};
use crate::ops::{self, FLOAT_PREDICATES, INTEGER_PREDICATES};
use crate::term::{Function, Rounding, Sort, Term};
use crate::value::{Attr, Flags, MAX_WIDTH, OVERFLOW, Ty, Value};

/// The `arith` op that a native of two numbers is, for operands of type `ty`.
fn binary_op(native: &str, ty: Ty) -> Option<String> {
    let (family, name) = native.split_once('_')?;
    let name = match (family, name) {
        ("int", "and" | "or" | "xor" | "add" | "sub" | "mul" | "shl" | "shrs" | "shru" | "divs" | "divu" | "remu")
        | ("int", "mins" | "minu" | "maxs" | "maxu" | "ceildivs" | "ceildivu" | "floordivs") => format!("{name}i"),
        ("float", "add" | "sub" | "mul" | "div" | "rem" | "minimum" | "maximum" | "minnum" | "maxnum") => {
            format!("{name}f")
        }
        ("number", "add" | "sub" | "mul" | "div" | "rem") if ty.is_float() => format!("{name}f"),
        ("number", "add" | "sub" | "mul") => format!("{name}i"),
        ("number", "div") => "divsi".into(),
        _ => return None,
    };
    Some(format!("arith.{name}"))
}

impl<'t> Run<'_, '_, 't> {
    /// The results of an op that makes no choices, if its parts make a valid one.
    fn compute(
        &self,
        op: &str,
        operands: &[Value<'t>],
        attr: Option<(&str, Attr<'t>)>,
        to: Option<Ty>,
    ) -> Option<Vec<Value<'t>>> {
        let (attrs, types) = (Vec::from_iter(attr.map(|(name, attr)| (name.into(), attr))), to.map(|ty| [ty]));
        ops::meaning(op)?.apply(self.terms, (operands, &attrs, types.as_ref().map(|types| &types[..])), None)
    }

    /// Gives the last result, and fails unless that is a number.
    fn give(&self, results: Option<Vec<Value<'t>>>) -> Outcome<'t> {
        let Some(result) = results.and_then(|mut all| all.pop()) else { return self.failure() };
        giving(!result.poison & !result.undefined, Attr::Number(Value::new(result.ty, result.term)))
    }

    fn holds(outcome: Outcome<'t>) -> Outcome<'t> {
        match outcome {
            (succeeds, Some(Bound::Attr(Some(Attr::Number(truth))))) => (succeeds & truth.term.is(1), None),
            failure => failure,
        }
    }

    fn compare(&self, on_floats: bool, predicate: &Attr<'t>, operands: [Value<'t>; 2]) -> Outcome<'t> {
        let (op, names) =
            if on_floats { ("arith.cmpf", &FLOAT_PREDICATES[..]) } else { ("arith.cmpi", &INTEGER_PREDICATES[..]) };
        let case = match predicate {
            Attr::Number(number) if !number.ty.is_float() => Some(number.term.resize(64, false)),
            _ => (0..)
                .zip(names)
                .find(|case| Some(*case.1) == predicate.string())
                .map(|case| self.terms.constant(Sort::Bits(64), case.0)),
        };
        let predicate = case.map(|case| ("predicate", Attr::Number(Value::new(Ty::Integer(64), case))));
        self.give(self.compute(op, &operands, predicate, None))
    }

    /// Whether the op such as `add` overflows in the way that the flag `nsw` or `nuw` rules out.
    fn overflows(&self, op: &str, flag: &str, operands: [Value<'t>; 2]) -> Term<'t> {
        let flags = Attr::Flags(Flags::new(OVERFLOW, |name| self.terms.truth(name == flag)));
        let results = self.compute(&format!("arith.{op}i"), &operands, Some(("overflowFlags", flags)), None);
        results.map_or(self.terms.truth(false), |results| results[0].poison & !operands[0].poison & !operands[1].poison)
    }

    /// The known `number` in the type `ty`, by the native `number_as`.
    fn number_as(&mut self, number: &Attr<'t>, ty: Ty) -> Option<Outcome<'t>> {
        self.call_real("number_as", &[Bound::Attr(Some(number.clone())), Bound::Types(vec![ty])])
    }

    /// `ty` is the last argument, if that is a type.
    pub(super) fn on_numbers(&mut self, name: &str, attrs: &[Attr<'t>], ty: Option<Ty>) -> Option<Outcome<'t>> {
        use Attr::Number;
        let terms = self.terms;
        Some(match (name, attrs) {
            ("number_like", [number, Number(a)]) => {
                let (succeeds, result) = self.number_as(number, a.ty)?;
                (succeeds & !a.poison, result)
            }
            ("is_number", [a @ Number(Value { ty, .. }), number]) => match self.number_as(number, *ty)? {
                (succeeds, Some(Bound::Attr(Some(number)))) => (succeeds & a.same(&number, terms), None),
                failure => failure,
            },
            _ if attrs.iter().any(|attr| matches!(attr, Number(number) if number.ty.width() > MAX_WIDTH)) => {
                return None;
            }
            (_, &[Number(predicate)]) if name.ends_with("_predicate") && predicate.ty == Ty::Integer(64) => {
                let (mut succeeds, mut mapped) = (terms.truth(false), predicate.term.like(0));
                for case in 0..FLOAT_PREDICATES.len() as u128 {
                    let known = Bound::Attr(Some(Number(Value::new(predicate.ty, predicate.term.like(case)))));
                    if let (_, Some(Bound::Attr(Some(Number(result))))) = self.call_real(name, &[known])? {
                        succeeds |= predicate.term.is(case);
                        mapped = predicate.term.is(case).choose(result.term, mapped);
                    }
                }
                giving(succeeds, Number(Value::new(predicate.ty, mapped)))
            }
            ("is_pow2" | "int_log2", &[Number(a)]) if !a.ty.is_float() && a.term.value().is_none() => {
                self.power_of_two.get_or_insert(a.term);
                self.unary(name, a)?
            }
            (_, &[Number(a)]) => match ty {
                Some(ty) => self.cast(name, a, ty)?,
                None => self.unary(name, a)?,
            },
            (_, &[Number(a), Number(b)]) if let Some(op) = binary_op(name, a.ty) => {
                self.give(self.compute(&op, &[a, b], None, None))
            }
            // Unlike the op, the native has a remainder for the least number and -1.
            ("int_rems" | "number_rem", &[Number(a), Number(b)]) => {
                let is_integer = !a.ty.is_float() && a.ty == b.ty;
                let remainder = || Value {
                    term: a.term.with(Function::Rem { signed: true }, b.term),
                    poison: a.poison | b.poison | b.term.is(0),
                    ..a
                };
                self.give(is_integer.then(|| vec![remainder()]))
            }
            ("int_mul_highs", &[Number(a), Number(b)]) => {
                self.give(self.compute("arith.mulsi_extended", &[a, b], None, None))
            }
            ("int_mul_highu", &[Number(a), Number(b)]) => {
                self.give(self.compute("arith.mului_extended", &[a, b], None, None))
            }
            ("number_lt" | "number_le", &[Number(a), Number(b)]) => {
                let predicate = format!("\"{}{}\"", if a.ty.is_float() { 'o' } else { 's' }, &name["number_".len()..]);
                self.compare(a.ty.is_float(), &Attr::Other(predicate.into()), [a, b])
            }
            ("int_compare" | "float_compare", [predicate, Number(a), Number(b)]) => {
                self.compare(name == "float_compare", predicate, [*a, *b])
            }
            ("int_cmp" | "float_cmp", [predicate, Number(a), Number(b)]) => {
                Self::holds(self.compare(name == "float_cmp", predicate, [*a, *b]))
            }
            ("select_elements", &[Number(condition), Number(a), Number(b)]) => {
                let (succeeds, result) = self.give(self.compute("arith.select", &[condition, a, b], None, None));
                (succeeds & !a.poison & !b.poison, result)
            }
            ("int_overflows", [op, Number(a), Number(b)]) => {
                let (sign, op) = op.string()?.split_at_checked(1)?;
                (self.overflows(op, &format!("n{sign}w"), [*a, *b]), None)
            }
            ("int_breaks_flags", [Attr::Flags(flags), op, Number(a), Number(b)]) => {
                let op = op.string()?;
                let breaks = |&flag: &&str| Some(flags.has(flag)? & self.overflows(op, flag, [*a, *b]));
                (terms.any(OVERFLOW.names.iter().filter_map(breaks)), None)
            }
            ("float_breaks_flags", [flags, Number(a)]) => {
                let results = self.compute("arith.negf", &[*a], Some(("fastmath", flags.clone())), None);
                (results.map_or(terms.truth(false), |results| results[0].poison & !a.poison), None)
            }
            _ if !name.contains("flag") && attrs.iter().any(|attr| matches!(attr, Attr::Flags(_))) => {
                self.library.natives.get_or_insert_with(pdlvm_natives::for_module).signature(name)?;
                self.failure()
            }
            _ => return None,
        })
    }

    fn unary(&self, name: &str, a: Value<'t>) -> Option<Outcome<'t>> {
        let (bits, is_float) = (a.term.to_bits(), a.ty.is_float());
        let (zero, sign) = (Value::new(a.ty, a.term.like(0)), 1 << (a.ty.width() - 1));
        let is = |integer: u128, float: f64| match a.ty {
            Ty::Float(format) => bits.is(format.encode(float, Rounding::NearestEven)),
            _ => bits.is(integer),
        };
        let of_integer = |holds: Term<'t>| holds & self.terms.truth(!is_float);
        let is_power = of_integer(bits.is_power_of_two());
        let op = |op, operands: &[Value<'t>]| Some(self.give(self.compute(op, operands, None, None)));
        let holds = match name {
            "is_zero" => is(0, 0.0),
            "is_one" => is(1, 1.0),
            "is_minus_one" => is(u128::MAX, -1.0),
            "is_neg_zero" => bits.is(sign) & self.terms.truth(is_float),
            "is_min_signed" => of_integer(bits.is(sign)),
            "is_max_signed" => of_integer(bits.is(sign - 1)),
            "is_pow2" => is_power,
            "is_nan" if is_float => a.term.is_nan(),
            "is_nan" => self.terms.truth(false),
            "float_neg" => return op("arith.negf", &[a]),
            "number_neg" if is_float => return op("arith.negf", &[a]),
            "int_neg" | "number_neg" => return op("arith.subi", &[zero, a]),
            "int_not" => return op("arith.xori", &[a, Value { term: a.term.like(u128::MAX), ..zero }]),
            "int_abs" => return op("math.absi", &[a]),
            "int_exp2" => return op("arith.shli", &[Value { term: a.term.like(1), ..zero }, a]),
            "int_log2" => return op("math.cttz", &[a]).map(|(succeeds, result)| (succeeds & is_power, result)),
            _ => return None,
        };
        Some((holds & !a.poison, None))
    }

    /// The natives that give `a` another type. They take an `index` to have the 64 bits in which it is stored.
    fn cast(&self, name: &str, a: Value<'t>, to: Ty) -> Option<Outcome<'t>> {
        let (from, width) = (a.ty.stored(), to.stored().width());
        let stored = if a.ty.is_index() { Value { ty: from, term: a.term.resize(64, true), ..a } } else { a };
        let are_integers = !from.is_float() && !to.is_float();
        let resize = |is_allowed: bool, signed| {
            let resized = || Value { ty: to.stored(), term: stored.term.resize(width, signed), ..a };
            (are_integers && is_allowed).then(|| vec![resized()])
        };
        let op = |op| self.compute(op, &[stored], None, Some(to.stored()));
        let mut results = match name {
            "splat" => (a.ty == to).then(|| vec![stored]),
            "int_sext" | "int_zext" => resize(from.width() <= width, name == "int_sext"),
            "int_trunc" => resize(from.width() >= width, false),
            "int_cast" => resize(true, true).map(|all| {
                vec![Value { poison: a.poison | !all[0].term.resize(from.width(), true).same(stored.term), ..all[0] }]
            }),
            "float_convert" | "float_convert_exactly" => (from.is_float() && to.is_float()).then(|| {
                let convert =
                    |term: Term<'t>, to: Ty| term.apply(Function::Convert(Rounding::NearestEven), to.sort(), &[]);
                let (term, must_be_exact) = (convert(a.term, to), self.terms.truth(name != "float_convert"));
                vec![Value { ty: to, term, poison: a.poison | must_be_exact & !convert(term, from).same(a.term), ..a }]
            }),
            "int_to_float" => op("arith.sitofp"),
            "uint_to_float" => op("arith.uitofp"),
            "float_to_int" => op("arith.fptosi"),
            "float_to_uint" => op("arith.fptoui"),
            "bitcast" => op("arith.bitcast"),
            _ => return None,
        };
        for result in results.iter_mut().flatten().filter(|_| to.is_index()) {
            (result.ty, result.term) = (to, result.term.resize(to.width(), false));
        }
        Some(self.give(results))
    }
}
