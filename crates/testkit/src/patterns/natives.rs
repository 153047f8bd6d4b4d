//! The natives that random patterns call. Each constraint depends on its arguments alone, so the order of calls cannot
//! show.

use pdl_vm::{Kind, Natives, RewriteError, Rewriter};
use pdlvm_ir::{Attr, AttrKind, Module, Op, Type, Value};

/// A constraint's name, arguments and results.
pub(super) const CONSTRAINTS: [(&str, &[Kind], &[Kind]); 12] = [
    ("has_operands", &[Kind::Op], &[]),
    ("is_argument", &[Kind::Value], &[]),
    ("is_integer", &[Kind::Type], &[]),
    ("is_typed", &[Kind::Attr], &[]),
    ("alike", &[Kind::Value, Kind::Value], &[]),
    ("as_long", &[Kind::Values, Kind::Types], &[]),
    ("type_of", &[Kind::Value], &[Kind::Type]),
    ("first_operand", &[Kind::Op], &[Kind::Value]),
    ("producer", &[Kind::Value], &[Kind::Op]),
    ("as_attr", &[Kind::Type], &[Kind::Attr]),
    ("operands_of", &[Kind::Op], &[Kind::Values, Kind::Types]),
    ("reversed", &[Kind::Types], &[Kind::Types]),
];

/// The natives that [`random_patterns`](super::random_patterns) may call.
pub fn natives() -> Natives<'static, Module> {
    let mut natives = Natives::new();
    natives
        .constraint("has_operands", |ir: &Module, op: Op| ir.operand_count(op) > 0)
        .constraint("is_argument", |ir: &Module, value: Value| ir.defining_op(value).is_none())
        .constraint("is_integer", |ir: &Module, ty: Type| ir.context().int_width(ty).is_some())
        .constraint("is_typed", |ir: &Module, attr: Attr| ir.context().attr_type(attr).is_some())
        .constraint("alike", |ir: &Module, a: Value, b: Value| ir.value_type(a) == ir.value_type(b))
        .constraint("as_long", |_: &Module, values: &[Value], types: &[Type]| values.len() >= types.len())
        .constraint("type_of", |ir: &Module, value: Value| ir.value_type(value))
        .constraint("first_operand", |ir: &Module, op: Op| ir.operand(op, 0))
        .constraint("producer", |ir: &Module, value: Value| ir.defining_op(value))
        .constraint("as_attr", |ir: &mut Module, ty: Type| ir.context_mut().intern_attr(AttrKind::Type(ty)))
        .constraint("operands_of", |ir: &Module, op: Op| -> (Vec<Value>, Vec<Type>) {
            ir.operands(op).map(|value| (value, ir.value_type(value))).unzip()
        })
        .constraint("reversed", |_: &Module, types: &[Type]| types.iter().rev().copied().collect::<Vec<_>>())
        .rewrite("only_even", |ir: &mut Rewriter<'_, Module>, op: Op| ir.operand_count(op).is_multiple_of(2))
        .rewrite("forward", |ir: &mut Rewriter<'_, Module>, op: Op| -> Result<bool, RewriteError> {
            let operands: Vec<_> = ir.operands(op).take(ir.result_count(op)).collect();
            if operands.len() < ir.result_count(op) {
                return Ok(false);
            }
            ir.replace(op, &operands).map(|()| true)
        });
    for (name, ..) in CONSTRAINTS {
        natives.promise_local(name);
    }
    natives
}
