//! The custom forms of the dialects that models are written in. The `mlir` tests hold the same files to MLIR.

use pdlvm_ir::{OpTraits, PrintOptions};

use super::{custom, generic, parse, try_parse};

fn samples() -> impl Iterator<Item = &'static str> {
    let files = [
        include_str!("models/affine.mlir"),
        include_str!("models/gpu.mlir"),
        include_str!("models/linalg.mlir"),
        include_str!("models/llvm.mlir"),
        include_str!("models/memref.mlir"),
        include_str!("models/tosa.mlir"),
        include_str!("models/vector.mlir"),
    ];
    files.into_iter().flat_map(|file| file.split("// -----"))
}

fn function(body: &str) -> String {
    let arguments = "%m: memref<?x?xf32>, %t: tensor<4xf32>, %i: index, %j: index, %x: f32, %s: !llvm.struct<(i8)>";
    format!("func.func @f({arguments}) {{\n{body}\nreturn\n}}")
}

#[test]
fn every_op_is_valid_and_is_printed_in_custom_form_without_loss() {
    for sample in samples() {
        parse(sample).verify().unwrap();
        let printed = custom(&generic(sample));
        let is_generic = |line: &str| line.trim().starts_with('"') || line.contains(" = \"") && line.contains("\"(");
        assert!(!printed.lines().any(is_generic), "{printed}");
        assert_eq!(generic(&printed), generic(sample));
        assert_eq!(generic(&parse(sample).to_text(&PrintOptions::default().locations(true))), generic(sample));
    }
}

#[test]
fn inferred_types_are_those_that_are_written() {
    let mut inferred = 0;
    for mut module in samples().map(parse) {
        for op in module.walk(module.root()).collect::<Vec<_>>() {
            let (name, operands) = (module.op_name(op), Vec::from_iter(module.operands(op)));
            if module.context().op_traits(name).contains(OpTraits::INFERS_TYPES) {
                let types = module.infer_result_types(name, &operands, module.properties(op)).unwrap();
                let written = module.results(op).map(|result| module.value_type(result));
                assert!(written.eq(types), "{}", module.op_text(op, &PrintOptions::default()));
                inferred += 1;
            }
        }
    }
    assert!(inferred > 40, "{inferred}");
}

/// Whatever is still read with a word left out must be printed so that it is read the same.
#[test]
fn a_damaged_text_is_refused_or_printed_without_loss() {
    for sample in samples() {
        let words: Vec<&str> = sample.split_inclusive([' ', ',', '(', ')', '[', ']', '\n']).collect();
        for left_out in (0..words.len()).filter(|&position| !words[position].trim().is_empty()).step_by(2) {
            let text = [words[..left_out].concat(), words[left_out + 1..].concat()].concat();
            match try_parse(&text) {
                Ok(module) => {
                    let printed = module.to_text(&PrintOptions::default());
                    assert_eq!(generic(&printed), module.to_text(&PrintOptions::default().generic(true)), "{text}");
                }
                Err(error) => assert!(text.get(error.span()).is_some()),
            }
        }
    }
}

#[test]
fn a_line_that_names_one_value_twice_is_not_taken_for_an_earlier_one() {
    let lines =
        ["%i, %j", "%j, %i", "%i, %i"].map(|indices| format!("affine.store %x, %m[{indices}] : memref<?x?xf32>"));
    let text = generic(&function(&format!("{}\n{}", lines.join("\n"), lines[0])));
    assert!(text.contains("#map1 = affine_map<(d0) -> (d0, d0)>"), "{text}");
}

#[test]
fn an_op_that_its_form_would_change_is_printed_generically() {
    let load = |operands: &str, map: &str| {
        format!(
            "\"affine.load\"(%m, {operands}) <{{map = affine_map<{map}>}}> : (memref<?x?xf32>, index, index) -> f32"
        )
    };
    let add = |body: &str| {
        format!(
            "\"linalg.add\"(%t, %t, %t) <{{operandSegmentSizes = array<i32: 2, 1>}}> ({{ ^a(%a: f32, %b: f32, %c: f32):
             %d = {body} : f32 linalg.yield %d : f32 }}) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>"
        )
    };
    assert!(custom(&function(&add("arith.addf %a, %b"))).contains("linalg.add ins("));
    for op in [
        load("%i, %j", "(a, b) -> (b, a)"),
        load("%i, %j", "(a, b) -> (a, a)"),
        load("%i, %i", "(a, b) -> (a, b)"),
        add("arith.addf %b, %a"),
        add("arith.mulf %a, %b"),
        add("arith.addf %a, %b fastmath<fast>"),
        add("arith.addf %a, %b {tag}"),
        "\"llvm.extractvalue\"(%s) <{position = array<i64: 0>}> : (!llvm.struct<(i8)>) -> i16".into(),
    ] {
        let name = op.split_inclusive('(').next().unwrap();
        assert!(custom(&function(&op)).contains(name), "{op}");
    }
}

#[test]
fn a_fault_is_named_at_its_place() {
    for (op, place, words) in [
        ("affine.load %m[%i * %j, 0] : memref<?x?xf32>", "* %j", "not affine"),
        ("affine.apply affine_map<(a)[b] -> (a)>(%i)", "affine_map<(a)[b] -> (a)>(%i)", "1 symbol in"),
        (
            "linalg.exp ins(%i : index) outs(%t : tensor<4xf32>)",
            "linalg.exp ins(%i : index) outs(%t : tensor<4xf32>)",
            "`(index, f32)`",
        ),
        ("llvm.insertvalue %x, %s[1] : !llvm.struct<(i8)>", "[1] : !llvm.struct<(i8)>", "no member"),
        (
            "vector.transfer_read %t[%i], %x : tensor<4xf32>, vector<2x2xf32>",
            ": tensor<4xf32>, vector<2x2xf32>",
            "`permutation_map`",
        ),
    ] {
        let text = function(op);
        let error = try_parse(&text).err().unwrap();
        assert!(
            text[error.span()] == *place && error.message().contains(words),
            "{error}, at `{}`",
            &text[error.span()]
        );
    }
}
