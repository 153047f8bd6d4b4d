//! What the VM asks of definitions: templates, inference, effects, segments and poison.

use pdlvm_ir::{AttrKind, Context, Dict, OpTraits, Value};

use super::{TOY, context_of, first, toy};

fn dict_text(context: &mut Context, dict: Dict) -> String {
    let attr = context.intern_attr(AttrKind::Dictionary(dict));
    context.attr_text(attr)
}

fn fill(context: &mut Context, op: &str, attrs: &[(&str, &str)]) -> Result<(Dict, Dict), String> {
    let name = context.op_name(op);
    let (names, values): (Vec<_>, Vec<_>) =
        attrs.iter().map(|attr| (context.name(attr.0), context.parse_attr(attr.1).unwrap())).unzip();
    let template = context.op_template(name, &names);
    context.fill_template(&template, &values).map_err(|error| error.to_string())
}

#[test]
fn a_template_sorts_attributes_and_fills_in_defaults() {
    let mut context = context_of(TOY);
    for (op, attrs, expected) in [
        ("arith.addi", &[][..], "{overflowFlags = #arith.overflow<none>} {}"),
        ("arith.extf", &[], "{} {}"),
        ("arith.addi", &[("overflowFlags", "#arith.overflow<nsw>")], "{overflowFlags = #arith.overflow<nsw>} {}"),
        (
            "toy.add",
            &[("z", "unit"), ("mode", "1 : i32"), ("a", "unit")],
            "{hints = #toy.hints<none>, mode = 1 : i32} {a, z}",
        ),
        ("toy.split", &[], "{resultSegmentSizes = array<i32: 0, 0>} {}"),
        ("other.op", &[("value", "unit")], "{} {value}"),
    ] {
        let (properties, attributes) = fill(&mut context, op, attrs).unwrap();
        assert_eq!(
            format!("{} {}", dict_text(&mut context, properties), dict_text(&mut context, attributes)),
            expected
        );
    }
}

#[test]
fn an_inherent_attribute_of_the_wrong_sort_is_an_error() {
    let mut context = Context::new();
    for (op, attr) in [
        ("arith.addi", ("overflowFlags", "1")),
        ("arith.addi", ("overflowFlags", "#arith.fastmath<none>")),
        ("arith.cmpi", ("predicate", "0 : i32")),
        ("arith.cmpi", ("predicate", "10")),
        ("arith.constant", ("value", "[1]")),
        ("cf.cond_br", ("operandSegmentSizes", "array<i32: 1>")),
    ] {
        let error = fill(&mut context, op, &[attr]).unwrap_err();
        assert!(error.starts_with(&format!("`{op}` needs attribute `{}` to be", attr.0)), "{error}");
    }
}

#[test]
fn result_types_are_inferred_from_operands_and_attributes() {
    let mut module = toy("\"t.values\"() : () -> (i1, vector<4xi32>, !toy.buffer<f16, 2>)");
    let values: Vec<Value> = module.results(first(&module, "t.values")).collect();
    for (op, operands, attrs, expected) in [
        ("arith.addi", &[1, 1][..], &[][..], Ok("vector<4xi32>")),
        ("arith.select", &[0, 1, 1], &[], Ok("vector<4xi32>")),
        ("arith.cmpi", &[1, 1], &[], Ok("vector<4xi1>")),
        ("arith.mulsi_extended", &[0, 0], &[], Ok("i1 i1")),
        ("arith.constant", &[], &[("value", "1.0 : f32")], Ok("f32")),
        ("toy.thread", &[], &[], Ok("index")),
        ("toy.get", &[2], &[], Ok("f16")),
        ("arith.constant", &[], &[], Err("attribute `value`, which is missing")),
        ("arith.addi", &[], &[], Err("takes 2 operands, but has 0")),
        ("arith.extsi", &[0], &[], Err("is not defined to infer")),
        ("other.op", &[], &[], Err("has no definition")),
    ] {
        let (properties, _) = fill(module.context_mut(), op, attrs).unwrap();
        let (name, operands) =
            (module.context_mut().op_name(op), operands.iter().map(|&at| values[at]).collect::<Vec<_>>());
        let outcome = module.infer_result_types(name, &operands, properties);
        let outcome =
            outcome.map(|types| Vec::from_iter(types.iter().map(|&ty| module.context().type_text(ty))).join(" "));
        match expected {
            Ok(expected) => assert_eq!(outcome.unwrap(), expected),
            Err(words) => assert!(outcome.unwrap_err().to_string().contains(words), "{op}"),
        }
    }
}

#[test]
fn traits_say_which_ops_need_results() {
    let mut context = Context::new();
    let mut traits = |op| {
        let name = context.op_name(op);
        context.op_traits(name)
    };
    assert_eq!(traits("arith.extsi"), OpTraits::DEFINED | OpTraits::NEEDS_RESULTS);
    assert_eq!(format!("{:?}", traits("arith.extsi")), "OpTraits(DEFINED | NEEDS_RESULTS)");
    assert_eq!(traits("func.call"), OpTraits::DEFINED);
    assert_eq!(traits("other.op"), OpTraits::empty());
}

#[test]
fn only_harmless_ops_are_removable() {
    let nested = |op: &str| format!("toy.scope {{ toy.scope {{}} rescue {{ {op} }} }}");
    for (text, expected) in [
        ("toy.thread x".to_owned(), true),
        ("toy.alloc [] : !toy.buffer".into(), true),
        ("toy.trace".into(), false),
        ("\"other.op\"() : () -> ()".into(), false),
        ("func.call @f() : () -> ()".into(), false),
        ("toy.yield".into(), false),
        ("toy.library @symbol {}".into(), false),
        (nested("toy.thread x"), true),
        (nested("toy.trace"), false),
        (nested("\"other.op\"() : () -> ()\n toy.thread x"), false),
    ] {
        let module = toy(&text);
        assert_eq!(module.is_removable(module.walk(module.root()).nth(1).unwrap()), expected, "{text}");
    }
}

#[test]
fn segments_come_from_properties_only() {
    for (op, sizes, expected) in [
        ("other.op", "<{operandSegmentSizes = array<i32: 2, 0, 1>}>", Some(vec![0..2, 2..2, 2..3])),
        ("other.op", "<{operandSegmentSizes = array<i32: 1, -1, 1>}>", Some(vec![0..1, 1..3, 3..3])),
        ("other.op", "{operandSegmentSizes = array<i32: 2, 1>}", None),
        ("cf.cond_br", "{operandSegmentSizes = array<i32: 1, 2, 0>}", Some(vec![0..1, 1..3, 3..3])),
        ("func.call", "<{operandSegmentSizes = array<i32: 2, 1>}>", None),
    ] {
        let module = toy(&format!("%v = \"t.value\"() : () -> i1\n\"{op}\"(%v, %v, %v) {sizes} : (i1, i1, i1) -> ()"));
        assert_eq!(module.operand_segments(first(&module, op)).map(Vec::from_iter), expected);
        assert!(module.result_segments(first(&module, op)).is_none());
    }
}

#[test]
fn a_dialect_marks_its_own_poison() {
    let mut context = context_of(TOY);
    let mut is_poison = |text| context.parse_attr(text).is_ok_and(|attr| context.is_poison_attr(attr));
    let texts = ["#ub.poison", "#toy.undefined<why>", "#toy.undefined_not", "#other.poison", "unit"];
    assert_eq!(texts.map(&mut is_poison), [true, true, false, false, false]);
}
