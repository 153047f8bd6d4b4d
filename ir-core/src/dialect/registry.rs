//! The set of dialects that a context knows.
//!
//! A built-in dialect's text is not looked at until one of its names is asked for, and then only that op is read.
//! The ops of a loaded file can be read in the same way, if its checksum says that all were once read without a fault.

use std::panic::RefUnwindSafe;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;

use super::constraint::mnemonic;
use super::definition::OpDef;
use super::enums::Enum;
use super::error::DialectError;
use super::file::{DialectFile, Extension, checksum};
use super::view::OpDefinition;
use crate::{Context, OpSyntax};

macro_rules! built_in {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../../dialects/", $name, ".dialect"))),)*]
    };
}

const BUILT_IN: [(&str, &str); 21] = built_in!(
    "arith" "builtin" "cf" "func" "math" "pdl" "pdl_interp" "scf" "ub"
    "affine" "bufferization" "complex" "gpu" "index" "linalg" "llvm" "memref" "nvvm" "tensor" "tosa" "vector"
);

/// The number of core dialects, which come first. They are complete, and no file replaces their ops, because the
/// verifier and the compiler rely on them. The others change between releases of MLIR, so a loaded file wins.
const CORE: usize = 9;

pub(super) fn is_core(dialect: &str) -> bool {
    BUILT_IN[..CORE].iter().any(|entry| entry.0 == dialect)
}

pub(super) fn is_built_in(dialect: &str) -> bool {
    BUILT_IN.iter().any(|entry| entry.0 == dialect)
}

fn built_in(dialect: &str) -> Option<&'static DialectFile> {
    static FILES: [OnceLock<DialectFile>; BUILT_IN.len()] = [const { OnceLock::new() }; BUILT_IN.len()];
    let position = BUILT_IN.iter().position(|entry| entry.0 == dialect)?;
    let index = || DialectFile::index(BUILT_IN[position].1.into()).expect("a test reads every built-in dialect");
    Some(FILES[position].get_or_init(index))
}

/// Bounds the work on one op, which is read again for each.
const MAX_EXTENSIONS: usize = 16;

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
    /// Weakest first.
    loaded: Vec<Arc<DialectFile>>,
    /// How many of those came with patterns, and so give way to the rest.
    fallbacks: usize,
    /// The ops that an `extend` has completed.
    extended: Option<Arc<HashMap<Box<str>, Arc<OpDef>>>>,
    is_for_other_release: Option<Arc<dyn Fn() -> bool + Send + Sync + RefUnwindSafe>>,
    /// Each with the name of its op.
    pub(crate) syntaxes: Vec<(Arc<str>, Arc<dyn OpSyntax>)>,
}

impl std::fmt::Debug for Dialects {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dialects").field("loaded_files", &self.loaded.len()).finish()
    }
}

impl Dialects {
    /// Adds the definitions in the text of a `.dialect` file. They replace earlier ones of the same name, except
    /// those of `builtin`, `func`, `arith`, `math`, `cf`, `scf`, `ub`, `pdl` and `pdl_interp`.
    ///
    /// Where one replaces a built-in definition with the same operands, results and attributes, and has no format, no
    /// effects or no type inference, it keeps those of the built-in one. An `extend` completes the strongest definition of
    /// its op, whether that is loaded before it or after.
    ///
    /// # Errors
    /// If anything in the text is wrong, or it is of a newer version. Nothing is added then.
    pub fn load(&mut self, text: &str) -> Result<(), DialectError> {
        self.insert(text, false, false)
    }

    fn insert(&mut self, text: &str, is_lazy: bool, is_fallback: bool) -> Result<(), DialectError> {
        let file = Arc::new(DialectFile::index(text.to_owned().into())?);
        let mut all = self.clone();
        all.loaded.insert(if is_fallback { self.fallbacks } else { self.loaded.len() }, file.clone());
        all.fallbacks += usize::from(is_fallback);
        if !(is_lazy && checksum::matches(text)) {
            file.read_all(&mut Context::with_dialects(all.clone()))?;
        }
        if all.loaded.iter().any(|file| file.extensions().next().is_some()) {
            all.extended = Some(Arc::new(all.apply_extensions(&file)?));
        }
        *self = all;
        Ok(())
    }

