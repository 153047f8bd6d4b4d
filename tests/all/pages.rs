//! Runs the examples in the README and in `docs/`, each page in a folder with a copy of `examples/` and `patterns/`.
//!
//! - A block opened with ```` ```LANGUAGE file=NAME ```` is written to that file.
//! - A block opened with ```` ```LANGUAGE quoted=PATH ```` must be a part of that file.
//! - In a ```` ```console ```` block, each `$ command` is run by `sh`. The lines after it must equal its standard output
//!   and then its standard error, where a line `...` stands for any lines and `…` for any text within a line.
//! - A ```` ```console mlir ```` block is the same, and needs MLIR or z3.
//! - A ```` ```console hosts ```` block needs what `.ci/hosts` installs: the MLIR host in `$PREFIX`, and the Python package.
//! - `cargo run [--release] [--example NAME] --` stands for the program that is already built.

use std::path::{Path, PathBuf};

use crate::sandbox::{Sandbox, entries, example, project};
use crate::snapshots::fits;

pub(crate) struct Page {
    /// From the project's root.
    pub(crate) name: String,
    pub(crate) blocks: Vec<Block>,
}

pub(crate) struct Block {
    /// The words after the opening fence.
    pub(crate) tags: Vec<String>,
    /// The line of the opening fence.
    pub(crate) line: usize,
    pub(crate) lines: Vec<String>,
}

impl Block {
    pub(crate) fn is(&self, tags: &[&str]) -> bool {
        self.tags == tags
    }
}

pub(crate) fn all() -> Vec<Page> {
    let docs = entries(&project("docs")).into_iter().filter(|path| path.extension().is_some_and(|it| it == "md"));
    let paths: Vec<PathBuf> = [project("README.md")].into_iter().chain(docs).collect();
    paths.iter().map(|path| Page::read(path)).collect()
}

/// Runs the pages that have a console block with the tag `need`, or all if there is no need, and fails with every difference.
pub(crate) fn check(need: Option<&str>) {
    let is_wanted = |page: &Page| need.is_none_or(|need| page.blocks.iter().any(|block| block.is(&["console", need])));
    let faults: Vec<String> = std::thread::scope(|scope| {
        let runs: Vec<_> =
            all().into_iter().filter(is_wanted).map(|page| scope.spawn(move || page.run(need))).collect();
        assert!(!runs.is_empty(), "there is no such page");
        runs.into_iter().flat_map(|run| run.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

impl Page {
    fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap();
        let (mut lines, mut blocks) = (text.lines().zip(1..), Vec::new());
        while let Some((opening, line)) = lines.next() {
            let indent = opening.len() - opening.trim_start().len();
            let tags = opening[indent..].trim_start_matches('`');
            let fence = &opening[indent..opening.len() - tags.len()];
            if fence.len() >= 3 && !tags.contains('`') {
                let body = lines.by_ref().map(|(text, _)| text).take_while(|text| text.trim() != fence);
                blocks.push(Block {
                    tags: tags.split([' ', ',']).filter(|tag| !tag.is_empty()).map(str::to_owned).collect(),
                    line,
                    lines: body.map(|text| text.get(indent..).unwrap_or_default().to_owned()).collect(),
                });
            }
        }
        Self { name: path.strip_prefix(project("")).unwrap().display().to_string(), blocks }
    }

    fn run(&self, need: Option<&str>) -> Vec<String> {
        let (sandbox, mut faults) = (Sandbox::new(), Vec::new());
        for folder in ["examples", "patterns"].into_iter().filter(|folder| project(folder).exists()) {
            sandbox.copy(&project(folder), folder);
        }
        for block in &self.blocks {
            if let Some(name) = block.tags.iter().find_map(|tag| tag.strip_prefix("file=")) {
                sandbox.write(name, block.lines.join("\n") + "\n");
            } else if let Some(name) = block.tags.iter().find_map(|tag| tag.strip_prefix("quoted=")) {
                if !std::fs::read_to_string(project(name)).unwrap().contains(&block.lines.join("\n")) {
                    faults.push(format!("{}:{}: this is not in {name}", self.name, block.line));
                }
            } else if block.is(&["console"]) || need.is_some_and(|need| block.is(&["console", need])) {
                let differences =
                    block.lines.chunk_by(|_, next| !next.starts_with("$ ")).filter_map(|it| differ(&sandbox, it));
                faults.extend(differences.map(|difference| format!("{}:{}: {difference}", self.name, block.line)));
            }
        }
        faults
    }
}

/// Runs the command that `lines` start with, and says how what it prints differs from the rest.
fn differ(sandbox: &Sandbox, lines: &[String]) -> Option<String> {
    let (command, wanted) = lines.split_at(1 + lines.iter().take_while(|line| line.ends_with('\\')).count());
    let command = command.join("\n");
    let Some(command) = command.strip_prefix("$ ") else { return Some("the block must start with `$ `".into()) };
    let ran = sandbox.run(&without_cargo(command));
    let (printed, wanted) = (trimmed(&(ran.stdout + &ran.stderr)), trimmed(&wanted.join("\n")));
    fits(command, &printed, &wanted).err().map(|difference| difference.to_string())
}

fn without_cargo(command: &str) -> String {
    let Some((options, rest)) = command.strip_prefix("cargo run").and_then(|rest| rest.split_once(" -- ")) else {
        return command.to_owned();
    };
    match options.split_whitespace().skip_while(|&word| word != "--example").nth(1) {
        Some(name) => format!("'{}' {rest}", example(name).display()),
        None => format!("pdlvm {rest}"),
    }
}

/// Without the white space that a reader cannot see.
fn trimmed(text: &str) -> String {
    text.trim_end()
        .lines()
        .flat_map(|line| [if line.trim() == "..." { "..." } else { line.trim_end() }, "\n"])
        .collect()
}
