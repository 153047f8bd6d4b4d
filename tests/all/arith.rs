//! `std:arith` changes no defined result: both sides of each rewrite are evaluated for all inputs at small widths.
//!
//! This shares nothing with the prover, which covers every rule and every width.

use std::collections::BTreeSet;
use std::fmt::Write;

use num_bigint::BigInt;
use pdlvm::ir::{AttrKind, Context, Module, Op, PrintOptions, Value};
use pdlvm::vm::{Greedy, Listener, Matcher, PatternId, Program};

use crate::integer_model::{self, signed, variants, wrap};

/// IR in which each expression to check is the operand of a `t.sink`.
#[derive(Default)]
struct Expressions {
    text: String,
    count: usize,
}

impl Expressions {
    fn define(&mut self, op: String) -> String {
        self.count += 1;
        writeln!(self.text, "%v{} = {op}", self.count).unwrap();
        format!("%v{}", self.count)
    }

    fn input(&mut self, name: &str, ty: &str) -> String {
        self.define(format!("\"t.{name}\"() : () -> {ty}"))
    }

    fn check(&mut self, op: String, ty: &str) {
        let value = self.define(op);
        writeln!(self.text, "\"t.sink\"({value}) : ({ty}) -> ()").unwrap();
    }
}

#[derive(Default)]
struct Fired(BTreeSet<PatternId>);

impl Listener<Module> for Fired {
    fn rewrite_finished(&mut self, _: &Module, pattern: PatternId, applied: bool) {
        self.0.extend(applied.then_some(pattern));
    }
}

/// The IR before and after the set has run, and the names of the patterns that never fired.
fn rewrite(text: &str) -> ([Module; 2], BTreeSet<String>) {
    let bytecode = pdlvm::compiler::compile("std:arith", pdlvm::shipped::text("arith").unwrap()).unwrap();
    let program = Program::load(&bytecode).unwrap();
    let [before, mut after] = [(); 2].map(|()| Module::parse(Context::new(), "in.mlir", text).unwrap());
    before.verify().unwrap();
    let (mut matcher, mut fired) =
        (Matcher::link(&program, &mut after, pdlvm::natives::standard()).unwrap(), Fired::default());
    let root = after.root();
    Greedy::new().run_with(&mut matcher, &mut after, root, Some(&mut fired)).unwrap();
    after.verify().unwrap();
    let idle = matcher.patterns().filter(|id| !fired.0.contains(id)).map(|id| matcher.label(id).name.unwrap());
    ([before, after], idle.collect())
}

/// What an expression gives. `None` stands for undefined or poison.
#[derive(Clone, Debug)]
enum Number {
    Int(BigInt),
    /// The flag says that under `nsz` a zero may have either sign.
    Float(f64, bool),
}

impl Number {
    fn allows(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            (&Self::Float(a, any_sign), &Self::Float(b, _)) => {
                a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()) || (any_sign && a == b)
            }
            _ => false,
        }
    }
}

const FLOAT: &str = "f8E5M2";

fn float_from_bits(bits: u8) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 2 & 31), f64::from(bits & 3) / 4.0);
    let size = match exponent {
        0 => fraction / 16384.0,
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1.0 + fraction) * f64::from(1u32 << exponent) / 32768.0,
    };
    if bits < 128 { size } else { -size }
}

fn round(value: f64) -> f64 {
    let step = (-16..15).map(|exponent| 2f64.powi(exponent)).find(|step| value.abs() < step * 8.0).unwrap_or(1.0);
    let rounded = (value / step).round_ties_even() * step;
    if rounded.abs() > 57344.0 { rounded * f64::INFINITY } else { rounded }
}

