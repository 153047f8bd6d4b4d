//! Runs `pdlvm apply patterns.mlir input.mlir` in each folder of `tests/cases/*/`. To add a case, add a folder:
//!
//! | File | Holds |
//! | --- | --- |
//! | `patterns.mlir`, `input.mlir` | The arguments; without `input.mlir`, the one-file form is used |
//! | `flags` | Further arguments, if any |
//! | `expected.mlir` | The result, in any spelling; without it, the run must fail and print no result |
//! | `expected.stderr` | The messages, if any, and the exit code. `PDLVM_BLESS=1 cargo test` writes it |

use std::fs;
use std::path::Path;

use crate::sandbox::{Sandbox, entries, example, project};
use crate::snapshots::{equal, equal_to_file};

fn check_group(group: &str, program: &str) {
    let cases = entries(&project("tests/cases").join(group));
    assert!(!cases.is_empty());
    let fault = |case: &Path| check(case, program).err().map(|fault| format!("{}: {fault}", case.display()));
    let faults: Vec<String> = cases.iter().filter_map(|case| fault(case)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn check(case: &Path, program: &str) -> snapbox::assert::Result<()> {
    let sandbox = Sandbox::new();
    sandbox.copy(case, ".");
    let read = |name| fs::read_to_string(case.join(name));
    let flags = read("flags").unwrap_or_default();
    let input = if case.join("input.mlir").exists() { "input.mlir" } else { "" };
    let apply = |patterns| format!("{program} apply {patterns} {input} --generic {}", flags.trim());

    let ran = sandbox.run(&apply("patterns.mlir"));
    let said = match ran.code {
        Some(0) => ran.stderr,
        code => format!("{}\nexit code {}\n", ran.stderr, code.ok_or("a signal ended it")?),
    };
    if !said.is_empty() || read("expected.stderr").is_ok() {
        equal_to_file(&said, &case.join("expected.stderr"))?;
    }

    if read("expected.mlir").is_err() {
        return if ran.code == Some(0) { Err("it should fail".into()) } else { equal("the result", &ran.stdout, "") };
    }
    let locations = if flags.contains("--locations") { "--locations" } else { "" };
    let expected = sandbox.output(&format!("{program} print expected.mlir --generic {locations}"));
    equal("the result", &ran.stdout, &expected)?;
    if input.is_empty() {
        return Ok(());
    }
    let ran =
        sandbox.run(&format!("{program} compile patterns.mlir --strip -o stored.pdlbc && {}", apply("stored.pdlbc")));
    equal("the result from bytecode", &ran.stdout, &expected)
}

#[test]
fn patterns_give_their_results() {
    check_group("results", "pdlvm");
}

#[test]
fn ops_are_visited_in_mlirs_order() {
    check_group("order", "pdlvm");
}

#[test]
fn mistakes_are_refused_with_their_places() {
    check_group("refusals", "pdlvm");
}

#[test]
fn a_tool_of_ones_own_links_its_natives() {
    check_group("test-host", &format!("'{}'", example("test_host").display()));
}

#[test]
fn standard_natives_need_no_host_code() {
    check_group("natives", "pdlvm");
}

#[test]
fn conversions_join_types_with_casts() {
    check_group("convert", "pdlvm");
}

#[test]
fn equal_ops_are_merged() {
    check_group("cse", "pdlvm");
}

#[test]
fn shipped_sets_give_their_results() {
    check_group("shipped", "pdlvm");
}
