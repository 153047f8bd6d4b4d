//! Short ways to write patterns and IR, and to read what became of the IR.

use pdl_vm::Program;
use pdlvm_ir::{Context, Module, Op};

pub(crate) fn program(text: &str) -> Program<'static> {
    let bytes = pdlvm_compiler::compile("patterns.mlir", text).unwrap_or_else(|error| panic!("{error}"));
    Program::from_vec(bytes).unwrap()
}

/// A pattern that matches `%root`, a `t.old` of one operand `%x` and one result of type `%type`.
pub(crate) fn pattern(name: &str, benefit: u16, constraints: &str, rewrite: &str) -> String {
    format!(
        r#"pdl.pattern @{name} : benefit({benefit}) {{
          %x = operand
          %type = type
          %root = operation "t.old"(%x : !pdl.value) -> (%type : !pdl.type)
          {constraints}
          rewrite %root {{ {rewrite} }}
        }}
        "#
    )
}

/// A rewrite that replaces `%root` with a like op called `t.NAME`.
pub(crate) fn becomes(name: &str) -> String {
    format!("%new = operation \"t.{name}\"(%x : !pdl.value) -> (%type : !pdl.type)\n replace %root with %new\n")
}

/// A pattern called `name` that turns `t.old` into `t.NAME`.
pub(crate) fn renaming(name: &str, benefit: u16) -> String {
    pattern(name, benefit, "", &becomes(name))
}

pub(crate) fn module(text: &str) -> Module {
    Module::parse(Context::new(), "input.mlir", text).unwrap()
}

pub(crate) const CHAIN: &str = r#"
  %0 = "t.source"() : () -> i32
  %1 = "t.old"(%0) : (i32) -> i32
  "t.sink"(%1) : (i32) -> ()
"#;

/// [`CHAIN`], and its `t.old`.
pub(crate) fn chain() -> (Module, Op) {
    let ir = module(CHAIN);
    let old = find(&ir, "t.old");
    (ir, old)
}

pub(crate) fn find(ir: &Module, name: &str) -> Op {
    ir.walk(ir.root()).find(|&op| ir.op_name_text(op) == name).unwrap()
}

/// The names of all ops but the module, without `t.`. The IR must be valid.
pub(crate) fn names(ir: &Module) -> String {
    ir.verify().unwrap();
    ir.walk(ir.root()).skip(1).map(|op| ir.op_name_text(op).trim_start_matches("t.")).collect::<Vec<_>>().join(" ")
}