fn float_op(name: &str, flags: &str, predicate: usize, a: f64, b: f64) -> Option<Number> {
    let (low, high) = if a.total_cmp(&b).is_le() { (a, b) } else { (b, a) };
    let unordered = a.is_nan() || b.is_nan();
    let result = round(match name {
        "addf" => a + b,
        "subf" => a - b,
        "mulf" => a * b,
        "divf" => a / b,
        "remf" => a % b,
        "negf" => -a,
        "minnumf" | "maxnumf" if unordered => a.min(b),
        _ if unordered => f64::NAN,
        "minimumf" | "minnumf" => low,
        _ => high,
    });
    let has = |flag| flags.contains(flag) || flags.contains("<fast>");
    if [a, b, result].iter().any(|value| (has("nnan") && value.is_nan()) || (has("ninf") && value.is_infinite())) {
        return None;
    }
    let relations = [a == b, a > b, a >= b, a < b, a <= b, a != b];
    Some(match name {
        "cmpf" if unordered => Number::Int((predicate >= 8).into()),
        "cmpf" => {
            Number::Int([&[false][..], &relations, &[true], &relations, &[false, true]].concat()[predicate].into())
        }
        _ => Number::Float(result, has("nsz")),
    })
}

fn evaluate(module: &Module, value: Value, inputs: [u8; 2]) -> Option<Number> {
    let (context, op) = (module.context(), module.defining_op(value).unwrap());
    let name = module.op_name_text(op).split_once('.').unwrap().1;
    let width = |value| context.int_width(module.value_type(value));
    let bits = match module.op_constant(op).map(|attr| context.attr_kind(attr)) {
        Some(AttrKind::Integer { bits, .. } | AttrKind::Float { bits, .. }) => Some(bits.to_u64().unwrap() as u8),
        _ => ["x", "y"].iter().position(|&input| input == name).map(|at| inputs[at]),
    };
    if let Some(bits) = bits {
        let float = Number::Float(float_from_bits(bits), false);
        return Some(width(value).map_or(float, |width| Number::Int(wrap(&bits.into(), width))));
    }
    let attr = |name| module.attr_named(op, name);
    let flags = attr("overflowFlags").or_else(|| attr("fastmath")).map(|flags| context.attr_text(flags));
    let flags = flags.or(attr("isExact").map(|_| "exact".into())).unwrap_or_default();
    let predicate = attr("predicate").map_or(0, |predicate| context.int_value(predicate).unwrap() as usize);
    let operands: Vec<Number> = module.operands(op).map(|it| evaluate(module, it, inputs)).collect::<Option<_>>()?;
    let from = width(module.operand(op, 0).unwrap()).unwrap_or(0);
    Some(Number::Int(match &operands[..] {
        [Number::Int(condition), then, other] => return Some(if condition.bit(0) { then } else { other }.clone()),
        [Number::Int(a)] if name == "extsi" => wrap(&signed(a, from), width(value)?),
        [Number::Int(a)] => wrap(a, width(value)?),
        [Number::Int(a), Number::Int(b)] if name == "cmpi" => {
            let (c, d) = (signed(a, from), signed(b, from));
            [a == b, a != b, c < d, c <= d, c > d, c >= d, a < b, a <= b, a > b, a >= b][predicate].into()
        }
        [Number::Int(a), Number::Int(b)] => integer_model::evaluate(name, &flags, from, a, b)?,
        [Number::Float(a, _)] => return float_op(name, &flags, predicate, *a, *a),
        [Number::Float(a, _), Number::Float(b, _)] => return float_op(name, &flags, predicate, *a, *b),
        _ => unreachable!(),
    }))
}

/// The expression in one line.
fn spell(module: &Module, value: Value) -> String {
    let op = module.defining_op(value).unwrap();
    let context = module.context();
    let attrs = context.dict_entries(module.properties(op)).iter().map(|entry| context.attr_text(entry.1));
    let parts: Vec<String> = attrs.chain(module.operands(op).map(|operand| spell(module, operand))).collect();
    format!("{}({})", module.op_name_text(op), parts.join(", "))
}

fn sinks(module: &Module) -> impl Iterator<Item = Value> {
    let is_sink = |&op: &Op| module.op_name_text(op) == "t.sink";
    module.walk(module.root()).filter(is_sink).map(|op| module.operand(op, 0).unwrap())
}

