//! Resolves a program's names, constants and natives for one host, into side tables. The code is never patched.
//!
//! What only rewrites use is resolved at its first use, so linking costs little more for 10,000 patterns than for ten.

use std::hint::select_unpredictable;

use super::calls;
use crate::bytecode::{
    CallId, Instr, LateId, PatternIndex, PlaceId, Program, ShapeId, ShapeRow, Tables, Target, TemplateId, Typing,
};
use crate::error::{HostError, LinkError, LinkFault, RewriteError};
use crate::host::{Counts, Handle, HandleMap, Host};
use crate::natives::{NativeId, Natives};

/// A row of a program's table, by which a switch jumps. The default is one that no switch has a case for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Key(pub(crate) u32);

impl Default for Key {
    fn default() -> Self {
        Key(u32::MAX)
    }
}

/// What the program knows of one op name. Most names have one shape, so the first is kept here.
#[derive(Clone, Copy, Default)]
pub(crate) struct NameEntry {
    pub(crate) name: Key,
    pub(crate) shape: Key,
    pub(crate) counts: Counts,
    pub(crate) has_further_shapes: bool,
}

pub(super) struct Template<H: Host> {
    template: H::Template,
    /// Whether the host works out the result types.
    pub(super) infers: bool,
    /// Whether its ops have no regions, and all the attributes that it names.
    pub(super) is_plain: bool,
}

/// By the rows of the program's tables, and for switches the other way round. A name is `None` if no op can have it.
pub(crate) struct Links<H: Host> {
    pub(crate) op_names: Vec<Option<H::OpName>>,
    pub(super) attr_names: Vec<Option<H::AttrName>>,
    shapes: Vec<(Option<H::OpName>, Counts)>,
    pub(super) types: Vec<H::Type>,
    pub(super) attrs: Vec<H::Attr>,
    pub(crate) natives: Vec<NativeId>,
    late_types: Vec<Option<H::Type>>,
    late_attrs: Vec<Option<H::Attr>>,
    /// Those that were used so far. They lie side by side, since each on its own would be lost among the host's ops.
    templates: Vec<Template<H>>,
    template_positions: Vec<Option<u32>>,
    names: HandleMap<H::OpName, NameEntry>,
    /// The shapes after the first of each name, in order.
    further_shapes: Vec<((u32, Counts), Key)>,
    type_keys: HandleMap<H::Type, Key>,
    attr_keys: HandleMap<H::Attr, Key>,
}

impl<H: Host> Links<H> {
    pub(super) fn new(program: &Program<'_>, host: &mut H, natives: &Natives<'_, H>) -> Result<Self, LinkError> {
        let tables = program.tables();
        let mut linker = Linker { tables: &tables, faults: Vec::new() };
        let calls = (0..).map(CallId).zip(&program.needs.constraint_calls);
        let natives = calls.map(|(call, &constraint)| linker.native(host, natives, call, constraint)).collect();
        let (types, type_keys) = linker.constants("type", tables.types, H::type_index, |text| host.resolve_type(text));
        let (attrs, attr_keys) = linker.constants("attribute", tables.attrs, H::attr_index, |it| host.resolve_attr(it));
        let mut links = Links {
            op_names: tables.strings(tables.op_names).map(|text| host.resolve_op_name(text)).collect(),
            attr_names: tables.strings(tables.attr_names).map(|text| host.resolve_attr_name(text)).collect(),
            shapes: Vec::new(),
            types,
            attrs,
            natives,
            late_types: vec![None; tables.late_types.len()],
            late_attrs: vec![None; tables.late_attrs.len()],
            templates: Vec::new(),
            template_positions: vec![None; tables.templates.len()],
            names: HandleMap::default(),
            further_shapes: Vec::new(),
            type_keys,
            attr_keys,
        };
        links.index_names(&mut linker);
        if let Some(pc) = program.needs.regions.filter(|_| !host.supports_regions()) {
            linker.refuse_regions(pc);
        }
        for id in (0..tables.templates.len() as u32).map(TemplateId) {
            let row = tables.template(id);
            if row.typing == Typing::Inferred
                && let Err(error) = links.prepare_template(&tables, host, id)
            {
                let message = format!("in {}, {error}", linker.user(row.pattern));
                linker.fault(message, row.place, error.help().map(str::to_owned));
            }
        }
        linker.faults.sort_by_key(|fault| fault.place.clone().map(|place| (place.file, place.line)));
        if linker.faults.is_empty() { Ok(links) } else { Err(LinkError { faults: linker.faults }) }
    }

