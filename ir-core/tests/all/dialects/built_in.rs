//! The effects of the dialects that models are written in, and the files that replace their definitions.

use pdlvm_ir::{Context, Module, OpTraits, PrintOptions};

use super::{context_of, first};

fn in_function(context: Context, op: &str) -> Module {
    let arguments = "%t: tensor<4xf32>, %m: memref<4xf32>, %p: !llvm.ptr, %v: vector<4xf32>, %i: index";
    Module::parse(context, "", &format!("func.func @f({arguments}) {{\n{op}\nreturn\n}}")).unwrap()
}

fn is_removable(context: Context, op: &str) -> bool {
    let module = in_function(context, op);
    module.is_removable(module.walk(module.root()).nth(2).unwrap())
}

const ON_TENSORS: &str = "linalg.exp ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>";
const ON_MEMREFS: &str = "linalg.exp ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)";

#[test]
fn effects_may_depend_on_operands_and_attributes() {
    for (op, expected) in [
        (ON_TENSORS, true),
        (ON_MEMREFS, false),
        (&format!("affine.for %j = 0 to 4 {{ {ON_TENSORS} }}"), true),
        (&format!("affine.for %j = 0 to 4 {{ {ON_MEMREFS} }}"), false),
        ("linalg.map outs(%t : tensor<4xf32>) (%x: f32) { vector.print %x : f32 linalg.yield %x : f32 }", false),
        ("\"linalg.exp\"(%t, %m) : (tensor<4xf32>, memref<4xf32>) -> ()", false),
        ("vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<4xf32>", true),
        ("vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<4xf32>", false),
        ("llvm.load %p : !llvm.ptr -> i8", true),
        ("llvm.load %p atomic unordered : !llvm.ptr -> i8", true),
        ("llvm.load %p atomic acquire : !llvm.ptr -> i8", false),
        ("llvm.load volatile %p : !llvm.ptr -> i8", false),
    ] {
        assert_eq!(is_removable(Context::new(), op), expected, "{op}");
    }
}

/// A file with `linalg.exp` as the importer gives it, and with the lines `more`.
fn imported(more: &str) -> Context {
    context_of(&format!(
        "pdlvm-dialect 1\nop linalg.exp\n  operand inputs: variadic any\n  operand outputs: variadic any\n  \
         result result_tensors: variadic tensor\n  region region\n  traits operand-segments single-block\n  {more}"
    ))
}

#[test]
fn a_loaded_definition_keeps_the_syntax_and_effects_that_it_does_not_state() {
    assert!(is_removable(imported(""), ON_TENSORS) && !is_removable(imported(""), ON_MEMREFS));
    assert!(in_function(imported(""), ON_TENSORS).to_text(&PrintOptions::default()).contains("linalg.exp ins("));
    let context = context_of("pdlvm-dialect 1\nop tensor.rank\n  operand of: any\n  result rank: any");
    assert!(context.dialects().op("tensor.rank").unwrap().traits().contains(OpTraits::INFERS_TYPES));
    let mut module = in_function(context, "tensor.rank %t : tensor<4xf32>");
    let op = first(&module, "tensor.rank");
    let inferred =
        module.infer_result_types(module.op_name(op), &Vec::from_iter(module.operands(op)), module.properties(op));
    assert_eq!(module.context().type_text(inferred.unwrap()[0]), "index");
}

#[test]
fn what_a_loaded_definition_states_wins() {
    assert!(!is_removable(imported("effects unknown"), ON_TENSORS));
    let format = "format `(` $inputs `)` `(` $outputs `)` $region attr-dict `:` functional-type(operands, results)";
    in_function(imported(format), "linalg.exp (%t) (%t) {} : (tensor<4xf32>, tensor<4xf32>) -> ()");
    // With other parts it is another op, of which nothing more is known.
    let other = || imported("attribute precise: optional unit");
    let generic = in_function(Context::new(), ON_TENSORS).to_text(&PrintOptions::default().generic(true));
    let module = Module::parse(other(), "", &generic).unwrap();
    assert!(!module.is_removable(first(&module, "linalg.exp")));
    assert!(Module::parse(other(), "", "linalg.exp").err().unwrap().message().contains("has no format"));
}
