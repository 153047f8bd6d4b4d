//! The shipped sets and `.pdll` input, beside MLIR's own passes and tools.

use std::fmt::Write;

use num_bigint::BigInt;
use pdlvm::ir::{AttrKind, Context, Module, Value};

use crate::integer_model::{evaluate, variants};
use crate::random::Random;
use crate::sandbox::{Sandbox, project};

const MLIR_OPT: &str = "ulimit -v 4000000; timeout 120 mlir-opt-22 --allow-unregistered-dialect";

/// The SplitMix64 sequence.
/// Appends a function that gives `op` of two constants, or of splats of them, to a sink.
fn add_case(text: &mut String, random: &mut Random, (op, flags): (&str, &str), scalar: &str, numbers: [String; 2]) {
    let shape = random.pick(&["#", "#", "vector<3x#>", "tensor<2x2x#>"]);
    let ty = shape.replace('#', scalar);
    let result = if op.starts_with("cmp") { shape.replace('#', "i1") } else { ty.clone() };
    let [a, b] = numbers.map(|number| if shape == "#" { number } else { format!("dense<{number}>") });
    let name = text.len();
    writeln!(text, "func.func @f{name}() {{ %a = arith.constant {a} : {ty}  %b = arith.constant {b} : {ty}").unwrap();
    writeln!(text, "%r = arith.{op} %a, %b {flags} : {ty}  \"t.sink\"(%r) : ({result}) -> ()  return }}").unwrap();
}

/// What `pdlvm` with `options`, and `mlir-opt` with `pass`, make of `text`. MLIR must accept both.
fn both_results(text: &str, options: &str, pass: &str) -> [Module; 2] {
    let sandbox = Sandbox::new();
    sandbox.write("in.mlir", text).output(&format!("pdlvm apply {options} in.mlir -o ours.mlir"));
    ["ours.mlir".to_owned(), format!("in.mlir {pass}")].map(|arguments| {
        let printed = sandbox.output(&format!("{MLIR_OPT} --mlir-print-op-generic {arguments}"));
        Module::parse(Context::new(), "out.mlir", &printed).unwrap()
    })
}

fn sinks(module: &Module) -> Vec<Value> {
    let sinks = module.walk(module.root()).filter(|&op| module.op_name_text(op) == "t.sink");
    sinks.flat_map(|op| module.operands(op)).collect()
}

/// The expression of a value, without the ops' order.
fn expression(module: &Module, value: Value) -> String {
    let (context, ty) = (module.context(), module.context().type_text(module.value_type(value)));
    let Some(op) = module.defining_op(value) else { return format!("%{}: {ty}", module.value_position(value)) };
    let attrs = context.dict_entries(module.properties(op)).iter().map(|entry| context.attr_text(entry.1));
    let parts: Vec<String> = attrs.chain(module.operands(op).map(|operand| expression(module, operand))).collect();
    format!("{}({}): {ty}", module.op_name_text(op), parts.join(", "))
}

fn expressions(module: &Module) -> Vec<String> {
    sinks(module).into_iter().map(|value| expression(module, value)).collect()
}

#[test]
fn integers_fold_as_in_mlir_and_undefined_ops_stay() {
    let (mut random, mut text, mut cases) = (Random(1), String::new(), Vec::new());
    for (ty, width) in (1..=128).map(|width| (format!("i{width}"), width)).chain([("index".into(), 64)]) {
        for (op, flags) in variants().repeat(if matches!(width, 1 | 64 | 128) { 12 } else { 1 }) {
            let [a, b] = [(); 2].map(|()| random.integer(width));
            let spelled = [&a, &b].map(|bits| crate::integer_model::signed(bits, width).to_string());
            cases.push((format!("{op} {spelled:?} {flags} : {ty}"), evaluate(op, flags, width, &a, &b)));
            add_case(&mut text, &mut random, (op, flags), &ty, spelled);
        }
    }
    let [ours, theirs] = both_results(&text, "std:arith", "--canonicalize").map(|module| {
        let bits =
            |value| match module.context().attr_kind(module.context().splat_element(module.constant_value(value)?)) {
                AttrKind::Integer { bits, .. } => Some(BigInt::from(bits.to_biguint())),
                _ => None,
            };
        sinks(&module).into_iter().map(bits).collect::<Vec<_>>()
    });
    assert_eq!((ours.len(), theirs.len()), (cases.len(), cases.len()));
    for (((case, defined), ours), theirs) in cases.iter().zip(ours).zip(theirs) {
        assert_eq!(ours, *defined, "{case}");
        // MLIR leaves some rounding divisions of the least number alone.
        let is_excused = defined.is_none() || (theirs.is_none() && case.starts_with("ceildivsi"));
        assert!(is_excused || ours == theirs, "{case}: MLIR gives {theirs:?}");
    }
}

