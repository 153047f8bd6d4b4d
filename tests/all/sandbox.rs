//! A scratch folder in which tests run shell commands, with `pdlvm` on the PATH.
#![allow(dead_code, reason = "both test programs include this file, and each uses a part")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

pub(crate) const PDLVM: &str = env!("CARGO_BIN_EXE_pdlvm");

/// A path from the project's root.
pub(crate) fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What is in a folder, sorted.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The program built from `examples/NAME.rs`. `cargo test` builds it, unless one test program is picked.
pub(crate) fn example(name: &str) -> PathBuf {
    static BUILDING: Mutex<()> = Mutex::new(());
    let _alone = BUILDING.lock();
    let profile = Path::new(PDLVM).parent().unwrap();
    let program = profile.join("examples").join(name).with_extension(std::env::consts::EXE_EXTENSION);
    if !program.exists() {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(project("")).args(["build", "--quiet", "--example", name, "--profile"]);
        cargo.arg(profile.file_name().filter(|&name| name != "debug").unwrap_or("dev".as_ref()));
        assert!(cargo.status().unwrap().success(), "cannot build the example {name}");
    }
    program
}

pub(crate) struct Sandbox(tempfile::TempDir);

/// What a command did.
#[derive(Debug)]
pub(crate) struct Ran {
    /// `None` if a signal ended it.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    /// An empty folder.
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Copies what is in `folder` to the folder `name`.
    pub(crate) fn copy(&self, folder: &Path, name: &str) {
        for path in entries(folder) {
            let copy = format!("{name}/{}", path.file_name().unwrap().display());
            if path.is_file() {
                self.write(&copy, fs::read(path).unwrap());
            } else if !path.ends_with("target") {
                self.copy(&path, &copy);
            }
        }
    }

    /// Runs `script` with `sh`.
    pub(crate) fn run(&self, script: &str) -> Ran {
        let usual = std::env::var_os("PATH").unwrap_or_default();
        let folders = [Path::new(PDLVM).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&usual));
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).current_dir(self.0.path()).env("PATH", std::env::join_paths(folders).unwrap());
        for variable in ["RUST_BACKTRACE", "NO_COLOR", "CLICOLOR_FORCE"] {
            shell.env_remove(variable);
        }
        let output = shell.stdin(Stdio::null()).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// The standard output of a `script` that must succeed and say nothing else.
    #[track_caller]
    pub(crate) fn output(&self, script: &str) -> String {
        let ran = self.run(script);
        assert!(ran.code == Some(0) && ran.stderr.is_empty(), "`{script}` gave {:?}:\n{}", ran.code, ran.stderr);
        ran.stdout
    }

    /// The standard error of a `script` that must exit with `code`, print no result and say all of `words`.
    #[track_caller]
    pub(crate) fn refusal(&self, script: &str, code: i32, words: &[&str]) -> String {
        let ran = self.run(script);
        assert_eq!((ran.code, &*ran.stdout), (Some(code), ""), "`{script}` said:\n{}", ran.stderr);
        for word in words {
            assert!(ran.stderr.contains(word), "`{script}` does not say `{word}`:\n{}", ran.stderr);
        }
        ran.stderr
    }
}
