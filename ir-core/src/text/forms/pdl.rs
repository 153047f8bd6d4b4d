//! The ops of `pdl` and `pdl_interp`.

use super::Form;
use super::pieces::Piece::{self, *};
use super::pieces::{Handle, Spelling};
use crate::{Module, Op};

const SPACE: Piece = Mark(" ");
const OTHERS: Piece = Others(" ");
const KEYWORD_OTHERS: Piece = Others(" attributes ");
const OP: Piece = Operand(Handle::Operation);
const OF: Piece = Mark(" of ");
const NAME: Piece = Attribute("name", Spelling::Text);
const INDEX: Piece = Attribute("index", Spelling::Integer(32));
const BENEFIT: Piece = Attribute("benefit", Spelling::Integer(16));
const VALUE: Piece = Attribute("value", Spelling::Any);
const CASE_VALUES: Piece = Attribute("caseValues", Spelling::Any);
const ARGUMENTS: Piece = Optional(&[Mark("("), TypedOperands, Mark(")")]);
const RESULTS: Piece = Optional(&[Mark(" : "), ResultTypes]);
const TYPE_OPERANDS: Piece = Optional(&[Mark(" -> ("), TypedOperands, Mark(")")]);
const ARROW: Piece = Mark(" -> ");
const NATIVE_REWRITE: &[Piece] = &[SPACE, NAME, ARGUMENTS, RESULTS, OTHERS];

/// Whether MLIR would read the start of the next op as a part of this one's custom form.
pub(super) fn runs_into_next(module: &Module, op: Op) -> bool {
    let Some(next) = module.next_op(op) else { return false };
    let has_results = module.result_count(next) > 0;
    match module.op_name_text(op) {
        "pdl.replace" => {
            has_results
                && module.operand_segments(op).and_then(|mut groups| groups.nth(1)).is_none_or(|op| op.is_empty())
        }
        "pdl.operation" => {
            let is_bare = || module.operand_count(op) == 0 && module.attr_named(op, "opName").is_none();
            !has_results && !module.op_name_text(next).starts_with("pdl.") && is_bare()
        }
        _ => false,
    }
}

fn typed_by(handle: Handle) -> Option<Handle> {
    match handle {
        Handle::Type => Some(Handle::Value),
        Handle::Types => Some(Handle::Values),
        _ => None,
    }
}

#[rustfmt::skip]
pub(super) fn find(name: &str) -> Option<Form> {
    Some(Form::Pieces(match name {
        "apply_native_constraint" => &[SPACE, NAME, Mark("("), TypedOperands, Mark(")"), Negation, RESULTS, Negation, OTHERS],
        "apply_native_rewrite" => NATIVE_REWRITE,
        "attribute" => &[
            Optional(&[Mark(" : "), Operand(Handle::Type)]), Optional(&[Mark(" = "), VALUE]), KEYWORD_OTHERS,
            Result(Handle::Attribute),
        ],
        "erase" => &[SPACE, OP, OTHERS],
        "operand" => &[Optional(&[Mark(" : "), Operand(Handle::Type)]), OTHERS, Result(Handle::Value)],
        "operands" => &[Optional(&[Mark(" : "), Operand(Handle::Types)]), OTHERS, Result(Handle::Values)],
        "operation" => &[
            Optional(&[SPACE, Attribute("opName", Spelling::Text)]), ARGUMENTS, NamedOperands("attributeValueNames"),
            TYPE_OPERANDS, OTHERS, Segments, Result(Handle::Operation),
        ],
        "pattern" => &[
            Optional(&[SPACE, Attribute("sym_name", Spelling::Symbol)]), Mark(" : benefit("), BENEFIT, Mark(")"),
            KEYWORD_OTHERS, Body,
        ],
        "range" => &[SPACE, RangeParts, OTHERS],
        "replace" => &[
            SPACE, OP, Mark(" with"), Optional(&[SPACE, OP]), Optional(&[Mark(" ("), TypedOperands, Mark(")")]), OTHERS,
            Segments,
        ],
        "result" => &[SPACE, INDEX, OF, OP, OTHERS, Result(Handle::Value)],
        "results" => &[Optional(&[SPACE, INDEX]), OF, OP, IndexedResult, OTHERS],
        "rewrite" => &[Optional(&[SPACE, OP]), Optional(&[Mark(" with "), NAME, ARGUMENTS]), Segments, Body, KEYWORD_OTHERS],
        "type" => &[OTHERS, Optional(&[Mark(" : "), Attribute("constantType", Spelling::Any)]), Result(Handle::Type)],
        "types" => &[OTHERS, Optional(&[Mark(" : "), Attribute("constantTypes", Spelling::Any)]), Result(Handle::Types)],
        _ => return None,
    }))
}

