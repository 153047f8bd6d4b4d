//! Keeps what TableGen and the importer made of a file, so that they need not run again.
//!
//! An entry is one file, named for its key. It appears by a rename, so no reader sees a part of it, and writers that
//! race write the same. Its first line is the hash of the rest. A missing or damaged entry is only a miss.

use std::io::Write;
use std::path::{Path, PathBuf};

use twox_hash::XxHash3_128;

use crate::table;

/// Stands between the table and the definitions. No table has a line like it.
const DIVIDER: &str = "\n---\n";

/// Goes up whenever the importer learns something, so that what an earlier one made is not used.
const IMPORTER: u32 = 2;

/// The place of one entry.
pub(crate) struct Cache(PathBuf);

fn hash(text: &str) -> String {
    format!("{:032x}", XxHash3_128::oneshot(text.as_bytes()))
}

fn users_folder() -> Option<PathBuf> {
    let named = |variable| std::env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    let at_home = || Some(std::env::home_dir().filter(|home| home.is_absolute())?.join(".cache"));
    Some(named("XDG_CACHE_HOME").or_else(at_home)?.join("pdlvm/ods"))
}

impl Cache {
    /// `None` if no `folder` is given and the user has none.
    pub(crate) fn new(folder: Option<&Path>, key: u128) -> Option<Self> {
        // An entry leaves out the ops that are built in, so it depends on which those are.
        let name = hash(&format!("{} {IMPORTER} {} {key}", env!("CARGO_PKG_VERSION"), hash(table::BUILT_IN)));
        Some(Self(folder.map(Path::to_owned).or_else(users_folder)?.join(name)))
    }

    /// The table and the definitions.
    pub(crate) fn load(&self) -> Option<(String, Option<String>)> {
        let entry = std::fs::read_to_string(&self.0).ok()?;
        let (_, content) = entry.split_once('\n').filter(|(first, content)| *first == hash(content))?;
        let (table, definitions) = content.split_once(DIVIDER)?;
        Some((table.to_owned(), (!definitions.is_empty()).then(|| definitions.to_owned())))
    }

    pub(crate) fn store(&self, table: &str, definitions: Option<&str>) {
        let content = [table, DIVIDER, definitions.unwrap_or("")].concat();
        // A failure costs only the time of the next run.
        let _ = self.write(&format!("{}\n{content}", hash(&content)));
    }

    fn write(&self, entry: &str) -> std::io::Result<()> {
        let folder = self.0.parent().unwrap_or(Path::new(""));
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(entry.as_bytes())?;
        Ok(file.persist(&self.0).map(drop)?)
    }
}
