//! The compiler, from its traits to its command line.

use std::process::Command;

use pdlvm_tiny::{Function, PEEPHOLES, optimise, parse};

fn optimised(text: &str) -> Function {
    let mut function = parse(text).unwrap();
    optimise(&mut function).unwrap();
    function
}

#[test]
fn the_ir_keeps_the_rules_for_hosts() {
    pdl_vm::check_host(&mut parse("(x + 1) * x - y * y").unwrap(), Function::ROOT, &PEEPHOLES).unwrap();
}

#[test]
fn each_pattern_applies() {
    for (text, code) in [
        ("2 * 3 - 10", "%0 = const -4\nreturn %0\n"),
        ("x * 1 + (y - y)", "%0 = param x\nreturn %0\n"),
        ("x + 1 + 2 + 3", "%0 = param x\n%1 = const 6\n%2 = add %0, %1\nreturn %2\n"),
        ("x * 16", "%0 = param x\n%1 = const 4\n%2 = shl %0, %1\nreturn %2\n"),
        ("x * 12", "%0 = param x\n%1 = const 12\n%2 = mul %0, %1\nreturn %2\n"),
    ] {
        assert_eq!(optimised(text).to_string(), code, "{text}");
    }
}

#[test]
fn patterns_with_regions_or_successors_do_not_link() {
    for body in ["erase op<a.b> { ^: {} }", "erase op<a.b> [^next]", "replace op<a.b> with op<a.c> -> () {}"] {
        let bytecode = pdlvm_compiler::compile("p.pdll", &format!("Pattern Nested => {body};")).unwrap();
        let program = pdl_vm::Program::load(&bytecode).unwrap();
        let linked = pdl_vm::Matcher::link(&program, &mut parse("x").unwrap(), pdl_vm::Natives::new());
        let error = linked.err().unwrap().to_string();
        assert!(error.contains("@Nested") && error.contains("regions"), "{error}");
    }
}

fn random_expression(seed: &mut u64, depth: u32) -> String {
    *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    let choice = (*seed >> 33) as usize;
    if depth == 0 || choice.is_multiple_of(5) {
        return ["x", "x", "y", "0", "1", "2", "7", "4611686018427387904"][choice / 5 % 8].to_owned();
    }
    let (left, right) = (random_expression(seed, depth - 1), random_expression(seed, depth - 1));
    format!("({left} {} {right})", ["+", "-", "*"][choice / 5 % 3])
}

#[test]
fn optimising_keeps_the_value() {
    let mut seed = 1;
    for _ in 0..500 {
        let text = random_expression(&mut seed, 5);
        let variable = |letter| if letter == 'x' { seed as i64 } else { -3 };
        assert_eq!(
            optimised(&text).evaluate(variable),
            Some(parse(&text).unwrap().evaluate(variable).unwrap()),
            "{text}"
        );
    }
}

#[test]
fn the_command_prints_what_the_readme_says() {
    let expression = "(x + 0) * (3 + 5)";
    let output = Command::new(env!("CARGO_BIN_EXE_tiny")).arg(expression).output().unwrap();
    let example = format!("'{expression}'` prints:\n\n```text\n{}```", String::from_utf8(output.stdout).unwrap());
    assert!(include_str!("../README.md").contains(&example), "{example}");
}

#[test]
fn bad_input_is_an_error_with_its_column() {
    for (text, message) in [
        ("x + ", "column 5: expected a 64-bit number, a letter or `(`"),
        ("(x", "column 3: expected `)`"),
        ("x y", "column 3: expected an operator"),
        (&"(".repeat(100_000), "column 202: the parentheses are nested too deeply"),
    ] {
        assert_eq!(parse(text).err().as_deref(), Some(message));
    }
}

/// The guide's examples that need a `build.rs` or this IR cannot be doctests, so they are compiled here.
#[test]
fn the_guide_quotes_this_crate() {
    let guide = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/embedding.md")).unwrap();
    let sources = [include_str!("../build.rs"), include_str!("../src/optimise.rs"), include_str!("all.rs")].concat();
    let quotes: Vec<&str> = guide.split("```").filter_map(|block| block.strip_prefix("rust,ignore\n")).collect();
    assert!(!quotes.is_empty());
    for quote in quotes {
        assert!(sources.contains(quote), "docs/embedding.md has code that this crate does not:\n{quote}");
    }
}
