//! `--via` with the real `mlir-opt`.

use crate::sandbox::Sandbox;

const INPUT: &str = "\
func.func @f(%t: tensor<4xi32>, %i: index) -> i32 {
  %zero = arith.constant 0 : index
  %j = arith.addi %i, %zero : index
  %x = tensor.extract %t[%j] : tensor<4xi32>
  return %x : i32
}
";

/// With an unused op in a custom form that only MLIR knows.
fn with_shape_op() -> String {
    let ops = "  %dead = shape.rank %shape : tensor<?xindex> -> index\n  return";
    INPUT.replace("%i: index", "%i: index, %shape: tensor<?xindex>").replace("  return", ops)
}

fn sample() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", include_str!("../all/peepholes.mlir")).write("in.mlir", INPUT);
    sandbox
}

#[test]
fn text_and_bytecode_come_back_in_custom_form() {
    let sandbox = sample();
    sandbox.output("mlir-opt-22 in.mlir --emit-bytecode -o in.mlirbc");
    sandbox.write("shape.mlir", with_shape_op()).refusal("pdlvm apply p.mlir shape.mlir", 1, &["shape.rank", "--via"]);
    assert!(sandbox.output("pdlvm print shape.mlir --via mlir-opt-22").contains("shape.rank %"));
    sandbox.refusal("pdlvm apply p.mlir in.mlirbc", 1, &["binary bytecode", "--via"]);
    for input in ["in.mlir", "in.mlirbc", "- < in.mlirbc", "/dev/stdin < in.mlir"] {
        let result = sandbox.output(&format!("pdlvm apply --via mlir-opt-22 p.mlir {input}"));
        assert!(result.contains("tensor.extract %arg0[%arg1]") && !result.contains("arith"), "{result}");
    }
    assert!(sandbox.output("pdlvm print --via mlir-opt-22 in.mlir --generic").contains("\"tensor.extract\""));
}

#[test]
fn places_are_those_in_the_users_file() {
    let sandbox = sample();
    assert_eq!(
        sandbox.output("pdlvm match p.mlir in.mlir --via mlir-opt-22"),
        "in.mlir:3:8: @add_zero matches arith.addi\n"
    );
    assert!(sandbox.output("pdlvm print in.mlir --via mlir-opt-22 --locations").contains("\"in.mlir\":4:8"));
    sandbox.write("erase.mlir", "pdl.pattern : benefit(1) { %all = operands %types = types\n%op = operation \"tensor.extract\"(%all : !pdl.range<value>) -> (%types : !pdl.range<type>) rewrite %op { erase %op } }");
    sandbox.refusal("pdlvm apply erase.mlir in.mlir --via mlir-opt-22", 1, &["in.mlir:4:8", "tensor.extract %t[%j]"]);
    sandbox.refusal(
        "echo '?' >> in.mlir; pdlvm print in.mlir --via mlir-opt-22",
        1,
        &["in.mlir:", "`mlir-opt-22` failed"],
    );
}

#[test]
fn a_split_file_stays_split_and_keeps_its_places() {
    let sandbox = sample();
    sandbox.write("in.mlir", [INPUT; 2].join("// -----\n"));
    let result = sandbox.output("pdlvm apply p.mlir in.mlir --via mlir-opt-22 --split-input-file");
    assert_eq!(result.split("// -----\n").filter(|part| part.contains("%arg0[%arg1]")).count(), 2, "{result}");
    let matches = sandbox.output("pdlvm match p.mlir in.mlir --via mlir-opt-22 --split-input-file");
    assert_eq!(matches, [3, 10].map(|line| format!("in.mlir:{line}:8: @add_zero matches arith.addi\n")).concat());
}

