//! What `build.rs` calls. `hosts/tiny` and `.ci/packages` run it under cargo.

use std::fs;
use std::path::{Path, PathBuf};

use pdl_vm::Program;
use pdlvm_compiler::Build;

use crate::fixture::{pattern, renaming};

/// A fresh folder with these files, and a build that writes into it.
fn project(name: &str, files: &[(&str, &str)]) -> (PathBuf, Build) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("build_script").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    let build = Build::new().out_dir(folder.join("out"));
    (folder, build)
}

#[test]
fn files_are_merged_in_order_and_can_be_stripped() {
    let (folder, build) = project("merged", &[("a.mlir", &renaming("a", 1)), ("b.mlir", &renaming("b", 1))]);
    let build = build.files(["b.mlir", "a.mlir"].map(|name| folder.join(name)));
    for strip in [false, true] {
        let written = build.clone().strip(strip).compile("both.pdlbc");
        assert_eq!(written, folder.join("out/both.pdlbc"));
        let program = Program::from_vec(fs::read(written).unwrap()).unwrap();
        let labels: Vec<_> = program.patterns().map(|label| (label.to_string(), label.place.is_none())).collect();
        assert_eq!(labels, [("@b".to_owned(), strip), ("@a".to_owned(), strip)]);
    }
}

#[test]
fn every_bad_file_is_reported_and_nothing_is_written() {
    let (folder, build) = project("bad", &[("good.mlir", &renaming("a", 1)), ("bad.mlir", "\npdl.pattern {")]);
    let build = build.files(["bad.mlir", "good.mlir", "absent.mlir"].map(|name| folder.join(name)));
    let error = build.try_compile("x.pdlbc").unwrap_err();
    let [bad, absent] = error.diagnostics() else { panic!("{error}") };
    assert!(bad.render(false).contains("bad.mlir:2:") && bad.render(false).contains("2 | pdl.pattern {"), "{bad}");
    assert!(absent.message().starts_with("cannot read") && absent.message().contains("absent.mlir"), "{absent}");
    assert!(!folder.join("out").exists());
    assert!(Build::new().out_dir(folder).try_compile("x.pdlbc").unwrap_err().to_string().contains("no pattern files"));
}

#[test]
fn dialect_files_are_used_and_checked() {
    let dialect = "pdlvm-dialect 1\n\nop t.typed\n  result output: any\n";
    let patterns = pattern("p", 1, "", "%new = operation \"t.typed\"");
    let (folder, build) = project("dialect", &[("p.mlir", &patterns), ("t.dialect", dialect), ("bad.dialect", "what")]);
    let build = build.file(folder.join("p.mlir"));
    build.try_compile("x.pdlbc").unwrap();
    let error = |name: &str| build.clone().dialect(folder.join(name)).try_compile("x.pdlbc").unwrap_err().to_string();
    assert!(error("t.dialect").contains("`t.typed`"), "{}", error("t.dialect"));
    assert!(error("bad.dialect").contains("bad.dialect:1:"), "{}", error("bad.dialect"));
}
