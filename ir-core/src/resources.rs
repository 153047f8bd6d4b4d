//! The entries of a text's resource section, which are kept so that they can be printed again.

use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Section {
    Dialect,
    External,
}

impl Section {
    pub(crate) const ALL: [Section; 2] = [Section::Dialect, Section::External];

    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Section::Dialect => "dialect_resources",
            Section::External => "external_resources",
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Resource {
    pub(crate) section: Section,
    /// The dialect or the tool.
    pub(crate) group: Box<str>,
    pub(crate) key: Box<str>,
    /// As written: a string with its quotes, `true` or `false`.
    pub(crate) value: Arc<str>,
}

/// The resources of one file.
#[derive(Default)]
pub(crate) struct Resources {
    /// The data of `dense_resource` attributes, by key.
    pub(crate) blobs: hashbrown::HashMap<Box<str>, Arc<str>>,
    /// Those of other dialects and of tools, in their order. What refers to them is not known.
    pub(crate) others: Vec<Resource>,
}

impl Resources {
    /// Of two blobs with one key the later counts, as in MLIR.
    pub(crate) fn add(&mut self, resource: Resource) {
        match (resource.section, &*resource.group) {
            (Section::Dialect, BLOB_GROUP) => _ = self.blobs.insert(resource.key, resource.value),
            _ => self.others.push(resource),
        }
    }
}

const BLOB_GROUP: &str = "builtin";

impl Resource {
    pub(crate) fn blob(key: &str, data: &Arc<str>) -> Self {
        Self { section: Section::Dialect, group: BLOB_GROUP.into(), key: key.into(), value: data.clone() }
    }
}