/// What `pdlvm print --via` makes of `text`, which must be what pdlvm reads in it by itself.
#[track_caller]
fn check_meaning_is_kept(text: &str) {
    let sandbox = Sandbox::new();
    let direct = sandbox.write("in.mlir", text).output("pdlvm print in.mlir --split-input-file");
    let via = "pdlvm print in.mlir --via mlir-opt-22 --split-input-file > out && pdlvm print out --split-input-file";
    assert_eq!(sandbox.output(via), direct);
}

#[test]
fn an_unregistered_attribute_or_type_keeps_what_its_aliases_meant() {
    let maps = "#map = affine_map<(d0) -> (d0 + 1)>\n#map1 = affine_map<(d0) -> (d0 + 2)>\n";
    let part = format!("{maps}\"t.a\"() {{a = #map1, b = #my.x<#map>}} : () -> ()\n");
    check_meaning_is_kept(&part);
    check_meaning_is_kept(&format!("{part}// -----\n{}", part.replace('+', "-")));
    check_meaning_is_kept(&format!(
        "{maps}!buffer = memref<4xf32, // A comment with #map1 = in it.\n #map>\n#list = [!buffer, #my.y<#map>]
         %0 = \"t.a\"() {{a = #map1, b = #my.x<#list, \"#map\">}} : () -> !my.type<!buffer, #undefined>"
    ));
    let long = format!("#long = #my.long<\"{}\">\n", "x".repeat(2000));
    check_meaning_is_kept(&format!("{long}\"t.a\"() {{a = #my.x<#long, #long>}} : () -> ()"));

    let sandbox = Sandbox::new();
    sandbox.write("in.mlir", "\"t.a\"() {a = affine_map<(d0) -> (d0)>, b = #my.x<#map>} : () -> ()");
    sandbox.refusal("pdlvm print in.mlir --via mlir-opt-22", 1, &["`#map` is not defined"]);
}

