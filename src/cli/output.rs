//! Writes results. A file gets all of its new content or keeps its old, whatever happens meanwhile.
//!
//! The content goes to a draft beside the file, which then takes the file's name. Nothing waits for the disk.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use pdlvm_compiler::Diagnostic;

use super::failure::{Exit, Failure, Outcome, reason};
use super::reading::is_standard_stream;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes what `content` gives to the file at `path`, or with `None` or `-` to standard output.
///
/// What reaches a pipe or a terminal cannot be taken back, so call this once nothing but writing can fail.
pub(crate) fn write(path: Option<&Path>, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let path = path.filter(|path| !is_standard_stream(path));
    let written = match path {
        Some(path) => write_file(path, content),
        None => fill(io::stdout().lock(), content),
    };
    written.map_err(|error| {
        if error.kind() == ErrorKind::BrokenPipe {
            // The reader has seen enough, as `head` does, and needs no message.
            return Failure::new(Exit::Failed, []);
        }
        let name = path.map_or("to standard output".into(), |path| format!("`{}`", path.display()));
        Diagnostic::error(format!("cannot write {name}: {}", reason(&error))).into()
    })
}

fn fill(sink: impl Write, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut buffered = BufWriter::new(sink);
    content(&mut buffered)?;
    buffered.flush()
}

fn write_file(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // Opening the old file refuses a folder, and a file that the user may not change.
    let old = match File::options().append(true).open(path) {
        Ok(file) => Some((file.metadata()?, file)),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = follow_links(path);
    let permissions = match old {
        Some((metadata, file)) if !metadata.is_file() || target.is_none() => return fill(file, content),
        old => old.map(|(metadata, _)| metadata.permissions()),
    };
    let target = target.ok_or(ErrorKind::NotFound)?;
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let fill_draft = |draft: &File| {
        permissions.map_or(Ok(()), |permissions| draft.set_permissions(permissions))?;
        fill(draft, content)
    };
    let mut drafts = tempfile::Builder::new();
    drafts.prefix(".pdlvm-");
    #[cfg(target_os = "linux")]
    if let Some(draft) = nameless::create(folder) {
        fill_draft(&draft)?;
        return Ok(drafts.make_in(folder, |name| nameless::link(&draft, name))?.persist(&target)?);
    }
    let draft = drafts.make_in(folder, |name| File::create_new(name))?;
    fill_draft(draft.as_file())?;
    Ok(draft.into_temp_path().persist(&target)?)
}

/// The name behind any symbolic links, so that those stay. `None` if `path` stands for a file that is already open, as
/// `/dev/stdout` does.
fn follow_links(path: &Path) -> Option<PathBuf> {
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

/// A draft that has no name until it is whole, so that even a kill leaves nothing behind.
#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    /// `None` where the file system has no such files.
    pub(super) fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        handle(&file).exists().then_some(file)
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}
