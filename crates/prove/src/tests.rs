//! The two readings of a term agree, and an op that is said to commute does.

use std::time::Duration;

use crate::claim::{Claim, Decision, Effort};
use crate::ops::{Meaning, meaning};
use crate::samples::Samples;
use crate::solver::{Answer, Solver};
use crate::term::{Assignment, Format, Formula, Sort, Terms};
use crate::value::{Attr, Attrs, Ty, Value};

const SAMPLED: Effort<'static> = Effort { all_up_to: 0, samples: 30, solver: None };

/// Gives `check` each built-in op that has a meaning, with unknown operands of some types that it takes.
fn for_each_op(mut check: impl for<'t> FnMut(&str, Meaning, (&[Value<'t>], &Attrs<'t>, &[Ty]), &'t Terms)) {
    let (dialects, mut count) = (pdlvm_ir::Dialects::default(), 0);
    let types = [Ty::Integer(8), Ty::Float(Format::F16), Ty::Float(Format::F32), Ty::Integer(16), Ty::Index(32)];
    for name in ["arith", "index", "math"].into_iter().flat_map(|dialect| dialects.op_names(dialect)) {
        let Some(meaning) = meaning(name).filter(|meaning| !meaning.signature.operands.is_empty()) else { continue };
        let admitted = (0..25)
            .find_map(|pair| meaning.signature.types(|slot| Some(types[[pair / 5, pair % 5][slot as usize % 2]])));
        let ([operands, results], terms) = (admitted.unwrap(), &Terms::default());
        let operands = Vec::from_iter(operands.into_iter().map(|ty| Value::new(ty, terms.variable(ty.sort()))));
        let predicate = Value::new(Ty::Integer(64), terms.variable(Sort::Bits(4)).resize(64, false));
        check(name, meaning, (&operands, &vec![("predicate".into(), Attr::Number(predicate))], &results), terms);
        count += 1;
    }
    assert!(count > 85, "only {count} ops");
}

#[test]
fn ops_that_are_said_to_commute_do() {
    for_each_op(|name, meaning, (operands, attrs, types), terms| {
        if meaning.signature.commutes {
            let results = |operands: &[_]| meaning.apply(terms, (operands, attrs, Some(types)), None).unwrap();
            let pairs = results(operands).into_iter().zip(results(&[operands[1], operands[0]]));
            let claim = Claim::never(terms.any(pairs.map(|(a, b)| a.rules_out(b) | b.rules_out(a))));
            assert!(
                !matches!(claim.decide(Effort { samples: 300, ..SAMPLED }, |_| Some(())), Decision::Refuted(())),
                "{name}"
            );
        }
    });
}

#[test]
#[ignore = "needs z3"]
fn z3_reads_each_op_as_it_is_computed() {
    let solver = Solver::find(Duration::from_secs(120)).expect("z3 is installed");
    for_each_op(|name, meaning, (operands, attrs, types), terms| {
        let result = *meaning.apply(terms, (operands, attrs, Some(types)), None).unwrap().last().unwrap();
        let subject = result.poison | result.undefined | result.term.is(0);
        let (variables, mut inputs) = (subject.variables(), Assignment::default());
        let (mut samples, mut departs) =
            (Samples::new(&Formula::new(subject), &variables, SAMPLED), terms.truth(false));
        while samples.next(&mut inputs) {
            let [number, poison, undefined] =
                [result.term, result.poison, result.undefined].map(|term| !term.is(inputs.value(term)));
            let is_elsewhere = terms.any(variables.iter().map(|&variable| !variable.is(inputs.value(variable))));
            departs |= !is_elsewhere & (number & !result.poison | poison | undefined);
        }
        assert!(matches!(solver.ask(departs, solver.timeout), Answer::No), "{name}");
    });
}