#[test]
fn an_unregistered_attribute_keeps_its_blob_and_its_distinct_attribute() {
    let blob = "\"t.a\"() {a = #my.x<dense_resource<blob> : tensor<1xi8>>} : () -> ()
                {-# dialect_resources: { builtin: { blob: \"0x0100000007\" } } #-}";
    check_meaning_is_kept(blob);
    let sandbox = Sandbox::new();
    sandbox.write("in.mlir", blob).refusal("pdlvm print in.mlir --via mlir-opt-22 -o out.mlirbc", 1, &["unregistered"]);

    let print = |attrs: &str| {
        sandbox.write("in.mlir", format!("\"t.a\"() {{{attrs}}} : () -> ()"));
        "pdlvm print in.mlir --via mlir-opt-22 > out && pdlvm print out"
    };
    let same = sandbox.output(print("a = distinct[5]<>, b = #my.x<distinct[5]<>>"));
    assert!(same.contains("a = distinct[0]<>, b = #my.x<distinct[0]<>>"), "{same}");
    let apart = sandbox.output(print("a = distinct[5]<>, b = #my.x<distinct[0]<>>"));
    assert!(apart.contains("a = distinct[0]<>, b = #my.x<distinct[1]<>>"), "{apart}");
    sandbox.refusal(print("a = distinct[1]<>, b = distinct[0]<>, c = #my.x<distinct[0]<>>"), 1, &["`distinct[0]`"]);
}

/// Makes a `tensor.extract` with no index, which only MLIR knows to be invalid.
const DROP_INDEX: &str = r#"
pdl.pattern @drop_index : benefit(1) {
  %t = type
  %tensor = operand
  %index = operand
  %op = operation "tensor.extract"(%tensor, %index : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %op {
    %new = operation "tensor.extract"(%tensor : !pdl.value) -> (%t : !pdl.type)
    replace %op with %new
  }
}"#;

#[test]
fn a_result_that_only_mlir_finds_invalid_is_blamed_on_its_pattern() {
    let sandbox = sample();
    let parts = ["module {}\n", "module {}\n", INPUT, "module {}\n"].join("// -----\n");
    sandbox.write("p.mlir", DROP_INDEX).write("parts.mlir", parts).write("both.mlir", format!("{INPUT}{DROP_INDEX}"));
    for (arguments, pattern, matched) in [
        ("p.mlir in.mlir", "p.mlir:2:1", "in.mlir:4:8"),
        ("p.mlir in.mlir --locations -o out.mlirbc", "p.mlir:2:1", "in.mlir:4:8"),
        ("p.mlir parts.mlir --split-input-file", "p.mlir:2:1", "parts.mlir:8:8"),
        ("both.mlir", "both.mlir:8:1", "tensor.extract %t[%j]"),
    ] {
        let words = ["pattern @drop_index left invalid IR", "number of indices", pattern, matched];
        let said = sandbox.refusal(&format!("pdlvm apply {arguments} --via mlir-opt-22"), 1, &words);
        assert!(!said.contains("<stdin>"), "{said}");
    }
}

#[test]
fn lines_are_those_of_the_file_whatever_its_locations_say() {
    let sandbox = sample();
    let located = INPUT.replace("%j = arith.addi %i, %zero : index", "%j = arith.addi %i, %zero : index loc(#far)");
    let located = format!("{located}#far = loc(\"model.py\":70:1)\n").replace("i32>, %i", "i32> loc(\"x\"), %i");
    sandbox.write("in.mlir", [&*located; 2].join("// -----\n"));
    for program in ["mlir-opt-22", "mlir-opt-19"] {
        let options = format!("p.mlir in.mlir --via {program} --split-input-file");
        assert!(sandbox.output(&format!("pdlvm explain {options} --at 11")).contains("in.mlir:11:8"));
        sandbox.refusal(&format!("pdlvm explain {options} --at 70"), 1, &["line 70"]);
        assert!(
            sandbox
                .output(&format!("pdlvm print in.mlir --via {program} --split-input-file --locations"))
                .contains("model.py")
        );
    }
    sandbox.write("in.mlir", [INPUT; 2].join("// -----\n"));
    let matches = sandbox.output("pdlvm match p.mlir in.mlir --via mlir-opt-19 --split-input-file");
    assert_eq!(matches, [3, 10].map(|line| format!("in.mlir:{line}:8: @add_zero matches arith.addi\n")).concat());
}

#[test]
fn a_byte_order_mark_changes_neither_results_nor_places() {
    let sandbox = sample();
    let script =
        "pdlvm apply p.mlir in.mlir --via mlir-opt-22 --locations; pdlvm match p.mlir in.mlir --via mlir-opt-22";
    let plain = sandbox.output(script);
    assert_eq!(sandbox.write("in.mlir", format!("\u{feff}{INPUT}")).output(script), plain);
    sandbox.write("in.mlir", "\u{feff}\n?").refusal("pdlvm print in.mlir --via mlir-opt-22", 1, &["in.mlir:2:1"]);
}

#[test]
fn an_older_mlir_gets_no_default_that_it_does_not_know() {
    let sandbox = Sandbox::new();
    let function = |body: &str| format!("func.func @f(%x: i32) -> i8 {{\n{body}\nreturn %r : i8\n}}");
    sandbox.write("in.mlir", function("%y = arith.muli %x, %x overflow<nsw> : i32\n%r = arith.trunci %y : i32 to i8"));
    for flags in ["", "--mlir-print-op-generic"] {
        let via = sandbox.output(&format!("pdlvm apply std:arith in.mlir --via mlir-opt-19 {flags}"));
        assert_eq!(via, sandbox.output(&format!("mlir-opt-19 in.mlir {flags}")));
    }
}

#[test]
fn the_ops_of_an_older_mlir_are_not_held_to_the_built_in_definitions() {
    let sandbox = Sandbox::new();
    let body = "%r = tosa.mul %t, %t {shift = 0 : i8} : (tensor<i8>, tensor<i8>) -> tensor<i8>\n\
        affine.if affine_set<() : ()>() {}\nreturn %r : tensor<i8>";
    sandbox.write("in.mlir", format!("func.func @f(%t: tensor<i8>) -> tensor<i8> {{\n{body}\n}}"));
    assert_eq!(
        sandbox.output("pdlvm apply std:arith in.mlir --via mlir-opt-19"),
        sandbox.output("mlir-opt-19 in.mlir")
    );
}

#[test]
fn dead_ops_that_stay_for_want_of_a_definition_are_mentioned_once() {
    let sandbox = sample();
    sandbox.write("in.mlir", [&*with_shape_op(); 2].join("// -----\n"));
    let apply = "pdlvm apply p.mlir in.mlir --via mlir-opt-22 --split-input-file";
    let ran = sandbox.run(apply);
    assert_eq!((ran.code, ran.stderr.matches("warning").count()), (Some(0), 1), "{ran:?}");
    assert!(["in.mlir:5:11", "dead", "pdlvm dialect import", "--dialect"].iter().all(|it| ran.stderr.contains(it)));
    sandbox.output(&format!("{apply} --driver walk"));
    sandbox.write(
        "shape.dialect",
        "pdlvm-dialect 1\nop shape.rank\n  operand all: variadic any\n  result one: any\n  effects none\n",
    );
    assert_eq!(sandbox.output(&format!("{apply} --dialect shape.dialect")).matches("shape.rank").count(), 0);
}

#[test]
fn bytecode_is_written_and_read_through_the_program() {
    let sandbox = sample();
    let result = sandbox.output("pdlvm apply p.mlir in.mlir --via mlir-opt-22");
    sandbox.output("mlir-opt-22 p.mlir --emit-bytecode -o p.mlirbc");
    sandbox.output("pdlvm apply p.mlirbc in.mlir --via mlir-opt-22 -o out.mlirbc");
    assert!(std::fs::read(sandbox.path("out.mlirbc")).unwrap().starts_with(b"ML\xefR"));
    assert_eq!(sandbox.output("mlir-opt-22 out.mlirbc"), result);
    assert!(sandbox.output("mlir-opt-22 out.mlirbc --mlir-print-debuginfo").contains("\"in.mlir\":4:8"));
    assert_eq!(
        sandbox.output("pdlvm compile p.mlirbc --via mlir-opt-22 | pdlvm apply - in.mlir --via mlir-opt-22"),
        result
    );
    sandbox.refusal("pdlvm compile p.mlirbc", 1, &["binary bytecode", "--via"]);
}

#[test]
fn fuzz_has_the_program_judge_the_results() {
    let sandbox = Sandbox::new();
    let pattern = |new: &str| {
        format!(
            "pdl.pattern @lower : benefit(1) {{ %t = type : index  %x = operand : %t
             %op = operation \"t.twice\"(%x : !pdl.value) -> (%t : !pdl.type)
             rewrite %op {{ %new = operation \"shape.add\"({new}) -> (%t : !pdl.type)  replace %op with %new }} }}"
        )
    };
    sandbox.write("p.mlir", pattern("%x : !pdl.value"));
    assert!(sandbox.output("pdlvm fuzz p.mlir --runs 8").contains("0 findings"));
    let ran = sandbox.run("pdlvm fuzz p.mlir --runs 8 --via mlir-opt-22");
    assert!(ran.code == Some(1) && ran.stderr.contains("@lower left invalid IR: 'shape.add' op"), "{ran:?}");
    let repeat = ran.stderr.split("to repeat it: ").nth(1).unwrap().lines().next().unwrap();
    sandbox.refusal(repeat, 1, &["@lower left invalid IR"]);
    sandbox.write("p.mlir", pattern("%x, %x : !pdl.value, !pdl.value"));
    assert!(
        sandbox.output("pdlvm fuzz p.mlir --runs 8 --via mlir-opt-22").contains("1 of 1 pattern fired, 0 findings")
    );
    sandbox.refusal("pdlvm fuzz p.mlir --via no-such-opt", 1, &["cannot find the program"]);
}
