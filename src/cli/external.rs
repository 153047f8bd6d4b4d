//! Runs the user's own LLVM and MLIR programs. Arguments reach them as they are, never through a shell.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use pdlvm_compiler::Diagnostic;
pub(crate) use pdlvm_ods::path_argument;

use super::failure::{Outcome, reason};
use super::files::Content;
use super::reading::read_limited;
use super::session::Session;

/// Debian and Ubuntu put LLVM's version after each program's name.
const VERSION_SUFFIX: &str = "-22";

/// Another program.
pub(crate) struct External<'a> {
    /// A path, or a name to find on the PATH.
    pub(crate) program: &'a OsStr,
    /// The help to give if it is missing.
    pub(crate) how_to_get: &'a str,
}

/// What a program that succeeded wrote.
pub(crate) struct Written {
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
}

pub(crate) fn is_on_path(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

/// Notes each file that a rule for make, as LLVM's tools write one with `-d`, lists after its target.
pub(crate) fn note_includes(session: &Session, depfile: &Path) -> Outcome {
    pdlvm_ods::files_in_rule(depfile).iter().try_for_each(|file| session.files.note_read(file, Content::Included))
}

impl External<'_> {
    /// Runs the program to its end, with `stdin` as its standard input.
    ///
    /// If it fails, the message says that it failed `doing` something (such as "to read `a.mlir`"), with its own words.
    pub(crate) fn run(&self, arguments: &[&OsStr], stdin: &[u8], doing: &str) -> Outcome<Written> {
        self.run_on(arguments, ("<stdin>", stdin), doing)
    }

    /// Like [`Self::run`], where the standard input is the content of a file that the program's words are to name.
    pub(crate) fn run_on(&self, arguments: &[&OsStr], (name, stdin): (&str, &[u8]), doing: &str) -> Outcome<Written> {
        let (status, mut written) = self.try_run(arguments, stdin)?;
        written.stderr = written.stderr.replace("<stdin>:", &format!("{name}:"));
        if status.success() {
            return Ok(written);
        }
        let diagnostic = Diagnostic::error(format!("`{}` failed {doing} ({status})", self.program.display()));
        Err(match written.stderr.trim_end() {
            "" => diagnostic.into(),
            words => diagnostic.with_note(words).into(),
        })
    }

    /// Runs the program to its end, whatever its exit status.
    pub(crate) fn try_run(&self, arguments: &[&OsStr], stdin: &[u8]) -> Outcome<(ExitStatus, Written)> {
        let name = self.program.display();
        let cannot_run = |error: io::Error| match error.kind() {
            ErrorKind::NotFound => {
                Diagnostic::error(format!("cannot find the program `{name}`")).with_help(self.how_to_get)
            }
            _ => Diagnostic::error(format!("cannot run `{name}`: {}", reason(&error))),
        };
        let mut child = self.start(arguments).map_err(cannot_run)?;
        let written = exchange(&mut child, stdin);
        Ok((child.wait().map_err(cannot_run)?, written.map_err(cannot_run)?))
    }

    fn start(&self, arguments: &[&OsStr]) -> io::Result<Child> {
        let start = |program: &OsStr| {
            Command::new(program)
                .args(arguments)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
        };
        start(self.program).or_else(|error| match error.kind() {
            ErrorKind::NotFound => start(&OsString::from_iter([self.program, VERSION_SUFFIX.as_ref()])),
            _ => Err(error),
        })
    }
}

/// Serves all three pipes at once, since a program may fill one before it empties another.
fn exchange(child: &mut Child, input: &[u8]) -> io::Result<Written> {
    let (Some(mut stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(ErrorKind::BrokenPipe.into());
    };
    std::thread::scope(|scope| {
        // A program need not read its input. Its exit status says whether that was a fault.
        scope.spawn(move || stdin.write_all(input));
        let stderr = scope.spawn(move || read_limited(stderr, 0));
        let stdout = read_limited(stdout, 0)?;
        let stderr = stderr.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(Written { stdout, stderr: String::from_utf8_lossy(&stderr).into_owned() })
    })
}
