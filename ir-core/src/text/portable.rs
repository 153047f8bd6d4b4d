//! Carries a pattern's constant from its own file into another module, as text that keeps its meaning.
//!
//! `distinct[0]` and `dense_resource<blob>` mean something only in their own file. A constant that mentions one is followed
//! by a section of resources, as a file would be, with the blob's data and the checksum of the file:
//!
//! ```text
//! dense_resource<blob> : tensor<1xi8> {-# dialect_resources: { builtin: { blob: "0x0100000007" } } #-}
//! distinct[0]<"mine"> {-# external_resources: { pdlvm: { file: "9F3A01C2" } } #-}
//! ```
//!
//! The module that receives it keeps each name that is free there, and otherwise chooses the first that is.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::references::{self, Mention, may_need_its_file};
use crate::lex::continues_keyword;
use crate::lex::parts::MARK;
use crate::limits::MAX_UNALIASED_BYTES;
use crate::resources::{Resource, Resources, Section};
use crate::{AttrKind, Context, Module, TypeKind};

/// The group and the key of the resource that holds the checksum of a constant's file.
const ORIGIN: (&str, &str) = ("pdlvm", "file");

/// What a context has received from other files. It belongs to the context, because linked patterns outlive a module.
#[derive(Default)]
pub(crate) struct Imports {
    /// The number here of each distinct attribute, by its file and its number there.
    ids: HashMap<(Arc<str>, u64), u64>,
    /// The key here of each blob, by its key there and its data.
    keys: HashMap<(Box<str>, Arc<str>), Box<str>>,
    /// The data, under the keys that it has here.
    pub(super) resources: Resources,
    taken: Taken,
}

/// The numbers and keys that a context's types and attributes mention.
#[derive(Default)]
struct Taken {
    ids: HashSet<u64>,
    /// No lower number is free.
    first_free_id: u64,
    keys: HashSet<Box<str>>,
    /// How many attributes, types and shared parts have been looked through.
    seen: [usize; 3],
}

/// How the checksum of a file is written.
fn origin_text(checksum: Option<u32>) -> String {
    format!("\"{:08X}\"", checksum.unwrap_or(0))
}

/// Hexadecimal digits may be written in either case.
fn is_same_data(left: &str, right: &str) -> bool {
    left.eq_ignore_ascii_case(right)
}

impl Module {
    /// `text`, a type or an attribute of this module, followed by all that it needs from this module's file.
    ///
    /// # Errors
    /// With the reason, if that cannot be had.
    #[doc(hidden)]
    pub fn export_constant(&self, text: String) -> Result<String, String> {
        if text.contains(MARK) {
            return Err(format!("a constant is past the limit of {} KiB once written out", MAX_UNALIASED_BYTES >> 10));
        } else if !may_need_its_file(&text) && self.resources.others.is_empty() {
            return Ok(text);
        }
        let (mut needed, mut has_distinct) = (Vec::new(), false);
        for (span, mention) in references::in_constant(&text) {
            match mention {
                Mention::Blob(key) => {
                    let missing =
                        || format!("the file has no data for `dense_resource<{}>`", self.context().key_text(&key));
                    let data = self.resources.blobs.get(&*key).ok_or_else(missing)?;
                    needed.push(Resource::blob(&key, &data.to_ascii_uppercase().replacen("0X", "0x", 1).into()));
                }
                Mention::Distinct(_) => has_distinct = true,
                Mention::Body(dialect) => needed.extend(self.resources_named_in(dialect, &text[span]).cloned()),
                _ => {}
            }
        }
        if has_distinct {
            let (group, key, value) = (ORIGIN.0.into(), ORIGIN.1.into(), origin_text(self.checksum).into());
            needed.push(Resource { section: Section::External, group, key, value });
        }
        needed.sort_by(|left, right| (&left.group, &left.key).cmp(&(&right.group, &right.key)));
        needed.dedup();
        Ok(if needed.is_empty() { text } else { format!("{text} {}", self.context().resources_text(&needed)) })
    }

    /// Only a dialect's own code knows how it refers to its resources, so any word in `body` may be a key.
    fn resources_named_in(&self, dialect: &str, body: &str) -> impl Iterator<Item = &Resource> {
        let words = || body.split(|letter: char| !u8::try_from(letter).is_ok_and(continues_keyword));
        self.resources.others.iter().filter(move |Resource { section, group, key, .. }| {
            (*section, &**group) == (Section::Dialect, dialect)
                && (words().any(|word| word == &**key) || body.contains(&format!("\"{key}\"")))
        })
    }

