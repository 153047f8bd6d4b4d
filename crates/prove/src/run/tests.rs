//! The natives mean to the prover what they do to the VM.

use pdl_vm::Kind;

use super::{Bound, Library, Meanings, Picks, Run};
use crate::term::{Rounding, Term, Terms};
use crate::value::{Attr, FASTMATH, Flags, OVERFLOW, Ty, Value};

/// A number at an edge of `ty`. A NaN is quiet, since the prover knows no other kind.
fn number(ty: Ty, random: &mut fastrand::Rng) -> u128 {
    let (top, any) = (1u128 << (ty.width() - 1), random.u128(..));
    let Ty::Float(format) = ty else { return random.choice([0, 1, 2, 7, u128::MAX, top, top - 1, any]).unwrap() };
    let size = random.choice([0.0, 0.1, 1.0, 2.5, 128.0, 1e30, f64::INFINITY, f64::NAN]).unwrap();
    format.encode(size, Rounding::NearestEven) | any & top
}

#[test]
fn each_native_that_has_a_meaning_here_has_that_of_the_real_one() {
    let (meanings, mut random, mut checked) = (Meanings::default(), fastrand::Rng::with_seed(1), 0);
    let mut library = Library::new(&Default::default(), &meanings);
    let is_on_numbers = |kinds: &[Kind]| kinds.iter().all(|kind| matches!(kind, Kind::Attr | Kind::Type));
    for native in pdlvm_natives::reference::descriptions().iter().filter(|it| is_on_numbers(&it.signature.arguments)) {
        let (terms, mut successes) = (&Terms::default(), 0);
        let mut run = Run::new(terms, &mut library, 64, Picks::default());
        for _ in 0..300 {
            let [ty, other] = [(); 2].map(|()| random.choice(run.candidates()).unwrap());
            let (case, kind) = (random.u128(..16), if ty.is_float() { FASTMATH } else { OVERFLOW });
            let mut known = |ty: Ty, bits: Option<u128>| {
                Attr::Number(Value::new(ty, terms.constant(ty.sort(), bits.unwrap_or_else(|| number(ty, &mut random)))))
            };
            let argument = |&parameter: &&str| {
                Bound::Attr(Some(match (parameter, native.name) {
                    ("t", _) => return Bound::Types(vec![other]),
                    ("predicate", _) => known(Ty::Integer(64), Some(case)),
                    ("number", _) => known(Ty::Integer(64), None),
                    ("condition", _) => known(Ty::BOOL, None),
                    ("flags" | "other", _) | (_, "flags_intersect") => {
                        Attr::Flags(Flags::new(kind, |_| known(Ty::BOOL, None).same(&known(Ty::BOOL, None), terms)))
                    }
                    ("name", "has_flag") => {
                        Attr::Other(format!("{:?}", kind.names[case as usize % kind.names.len()]).into())
                    }
                    ("name", name) => {
                        let sign = if name == "int_overflows" { ["s", "u"][case as usize / 4 % 2] } else { "" };
                        Attr::Other(format!("\"{sign}{}\"", ["add", "sub", "mul", "shl"][case as usize % 4]).into())
                    }
                    _ => known(ty, None),
                }))
            };
            let arguments = Vec::from_iter(native.parameters.iter().map(argument));
            let Some(ours) = run.on_attrs(native.name, &arguments) else { continue };
            let real = run.call_real(native.name, &arguments).unwrap();
            let agree = match (&ours.1, &real.1) {
                (Some(Bound::Attr(Some(Attr::Number(a)))), Some(Bound::Attr(Some(Attr::Number(b)))))
                    if a.ty == b.ty =>
                {
                    a.term.same(b.term)
                }
                (Some(a), Some(b)) => run.same(a, b),
                _ => terms.truth(true),
            };
            let texts = || {
                Vec::from_iter(arguments.iter().map(|it| match it {
                    Bound::Attr(Some(attr)) => crate::constants::attr_text(attr, Term::value).unwrap(),
                    _ => other.to_string(),
                }))
            };
            assert!(ours.0 == real.0 && (!ours.0 | agree).value() == Some(1), "{} of {:?}", native.name, texts());
            successes += real.0.value().unwrap() as u64;
        }
        checked += u64::from(successes > 0);
    }
    assert!(checked > 75, "only {checked} natives");
}
