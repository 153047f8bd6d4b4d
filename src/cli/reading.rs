//! Reads files and standard input, and says by name what is not the UTF-8 text that it should be.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use pdl_vm::bytecode::MAGIC;
use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_ir::Context;
use pdlvm_ir::limits::MAX_TEXT_BYTES;

use super::failure::{Outcome, reason};
use super::files::Content;
use super::session::Session;

pub(super) const MLIR_BYTECODE: &[u8] = b"ML\xefR";
pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Whether `path` stands for standard input or output.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether the name ends in this extension, in any case.
pub(crate) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// `path` itself, or if that is a folder the files with this `extension` anywhere in it, sorted. The search leaves out
/// hidden folders, links to folders, and folders that are marked as caches, as Cargo's `target` is.
pub(crate) fn files_under(path: &Path, extension: &str) -> Vec<PathBuf> {
    let Some(entries) = path.read_dir().ok().filter(|_| !is_standard_stream(path)) else {
        return vec![path.to_owned()];
    };
    let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    paths.retain(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    let is_searched = |path: &Path| path.is_dir() && !path.is_symlink() && !path.join("CACHEDIR.TAG").exists();
    paths.retain(|path| is_searched(path) || (has_extension(path, extension) && path.is_file()));
    paths.iter().flat_map(|path| files_under(path, extension)).collect()
}

/// What messages and locations call the file.
pub(crate) fn name_of(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub(crate) fn read_text(session: &Session, path: &Path, content: Content) -> Outcome<Source> {
    decode(&name_of(path), read_bytes(session, path, content)?)
}

pub(crate) fn read_bytes(session: &Session, path: &Path, content: Content) -> Outcome<Vec<u8>> {
    session.files.note_read(path, content)?;
    let bytes = if is_standard_stream(path) {
        session.claim_stdin()?;
        read_limited(io::stdin().lock(), 0)
    } else {
        File::open(path).and_then(|file| read_limited(&file, file.metadata()?.len()))
    };
    bytes.map_err(|error| Diagnostic::error(format!("cannot read `{}`: {}", name_of(path), reason(&error))).into())
}

/// Reads to the end, or fails at the limit on a file's size.
pub(super) fn read_limited(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    const LIMIT: u64 = MAX_TEXT_BYTES as u64;
    let mut bytes = Vec::new();
    if expected <= LIMIT {
        bytes.try_reserve_exact(expected as usize)?;
        if reader.take(LIMIT + 1).read_to_end(&mut bytes)? <= MAX_TEXT_BYTES {
            return Ok(bytes);
        }
    }
    Err(io::Error::other(format!("it is larger than the limit of {} GiB", (LIMIT + 1) >> 30)))
}

/// The text in `bytes`, without a byte order mark.
pub(crate) fn decode(name: &str, mut bytes: Vec<u8>) -> Outcome<Source> {
    if let Some((what, help)) = other_format(&bytes) {
        return Err(Diagnostic::error(format!("`{name}` is {what}")).with_help(help).into());
    }
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    String::from_utf8(bytes).map(|text| Source::new(name, text)).map_err(|error| {
        let (bytes, at) = (error.as_bytes(), error.utf8_error().valid_up_to());
        let rest_of_line = bytes[at..].iter().take(80).take_while(|&&byte| byte != b'\n').count();
        let readable = Source::new(name, String::from_utf8_lossy(&bytes[..at + rest_of_line]));
        Diagnostic::error(format!("the byte 0x{:02X} is not valid UTF-8", bytes[at]))
            .at(&readable, at..at + 1, "")
            .with_help(format!("save the file as UTF-8; inside a string, write this byte as `\\{:02X}`", bytes[at]))
            .into()
    })
}

/// `printed`, which a program made from its standard input, with the name of the file that it was given in its locations.
pub(super) fn rename_stdin(printed: &Source, name: &str) -> Source {
    let mut context = Context::new();
    let quoted = context.string_attr(name);
    Source::new(
        printed.name(),
        printed.text().replace("loc(\"<stdin>\"", &format!("loc({}", context.attr_text(quoted))),
    )
}

/// What `bytes` are and what to do about it, if they are a known thing other than UTF-8.
fn other_format(bytes: &[u8]) -> Option<(&'static str, &'static str)> {
    const SAVE_AGAIN: &str = "save it as UTF-8";
    Some(match bytes {
        _ if bytes.starts_with(MLIR_BYTECODE) => {
            ("MLIR's binary bytecode, not its text", "have your own mlir-opt read it, with `--via mlir-opt`")
        }
        _ if bytes.starts_with(&MAGIC) => {
            ("compiled patterns, not text", "PATTERNS goes before INPUT, and `pdlvm disasm` shows compiled patterns")
        }
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => ("UTF-32 text, and only UTF-8 is read", SAVE_AGAIN),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..0x80, 0, 1..0x80, 0, ..] | [0, 1..0x80, 0, 1..0x80, ..] => {
            ("UTF-16 text, and only UTF-8 is read", SAVE_AGAIN)
        }
        _ => return None,
    })
}
