//! The README and the manual say what the product does. See [`pages`] for how examples are written.

use crate::pages;
use crate::sandbox::{entries, project};

#[test]
fn commands_print_what_the_manual_shows() {
    pages::check(None);
}

#[test]
#[ignore = "needs what .ci/hosts installs"]
fn commands_of_the_hosts_print_what_the_manual_shows() {
    pages::check(Some("hosts"));
}

/// Whether `lines` stand together in one of the examples that `.ci/hosts` builds, whatever their indentation.
fn is_in_an_example(lines: &[String]) -> bool {
    let files = ["c", "mlir-opt", "python"].iter().flat_map(|folder| entries(&project("examples").join(folder)));
    files.filter(|file| file.is_file()).any(|file| {
        let text = std::fs::read_to_string(file).unwrap();
        let source = Vec::from_iter(text.lines().map(str::trim));
        source.windows(lines.len()).any(|part| part.iter().copied().eq(lines.iter().map(|line| line.trim())))
    })
}

#[test]
fn no_example_escapes_the_tests() {
    let doctests = std::fs::read_to_string(project("src/manual.rs")).unwrap();
    for page in pages::all() {
        for block in &page.blocks {
            let place = format!("{}:{}", page.name, block.line);
            match block.tags.first().map(String::as_str) {
                None => panic!("{place}: give the block a language"),
                Some("console") => {
                    let is_known = ["mlir", "hosts"].iter().any(|need| block.is(&["console", need]));
                    assert!(block.is(&["console"]) || is_known, "{place}: unknown tag")
                }
                Some("c" | "cpp" | "cmake" | "python") if block.tags.len() == 1 => {
                    assert!(is_in_an_example(&block.lines), "{place}: quote this block from examples/")
                }
                Some("rust") => {
                    assert!(doctests.contains(&page.name), "{place}: list the page in src/manual.rs");
                    // The tests of hosts/tiny hold these equal to its source.
                    let is_quoted = page.name == "docs/embedding.md" && block.is(&["rust", "ignore"]);
                    let is_compiled = block.is(&["rust"]) || block.is(&["rust", "no_run"]);
                    assert!(is_compiled || is_quoted, "{place}: nothing compiles this block");
                }
                Some(_) => {}
            }
        }
    }
}

#[test]
fn links_lead_to_files() {
    for page in pages::all() {
        let path = project(&page.name);
        let text = std::fs::read_to_string(&path).unwrap();
        let prose = text.split("```").step_by(2).flat_map(|prose| prose.split('`').step_by(2));
        let targets =
            prose.flat_map(|prose| prose.split("](").skip(1)).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(path.with_file_name(target).exists(), "{}: there is no `{target}`", page.name);
        }
    }
}

#[test]
fn wildcards_stand_for_any_run_and_nothing_else_does() {
    let fits = |wanted: &str, got: &str| {
        let [in_line, of_lines] = [("…", ""), ("...", "\n")].map(|(wildcard, end)| {
            let spell = |text: &str| text.chars().map(|item| format!("{item}{end}")).collect::<String>() + "|\n";
            crate::snapshots::fits("the text", &spell(got), &spell(wanted).replace('*', wildcard)).is_ok()
        });
        assert_eq!(in_line, of_lines, "`{wanted}` on `{got}`");
        in_line
    };
    assert!(fits("a*c", "ac") && fits("a*c", "abbc") && fits("*", "") && fits("", ""));
    assert!(!fits("a*c", "acb") && !fits("a", "ab") && !fits("ab", "a") && !fits("", "a") && !fits("b*", "ab"));
}

#[test]
fn a_snapshot_has_no_wildcards() {
    let equal = |wanted| crate::snapshots::equal("the text", "a\\b\n", wanted).is_ok();
    assert!(equal("a\\b\n") && !equal("...\n") && !equal("a[..]\n") && !equal("a/b\n") && !equal("a\\b"));
}
