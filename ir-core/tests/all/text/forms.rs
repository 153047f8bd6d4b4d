//! Custom forms.

use super::{FORMS, custom, generic};

#[test]
fn custom_forms_are_printed_as_they_were_read() {
    assert_eq!(custom(FORMS), FORMS);
}

#[test]
fn custom_forms_come_back_from_the_generic_form() {
    assert_eq!(custom(&generic(FORMS)), FORMS);
}

#[test]
fn a_custom_form_gives_properties_and_segments() {
    let text = generic(FORMS);
    for expected in [
        r#"<{attributeValueNames = ["a", "b"], opName = "t.a", operandSegmentSizes = array<i32: 2, 2, 1>}>"#,
        r#""pdl.replace"(%6, %2) <{operandSegmentSizes = array<i32: 1, 0, 1>}>"#,
        r#""pdl.replace"(%10, %14) <{operandSegmentSizes = array<i32: 1, 1, 0>}>"#,
        r#"<{isNegated = false, name = "yes"}>"#,
        "<{case_operand_segments = array<i32: 0, 1>, case_values = dense<[-1, 7]> : vector<2xi32>,",
        "staticUpperBound = array<i64: -9223372036854775808, 4>",
    ] {
        assert!(text.contains(expected), "{expected} is not in\n{text}");
    }
}

#[test]
fn both_spellings_of_a_negation_are_read() {
    let pattern = |ending| {
        generic(&format!("%a = pdl.attribute\npdl.apply_native_constraint \"c\"(%a : !pdl.attribute) {ending}"))
    };
    assert!(pattern("is_negated = true").contains("<{isNegated = true, name = \"c\"}> :"));
    assert_eq!(pattern("is_negated = true"), pattern("{isNegated = true}"));
}

#[test]
fn the_next_op_is_not_taken_for_a_name_or_an_operand() {
    let text = custom(
        "%0 = pdl.operation\n\"t.use\"(%0) : (!pdl.operation) -> ()\n\
         %1 = pdl.operand\npdl.replace %0 with (%1 : !pdl.value)\n%2 = pdl.type",
    );
    // MLIR would take it so, and therefore needs these two in generic form.
    for line in ["%0 = \"pdl.operation\"()", "\"t.use\"(%0)", "\"pdl.replace\"(%0, %1)", "%2 = pdl.type"] {
        assert!(text.contains(&format!("\n  {line}")), "{text}");
    }
}

#[test]
fn an_op_that_its_form_cannot_hold_is_printed_generically() {
    for op in [
        r#""pdl.type"() : () -> i32"#,
        r#""pdl.range"() <{extra}> : () -> !pdl.range<type>"#,
        r#""pdl.operation"() <{attributeValueNames = [], operandSegmentSizes = array<i32: 0, 0, 0>}> {a} : () -> !pdl.operation"#,
        r#""scf.for"() : () -> i32"#,
    ] {
        assert_eq!(custom(op), format!("module {{\n  %0 = {op}\n}}\n"));
    }
}

#[test]
fn a_branch_to_an_entry_block_keeps_its_label() {
    let text = r#""func.func"() <{function_type = (i1) -> (), sym_name = "f"}> ({ ^a(%x: i1): cf.br ^a(%x : i1) }) : () -> ()"#;
    assert_eq!(generic(&custom(text)), generic(text));
}

#[test]
fn a_terminator_with_attributes_is_not_left_out() {
    let text = custom("func.func @f(%c: i1) { scf.if %c { scf.yield {t.keep} } return }");
    assert!(text.contains("scf.yield {t.keep}"), "{text}");
}
