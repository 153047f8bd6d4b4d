//! What `check`, `fuzz` and the natives make of the definitions of a loaded dialect.

use crate::sandbox::Sandbox;

const TOY: &str = "pdlvm-dialect 1
op toy.transpose toy.neg
  operand input: any
  result out: any
op toy.gather
  operand base: any
  operand indices: variadic any
  result out: any
  traits operand-segments
op toy.jump
  successor target
  traits terminator
op toy.stop
  traits terminator
op toy.yield
  parent toy.loop
  traits terminator
op toy.else
  parent toy.if
  traits terminator
op toy.resize
  operand input: tensor(unsigned)
  operand shape: !toy.shape<...>
  attribute layout: #toy.layout
  attribute fill: elements
  result out: complex(float)
op toy.zero
  result out: any
  traits constant
op toy.table
  attribute slot: integer
  result out: any
  traits constant
op toy.literal
  attribute number: typed
  attribute hint: optional any
  result out: any
  traits constant
";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("toy.dialect", TOY).write("more.dialect", "pdlvm-dialect 1\nop toy.transposed\n");
    sandbox
}

/// The warnings for a pattern whose root is `operation ROOT`. It may use the value `%x` and the type `%t`.
fn warnings(root: &str, rewrite: &str) -> String {
    let mut text = "pdl.pattern : benefit(1) {\n".to_owned();
    text += if root.contains("%x") { "%x = operand\n%t = type\n" } else { "" };
    text += &format!("%root = operation {root}\nrewrite %root {{\n{rewrite}\n}}\n}}\n");
    let command = "pdlvm check p.mlir --dialect toy.dialect --dialect more.dialect --allow self-loop,link";
    let ran = sandbox().write("p.mlir", text).run(command);
    assert_eq!(ran.code, Some(0), "{ran:?}");
    ran.stderr
}

const UNARY: &str = "(%x : !pdl.value) -> (%t : !pdl.type)";

#[test]
fn a_near_miss_of_a_loaded_op_is_reported_and_another_name_is_not() {
    for (name, near) in [("toy.tranpose", "toy.transpose"), ("toy.nge", "toy.neg"), ("toy.add", "")] {
        let said = warnings(&format!("\"{name}\""), "erase %root");
        assert_eq!(said.starts_with("warning[unknown-op]"), !near.is_empty(), "{said}");
        assert_eq!(said.contains(&format!("did you mean `{near}`?")), !near.is_empty(), "{said}");
    }
    assert!(warnings("\"t.a\"", "%new = operation \"toy.stopp\"").contains("creates `toy.stopp`"));
    assert_eq!(warnings("\"toy.transposed\"", "erase %root"), "");
    let input = "\"toy.tranpose\"() : () -> ()";
    assert!(sandbox().write("in.mlir", input).output("pdlvm print in.mlir --dialect toy.dialect").contains(input));
}

#[test]
fn a_new_op_that_needs_what_it_cannot_have_is_reported() {
    let neg = format!("\"toy.neg\"{UNARY}");
    let sizes = "%sizes = attribute = array<i32: 1, 0>\n";
    let with_sizes = "\"toy.gather\"(%x : !pdl.value) {\"operandSegmentSizes\" = %sizes} -> (%t : !pdl.type)";
    let asks = "%width = apply_native_rewrite \"get_width\"(%t : !pdl.type) : !pdl.attribute";
    let finishes = "apply_native_rewrite \"finish\"(%new : !pdl.operation)";
    for (root, before, new, after, words) in [
        ("\"t.exit\"", "", "\"toy.jump\"", "", "with no successor, but it always has one"),
        ("\"t.exit\"", "", "\"cf.br\"", "", "with no successor, but it always has one"),
        (&format!("\"t.exit\"{UNARY}"), "", "\"toy.jump\"", asks, "with no successor"),
        ("\"t.exit\"", "", "\"toy.jump\"", finishes, ""),
        (&neg, "", &format!("\"toy.gather\"{UNARY}"), "", "without its required attribute `operandSegmentSizes`"),
        (&neg, sizes, with_sizes, "", ""),
        (&neg, "", "\"toy.stop\"", "", "which is a terminator, but removes none"),
        ("\"toy.yield\"", "", "\"toy.stop\"", "", ""),
        ("\"toy.yield\"", "", "\"toy.else\"", "", "must be directly inside `toy.if`, but the root is in `toy.loop`"),
    ] {
        let said = warnings(root, &format!("{before}%new = operation {new}\n{after}\nerase %root"));
        assert!(said.contains(words) && said.is_empty() == words.is_empty(), "{new} at {root} gives:\n{said}");
    }
}

