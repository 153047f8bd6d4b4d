//! Resolves a program's names, constants and natives for one host, into side tables. The code is never patched.

use std::hint::select_unpredictable;

use super::registers::Registers;
use super::{DEFAULT_SEARCH_LIMIT, Machine, Tried, rewrite};
use crate::bytecode::*;
use crate::error::counted;
use crate::key_map::KeyMap;
use crate::natives::NativeId;
use crate::{Host, HostError, Kind, LinkError, LinkFault, Natives, Program, RewriteError, Signature};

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
struct NameEntry {
    name: Key,
    shape: Key,
    operands: u32,
    results: u32,
}

/// Where searches start at ops of one name. Each place is kept as its difference from the start for other names, so that
/// the default value serves for those, with no branch.
#[derive(Clone, Copy, Default)]
struct Start {
    operands: u32,
    results: u32,
    with_shape: u32,
    otherwise: u32,
}

/// The first instruction whose outcome does not follow from the root's name and shape.
fn skip_root_tests(tables: &Tables<'_>, name: Key, shape: Key) -> Target {
    const MOST_TESTS: usize = 8;
    let mut pc = Target(0);
    for _ in 0..MOST_TESTS {
        let unless = |holds: bool, fail: Target| if holds { Target(pc.0 + 1) } else { fail };
        pc = match Instr::decode(&tables.code[pc.index()]) {
            Some(Instr::SwitchShape { fail, cases, .. }) => tables.switches().follow(cases, shape.0, fail),
            Some(Instr::SwitchName { fail, cases, .. }) => tables.switches().follow(cases, name.0, fail),
            Some(Instr::CheckShape { shape: wanted, fail, .. }) => unless(wanted.0 == shape.0, fail),
            Some(Instr::CheckName { name: wanted, fail, .. }) => unless(wanted.0 == name.0, fail),
            Some(Instr::Jump { to }) => to,
            // So far no register is written but the root's, so the tests above can only be of the root.
            _ => break,
        };
    }
    pc
}

pub(super) struct Shape<H: Host> {
    name: Option<H::OpName>,
    operands: u32,
    results: u32,
}

impl<H: Host> Shape<H> {
    #[inline(always)]
    pub(super) fn fits(&self, host: &H, op: H::Op) -> bool {
        self.name == Some(host.op_name(op))
            && host.operand_count(op) == self.operands as usize
            && host.result_count(op) == self.results as usize
    }
}

pub(super) struct Template<H: Host> {
    pub(super) template: H::Template,
    pub(super) infers: bool,
}

pub(super) struct Call {
    pub(super) native: NativeId,
    pub(super) is_stateless: bool,
    pub(super) on_attrs: Option<OnAttrs>,
}

/// The registers of the commonest sort of call: one or two attributes, and at most one back.
#[derive(Clone, Copy)]
pub(super) struct OnAttrs {
    pub(super) first: Register,
    pub(super) second: Option<Register>,
    pub(super) result: Option<Register>,
}

impl OnAttrs {
    fn of(tables: &Tables<'_>, row: &CallRow) -> Option<Self> {
        let register = |word| Item::register_of(Kind::Attr, word);
        let at_most_one = |words: &[[u8; 4]]| match words {
            [] => Some(None),
            [only] => Item::register_of(Kind::Attr, only).map(Some),
            _ => None,
        };
        let (first, rest) = tables.list(row.arguments).split_first()?;
        Some(Self {
            first: register(first)?,
            second: at_most_one(rest)?,
            result: at_most_one(tables.list(row.results))?,
        })
    }
}

pub(super) struct Links<'p, H: Host> {
    /// The code without its last `finish`. Most searches end by jumping there.
    pub(super) code: &'p [RawInstr],
    pub(super) switches: Switches<'p>,
    pub(super) op_names: Vec<Option<H::OpName>>,
    pub(super) attr_names: Vec<Option<H::AttrName>>,
    pub(super) shapes: Vec<Shape<H>>,
    pub(super) types: Vec<H::Type>,
    pub(super) attrs: Vec<H::Attr>,
    pub(super) calls: Vec<Call>,
    names: KeyMap<H::OpName, NameEntry>,
    starts: KeyMap<H::OpName, Start>,
    pub(super) start_of_others: Target,
    /// The shapes after the first of each name, in order.
    further_shapes: Vec<(ShapeRow, Key)>,
    type_keys: KeyMap<H::Type, Key>,
    attr_keys: KeyMap<H::Attr, Key>,
    pub(super) late_types: Vec<Option<H::Type>>,
    pub(super) late_attrs: Vec<Option<H::Attr>>,
    /// For each template, its position in `templates` plus one, or zero before its first use.
    template_slots: Vec<u32>,
    pub(super) templates: Vec<Template<H>>,
}