    /// Applies each `extend` to the strongest definition of its op. An error points into the `new` file.
    fn apply_extensions(&self, new: &DialectFile) -> Result<HashMap<Box<str>, Arc<OpDef>>, DialectError> {
        let (mut defs, mut scratch) = (HashMap::new(), Context::with_dialects(self.clone()));
        let mut applied: HashMap<&str, Vec<Extension<'_>>> = HashMap::new();
        for extension in self.loaded.iter().flat_map(|file| file.extensions()) {
            let name = extension.op_name();
            let Some(base) = self.files(dialect_of(name)).find(|file| file.definition(name).is_some()) else {
                continue;
            };
            let earlier = applied.entry(name).or_default();
            let def = if is_core(dialect_of(name)) {
                Err(extension.error("the ops of the core dialects cannot be extended"))
            } else if earlier.len() == MAX_EXTENSIONS {
                Err(extension.error(format!("an op is extended at most {MAX_EXTENSIONS} times")))
            } else {
                base.extended(earlier, extension, &mut scratch)
            };
            let def = def.map_err(|error| match std::ptr::eq(extension.file, new) {
                true => error,
                false => new.error_at_op(name, format!("another file's `extend {name}` does not fit this: {error}")),
            })?;
            defs.insert(name.into(), Arc::new(def));
            earlier.push(extension);
        }
        Ok(defs)
    }

    /// Each `extend` of an op that a known dialect lacks, with the text that it is in. Loading refuses none, since the op
    /// may be defined later.
    #[doc(hidden)]
    pub fn stray_extensions(&self) -> impl Iterator<Item = (&str, DialectError)> {
        let is_stray = |name| self.has_dialect(dialect_of(name)) && self.find(name).is_none();
        let stray = self.loaded.iter().flat_map(|file| file.extensions()).filter(move |it| is_stray(it.op_name()));
        stray.map(|it| (it.file.text(), it.error(format!("there is no op `{}` to extend", it.op_name()))))
    }

    /// Like [`Self::load_lazily`], for definitions that came with patterns. They give way to all that are loaded in
    /// another way. It says whether the text was new.
    ///
    /// # Errors
    /// As for [`Self::load`].
    #[doc(hidden)]
    pub fn load_fallback(&mut self, text: &str) -> Result<bool, DialectError> {
        if self.texts().any(|known| known == text) {
            return Ok(false);
        }
        self.insert(text, true, true).map(|()| true)
    }

