//! Runs the user's own LLVM and MLIR programs. Arguments reach them as they are, never through a shell.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use pdlvm_compiler::Diagnostic;

use super::failure::{Outcome, reason};
use super::reading::read_limited;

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

/// `path`, spelled so that no program takes it for an option.
pub(crate) fn path_argument(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes().first() {
        Some(b'-' | b'@') => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}

impl External<'_> {
    /// Runs the program to its end, with `stdin` as its standard input.
    ///
    /// If it fails, the message says that it failed `doing` something (such as "to read `a.mlir`"), with its own words.
    pub(crate) fn run(&self, arguments: &[&OsStr], stdin: &[u8], doing: &str) -> Outcome<Written> {
        let name = self.program.display();
        let cannot_run = |error: io::Error| match error.kind() {
            ErrorKind::NotFound => {
                Diagnostic::error(format!("cannot find the program `{name}`")).with_help(self.how_to_get)
            }
            _ => Diagnostic::error(format!("cannot run `{name}`: {}", reason(&error))),
        };
        let mut child = self.start(arguments).map_err(cannot_run)?;
        let written = exchange(&mut child, stdin);
        let status = child.wait().map_err(cannot_run)?;
        let written = written.map_err(cannot_run)?;
        if status.success() {
            return Ok(written);
        }
        let diagnostic = Diagnostic::error(format!("`{name}` failed {doing} ({status})"));
        Err(match written.stderr.trim_end() {
            "" => diagnostic.into(),
            words => diagnostic.with_note(words).into(),
        })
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
