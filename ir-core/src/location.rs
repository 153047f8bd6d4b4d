//! Where ops come from.
//!
//! Parsing and rewriting only record locations: a byte offset, or a list of other locations. Lines, columns and
//! flattened fusions are worked out when someone asks.

use hashbrown::{HashMap, HashSet};

use crate::limits::MAX_TEXT_BYTES;
use crate::line_index::{LineIndex, Position};
use crate::{Attr, AttrKind, Context, Module, Name, Op};

/// The origin of an op or a block argument, as a handle into its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location(u32);

/// Set in a location that is a byte offset in the source. Any other is an index into [`Locations::records`].
const IN_SOURCE: u32 = 1 << 31;
/// Heads a record of an attribute and an offset. Any other head is the number of fused locations that follow.
const WRITTEN: u32 = u32::MAX;

impl Location {
    /// No known origin.
    pub const UNKNOWN: Location = Location(0);

    /// The place `offset` bytes into the module's source, which is shorter than 2 GiB.
    #[inline]
    pub(crate) fn in_source(offset: usize) -> Self {
        Self(IN_SOURCE | offset as u32)
    }
}

/// One of the origins that a [`Location`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LocationPart {
    /// A place in the module's source, where no `loc(...)` was written.
    Source(Position),
    /// A location attribute, as written in `loc(...)`.
    Written(Attr),
}

/// What a location attribute is. Each [`Attr`] in it but the metadata is a location too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's example shows its fields")]
pub enum LocationKind {
    /// `unknown`
    Unknown,
    /// `"a.c":1:2 to 3:4`, or with both ends alike `"a.c":1:2`
    File { name: Name, start: Position, end: Position },
    /// `"name"("a.c":1:2)`
    Named { name: Name, child: Option<Attr> },
    /// `callsite("callee" at "caller")`
    CallSite { callee: Attr, caller: Attr },
    /// `fused<"metadata">["a", "b"]`
    Fused { metadata: Option<Attr>, parts: Box<[Attr]> },
}

impl Context {
    pub(crate) fn is_unknown_location(&self, attr: Attr) -> bool {
        matches!(self.attr_kind(attr), AttrKind::Location(LocationKind::Unknown))
    }

    /// The locations that `attr` adds to a fusion with `metadata`: the parts of a like fusion, and none if unknown.
    pub(crate) fn fusion_parts<'a>(&'a self, attr: &'a Attr, metadata: Option<Attr>) -> &'a [Attr] {
        match self.attr_kind(*attr) {
            AttrKind::Location(LocationKind::Unknown) => &[],
            AttrKind::Location(LocationKind::Fused { metadata: own, parts }) if *own == metadata => parts,
            _ => std::slice::from_ref(attr),
        }
    }

    /// The fusion of location attributes, simplified as MLIR does it.
    pub(crate) fn fused_location(&mut self, written: &[Attr], metadata: Option<Attr>) -> Attr {
        let (mut seen_written, mut seen) = (HashSet::new(), HashSet::new());
        let distinct = written.iter().filter(|&&attr| seen_written.insert(attr));
        let parts = distinct.flat_map(|attr| self.fusion_parts(attr, metadata)).copied();
        let mut parts: Vec<Attr> = parts.filter(|&part| !self.is_unknown_location(part) && seen.insert(part)).collect();
        if parts.is_empty() {
            parts.push(self.intern_attr(AttrKind::Location(LocationKind::Unknown)));
        }
        match parts[..] {
            [only] if metadata.is_none() => only,
            _ => self.intern_attr(AttrKind::Location(LocationKind::Fused { metadata, parts: parts.into() })),
        }
    }
}

pub(crate) struct Locations {
    records: Vec<u32>,
    written: Vec<Attr>,
    source_name: Box<str>,
    lines: LineIndex,
}

impl Default for Locations {
    fn default() -> Self {
        // The first record is the fusion of nothing, which is `Location::UNKNOWN`.
        Self { records: vec![0], written: Vec::new(), source_name: "".into(), lines: LineIndex::new("", 1) }
    }
}

enum Record<'a> {
    Source(u32),
    Written { slot: usize, offset: u32 },
    Fused(&'a [u32]),
}

impl Locations {
    fn record(&self, location: Location) -> Record<'_> {
        if location.0 & IN_SOURCE != 0 {
            return Record::Source(location.0 & !IN_SOURCE);
        }
        let rest = &self.records[location.0 as usize + 1..];
        match self.records[location.0 as usize] {
            WRITTEN => Record::Written { slot: rest[0] as usize, offset: rest[1] },
            count => Record::Fused(&rest[..count as usize]),
        }
    }

    /// The handle of the next record. Once the table is full, new locations are unknown.
    #[inline]
    fn next(&self) -> Option<Location> {
        (self.records.len() < IN_SOURCE as usize).then_some(Location(self.records.len() as u32))
    }
}

impl Module {
    /// Names the text that source locations point into, and notes where its lines start.
    pub(crate) fn set_source(&mut self, name: &str, text: &str, first_line: u32) {
        (self.locations.source_name, self.locations.lines) = (name.into(), LineIndex::new(text, first_line));
        // Most lines are one op, and hardly any op is shorter than this.
        const SHORTEST_OP: usize = 16;
        self.reserve(self.locations.lines.line_count().min(text.len().min(MAX_TEXT_BYTES) / SHORTEST_OP));
    }

    /// The name of the text that the module was parsed from.
    pub fn source_name(&self) -> &str {
        &self.locations.source_name
    }

    /// The line and column of a byte offset in the module's source.
    pub fn source_position(&self, offset: usize) -> Position {
        self.locations.lines.position(offset)
    }

