//! Definitions bound to a context: one row for each interned op name.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;

use super::constraint::mnemonic;
use super::definition::{Arity, AttrDef, Facts, OPERAND_SEGMENT_SIZES, OpDef, RESULT_SEGMENT_SIZES};
use super::equivalence::facts_by_name;
use super::format::{self, Format};
use super::line::Line;
use super::registry::Dialects;
use super::relation::{Derivation, Relation};
use super::traits::OpTraits;
use crate::{Attr, AttrKind, Context, Dict, Name, OpName, Type};

/// A definition with its names, defaults and fixed types interned.
#[derive(Debug)]
pub(crate) struct OpInfo {
    pub(crate) def: Arc<OpDef>,
    /// For each inherent attribute, its name.
    pub(crate) names: Box<[Name]>,
    /// For each inherent attribute, its default.
    pub(crate) defaults: Box<[Option<Attr>]>,
    /// The properties of an op that is given none.
    pub(crate) default_properties: Dict,
    /// For each group of operands and results, the only type that it admits.
    pub(crate) built: Box<[Option<Type>]>,
    format: OnceLock<Option<Format>>,
}

/// The commonest ways to infer a lone result's type, which need no plan.
#[derive(Clone, Copy)]
pub(crate) enum Shortcut {
    None,
    Operand(u32),
    Attr(Name),
}

/// What rewriting asks for at every op.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub(crate) traits: OpTraits,
    pub(crate) facts: Facts,
    pub(crate) shortcut: Shortcut,
}

#[derive(Default)]
pub(crate) struct OpTable {
    dialects: Dialects,
    pub(crate) rows: Vec<Row>,
    infos: Vec<Option<Arc<OpInfo>>>,
    /// For each name, the built-in definition that says what a loaded one leaves unsaid.
    stand_ins: Vec<Option<Arc<OpInfo>>>,
    /// All of those, by the address of their definitions.
    bound: HashMap<usize, Arc<OpInfo>>,
    /// The names of the sizes of operand segments and of result segments, once an op name is interned.
    pub(crate) segment_names: Option<[Name; 2]>,
}

impl OpTable {
    pub(crate) fn new(dialects: Dialects) -> Self {
        Self { dialects, ..Self::default() }
    }
}

/// An op with no definition may have any structure, and its effects are unknown.
const UNDEFINED: Row = Row {
    traits: OpTraits::empty(),
    facts: Facts::NO_TERMINATOR
        .union(Facts::GRAPH_REGIONS)
        .union(Facts::OPERAND_SEGMENTS)
        .union(Facts::RESULT_SEGMENTS),
    shortcut: Shortcut::None,
};

impl OpInfo {
    fn bind(def: Arc<OpDef>, context: &mut Context) -> Self {
        let names: Box<[Name]> = def.attrs.iter().map(|attr| context.name(&attr.name)).collect();
        let default = |attr: &AttrDef| {
            let value = context.parse_attr(attr.default.as_deref()?).ok();
            def.has_fault
                .fetch_or(!value.is_some_and(|value| attr.admits_as_default(context, value)), Ordering::Relaxed);
            value
        };
        let defaults: Box<[Option<Attr>]> = def.attrs.iter().map(default).collect();
        let entries: Vec<_> = names.iter().zip(&defaults).filter_map(|(&name, &value)| Some((name, value?))).collect();
        let default_properties = context.dicts.intern_sorted(&entries);
        let built = def.value_groups().map(|group| group.demand.build(context)).collect();
        Self { def, names, defaults, default_properties, built, format: OnceLock::new() }
    }

    #[inline]
    pub(crate) fn format(&self) -> Option<&Format> {
        let (def, text) = (&*self.def, &self.def.format_text);
        let compile = || {
            let compiled = format::compile(def, Line::all(text, 0..text.len()).collect());
            def.has_fault.fetch_or(compiled.is_err(), Ordering::Relaxed);
            compiled.ok()?
        };
        self.format.get_or_init(compile).as_ref()
    }

