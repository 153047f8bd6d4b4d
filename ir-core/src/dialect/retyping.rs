//! Works out, from the definitions, which types must change together when an op is converted in place.
//!
//! A type changes only where the op's definition admits the new one, so the bounds of an `affine.for` stay `index`. An op
//! takes along the arguments of its blocks, and the terminators and branches that pass values to them and to its results.
//! Nothing here changes the IR.

use hashbrown::HashMap;

use super::constraint::Constraint;
use super::definition::{Arity, Group};
use super::relation::Slot;
use super::type_rules::Signature;
use super::{Facts, OpInfo};
use crate::{Attr, AttrKind, Block, Dict, Module, Name, Op, OpTraits, Type, TypeKind, Value};

/// Something of an op that has a type.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typed {
    /// The operand at this position.
    Operand(usize),
    /// A result, or an argument of one of its blocks.
    Value(Value),
    /// The attribute `function_type`.
    Function,
}

/// Gives what a type becomes, which may be the type itself.
type Converter<'a> = &'a mut dyn FnMut(&mut Module, Type) -> Type;

/// The changes of type that have been decided.
#[doc(hidden)]
#[derive(Default)]
pub struct Retyping {
    /// Each with its op and its new type.
    pub changes: Vec<(Op, Typed, Type)>,
}

impl Retyping {
    /// Adds the changes to a function, or to an op that only [passes values on](Module::signature_ops).
    pub fn add_signature(&mut self, module: &mut Module, op: Op, convert: Converter<'_>) {
        let convert = &mut |module: &mut Module, ty| convert_parts(module, ty, convert);
        if let Some(old) = module.function_type(op) {
            let new = convert(module, old);
            self.changes.extend((new != old).then_some((op, Typed::Function, new)));
        }
        self.add_values(module, op, convert, |_| true);
        self.add_regions(module, op, convert);
    }

    /// Adds the changes to the operands and results of any op. There are none if they would break its definition's rules.
    /// `properties` are those that it is to have.
    pub fn add_checked(&mut self, module: &mut Module, op: Op, properties: Dict, convert: Converter<'_>) -> bool {
        let start = self.changes.len();
        self.add_values(module, op, convert, |_| true);
        let Some((info, mut signature)) = signature_of(module, op) else { return false };
        for &(_, typed, ty) in &self.changes[start..] {
            match typed {
                Typed::Operand(position) => signature.types[position] = ty,
                Typed::Value(result) => signature.types[module.operand_count(op) + module.value_position(result)] = ty,
                Typed::Function => {}
            }
        }
        info.add_attr_types(module.context(), properties, &mut signature);
        let is_valid = info.check_types(module, op, &signature).is_ok();
        self.changes.truncate(if is_valid { usize::MAX } else { start });
        is_valid
    }

    /// Adds the changes to the blocks of `op`, and to the ops that end them.
    pub fn add_regions(&mut self, module: &mut Module, op: Op, convert: Converter<'_>) {
        for region in module.regions(op).to_vec() {
            let blocks = module.blocks(region).to_vec();
            let ends: Vec<Op> = blocks.iter().filter_map(|&block| module.last_op(block)).collect();
            let branches = |module: &Module, end| !module.successors(end).is_empty();
            // There is no telling what a branch with no definition passes to which block.
            let are_branches_known = ends.iter().all(|&end| !branches(module, end) || is_terminator(module, end));
            for (position, &block) in blocks.iter().enumerate().take(if are_branches_known { usize::MAX } else { 1 }) {
                let counters = if position == 0 { induction_variables(module, op, block) } else { 0 };
                for (position, argument) in module.arguments(block).to_vec().into_iter().enumerate() {
                    let old = module.value_type(argument);
                    let new = convert(module, old);
                    if new != old && (position >= counters || may_count_in(module, op, old, new)) {
                        self.changes.push((op, Typed::Value(argument), new));
                    }
                }
            }
            for end in ends {
                match branches(module, end) {
                    // A lone operand of a branch decides where it goes, and must agree with its attributes.
                    true if are_branches_known => self.add_values(module, end, convert, |it| it.arity != Arity::One),
                    false if is_terminator(module, end) && !has_only_nested_effects(module, end) => {
                        self.add_values(module, end, convert, |_| true);
                    }
                    _ => {}
                }
            }
        }
    }

    /// Adds the changes to the operands and results in the groups that are `wanted`.
    fn add_values(
        &mut self,
        module: &mut Module,
        op: Op,
        convert: Converter<'_>,
        wanted: impl Fn(&Group<Constraint>) -> bool,
    ) {
        let Some((info, signature)) = signature_of(module, op) else { return };
        for (group, span) in info.def.value_groups().zip(&signature.spans).filter(|(group, _)| wanted(group)) {
            for (position, &old) in span.clone().zip(&signature.types[span.clone()]) {
                let result = position.checked_sub(module.operand_count(op)).and_then(|at| module.result(op, at));
                let new = convert(module, old);
                if new != old
                    && group.demand.admits(module.context(), new)
                    && (result.is_some() || !needs_index(module, op, old))
                {
                    self.changes.push((op, result.map_or(Typed::Operand(position), Typed::Value), new));
                }
            }
        }
    }
}

