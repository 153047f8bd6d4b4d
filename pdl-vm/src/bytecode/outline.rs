//! What a host with a driver of its own must know of a program before it runs: each pattern's root, the ops that it
//! creates, and the dialects that are mentioned.
//!
//! The format stores none of this. Every jump but a loop's goes forward, so one pass over the code finds what is known of
//! the root's name at each `record`.

use std::collections::BTreeSet;

use super::{Instr, Item, Kind, OpIn, Program, Register, ShapeId, Tables, Target, TemplateId, View};

/// One pattern, seen from outside.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline<'p> {
    /// The name of each op that it can match at, if there is only one.
    pub root: Option<&'p str>,
    /// The names of the ops that its rewrite creates, apart from those that natives do.
    pub creates: Vec<&'p str>,
}

/// What is known of the root's name, whichever way an instruction is reached.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    Unreached,
    /// A row of the table of op names.
    Named(usize),
    Any,
}

impl Root {
    fn meet(&mut self, other: Self) {
        *self = if [Self::Unreached, other].contains(self) { other } else { Self::Any };
    }
}

impl Program<'_> {
    /// The outline of each pattern.
    #[doc(hidden)]
    pub fn outlines(&self) -> Vec<Outline<'_>> {
        let tables = self.tables();
        let mut outlines = vec![Outline::default(); tables.pattern_count()];
        let (mut roots, mut known) = (vec![Root::Unreached; outlines.len()], vec![Root::Unreached; tables.code.len()]);
        known[0] = Root::Any;
        let mut loses_root = false;
        for (pc, instr) in tables.instructions().enumerate() {
            let here = known[pc];
            if here == Root::Unreached {
                continue;
            }
            loses_root |= overwrites_root(&tables, instr);
            successors(&tables, pc, instr, |next, name| {
                known[next].meet(name.filter(|_| here == Root::Any).map_or(here, Root::Named));
            });
            if let Instr::Record { pattern, .. } = instr {
                roots[pattern.index()].meet(here);
                outlines[pattern.index()].creates = created_from(&tables, pc + 1);
            }
        }
        for (outline, root) in outlines.iter_mut().zip(roots).filter(|_| !loses_root) {
            if let Root::Named(row) = root {
                outline.root = Some(tables.string_in(tables.op_names, row));
            }
        }
        outlines
    }

    /// The dialect of each op, type and attribute that is mentioned. A string that looks like one adds a needless name.
    #[doc(hidden)]
    pub fn dialect_names(&self) -> BTreeSet<&str> {
        let tables = self.tables();
        let created = (0..tables.templates.len() as u32).map(|id| tables.string(tables.template(TemplateId(id)).name));
        let constants = [tables.types, tables.attrs, tables.late_types, tables.late_attrs];
        let in_constants = constants.into_iter().flat_map(|table| tables.strings(table));
        let mut names = BTreeSet::new();
        for text in tables.strings(tables.op_names).chain(created).chain(in_constants.flat_map(after_sigils)) {
            names.extend(text.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).next());
        }
        names
    }
}

fn after_sigils(constant: &str) -> impl Iterator<Item = &str> {
    constant.split(['#', '!']).skip(1)
}

/// Gives `visit` each instruction that can follow, with the name that the root is tested to have on the way there.
fn successors(tables: &Tables<'_>, pc: usize, instr: Instr, mut visit: impl FnMut(usize, Option<usize>)) {
    let of_shape =
        |shape: ShapeId| (shape.index() < tables.shape_ids().len()).then(|| tables.shape(shape).name.index());
    let of_case = |key: u32| match instr {
        Instr::SwitchName { op: OpIn(0), .. } => Some(key as usize).filter(|&row| row < tables.op_names.len()),
        Instr::SwitchShape { op: OpIn(0), .. } => of_shape(ShapeId(key)),
        _ => None,
    };
    match instr {
        Instr::CheckName { op: OpIn(0), name, .. } => visit(pc + 1, Some(name.index())),
        Instr::CheckShape { op: OpIn(0), shape, .. } => visit(pc + 1, of_shape(shape)),
        _ if instr.falls_through() => visit(pc + 1, None),
        _ => {}
    }
    let _ = instr.try_for_each_field::<()>(|field| {
        match field {
            View::Target(Target(to)) => visit(to as usize, None),
            View::Cases(cases) => tables.cases(cases).iter().for_each(|(key, to)| visit(to.index(), of_case(key))),
            _ => {}
        }
        Ok(())
    });
}

/// The compiler writes no such code, but the validator allows it.
fn overwrites_root(tables: &Tables<'_>, instr: Instr) -> bool {
    let root = Item::Register(Kind::Op, Register(0));
    let spared = instr.try_for_each_field(|field| match field {
        View::Write(item) if item == root => Err(()),
        View::Call(call) if tables.items(tables.call(call).results).any(|item| item == root) => Err(()),
        _ => Ok(()),
    });
    spared.is_err()
}

fn created_from<'p>(tables: &Tables<'p>, start: usize) -> Vec<&'p str> {
    let mut names = Vec::new();
    for instr in tables.code[start..].iter().filter_map(Instr::decode) {
        if let Instr::Create { template, .. }
        | Instr::CreateBranch { template, .. }
        | Instr::ReplaceWithNew { template, .. } = instr
        {
            names.push(tables.string(tables.template(template).name));
        }
        if !instr.falls_through() {
            break;
        }
    }
    names
}
