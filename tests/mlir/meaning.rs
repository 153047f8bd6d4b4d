//! What the prover takes ops to compute, beside MLIR's folders and beside the code that MLIR generates for them.

use std::fmt::Write;

use pdlvm::ir::{Context, Module};
use pdlvm_prove::Prover;

use crate::integer_model::{signed, variants};
use crate::random::Random;
use crate::sandbox::Sandbox;

const MLIR_OPT: &str = "ulimit -v 8000000; timeout 300 mlir-opt-22";
const TO_LLVM: &str = "--arith-expand=include-f8e8m0=true --convert-math-to-funcs \
                       --convert-vector-to-llvm --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts";
const CASES_OF_EACH: usize = 8;

/// An op in which `%0`, `%1` and `%2` stand for the operands, with the types of those and of its results.
struct Form {
    text: String,
    operands: Vec<&'static str>,
    results: Vec<&'static str>,
}

fn width(ty: &str) -> u32 {
    ty[1..].parse().unwrap_or(64)
}

fn forms() -> Vec<Form> {
    let mut all = Vec::new();
    let mut add = |names: &str, rest: String, operands: &[&'static str], results: &[&'static str]| {
        for name in names.split(' ') {
            all.push(Form {
                text: format!("{} {rest}", name.replace('/', " ")),
                operands: operands.into(),
                results: results.into(),
            });
        }
    };
    let each = |prefix: &str, names: &str, suffix: &str| {
        Vec::from_iter(names.split(' ').map(|it| format!("{prefix}{it}{suffix}"))).join(" ")
    };
    let integer_predicates = "eq ne slt sle sgt sge ult ule ugt uge";
    for t in ["i1", "i8", "i32", "i64"] {
        variants()
            .iter()
            .for_each(|(op, flags)| add(&format!("arith.{op}"), format!("%0, %1 {flags} : {t}"), &[t, t], &[t]));
        add(&each("arith.cmpi/", integer_predicates, ","), format!("%0, %1 : {t}"), &[t, t], &["i1"]);
        add("arith.select", format!("%0, %1, %2 : {t}"), &["i1", t, t], &[t]);
        add("arith.addui_extended", format!("%0, %1 : {t}, i1"), &[t, t], &[t, "i1"]);
        add("arith.mulsi_extended arith.mului_extended", format!("%0, %1 : {t}"), &[t, t], &[t, t]);
        add("math.absi math.ctlz math.cttz math.ctpop", format!("%0 : {t}"), &[t], &[t]);
        for (from, to) in [(t, "index"), ("index", t)] {
            add(
                "arith.index_cast arith.index_castui index.casts index.castu",
                format!("%0 : {from} to {to}"),
                &[from],
                &[to],
            );
        }
        for f in ["f16", "f32", "f64"] {
            add("arith.sitofp arith.uitofp", format!("%0 : {t} to {f}"), &[t], &[f]);
            add("arith.fptosi arith.fptoui", format!("%0 : {f} to {t}"), &[f], &[t]);
        }
    }
    add("math.ipowi", "%0, %1 : i8".into(), &["i8", "i8"], &["i8"]);
    let on_index =
        "add sub mul and or xor mins minu maxs maxu divs divu ceildivs ceildivu floordivs rems remu shl shrs shru";
    add(&each("index.", on_index, ""), "%0, %1".into(), &["index", "index"], &["index"]);
    add(&each("index.cmp/", integer_predicates, ""), "(%0, %1)".into(), &["index", "index"], &["i1"]);
    add("index.sizeof", String::new(), &[], &["index"]);
    for (narrow, wide) in [("i1", "i8"), ("i8", "i64")] {
        add("arith.extsi arith.extui", format!("%0 : {narrow} to {wide}"), &[narrow], &[wide]);
        for flags in ["", "overflow<nsw>", "overflow<nuw>"] {
            add("arith.trunci", format!("%0 {flags} : {wide} to {narrow}"), &[wide], &[narrow]);
        }
    }
    for (narrow, wide) in [("f16", "f32"), ("f32", "f64")] {
        add("arith.extf", format!("%0 : {narrow} to {wide}"), &[narrow], &[wide]);
        add("arith.truncf", format!("%0 : {wide} to {narrow}"), &[wide], &[narrow]);
    }
    add("arith.scaling_extf", "%0, %1 : f16, f32 to f32".into(), &["f16", "f32"], &["f32"]);
    add("arith.scaling_truncf", "%0, %1 : f32, f32 to f16".into(), &["f32", "f32"], &["f16"]);
    for (f, bits) in [("f16", "i16"), ("f32", "i32"), ("f64", "i64")] {
        let binary =
            each("arith.", "addf subf mulf divf remf minimumf maximumf minnumf maxnumf", "") + " math.copysign";
        for flags in ["", "fastmath<nnan,ninf,nsz>"] {
            add(&binary, format!("%0, %1 {flags} : {f}"), &[f, f], &[f]);
        }
        let predicates = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
        add(&each("arith.cmpf/", predicates, ","), format!("%0, %1 : {f}"), &[f, f], &["i1"]);
        add(
            &(each("math.", "absf sqrt ceil floor trunc round roundeven", "") + " arith.negf"),
            format!("%0 : {f}"),
            &[f],
            &[f],
        );
        add("math.isnan math.isinf math.isfinite", format!("%0 : {f}"), &[f], &["i1"]);
        add("arith.bitcast", format!("%0 : {f} to {bits}"), &[f], &[bits]);
        add("arith.bitcast", format!("%0 : {bits} to {f}"), &[bits], &[f]);
    }
    // For `f16`, LLVM computes in `f32` and rounds twice.
    ["f32", "f64"].into_iter().for_each(|f| add("math.fma", format!("%0, %1, %2 : {f}"), &[f, f, f], &[f]));
    all
}