    fn index_names(&mut self, linker: &mut Linker<'_, '_>) {
        let tables = linker.tables;
        let mut entries: Vec<NameEntry> =
            (0..self.op_names.len() as u32).map(|row| NameEntry { name: Key(row), ..NameEntry::default() }).collect();
        for id in tables.shape_ids() {
            let ShapeRow { name, operands, results } = tables.shape(id);
            let (entry, counts) = (&mut entries[name.index()], Counts::new(operands as usize, results as usize));
            self.shapes.push((self.op_names[name.index()], counts));
            if entry.shape == Key::default() {
                (entry.shape, entry.counts) = (Key(id.0), counts);
            } else {
                entry.has_further_shapes = true;
                self.further_shapes.push(((name.0, counts), Key(id.0)));
            }
        }
        self.further_shapes.sort_unstable_by_key(|further| further.0);
        for (row, (name, entry)) in self.op_names.iter().zip(entries).enumerate() {
            let Some(name) = *name else { continue };
            let earlier = self.names.replace(name, H::op_name_index(name), entry).name;
            if earlier != Key::default() {
                linker.spelled_twice(tables.op_names, earlier, row);
            }
        }
    }

    #[inline]
    pub(crate) fn is_shape(&self, found: Option<(H::OpName, Counts)>, wanted: ShapeId) -> bool {
        let wanted = self.shapes[wanted.index()];
        found.is_some_and(|(name, counts)| (Some(name) == wanted.0) & (counts == wanted.1))
    }

    #[inline]
    pub(crate) fn name_entry(&self, name: H::OpName) -> NameEntry {
        self.names.get(name, H::op_name_index(name))
    }

    #[inline]
    pub(super) fn shape_key(&self, (name, counts): (H::OpName, Counts)) -> Key {
        let Some(entry) = self.names.find(name, H::op_name_index(name)) else { return Key::default() };
        if entry.has_further_shapes && counts != entry.counts {
            let found = self.further_shapes.binary_search_by_key(&(entry.name.0, counts), |further| further.0);
            return found.map_or(Key::default(), |at| self.further_shapes[at].1);
        }
        select_unpredictable(counts == entry.counts, entry.shape, Key::default())
    }

    #[inline]
    pub(crate) fn type_key(&self, ty: H::Type) -> Key {
        self.type_keys.get(ty, H::type_index(ty))
    }

    #[inline]
    pub(super) fn attr_key(&self, attr: H::Attr) -> Key {
        self.attr_keys.get(attr, H::attr_index(attr))
    }

    #[inline]
    pub(super) fn late_type(&mut self, tables: &Tables<'_>, host: &mut H, id: LateId) -> Result<H::Type, RewriteError> {
        resolve_once(&mut self.late_types[id.index()], || {
            let text = tables.constant_in(tables.late_types, id.index());
            host.resolve_type(&text).map_err(|error| unreadable("type", &text, &error))
        })
    }

    #[inline]
    pub(super) fn late_attr(&mut self, tables: &Tables<'_>, host: &mut H, id: LateId) -> Result<H::Attr, RewriteError> {
        resolve_once(&mut self.late_attrs[id.index()], || {
            let text = tables.constant_in(tables.late_attrs, id.index());
            host.resolve_attr(&text).map_err(|error| unreadable("attribute", &text, &error))
        })
    }

    #[inline]
    pub(super) fn prepare_template(
        &mut self,
        tables: &Tables<'_>,
        host: &mut H,
        id: TemplateId,
    ) -> Result<&Template<H>, RewriteError> {
        if self.template_positions[id.index()].is_none() {
            self.templates.push(Template::new(tables, host, id)?);
            self.template_positions[id.index()] = Some(self.templates.len() as u32 - 1);
        }
        Ok(self.prepared(id))
    }

    /// A template that has been prepared.
    #[inline]
    pub(super) fn template(&self, id: TemplateId) -> &H::Template {
        &self.prepared(id).template
    }

    #[inline]
    fn prepared(&self, id: TemplateId) -> &Template<H> {
        &self.templates[self.template_positions[id.index()].expect("it is prepared before it is used") as usize]
    }
}