impl<H: Host> Links<'_, H> {
    #[inline(always)]
    pub(super) fn name_key(&self, host: &H, op: H::Op) -> Key {
        let name = host.op_name(op);
        self.names.get(name, H::op_name_index(name)).name
    }

    #[inline(always)]
    pub(super) fn shape_key(&self, host: &H, op: H::Op) -> Key {
        let name = host.op_name(op);
        let Some(entry) = self.names.find(name, H::op_name_index(name)) else { return Key::default() };
        let counts = (host.operand_count(op), host.result_count(op));
        if counts == (entry.operands as usize, entry.results as usize) {
            return entry.shape;
        }
        let shape = ShapeRow { name: OpNameId(entry.name.0), operands: counts.0 as u32, results: counts.1 as u32 };
        let found = self.further_shapes.binary_search_by_key(&shape, |further| further.0);
        found.map_or(Key::default(), |at| self.further_shapes[at].1)
    }

    /// Where the search at `op` can start, given what its name and shape already decide.
    #[inline(always)]
    pub(super) fn start(&self, host: &H, op: H::Op) -> usize {
        let name = host.op_name(op);
        let Some(start) = self.starts.find(name, H::op_name_index(name)) else { return self.start_of_others.index() };
        let (operands, results) = (host.operand_count(op), host.result_count(op));
        let fits = (operands == start.operands as usize) & (results == start.results as usize);
        self.start_of_others.0.wrapping_add(select_unpredictable(fits, start.with_shape, start.otherwise)) as usize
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
            let text = tables.string_in(tables.late_types, id.index());
            host.resolve_type(text).map_err(|error| unreadable("type", text, &error))
        })
    }

    #[inline]
    pub(super) fn late_attr(&mut self, tables: &Tables<'_>, host: &mut H, id: LateId) -> Result<H::Attr, RewriteError> {
        resolve_once(&mut self.late_attrs[id.index()], || {
            let text = tables.string_in(tables.late_attrs, id.index());
            host.resolve_attr(text).map_err(|error| unreadable("attribute", text, &error))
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
            let text = self.tables.string_in(table, row);
            match resolve(text) {
                Ok(constant) => {
                    constants.push(constant);
                    let earlier = keys.replace(constant, number(constant), Key(row as u32));
                    if earlier != Key::default() {
                        self.spelled_twice(table, earlier, row);
                    }
                }
                Err(error) => self.fault(unreadable(sort, text, &error), None, None),
            }
        }
        (constants, keys)
    }

    fn native<H: Host>(&mut self, natives: &Natives<'_, H>, call: CallId, as_constraint: bool) -> Call {
        let row = self.tables.call(call);
        let name = self.tables.string(row.name);
        let id = natives.find(name);
        let complaint = match id {
            None => Some(("is not registered".to_owned(), nearest(natives, name))),
            Some(id) => {
                let signature = natives.signature_of(id);
                let complaint = self.mismatch(&row, signature, as_constraint);
                complaint.map(|complaint| (complaint, format!("its signature is `{name}{signature}`")))
            }
        };
        if let Some((complaint, help)) = complaint {
            self.fault(format!("{} calls `{name}`, which {complaint}", self.user(row.pattern)), row.place, Some(help));
        }
        let is_stateless = id.is_some_and(|id| natives.is_stateless(id));
        Call { native: id.unwrap_or_default(), is_stateless, on_attrs: OnAttrs::of(self.tables, &row) }
    }

    fn mismatch(&self, row: &CallRow, signature: &Signature, as_constraint: bool) -> Option<String> {
        let compare = |verb: &str, noun: &str, wanted: &[Kind], list: ListId| {
            let found = self.tables.items(list).map(Item::kind);
            if found.len() != wanted.len() {
                return Some(format!("{verb} {}, not {}", counted(wanted.len(), noun), found.len()));
            }
            let (position, (found, wanted)) = found.zip(wanted).enumerate().find(|(_, kinds)| kinds.0 != *kinds.1)?;
            Some(format!("{verb} `{wanted}` as {noun} {}, not `{found}`", position + 1))
        };
        if as_constraint && signature.rewrites {
            return Some("changes the IR, and so cannot be a constraint".to_owned());
        }
        compare("takes", "argument", &signature.arguments, row.arguments)
            .or_else(|| compare("gives", "result", &signature.results, row.results))
    }
}

