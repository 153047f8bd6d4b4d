//! The section `{-# ... #-}` at the end of a file. As in MLIR, it has only the blobs that the text before it mentions.

use std::io;

use hashbrown::HashSet;

use super::{Printer, Sink, Writer};
use crate::Context;
use crate::resources::{Resource, Section};
use crate::text::references::{self, Mention};

impl Context {
    /// The key of a resource, in quotes if it needs them.
    pub(in crate::text) fn key_text(&self, key: &str) -> String {
        let mut writer = Writer::new(self);
        writer.keyword_or_string(key);
        writer.into_string()
    }

    /// A section of `resources`, on one line.
    pub(in crate::text) fn resources_text(&self, resources: &[Resource]) -> String {
        let mut writer = Writer::new(self);
        writer.resources(resources, |writer, _| writer.put(" "), &mut None).expect("only a sink can fail");
        writer.into_string()
    }
}

impl Writer<'_> {
    /// Notes the blobs that the text of another dialect's type or attribute mentions.
    pub(super) fn note_blobs_in(&mut self, data: &str) {
        if let Some(blobs) = self.blobs.as_mut().filter(|_| data.contains("dense_resource")) {
            let key = |(_, mention)| if let Mention::Blob(key) = mention { Some(Box::from(key)) } else { None };
            blobs.extend(references::in_constant(data).filter_map(key));
        }
    }

    /// `line` starts a line that is indented so many levels.
    fn resources(&mut self, all: &[Resource], line: fn(&mut Self, usize), sink: &mut Sink<'_>) -> io::Result<()> {
        let open = |writer: &mut Self, position: usize, depth: usize, name: &str| {
            writer.put(if position > 0 { "," } else { "" });
            line(writer, depth);
            writer.keyword_or_string(name);
            writer.put(": ");
        };
        let of = |section| all.iter().filter(|resource| resource.section == section).collect::<Vec<_>>();
        self.put("{-#");
        for (position, section) in Section::ALL.map(of).iter().filter(|section| !section.is_empty()).enumerate() {
            open(self, position, 1, section[0].section.keyword());
            self.put("{");
            for (position, group) in section.chunk_by(|left, right| left.group == right.group).enumerate() {
                open(self, position, 2, &group[0].group);
                self.put("{");
                for (position, resource) in group.iter().enumerate() {
                    open(self, position, 3, &resource.key);
                    self.put(&resource.value);
                    self.flush_if_full(sink)?;
                }
                line(self, 2);
                self.put("}");
            }
            line(self, 1);
            self.put("}");
        }
        line(self, 0);
        self.put("#-}");
        Ok(())
    }
}

impl Printer<'_> {
    /// Starts to note which blobs are mentioned, if there are any to print.
    pub(super) fn watch_blobs(&mut self) {
        let has_blobs = !(self.module.resources.blobs.is_empty() && self.context.imports.resources.blobs.is_empty());
        self.blobs = has_blobs.then(Vec::new);
    }

    pub(super) fn resource_section(&mut self, sink: &mut Sink<'_>) -> io::Result<()> {
        let (own, imported) = (&self.module.resources, &self.context.imports.resources);
        let (mentioned, mut seen) = (self.blobs.take().unwrap_or_default(), HashSet::new());
        let blob = |key: &str| Some(Resource::blob(key, own.blobs.get(key).or(imported.blobs.get(key))?));
        let mut all: Vec<Resource> =
            mentioned.iter().filter(|&key| seen.insert(key)).filter_map(|key| blob(key)).collect();
        all.extend(
            own.others.iter().chain(imported.others.iter().filter(|other| !own.others.contains(other))).cloned(),
        );
        if all.is_empty() {
            return Ok(());
        }
        self.put("\n");
        let line = |writer: &mut Writer<'_>, depth| writer.put(&"\n      "[..1 + 2 * depth]);
        self.writer.resources(&all, line, sink)?;
        self.put("\n");
        Ok(())
    }
}
