//! The prover can fail a rule: no broken copy of a shipped rule is proved if some `i4` input shows it to be wrong.
//!
//! The judge shares nothing with the prover. It runs the mutant's bytecode on every choice of constants and flags, and
//! computes both sides with the tests' own model of the integer ops.

use std::time::Duration;

use num_bigint::BigInt;
use pdlvm::compiler::pattern::{Def, Pattern, Test, Var};
use pdlvm::compiler::{Compiler, Source, compile_pattern};
use pdlvm::ir::{Context, Module, Value};
use pdlvm::vm::{Matcher, Program};
use pdlvm_prove::{Prover, Solver};

use crate::integer_model::{evaluate, variants, wrap};

const OPPOSITES: [[&str; 2]; 11] = [
    ["arith.addi", "arith.subi"],
    ["arith.divsi", "arith.divui"],
    ["arith.remsi", "arith.remui"],
    ["arith.shrsi", "arith.shrui"],
    ["arith.minsi", "arith.minui"],
    ["arith.maxsi", "arith.maxui"],
    ["int_add", "int_sub"],
    ["int_divs", "int_divu"],
    ["int_shrs", "int_shru"],
    ["is_one", "is_minus_one"],
    ["is_min_signed", "is_max_signed"],
];

fn opposite(name: &str) -> Option<&'static str> {
    OPPOSITES.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|&known| known == name)?]))
}

fn flags_of(op: &str) -> Vec<&'static str> {
    variants().into_iter().filter(|variant| op.strip_prefix("arith.") == Some(variant.0)).map(|it| it.1).collect()
}

/// Copies of `pattern` with operands swapped, a sign changed, a flag kept or a condition dropped.
fn mutants(pattern: &Pattern) -> Vec<Pattern> {
    let mut all = Vec::new();
    let mut attrs = pattern.matched_ops().flat_map(|op| &pattern.op_spec(op).unwrap().attrs);
    let flags = attrs.find(|attr| &*attr.0 == "overflowFlags");
    for var in pattern.vars() {
        let Some(spec) = pattern.op_spec(var) else { continue };
        let (name, is_new) = (spec.name.as_deref().unwrap(), !pattern.is_matched(var));
        let mut changed = vec![spec.clone(); 3];
        changed[0].operands.reverse();
        changed[1].name = opposite(name).map(Into::into);
        changed[2].attrs.extend(flags.cloned());
        let keeps_flag = is_new && flags.is_some() && spec.attrs.is_empty() && flags_of(name).len() == 4;
        let is_mutant = [
            spec.operands.len() == 2 && !pdlvm::compiler::lint::is_commutative(name),
            opposite(name).is_some(),
            keeps_flag,
        ];
        for (spec, _) in changed.into_iter().zip(is_mutant).filter(|it| it.1) {
            all.push(pattern.clone());
            all.last_mut().unwrap().variables[var.index()].def = Def::Op(Box::new(spec));
        }
    }
    for (position, condition) in pattern.conditions.iter().enumerate() {
        if condition.outputs().is_empty() {
            all.push(pattern.clone());
            all.last_mut().unwrap().conditions[position].test = Test::Any(vec![Vec::new()]);
        }
        if let Some((call, name)) = condition.call().and_then(|call| Some((call, opposite(&call.name)?))) {
            let mut call = call.clone();
            call.name = name.into();
            all.push(pattern.clone());
            all.last_mut().unwrap().conditions[position].test = Test::Call(call);
        }
    }
    all
}

/// Every `i4` function that has the shape of the match of `pattern`, with its operands as arguments.
fn functions(pattern: &Pattern) -> Vec<String> {
    let name = |var: Var| format!("%{}", pattern[var].def.result_of().unwrap_or(var).index());
    let mut bodies = vec![String::new()];
    for op in pattern.matched_ops() {
        let spec = pattern.op_spec(op).unwrap();
        let forms: Vec<String> = match (spec.name.as_deref().unwrap(), &spec.operands[..]) {
            ("arith.constant", _) => (-8..8).map(|number| format!("arith.constant {number}")).collect(),
            (op, &[a, b]) => {
                flags_of(op).iter().map(|flags| format!("{op} {}, {} {flags}", name(a), name(b))).collect()
            }
            _ => unreachable!(),
        };
        bodies = bodies
            .iter()
            .flat_map(|body| forms.iter().map(move |form| format!("{body}{} = {form} : i4\n", name(op))))
            .collect();
    }
    let free = pattern
        .match_vars()
        .filter(|&var| matches!(pattern[var].def, Def::Operand { .. }) && !pattern[var].kind.is_range());
    let (parameters, root) =
        (Vec::from_iter(free.map(|var| format!("{}: i4", name(var)))).join(", "), name(pattern.root));
    bodies
        .iter()
        .enumerate()
        .map(|(at, body)| format!("func.func @f{at}({parameters}) -> i4 {{ {body}return {root} : i4 }}\n"))
        .collect()
}