/// Checks each expression for inputs of `width` bits, and returns the patterns that never fired.
fn check_all_inputs(expressions: &Expressions, width: u32) -> BTreeSet<String> {
    let ([before, after], idle) = rewrite(&expressions.text);
    assert_eq!(sinks(&before).count(), sinks(&after).count());
    for (old, new) in sinks(&before).zip(sinks(&after)) {
        let (was, is) = (spell(&before, old), spell(&after, new));
        if before.operands(before.defining_op(old).unwrap()).all(|operand| before.constant_value(operand).is_some()) {
            let is_defined = evaluate(&before, old, [0, 0]).is_some();
            assert!(if is_defined { after.constant_value(new).is_some() } else { was == is }, "{was} became {is}");
        }
        if was == is {
            continue;
        }
        let all = |input| 0..=if was.contains(input) { u8::MAX >> (8 - width) } else { 0 };
        for inputs in all("t.x").flat_map(|x| all("t.y").map(move |y| [x, y])) {
            let Some(wanted) = evaluate(&before, old, inputs) else { continue };
            let got = evaluate(&after, new, inputs);
            assert!(got.as_ref().is_some_and(|got| wanted.allows(got)), "{was} became {is}: {got:?} for {inputs:?}");
        }
    }
    idle
}

fn pairs(leaves: &[String]) -> impl Iterator<Item = (&String, &String)> {
    leaves.iter().flat_map(move |a| leaves.iter().map(move |b| (a, b)))
}

fn integer_expressions(width: u32) -> Expressions {
    let (mut all, ty) = (Expressions::default(), format!("i{width}"));
    let mut leaves = vec![all.input("x", &ty), all.input("y", &ty)];
    leaves.extend((0..1 << width).map(|number| all.define(format!("arith.constant {number} : {ty}"))));
    let conditions =
        [all.input("y", "i1"), all.define("arith.constant true".into()), all.define("arith.constant false".into())];
    for (a, b) in pairs(&leaves) {
        variants().iter().for_each(|(op, flags)| all.check(format!("arith.{op} {a}, {b} {flags} : {ty}"), &ty));
        for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split(' ') {
            all.check(format!("arith.cmpi {predicate}, {a}, {b} : {ty}"), "i1");
        }
        conditions.iter().for_each(|it| all.check(format!("arith.select {it}, {a}, {b} : {ty}"), &ty));
    }
    for (a, extend) in leaves.iter().flat_map(|a| [(a, "extsi"), (a, "extui")]) {
        let wide = all.define(format!("arith.{extend} {a} : {ty} to i8"));
        all.check(format!("arith.{extend} {a} : {ty} to i8"), "i8");
        [&*ty, "i7"].iter().for_each(|to| all.check(format!("arith.trunci {wide} : i8 to {to}"), to));
    }
    let ops = ["addi", "subi", "muli", "xori"].map(String::from);
    let few = [&leaves[..2], &leaves[leaves.len() - 2..], &leaves[3..4]].concat();
    for ((inner, outer), (a, b)) in pairs(&ops).flat_map(|ops| pairs(&few).map(move |leaves| (ops, leaves))) {
        let flags = |op: &str| if op == "xori" || width.is_multiple_of(2) { "" } else { "overflow<nsw>" };
        for (c, swapped) in few.iter().flat_map(|c| [(c, false), (c, true)]) {
            let z = all.define(format!("arith.{inner} {a}, {b} {} : {ty}", flags(inner)));
            let (lhs, rhs) = if swapped { (c, &z) } else { (&z, c) };
            all.check(format!("arith.{outer} {lhs}, {rhs} {} : {ty}", flags(outer)), &ty);
        }
    }
    // A flag on one of two ops says nothing of the other.
    for (a, b) in pairs(&few) {
        let difference = all.define(format!("arith.subi {a}, {b} : {ty}"));
        all.check(format!("arith.subi {difference}, {a} overflow<nsw> : {ty}"), &ty);
    }
    all
}