/// A function type is converted part by part, so that it agrees with the arguments and the calls whatever the converter is.
fn convert_parts(module: &mut Module, ty: Type, convert: Converter<'_>) -> Type {
    let TypeKind::Function { inputs, results } = module.context().type_kind(ty).clone() else {
        return convert(module, ty);
    };
    let [inputs, results] = [inputs, results].map(|types| types.iter().map(|&ty| convert(module, ty)).collect());
    module.context_mut().intern_type(TypeKind::Function { inputs, results })
}

fn signature_of(module: &Module, op: Op) -> Option<(std::sync::Arc<OpInfo>, Signature)> {
    let (info, mut signature) = (module.context().op_info(module.op_name(op))?, Signature::default());
    info.signature(module, op, &mut signature).ok()?;
    Some((info.clone(), signature))
}

fn is_terminator(module: &Module, op: Op) -> bool {
    module.context().op_traits(module.op_name(op)).contains(OpTraits::TERMINATOR)
}

/// Whether all that `op` does is done by the ops in it, as with a loop or a conditional.
fn has_only_nested_effects(module: &Module, op: Op) -> bool {
    let facts = module.facts(op);
    facts.contains(Facts::NESTED_EFFECTS | Facts::NO_MEMORY) && !facts.contains(Facts::MASKS_BODY)
}

/// Whether an operand of type `ty` must stay an `index`, although the definition takes any type. That is so where a
/// conditional has no block to pass it to, and among the subscripts that a DMA op keeps in one group with its buffers.
fn needs_index(module: &Module, op: Op, ty: Type) -> bool {
    *module.context().type_kind(ty) == TypeKind::Index
        && (module.facts(op).contains(Facts::NO_REGION_ARGUMENTS) || module.op_name_text(op).contains(".dma_"))
}

/// How many of the first arguments of an entry block may be induction variables. The others are carried by the loop: the
/// op's last group of operands gives their first values, and the terminator the later ones.
fn induction_variables(module: &Module, op: Op, entry: Block) -> usize {
    let Some((info, signature)) = signature_of(module, op) else { return 0 };
    let Some(last) = info.def.operands.list.last() else { return 0 };
    let initial =
        if last.demand == Constraint::Any { signature.of(Slot(info.def.operands.len() - 1)).len() } else { 0 };
    let yielded = module.last_op(entry).filter(|&end| module.regions(end).is_empty());
    module.arguments(entry).len().saturating_sub(initial.min(yielded.map_or(0, |end| module.operand_count(end))))
}

/// An induction variable has the type of the loop's bounds, which are its first operands.
fn may_count_in(module: &Module, op: Op, old: Type, new: Type) -> bool {
    let context = module.context();
    let bounds = context.op_info(module.op_name(op)).and_then(|info| info.def.operands.list.first());
    let is_counter =
        *context.type_kind(old) == TypeKind::Index || bounds.is_some_and(|bounds| bounds.demand.admits(context, old));
    module.function_type(op).is_some() || !is_counter || bounds.is_none_or(|bounds| bounds.demand.admits(context, new))
}

impl Module {
    /// The type of `op`, if it is defined as a function.
    fn function_type(&self, op: Op) -> Option<Type> {
        let context = self.context();
        let attr = context.dict_get(self.properties(op), context.find_name("function_type")?)?;
        let &AttrKind::Type(ty) = context.attr_kind(attr) else { return None };
        let is_defined = context.op_traits(self.op_name(op)).contains(OpTraits::DEFINED);
        (is_defined && matches!(context.type_kind(ty), TypeKind::Function { .. })).then_some(ty)
    }

    /// Changes the attribute `function_type` of `op`.
    #[doc(hidden)]
    pub fn set_function_type(&mut self, op: Op, ty: Type) {
        let (properties, context) = (self.properties(op), self.context_mut());
        let (name, attr) = (context.name("function_type"), context.intern_attr(AttrKind::Type(ty)));
        let properties = context.dict_with(properties, name, attr);
        self.set_properties(op, properties);
    }

    /// The ops in `root` that compute nothing from the values that they pass on: functions, the ops that call or name them,
    /// loops and conditionals.
    #[doc(hidden)]
    pub fn signature_ops(&self, root: Op) -> Vec<Op> {
        let context = self.context();
        let symbol = |op| context.find_name(context.string_value(self.attr_named(op, "sym_name")?)?);
        let holders = self.walk(root).skip(1).filter(|&op| !self.regions(op).is_empty());
        let symbols: HashMap<(Op, Name), Op> =
            holders.filter_map(|op| Some(((self.parent_op(op)?, symbol(op)?), op))).collect();
        let names_a_function = |op: Op, attr: Attr| {
            let AttrKind::SymbolRef(path) = context.attr_kind(attr) else { return false };
            let mut around = std::iter::successors(self.parent_op(op), |&op| self.parent_op(op));
            let table = around.find(|&op| self.facts(op).contains(Facts::SYMBOL_TABLE));
            let named =
                table.and_then(|table| path.iter().try_fold(table, |op, &name| symbols.get(&(op, name)).copied()));
            named.is_some_and(|named| self.function_type(named).is_some())
        };
        let passes_values_on = |&op: &Op| {
            let Some(info) = context.op_info(self.op_name(op)) else { return false };
            has_only_nested_effects(self, op)
                || !self.regions(op).is_empty() && self.function_type(op).is_some()
                || info.def.operands.list.iter().any(|group| group.demand == Constraint::Function)
                || context.dict_entries(self.properties(op)).iter().any(|entry| names_a_function(op, entry.1))
        };
        self.walk(root).skip(1).filter(passes_values_on).collect()
    }
}
