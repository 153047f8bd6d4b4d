//! No output replaces a file that the same run reads or writes, other than the input of `apply`.

use crate::cli::sample;
use crate::sandbox::{PDLVM, Sandbox};

/// Each command must be refused with its words, and leave every file as it was.
fn check_refusals(sandbox: &Sandbox, commands: &[(&str, &str)]) {
    let state = "find . | sort; find . -type f | sort | xargs cat";
    let before = sandbox.output(state);
    for (command, words) in commands {
        sandbox.refusal(&format!("pdlvm {command}"), 2, &[&format!("would overwrite {words}"), "name another"]);
        assert_eq!(sandbox.output(state), before, "{command}");
    }
}

#[test]
fn no_output_replaces_what_is_read() {
    let (sandbox, _) = sample();
    sandbox.write("toy.dialect", "pdlvm-dialect 1\nop toy.done\n").write("ops.json", "{}");
    sandbox.output("ln -s p.mlir link && cat p.mlir in.mlir > both && mkdir sub && cp in.mlir sub/toy.dialect");
    let (patterns, input) = ("the patterns in `p.mlir`", "the input `in.mlir`");
    check_refusals(
        &sandbox,
        &[
            ("compile p.mlir -o ./p.mlir", patterns),
            ("compile std:arith --with p.mlir -o link", patterns),
            ("apply p.mlir in.mlir -o sub/../p.mlir", patterns),
            ("apply in.mlir --with p.mlir -o p.mlir", patterns),
            ("apply - in.mlir -o p.mlir < p.mlir", patterns),
            ("apply both -o both", "the patterns in `both`"),
            ("apply p.mlir in.mlir --timings p.mlir", patterns),
            ("apply p.mlir in.mlir --timings in.mlir", input),
            ("check p.mlir --timings link", patterns),
            ("disasm p.mlir -o p.mlir", patterns),
            ("match p.mlir in.mlir -o in.mlir", input),
            ("match p.mlir in.mlir -o p.mlir", patterns),
            ("print in.mlir -o in.mlir", input),
            ("bench std:arith --baseline p.mlir --save-input p.mlir", patterns),
            ("print in.mlir --dialect toy.dialect -o toy.dialect", "the definitions in `toy.dialect`"),
            ("apply p.mlir sub/toy.dialect --dialect toy.dialect --out-dir .", "the definitions in `toy.dialect`"),
            ("dialect import ops.json -o ops.json", "the definitions in `ops.json`"),
        ],
    );
}

#[test]
fn no_output_replaces_another() {
    let (sandbox, _) = sample();
    sandbox.output("ln -s absent link && : > log");
    check_refusals(
        &sandbox,
        &[
            ("apply p.mlir in.mlir -o out --timings ./out", "the timings in `./out`"),
            ("apply p.mlir in.mlir -o absent --timings link", "the timings in `link`"),
            ("apply p.mlir in.mlir --out-dir new/folder --timings new/../new/folder/in.mlir", "the timings"),
            ("apply p.mlir in.mlir --timings log >> log", "the result in `log`"),
            ("bench p.mlir --save-input out --timings out", "the timings in `out`"),
        ],
    );
    assert!(sandbox.output("pdlvm print in.mlir --timings - > log && cat log").ends_with("}\n"));
    sandbox.output("pdlvm print in.mlir -o /dev/null --timings /dev/null");
}

#[test]
fn a_folder_of_results_may_replace_each_input_with_its_own_result_only() {
    let (sandbox, result) = sample();
    sandbox.output(
        "mkdir sub out far && cp in.mlir sub/p.mlir && ln -s ../p.mlir out/in.mlir && ln -s ../sub/p.mlir far/in.mlir",
    );
    let patterns = "the patterns in `p.mlir`";
    check_refusals(
        &sandbox,
        &[
            ("apply p.mlir in.mlir sub/p.mlir --out-dir .", patterns),
            ("apply p.mlir in.mlir p.mlir --out-dir sub/..", patterns),
            ("apply std:arith --with p.mlir in.mlir --out-dir out", patterns),
            ("apply std:arith in.mlir sub/p.mlir --out-dir far", "the input `sub/p.mlir`"),
        ],
    );
    assert_eq!(sandbox.output("pdlvm apply p.mlir in.mlir --out-dir . && cat in.mlir"), result);
}

#[test]
fn apply_may_replace_an_input_that_holds_no_patterns() {
    let (sandbox, result) = sample();
    for command in ["p.mlir copy -o ./copy", "copy --with p.mlir -o copy", "p.mlir - -o copy < copy"] {
        assert_eq!(sandbox.output(&format!("cp in.mlir copy && pdlvm apply {command} && cat copy")), result);
    }
}

#[test]
fn a_finding_does_not_replace_the_patterns() {
    let sandbox = Sandbox::new();
    sandbox.write("finding-1.mlir", crate::cli::renaming("a", "a", 1));
    check_refusals(&sandbox, &[("fuzz finding-1.mlir --out-dir . --max-rewrites 9", "the patterns")]);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "only root can give a file away; `.ci/run` runs it"]
fn a_file_keeps_its_owner_whoever_rewrites_it() {
    let (sandbox, result) = sample();
    sandbox.output(&format!("cp '{PDLVM}' tool && chmod 777 . && chmod 644 p.mlir"));
    let (longer, shorter) =
        ("cp in.mlir file; echo \"// $(seq -s ' ' 999)\" >> file", "tr -s ' ' < in.mlir | grep -v // > file");
    for user in ["", "setpriv --reuid 4000 --regid 4000 --clear-groups"] {
        for old in [longer, shorter] {
            sandbox.output(&format!(
                "rm -f file; {old}; chown 4001:4002 file; chmod 666 file; {user} ./tool apply p.mlir file -o file"
            ));
            assert_eq!(sandbox.output("stat -c '%u:%g %a' file; cat file"), format!("4001:4002 666\n{result}"));
        }
    }
}
