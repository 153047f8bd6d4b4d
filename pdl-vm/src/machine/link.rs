//! Resolves a program's names, constants and natives for one host, into side tables. The code is never patched.

use std::hint::select_unpredictable;

use super::registers::Registers;
use super::starts::Starts;
use super::steps::{StepId, Steps};
use super::swaps::Swaps;
use super::{DEFAULT_SEARCH_LIMIT, Machine, Tried, calls, rewrite};
use crate::bytecode::*;
use crate::host::Counts;
use crate::key_map::KeyMap;
use crate::natives::NativeId;
use crate::{Host, HostError, LinkError, LinkFault, Natives, Program, RewriteError};

/// A row of a program's table, or one that no switch has a case for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key(pub(super) u32);

impl Default for Key {
    fn default() -> Self {
        Key(u32::MAX)
    }
}

/// What the program knows of one op name. Most names have one shape, so the first is kept here.
#[derive(Clone, Copy, Default)]
pub(super) struct NameEntry {
    pub(super) name: Key,
    pub(super) shape: Key,
    pub(super) counts: Counts,
    has_further_shapes: bool,
}

pub(super) struct Template<H: Host> {
    pub(super) template: H::Template,
    pub(super) infers: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) native: NativeId,
    pub(super) is_stateless: bool,
}

pub(super) struct Links<H: Host> {
    pub(super) op_names: Vec<Option<H::OpName>>,
    pub(super) attr_names: Vec<Option<H::AttrName>>,
    pub(super) types: Vec<H::Type>,
    pub(super) attrs: Vec<H::Attr>,
    pub(super) calls: Vec<Call>,
    names: KeyMap<H::OpName, NameEntry>,
    /// The shapes after the first of each name, in order.
    further_shapes: Vec<((u32, Counts), Key)>,
    type_keys: KeyMap<H::Type, Key>,
    attr_keys: KeyMap<H::Attr, Key>,
    pub(super) late_types: Vec<Option<H::Type>>,
    pub(super) late_attrs: Vec<Option<H::Attr>>,
    /// For each template, its position in `templates` plus one, or zero before its first use.
    template_slots: Vec<u32>,
    pub(super) templates: Vec<Template<H>>,
}

impl<H: Host> Links<H> {
    #[inline(always)]
    pub(super) fn name_key(&self, host: &H, op: H::Op) -> Key {
        let name = host.op_name(op);
        self.names.get(name, H::op_name_index(name)).name
    }

    #[inline(always)]
    pub(super) fn shape_key(&self, (name, counts): (H::OpName, Counts)) -> Key {
        let Some(entry) = self.names.find_in_padded(name, H::op_name_index(name)) else { return Key::default() };
        if entry.has_further_shapes && counts != entry.counts {
            return self.further_shape_key(entry.name, counts);
        }
        select_unpredictable(counts == entry.counts, entry.shape, Key::default())
    }

    #[inline(never)]
    fn further_shape_key(&self, name: Key, counts: Counts) -> Key {
        let found = self.further_shapes.binary_search_by_key(&(name.0, counts), |further| further.0);
        found.map_or(Key::default(), |at| self.further_shapes[at].1)
    }

    /// The op names that the program tests for.
    pub(super) fn known_names(&self) -> impl Iterator<Item = (H::OpName, NameEntry)> {
        self.op_names.iter().flatten().map(|&name| (name, self.names.get(name, H::op_name_index(name))))
    }

    #[inline(always)]
    pub(super) fn type_key(&self, ty: H::Type) -> Key {
        self.type_keys.get(ty, H::type_index(ty))
    }

    #[inline(always)]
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

    #[inline(always)]
    pub(super) fn template_slot(
        &mut self,
        tables: &Tables<'_>,
        host: &mut H,
        id: TemplateId,
    ) -> Result<usize, RewriteError> {
        if self.template_slots[id.index()] == 0 {
            self.prepare_template(tables, host, id)?;
        }
        Ok(self.template_slots[id.index()] as usize - 1)
    }