fn nearest<H: Host>(natives: &Natives<'_, H>, name: &str) -> String {
    // Edit distance takes quadratic time, and no one mistypes a name this long.
    let known = natives.iter().filter(|_| name.len() < 200).map(|(known, _)| known);
    match known.map(|known| (strsim::damerau_levenshtein(known, name), known)).min() {
        Some((distance, known)) if distance <= name.len().max(known.len()) / 2 => format!("did you mean `{known}`?"),
        Some((_, known)) => format!("the host must register it; the nearest name that it has is `{known}`"),
        None => "the host must register it".to_owned(),
    }
}

impl<'p, H: Host> Machine<'p, H> {
    pub(crate) fn link(program: &'p Program<'_>, host: &mut H, natives: &Natives<'_, H>) -> Result<Self, LinkError> {
        let tables = program.tables();
        let mut linker = Linker { tables: &tables, faults: Vec::new() };
        let calls = program.needs.constraint_calls.iter().enumerate();
        let calls = calls.map(|(call, &constraint)| linker.native(natives, CallId(call as u32), constraint)).collect();
        let (types, type_keys) = linker.constants("type", tables.types, H::type_index, |text| host.resolve_type(text));
        let (attrs, attr_keys) =
            linker.constants("attribute", tables.attrs, H::attr_index, |text| host.resolve_attr(text));
        let code = match tables.instructions().next_back() {
            Some(Instr::Finish {}) => &tables.code[..tables.code.len() - 1],
            _ => tables.code,
        };
        let mut links = Links {
            code,
            switches: tables.switches(),
            op_names: tables.strings(tables.op_names).map(|text| host.resolve_op_name(text)).collect(),
            attr_names: tables.strings(tables.attr_names).map(|text| host.resolve_attr_name(text)).collect(),
            shapes: Vec::new(),
            types,
            attrs,
            calls,
            names: KeyMap::default(),
            starts: KeyMap::default(),
            start_of_others: skip_root_tests(&tables, Key::default(), Key::default()),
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

        Ok(Machine {
            tables,
            links,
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

impl<H: Host> Links<'_, H> {
    fn index_names(&mut self, linker: &mut Linker<'_, '_>) {
        let tables = linker.tables;
        let mut entries: Vec<NameEntry> =
            (0..self.op_names.len() as u32).map(|row| NameEntry { name: Key(row), ..NameEntry::default() }).collect();
        for id in tables.shape_ids() {
            let row @ ShapeRow { name, operands, results } = tables.shape(id);
            self.shapes.push(Shape { name: self.op_names[name.index()], operands, results });
            let entry = &mut entries[name.index()];
            if entry.shape == Key::default() {
                *entry = NameEntry { name: entry.name, shape: Key(id.0), operands, results };
            } else {
                self.further_shapes.push((row, Key(id.0)));
            }
        }
        self.further_shapes.sort_unstable_by_key(|further| further.0);
        for (row, (name, entry)) in self.op_names.iter().zip(entries).enumerate() {
            let Some(name) = *name else { continue };
            let with_shape = skip_root_tests(tables, entry.name, entry.shape);
            let otherwise = if entry.shape == Key::default() { with_shape } else { Target(0) };
            let [with_shape, otherwise] = [with_shape, otherwise].map(|at| at.0.wrapping_sub(self.start_of_others.0));
            let start = Start { operands: entry.operands, results: entry.results, with_shape, otherwise };
            self.starts.replace(name, H::op_name_index(name), start);
            let earlier = self.names.replace(name, H::op_name_index(name), entry).name;
            if earlier != Key::default() {
                linker.spelled_twice(tables.op_names, earlier, row);
            }
        }
    }
}