impl<H: Host> Template<H> {
    #[cold]
    fn new(tables: &Tables<'_>, host: &mut H, id: TemplateId) -> Result<Self, RewriteError> {
        let row = tables.template(id);
        let (name, attr_names) = (tables.string(row.name), Vec::from_iter(tables.strings(tables.list(row.attr_names))));
        if attr_names.len() > 1 && attr_names.iter().collect::<hashbrown::HashSet<_>>().len() != attr_names.len() {
            return Err(RewriteError::new(format!("a new `{name}` is given one attribute twice")));
        }
        let refusal = |error| RewriteError::new(format!("`{name}` cannot be created: {error}"));
        let template = host.template(name, &attr_names).map_err(refusal)?;
        let infers = row.typing != Typing::Listed && host.infers_types(&template);
        if row.typing == Typing::Inferred && !infers {
            return Err(RewriteError::new(format!(
                "a result type of the new `{name}` is unknown and cannot be inferred"
            ))
            .with_help("give it a constant or matched type, or load the op's definition"));
        }
        Ok(Self { template, infers, is_plain: row.regions == 0 && !row.omits_null })
    }
}

#[inline(always)]
fn resolve_once<T: Copy>(slot: &mut Option<T>, resolve: impl FnOnce() -> Result<T, String>) -> Result<T, RewriteError> {
    match *slot {
        Some(resolved) => Ok(resolved),
        None => Ok(*slot.insert(resolve().map_err(RewriteError::new)?)),
    }
}

#[cold]
fn unreadable(sort: &str, text: &str, error: &HostError) -> String {
    let text = text.split(" {-# ").next().unwrap_or(text);
    format!("the host cannot read the {sort} `{text}`: {error}")
}

/// Collects every fault of one program.
struct Linker<'a, 'p> {
    tables: &'a Tables<'p>,
    faults: Vec<LinkFault>,
}

impl<'p> Linker<'_, 'p> {
    fn fault(&mut self, message: String, place: Option<PlaceId>, help: Option<String>) {
        self.faults.push(LinkFault { message, place: place.map(|place| self.tables.place(place)), help });
    }

    fn user(&self, pattern: Option<PatternIndex>) -> String {
        pattern.map_or_else(|| "the matcher".to_owned(), |pattern| format!("pattern {}", self.tables.label(pattern)))
    }

    fn native<H: Host>(
        &mut self,
        host: &mut H,
        natives: &Natives<'_, H>,
        call: CallId,
        as_constraint: bool,
    ) -> NativeId {
        let row = self.tables.call(call);
        calls::find(self.tables, &row, host, natives, as_constraint).unwrap_or_else(|complaint| {
            let (user, name) = (self.user(row.pattern), self.tables.string(row.name));
            self.fault(format!("{user} calls `{name}`, {complaint}"), row.place, complaint.help().map(str::to_owned));
            NativeId::default()
        })
    }

    /// Names a pattern that the instruction at `pc` serves: the one whose rewrite it is in, or the next to be recorded.
    fn refuse_regions(&mut self, pc: Target) {
        let recorded = |instr| if let Instr::Record { pattern, .. } = instr { Some(pattern) } else { None };
        let last_end = self.tables.instructions().take(pc.index()).rfind(|instr| !instr.falls_through());
        let pattern =
            last_end.and_then(recorded).or_else(|| self.tables.instructions().skip(pc.index()).find_map(recorded));
        self.faults.push(LinkFault {
            message: format!(
                "{} matches or builds regions or successors, and the host does not support regions",
                self.user(pattern)
            ),
            place: pattern.and_then(|pattern| self.tables.label(pattern).place),
            help: Some("see `WalkIr::supports_regions` for what the host must implement".to_owned()),
        });
    }

    /// Two spellings of one thing would be two cases of a switch, of which only one could be taken.
    fn spelled_twice(&mut self, table: &[[u8; 4]], first: Key, second: usize) {
        let [first, second] = [first.0 as usize, second].map(|row| self.tables.string_in(table, row));
        let help = "spell them alike, or compile the patterns with the dialects that they run with".to_owned();
        self.fault(format!("the patterns tell `{first}` from `{second}`, and the host does not"), None, Some(help));
    }

    fn constants<T: Handle>(
        &mut self,
        sort: &str,
        table: &'p [[u8; 4]],
        number: fn(T) -> Option<usize>,
        mut resolve: impl FnMut(&str) -> Result<T, HostError>,
    ) -> (Vec<T>, HandleMap<T, Key>) {
        let (mut constants, mut keys) = (Vec::with_capacity(table.len()), HandleMap::default());
        for row in 0..table.len() {
            let text = self.tables.constant_in(table, row);
            match resolve(&text) {
                Ok(constant) => {
                    constants.push(constant);
                    let earlier = keys.replace(constant, number(constant), Key(row as u32));
                    if earlier != Key::default() {
                        self.spelled_twice(table, earlier, row);
                    }
                }
                Err(error) => self.fault(unreadable(sort, &text, &error), None, None),
            }
        }
        (constants, keys)
    }
}
