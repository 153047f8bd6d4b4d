//! Custom forms that come from declarative formats.

use pdlvm_ir::{Module, PrintOptions};

use super::{TOY, TOY_IR, context_of, first, toy};

#[test]
fn every_part_of_a_format_is_read_and_printed() {
    let module = toy(TOY_IR);
    module.verify().unwrap();
    assert_eq!(module.to_text(&PrintOptions::default()), TOY_IR);
    let generic = module.to_text(&PrintOptions::default().generic(true));
    assert_eq!(toy(&generic).to_text(&PrintOptions::default()), TOY_IR);
    for expected in [
        "<{exact, hints = #toy.hints<hot>, mode = 4 : i32}> : (f32, f32) -> f32",
        "<{hints = #toy.hints<none>, mode = 5 : i32}> {toy.note}",
        ": (vector<4xf32>, vector<4xf32>) -> vector<4xi1>",
        "<{axis = #toy<axis x>}> : () -> index",
        "<{layout = #toy.layout<rows>, sizes = array<i64: 2, -1>}>",
        ": (!toy.buffer<i8, 4>) -> i8",
        "<{operandSegmentSizes = array<i32: 1, 1, 1, 1>, static_indices = array<i64: -9223372036854775808, 3>}>",
        "<{resultSegmentSizes = array<i32: 2, 1>}>",
        "[^bb1, ^bb1, ^bb2] <{weak}>",
        ": ((f32) -> i1, f32) -> i1",
        ": (memref<2xi8>, f32, index) -> (tensor<2xi8>, complex<f32>)",
    ] {
        assert!(generic.contains(expected), "{expected}\n{generic}");
    }
}

const VALUES: &str =
    "%f, %i, %n, %m, %d, %s = \"t.values\"() : () -> (f32, i32, index, memref<4xf32>, tensor<?xf32>, tensor<4xf32>)";

/// How the first op of `text` is printed.
fn printed(text: &str) -> String {
    let module = toy(&format!("{VALUES}\n{text}"));
    module.op_text(module.next_op(first(&module, "t.values")).unwrap(), &PrintOptions::default())
}

#[test]
fn other_spellings_give_the_same_op() {
    for (usual, other) in [
        ("toy.add %f, %f hints<both> exact : f32", "toy.add %f, %f exact hints <small , hot> : f32"),
        ("toy.add %f, %f hints<hot> : f32", "toy.add %f, %f {hints = #toy.hints< none,hot >} : f32"),
        ("toy.add %f, %f : f32", "\"toy.add\"(%f, %f) : (f32, f32) -> f32"),
        ("toy.thread y", "toy.thread #toy<axis   y>"),
        ("toy.alloc [] : !toy.buffer<i8>", "toy.alloc array<i64> : <i8>"),
        ("arith.cmpi ult, %i, %i : i32", "arith.cmpi \"ult\", %i, %i : i32"),
        (
            "arith.addf %f, %f fastmath<fast> : f32",
            "arith.addf %f, %f fastmath<afn,contract,arcp,nsz,ninf,nnan,reassoc> : f32",
        ),
        (
            "toy.store %f, %m[0] : memref<4xf32>",
            "\"toy.store\"(%f, %m) {operand_segment_sizes = array<i32: 1, 1, 0, 0>, static_indices = array<i64: 0>} : (f32, memref<4xf32>) -> ()",
        ),
    ] {
        assert_eq!(printed(other), printed(usual));
        assert!(!printed(usual).contains('"'), "{usual}");
    }
}

#[test]
fn an_op_that_its_form_would_lose_something_of_is_printed_in_generic_form() {
    for text in [
        "\"toy.add\"(%d, %s) : (tensor<?xf32>, tensor<4xf32>) -> tensor<?xf32>",
        "\"toy.add\"(%f, %f) <{newer = 1}> : (f32, f32) -> f32",
        "\"toy.add\"(%f) : (f32) -> f32",
        "\"toy.thread\"() : () -> index",
        "\"toy.store\"(%f, %m, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>, static_indices = array<i64: 0>}> : (f32, memref<4xf32>, index) -> ()",
        "\"toy.scope\"() ({}, {}) : () -> ()",
        // Its form would take the next op's result for its own operand.
        "\"toy.trace\"() : () -> ()\n%next = toy.thread x",
    ] {
        assert!(printed(text).contains("\"toy."), "{text}");
    }
    assert_eq!(printed("\"toy.trace\"() : () -> ()\n\"t.next\"() : () -> ()"), "toy.trace");
}

