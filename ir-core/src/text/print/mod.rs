//! IR to text.
//!
//! An op is written whole before any of its regions, which leave holes to be filled in afterwards. So a custom form can
//! give up at any point and be replaced by the generic form, and nothing recurses on the nesting of regions.

mod aliases;
mod attributes;
mod cache;
mod names;
mod ops;
mod parts;
mod regions;
mod resources;
mod types;
mod writer;

use std::io;
use std::ops::{Deref, DerefMut};

use cache::{BLOCK, Cache, Cached};
pub(crate) use regions::RegionStyle;
use writer::{Sink, Writer};

use crate::location::Fusions;
use crate::text::declarative::PrintedForms;
use crate::{Attr, Dict, Module, Name, Op, Type};

/// How to print a module. The default is custom forms where they are known, and no locations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PrintOptions {
    generic: bool,
    locations: bool,
}

impl PrintOptions {
    /// Whether every op is printed in generic form.
    #[must_use]
    pub fn generic(self, generic: bool) -> Self {
        Self { generic, ..self }
    }

    /// Whether ops and arguments are printed with their `loc(...)`.
    #[must_use]
    pub fn locations(self, locations: bool) -> Self {
        Self { locations, ..self }
    }
}

/// The custom form cannot say all that the op holds. What it wrote is dropped, and the generic form is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unprintable;

/// The result of writing an op's custom form.
pub(crate) type Printed<T = ()> = Result<T, Unprintable>;

/// A [`Writer`] that also knows values, blocks and regions.
pub(crate) struct Printer<'a> {
    writer: Writer<'a>,
    module: &'a Module,
    options: PrintOptions,
    cache: Cache,
    names: names::Names,
    styles: Vec<Option<ops::Style>>,
    holes: Vec<regions::Hole>,
    /// `None` if locations are written in place.
    location_aliases: Option<aliases::LocationAliases>,
    fusions: Fusions,
    indent: usize,
    pub(crate) forms: PrintedForms,
}

impl<'a> Deref for Printer<'a> {
    type Target = Writer<'a>;

    #[inline]
    fn deref(&self) -> &Writer<'a> {
        &self.writer
    }
}

