//! The casts and the natives on dense constants beside MLIR's folders, and `is_pure` beside what MLIR hoists.

use std::fmt::Write;

use pdlvm::ir::{Attr, Bits, Context, Module, Op};
use pdlvm::natives::standard;
use pdlvm::vm::Entity;
use pdlvm_natives::ConstantIr;

use crate::integer_model::signed;
use crate::random::Random;
use crate::sandbox::Sandbox;

/// Each with its width and the bits in its fraction.
const FLOATS: [(&str, u32, u32); 11] = [
    ("f4E2M1FN", 4, 1),
    ("f6E3M2FN", 6, 2),
    ("f8E4M3FN", 8, 3),
    ("f8E5M2", 8, 2),
    ("f8E4M3FNUZ", 8, 3),
    ("f16", 16, 10),
    ("bf16", 16, 7),
    ("tf32", 19, 10),
    ("f32", 32, 23),
    ("f64", 64, 52),
    ("f128", 128, 112),
];
const WIDTHS: [u32; 8] = [1, 4, 8, 19, 32, 64, 65, 128];

/// Ops of `arith` on constants. Each names the native that should give the same, and has a sink.
struct Cases {
    random: Random,
    text: String,
}

impl Cases {
    fn new(seed: u64) -> Self {
        Self { random: Random(seed), text: String::new() }
    }

    fn scalar(&mut self, ty: &str) -> String {
        if let Some(&(_, width, fraction)) = FLOATS.iter().find(|float| float.0 == ty) {
            return format!("0x{:X}", self.random.float(width, fraction));
        }
        let width = ty[1..].parse().unwrap();
        signed(&self.random.integer(width), width).to_string()
    }

    /// `op` of this many constants of `count` elements of type `from`. It is a cast if `to` is another type.
    fn add(&mut self, (op, native): (&str, &str), operands: usize, count: usize, from: &str, to: &str) {
        let (name, [ty, result]) = (self.text.len(), [from, to].map(|element| format!("tensor<{count}x{element}>")));
        let names: Vec<String> = (0..operands).map(|position| format!("%c{name}_{position}")).collect();
        for name in &names {
            let is_splat = self.random.pick(&[true, false, false, false]);
            let items: Vec<String> = (0..count).map(|_| self.scalar(from)).collect();
            let items = if is_splat { items[0].clone() } else { format!("[{}]", items.join(", ")) };
            writeln!(self.text, "{name} = arith.constant dense<{items}> : {ty}").unwrap();
        }
        let cast = if from == to { String::new() } else { format!("to {result}") };
        writeln!(self.text, "%r{name} = arith.{op} {} : {ty} {cast}", names.join(", ")).unwrap();
        // MLIR prints an `f128` in decimal, which is read through an `f64`, so its bits are compared.
        let (bits, shown) = (format!("%b{name}"), result.replace("f128", "i128"));
        writeln!(self.text, "{bits} = arith.bitcast %r{name} : {result} to {shown}").unwrap();
        writeln!(self.text, "\"t.sink\"({bits}) {{native = \"{native}\"}} : ({shown}) -> ()").unwrap();
    }

    /// Where MLIR folds an op and `may_fail` does not excuse the native, both must give the same. It returns how many did.
    fn compare(&self, may_fail: impl Fn(&str) -> bool) -> usize {
        let (mut ours, mut natives) = (parse(&self.text), standard());
        let theirs = mlir_opt(&self.text, "--canonicalize");
        let (mut agreed, mut faults) = (0, Vec::new());
        for (sink, their_sink) in named(&ours, "t.sink").into_iter().zip(named(&theirs, "t.sink")) {
            let Some(expected) = theirs.constant_value(theirs.operand(their_sink, 0).unwrap()) else { continue };
            let native = ours.context().string_value(ours.attr_named(sink, "native").unwrap()).unwrap().to_owned();
            let result = ours.operand(ours.defining_op(ours.operand(sink, 0).unwrap()).unwrap(), 0).unwrap();
            let operands = ours.operands(ours.defining_op(result).unwrap());
            let operands: Vec<Attr> = operands.map(|operand| ours.constant_value(operand).unwrap()).collect();
            let mut arguments: Vec<_> = operands.iter().copied().map(Entity::Attr).collect();
            arguments
                .resize(natives.signature(&native).unwrap().arguments.len(), Entity::Type(ours.value_type(result)));
            match natives.call(&native, &mut ours, &arguments).unwrap().as_deref() {
                Some(&[Entity::Attr(given)])
                    if is_same(&ours, given, theirs.context().dense_values(expected).unwrap()) =>
                {
                    agreed += 1
                }
                None if may_fail(&native) => {}
                given => {
                    let given = if let Some(&[Entity::Attr(given)]) = given { Some(given) } else { None };
                    let text = |attr| ours.context().attr_text(attr);
                    let (operands, expected) =
                        (Vec::from_iter(operands.into_iter().map(text)), theirs.context().attr_text(expected));
                    faults.push(format!("{native}{operands:?} gives {:?}, and in MLIR {expected}", given.map(text)));
                }
            }
        }
        assert!(faults.is_empty(), "{} differ:\n{}", faults.len(), faults[..faults.len().min(30)].join("\n"));
        agreed
    }
}

