//! The patterns of `examples/ml` leave valid IR in real models, and keep the numbers that small ones compute.

use std::fmt::Write;

use crate::sandbox::{Sandbox, project};

const LIMITS: &str = "ulimit -v 8000000; timeout 300";
const TO_LLVM: &str = "builtin.module(func.func(tosa-to-linalg-named, tosa-to-linalg, tosa-to-arith, tosa-to-tensor), \
    canonicalize, one-shot-bufferize{bufferize-function-boundaries}, convert-linalg-to-loops, expand-strided-metadata, \
    lower-affine, convert-scf-to-cf, convert-to-llvm, reconcile-unrealized-casts)";

fn read(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// Rewrites `before.mlir` to `after.mlir`, and gives the number of rewrites.
fn rewrite(sandbox: &Sandbox) -> usize {
    let ran = sandbox
        .run(&format!("pdlvm apply '{}' before.mlir -o after.mlir --stats", project("examples/ml/all.pdll").display()));
    assert_eq!(ran.code, Some(0), "{ran:?}");
    ran.stderr.split(' ').next().unwrap().parse().unwrap()
}

/// `model` with a `main` that calls its `function` on made-up numbers, and prints the result.
fn with_main(model: &str, function: &str, shapes: &[&[usize]], result: &str) -> String {
    let mut main = String::from("func.func private @printMemrefF32(tensor<*xf32>)\nfunc.func @main() {\n");
    let (mut names, mut types) = (Vec::new(), Vec::new());
    for (number, shape) in shapes.iter().enumerate() {
        let ty = format!("tensor<{}f32>", String::from_iter(shape.iter().map(|size| format!("{size}x"))));
        let element = |position: usize| ((position * 37 + number * 11) % 23) as f32 / 8.0 - 1.25;
        let bytes = (0..shape.iter().product()).flat_map(|position| element(position).to_le_bytes());
        let digits = String::from_iter(bytes.map(|byte| format!("{byte:02X}")));
        writeln!(main, "%a{number} = arith.constant dense<\"0x{digits}\"> : {ty}").unwrap();
        names.push(format!("%a{number}"));
        types.push(ty);
    }
    writeln!(main, "%result = call @{function}({}) : ({}) -> {result}", names.join(", "), types.join(", ")).unwrap();
    writeln!(main, "%any = tensor.cast %result : {result} to tensor<*xf32>").unwrap();
    main += "call @printMemrefF32(%any) : (tensor<*xf32>) -> ()\nreturn\n}\n";
    let head = format!("func.func @{function}");
    model.replacen(&head, &(main + &head), 1)
}

/// The numbers that the `main` of `file` prints.
fn numbers(sandbox: &Sandbox, file: &str) -> Vec<f32> {
    let libraries =
        "$(llvm-config-22 --libdir)/libmlir_runner_utils.so,$(llvm-config-22 --libdir)/libmlir_c_runner_utils.so";
    let printed = sandbox.output(&format!(
        "{LIMITS} mlir-opt-22 --allow-unregistered-dialect {file} --pass-pipeline='{TO_LLVM}' -o low.mlir && \
         timeout 300 mlir-runner-22 low.mlir --entry-point-result=void --shared-libs={libraries}"
    ));
    let words = printed.split_once("data =").unwrap().1.split([',', '[', ']']).map(str::trim);
    words.filter(|word| !word.is_empty()).map(|word| word.parse().unwrap()).collect()
}

#[test]
fn mlir_verifies_each_rewritten_model() {
    let models = [
        ("deepseek-r1-linalg", 536),
        ("deepseek-r1-tosa", 0),
        ("lenet-linalg", 3),
        ("resnet-linalg", 0),
        ("transformer-block-tosa", 7),
    ];
    for (name, rewrites) in models {
        let sandbox = Sandbox::new();
        sandbox.write("before.mlir", read(&format!("../shared/corpus/real-ir/{name}.mlir")));
        assert_eq!(rewrite(&sandbox), rewrites, "{name}");
        sandbox.output(&format!("{LIMITS} mlir-opt-22 --allow-unregistered-dialect after.mlir -o /dev/null"));
    }
}

#[test]
fn small_models_compute_the_same_numbers_after_rewriting() {
    // LeNet marks its argument with an attribute of a dialect that the runner lacks.
    let lenet = read("../shared/corpus/real-ir/lenet-linalg.mlir").replace("{secret.secret}", "");
    let (linalg, tosa) = (read("examples/ml/linalg.mlir"), read("examples/ml/tosa.mlir"));
    for (program, rewrites, count) in [
        (with_main(&linalg, "model", &[&[1, 2, 4, 5], &[3], &[1, 3, 3, 4]], "tensor<4x1x3x3xf32>"), 8, 36),
        (with_main(&tosa, "model", &[&[1, 2, 4, 5], &[3]], "tensor<4x9xf32>"), 5, 36),
        (with_main(&lenet, "lenet", &[&[1, 1, 32, 32]], "tensor<1x10xf32>"), 3, 10),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("before.mlir", program);
        assert_eq!(rewrite(&sandbox), rewrites);
        let [before, after] = ["before.mlir", "after.mlir"].map(|file| numbers(&sandbox, file));
        assert!(before.len() == count && before.iter().any(|&number| number != before[0]), "{before:?}");
        // The made-up numbers are small multiples of a power of two, so the order of a sum does not matter.
        assert_eq!(before, after);
    }
}