#[test]
fn a_mistake_in_a_custom_form_is_named() {
    for (text, words) in [
        ("arith.cmpi lt, %i, %i : i32", "one of eq, ne, slt"),
        ("arith.addf %f, %f fastmath<quick> : f32", "some of none, reassoc"),
        ("\"t.a\"() {a = #arith.overflow<wrap>} : () -> ()", "`#arith.overflow` takes some of none, nsw, nuw"),
        ("toy.add %f, %f exact exact : f32", "twice"),
        ("toy.less %f : f32", "takes 2 operands, but has 1"),
        ("toy.get %f : f32", "the first parameter of operand `buffer`, which is `f32`"),
        ("func.call @f(%f) : () -> ()", "1 value for operand `arguments`, but 0 types"),
        ("arith.constant [1]", "attribute `value`, which is missing or has no type"),
    ] {
        let error = Module::parse(context_of(TOY), "", &format!("{VALUES}\n{text}")).err().unwrap();
        assert!(error.message().contains(words), "`{error}` lacks `{words}`");
    }
}

#[test]
fn flags_keep_their_value_whatever_the_cases() {
    let dialect = "pdlvm-dialect 1
enum own
  stored #t.own<...>
  flags \",\"
  cases low=3 high=6
enum number
  stored i32
  flags \"|\"
  cases pair=3 top=4
op t.a
  attribute own: own
  attribute number: number
  format $own $number attr-dict";
    for (own, number, expected) in [
        ("low, high", 7, "t.a<high,low> \"pair|top\""),
        ("", 4, "t.a<> top"),
        ("low", 5, "\"t.a\"() <{number = 5 : i32, own = #t.own<low>}> : () -> ()"),
    ] {
        let read = |text: &str| {
            let module = Module::parse(context_of(dialect), "", text).unwrap();
            module.op_text(first(&module, "t.a"), &PrintOptions::default()).replace("t.a <", "t.a<")
        };
        assert_eq!(read(&format!("\"t.a\"() <{{own = #t.own<{own}>, number = {number} : i32}}> : () -> ()")), expected);
        assert_eq!(read(expected), expected);
    }
}

/// The type of the result of `t.a %x : TYPE`, where that is `function` of the operand's.
fn derived(constraint: &str, function: &str, ty: &str) -> Result<String, String> {
    let dialect = format!(
        "pdlvm-dialect 1\nop t.a\n operand in: {constraint}\n result out: any\n type out = {function}(in)\n \
         format $in attr-dict `:` type($in)"
    );
    let text = format!("%x = \"t.x\"() : () -> {ty}\nt.a %x : {ty}");
    let module = Module::parse(context_of(&dialect), "", &text).map_err(|error| error.to_string())?;
    module.verify().unwrap();
    Ok(module.context().type_text(module.value_type(module.result(first(&module, "t.a"), 0).unwrap())))
}

#[test]
fn a_rule_makes_no_type_that_cannot_be_written() {
    assert_eq!(derived("any", "complex", "f32").unwrap(), "complex<f32>");
    assert!(derived("any", "complex", "index").unwrap_err().contains("the complex type of operand `in`"));
    assert_eq!(derived("any", "tensor", "memref<2xf32>").unwrap(), "tensor<2xf32>");
    assert!(derived("any", "tensor", "memref<memref<f32>>").unwrap_err().contains("the tensor type of operand `in`"));
}

#[test]
fn an_arrow_closes_no_parameters() {
    let ty = "!t.ptr<(i8) -> i1, 2>";
    assert_eq!(derived(ty, "parameter", ty).unwrap(), "(i8) -> i1");
}