fn parse(text: &str) -> Module {
    Module::parse(Context::new(), "in.mlir", text).unwrap()
}

fn mlir_opt(text: &str, pass: &str) -> Module {
    let options =
        "--allow-unregistered-dialect --mlir-print-op-generic --mlir-print-elementsattrs-with-hex-if-larger=-1";
    parse(
        &Sandbox::new()
            .write("in", text)
            .output(&format!("ulimit -v 4000000; timeout 120 mlir-opt-22 {options} {pass} in")),
    )
}

fn named(module: &Module, name: &str) -> Vec<Op> {
    module.walk(module.root()).filter(|&op| module.op_name_text(op) == name).collect()
}

/// All NaNs count as equal. Which one MLIR gives depends on whether an operand is a splat.
fn is_same(module: &Module, attr: Attr, expected: impl Iterator<Item = Bits>) -> bool {
    let element = module.context().attr_element_type(attr).unwrap();
    let is_nan = |bits: &Bits| module.decode_float(element, bits.to_u128().unwrap()).is_some_and(f64::is_nan);
    let number = |bits| Some(bits).filter(|bits| !is_nan(bits));
    module.context().dense_values(attr).unwrap().map(number).eq(expected.map(number))
}

#[test]
fn casts_give_what_mlir_folds_them_to() {
    let mut cases = Cases::new(3);
    for count in [1, 2].repeat(20) {
        for (float, float_width, _) in FLOATS {
            for (other, width, _) in FLOATS.into_iter().filter(|other| other.1 != float_width) {
                let op = if width > float_width { "extf" } else { "truncf" };
                // MLIR crashes on a NaN that the new format lacks.
                if width >= 8 || float_width < 8 {
                    cases.add((op, "float_convert"), 1, count, float, other);
                }
            }
            for int in WIDTHS.map(|width| format!("i{width}")) {
                cases.add(("sitofp", "int_to_float"), 1, count, &int, float);
                cases.add(("uitofp", "uint_to_float"), 1, count, &int, float);
                cases.add(("fptosi", "float_to_int"), 1, count, float, &int);
                cases.add(("fptoui", "float_to_uint"), 1, count, float, &int);
            }
            cases.add(("bitcast", "bitcast"), 1, count, float, &format!("i{float_width}"));
            cases.add(("bitcast", "bitcast"), 1, count, &format!("i{float_width}"), float);
        }
        for pair in WIDTHS.map(|width| format!("i{width}")).windows(2) {
            cases.add(("extsi", "int_sext"), 1, count, &pair[0], &pair[1]);
            cases.add(("extui", "int_zext"), 1, count, &pair[0], &pair[1]);
            cases.add(("trunci", "int_trunc"), 1, count, &pair[1], &pair[0]);
        }
    }
    let agreed = cases.compare(|_| false);
    assert!(agreed > 10_000, "{agreed}");
}

/// MLIR folds `truncf` only where it is exact, but it rounds a literal from `f64` in the same way.
#[test]
fn floats_are_rounded_as_mlir_rounds_its_literals() {
    let (mut random, mut text, mut numbers) = (Random(5), String::new(), Vec::new());
    for (ty, _, fraction) in FLOATS[..9].repeat(300) {
        // With few digits, many lie halfway between two floats.
        let digits = random.pick(&[fraction + 2, fraction + 3, 53]);
        let scale = random.pick(&[-140, -20, -8, -1, 0, 1, 3, 9, 17, 128]) - digits as i32;
        let number = random.bits(digits) as f64 * 2f64.powi(scale) * random.pick(&[1.0, -1.0]);
        writeln!(text, "\"t.sink\"() {{a = {number:.17e} : {ty}}} : () -> ()").unwrap();
        numbers.push(number);
    }
    let (mut module, mut natives) = (mlir_opt(&text, ""), standard());
    let double = module.context_mut().parse_type("f64").unwrap();
    for (sink, number) in named(&module, "t.sink").into_iter().zip(numbers) {
        let expected = module.attr_named(sink, "a").unwrap();
        let attr = module.context_mut().float_attr(double, number).unwrap();
        let arguments = [Entity::Attr(attr), Entity::Type(module.context().attr_type(expected).unwrap())];
        let given = natives.call("float_convert", &mut module, &arguments).unwrap();
        assert_eq!(given, Some(vec![Entity::Attr(expected)]), "{number} as {}", module.context().attr_text(expected));
    }
}