impl DerefMut for Printer<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.writer
    }
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, options: &PrintOptions) -> Self {
        Self {
            writer: Writer::new(module.context()),
            module,
            options: options.clone(),
            cache: Cache::default(),
            names: names::Names::new(module),
            styles: Vec::new(),
            holes: Vec::new(),
            location_aliases: None,
            fusions: Fusions::default(),
            indent: 0,
            forms: PrintedForms::default(),
        }
    }

    #[inline]
    pub(crate) fn module(&self) -> &'a Module {
        self.module
    }

    #[inline]
    pub(crate) fn ty(&mut self, ty: Type) {
        self.cached(Cached::Type, ty.index(), |writer| writer.ty(ty));
    }

    #[inline]
    pub(crate) fn attr(&mut self, attr: Attr) {
        self.cached(Cached::Attr, attr.index(), |writer| writer.attr(attr));
    }

    /// `{a = 1 : i32}`, even if it is empty.
    #[inline]
    pub(crate) fn dict(&mut self, dict: Dict) {
        self.cached(Cached::Dict, dict.index(), |writer| {
            writer.entries(writer.context.dict_entries(dict).iter().copied())
        });
    }

    /// Writes the items with commas between them.
    #[inline]
    pub(crate) fn each<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        let mut is_first = true;
        for item in items {
            if !std::mem::take(&mut is_first) {
                self.put(", ");
            }
            write(self, item);
        }
    }

    /// `i1, i8`
    #[inline]
    pub(crate) fn types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.each(types, Self::ty);
    }

    /// What follows an arrow: one type, or any other number in parentheses.
    #[inline]
    pub(crate) fn result_types(&mut self, mut types: impl ExactSizeIterator<Item = Type>) {
        let first = types.next();
        match first {
            Some(only) if types.len() == 0 && !self.is_function(only) => self.ty(only),
            _ => {
                self.put("(");
                self.types(first.into_iter().chain(types));
                self.put(")");
            }
        }
    }

    /// `(i1, i8) -> i8`
    #[inline]
    pub(crate) fn signature(
        &mut self,
        inputs: impl Iterator<Item = Type>,
        results: impl ExactSizeIterator<Item = Type>,
    ) {
        self.put("(");
        self.types(inputs);
        self.put(") -> ");
        self.result_types(results);
    }

    /// Writes `prefix` and a dictionary of the op's discardable attributes and of its properties that are not
    /// `elided`. Writes nothing if there are none. `prefix` is `" "` or `" attributes "`.
    ///
    /// It fails if a name would be there twice.
    pub(crate) fn attr_dict(&mut self, op: Op, prefix: &str, elided: impl Fn(&str, Attr) -> bool) -> Printed {
        let (module, context) = (self.module, self.context);
        let properties = context.dict_entries(module.properties(op)).iter().copied();
        let discardable = module.attributes(op);
        if discardable != Dict::EMPTY
            && properties.clone().any(|(name, _)| context.dict_get(discardable, name).is_some())
        {
            return Err(Unprintable);
        }
        let mut entries: Vec<(Name, Attr)> =
            properties.filter(|&(name, attr)| !elided(context.name_text(name), attr)).collect();
        if !entries.is_empty() {
            entries.extend(context.dict_entries(discardable));
            entries.sort_unstable_by_key(|entry| context.name_text(entry.0));
            self.put(prefix);
            self.entries(entries);
        } else if discardable != Dict::EMPTY {
            self.put(prefix);
            self.dict(discardable);
        }
        Ok(())
    }

    /// Starts a line, `extra` levels further in than the op.
    #[inline]
    pub(crate) fn newline(&mut self, extra: usize) {
        const LINE: &[u8; BLOCK] = b"\n                               ";
        let end = self.out.len() + 1 + 2 * (self.indent + extra);
        self.out.extend_from_slice(LINE);
        self.out.resize(end, b' ');
    }

    fn file(&mut self, sink: &mut Sink<'_>) -> io::Result<()> {
        self.watch_blobs();
        self.define_leading_aliases();
        self.location_aliases = Some(Default::default());
        if self.options.locations {
            self.fusions = Fusions::of_ops_in(self.module, self.module.root());
        }
        self.tree(self.module.root(), sink)?;
        self.put("\n");
        self.define_location_aliases(sink)?;
        self.resource_section(sink)
    }
}

impl Module {
    /// Writes the module as MLIR text, in chunks of about 64 KiB.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn print(&self, options: &PrintOptions, out: &mut dyn io::Write) -> io::Result<()> {
        let mut printer = Printer::new(self, options);
        printer.file(&mut Some(out))?;
        out.write_all(&printer.out)
    }

    /// The module as MLIR text.
    pub fn to_text(&self, options: &PrintOptions) -> String {
        let mut printer = Printer::new(self, options);
        printer.file(&mut None).expect("only a sink can fail");
        printer.writer.into_string()
    }

    /// Like [`Self::to_text`], but with no aliases, so that several such texts can be joined into one file.
    #[doc(hidden)]
    pub fn to_text_without_aliases(&self, options: &PrintOptions) -> String {
        let mut printer = Printer::new(self, options);
        printer.watch_blobs();
        printer.tree(self.root(), &mut None).expect("only a sink can fail");
        printer.put("\n");
        printer.resource_section(&mut None).expect("only a sink can fail");
        printer.writer.into_string()
    }

    /// One op with its regions, with no aliases and no last newline. The IR need not be valid.
    ///
    /// What [`Context::attr_text`](crate::Context::attr_text) would leave out is left out here too. Values are named as
    /// in the text of the function that holds the op, which takes a pass over that function.
    pub fn op_text(&self, op: Op, options: &PrintOptions) -> String {
        let mut printer = Printer::new(self, options);
        printer.name_surroundings(op);
        printer.tree(op, &mut None).expect("only a sink can fail");
        printer.writer.into_string()
    }
}