    /// The location `attr`, as written on something that stands `offset` bytes into the source.
    pub(crate) fn written_location(&mut self, attr: Attr, offset: usize) -> Location {
        let table = &mut self.locations;
        let Some(location) = table.next() else { return Location::UNKNOWN };
        table.records.extend([WRITTEN, table.written.len() as u32, offset as u32]);
        table.written.push(attr);
        location
    }

    /// The location of a module that the source only implies: line 0, column 0.
    pub(crate) fn whole_source_location(&mut self) -> Location {
        let (name, start) = (self.locations.source_name.clone(), Position { line: 0, column: 0 });
        let kind = LocationKind::File { name: self.context_mut().name(&name), start, end: start };
        let attr = self.context_mut().intern_attr(AttrKind::Location(kind));
        self.written_location(attr, 0)
    }

    /// The first file, line and column in the `loc(...)` that was written for `location`, looking through names, call
    /// sites (the callee first) and fusions.
    pub fn written_position(&self, location: Location) -> Option<(&str, Position)> {
        if let Record::Source(_) = self.locations.record(location) {
            return None;
        }
        let (context, mut seen) = (self.context(), HashSet::new());
        let written = |part| if let LocationPart::Written(attr) = part { Some(attr) } else { None };
        let mut pending: Vec<Attr> =
            Fusions::default().parts(self, location).into_iter().rev().filter_map(written).collect();
        while let Some(attr) = pending.pop() {
            match context.attr_kind(attr) {
                AttrKind::Location(kind) if seen.insert(attr) => match kind {
                    LocationKind::File { name, start, .. } if start.line > 0 => {
                        return Some((context.name_text(*name), *start));
                    }
                    LocationKind::Named { child, .. } => pending.extend(child),
                    LocationKind::CallSite { callee, caller } => pending.extend([caller, callee]),
                    LocationKind::Fused { parts, .. } => pending.extend(parts.iter().rev()),
                    LocationKind::File { .. } | LocationKind::Unknown => {}
                },
                _ => {}
            }
        }
        None
    }

    /// The fusion of the locations of `ops`, in their order.
    #[inline]
    pub fn fuse_locations(&mut self, ops: &[Op]) -> Location {
        if let [op] = ops {
            return self.location(*op);
        }
        let Some(location) = self.locations.next() else { return Location::UNKNOWN };
        self.locations.records.push(ops.len() as u32);
        for &op in ops {
            let part = self.location(op);
            self.locations.records.push(part.0);
        }
        location
    }

    /// The byte offset in the source of what `location` was read for. For a fusion, that of its last part.
    pub fn source_offset(&self, mut location: Location) -> Option<usize> {
        loop {
            match self.locations.record(location) {
                Record::Source(offset) | Record::Written { offset, .. } => return Some(offset as usize),
                Record::Fused(parts) => location = Location(*parts.last()?),
            }
        }
    }

    /// The one origin of a location that is no fusion.
    pub(crate) fn lone_location_part(&self, location: Location) -> Option<LocationPart> {
        match self.locations.record(location) {
            Record::Source(offset) => Some(LocationPart::Source(self.source_position(offset as usize))),
            Record::Written { slot, .. } => Some(LocationPart::Written(self.locations.written[slot])),
            Record::Fused(_) => None,
        }
    }
}

/// Flattens the fusions that rewrites made.
///
/// Each rewrite in a chain fuses the location that the last one made. So a fusion that is met for a second time has its
/// parts stored, and later walks stop there. Storing them for every fusion would take quadratic memory.
#[derive(Default)]
pub(crate) struct Fusions {
    met: HashSet<Location>,
    stored: HashMap<Location, Vec<LocationPart>>,
}

impl Fusions {
    /// Ready for the locations of all ops in `root`, whatever the order in which they are asked for.
    pub(crate) fn of_ops_in(module: &Module, root: Op) -> Self {
        let is_fusion = |&location: &Location| matches!(module.locations.record(location), Record::Fused([_, ..]));
        let mut locations: Vec<Location> = module.walk(root).map(|op| module.location(op)).filter(is_fusion).collect();
        // A fusion comes after its parts in the table.
        locations.sort_unstable_by_key(|location| location.0);
        let mut fusions = Self::default();
        for location in locations {
            let parts = fusions.parts(module, location);
            fusions.stored.insert(location, parts);
        }
        fusions
    }

    /// The distinct origins that `location` stands for, in order. There are none if it is unknown, and several if
    /// rewrites fused it.
    pub(crate) fn parts(&mut self, module: &Module, location: Location) -> Vec<LocationPart> {
        self.walk(module, location, true)
    }

    fn walk(&mut self, module: &Module, location: Location, may_store: bool) -> Vec<LocationPart> {
        let (mut parts, mut pending) = (Vec::new(), vec![location]);
        let (mut seen_parts, mut seen_fusions) = (HashSet::new(), HashSet::new());
        while let Some(location) = pending.pop() {
            let Record::Fused(fused) = module.locations.record(location) else {
                parts.extend(module.lone_location_part(location).filter(|&part| seen_parts.insert(part)));
                continue;
            };
            if !seen_fusions.insert(location) {
                continue;
            } else if may_store && !self.stored.contains_key(&location) && !self.met.insert(location) {
                let inner = self.walk(module, location, false);
                self.stored.insert(location, inner);
            }
            match self.stored.get(&location) {
                Some(inner) => parts.extend(inner.iter().filter(|&&part| seen_parts.insert(part))),
                None => pending.extend(fused.iter().rev().map(|&raw| Location(raw))),
            }
        }
        parts
    }
}
