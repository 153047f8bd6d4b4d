//! `pdlvm fmt` on every PDLL file of the shared material.

use crate::sandbox::{Sandbox, project};

#[test]
fn formatting_keeps_comments_and_patterns_and_changes_nothing_a_second_time() {
    let (sandbox, shared) = (Sandbox::new(), project("../shared"));
    let listing = sandbox.output(&format!("find '{0}/corpus/' '{0}/cases/' -name '*.pdll'", shared.display()));
    let (mut formatted, mut compiled) = (0, 0);
    for path in listing.lines() {
        let whole = std::fs::read_to_string(path).unwrap();
        for before in whole.split("// -----\n") {
            let compile = |text: &str| {
                let folders = format!("-I \"$(dirname '{path}')\" -I $(llvm-config-22 --includedir)");
                let script = format!("pdlvm compile rules.pdll --strip {folders} -o rules.pdlbc && od rules.pdlbc");
                sandbox.write("rules.pdll", text).run(&script).stdout
            };
            let (bytecode, ran) = (compile(before), sandbox.run("pdlvm fmt rules.pdll"));
            let after = sandbox.read("rules.pdll");
            if ran.code != Some(0) {
                assert!(ran.code == Some(1) && after == before && bytecode.is_empty(), "{path}:\n{}", ran.stderr);
                continue;
            }
            let comments = |text: &str| {
                Vec::from_iter(text.lines().filter_map(|it| Some(it.split_once("//")?.1.trim_end().to_owned())))
            };
            assert_eq!(comments(&after), comments(before), "{path}");
            assert!(
                after.split_whitespace().flat_map(str::chars).eq(before.split_whitespace().flat_map(str::chars)),
                "{path}"
            );
            assert_eq!(sandbox.output("pdlvm fmt - < rules.pdll"), after, "{path}");
            assert!(compile(&after) == bytecode, "{path}:\n{after}");
            (formatted, compiled) = (formatted + 1, compiled + usize::from(!bytecode.is_empty()));
        }
    }
    println!("{} files: {formatted} parts were formatted, of which {compiled} compile", listing.lines().count());
    assert!(formatted > 100 && compiled > 50);
}