fn constant(name: &str, ty: &str, bits: u128) -> String {
    let number = if ty.starts_with('f') { format!("0x{bits:X}") } else { signed(&bits.into(), width(ty)).to_string() };
    format!("{name} = arith.constant {number} : {ty}\n")
}

impl Form {
    fn names(&self) -> String {
        ["%r", "%r, %s"][self.results.len() - 1].into()
    }

    /// A function whose `body` defines the results.
    fn function(&self, name: &str, parameters: &str, body: &str) -> String {
        let (names, types) = (self.names(), self.results.join(", "));
        format!("func.func @{name}({parameters}) -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}\n")
    }

    /// The definitions of some operands. A NaN is quiet, since the prover knows no other kind.
    fn draw(&self, random: &mut Random) -> String {
        let operand = |(position, ty): (usize, &&str)| {
            let bits = match [("f16", 10), ("f32", 23), ("f64", 52)].into_iter().find(|format| format.0 == *ty) {
                Some((_, fraction)) => {
                    let (bits, size) = (random.float(width(ty), fraction), (1u128 << (width(ty) - 1)) - 1);
                    bits | u128::from(bits & size > size >> fraction << fraction) << (fraction - 1)
                }
                None => random.integer(width(ty)).try_into().unwrap(),
            };
            constant(&format!("%{position}"), ty, bits)
        };
        self.operands.iter().enumerate().map(operand).collect()
    }

    fn on(&self, operands: &str) -> String {
        self.function("f", "", &format!("{operands}{} = {}", self.names(), self.text))
    }
}

/// Whether the function `new` gives only what `old` may.
fn refines(old: &str, new: &str) -> bool {
    let [old, new] =
        [old, new].map(|text| Module::parse(Context::new(), "f.mlir", text).unwrap_or_else(|e| panic!("{e}: {text}")));
    Prover::new(Default::default()).compare(&old, &new).is_none()
}

/// Each form with operands for which it has no undefined behaviour.
fn cases(forms: &[Form], seed: u64) -> Vec<(&Form, String)> {
    let mut random = Random(seed);
    let drawn = forms.iter().flat_map(|form| [form; CASES_OF_EACH]).map(|form| (form, form.draw(&mut random)));
    let is_defined = |(form, operands): &(&Form, String)| {
        let poison = form.results.iter().zip(["%r", "%s"]).map(|(ty, name)| format!("{name} = ub.poison : {ty}\n"));
        refines(&form.function("f", "", &String::from_iter(poison)), &form.on(operands))
    };
    // MLIR 22's folder and its lowering both negate this dividend, which overflows.
    let is_wrong_in_mlir = |(form, operands): &(&Form, String)| {
        form.text.contains("index.ceildivs") && operands.starts_with(&format!("%0 = arith.constant {}", i64::MIN))
    };
    drawn.filter(is_defined).filter(|case| !is_wrong_in_mlir(case)).collect()
}

