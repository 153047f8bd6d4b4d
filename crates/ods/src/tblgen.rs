//! Runs `llvm-tblgen --dump-json`, for includes and for `pdlvm dialect import`. No shell sees the arguments.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use pdlvm_ir::{Diagnostic, Source};

const PROGRAM: &str = "llvm-tblgen";
/// Debian and Ubuntu put LLVM's version after each program's name.
const VERSION_SUFFIX: &str = "-22";

/// A `.td` file for TableGen.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// Its name and its text.
    pub source: &'a Source,
    /// Where it is.
    pub path: &'a Path,
    /// Whether TableGen can read it at `path`. If not, TableGen gets the text on its standard input.
    pub is_file: bool,
}

/// What TableGen made of a file.
#[derive(Debug)]
pub struct Dump {
    /// The records.
    pub json: Vec<u8>,
    /// The files that it included.
    pub includes: Vec<PathBuf>,
}

/// What went wrong in a system call, without its number.
pub(crate) fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split_once(" (os error").map_or(&*text, |parts| parts.0).to_owned()
}

/// `path`, spelled so that no program takes it for an option.
pub fn path_argument(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes().first() {
        Some(b'-' | b'@') => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}

/// Each file that a rule for make, as LLVM's tools write one with `-d`, lists after its target.
pub fn files_in_rule(depfile: &Path) -> Vec<PathBuf> {
    let rule = std::fs::read_to_string(depfile).unwrap_or_default();
    let (mut files, mut name) = (Vec::new(), String::new());
    // Spaces in a name are not quoted, so words are joined until they name a file.
    for word in rule.split_once(": ").map_or("", |rule| rule.1).trim_end().split_inclusive(' ') {
        name += word;
        if Path::new(name.trim_end()).is_file() {
            files.push(std::mem::take(&mut name).trim_end().into());
        }
    }
    files
}

/// The folders in which the includes of the file at `path` are sought, in order.
pub(crate) fn search_path<'a>(path: &'a Path, folders: &'a [PathBuf]) -> impl Iterator<Item = &'a Path> {
    folders.iter().map(PathBuf::as_path).chain(path.parent()).filter(|folder| !folder.as_os_str().is_empty())
}

/// Runs `program`, or by default `llvm-tblgen`, on `input`.
///
/// # Errors
/// If the program fails, with its own words; or if it is missing, with `how_to_get` as help.
pub fn dump_json(
    input: Input<'_>,
    folders: &[PathBuf],
    program: Option<&OsStr>,
    how_to_get: &str,
) -> Result<Dump, Diagnostic> {
    let no_scratch = |error| Diagnostic::error(format!("cannot make a temporary folder: {}", reason(&error)));
    let scratch = tempfile::tempdir().map_err(no_scratch)?;
    // TableGen says which files it included only if it also writes its output to a file.
    let [stdin, json, depfile] = ["input.td", "records.json", "records.d"].map(|name| scratch.path().join(name));
    std::fs::write(&stdin, if input.is_file { "" } else { input.source.text() }).map_err(no_scratch)?;
    let run = |program: &OsStr| {
        let mut command = Command::new(program);
        command.args(["--dump-json", "-o"]).arg(&json).arg("-d").arg(&depfile);
        command.args(search_path(input.path, folders).flat_map(|folder| ["-I".into(), path_argument(folder)]));
        command.args(input.is_file.then(|| path_argument(input.path))).stdin(File::open(&stdin)?).output()
    };

    let is_missing = |ran: &io::Result<Output>| ran.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound);
    let mut name = program.unwrap_or(PROGRAM.as_ref()).to_owned();
    let mut ran = run(&name);
    // The plain name often belongs to an older LLVM, which cannot read a newer MLIR's files.
    if is_missing(&ran) || program.is_none() && !ran.as_ref().is_ok_and(|output| output.status.success()) {
        let versioned = OsString::from_iter([&*name, VERSION_SUFFIX.as_ref()]);
        let second = run(&versioned);
        if !is_missing(&second) {
            (name, ran) = (versioned, second);
        }
    }
    let name = name.display();
    let output = ran.map_err(|error| match error.kind() {
        ErrorKind::NotFound => Diagnostic::error(format!("cannot find the program `{name}`")).with_help(how_to_get),
        _ => Diagnostic::error(format!("cannot run `{name}`: {}", reason(&error))),
    })?;
    if !output.status.success() {
        let error = Diagnostic::error(format!("`{name}` failed to read `{}` ({})", input.source.name(), output.status));
        return Err(with_own_words(error, &output, input));
    }
    Ok(Dump { json: std::fs::read(json).unwrap_or(output.stdout), includes: files_in_rule(&depfile) })
}

fn with_own_words(mut error: Diagnostic, output: &Output, input: Input<'_>) -> Diagnostic {
    let words = String::from_utf8_lossy(&output.stderr).replace("<stdin>:", &format!("{}:", input.source.name()));
    if !words.trim_end().is_empty() {
        error = error.with_note(words.trim_end());
    }
    if words.contains("not find include file 'mlir/") {
        error = error
            .with_help("TableGen needs MLIR's own `.td` files: add the folder of `llvm-config --includedir` with `-I`");
    }
    error
}