    /// The texts that were loaded, weakest first. One that was loaded twice counts where it is strongest.
    #[doc(hidden)]
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let is_last = |at: usize| self.loaded[at + 1..].iter().all(|later| later.text() != self.loaded[at].text());
        (0..self.loaded.len()).filter(move |&at| is_last(at)).map(|at| self.loaded[at].text())
    }

    /// Has `syntax` read and write the custom form of the op called `op_name`, in place of any that it had.
    pub fn add_syntax(&mut self, op_name: &str, syntax: impl OpSyntax + 'static) {
        self.syntaxes.push((op_name.into(), Arc::new(syntax)));
    }

    /// Has `release` say which release of MLIR the IR is for, whenever a built-in dialect outside the core is needed.
    /// If that is not 22, the dialect counts as unknown.
    #[doc(hidden)]
    pub fn set_mlir_release(&mut self, release: impl Fn() -> Option<u32> + Send + Sync + RefUnwindSafe + 'static) {
        self.is_for_other_release = Some(Arc::new(move || release().is_some_and(|release| release != 22)));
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
        self.insert(text, true, false)
    }

    /// Whether a loaded definition was found to be wrong when it was needed. [`Self::load`] says how and where.
    #[doc(hidden)]
    pub fn has_shown_fault(&self) -> bool {
        self.loaded.iter().any(|file| file.has_shown_fault())
    }

    /// The files that may speak of `dialect`, strongest first.
    fn files(&self, dialect: &str) -> impl Iterator<Item = &DialectFile> {
        let [first, last] = match is_core(dialect) {
            true => [built_in(dialect), None],
            false => [None, built_in(dialect).filter(|_| !self.is_for_other_release.as_ref().is_some_and(|ask| ask()))],
        };
        first.into_iter().chain(self.loaded.iter().rev().map(|file| &**file)).chain(last)
    }

    pub(super) fn built_in_op(op_name: &str) -> Option<&'static Arc<OpDef>> {
        built_in(dialect_of(op_name))?.definition(op_name)
    }

    /// The op's definition, and its *stand-in*: the built-in one that it replaces, if both have the same parts.
    pub(super) fn find(&self, op_name: &str) -> Option<(&Arc<OpDef>, Option<&Arc<OpDef>>)> {
        let extended = self.extended.as_ref().and_then(|defs| defs.get(op_name));
        let def = extended.or_else(|| self.files(dialect_of(op_name)).find_map(|file| file.definition(op_name)))?;
        let replaced = if self.loaded.is_empty() { None } else { Self::built_in_op(op_name) };
        Some((def, replaced.filter(|other| !Arc::ptr_eq(def, other) && def.has_parts_of(other))))
    }

    /// Whether any op of `dialect` has a definition.
    pub(super) fn has_dialect(&self, dialect: &str) -> bool {
        is_built_in(dialect) || self.loaded.iter().any(|file| file.has_ops_of(dialect))
    }

    /// The parameters that may be left out of the type or attribute of `dialect` whose full name is `name`.
    pub(super) fn default_parameters(&self, dialect: &str, name: &str) -> &[Box<str>] {
        self.files(dialect).find_map(|file| file.declared.defaults.get(name)).map_or(&[], |parameters| parameters)
    }

    /// The definition of the op called `name`, such as `arith.addi`.
    pub fn op(&self, name: &str) -> Option<OpDefinition<'_>> {
        self.find(name).map(|(def, stand_in)| OpDefinition::new(def, stand_in.map(|other| &**other)))
    }

    /// The names of the known ops of `dialect`, sorted. There are none if the dialect is not known.
    pub fn op_names(&self, dialect: &str) -> Vec<&str> {
        let names = self.files(dialect).flat_map(DialectFile::op_names);
        let mut names: Vec<&str> = names.filter(|name| dialect_of(name) == dialect).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The names of the known ops of all dialects, sorted.
    #[doc(hidden)]
    pub fn all_op_names(&self) -> Vec<&str> {
        let loaded = self.loaded.iter().flat_map(|file| file.op_names()).map(dialect_of);
        let dialects = std::collections::BTreeSet::from_iter(BUILT_IN.iter().map(|entry| entry.0).chain(loaded));
        dialects.into_iter().flat_map(|dialect| self.op_names(dialect)).collect()
    }

    /// Whether every op of `dialect` is known, so that any other name in it is a mistake. That holds for those that
    /// no file replaces. Any other may have more ops, from other `.td` files or other releases of MLIR.
    pub fn is_complete(&self, dialect: &str) -> bool {
        self.files(dialect).any(|file| file.declared.complete.iter().any(|name| **name == *dialect))
    }

    #[cfg(feature = "import")]
    pub(super) fn is_irreplaceable(op_name: &str) -> bool {
        is_core(dialect_of(op_name)) && Self::built_in_op(op_name).is_some()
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
        // The other built-in dialects have no further flags, and are not looked at until they are used.
        let core = BUILT_IN[..CORE].iter().filter_map(|entry| built_in(entry.0));
        let files = core.chain(self.loaded.iter().map(|file| &**file));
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
    fn every_built_in_dialect_loads_and_only_the_core_is_complete_and_names_flags() {
        for (name, text) in BUILT_IN {
            let mut dialects = Dialects::default();
            if let Err(error) = dialects.load(text) {
                panic!("{name}: {error}, at `{}`", &text[error.span()]);
            }
            assert_eq!(Dialects::default().is_complete(name), is_core(name));
            assert_eq!(dialects.flag_names(), Dialects::default().flag_names());
        }
    }
}
