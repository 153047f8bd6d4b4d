//! Tells where in the user's file an op stands, when pdlvm has read only what the program made of that file.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::sync::{Arc, OnceLock};

use pdl_vm::Place;
use pdlvm_compiler::Source;
use pdlvm_ir::{Context, Dialects, Location, Module, reprint};

use super::{READ_FLAGS, Via};

/// One input, before and after the program read it.
pub(crate) struct Origin {
    via: Arc<Via>,
    dialects: Dialects,
    /// `None` if the file is bytecode. Its places are then those that it stores.
    pub(crate) written: Option<Source>,
    pub(crate) generic: Source,
    /// By offset in the generic form. Most runs never ask.
    places: OnceLock<HashMap<usize, Place>>,
}

impl Origin {
    pub(super) fn new(via: Arc<Via>, dialects: Dialects, written: Option<Source>, generic: Source) -> Self {
        Self { via, dialects, written, generic, places: OnceLock::new() }
    }

    /// The place of the op or argument that stands `offset` bytes into the generic form.
    pub(crate) fn place(&self, offset: usize) -> Option<Place> {
        self.places.get_or_init(|| self.find_places().unwrap_or_default()).get(&offset).cloned()
    }

    fn parse(&self, source: &Source) -> Option<Module> {
        source.parse(Context::with_dialects(self.dialects.clone())).ok()
    }

    fn find_places(&self) -> Option<HashMap<usize, Place>> {
        let module = self.parse(&self.generic)?;
        let bare = self.read_without_locations().filter(|bare| locations(bare).count() == locations(&module).count());
        let located = bare.as_ref().unwrap_or(&module);
        let place = |location| {
            let (file, at) = located.written_position(location)?;
            // Before MLIR 20, a part of a split file has such a name, and its lines count from the separator.
            Some(match &self.written {
                Some(written) if bare.is_some() => {
                    Place::new(written.name(), written.first_line() - 1 + at.line, at.column)
                }
                Some(written) if file.starts_with("within split at ") => {
                    Place::new(written.name(), written.first_line().max(2) - 2 + at.line, at.column)
                }
                _ => Place::new(file, at.line, at.column),
            })
        };
        let pairs = locations(&module).zip(locations(located));
        Some(pairs.filter_map(|(ours, theirs)| Some((module.source_offset(ours)?, place(theirs)?))).collect())
    }

    /// An op that has its own `loc(...)` keeps no trace of where it stands, so the program must read it again without.
    fn read_without_locations(&self) -> Option<Module> {
        let text = reprint::without_locations(self.written.as_ref()?.text())?;
        let printed = self.via.run(&READ_FLAGS.map(OsStr::new), false, text.as_bytes(), "").ok()?;
        let printed = String::from_utf8(printed).ok()?;
        let mut context = Context::with_dialects(self.dialects.clone());
        let printed = reprint::restore(&mut context, &text, &printed, &|dialect| self.via.has_dialect(dialect)).ok()?;
        self.parse(&Source::new("", printed))
    }
}

/// The location of each op, and of the arguments of its blocks.
fn locations(module: &Module) -> impl Iterator<Item = Location> {
    module.walk(module.root()).flat_map(|op| {
        let blocks = module.regions(op).iter().flat_map(|&region| module.blocks(region));
        let arguments = blocks.flat_map(|&block| module.arguments(block)).map(|&value| module.value_location(value));
        [module.location(op)].into_iter().chain(arguments)
    })
}
