//! `pdlvm fmt`. The fuzz target `pdll` also checks that formatting keeps every token and changes nothing a second time.

use crate::sandbox::Sandbox;

const TIDY: &str = r#"// A comment.
#include "natives.pdll"

Constraint Cpp(a: Attr) [{
      return   success();
}];
Constraint Two(x: Value,
  y: [Value<t>, Once]) -> (a: Op<a.b>, Type) {
  // Inside.
  return (a = op<a.b>(x), type_of(y)); // After.
  // Last.
}

for (A, f) in [
  (a.b, g),
] {
  Pattern P with benefit(2), recursion =>
    replace op<A>(either(x: Value, constant(-1 : i32)))
      {n? = n: Attr, !m, "k" = [1, {v = 0.5 : tensor<4 x f32>}]} [^next] -> () {}
      with op<>(x.0.1);

  Pattern {
    let root = op<scf.if>(_: Value) -> (_: TypeRange) {
      ^then(a: Value): { op<a.b>; }
      ^: {
        op<a.c> {};
      }
    } {
      op<a.d>;
      op<a.e>;
    };
    op<scf.if> -> ()
      { op<a.b>; } {
        op<a.c>;
      };
    !f(a - -b * ~c) && (a < b || a >> 1 >= b ^ c)
      && not Constraint(v: Value) { g(v); }(4 .0);
    rewrite root with {};
  }
}
"#;

#[test]
fn any_indentation_and_any_run_of_blanks_come_to_one_layout() {
    let (code, mut loose) = (|line: &str| line.contains("success") || line == "}];", String::from("\n\n"));
    for (number, line) in TIDY.lines().enumerate() {
        loose += &match line.trim_start() {
            _ if code(line) || line.ends_with("[{") => format!("{line}\n"),
            "" => " \n\t\n\n".to_owned(),
            line if line.contains("//") || line.contains("tensor") => format!("\t{line}  \n"),
            line => {
                let spread = line.replace('(', " ( ").replace(", ", "  ,").replace(" = ", "=").replace(';', "\t;");
                format!("{}{spread}\n{}", " ".repeat(number % 7), if line.ends_with('{') { "\n" } else { "" })
            }
        };
    }
    let sandbox = Sandbox::new();
    sandbox.write("tidy.pdll", TIDY).write("loose.pdll", loose);
    assert_eq!(sandbox.output("pdlvm fmt - < tidy.pdll"), TIDY);
    assert_eq!(sandbox.output("pdlvm fmt loose.pdll ./loose.pdll && cat loose.pdll"), TIDY);
}

#[test]
fn a_file_as_windows_saves_it_gives_the_clean_files_result() {
    let sandbox = Sandbox::new();
    sandbox.write("saved.pdll", format!("\u{feff}{}", TIDY.trim_end().replace('\n', "\r\n")));
    assert_eq!(sandbox.output("pdlvm fmt --check saved.pdll && pdlvm fmt saved.pdll && cat saved.pdll"), TIDY);
    assert_eq!(sandbox.output(r"printf 'Rewrite R() [{\r\r\n}];' | pdlvm fmt -"), "Rewrite R() [{\n}];\n");
    assert_eq!(sandbox.output("printf ' \\n\\n' | pdlvm fmt -"), "");
}

#[test]
fn check_names_the_first_wrong_line_of_each_file_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("rules/a.pdll", "// Fine.\nRewrite  R();\n").write("rules/deep/b.pdll", "Rewrite R();\n\n");
    sandbox.write("rules/.hidden/c.pdll", "(").write("rules/target/d.pdll", "(").write("rules/target/CACHEDIR.TAG", "");
    let words = ["a.pdll:2:1", "makes this line `Rewrite R();`", "b.pdll:2:1", "removes this empty line"];
    assert_eq!(sandbox.refusal("pdlvm fmt --check rules", 1, &words).matches("error").count(), 2);
    assert_eq!(sandbox.read("rules/a.pdll"), "// Fine.\nRewrite  R();\n");
    assert_eq!(sandbox.output("pdlvm fmt rules && pdlvm fmt --check rules"), "");
}

#[test]
fn a_bad_file_is_left_alone_and_the_others_are_formatted() {
    let sandbox = Sandbox::new();
    sandbox
        .write("bad.pdll", "Pattern  {\n  erase ;\n}")
        .write("ir.mlir", "module {}")
        .write("good.pdll", "Rewrite  R();");
    let words = ["bad.pdll:2:9", "`ir.mlir` is MLIR's text", "cannot read `gone.pdll`"];
    sandbox.refusal("pdlvm fmt bad.pdll ir.mlir gone.pdll good.pdll", 1, &words);
    assert_eq!([sandbox.read("bad.pdll"), sandbox.read("good.pdll")], ["Pattern  {\n  erase ;\n}", "Rewrite R();\n"]);
    sandbox.refusal("pdlvm fmt - < bad.pdll", 1, &["<stdin>:2:9"]);
}
