//! The set of dialects that a context knows.
//!
//! A built-in dialect's text is not looked at until one of its names is asked for, and then only that op is read.
//! The ops of a loaded file can be read in the same way, if its checksum says that all were once read without a fault.

use std::sync::{Arc, OnceLock};

use super::constraint::mnemonic;
use super::definition::OpDef;
use super::enums::Enum;
use super::error::DialectError;
use super::file::{DialectFile, checksum};
use super::view::OpDefinition;
use crate::Context;

macro_rules! built_in {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../../dialects/", $name, ".dialect"))),)*]
    };
}

const BUILT_IN: [(&str, &str); 9] = built_in!("arith" "builtin" "cf" "func" "math" "pdl" "pdl_interp" "scf" "ub");

fn built_in(dialect: &str) -> Option<&'static DialectFile> {
    static FILES: [OnceLock<DialectFile>; BUILT_IN.len()] = [const { OnceLock::new() }; BUILT_IN.len()];
    let position = BUILT_IN.iter().position(|entry| entry.0 == dialect)?;
    let index = || DialectFile::index(BUILT_IN[position].1.into()).expect("a test reads every built-in dialect");
    Some(FILES[position].get_or_init(index))
}

/// The part of an op's name before the first dot.
pub(crate) fn dialect_of(op_name: &str) -> &str {
    &op_name[..op_name.bytes().position(|byte| byte == b'.').unwrap_or(op_name.len())]
}

/// Definitions of ops: those of the built-in dialects, and any that were loaded. It is cheap to clone.
///
/// ```
/// use pdlvm_ir::{Context, Dialects, OpTraits};
///
/// let mut dialects = Dialects::default();
/// dialects.load("pdlvm-dialect 1\nop toy.done\n  traits terminator\n")?;
/// let mut context = Context::with_dialects(dialects);
/// let name = context.op_name("toy.done");
/// assert!(context.op_traits(name).contains(OpTraits::TERMINATOR));
/// # Ok::<(), pdlvm_ir::DialectError>(())
/// ```
#[derive(Clone, Default)]
pub struct Dialects {
    loaded: Vec<Arc<DialectFile>>,
}

impl std::fmt::Debug for Dialects {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dialects").field("loaded_files", &self.loaded.len()).finish()
    }
}

impl Dialects {
    /// Adds the definitions in the text of a `.dialect` file. They replace loaded ones of the same name, but never a
    /// built-in one.
    ///
    /// # Errors
    /// If anything in the text is wrong, or it is of a newer version. Nothing is added then.
    pub fn load(&mut self, text: &str) -> Result<(), DialectError> {
        let file = Arc::new(DialectFile::index(text.to_owned().into())?);
        let mut extended = self.clone();
        extended.loaded.push(file.clone());
        file.read_all(&mut Context::with_dialects(extended.clone()))?;
        *self = extended;
        Ok(())
    }

    /// The text of a `.dialect` file with a last line that tells [`Self::load_lazily`] that it has no fault.
    ///
    /// # Errors
    /// If it has one.
    #[doc(hidden)]
    pub fn with_checksum(text: &str) -> Result<String, DialectError> {
        Self::default().load(text).map(|()| checksum::append(text))
    }

    /// Like [`Self::load`], but if the text is as [`Self::with_checksum`] gave it, each op is read when it is first
    /// asked for. Anyone can write a checksum, so ask [`Self::has_shown_fault`] before you trust a result.
    ///
    /// # Errors
    /// As for [`Self::load`].
    #[doc(hidden)]
    pub fn load_lazily(&mut self, text: &str) -> Result<(), DialectError> {
        if !checksum::matches(text) {
            return self.load(text);
        }
        self.loaded.push(Arc::new(DialectFile::index(text.to_owned().into())?));
        Ok(())
    }

    /// Whether a loaded definition was found to be wrong when it was needed. [`Self::load`] says how and where.
    #[doc(hidden)]
    pub fn has_shown_fault(&self) -> bool {
        self.loaded.iter().any(|file| file.has_shown_fault())
    }

    /// The files that may speak of `dialect`, strongest first.
    fn files(&self, dialect: &str) -> impl Iterator<Item = &DialectFile> {
        built_in(dialect).into_iter().chain(self.loaded.iter().rev().map(|file| &**file))
    }

    pub(super) fn find(&self, op_name: &str) -> Option<&Arc<OpDef>> {
        self.files(dialect_of(op_name)).find_map(|file| file.definition(op_name))
    }

    /// The definition of the op called `name`, such as `arith.addi`.
    pub fn op(&self, name: &str) -> Option<OpDefinition<'_>> {
        self.find(name).map(|def| OpDefinition::new(def))
    }

    /// The names of the known ops of `dialect`, sorted. There are none if the dialect is not known.
    pub fn op_names(&self, dialect: &str) -> Vec<&str> {
        let names = self.files(dialect).flat_map(DialectFile::op_names);
        let mut names: Vec<&str> = names.filter(|name| dialect_of(name) == dialect).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Whether every op of `dialect` is known, so that any other name in it is a mistake. That holds for the built-in
    /// dialects. An imported one may have more ops, from other `.td` files.
    pub fn is_complete(&self, dialect: &str) -> bool {
        self.files(dialect).any(|file| file.declared.complete.iter().any(|name| **name == *dialect))
    }

    #[cfg(feature = "import")]
    pub(super) fn is_built_in(op_name: &str) -> bool {
        built_in(dialect_of(op_name)).is_some_and(|file| file.definition(op_name).is_some())
    }

    pub(super) fn is_poison(&self, dialect: &str, mnemonic: &str) -> bool {
        self.files(dialect).flat_map(|file| &file.declared.poison).any(|(d, m)| **d == *dialect && **m == *mnemonic)
    }

    /// The enum that is stored as `#dialect.mnemonic`.
    pub(crate) fn stored_enum(&self, dialect: &str, mnemonic: &str) -> Option<&Enum> {
        self.files(dialect).find_map(|file| file.declared.stored_enum(dialect, mnemonic))
    }

    /// `none`, and the name of each flag that a known dialect's attributes can hold, sorted.
    #[doc(hidden)]
    pub fn flag_names(&self) -> Vec<&str> {
        let files = BUILT_IN.iter().filter_map(|entry| built_in(entry.0)).chain(self.loaded.iter().map(|file| &**file));
        let enums = files.flat_map(|file| file.declared.names.enums.values());
        let sets = enums.filter(|cases| cases.separator.is_some() && !cases.is_integer());
        let mut names: Vec<&str> = sets.flat_map(|set| &set.cases).map(|case| &*case.0).chain(["none"]).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The one spelling of the data of a dialect's attribute, if that is a known enum.
    ///
    /// # Errors
    /// If it names a case that a complete dialect lacks. Any other dialect's may be newer than its definition.
    pub(crate) fn canonical_attr_data(&self, dialect: &str, data: &str) -> Result<Option<String>, String> {
        let data = data.trim();
        let name = mnemonic(data);
        let Some(cases) = self.stored_enum(dialect, name) else {
            return Ok(None);
        };
        match cases.read_body(&data[name.len()..]) {
            Some(value) => Ok(Some(cases.data(value))),
            None if self.is_complete(dialect) => Err(format!("`#{dialect}.{name}` takes {}", cases.choices())),
            None => Ok(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_dialect_loads_and_is_complete() {
        for (name, text) in BUILT_IN {
            if let Err(error) = Dialects::default().load(text) {
                panic!("{name}: {error}, at `{}`", &text[error.span()]);
            }
            assert!(Dialects::default().is_complete(name));
        }
    }
}