#[test]
fn floats_fold_to_the_bits_that_mlir_gives() {
    let (mut random, mut text) = (Random(2), String::new());
    let ops = "addf subf mulf divf remf minimumf maximumf minnumf maxnumf".split(' ');
    let formats =
        [("f16", 16, 10), ("bf16", 16, 7), ("f32", 32, 23), ("f64", 64, 52), ("f128", 128, 112), ("f8E5M2", 8, 2)];
    for (ty, width, fraction) in formats {
        for op in ops.clone().chain(["cmpf oge,", "cmpf une,"]).cycle().take(2200) {
            let numbers = [(); 2].map(|()| format!("0x{:X}", random.float(width, fraction)));
            add_case(&mut text, &mut random, (op, ""), ty, numbers);
        }
    }
    let [ours, theirs] = both_results(&text, "std:arith", "--canonicalize").map(|module| expressions(&module));
    let cases = text.split("func.func").skip(1);
    for ((ours, theirs), case) in ours.iter().zip(&theirs).zip(cases) {
        // MLIR does not fold a comparison of splats.
        let is_excused = theirs.starts_with("arith.cmpf") && ours.starts_with("arith.constant");
        assert!(is_excused || ours == theirs, "{case}gives {ours}, and in MLIR {theirs}");
    }
    assert_eq!(ours.len(), 2200 * formats.len());
}

#[test]
fn index_casts_become_the_expressions_that_mlir_makes() {
    let mut text = String::from(
        "module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Int8, Int16, Int64], []>, \
             #spirv.resource_limits<>>} {\n",
    );
    for shape in ["#", "vector<2x#>", "vector<3x#>", "vector<4x#>"] {
        for (from, to) in ["i1", "i8", "i16", "i32", "i64"].into_iter().flat_map(|ty| [(ty, "index"), ("index", ty)]) {
            let (name, from, to) = (text.len(), shape.replace('#', from), shape.replace('#', to));
            writeln!(text, "func.func @f{name}(%x: {from}) {{ %r = arith.index_cast %x : {from} to {to}").unwrap();
            writeln!(text, "\"t.sink\"(%r) : ({to}) -> ()  return }}").unwrap();
        }
    }
    let options = "std:index_cast_to_spirv --driver convert --convert-type index=i32 --illegal arith";
    let [ours, theirs] =
        both_results(&(text + "}"), options, "--convert-arith-to-spirv").map(|module| expressions(&module));
    assert_eq!((ours.len(), &ours), (40, &theirs));
}

#[test]
fn poison_goes_where_mlir_takes_it() {
    let text = std::fs::read_to_string(project("tests/cases/shipped/poison/input.mlir")).unwrap();
    let [ours, theirs] = both_results(&text, "std:poison", "--canonicalize").map(|module| {
        let is_poison = |value| module.matches(value, pdlvm::ir::matchers::poison());
        sinks(&module).into_iter().map(is_poison).collect::<Vec<_>>()
    });
    assert_eq!(ours, theirs);
}

#[test]
fn mlir_lowers_the_export_of_each_set() {
    let sandbox = Sandbox::new();
    for name in pdlvm::shipped::names() {
        sandbox.write("set.mlir", pdlvm::shipped::text(name).unwrap());
        assert!(sandbox.output(&format!("{MLIR_OPT} set.mlir --convert-pdl-to-pdl-interp")).contains("record_match"));
    }
}

const READERS: [&str; 2] = ["", "--mlir-pdll mlir-pdll-22"];

#[test]
fn pdll_finds_the_natives_and_its_neighbours_with_no_flag() {
    let sandbox = Sandbox::new();
    sandbox.write("sub/constant.pdll", "Constraint Constant(c: Attr) -> Value => op<arith.constant> {value = c}.0;");
    sandbox.write(
        "sub/p.pdll",
        r#"#include "natives.pdll"
           #include "constant.pdll"
           Pattern {
             let c: Attr;
             let root = op<arith.muli>(x: Value, Constant(c)) -> (t: Type);
             let amount = try_int_log2(c);
             not is_zero(amount);
             replace root with op<t.shift>(x) {amount = amount, mask = int_not(c)} -> (t);
           }"#,
    );
    sandbox.write(
        "in.mlir",
        "func.func @f(%x: i8) -> i8 { %c = arith.constant 8 : i8  %r = arith.muli %x, %c : i8  return %r : i8 }",
    );
    for reader in READERS {
        let result = sandbox.output(&format!("pdlvm apply sub/p.pdll in.mlir {reader}"));
        assert!(result.contains("{amount = 3 : i8, mask = -9 : i8}"));
    }
}

#[test]
fn pdll_may_have_a_byte_order_mark_and_an_extension_in_capitals() {
    let sandbox = Sandbox::new();
    sandbox.write("sub/gone.pdll", "Constraint Gone() -> Op => op<t.gone>;");
    sandbox.write("sub/P.PDLL", "\u{feff}#include \"gone.pdll\"\r\nPattern => erase Gone();");
    sandbox.write("in.mlir", "\"t.gone\"() : () -> ()");
    for reader in READERS {
        let matches = sandbox.output(&format!("pdlvm match sub/P.PDLL in.mlir {reader}"));
        assert_eq!(matches, "in.mlir:1:1: sub/P.PDLL:2 matches t.gone\n");
    }
}

#[test]
fn a_wildcard_that_mlir_pdll_emits_for_an_attribute_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("p.pdll", r##"Pattern => erase op<arith.addf> {fastmath = attr<"#arith.fastmath<contract>">};"##);
    assert_eq!(sandbox.run("timeout 60 mlir-pdll-22 -x=mlir p.pdll").code, Some(0));
    sandbox.refusal(
        "pdlvm compile p.pdll -o p.pdlbc --mlir-pdll mlir-pdll-22",
        1,
        &["`p.pdll`", "fastmath<contract>", "wildcard"],
    );
}