#[test]
fn dense_constants_give_what_mlir_folds_them_to() {
    let mut cases = Cases::new(4);
    for count in [2, 3].repeat(10) {
        for ty in WIDTHS.map(|width| format!("i{width}")) {
            for name in "add sub mul and or xor mins minu maxs maxu divs divu ceildivs ceildivu floordivs rems remu shl shrs shru".split(' ') {
                cases.add((&format!("{name}i"), &format!("int_{name}")), 2, count, &ty, &ty);
            }
        }
        for (ty, width, _) in FLOATS {
            cases.add(("negf", "float_neg"), 1, count, ty, ty);
            // MLIR crashes on a division by zero in the formats with no NaN.
            let names = ["add", "sub", "mul", "minimum", "maximum", "div", "rem"];
            for name in &names[..if width < 8 { 5 } else { 7 }] {
                cases.add((&format!("{name}f"), &format!("float_{name}")), 2, count, ty, ty);
            }
        }
    }
    // MLIR may fold an op whose result is undefined or poison.
    let agreed = cases.compare(|native| {
        ["int_divs", "int_ceildivs", "int_floordivs", "int_sh"].iter().any(|it| native.starts_with(it))
    });
    assert!(agreed > 3000, "{agreed}");
}

#[test]
fn an_op_is_pure_if_mlir_hoists_it_out_of_a_loop() {
    let mut ops: Vec<String> = [
        "arith.addi %x, %x : index",
        "arith.shli %x, %x : index",
        "arith.constant 5 : i8",
        "math.ctpop %x : index",
        "ub.poison : i8",
        "func.constant @g : () -> index",
        "func.call @g() : () -> index",
        "builtin.unrealized_conversion_cast %x : index to i8",
        "memref.load %memory[] : memref<i8>",
        "memref.alloc() : memref<i8>",
        "\"t.unknown\"() : () -> i8",
        "scf.if %flag -> index { scf.yield %x : index } else { scf.yield %one : index }",
        "scf.if %flag -> index { %q = arith.divui %x, %x : index  scf.yield %q : index } else { scf.yield %x : index }",
        "scf.if %flag -> index { %q = func.call @g() : () -> index  scf.yield %q : index } else { scf.yield %x : index }",
        "scf.execute_region -> index { scf.yield %x : index }",
        "scf.while (%w = %x) : (index) -> index { scf.condition(%flag) %w : index } do { ^b(%v: index): scf.yield %v : index }",
    ]
    .map(String::from)
    .into();
    for operand in ["%x", "%zero", "%one", "%two", "%minus_one"] {
        ops.extend(["divsi", "divui", "ceildivsi", "ceildivui"].map(|op| format!("arith.{op} %x, {operand} : index")));
    }
    for step in ["%x", "%one", "%two"] {
        ops.push(format!("scf.for %j = %x to %x step {step} iter_args(%k = %x) -> index {{ scf.yield %j : index }}"));
    }
    let mut text = String::from("func.func private @g() -> index\n");
    for (number, op) in ops.iter().enumerate() {
        writeln!(text, "func.func @f{number}(%x: index, %flag: i1, %memory: memref<i8>) {{").unwrap();
        for (name, value) in [("zero", 0), ("one", 1), ("two", 2), ("minus_one", -1)] {
            writeln!(text, "%{name} = arith.constant {value} : index").unwrap();
        }
        writeln!(text, "scf.for %i = %zero to %x step %one {{ %r = {op}\n\"t.sink\"() : () -> () }}\nreturn }}")
            .unwrap();
    }
    let (mut before, after) = (mlir_opt(&text, ""), mlir_opt(&text, "--loop-invariant-code-motion"));
    let (sinks, mut natives) = (named(&before, "t.sink"), standard());
    assert_eq!(sinks.len(), ops.len());
    for ((text, sink), their_sink) in ops.iter().zip(sinks).zip(named(&after, "t.sink")) {
        let op = before.previous_op(sink).unwrap();
        let is_pure = natives.call("is_pure", &mut before, &[Entity::Op(op)]).unwrap().is_some();
        assert_eq!(is_pure, after.previous_op(their_sink).is_none(), "{text}");
    }
}
