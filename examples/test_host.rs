//! The command line with the natives and ops that MLIR's own tests of its PDL interpreter need.

use std::process::ExitCode;

use pdlvm::CommandLine;
use pdlvm::ir::{Attr, FloatKind, Module, Op, Type, TypeKind, Value};
use pdlvm::vm::{Natives, RewriteError, Rewriter};

const TEST_DIALECT: &str = "\
pdlvm-dialect 1

op test.attr_sized_operands
  operand a: variadic any
  operand b: variadic any
  operand c: any
  operand d: variadic any
  traits operand-segments

op test.attr_sized_results
  result a: variadic any
  result b: variadic any
  result c: any
  result d: variadic any
  traits result-segments
";

fn is_named(ir: &Module, op: Op, name: &str) -> bool {
    ir.op_name_text(op) == name
}

fn succeeds(ir: &Module, op: Op) -> bool {
    is_named(ir, op, "test.success_op")
}

fn f32_type(ir: &mut Module) -> Type {
    ir.context_mut().intern_type(TypeKind::Float(FloatKind::F32))
}

fn add_constraints(natives: &mut Natives<'static, Module>) {
    natives
        .constraint("single_entity_constraint", |ir: &Module, op: Op| is_named(ir, op, "test.op"))
        .constraint("multi_entity_constraint", |ir: &Module, _: Op, second: Op| is_named(ir, second, "test.op"))
        .constraint("multi_entity_var_constraint", |_: &Module, values: &[Value], types: &[Type]| {
            values.len() == 2 && types.len() == 2
        })
        .constraint("op_constr_return_attr", |ir: &mut Module, op: Op| {
            succeeds(ir, op).then(|| ir.context_mut().string_attr("test.success"))
        })
        .constraint("op_constr_return_type", |ir: &mut Module, op: Op| succeeds(ir, op).then(|| f32_type(ir)))
        .constraint("op_constr_return_type_range", |ir: &mut Module, op: Op, count: Attr| {
            let count = u16::try_from(ir.context().int_value(count)?).ok()?;
            succeeds(ir, op).then(|| vec![f32_type(ir); count.into()])
        })
        .constraint("op_constr_return_value_range", |ir: &Module, op: Op| {
            succeeds(ir, op).then(|| ir.operands(op).collect::<Vec<_>>())
        })
        .constraint("op_multiple_returns_failure", |_: &Module, _: Op| None::<(Type, Type)>);
}

fn add_rewrites(natives: &mut Natives<'static, Module>) {
    natives
        .rewrite("creator", |ir: &mut Rewriter<Module>, _: Op| ir.create("test.success", &[], &[], &[]))
        .rewrite("var_creator", |ir: &mut Rewriter<Module>, op: Op| -> (Vec<Value>, Vec<Type>) {
            ir.operands(op).map(|value| (value, ir.value_type(value))).unzip()
        })
        .rewrite("type_creator", |ir: &mut Rewriter<Module>| f32_type(ir.host_mut()))
        .rewrite("str_creator", |ir: &mut Rewriter<Module>| ir.host_mut().context_mut().string_attr("test.str"))
        .rewrite("rewriter", |ir: &mut Rewriter<Module>, op: Op, value: Value| -> Result<(), RewriteError> {
            ir.create("test.success", &[value], &[], &[])?;
            ir.erase(op)
        });
}

fn main() -> ExitCode {
    CommandLine::new().dialect("test.dialect", TEST_DIALECT).natives(add_constraints).natives(add_rewrites).run()
}