/// Checks that each of `theirs` is a result that the prover allows, and that for most it is the only one.
fn check(cases: &[(&Form, String)], theirs: &[String]) {
    assert_eq!(cases.len(), theirs.len());
    let (mut wrong, mut exact) = (Vec::new(), 0);
    for ((form, operands), theirs) in cases.iter().zip(theirs) {
        let ours = form.on(operands);
        wrong.extend((!refines(&ours, theirs)).then(|| format!("{ours}is in MLIR\n{theirs}")));
        exact += usize::from(refines(theirs, &ours));
    }
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong[..wrong.len().min(12)].join("\n"));
    assert!(exact * 4 > cases.len() * 3, "only {exact} of {} cases have one result", cases.len());
}

#[test]
fn generated_code_computes_what_the_prover_does() {
    // MLIR 22 cannot lower `math.isinf` to LLVM.
    let (mut forms, sandbox) = (forms(), Sandbox::new());
    forms.retain(|form| !form.text.contains("isinf"));
    let (cases, mut text) = (cases(&forms, 1), String::new());
    for (number, (form, operands)) in cases.iter().enumerate() {
        // The operands come from a call, so that they are not folded.
        let (names, types) = (&["%0", "%1", "%2"][..form.operands.len()], form.operands.join(", "));
        let parameters = Vec::from_iter(names.iter().zip(&form.operands).map(|(name, ty)| format!("{name}: {ty}")));
        text +=
            &form.function(&format!("f{number}"), &parameters.join(", "), &format!("{} = {}", form.names(), form.text));
        let (names, results) = (names.join(", "), form.results.join(", "));
        writeln!(
            text,
            "func.func @case{number}() {{ {operands}{} = call @f{number}({names}) : ({types}) -> ({results})",
            form.names()
        )
        .unwrap();
        for (&ty, name) in form.results.iter().zip(["%r", "%s"]) {
            let (cast, bits) = (if ty == "index" { "index_cast" } else { "bitcast" }, format!("i{}", width(ty)));
            writeln!(text, "{name}bits = arith.{cast} {name} : {ty} to {bits}  vector.print {name}bits : {bits}")
                .unwrap();
        }
        text += "return }\n";
    }
    let calls = String::from_iter((0..cases.len()).map(|number| format!("call @case{number}() : () -> ()\n")));
    sandbox.write("in.mlir", format!("{text}func.func @main() {{ {calls} return }}"));
    let printed = sandbox.output(&format!(
        "{MLIR_OPT} in.mlir {TO_LLVM} -o low.mlir && timeout 300 mlir-runner-22 low.mlir --entry-point-result=void \
         --shared-libs=$(llvm-config-22 --libdir)/libmlir_c_runner_utils.so"
    ));
    let mut numbers = printed.lines().map(|line| line.parse::<i128>().unwrap().cast_unsigned());
    let results = |(form, _): &(&Form, String)| {
        let result = |(ty, name): (&&str, &str)| constant(name, ty, numbers.next().unwrap() & ((1 << width(ty)) - 1));
        form.function("f", "", &String::from_iter(form.results.iter().zip(["%r", "%s"]).map(result)))
    };
    check(&cases, &Vec::from_iter(cases.iter().map(results)));
}

#[test]
fn mlirs_folders_compute_what_the_prover_does() {
    let (forms, sandbox) = (forms(), Sandbox::new());
    let cases = cases(&forms, 2);
    let functions = Vec::from_iter(cases.iter().map(|(form, operands)| form.on(operands).replace("@f", "@g")));
    sandbox.write("in.mlir", String::from_iter(functions.iter().map(|function| format!("module {{ {function} }}\n"))));
    let folded = sandbox.output(&format!("{MLIR_OPT} in.mlir --canonicalize"));
    let function = |rest: &str| format!("func.func{}}}", rest.split_once("\n    }").unwrap().0);
    check(&cases, &Vec::from_iter(folded.split("func.func").skip(1).map(function)));
}
