//! No folders of the source import each other in a circle.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::sandbox::{entries, project};

fn folders(parent: &Path) -> Vec<PathBuf> {
    entries(parent).into_iter().filter(|entry| entry.is_dir()).collect()
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

/// Whether any code at `path` starts a path with `absolute`, or with `relative` as seen from a module at `path`.
fn names(path: &Path, absolute: &str, relative: &str) -> bool {
    if path.is_dir() {
        let deeper = format!("super::{relative}");
        return entries(path)
            .iter()
            .any(|it| names(it, absolute, if name(it) == "mod.rs" { relative } else { &deeper }));
    }
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c)))
        .any(|word| word.starts_with(absolute) || word.starts_with(relative))
}

/// Checks the folders in `parent`, which is the module `module`, and returns how many imports it found among them.
fn check(parent: &Path, module: &str) -> usize {
    let mut left = folders(parent);
    let mut imports = BTreeSet::new();
    for (from, to) in left.iter().flat_map(|from| left.iter().map(move |to| (from, to))) {
        if from != to && names(from, &format!("{module}::{}::", name(to)), &format!("super::{}::", name(to))) {
            imports.insert((from.clone(), to.clone()));
        }
    }
    let inner: usize = left.iter().map(|folder| check(folder, &format!("{module}::{}", name(folder)))).sum();
    let is_lowest =
        |from: &PathBuf, left: &[PathBuf]| !left.iter().any(|to| imports.contains(&(from.clone(), to.clone())));
    while let Some(lowest) = left.iter().position(|folder| is_lowest(folder, &left)) {
        left.remove(lowest);
    }
    assert!(left.is_empty(), "there is a circle among {left:?}");
    imports.len() + inner
}

#[test]
fn folders_form_layers() {
    let mut packages = Vec::from([".", "ir-core", "pdl-vm", "pdl-compiler", "benches"].map(project));
    packages.extend(["crates", "hosts"].iter().flat_map(|parent| folders(&project(parent))));
    let sources = packages.iter().map(|package| package.join("src")).filter(|source| source.is_dir());
    assert!(sources.map(|source| check(&source, "crate")).sum::<usize>() > 20);
}