    #[cold]
    fn prepare_template(&mut self, tables: &Tables<'_>, host: &mut H, id: TemplateId) -> Result<(), RewriteError> {
        let row = tables.template(id);
        let name = tables.string(row.name);
        let attr_names: Vec<&str> = tables.strings(tables.list(row.attr_names)).collect();
        if attr_names.iter().collect::<hashbrown::HashSet<_>>().len() != attr_names.len() {
            return Err(RewriteError::new(format!("a new `{name}` is given one attribute twice")));
        }
        let template = host
            .template(name, &attr_names)
            .map_err(|error| RewriteError::new(format!("`{name}` cannot be created: {error}")))?;
        let infers = row.typing != Typing::Listed && host.infers_types(&template);
        if row.typing == Typing::Inferred && !infers {
            return Err(RewriteError::new(format!(
                "a result type of the new `{name}` is unknown and cannot be inferred"
            ))
            .with_help("give it a constant or matched type, or load the op's definition"));
        }
        self.templates.push(Template { template, infers });
        self.template_slots[id.index()] = self.templates.len() as u32;
        Ok(())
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

    fn native<H: Host>(&mut self, host: &mut H, natives: &Natives<'_, H>, call: CallId, as_constraint: bool) -> Call {
        let row = self.tables.call(call);
        match calls::find(self.tables, &row, host, natives, as_constraint) {
            Ok(native) => Call { native, is_stateless: natives.is_stateless(native) },
            Err(complaint) => {
                let (user, name) = (self.user(row.pattern), self.tables.string(row.name));
                let help = complaint.help().map(str::to_owned);
                self.fault(format!("{user} calls `{name}`, {complaint}"), row.place, help);
                Call { native: NativeId::default(), is_stateless: false }
            }
        }
    }

    /// Two spellings of one thing would be two cases of a switch, of which only one could be taken.
    fn spelled_twice(&mut self, table: &[[u8; 4]], first: Key, second: usize) {
        let [first, second] = [first.0 as usize, second].map(|row| self.tables.string_in(table, row));
        let help = "spell them alike, or compile the patterns with the dialects that they run with".to_owned();
        self.fault(format!("the patterns tell `{first}` from `{second}`, and the host does not"), None, Some(help));
    }

    fn constants<T: crate::Handle>(
        &mut self,
        sort: &str,
        table: &'p [[u8; 4]],
        number: fn(T) -> Option<usize>,
        mut resolve: impl FnMut(&str) -> Result<T, HostError>,
    ) -> (Vec<T>, KeyMap<T, Key>) {
        let (mut constants, mut keys) = (Vec::with_capacity(table.len()), KeyMap::default());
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

impl<'p, H: Host> Machine<'p, H> {
    pub(crate) fn link(program: &'p Program<'_>, host: &mut H, natives: &Natives<'_, H>) -> Result<Self, LinkError> {
        let tables = program.tables();
        let mut linker = Linker { tables: &tables, faults: Vec::new() };
        let calls = program.needs.constraint_calls.iter().enumerate();
        let calls =
            calls.map(|(call, &constraint)| linker.native(host, natives, CallId(call as u32), constraint)).collect();
        let (types, type_keys) = linker.constants("type", tables.types, H::type_index, |text| host.resolve_type(text));
        let (attrs, attr_keys) =
            linker.constants("attribute", tables.attrs, H::attr_index, |text| host.resolve_attr(text));
        let mut links = Links {
            op_names: tables.strings(tables.op_names).map(|text| host.resolve_op_name(text)).collect(),
            attr_names: tables.strings(tables.attr_names).map(|text| host.resolve_attr_name(text)).collect(),
            types,
            attrs,
            calls,
            names: KeyMap::default(),
            further_shapes: Vec::new(),
            type_keys,
            attr_keys,
            late_types: vec![None; tables.late_types.len()],
            late_attrs: vec![None; tables.late_attrs.len()],
            template_slots: vec![0; tables.templates.len()],
            templates: Vec::new(),
        };
        links.index_names(&mut linker);
        for id in (0..tables.templates.len() as u32).map(TemplateId) {
            let row = tables.template(id);
            if row.typing == Typing::Inferred
                && let Err(error) = links.prepare_template(&tables, host, id)
            {
                let message = format!("in {}, {error}", linker.user(row.pattern));
                linker.fault(message, row.place, error.help().map(str::to_owned));
            }
        }
        if !linker.faults.is_empty() {
            linker.faults.sort_by_key(|fault| fault.place.clone().map(|place| (place.file, place.line)));
            return Err(LinkError { faults: linker.faults });
        }

        let mut steps = Steps::new(&tables);
        Ok(Machine {
            starts: Starts::new(&tables, &links, &mut steps),
            swaps: Swaps::default(),
            has_inputs: false,
            stop: StepId::END,
            tables,
            links,
            steps,
            registers: Registers::new(&program.needs),
            inputs: Registers::new(&program.needs),
            input_ops: 0,
            is_picky: false,
            is_used: true,
            looked_far: false,
            sight: (0..tables.pattern_count() as u32)
                .try_fold(0, |most, at| Some(tables.pattern(PatternIndex(at)).sight?.max(most))),
            wants_variables: false,
            best: None,
            tried: Tried::default(),
            met: 0,
            fuel: DEFAULT_SEARCH_LIMIT,
            search_limit: DEFAULT_SEARCH_LIMIT,
            disabled: Vec::new(),
            variables: Vec::new(),
            profile: None,
            parts: rewrite::Parts::default(),
        })
    }
}

impl<H: Host> Links<H> {
    fn index_names(&mut self, linker: &mut Linker<'_, '_>) {
        let tables = linker.tables;
        let mut entries: Vec<NameEntry> =
            (0..self.op_names.len() as u32).map(|row| NameEntry { name: Key(row), ..NameEntry::default() }).collect();
        for id in tables.shape_ids() {
            let ShapeRow { name, operands, results } = tables.shape(id);
            let (entry, counts) = (&mut entries[name.index()], Counts::new(operands as usize, results as usize));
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
        self.names.pad();
    }
}
