//! A name, a predicate or a flag that a native does not take is an error, and never just a failed call.

use pdlvm::ir::{Attr, Module};
use pdlvm::vm::{Natives, RewriteError};

use crate::sandbox::Sandbox;

/// A pattern that erases `t.a` unless the call holds. An argument `_` is the op's attribute `a`.
fn guarded(native: &str, arguments: &[&str]) -> String {
    let declare =
        |(at, text): (usize, &&str)| if *text == "_" { String::new() } else { format!("%{at} = attribute = {text} ") };
    let name = |(at, text): (usize, &&str)| if *text == "_" { "%a".into() } else { format!("%{at}") };
    format!(
        "pdl.pattern : benefit(1) {{ %a = attribute  %op = operation \"t.a\" {{\"a\" = %a}} {}
         apply_native_constraint \"{native}\"({} : {}) {{isNegated = true}}  rewrite %op {{ erase %op }} }}",
        arguments.iter().enumerate().map(declare).collect::<String>(),
        arguments.iter().enumerate().map(name).collect::<Vec<_>>().join(", "),
        vec!["!pdl.attribute"; arguments.len()].join(", "),
    )
}

#[test]
fn a_wrong_literal_is_refused_when_linking_with_the_nearest_right_one() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "module {}");
    for (native, arguments, words) in [
        ("int_overflows", &["\"add\"", "_", "_"][..], "did you mean `\"sadd\"` or `\"uadd\"`?"),
        ("int_overflows", &["0", "_", "_"], "as a string"),
        ("int_breaks_flags", &["_", "\"smul\"", "_", "_"], "did you mean `\"mul\"`?"),
        ("int_cmp", &["\"SLT\"", "_", "_"], "did you mean `\"slt\"`?"),
        ("int_cmp", &["10", "_", "_"], "0 to 9"),
        ("float_cmp", &["\"eq\"", "_", "_"], "did you mean `\"oeq\"` or `\"ueq\"`?"),
        ("float_cmp", &["-1", "_", "_"], "0 to 15"),
        ("has_flag", &["_", "\"nws\""], "did you mean `\"nsw\"`?"),
        ("has_flag", &["_", "\"contrakts\""], "did you mean `\"contract\"`?"),
        ("has_flag", &["_", "\"nsw, nuw\""], "`\"nsw\"`"),
        ("has_flag", &["_", "#arith.overflow<nsw>"], "as a string"),
        ("attr_satisfies", &["_", "\"integer(i33x)\""], "at `i33x)` in the condition"),
        ("attr_satisfies", &["_", "\"string &\""], "at the end of the condition"),
        ("attr_satisfies", &["_", "\"\""], "expected a condition"),
        ("attr_satisfies", &["_", &format!("\"{}\"", "not(".repeat(40))], "nested at most"),
        ("attr_satisfies", &["_", "1"], "a condition is a string"),
    ] {
        sandbox.write("p", guarded(native, arguments));
        for script in ["pdlvm apply p in", "pdlvm compile p | pdlvm match - in", "pdlvm check p --deny-warnings"] {
            sandbox.refusal(script, 1, &[native, "does not take", "p:2:", words]);
        }
    }
}

#[test]
fn a_wrong_literal_is_refused_in_a_rewrite_and_under_a_second_name() {
    let sandbox = Sandbox::new();
    for native in ["swap_cmpi_predicate", "try_invert_cmpi_predicate"] {
        let pattern = format!(
            "pdl.pattern : benefit(1) {{ %op = operation \"t.a\"  rewrite %op {{ %p = attribute = \"oeq\"
             %q = apply_native_rewrite \"{native}\"(%p : !pdl.attribute) : !pdl.attribute  erase %op }} }}"
        );
        sandbox.write("p", pattern).refusal("pdlvm apply p /dev/null", 1, &[native, "did you mean `\"eq\"`?"]);
    }
}

#[test]
fn a_wrong_flag_to_add_or_remove_is_refused_when_linking() {
    let sandbox = Sandbox::new();
    for native in ["flags_union", "flags_without"] {
        let write = |literal: &str| {
            let call = format!("%flags = apply_native_constraint \"{native}\"");
            let text = guarded(native, &["_", literal]).replace(" {isNegated = true}", " : !pdl.attribute");
            sandbox.write("p", text.replace(&call["%flags = ".len()..], &call))
        };
        write("\"nws\"").refusal("pdlvm apply p /dev/null", 1, &[native, "did you mean `\"nsw\"`?"]);
        write("1").refusal("pdlvm apply p /dev/null", 1, &[native, "as a string"]);
        write("#arith.overflow<nsw>").output("pdlvm apply p /dev/null");
        let script = "echo '\"t.a\"() {a = #arith.overflow<nsw>} : () -> ()' | pdlvm apply p -";
        write("\"sticky\"").refusal(script, 1, &[native, "no known dialect has the flag `sticky`"]);
    }
}

#[test]
fn any_word_may_be_a_flag_of_an_unknown_dialect_but_not_of_a_known_one() {
    let sandbox = Sandbox::new();
    let apply = |flags: &str| format!("echo '\"t.a\"() {{a = {flags}}} : () -> ()' | pdlvm apply p -");
    sandbox.write("p", guarded("has_flag", &["_", "\"sticky\""]));
    assert!(sandbox.output(&apply("#t.mode<sticky>")).contains("t.a"));
    assert!(!sandbox.output(&apply("#t.mode<loose>")).contains("t.a"));
    sandbox.refusal(&apply("#arith.overflow<nsw>"), 1, &["has_flag", "no known dialect has the flag `sticky`"]);
    sandbox.write("p", guarded("has_flag", &["_", "\"nnan\""]));
    assert!(!sandbox.output(&apply("#arith.overflow<nsw>")).contains("t.a"));
}

#[test]
fn a_host_declares_the_literals_of_its_own_natives() {
    let link = |literal: &str| {
        let patterns = pdlvm::Patterns::compile("p", &guarded("is_mode", &["_", literal])).unwrap();
        let mut natives = Natives::new();
        natives.constraint("is_mode", |_: &Module, _: Attr, _: Attr| true).check_literal("is_mode", 1, |ir, mode| {
            ir.context().string_value(mode).map(drop).ok_or_else(|| RewriteError::new("a mode is a string"))
        });
        let outcome = patterns.apply_with(&mut pdlvm::parse("in", "").unwrap(), natives);
        outcome.map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(link("\"fast\""), Ok(()));
    assert!(link("1").unwrap_err().ends_with("which does not take `1 : i64` as argument 2: a mode is a string"));
}

#[test]
fn a_body_in_cpp_binds_only_to_a_native_of_the_hosts_own() {
    let text = format!("module attributes {{pdlvm.cpp_natives = [\"is_zero\"]}} {{ {} }}", guarded("is_zero", &["_"]));
    let patterns = pdlvm::Patterns::compile("p", &text).unwrap();
    let mut module = pdlvm::parse("in", "\"t.a\"() {a = 0} : () -> ()").unwrap();
    assert!(patterns.apply(&mut module).unwrap_err().to_string().contains("`is_zero`, whose body is C++"));
    let mut natives = pdlvm::natives::standard();
    natives.constraint("is_zero", |_: &Module, _: Attr| false);
    assert_eq!(patterns.apply_with(&mut module, natives).unwrap().rewrites, 1);
}
