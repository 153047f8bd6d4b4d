//! What stands around the top-level op: aliases for maps, sets and shared parts before it, and for locations after it.

use std::io;

use hashbrown::{HashMap, HashSet};

use super::parts::PartStyle;
use super::{Printer, Sink, Writer};
use crate::location::LocationPart;
use crate::text::alias_names;
use crate::{Attr, AttrKind, Location, LocationKind, Module, Position};

/// A location as it is printed: with no part it is unknown, and with several it is their fusion.
type Parts = smallvec::SmallVec<[LocationPart; 1]>;

#[derive(Default)]
pub(super) struct LocationAliases {
    /// The numbers of location attributes.
    written: HashMap<Attr, u32>,
    /// The numbers of all other locations.
    others: HashMap<Parts, u32>,
    /// By number. Each comes after those that it is made of.
    definitions: Vec<Parts>,
}

impl LocationAliases {
    fn number(&mut self, module: &Module, parts: Parts) -> u32 {
        if let [LocationPart::Written(attr)] = parts[..] {
            return self.number_attr(module, attr);
        } else if let Some(&number) = self.others.get(&parts) {
            return number;
        }
        for &part in parts.iter().filter(|_| parts.len() > 1) {
            self.number(module, [part].into());
        }
        self.definitions.push(parts.clone());
        *self.others.entry(parts).or_insert(self.definitions.len() as u32 - 1)
    }

    /// Only the parser gives ops location attributes, so their depth is within its limit.
    fn number_attr(&mut self, module: &Module, attr: Attr) -> u32 {
        if let Some(&number) = self.written.get(&attr) {
            return number;
        }
        let children = match module.context().attr_kind(attr) {
            AttrKind::Location(LocationKind::Named { child, .. }) => child.as_slice(),
            AttrKind::Location(LocationKind::CallSite { callee, caller }) => &[*callee, *caller],
            AttrKind::Location(LocationKind::Fused { parts, .. }) => parts,
            _ => &[],
        };
        for &child in children {
            self.number_attr(module, child);
        }
        self.definitions.push([LocationPart::Written(attr)].into());
        *self.written.entry(attr).or_insert(self.definitions.len() as u32 - 1)
    }
}

impl Printer<'_> {
    /// Gives each affine map, affine set and shared part in the ops an alias, and writes their definitions.
    pub(super) fn define_leading_aliases(&mut self) {
        let (module, context) = (self.module, self.context);
        if context.parts.are_aliased {
            self.parts = PartStyle::Aliases { numbers: HashMap::new(), undefined: Vec::new() };
        } else if !context
            .attrs
            .items()
            .iter()
            .any(|kind| matches!(kind, AttrKind::AffineMap { .. } | AttrKind::AffineSet { .. }))
        {
            return;
        }
        // Writing each distinct type and attribute once, to nowhere, finds what is in them.
        self.discovered = Some(Default::default());
        let (mut types, mut dicts) = (vec![true; context.types.items().len()], vec![true; context.dicts.count()]);
        let is_new = |unseen: &mut [bool], index: usize| std::mem::take(&mut unseen[index]);
        let visit = |writer: &mut Writer<'_>, attr| match *context.attr_kind(attr) {
            AttrKind::Dense { ty, .. } => writer.ty(ty),
            _ => writer.attr(attr),
        };
        for op in module.walk(module.root()) {
            for dict in [module.properties(op), module.attributes(op)] {
                if is_new(&mut dicts, dict.index()) {
                    context.dict_entries(dict).iter().for_each(|entry| visit(&mut self.writer, entry.1));
                }
            }
            if let Some(attr) = module.raw_properties(op) {
                visit(&mut self.writer, attr);
            }
            let mut visit_type = |value| {
                if is_new(&mut types, module.value_type(value).index()) {
                    self.writer.ty(module.value_type(value));
                }
            };
            module.results(op).for_each(&mut visit_type);
            for &block in module.regions(op).iter().flat_map(|&region| module.blocks(region)) {
                module.arguments(block).iter().copied().for_each(&mut visit_type);
            }
            self.out.clear();
        }
        for attr in self.discovered.take().into_iter().flatten().flatten() {
            self.writer.attr(attr);
            self.enclosed(" = ", "\n", |writer| writer.affine(attr));
        }
        let end = self.out.len();
        self.define_parts(end);
    }

    /// The distinct places that `location` stands for.
    fn location_parts(&mut self, location: Location) -> Parts {
        if let Some(part) = self.module.lone_location_part(location) {
            return [part].into();
        }
        let (context, mut parts) = (self.context, Parts::new());
        let found = self.fusions.parts(self.module, location);
        for part in &found {
            match part {
                LocationPart::Written(attr) if found.len() > 1 => {
                    parts.extend(context.fusion_parts(attr, None).iter().copied().map(LocationPart::Written));
                }
                _ => parts.push(*part),
            }
        }
        if parts.len() > 1 {
            let mut seen = HashSet::new();
            parts.retain(|part| seen.insert(*part));
        }
        parts
    }

    /// ` loc(...)`
    pub(super) fn trailing_location(&mut self, location: Location) {
        let (module, parts) = (self.module, self.location_parts(location));
        self.put(" loc(");
        match self.location_aliases.as_mut().map(|aliases| aliases.number(module, parts.clone())) {
            Some(number) => self.alias(alias_names::LOCATION, number),
            None => self.location_body(&parts, None),
        }
        self.put(")");
    }

    fn location_body(&mut self, parts: &[LocationPart], aliases: Option<&LocationAliases>) {
        match *parts {
            [] => self.put("unknown"),
            [LocationPart::Source(position)] => self.source_location(position),
            [LocationPart::Written(attr)] => self.location(attr, aliases.map(|aliases| &aliases.written)),
            _ => {
                self.put("fused[");
                self.each(parts, |printer, &part| match (aliases, part) {
                    (Some(aliases), LocationPart::Written(attr)) => {
                        printer.alias(alias_names::LOCATION, aliases.written[&attr])
                    }
                    (Some(aliases), _) => printer.alias(alias_names::LOCATION, aliases.others[&[part][..]]),
                    (None, _) => printer.location_body(&[part], None),
                });
                self.put("]");
            }
        }
    }

    fn source_location(&mut self, position: Position) {
        self.writer.file_range(self.module.source_name(), position, position);
    }

    pub(super) fn define_location_aliases(&mut self, sink: &mut Sink<'_>) -> io::Result<()> {
        let aliases = self.location_aliases.take().unwrap_or_default();
        for (parts, number) in aliases.definitions.iter().zip(0..) {
            let start = self.out.len();
            self.alias(alias_names::LOCATION, number);
            self.put(" = loc(");
            self.location_body(parts, Some(&aliases));
            self.put(")\n");
            self.define_parts(start);
            self.flush_if_full(sink)?;
        }
        Ok(())
    }
}
