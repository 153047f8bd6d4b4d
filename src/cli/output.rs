//! Writes results. A file gets all of its new content or keeps its old, whatever happens meanwhile.
//!
//! The content goes to a draft beside the file, which then takes the file's name. Nothing waits for the disk.

use std::fs::{File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use pdlvm_compiler::Diagnostic;

use super::failure::{Exit, Failure, Outcome, reason};
use super::files::{Purpose, follow_links};
use super::reading::{has_extension, is_standard_stream};
use super::session::Session;

/// A place for a result, which is known to replace nothing that this run needs.
pub(crate) struct Output {
    /// `None` for standard output.
    path: Option<PathBuf>,
}

impl Output {
    /// The file that `-o` names, or with `None` or `-` standard output.
    pub(crate) fn result(session: &Session, path: Option<&Path>) -> Outcome<Self> {
        Self::text(session, path, Purpose::RESULT)
    }

    /// A place for anything but MLIR's bytecode.
    pub(crate) fn text(session: &Session, path: Option<&Path>, purpose: Purpose) -> Outcome<Self> {
        let output = Self::ir(session, path, purpose, None)?;
        match output.bytecode_name() {
            Some(name) => Err(Failure::usage(
                format!("`{}` is a name for MLIR's bytecode, which {} is not", name.display(), purpose.content),
                "give it another extension",
            )),
            None => Ok(output),
        }
    }

    /// A place for IR, which may be that of the input that it was made from.
    pub(crate) fn ir(session: &Session, path: Option<&Path>, purpose: Purpose, input: Option<&Path>) -> Outcome<Self> {
        session.files.note_write(path.unwrap_or(Path::new("-")), purpose, input)?;
        Ok(Self { path: path.filter(|path| !is_standard_stream(path)).map(Path::to_owned) })
    }

    /// The file's name, if that asks for MLIR's bytecode.
    pub(crate) fn bytecode_name(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| has_extension(path, "mlirbc"))
    }

    /// Writes what `content` gives.
    ///
    /// What reaches a pipe or a terminal cannot be taken back, so call this once nothing but writing can fail.
    pub(crate) fn write(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        let written = match &self.path {
            Some(path) => write_file(path, content),
            None => write_stdout(content),
        };
        written.map_err(|error| {
            if error.kind() == ErrorKind::BrokenPipe {
                // The reader has seen enough, as `head` does, and needs no message.
                return Failure::new(Exit::Failed, []);
            }
            let name = self.path.as_ref().map_or("to standard output".into(), |path| format!("`{}`", path.display()));
            Diagnostic::error(format!("cannot write {name}: {}", reason(&error))).into()
        })
    }
}

/// Creates `folder` and those above it, as far as they are missing.
pub(crate) fn create_folder(folder: &Path) -> Outcome {
    let refusal =
        |error| Diagnostic::error(format!("cannot create the folder `{}`: {}", folder.display(), reason(&error)));
    Ok(std::fs::create_dir_all(folder).map_err(refusal)?)
}

fn fill(sink: impl Write, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut buffered = BufWriter::new(sink);
    content(&mut buffered)?;
    buffered.flush()
}

#[cfg(target_os = "linux")]
fn write_stdout(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    use std::os::fd::AsFd;
    /// The most that Linux gives by default.
    const PIPE_SIZE: usize = 1 << 20;
    let mut stdout = io::stdout().lock();
    stdout.flush()?;
    // In a pipe of the usual size, each chunk would wait for the reader. Anything but a pipe refuses this.
    let _ = rustix::pipe::fcntl_setpipe_size(&stdout, PIPE_SIZE);
    // The standard library would cut each chunk in two at its last line break.
    match stdout.as_fd().try_clone_to_owned() {
        Ok(handle) => fill(File::from(handle), content),
        Err(_) => fill(stdout, content),
    }
}

#[cfg(not(target_os = "linux"))]
fn write_stdout(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    fill(io::stdout().lock(), content)
}

fn write_file(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // Opening the old file refuses a folder, and a file that the user may not change.
    let old = match File::options().append(true).open(path) {
        Ok(file) => Some((file.metadata()?, file)),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = follow_links(path);
    let old = match old {
        Some((metadata, file)) if !metadata.is_file() || target.is_none() => return fill(file, content),
        old => old.map(|(metadata, _)| metadata),
    };
    let target = target.ok_or(ErrorKind::NotFound)?;
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Says whether the draft is to take the file's name.
    let fill_draft = |draft: &File| match old {
        Some(old) if take_owner(draft, &old).is_err() => overwrite(&target, old.len(), content).map(|()| false),
        Some(old) => draft.set_permissions(old.permissions()).and_then(|()| fill(draft, content)).map(|()| true),
        None => fill(draft, content).map(|()| true),
    };
    let mut drafts = tempfile::Builder::new();
    drafts.prefix(".pdlvm-");
    #[cfg(target_os = "linux")]
    if let Some(draft) = nameless::create(folder) {
        // A link cannot replace a file, so for that the draft needs a name of its own first.
        if fill_draft(&draft)? && nameless::link(&draft, &target).is_err() {
            drafts.make_in(folder, |name| nameless::link(&draft, name))?.persist(&target)?;
        }
        return Ok(());
    }
    let draft = drafts.make_in(folder, |name| File::create_new(name))?;
    if fill_draft(draft.as_file())? {
        draft.into_temp_path().persist(&target)?;
    }
    Ok(())
}

#[cfg(unix)]
fn take_owner(draft: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let new = draft.metadata()?;
    if (new.uid(), new.gid()) == (old.uid(), old.gid()) {
        Ok(())
    } else {
        fchown(draft, Some(old.uid()), Some(old.gid()))
    }
}

#[cfg(not(unix))]
fn take_owner(_draft: &File, _old: &Metadata) -> io::Result<()> {
    Ok(())
}

/// Changes a file that is another user's, which no new file could be. It grows first, so a full disk leaves it as it was.
fn overwrite(path: &Path, old_length: u64, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let (mut file, mut bytes) = (File::options().write(true).open(path)?, Vec::new());
    content(&mut bytes)?;
    let (head, tail) = bytes.split_at(bytes.len().min(old_length as usize));
    file.seek(SeekFrom::End(0))?;
    file.write_all(tail).or_else(|error| file.set_len(old_length).and(Err(error)))?;
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(bytes.len() as u64)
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
