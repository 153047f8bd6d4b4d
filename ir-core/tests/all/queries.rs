//! The matchers, and the questions about shapes and lists of types.

use pdlvm_ir::matchers::{any, attr, both, capture, capture_constant, constant, one, op, poison, value, zero};
use pdlvm_ir::{Attr, Context, Dialects, Dim, Module, Op, Type, filter_types_out, insert_types};

fn parse(context: Context, body: &str) -> (Module, Vec<Op>) {
    let text = format!("func.func @f(%x: f32) {{ {body}\nreturn }}");
    let module = Module::parse(context, "f.mlir", &text).unwrap();
    let ops = module.walk(module.root()).skip(2).collect();
    (module, ops)
}

fn types<const N: usize>(context: &mut Context, texts: [&str; N]) -> [Type; N] {
    texts.map(|text| context.parse_type(text).unwrap())
}

#[test]
fn poison_matches_its_attribute_its_op_and_its_result() {
    let body = "%p = ub.poison : f32  %c = arith.constant 1.0 : f32  %s = arith.addf %p, %c : f32";
    let (module, ops) = parse(Context::new(), body);
    assert_eq!(module.walk(module.root()).filter(|&at| module.matches(at, poison())).collect::<Vec<_>>(), [ops[0]]);
    assert!(module.matches(module.result(ops[0], 0), poison()) && !module.matches(module.result(ops[2], 0), poison()));
    assert!(module.matches(module.attr_named(ops[0], "value"), poison()));
    assert!(!module.matches(module.attr_named(ops[1], "value"), poison()));
    assert!(!module.matches(None::<Attr>, poison()) && !module.matches(None::<Attr>, constant()));
}

#[test]
fn a_dialect_marks_its_own_poison() {
    let mut dialects = Dialects::default();
    let definition =
        "pdlvm-dialect 1\npoison #toy.bad\nop toy.const\n  result out: any\n  attribute it: any\n  traits constant\n";
    dialects.load(definition).unwrap();
    let body = r#"%0 = "toy.const"() {it = #toy.bad} : () -> f32
                  %1 = "toy.const"() {it = #toy.good} : () -> f32
                  %2 = "toy.other"() {value = #toy.bad} : () -> f32"#;
    let (module, ops) = parse(Context::with_dialects(dialects), body);
    assert_eq!([0, 1, 2].map(|at| module.matches(ops[at], poison())), [true, false, false]);
}

#[test]
fn ops_match_by_name_operands_and_attributes() {
    let body = "%0 = arith.constant 0.0 : f32  %1 = arith.constant 1.0 : f32  %n = arith.constant -0.0 : f32
                %m = arith.mulf %x, %1 : f32  %s = arith.addf %m, %0 {weight = dense<1> : vector<2xi8>} : f32";
    let (module, ops) = parse(Context::new(), body);
    let (sum, x) = (ops[4], module.operand(ops[3], 0).unwrap());
    let (mut factor, mut addend) = (None, None);
    let product = op("arith.mulf", (capture(&mut factor), one()));
    assert!(module.matches(sum, op("arith.addf", (product, both(zero(), capture_constant(&mut addend))))));
    assert_eq!((factor, addend), (Some(x), module.op_constant(ops[0])));
    assert!(module.matches(module.result(ops[3], 0), op("arith.mulf", (value(x), constant()))));
    assert!(module.matches(sum, both(op("arith.addf", ..), attr("weight", one()))));
    assert!(!module.matches(sum, op("arith.addf", (any(),))) && !module.matches(sum, op("arith.subf", ..)));
    assert!(
        !module.matches(sum, op("arith.addf", (value(x), any()))) && !module.matches(sum, attr("none", constant()))
    );
    assert!(
        !module.matches(ops[2], zero()) && !module.matches(x, constant()) && !module.matches(x, op("func.func", ..))
    );
}

#[test]
fn shapes_are_compatible_if_they_could_be_equal() {
    use Dim::{Dynamic, Fixed};
    assert!(Dim::all_compatible([Dynamic, Fixed(2), Fixed(2)]) && !Dim::all_compatible([Fixed(2), Dynamic, Fixed(3)]));
    assert!(Dim::compatible_shape(&[Dynamic], &[Fixed(2)]) && !Dim::compatible_shape(&[Dynamic], &[Dynamic; 2]));
    let mut context = Context::new();
    let texts = ["tensor<?x2xf32>", "memref<3x?xi8>", "vector<4x2xi1>", "tensor<*xf32>", "tensor<2xf32>", "i8", "f32"];
    let [a, b, c, unranked, flat, int, float] = types(&mut context, texts);
    assert!(context.compatible_shape_pairs(&[a, a, unranked, int], &[b, c, flat, float]));
    assert!([(b, c), (a, flat), (unranked, int)].iter().all(|&(x, y)| !context.compatible_shape(x, y)));
    assert!(!context.compatible_shape_pairs(&[a], &[a, a]));
    assert!([&[][..], &[int, float], &[unranked, a, b]].iter().all(|all| context.compatible_shapes(all)));
    assert!([&[a, b, c][..], &[unranked, a, flat], &[int, unranked]].iter().all(|all| !context.compatible_shapes(all)));
}

#[test]
fn element_types_come_from_values_and_attributes() {
    let body = r#"%0:2 = "t.a"(%x) {a = dense<1> : tensor<2xi8>, b} : (f32) -> (vector<2xi8>, f32)"#;
    let (mut module, ops) = parse(Context::new(), body);
    let [byte, float] = types(module.context_mut(), ["i8", "f32"]);
    assert!(module.operand_element_types(ops[0]).eq([float]) && module.result_element_types(ops[0]).eq([byte, float]));
    let element = |name| module.context().attr_element_type(module.attr_named(ops[0], name).unwrap());
    assert_eq!((element("a"), element("b")), (Some(byte), None));
}

#[test]
fn types_are_inserted_at_sorted_indices_and_filtered_by_a_mask() {
    let [a, b, c] = types(&mut Context::new(), ["i1", "i2", "i3"]);
    assert_eq!(insert_types(&[a, a], &[(0, b), (0, c), (2, b)]), Some(vec![b, c, a, a, b]));
    assert_eq!((insert_types(&[a], &[(2, b)]), insert_types(&[a], &[(1, b), (0, b)])), (None, None));
    assert_eq!(filter_types_out(&[a, b, c], &[false, true]), [a, c]);
}

#[test]
fn equal_dictionaries_of_one_entry_are_one_in_any_order_of_asking() {
    let mut context = Context::new();
    let names = ["a", "b", "c", "d"].map(|name| context.name(name));
    let values = ["1 : i32", "2 : i32", "unit"].map(|text| context.parse_attr(text).unwrap());
    let (mut rng, mut known) = (fastrand::Rng::with_seed(1), std::collections::HashMap::new());
    for _ in 0..200 {
        let entry = (rng.choice(names).unwrap(), rng.choice(values).unwrap());
        let dict = context.dict([entry]);
        assert_eq!(context.dict_entries(dict), [entry]);
        assert_eq!(*known.entry(entry).or_insert(dict), dict);
    }
    assert_eq!(known.len(), names.len() * values.len());
}