    fn shortcut(&self) -> Shortcut {
        let def = &*self.def;
        let ([Derivation::Apply(rule)], 1, 1) = (&*def.inference, def.results.len(), def.results.singles) else {
            return Shortcut::None;
        };
        match def.operands.list.get(..=rule.source.0) {
            _ if !matches!(rule.relation, Relation::Same | Relation::Similar) => Shortcut::None,
            Some(leading) if leading.iter().all(|group| group.arity == Arity::One) => {
                Shortcut::Operand(rule.source.0 as u32)
            }
            Some(_) => Shortcut::None,
            None => Shortcut::Attr(self.names[def.typed_attrs[rule.source.0 - def.operands.len() - 1]]),
        }
    }

    /// The place of the inherent attribute called `name`.
    #[inline]
    pub(crate) fn position(&self, name: Name) -> Option<usize> {
        self.names.iter().position(|&known| known == name)
    }
}

impl Context {
    /// Looks up the definition of a name that was just interned.
    pub(crate) fn register_op_name(&mut self, name: OpName) {
        if self.op_table.segment_names.is_none() {
            self.op_table.segment_names =
                Some([OPERAND_SEGMENT_SIZES, RESULT_SEGMENT_SIZES].map(|text| self.name(text)));
        }
        let (def, stand_in) = self.op_table.dialects.find(self.op_name_text(name)).unzip();
        let [info, stand_in] = [def.cloned(), stand_in.flatten().cloned()].map(|def| def.map(|def| self.bound(def)));
        let by_name = facts_by_name(self.op_name_text(name));
        self.op_table.rows.push(info.as_ref().map_or(UNDEFINED, |info| {
            let (traits, facts) = info.def.completed_by(stand_in.as_ref().map(|other| &*other.def));
            Row { traits, facts: facts | by_name, shortcut: info.shortcut() }
        }));
        self.op_table.infos.push(info);
        self.op_table.stand_ins.push(stand_in);
    }

    /// Binds `def`, unless another of the ops that share it has had that done.
    fn bound(&mut self, def: Arc<OpDef>) -> Arc<OpInfo> {
        let address = Arc::as_ptr(&def).addr();
        if let Some(known) = self.op_table.bound.get(&address) {
            return known.clone();
        }
        let info = Arc::new(OpInfo::bind(def, self));
        self.op_table.bound.insert(address, info.clone());
        info
    }

    /// The dialects that the context knows.
    pub fn dialects(&self) -> &Dialects {
        &self.op_table.dialects
    }

    /// What is known of every op called `name`.
    #[inline]
    pub fn op_traits(&self, name: OpName) -> OpTraits {
        self.op_table.rows[name.index()].traits
    }

    #[inline]
    pub(crate) fn op_facts(&self, name: OpName) -> Facts {
        self.op_table.rows[name.index()].facts
    }

    #[inline]
    pub(crate) fn op_info(&self, name: OpName) -> Option<&Arc<OpInfo>> {
        self.op_table.infos[name.index()].as_ref()
    }

    /// The op's definition if it `says` what is wanted, and else its stand-in if it has one.
    #[inline]
    pub(crate) fn op_info_with(&self, name: OpName, says: impl FnOnce(&OpDef) -> bool) -> Option<&Arc<OpInfo>> {
        let info = self.op_info(name)?;
        Some(if says(&info.def) { info } else { self.op_table.stand_ins[name.index()].as_ref().unwrap_or(info) })
    }

    /// The definition by which the op's custom form is read and written.
    #[inline]
    pub(crate) fn syntax_info(&self, name: OpName) -> Option<&Arc<OpInfo>> {
        self.op_info_with(name, |def| !def.format_text.is_empty())
    }

    /// Whether that is a built-in one, as the forms that are written by hand need it to be.
    pub(crate) fn has_built_in_syntax(&self, name: OpName) -> bool {
        let built_in = Dialects::built_in_op(self.op_name_text(name));
        self.syntax_info(name).zip(built_in).is_some_and(|(info, def)| Arc::ptr_eq(&info.def, def))
    }

    /// Whether a dialect marks `attr` as poison, as `ub` does with `#ub.poison`.
    pub fn is_poison_attr(&self, attr: Attr) -> bool {
        let AttrKind::Opaque { dialect, data, .. } = self.attr_kind(attr) else { return false };
        self.dialects().is_poison(self.name_text(*dialect), mnemonic(data))
    }
}
