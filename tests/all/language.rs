//! The examples in `tests/language`, which go through what PDLL means form by form, and the limits of its front end.
//!
//! An example has these parts. `PDLVM_BLESS=1 cargo test` writes the last.
//!
//! ```text
//! === What it shows
//! The patterns
//! --- on
//! The body of a function whose arguments are in `FUNCTION`. It is left out where the patterns are refused.
//! --- gives
//! The warnings, and then the errors or the body after the greedy driver.
//! ```
//!
//! Where PDL can say the patterns, their export must give the same body.

use std::fmt::Write;

use pdlvm::compiler::{Compiler, Source, compile};
use pdlvm::{Error, Patterns};

use crate::sandbox::{Sandbox, entries, project};
use crate::snapshots::equal_to_file;

const FUNCTION: &str = "func.func @f(%arg0: i32, %arg1: i32, %arg2: i32, %arg3: i1, %arg4: f32) {";

fn applied(bytecode: &[u8], body: &str) -> Result<String, Error> {
    let mut module = pdlvm::parse("input.mlir", &format!("{FUNCTION}\n{body}return\n}}"))?;
    Patterns::load(bytecode)?.apply(&mut module)?;
    let text = module.to_text(&Default::default());
    let lines = text.lines().skip(2).filter(|line| line.starts_with("    ") || line.starts_with("  ^"));
    Ok(lines
        .filter(|&line| line != "    return")
        .map(|line| line.strip_prefix("    ").unwrap_or(line.trim()).to_owned() + "\n")
        .collect())
}

/// `body` is `export` for an example that shows the export itself.
fn outcome(patterns: &str, body: &str) -> String {
    let mut compiler = Compiler::new();
    let compiled = compiler.add_source(&Source::new("p.pdll", patterns)).and_then(|()| compiler.finish());
    let warnings: String = compiler.take_warnings().iter().map(|warning| format!("{warning}\n")).collect();
    let result = compiled.map_err(Error::from).and_then(|bytecode| match (body, compiler.to_pdl()) {
        ("export\n", export) => Ok(export?),
        (_, export) => applied(&bytecode, body).inspect(|result| {
            let again = export.map(|export| applied(&compile("export.mlir", &export).unwrap(), body).unwrap());
            assert!(
                again.as_ref().is_err() || again.as_ref().is_ok_and(|again| again == result),
                "{patterns}gives\n{result}but its export\n{again:?}"
            );
        }),
    });
    warnings + &result.unwrap_or_else(|error| format!("{error}\n"))
}