#[test]
fn fuzz_makes_the_types_and_attributes_that_a_definition_asks_for() {
    let sandbox = sandbox();
    sandbox.write(
        "p.mlir",
        r#"pdl.pattern : benefit(1) {
          %all = operands
          %t = type
          %root = operation "toy.resize"(%all : !pdl.range<value>) -> (%t : !pdl.type)
          rewrite %root {
            %new = operation "t.resize"(%all : !pdl.range<value>) -> (%t : !pdl.type)
            replace %root with %new
          }
        }"#,
    );
    let summary = sandbox.output("pdlvm fuzz p.mlir --dialect toy.dialect --runs 8");
    assert_eq!(summary, "8 inputs, 1 of 1 pattern fired, 0 findings\n");
    sandbox.output("pdlvm bench p.mlir --dialect toy.dialect --ops 60 --runs 1 --save-input in.mlir");
    let input = sandbox.read("in.mlir");
    assert!(input.contains("fill = dense<") && !input.contains("fill = #"), "{input}");
}

#[test]
fn a_fuzz_run_in_which_nothing_fired_fails() {
    let sandbox = sandbox();
    sandbox.write(
        "p.mlir",
        r#"pdl.pattern : benefit(1) { %root = operation "scf.yield"  rewrite %root { erase %root } }"#,
    );
    let ran = sandbox.run("pdlvm fuzz p.mlir --dialect toy.dialect --runs 4");
    assert_eq!((ran.code, &*ran.stdout), (Some(1), "4 inputs, 0 of 1 pattern fired, 0 findings\n"));
    assert!(ran.stderr.contains("error: no pattern fired, so nothing was tested"), "{}", ran.stderr);
}

#[test]
fn a_constant_has_a_value_only_where_an_attribute_surely_is_it() {
    let pattern = |benefit: u8, constraint: &str, attrs: &str| {
        format!(
            "pdl.pattern : benefit({benefit}) {{\n%x = operand\n%root = operation \"t.ask\"(%x : !pdl.value)\n{constraint}\n\
             rewrite %root {{ %new = operation \"t.constant\" {attrs}\nerase %root }} }}\n"
        )
    };
    let sandbox = sandbox();
    let value = "%c = apply_native_constraint \"constant_value\"(%x : !pdl.value) : !pdl.attribute";
    let is_constant = "apply_native_constraint \"is_constant\"(%x : !pdl.value)";
    sandbox.write("p.mlir", pattern(2, value, "{\"is\" = %c}") + &pattern(1, is_constant, ""));
    for (op, expected) in [
        ("\"toy.zero\"()", "\"t.constant\"() :"),
        ("\"toy.zero\"() <{other = 1 : i8}> {value = 2 : i8}", "\"t.constant\"() :"),
        ("\"toy.table\"() <{slot = 3 : i32}>", "\"t.constant\"() :"),
        ("\"toy.literal\"() <{hint = 1 : i8, number = 4 : i8}>", "\"t.constant\"() {is = 4 : i8}"),
        ("\"t.other\"() <{value = 5 : i8}>", "\"t.ask\""),
    ] {
        sandbox.write("in.mlir", format!("%0 = {op} : () -> i8\n\"t.ask\"(%0) : (i8) -> ()"));
        let result = sandbox.output("pdlvm apply p.mlir in.mlir --dialect toy.dialect");
        assert!(result.contains(expected), "{result}");
    }
}
