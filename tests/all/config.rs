//! `pdlvm.toml`: where it is found, what it says, and when it is not used.

use std::os::unix::fs::{MetadataExt, chown};

use crate::own_dialect::{INPUT, PATTERNS, RESULT, TOY};
use crate::sandbox::Sandbox;

const CONFIG: &str = "include = [\"lib\"]\ndialects = [\n  \"ops/toy.dialect\", # by hand\n]\n";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p/pdlvm.toml", CONFIG).write("p/ops/toy.dialect", TOY).write("p/lib/rules.pdll", PATTERNS);
    sandbox.write("p/src/main.pdll", "#include \"rules.pdll\"").write("p/a/b/in.mlir", INPUT);
    sandbox
}

#[test]
fn it_is_found_above_the_input_then_the_patterns_then_the_working_folder() {
    let sandbox = project();
    for script in [
        "pdlvm apply p/src/main.pdll p/a/b/in.mlir",
        "cd p/a/b && pdlvm apply ../../src/main.pdll in.mlir",
        "pdlvm apply p/src/main.pdll - < p/a/b/in.mlir",
        "pdlvm apply p/src/main.pdll /dev/stdin < p/a/b/in.mlir",
        "cp p/a/b/in.mlir . && pdlvm --config p/pdlvm.toml apply p/src/main.pdll in.mlir",
    ] {
        assert_eq!(sandbox.output(script), RESULT, "{script}");
    }
    assert!(sandbox.output("cd p/a && pdlvm print - < b/in.mlir").contains("toy.twice %arg0"));
    sandbox.refusal("cd p && pdlvm print ../in.mlir", 1, &["toy.twice"]);
    sandbox.refusal("pdlvm print p/a/b/in.mlir --no-config", 1, &["toy.twice"]);
    sandbox.refusal("touch p/a/pdlvm.toml && pdlvm print p/a/b/in.mlir", 1, &["toy.twice"]);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let sandbox = project();
    sandbox.write("p/pdlvm.toml", format!("\u{feff}{}", CONFIG.replace('\n', "\r\n")));
    assert_eq!(sandbox.output("pdlvm apply p/src/main.pdll p/a/b/in.mlir"), RESULT);
}

#[test]
fn flags_win() {
    let sandbox = project();
    sandbox
        .write("mine/rules.pdll", "Pattern => erase op<toy.none>;")
        .write("alive.dialect", TOY.replace("pure", "write"));
    let result = sandbox.output("pdlvm apply p/src/main.pdll p/a/b/in.mlir -I mine --dialect alive.dialect");
    assert_eq!(result.matches("toy.twice").count(), 2, "{result}");
    sandbox.write("p/pdlvm.toml", "via = \"bin/opt --first 'and second'\"");
    sandbox.write("p/bin/opt", "#!/bin/sh\necho \"got $1+$2\" >&2; exit 1");
    sandbox.refusal("chmod +x p/bin/opt && pdlvm print p/a/b/in.mlir", 1, &["`p/bin/opt`", "got --first+and second"]);
    sandbox.refusal("pdlvm print p/a/b/in.mlir --via ./gone", 1, &["cannot find the program `./gone`"]);
}

#[test]
fn a_mistake_is_shown_in_its_place() {
    let sandbox = project();
    for (text, words) in [
        ("\ndialect = []", ["no setting `dialect`", "pdlvm.toml:2:1"]),
        ("[tool]", ["no setting `tool`", "pdlvm.toml:1:2"]),
        ("include = \"lib\"", ["expected a list", "pdlvm.toml:1:11"]),
        ("include = [\"lib\", 3]", ["expected a path", "pdlvm.toml:1:19"]),
        ("include = [\"gone\"]", ["no folder `p/gone`", "pdlvm.toml:1:12"]),
        ("dialects = [\"gone.td\"]", ["no file `p/gone.td`", "pdlvm.toml:1:13"]),
        ("via = \"'open\"", ["expected a command", "pdlvm.toml:1:7"]),
        ("via = \"a\"\nvia = \"b\"", ["duplicate", "pdlvm.toml:2:1"]),
        ("via = ", ["error", "pdlvm.toml:1:"]),
    ] {
        sandbox.write("p/pdlvm.toml", text).refusal("pdlvm print p/a/b/in.mlir", 1, &words);
    }
}

#[test]
fn it_counts_as_a_file_that_was_read() {
    let sandbox = project();
    sandbox.output("cd p/src && pdlvm compile main.pdll -o main.pdlbc --depfile main.d");
    let rule = "main.pdlbc: ../lib/rules.pdll ../ops/toy.dialect ../pdlvm.toml main.pdll\n";
    assert!(sandbox.read("p/src/main.d").starts_with(rule), "{}", sandbox.read("p/src/main.d"));
    sandbox.refusal("pdlvm print p/a/b/in.mlir -o p/pdlvm.toml", 2, &["overwrite the settings in `p/pdlvm.toml`"]);
}

#[test]
fn the_inputs_of_a_run_share_one() {
    let sandbox = project();
    sandbox.write("p/near.mlir", INPUT).write("far.mlir", INPUT);
    let apply = "pdlvm apply p/src/main.pdll --out-dir out p/a/b/in.mlir";
    let words = ["`p/a/b/in.mlir` is under `p/pdlvm.toml`, but `far.mlir` is under no", "--config"];
    sandbox.refusal(&format!("{apply} far.mlir"), 2, &words);
    sandbox.output(&format!("{apply} p/near.mlir && {apply} far.mlir --config p/pdlvm.toml"));
    assert_eq!([sandbox.read("out/near.mlir"), sandbox.read("out/far.mlir")], [RESULT; 2]);
}

/// Only root can give a file away. Anyone else checks that a link to a file of root's is trusted.
#[test]
fn another_users_file_is_used_only_if_it_is_named() {
    for theirs in ["p/pdlvm.toml", "p"] {
        let sandbox = project();
        if sandbox.path("p").metadata().unwrap().uid() != 0 {
            sandbox.refusal("ln -sf /etc/passwd p/pdlvm.toml && pdlvm print p/a/b/in.mlir", 1, &["pdlvm.toml:"]);
            return;
        }
        chown(sandbox.path(theirs), Some(12345), None).unwrap();
        sandbox.refusal("pdlvm print p/a/b/in.mlir", 1, &["belongs to another user", "--config p/pdlvm.toml"]);
        assert_eq!(sandbox.output("pdlvm apply p/src/main.pdll p/a/b/in.mlir --config p/pdlvm.toml"), RESULT);
    }
}