/// The bits of `value` where the digits of `inputs`, in base 16, are the arguments. It is `None` if it is undefined or poison.
fn value_of(module: &Module, value: Value, inputs: u32) -> Option<BigInt> {
    let (context, Some(op)) = (module.context(), module.defining_op(value)) else {
        return Some((inputs >> (4 * module.value_position(value)) & 15).into());
    };
    if let Some(constant) = module.op_constant(op) {
        return Some(wrap(&context.int_value(constant).unwrap().into(), 4));
    }
    let flags = module.attr_named(op, "overflowFlags").map(|flags| context.attr_text(flags));
    let flags = flags.or(module.attr_named(op, "isExact").map(|_| "exact".into())).unwrap_or_default();
    let [a, b] = [0, 1].map(|position| value_of(module, module.operand(op, position).unwrap(), inputs));
    evaluate(&module.op_name_text(op)["arith.".len()..], &flags, 4, &a?, &b?)
}

fn is_wrong_for_i4(pattern: &Pattern) -> bool {
    let (text, program) = (functions(pattern).concat(), Program::from_vec(compile_pattern(pattern).unwrap()).unwrap());
    let [before, mut after] = [(); 2].map(|()| Module::parse(Context::new(), "all.mlir", &text).unwrap());
    let mut matcher = Matcher::link(&program, &mut after, pdlvm::natives::standard()).unwrap();
    // Both modules were parsed from one text, so their handles agree.
    before.walk(before.root()).filter(|&op| before.op_name_text(op) == "func.return").any(|end| {
        let (old, arguments) =
            (before.operand(end, 0).unwrap(), before.arguments(before.parent_block(end).unwrap()).len());
        let differs = |after: &Module, inputs| {
            value_of(&before, old, inputs)
                .is_some_and(|was| value_of(after, after.operand(end, 0).unwrap(), inputs) != Some(was))
        };
        let applied = matcher.apply_at(&mut after, before.defining_op(old).unwrap()).unwrap();
        applied.is_some() && (0..1 << (4 * arguments)).any(|inputs| differs(&after, inputs))
    })
}

#[test]
fn no_mutant_that_is_wrong_for_i4_is_proved() {
    let mut compiler = Compiler::new();
    compiler.add_pdll(&Source::new("std:arith", pdlvm::shipped::pdll("arith").unwrap())).unwrap();
    let is_modelled = |pattern: &&Pattern| {
        let mut names = pattern.vars().filter_map(|var| pattern.op_spec(var)?.name.clone());
        names.all(|name| &*name == "arith.constant" || !flags_of(&name).is_empty())
    };
    let all = Vec::from_iter(compiler.patterns().iter().filter(is_modelled).flat_map(mutants));
    let prover =
        Prover::new(Default::default()).solver(Some(Solver::find(Duration::from_secs(1)).expect("z3 is installed")));
    let (mut refuted, mut agreed) = (0, 0);
    for (number, mutant) in all.iter().enumerate() {
        match prover.prove(mutant).name() {
            "proved" => assert!(!is_wrong_for_i4(mutant), "mutant {number}, of {mutant}, is proved"),
            // A sample of these shows that the judge can fail a rule too.
            "refuted" => {
                (refuted, agreed) = (refuted + 1, agreed + usize::from(refuted % 8 == 0 && is_wrong_for_i4(mutant)))
            }
            _ => {}
        }
    }
    assert!(
        refuted > 120 && agreed > 10,
        "of {} mutants, {refuted} are refuted, and the judge agrees on {agreed}",
        all.len()
    );
}