#[test]
fn examples_give_their_results() {
    let mut faults = Vec::new();
    for path in entries(&project("tests/language")) {
        let mut actual = String::new();
        for example in format!("\n{}", std::fs::read_to_string(&path).unwrap()).split("\n=== ").skip(1) {
            let given = example.split("--- gives").next().unwrap().trim_end().to_owned() + "\n";
            let (patterns, body) = given.split_once("--- on\n").unwrap_or((&given, ""));
            writeln!(actual, "=== {given}--- gives\n{}", outcome(patterns.split_once('\n').unwrap().1, body)).unwrap();
        }
        assert!(!actual.is_empty());
        faults.extend(equal_to_file(&format!("{}\n", actual.trim_end()), &path).err().map(|fault| fault.to_string()));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn eight_eithers_take_less_than_two_kilobytes() {
    let tree = (0..8).fold("x: Value".to_owned(), |below, _| format!("op<arith.addi>(either({below}, _: Value))"));
    let bytecode = compile("p.pdll", &format!("Pattern Deep => replace {tree} with x;")).unwrap();
    assert!(bytecode.len() < 2000, "it takes {} bytes", bytecode.len());
    let swapped = (1..=8).map(|n| format!("%{n} = arith.addi %arg{}, %{} : i32\n", 1 + n % 2, n - 1));
    let body = format!("%0 = \"t.x\"() : () -> i32\n{}\"t.use\"(%8) : (i32) -> ()\n", String::from_iter(swapped));
    assert!(!applied(&bytecode, &body).unwrap().contains("addi"));
}

#[test]
fn a_file_means_the_same_however_it_is_saved() {
    let text = "// A comment.\nPattern P {\n\tlet root = op<t.a> {k = 1};\n\terase root;\n}\n";
    let body = "\"t.a\"() {k = 1} : () -> ()\n\"t.a\"() : () -> ()\n";
    for saved in
        [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', "\r"), text.trim().to_owned()]
    {
        assert_eq!(outcome(&saved, body), "\"t.a\"() : () -> ()\n");
    }
}

/// Compiles and exports on a thread with the stack that Rust gives one by default, and returns the errors.
fn errors_on_a_small_stack(text: String) -> Option<String> {
    let work = move || {
        let mut compiler = Compiler::new();
        let bytecode = compiler.add_source(&Source::new("p.pdll", text)).and_then(|()| compiler.finish());
        _ = compiler.to_pdl();
        let messages = |error: pdlvm::compiler::CompileError| {
            error.diagnostics().iter().map(|it| format!("{}\n", it.message())).collect()
        };
        bytecode.map(|bytecode| _ = Patterns::load(&bytecode).unwrap()).err().map(messages)
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

fn in_pattern(statements: &str) -> String {
    format!("Pattern {{ let root = op<t.a>(x: Value) {{k = k: Attr}}; {statements} erase root; }}")
}

#[test]
fn nesting_of_every_sort_works_or_meets_its_limit() {
    let nest = |open: &str, inner: &str, close: &str, depth: usize| open.repeat(depth) + inner + &close.repeat(depth);
    let chain = |first: &str, next: &str, depth: usize| {
        let calls =
            (1..=depth).map(|n| format!("Constraint C{n}(k: Attr) {}\n", next.replace('#', &format!("C{}", n - 1))));
        format!("Constraint C0(k: Attr) {first}\n{}{}", String::from_iter(calls), in_pattern(&format!("C{depth}(k);")))
    };
    let sorts: [&dyn Fn(usize) -> String; 14] = [
        &|depth| in_pattern(&(nest("(", "k > 0", ")", depth) + ";")),
        &|depth| in_pattern(&nest("!", "is_zero(k);", "", depth)),
        &|depth| in_pattern(&nest("-", "k;", "", depth)),
        &|depth| in_pattern(&nest("k + ", "k;", "", depth)),
        &|depth| in_pattern(&nest("k > 0 || ", "k > 0;", "", depth)),
        &|depth| in_pattern(&(nest("int_abs(", "k", ")", depth) + ";")),
        &|depth| in_pattern(&format!("k == {};", nest("[", "k", "]", depth))),
        &|depth| in_pattern(&format!("let o = {}; o != root;", nest("op<t.b>(either(x, ", "x", "))", depth))),
        &|depth| in_pattern(&nest("op<t.b> { ^: { ", "root;", " } };", depth)),
        &|depth| in_pattern(&nest("Constraint() { ", "k > 0;", " }();", depth)),
        &|depth| {
            String::from_iter((0..depth).map(|n| format!("for X{n} in [1] {{"))) + &in_pattern("") + &"}".repeat(depth)
        },
        &|depth| chain("=> k > 0;", "{ !#(k); }", depth.min(500)),
        &|depth| {
            chain("-> Op => op<t.b> {k = k};", "-> Op => op<t.b> -> () { ^: { #(k); } };", depth.min(500))
                .replace("(k); erase root", "(k); erase op<t.c>")
        },
        &|depth| {
            in_pattern(
                &((0..depth.min(99))
                    .fold("k".to_owned(), |inner, n| format!("({inner}{})", "+k".repeat(n.min(98 - n / 50))))
                    + ";"),
            )
        },
    ];
    for (sort, text) in sorts.iter().enumerate() {
        for depth in [8, 24, 31, 47, 95, 5000] {
            let errors = errors_on_a_small_stack(text(depth))
                .filter(|errors| !errors.contains("not connected") || errors.contains("deep"));
            let is_expected =
                errors.as_ref().map_or(depth < 5000, |errors| depth > 8 && errors.contains("nested more than"));
            assert!(is_expected, "sort {sort} at depth {depth} gives {errors:?}");
        }
    }
}

#[test]
fn each_limit_on_size_is_named() {
    let list = |count: usize| format!("[{}]", vec!["1 : i8"; count].join(", "));
    let doubling = (1..40).map(|n| format!("Constraint C{n}() {{ C{0}(); C{0}(); }}\n", n - 1));
    let squaring = (1..40).map(|n| format!("let a{n} = [a{0}, a{0}];", n - 1));
    for (text, words) in [
        (
            format!("for A in {0} {{ for B in {0} {{ Pattern => erase op<t.a>; }} }}", list(101)),
            "more than 10000 copies",
        ),
        (format!("Constraint C0() {{}}\n{}", String::from_iter(doubling)), "limit of 2000000 expressions"),
        (in_pattern(&format!("k == {};", list(4096))), "at most 4096 items"),
        (in_pattern(&format!("let a0 = [k]; {}", String::from_iter(squaring))), "at most 4096 items"),
        (in_pattern(&format!("k == {};", "9".repeat(1001))), "at most 1000 digits"),
        (format!("Pattern => replace op<t.a> with op<t.b> -> () {};", "{}".repeat(256)), "at most 255 regions"),
    ] {
        let errors = errors_on_a_small_stack(text).unwrap();
        assert!(errors.contains(words) && errors.lines().count() == 1, "{errors}");
    }
}

#[test]
fn includes_may_form_a_cycle_but_not_go_on_for_ever() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pdll", "#include \"b.pdll\"\n#include \"a.pdll\"\nPattern A => erase op<t.a>;");
    sandbox.write("b.pdll", "#include \"./a.pdll\"\nPattern B => erase op<t.b>;");
    assert_eq!(sandbox.output("pdlvm compile a.pdll --emit pdl | grep -o '@.'"), "@B\n@A\n");
    for number in 0..40 {
        sandbox.write(&format!("{number}.pdll"), format!("#include \"{}.pdll\"\n", number + 1));
    }
    sandbox.refusal("pdlvm compile 0.pdll -o 0.pdlbc", 1, &["includes are nested more than 32 deep", "32.pdll:1:"]);
}