    /// What [`Self::export_constant`] gave, as plain text for this module. The same text always gives the same result.
    ///
    /// # Errors
    /// With the reason, if the constant lacks its data or cannot be renamed.
    #[doc(hidden)]
    pub fn import_constant<'t>(&mut self, text: &'t str) -> Result<Cow<'t, str>, String> {
        let is_section = |found: &(_, Mention<'_>)| found.1 == Mention::Resources;
        let section = text.ends_with("#-}").then(|| references::in_constant(text).filter(is_section).last());
        let Some((section, _)) = section.flatten() else { return Ok(text.into()) };
        let brought = self.context_mut().parse_resources(text, &[section.start]).map_err(|error| error.to_string())?;
        let (text, mut origin) = (&text[..section.start], Arc::from(""));
        for resource in brought.others {
            match resource.section {
                Section::External => origin = resource.value,
                Section::Dialect => self.import_resource(resource)?,
            }
        }
        self.context_mut().note_taken_names();
        let mut edits = Vec::new();
        for (span, mention) in references::in_constant(text) {
            match mention {
                Mention::Distinct(id) => edits.push((span, self.import_id(&origin, id).to_string())),
                Mention::Blob(key) => {
                    let missing = "the compiled patterns lack its data; compile them again from their source";
                    let key = self.import_blob(&key, brought.blobs.get(&*key).ok_or(missing)?);
                    edits.push((span, self.context().key_text(&key)));
                }
                _ => {}
            }
        }
        Ok(references::replace(text, edits).into())
    }

    /// Whether this module was parsed from the file with this checksum, as when one file holds both patterns and IR.
    fn is_from(&self, origin: &str) -> bool {
        self.checksum.is_some() && origin == origin_text(self.checksum)
    }

    fn import_id(&mut self, origin: &Arc<str>, id: u64) -> u64 {
        let is_own = self.is_from(origin);
        let Imports { ids, taken, .. } = &mut self.context_mut().imports;
        *ids.entry((origin.clone(), id)).or_insert_with(|| {
            if taken.ids.insert(id) || is_own {
                return id;
            }
            while !taken.ids.insert(taken.first_free_id) {
                taken.first_free_id += 1;
            }
            taken.first_free_id
        })
    }

    fn import_blob(&mut self, key: &str, data: &Arc<str>) -> Box<str> {
        let (imports, own) = (&self.context().imports, &self.resources.blobs);
        let theirs = (Box::from(key), data.clone());
        if let Some(known) = imports.keys.get(&theirs) {
            return known.clone();
        }
        let is_taken = |key: &str| own.contains_key(key) || imports.taken.keys.contains(key);
        let (mut ours, mut suffix) = (key.to_owned(), 0);
        if !own.get(key).is_some_and(|own| is_same_data(own, data)) {
            while is_taken(&ours) {
                suffix += 1;
                ours = format!("{key}_{suffix}");
            }
        }
        let (ours, imports) = (Box::<str>::from(ours), &mut self.context_mut().imports);
        imports.taken.keys.insert(ours.clone());
        imports.resources.blobs.insert(ours.clone(), data.clone());
        imports.keys.insert(theirs, ours.clone());
        ours
    }

    /// Another dialect's resource keeps its key, since it is not known what would have to be renamed with it.
    fn import_resource(&mut self, resource: Resource) -> Result<(), String> {
        let imported = &self.context().imports.resources.others;
        if self.resources.others.iter().chain(imported).any(|known| clashes(known, &resource)) {
            let Resource { group, key, .. } = resource;
            return Err(format!("the input has other data for the resource `{key}` of `{group}`; rename one of them"));
        } else if !imported.contains(&resource) {
            self.context_mut().imports.resources.others.push(resource);
        }
        Ok(())
    }

    /// Must be called once the module is parsed from `text`.
    pub(super) fn note_origin(&mut self, text: &str) {
        let has_patterns = ["pdl.pattern", "pdl_interp.func"].iter().any(|name| self.context().has_op_name(name));
        self.checksum = has_patterns.then(|| crc32fast::hash(text.as_bytes()));
        if self.reuses_imported_names(text) {
            let context = self.context_mut();
            context.imports = Imports::default();
            context.renew_id();
        }
    }

    /// Whether `text` has its own meaning for a name that patterns, linked to the context earlier, rely on.
    fn reuses_imported_names(&self, text: &str) -> bool {
        let Imports { ids, resources, .. } = &self.context().imports;
        if ids.is_empty() && resources.blobs.is_empty() && resources.others.is_empty() {
            return false;
        }
        let foreign = ids.iter().filter(|((origin, id), ours)| !self.is_from(origin) || id != *ours);
        let foreign: HashSet<u64> = foreign.map(|(_, &ours)| ours).collect();
        let differs = |key: &str| match (resources.blobs.get(key), self.resources.blobs.get(key)) {
            (Some(imported), Some(own)) => !is_same_data(imported, own),
            (imported, _) => imported.is_some(),
        };
        self.resources.blobs.keys().any(|key| differs(key))
            || self.resources.others.iter().any(|own| resources.others.iter().any(|other| clashes(own, other)))
            || references::in_file(text).any(|(_, mention)| match mention {
                Mention::Distinct(id) => foreign.contains(&id),
                Mention::Blob(key) => differs(&key),
                _ => false,
            })
    }
}

fn clashes(left: &Resource, right: &Resource) -> bool {
    (left.section, &left.group, &left.key) == (right.section, &right.group, &right.key) && left.value != right.value
}

impl Context {
    /// Looks through what was interned since the last call.
    fn note_taken_names(&mut self) {
        let mut taken = std::mem::take(&mut self.imports.taken);
        let (attrs, types, parts) = (self.attrs.items(), self.types.items(), self.parts.texts());
        let [old_attrs, old_types, old_parts] =
            std::mem::replace(&mut taken.seen, [attrs.len(), types.len(), parts.len()]);
        let mut texts: Vec<&str> = parts[old_parts..].iter().map(|part| &**part).collect();
        for kind in &attrs[old_attrs..] {
            match kind {
                AttrKind::Distinct { id, .. } => _ = taken.ids.insert(*id),
                AttrKind::DenseResource { key, .. } => _ = taken.keys.insert(self.name_text(*key).into()),
                AttrKind::Opaque { data, .. } => texts.push(data),
                _ => {}
            }
        }
        for kind in &types[old_types..] {
            if let TypeKind::Opaque { data, .. } = kind {
                texts.push(data);
            }
        }
        for (_, mention) in texts.into_iter().filter(|text| may_need_its_file(text)).flat_map(references::in_constant) {
            match mention {
                Mention::Distinct(id) => _ = taken.ids.insert(id),
                Mention::Blob(key) => _ = taken.keys.insert(key.into()),
                _ => {}
            }
        }
        self.imports.taken = taken;
    }
}
