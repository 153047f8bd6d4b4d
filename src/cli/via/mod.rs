//! `--via`: the user's own `mlir-opt`, which reads and prints what only it knows.
//!
//! pdlvm exchanges generic form with it. What that program would change on the way is put right in both directions.

mod dead_ops;
mod places;
mod results;

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_ir::reprint;

use super::external::{External, is_on_path, path_argument};
use super::failure::{Failure, Outcome};
use super::reading::{BYTE_ORDER_MARK, MLIR_BYTECODE, decode, is_standard_stream, name_of, rename_stdin};
use super::session::Session;
use super::split;
pub(crate) use places::Origin;
pub(crate) use results::Form;

const READ_FLAGS: [&str; 2] = ["--mlir-print-op-generic", "--mlir-print-debuginfo"];

pub(crate) struct Via {
    program: OsString,
    arguments: Vec<OsString>,
    /// The dialects that it has, once it has been asked. `None` if it did not say.
    dialects: OnceLock<Option<HashSet<String>>>,
    release: OnceLock<Option<u32>>,
    has_warned_of_dead_ops: AtomicBool,
}

impl Via {
    /// `command` is a program, or one with its arguments, quoted as for a shell.
    pub(super) fn new(command: &Path) -> Outcome<Self> {
        let has_words = |text: &&str| text.contains(char::is_whitespace) && !command.is_file() && !is_on_path(text);
        let mut words = match command.to_str().filter(has_words) {
            Some(text) => shlex::split(text).unwrap_or_default().into_iter().map(OsString::from).collect(),
            None => vec![command.into()],
        };
        if words.is_empty() {
            let help = "close each quote, as in `--via \"mlir-opt --irdl-file='my ops.mlir'\"`";
            return Err(Failure::usage(format!("`{}` is no command", command.display()), help));
        }
        Ok(Self::with_arguments(words.remove(0), words))
    }

    pub(super) fn with_arguments(program: OsString, arguments: Vec<OsString>) -> Self {
        let (dialects, release, has_warned_of_dead_ops) = Default::default();
        Self { program, arguments, dialects, release, has_warned_of_dead_ops }
    }

    /// What the program prints.
    fn run(&self, arguments: &[&OsStr], is_split: bool, stdin: &[u8], doing: &str) -> Outcome<Vec<u8>> {
        let arguments = self.all_arguments(arguments, is_split);
        Ok(self.external().run(&arguments, stdin, doing)?.stdout)
    }

    fn external(&self) -> External<'_> {
        let how_to_get = "`--via` takes the name or path of an mlir-opt; Debian's package mlir-22-tools has one";
        External { program: &self.program, how_to_get }
    }

    fn all_arguments<'a>(&'a self, ours: &[&'a OsStr], is_split: bool) -> Vec<&'a OsStr> {
        let flags = is_split.then_some("--split-input-file").into_iter().chain(["--allow-unregistered-dialect"]);
        let theirs = self.arguments.iter().map(OsString::as_os_str);
        theirs.chain(flags.map(OsStr::new)).chain(ours.iter().copied()).collect()
    }

    /// Whether the program knows `dialect`. If it does not list its dialects, it is taken to know them all.
    fn has_dialect(&self, dialect: &str) -> bool {
        let ask = || {
            let printed = self.run(&["--show-dialects".as_ref()], false, &[], "").ok()?;
            let list = str::from_utf8(&printed).ok()?.split_once("Available Dialects:")?.1.lines().next()?;
            Some(list.split(',').map(|name| name.trim().to_owned()).collect())
        };
        self.dialects.get_or_init(ask).as_ref().is_none_or(|known| known.contains(dialect))
    }

    /// The release of MLIR that the program was built with, if it says.
    pub(super) fn release(&self) -> Option<u32> {
        *self.release.get_or_init(|| {
            let printed = self.run(&["--version".as_ref()], false, &[], "").ok()?;
            str::from_utf8(&printed).ok()?.split_once("LLVM version ")?.1.split('.').next()?.parse().ok()
        })
    }

    /// Fails unless the program runs.
    pub(crate) fn check(&self) -> Outcome {
        self.run(&[], false, &[], "to read an empty file").map(drop)
    }

    /// Each part of the file at `path`, whose content is `bytes`, in generic form.
    pub(crate) fn read(
        self: &Arc<Self>,
        session: &Session,
        path: &Path,
        bytes: Vec<u8>,
        is_split: bool,
    ) -> Outcome<Vec<Origin>> {
        // The program opens a plain file itself, so that its messages have the file's name. To it, `/dev/stdin` would
        // mean something else, and it cannot read a byte order mark.
        let is_stream = is_standard_stream(path) || path.starts_with("/dev") || path.starts_with("/proc");
        let file = (!is_stream && path.is_file() && !bytes.starts_with(BYTE_ORDER_MARK)).then(|| path_argument(path));
        self.read_named(session, &name_of(path), file.as_deref(), bytes, is_split)
    }

    /// The same for a text that is in no file.
    pub(crate) fn read_text(self: &Arc<Self>, session: &Session, text: &Source) -> Outcome<Vec<Origin>> {
        self.read_named(session, text.name(), None, text.text().into(), false)
    }

    fn read_named(
        self: &Arc<Self>,
        session: &Session,
        name: &str,
        file: Option<&Path>,
        bytes: Vec<u8>,
        is_split: bool,
    ) -> Outcome<Vec<Origin>> {
        let written = (!bytes.starts_with(MLIR_BYTECODE)).then(|| decode(name, bytes.clone())).transpose()?;
        let stdin = if file.is_some() { &[] } else { bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes) };
        let arguments = [file.map_or("-".as_ref(), Path::as_os_str), READ_FLAGS[0].as_ref(), READ_FLAGS[1].as_ref()];
        let (arguments, doing) = (self.all_arguments(&arguments, is_split), format!("to read `{name}`"));
        let printed = self.external().run_on(&arguments, (name, stdin), &doing)?.stdout;
        let printed = decode(&format!("{name} (via {})", self.program.display()), printed)?;
        let printed = if file.is_some() { printed } else { rename_stdin(&printed, name) };

        let mut written = written.map_or_else(Vec::new, |written| split::parts(&written, is_split)).into_iter();
        let printed = split::parts(&printed, is_split);
        let is_paired = written.len() == printed.len();
        let part = |printed: Source| {
            let written = written.next().filter(|_| is_paired);
            let restored = self.restore(session, written.as_ref().map_or("", Source::text), printed.text(), name)?;
            let restored = restored.map(|text| Source::part(printed.name(), text, printed.first_line()));
            Ok(Origin::new(self.clone(), session.dialects(), written, restored.unwrap_or(printed)))
        };
        printed.into_iter().map(part).collect()
    }

    /// What `printed` must be for its unregistered attributes and types to mean what they did, if that differs.
    fn restore(&self, session: &Session, written: &str, printed: &str, name: &str) -> Outcome<Option<String>> {
        match reprint::restore(&mut session.context(), written, printed, &|dialect| self.has_dialect(dialect)) {
            Ok(restored) => Ok((restored != printed).then(|| restored.into_owned())),
            Err(reason) => Err(self.would_change(name, &reason)),
        }
    }

    fn would_change(&self, name: &str, reason: &str) -> Failure {
        let program = self.program.display();
        Diagnostic::error(format!("`{program}` would change an unregistered attribute or type of `{name}`: {reason}"))
            .with_help("use a program that has that dialect, or give pdlvm the generic form without `--via`")
            .into()
    }
}