fn float_expressions() -> Expressions {
    let mut all = Expressions::default();
    let mut leaves = vec![all.input("x", FLOAT)];
    let constants = ["0.0", "-0.0", "1.0", "-1.0", "1.75", "57344.0", "0x01", "0x7C", "0xFC", "0x7E"];
    leaves.extend(constants.map(|number| all.define(format!("arith.constant {number} : {FLOAT}"))));
    for flags in ["none", "nnan", "ninf", "nsz", "nnan,nsz", "fast"] {
        let end = format!("fastmath<{flags}> : {FLOAT}");
        for (a, b) in pairs(&leaves) {
            for op in "addf subf mulf divf remf minimumf maximumf minnumf maxnumf".split(' ') {
                all.check(format!("arith.{op} {a}, {b} {end}"), FLOAT);
            }
            let predicates = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(' ');
            for predicate in predicates.take(if flags == "none" { 16 } else { 2 }) {
                all.check(format!("arith.cmpf {predicate}, {a}, {b} {end}"), "i1");
            }
        }
        for a in &leaves {
            let negated = all.define(format!("arith.negf {a} {end}"));
            [a, &negated].iter().for_each(|it| all.check(format!("arith.negf {it} {end}"), FLOAT));
        }
    }
    all
}

#[test]
fn rewrites_keep_every_defined_result() {
    let mut idle = check_all_inputs(&float_expressions(), 8);
    for width in 1..=3 {
        idle = &idle & &check_all_inputs(&integer_expressions(width), width);
    }
    let families =
        ["FoldWrapping", "FoldExact", "FoldInteger", "FoldCmp", "FoldFloat_", "Absorbing", "Neutral_", "SubOf"];
    idle.retain(|name| families.iter().any(|family| name.starts_with(family)));
    assert!(idle.is_empty(), "these patterns are not checked: {idle:?}");
}

#[test]
fn what_no_constant_or_operand_can_replace_stays() {
    let ([before, after], _) = rewrite(
        r#"func.func @f(%d: tensor<?xi8>, %u: tensor<*xi8>, %s: tensor<2xi8>, %f: f32) {
          %dynamic = arith.subi %d, %d : tensor<?xi8>
          %unranked = arith.cmpi eq, %u, %u : tensor<*xi8>
          %zero = arith.constant dense<0> : tensor<2xi8>
          %other_type = "arith.muli"(%d, %zero) : (tensor<?xi8>, tensor<2xi8>) -> tensor<?xi8>
          %tenth = arith.constant 0.1 : f32
          %rounded = "arith.mulf"(%tenth, %tenth) {roundingmode = 1 : i32} : (f32, f32) -> f32
          "t.sink"(%dynamic, %unranked, %other_type, %rounded) : (tensor<?xi8>, tensor<*xi1>, tensor<?xi8>, f32) -> ()
          return
        }"#,
    );
    assert_eq!(after.to_text(&PrintOptions::default()), before.to_text(&PrintOptions::default()));
}

#[test]
fn chains_and_cycles_of_sums_converge() {
    let mut all = Expressions::default();
    let (mut sum, one) = (all.input("x", "i32"), all.define("arith.constant 1 : i32".into()));
    for _ in 0..2000 {
        sum = all.define(format!("arith.addi {sum}, {one} : i32"));
        all.check(format!("arith.addi {sum}, {one} : i32"), "i32");
    }
    writeln!(all.text, "%a = arith.addi %b, {one} : i32\n%b = arith.addi %a, {one} : i32").unwrap();
    assert_eq!(sinks(&rewrite(&all.text).0[1]).count(), 2000);
}

#[test]
fn no_input_makes_the_set_loop_or_change_a_result() {
    let printed = crate::sandbox::Sandbox::new().run("pdlvm fuzz std:arith --runs 1000");
    assert!(printed.code == Some(0) && printed.stdout.ends_with(" 0 findings\n"), "{printed:?}");
}
