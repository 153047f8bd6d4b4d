//! The one check that no output replaces a file that the same run reads or writes.
//!
//! Each file is noted here before it is read or written, in any order, and a command notes its outputs before it writes
//! the first. The one exception is that `apply` may replace an input with that input's own result.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::failure::{Failure, Outcome};
use super::reading::{is_standard_stream, name_of};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// What a file is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Patterns,
    Input,
    Dialect,
    Included,
    Config,
}

/// What a file is written for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Purpose {
    /// What messages call the new content.
    pub(crate) content: &'static str,
    /// The option that named the file or its folder.
    pub(crate) option: &'static str,
}

impl Purpose {
    pub(crate) const RESULT: Self = Self { content: "the result", option: "-o" };
}

#[derive(PartialEq, Eq)]
enum Access {
    Read(Content),
    Write {
        purpose: Purpose,
        /// The input that it may replace.
        own_input: Option<PathBuf>,
        /// Whether it is a stream that is open already, to which writing only adds.
        is_open: bool,
    },
}

#[derive(PartialEq, Eq)]
struct Entry {
    /// As the user wrote it.
    path: PathBuf,
    access: Access,
}

/// The files of one run, by their real names.
#[derive(Default)]
pub(crate) struct Files(Mutex<HashMap<PathBuf, Vec<Entry>>>);

impl Files {
    pub(crate) fn note_read(&self, path: &Path, content: Content) -> Outcome {
        self.note(path, "/dev/stdin", Access::Read(content))
    }

    pub(super) fn note_write(&self, path: &Path, purpose: Purpose, own_input: Option<&Path>) -> Outcome {
        let is_open = is_standard_stream(path) || follow_links(path).is_none();
        self.note(path, "/dev/stdout", Access::Write { purpose, own_input: own_input.map(Path::to_owned), is_open })
    }

    /// Each file that has been read so far, sorted.
    pub(crate) fn all_read(&self) -> Vec<PathBuf> {
        let files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_read = |entry: &&Entry| matches!(entry.access, Access::Read(_)) && !is_standard_stream(&entry.path);
        let paths = files.values().filter_map(|entries| entries.iter().find(is_read)).map(|entry| entry.path.clone());
        BTreeSet::from_iter(paths).into_iter().collect()
    }

    fn note(&self, path: &Path, stream: &str, access: Access) -> Outcome {
        let named = if is_standard_stream(path) { Path::new(stream) } else { path };
        // A device or a pipe has no content to lose.
        if named.metadata().is_ok_and(|file| !file.is_file()) {
            return Ok(());
        }
        let Some(real) = real_name(named) else { return Ok(()) };
        let new = Entry { path: path.to_owned(), access };
        let mut files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entries = files.entry(real).or_default();
        if let Some(failure) = entries.iter().find_map(|old| loss(&new, old).or_else(|| loss(old, &new))) {
            return Err(failure);
        } else if !entries.contains(&new) {
            entries.push(new);
        }
        Ok(())
    }
}

/// The refusal, if `output` replaces the file and `other` needs it.
fn loss(output: &Entry, other: &Entry) -> Option<Failure> {
    let Access::Write { purpose, own_input, is_open: false } = &output.access else { return None };
    let lost = match other.access {
        Access::Read(Content::Input) if own_input.as_ref() == Some(&other.path) => return None,
        Access::Read(Content::Input) => "the input",
        Access::Read(Content::Patterns) => "the patterns in",
        Access::Read(Content::Dialect) => "the definitions in",
        Access::Read(Content::Included) => "the included file",
        Access::Read(Content::Config) => "the settings in",
        Access::Write { purpose, .. } => &format!("{} in", purpose.content),
    };
    let name = name_of(if is_standard_stream(&other.path) { &output.path } else { &other.path });
    let sort = if purpose.option == "--out-dir" { "folder" } else { "file" };
    Some(Failure::usage(
        format!("{} would overwrite {lost} `{name}`", purpose.content),
        format!("name another {sort} after `{}`", purpose.option),
    ))
}

/// The one name of a file, which need not exist yet, and nor need its folders.
fn real_name(path: &Path) -> Option<PathBuf> {
    match path.canonicalize() {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        // Any other error, such as a circle of links, is reported when the file is opened.
        found => return found.ok(),
    }
    let path = std::path::absolute(follow_links(path)?).ok()?;
    let folder = real_name(path.parent()?)?;
    let real = path.file_name().map_or_else(|| Some(folder.parent()?.to_owned()), |name| Some(folder.join(name)))?;
    Some(real.canonicalize().unwrap_or(real))
}

/// The name behind any symbolic links. `None` if `path` stands for a file that is already open, as `/dev/stdout` does.
pub(super) fn follow_links(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if path.starts_with("/dev/fd") || path.starts_with("/proc") {
            break;
        }
        match fs::read_link(&path) {
            Ok(next) => path = path.parent()?.join(next),
            Err(_) => return Some(path),
        }
    }
    None
}
