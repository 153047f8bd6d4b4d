//! Each constraint's test against the C++ that `mlir-pdll` writes for it, compiled and run with MLIR.

use pdl_vm::Entity;
use pdlvm_ir::{AttrKind, Context, Module};
use pdlvm_ods::{Ods, Subject};

use super::{INCLUDE, declared_constraints, from_tablegen, mlir_pdll};
use crate::sandbox::{Sandbox, project};

const HEADERS: &str = r#"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/PDL/IR/PDLTypes.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/InitAllDialects.h"
#include <iostream>
using namespace mlir;
"#;

/// For each attribute on its input, it prints a line with a digit for each constraint.
const MAIN: &str = r#"
int main() {
  MLIRContext context;
  registerAllDialects(context);
  context.allowUnregisteredDialects();
  for (std::string line; std::getline(std::cin, line); std::cout << "\n") {
    Attribute attr = parseAttribute(line, &context);
    if (!attr) return 1;
    for (auto holds : constraints) std::cout << succeeded(holds(attr));
  }
}"#;

const ELEMENTS: &str = "i1 i8 i32 i64 ui8 index f16 bf16 f32 f64 f8E5M2";
const TENSOR_ELEMENTS: &str =
    "complex<f32> vector<4xf32> !quant.uniform<i8:f32,0.5> !quant.uniform<i7:f32,0.5> !tosa.mxint8";
const VECTOR_SHAPES: &[&str] = &["", "4x", "[4]x", "2x4x", "2x[4]x", "3x"];
const SHAPES: &[&str] = &["", "*x", "1x", "4x", "?x", "0x", "2x4x", "2x?x", "4x0x", "1x1x2x", "1x2x3x4x", "1x2x3x4x5x"];

/// Attributes, of which many are types.
fn samples() -> Vec<String> {
    let mut all: Vec<String> = include_str!("samples.txt").lines().map(str::to_owned).collect();
    for (class, shapes, elements) in [
        ("vector", VECTOR_SHAPES, ELEMENTS),
        ("tensor", SHAPES, ELEMENTS),
        ("tensor", SHAPES, TENSOR_ELEMENTS),
        ("memref", SHAPES, ELEMENTS),
        ("memref", SHAPES, "vector<4xf32> vector<f32>"),
    ] {
        all.extend(
            elements
                .split(' ')
                .flat_map(|element| shapes.iter().map(move |shape| format!("{class}<{shape}{element}>"))),
        );
    }
    all
}

fn verdicts_of_mlir(constraints: &[(&str, Subject, String)], samples: &[String]) -> String {
    let lambda = |(_, subject, code): &(&str, Subject, String)| match subject {
        Subject::Type => format!(
            "[](Attribute attr) {{ if (!isa<TypeAttr>(attr)) return failure(); Type self = cast<TypeAttr>(attr).getValue(); {code} }},\n"
        ),
        _ => format!("[](Attribute self) {{ {code} }},\n"),
    };
    let lambdas: String = constraints.iter().map(lambda).collect();
    let sandbox = Sandbox::new();
    sandbox.write("main.cpp", format!("{HEADERS}LogicalResult (*constraints[])(Attribute) = {{\n{lambdas}}};\n{MAIN}"));
    sandbox.write("samples", samples.join("\n")).output(&format!(
        "lib=$(llvm-config-22 --libdir) &&
         g++ -std=c++17 -w -DNDEBUG -isystem '{}' main.cpp -L$lib -Wl,-rpath,$lib -lMLIRRegisterAllDialects -lMLIR -lLLVM &&
         ulimit -v 4000000 && timeout 60 ./a.out < samples",
        INCLUDE.display()
    ))
}

#[test]
fn each_test_means_what_its_cpp_does() {
    let td = project("tests/mlir/ods/constraints.td");
    let (ods, declarations) = (from_tablegen(&td, &Sandbox::new()).unwrap(), mlir_pdll(td.to_str().unwrap()).0);
    let test = |name: &str| ods.constraint(name).unwrap().test;
    let own = ods.constraint_names().filter(|name| name.starts_with("My_") || name.starts_with("Cpp_"));
    own.for_each(|name| assert_eq!(test(name).is_some(), name.starts_with("My_"), "{name}: {:?}", test(name)));
    assert!(["Tosa_Tensor", "Tosa_Tensor4D", "Arith_CmpIPredicateAttr"].iter().all(|name| test(name).is_some()));
    let core = Ods::built_in("mlir/IR/OpBase.td").unwrap();
    let in_cpp: Vec<_> = core.constraint_names().filter(|name| test(name).is_none()).collect();
    assert_eq!(in_cpp, ["AnyStridedMemRef", "GraphType"]);

    // One case of an enum casts without a check, and is tried only as a part of its enum.
    let is_safe = |code: &str| code.contains("isa<") || !code.contains("cast<");
    let understood: Vec<_> =
        declared_constraints(&declarations).filter(|it| test(it.0).is_some() && is_safe(&it.2)).collect();
    let (samples, mut faults) = (samples(), Vec::new());
    let verdicts = verdicts_of_mlir(&understood, &samples);
    assert_eq!(verdicts.len(), samples.len() * (understood.len() + 1));
    let (mut module, mut natives) = (Module::new(Context::new()), pdlvm::natives::standard());
    let tests = Vec::from_iter(understood.iter().map(|found| module.context_mut().string_attr(test(found.0).unwrap())));
    for (sample, verdicts) in samples.iter().zip(verdicts.lines()) {
        let attr = module.context_mut().parse_attr(sample).unwrap();
        for (((name, subject, _), &condition), verdict) in understood.iter().zip(&tests).zip(verdicts.bytes()) {
            let (native, argument) = match (subject, module.context().attr_kind(attr)) {
                (Subject::Type, AttrKind::Type(ty)) => ("type_satisfies", Entity::Type(*ty)),
                (Subject::Type, _) => continue,
                _ => ("attr_satisfies", Entity::Attr(attr)),
            };
            let holds = natives.call(native, &mut module, &[argument, Entity::Attr(condition)]).unwrap().is_some();
            faults.extend((holds != (verdict == b'1')).then(|| format!("{name} gives {holds} for `{sample}`")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