#[rustfmt::skip]
pub(super) fn find_interp(name: &str) -> Option<Form> {
    Some(Form::Pieces(match name {
        "apply_constraint" => &[
            SPACE, NAME, Mark("("), TypedOperands, Mark(")"), Negation, RESULTS, Negation, OTHERS, ARROW, Successors,
        ],
        "apply_rewrite" => NATIVE_REWRITE,
        "are_equal" | "is_not_null" => &[SPACE, AlikeOperands, OTHERS, ARROW, Successors],
        "branch" => &[SPACE, Successors, OTHERS],
        "check_attribute" => &[
            SPACE, Operand(Handle::Attribute), Mark(" is "), Attribute("constantValue", Spelling::Any), OTHERS, ARROW,
            Successors,
        ],
        "check_operand_count" | "check_result_count" => &[
            OF, OP, Mark(" is "), Optional(&[Attribute("compareAtLeast", Spelling::Flag("at_least")), SPACE]),
            Attribute("count", Spelling::Integer(32)), OTHERS, ARROW, Successors,
        ],
        "check_operation_name" => &[OF, OP, Mark(" is "), NAME, OTHERS, ARROW, Successors],
        "check_type" => &[
            SPACE, Operand(Handle::Type), Mark(" is "), Attribute("type", Spelling::Any), OTHERS, ARROW, Successors,
        ],
        "check_types" => &[
            SPACE, Operand(Handle::Types), Mark(" are "), Attribute("types", Spelling::Any), OTHERS, ARROW, Successors,
        ],
        "continue" | "finalize" => &[OTHERS],
        "create_attribute" => &[SPACE, VALUE, KEYWORD_OTHERS, Result(Handle::Attribute)],
        "create_operation" => &[
            SPACE, NAME, ARGUMENTS, NamedOperands("inputAttributeNames"),
            Optional(&[Mark(" -> <"), Attribute("inferredResultTypes", Spelling::Flag("inferred")), Mark(">")]),
            TYPE_OPERANDS, OTHERS, Segments, Result(Handle::Operation),
        ],
        "create_range" => &[SPACE, RangeParts, OTHERS],
        "create_type" => &[SPACE, VALUE, OTHERS, Result(Handle::Type)],
        "create_types" => &[SPACE, VALUE, OTHERS, Result(Handle::Types)],
        "erase" => &[SPACE, OP, OTHERS],
        "extract" => &[SPACE, INDEX, OF, OperandOfResult(Handle::range), OTHERS],
        "foreach" => &[SPACE, Loop, OTHERS, ARROW, Successors],
        "get_attribute" => &[SPACE, NAME, OF, OP, OTHERS, Result(Handle::Attribute)],
        "get_attribute_type" => &[OF, Operand(Handle::Attribute), OTHERS, Result(Handle::Type)],
        "get_defining_op" => &[OF, AlikeOperands, OTHERS, Result(Handle::Operation)],
        "get_operand" | "get_result" => &[SPACE, INDEX, OF, OP, OTHERS, Result(Handle::Value)],
        "get_operands" | "get_results" => &[Optional(&[SPACE, INDEX]), OF, OP, Mark(" : "), ResultTypes, OTHERS],
        "get_users" => &[OF, AlikeOperands, OTHERS, Result(Handle::Operations)],
        "get_value_type" => &[OF, OperandOfResult(typed_by), OTHERS],
        "record_match" => &[
            SPACE, Attribute("rewriter", Spelling::Any), ARGUMENTS, Mark(" : benefit("), BENEFIT, Mark("),"),
            Optional(&[Mark(" generatedOps("), Attribute("generatedOps", Spelling::Any), Mark("),")]),
            Mark(" loc(["), Operands(Handle::Operation), Mark("])"),
            Optional(&[Mark(", root("), Attribute("rootKind", Spelling::Text), Mark(")")]),
            OTHERS, Segments, ARROW, Successors,
        ],
        "replace" => &[SPACE, OP, Mark(" with ("), TypedOperands, Mark(")"), OTHERS],
        "switch_attribute" => &[SPACE, Operand(Handle::Attribute), Mark(" to "), CASE_VALUES, Cases],
        "switch_operand_count" | "switch_operation_name" | "switch_result_count" => &[
            OF, OP, Mark(" to "), CASE_VALUES, Cases,
        ],
        "switch_type" => &[SPACE, Operand(Handle::Type), Mark(" to "), CASE_VALUES, Cases],
        "switch_types" => &[SPACE, Operand(Handle::Types), Mark(" to "), CASE_VALUES, Cases],
        _ => return None,
    }))
}
