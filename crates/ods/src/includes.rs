//! Finds what a `.td` file includes without running TableGen, and makes the cache's key of it.
//!
//! Each name is sought as TableGen seeks it, every time. So the key changes when a file newly shadows another, and stays
//! when a project moves. An `include` that `#ifdef` turns off counts all the same.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use pdlvm_ir::Diagnostic;
use twox_hash::XxHash3_128;

use crate::tblgen::{reason, search_path};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const MAX_DEPTH: usize = 200;

/// A file with all that it includes.
pub(crate) struct Closure {
    content: Vec<u8>,
    pub(crate) files: Vec<PathBuf>,
    /// The hash of all their contents, and of which names were not found.
    pub(crate) key: u128,
}

struct Search<'a> {
    folders: Vec<&'a Path>,
    seen: HashSet<String>,
    /// The names of the files that are being read, outermost first, and whether each has a `#ifdef` or `#ifndef`.
    open: Vec<(String, bool)>,
    files: Vec<PathBuf>,
    /// The hash of each name's file in the order of the search, or zeros where there is none.
    hashes: Vec<u8>,
}

/// A pipe or a device is refused, since it may never end and cannot be read twice.
fn read_file(path: &Path) -> std::io::Result<Vec<u8>> {
    if path.metadata()?.is_file() { std::fs::read(path) } else { Err(std::io::Error::other("it is not a plain file")) }
}

impl Closure {
    pub(crate) fn read(path: &Path, folders: &[PathBuf]) -> Result<Self, Diagnostic> {
        let content = read_file(path)
            .map_err(|error| Diagnostic::error(format!("cannot read `{}`: {}", path.display(), reason(&error))))?;
        // TableGen first tries a name as it stands.
        let folders = [Path::new("")].into_iter().chain(search_path(path, folders)).collect();
        let mut search =
            Search { folders, seen: HashSet::new(), open: Vec::new(), files: Vec::new(), hashes: Vec::new() };
        search.visit("", path.to_owned(), &content)?;
        Ok(Self { content, files: search.files, key: XxHash3_128::oneshot(&search.hashes) })
    }

    pub(crate) fn has_byte_order_mark(&self) -> bool {
        self.content.starts_with(BYTE_ORDER_MARK)
    }

    /// The text of the outermost file.
    pub(crate) fn text(&self) -> &[u8] {
        self.content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.content)
    }

    pub(crate) fn has_file(&self, path: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().ok();
        self.files.iter().any(|file| file == path) || self.files.iter().any(|file| real(file) == real(path))
    }
}

impl Search<'_> {
    fn visit(&mut self, name: &str, path: PathBuf, content: &[u8]) -> Result<(), Diagnostic> {
        if self.open.len() > MAX_DEPTH {
            return Err(Diagnostic::error(format!("`{name}` is included more than {MAX_DEPTH} files deep")));
        }
        self.hashes.extend(XxHash3_128::oneshot(content).to_le_bytes());
        if !self.files.contains(&path) {
            self.files.push(path);
        }
        let (names, has_guard) = scan(content);
        self.open.push((name.to_owned(), has_guard));
        for name in names {
            // TableGen would follow such a circle until memory runs out.
            if self.open.iter().rev().take_while(|file| !file.1).any(|file| !name.is_empty() && file.0 == name) {
                let error = Diagnostic::error(format!("`{name}` includes itself, directly or through other files"));
                return Err(error.with_help("guard it with `#ifndef` and `#define`, or remove that `include`"));
            }
            if self.seen.insert(name.clone()) {
                let mut paths = self.folders.iter().map(|folder| folder.join(&name));
                match paths.find_map(|path| Some((read_file(&path).ok()?, path))) {
                    Some((content, path)) => self.visit(&name, path, &content)?,
                    None => self.hashes.extend(0u128.to_le_bytes()),
                }
            }
        }
        self.open.pop();
        Ok(())
    }
}

/// The names that a file includes, and whether it has a `#ifdef` or `#ifndef`.
fn scan(mut rest: &[u8]) -> (Vec<String>, bool) {
    let (mut names, mut has_guard, mut follows_include) = (Vec::new(), false, false);
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$#".contains(byte);
    while let [first, ..] = rest {
        let until =
            |end: &[u8]| rest.windows(end.len()).position(|it| it == end).map_or(rest.len(), |at| at + end.len());
        let (token, after) = rest.split_at(match rest {
            [b'/', b'/', ..] => rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len()),
            [b'/', b'*', ..] => comment_length(rest),
            [b'[', b'{', ..] => until(b"}]"),
            [b'"', ..] => string_length(rest),
            _ => rest.iter().take_while(|byte| is_in_word(byte)).count().max(1),
        });
        if follows_include && let [b'"', name @ .., b'"'] = token {
            names.push(String::from_utf8_lossy(name).into_owned());
        }
        if !first.is_ascii_whitespace() && *first != b'/' {
            follows_include = token == b"include";
            has_guard |= matches!(token, b"#ifdef" | b"#ifndef");
        }
        rest = after;
    }
    (names, has_guard)
}

/// TableGen's block comments nest.
fn comment_length(text: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        (at, depth) = match &text[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at
}

fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(byte) = text.get(at).filter(|byte| !b"\"\n".contains(byte)) {
        at += 1 + usize::from(*byte == b'\\');
    }
    text.len().min(at + 1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn includes_are_found_outside_comments_strings_and_code() {
        let text = r#"include "a.td" // include "no.td"
            /* /* */ include "no.td" */ include /* why */
            "b.td" def x { code c = [{ include "no.td" }]; string s = "\" include "; string my_include = "no.td"; }
            include"c.td" include "open"#;
        assert_eq!(super::scan(text.as_bytes()), (["a.td", "b.td", "c.td"].map(String::from).to_vec(), false));
    }
}
