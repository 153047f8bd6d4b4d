//! Tests one op against its definition.
//!
//! A fault is worded to follow the op's name: "takes 2 operands, but has 1".

use super::constraint::Constraint;
use super::definition::{Blocks, Facts, Groups, OpDef};
use super::relation::{Slot, TypeRule};
use super::table::OpInfo;
use super::type_rules::{Fit, Signature, compatible_shapes, dimensions};
use crate::{Attr, AttrKind, Bits, Context, Dict, Module, Op, Type, TypeKind};

impl Context {
    /// Types for a message: "`i32`", or "`(i32, f32)`".
    pub(crate) fn quote_types(&self, types: &[Type]) -> String {
        let texts: Vec<String> = types.iter().map(|&ty| self.type_text(ty)).collect();
        if let [text] = &*texts { format!("`{text}`") } else { format!("`({})`", texts.join(", ")) }
    }
}

/// The numbers in a dense array, or none.
#[inline]
pub(crate) fn sizes_in(context: &Context, attr: Option<Attr>) -> &[Bits] {
    match attr.map(|attr| context.attr_kind(attr)) {
        Some(AttrKind::DenseArray { values, .. }) => values,
        _ => &[],
    }
}

impl OpInfo {
    /// The sizes of `groups`, if the op has sized segments.
    #[inline]
    pub(crate) fn sizes<'c>(
        &self,
        context: &'c Context,
        groups: &Groups<Constraint>,
        properties: Dict,
    ) -> Option<&'c [Bits]> {
        Some(sizes_in(context, context.dict_get(properties, self.names[groups.sizes?])))
    }

    /// Tests a value for the attribute at `position`.
    #[inline]
    pub(crate) fn check_attr(&self, context: &Context, position: usize, value: Attr) -> Result<(), String> {
        if self.defaults[position] == Some(value) || self.def.attrs[position].sort.admits(context, value) {
            return Ok(());
        }
        Err(self.wrong_sort(context, position, value))
    }

    #[cold]
    fn wrong_sort(&self, context: &Context, position: usize, value: Attr) -> String {
        const SHOWN: usize = 200;
        let attr = &self.def.attrs[position];
        let mut found = context.attr_text(value);
        if found.len() > SHOWN {
            found.replace_range(found.floor_char_boundary(SHOWN).., "...");
        }
        format!("needs attribute `{}` to be {}, but it is `{found}`", attr.name, attr.sort.in_words())
    }

    /// Fills the slots of the attributes whose types the rules mention.
    #[inline]
    pub(crate) fn add_attr_types(&self, context: &Context, properties: Dict, signature: &mut Signature) {
        for (slot, position) in self.def.typed_attr_slots() {
            let ty = context.dict_get(properties, self.names[position]).and_then(|attr| context.attr_type(attr));
            signature.set(slot, ty);
        }
    }

    /// The op's types by slot. The spans of its operands' slots are also the operands' positions.
    #[inline]
    pub(crate) fn signature(&self, module: &Module, op: Op, signature: &mut Signature) -> Result<(), String> {
        let (context, def, properties) = (module.context(), &*self.def, module.properties(op));
        let Signature { types, spans } = signature;
        for value in module.operands(op).chain(module.results(op)) {
            types.push(module.value_type(value));
        }
        let operands = module.operand_count(op);
        let sizes = |groups| self.sizes(context, groups, properties);
        def.operands.split(operands, sizes(&def.operands), "operand", |span| spans.push(span))?;
        def.results.split(module.result_count(op), sizes(&def.results), "result", |span| {
            spans.push(span.start + operands..span.end + operands);
        })?;
        for _ in &def.typed_attrs {
            spans.push(0..0);
        }
        self.add_attr_types(context, properties, signature);
        Ok(())
    }

    /// Tests all that follows from the op's name, properties and types.
    pub(crate) fn check_values(&self, module: &Module, op: Op) -> Result<(), String> {
        self.check_properties(module.context(), module.properties(op))?;
        let mut signature = Signature::default();
        self.signature(module, op, &mut signature)?;
        self.check_types(module, op, &signature).map(drop)
    }

    /// Whether the op is valid by its definition, and holds nothing that a custom form would lose.
    pub(crate) fn fits_exactly(&self, module: &Module, op: Op) -> bool {
        let mut signature = Signature::default();
        self.signature(module, op, &mut signature).is_ok() && self.fits_exactly_with(module, op, &signature)
    }

    #[inline]
    pub(crate) fn fits_exactly_with(&self, module: &Module, op: Op, signature: &Signature) -> bool {
        self.check_structure(module, op).is_ok()
            && self.check_properties(module.context(), module.properties(op)) == Ok(Fit::Exact)
            && self.check_types(module, op, signature) == Ok(Fit::Exact)
            && module.context().dict_entries(module.attributes(op)).iter().all(|entry| self.position(entry.0).is_none())
    }

    #[inline]
    pub(crate) fn check_types(&self, module: &Module, op: Op, signature: &Signature) -> Result<Fit, String> {
        let (context, def, mut fit) = (module.context(), &*self.def, Fit::Exact);
        for (slot, group) in def.value_groups().enumerate() {
            if let Some(&ty) = signature.of(Slot(slot)).iter().find(|&&ty| !group.demand.admits(context, ty)) {
                let (what, wanted) = (def.describe(Slot(slot)), group.demand.in_words());
                return Err(format!("needs {what} to be {wanted}, but its type is {}", context.quote_types(&[ty])));
            }
        }
        for &rule in &def.rules {
            fit = fit.min(rule.check(context, def, signature).ok_or_else(|| broken(context, def, rule, signature))?);
        }
        if def.facts.contains(Facts::ELEMENTWISE) {
            let values = &signature.types[..module.operand_count(op) + module.result_count(op)];
            let (operands, results) = values.split_at(module.operand_count(op));
            check_elementwise(context, operands, results)?;
        }
        Ok(fit)
    }

    #[inline]
    pub(crate) fn check_properties(&self, context: &Context, properties: Dict) -> Result<Fit, String> {
        let mut known = 0;
        for (position, attr) in self.def.attrs.iter().enumerate() {
            match context.dict_get(properties, self.names[position]) {
                Some(value) => {
                    known += 1;
                    self.check_attr(context, position, value)?;
                }
                None if attr.is_required() => {
                    return Err(format!("needs the attribute `{}`: {}", attr.name, attr.sort.in_words()));
                }
                None => {}
            }
        }
        Ok(if known == context.dict_entries(properties).len() { Fit::Exact } else { Fit::Loose })
    }

    /// Whether the op's regions and successors need no test when it has none.
    #[inline]
    pub(crate) fn may_be_plain(&self) -> bool {
        self.def.regions.singles == 0 && self.def.successors.singles == 0
    }

    /// Tests the op's regions and successors, without looking at the ops in them but the last.
    pub(crate) fn check_structure(&self, module: &Module, op: Op) -> Result<(), String> {
        let def = &*self.def;
        def.successors.split(module.successors(op).len(), None, "successor", |_| {})?;
        let regions = module.regions(op);
        def.regions.split(regions.len(), None, "region", |_| {})?;
        for (position, &region) in regions.iter().enumerate() {
            let blocks = module.blocks(region);
            // Only the last group can be variadic.
            let wanted = match (def.regions.list[position.min(def.regions.len() - 1)].demand, blocks.len()) {
                (Blocks::One, 0 | 2..) => Some("exactly one block"),
                (Blocks::Some, 0) => Some("at least one block"),
                (_, 2..) if def.facts.contains(Facts::SINGLE_BLOCK) => Some("at most one block"),
                _ => None,
            };
            if let Some(wanted) = wanted {
                return Err(format!("needs {wanted} in region #{position}, but has {}", blocks.len()));
            }
            let Some(&entry) = blocks.first() else { continue };
            let arguments = module.arguments(entry).len();
            if def.facts.contains(Facts::NO_REGION_ARGUMENTS) && arguments > 0 {
                return Err(format!("takes no arguments in region #{position}, but has {arguments}"));
            }
            let last = module.last_op(entry).map(|last| module.op_name_text(last));
            if let Some(wanted) = def.ends_with.as_deref().filter(|&wanted| last != Some(wanted)) {
                let found = last.map_or("is empty".into(), |last| format!("ends with `{last}`"));
                return Err(format!("needs region #{position} to end with `{wanted}`, but it {found}"));
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn needs_parent(&self) -> bool {
        !self.def.parents.is_empty()
    }

    /// Tests that an op that [needs a parent](Self::needs_parent) stands in one that may hold it.
    pub(crate) fn check_parent(&self, module: &Module, op: Op) -> Result<(), String> {
        let parent = module.parent_op(op).map(|parent| module.op_name_text(parent));
        if self.def.parents.iter().any(|wanted| Some(&**wanted) == parent) {
            return Ok(());
        }
        let found = parent.map_or("at the top level".into(), |parent| format!("in `{parent}`"));
        Err(format!("must be directly inside `{}`, but is {found}", self.def.parents.join("` or `")))
    }
}

#[cold]
fn broken(context: &Context, def: &OpDef, rule: TypeRule, signature: &Signature) -> String {
    format!(
        "needs {} to have {} of {} ({}), but it has {}",
        def.describe(rule.target),
        rule.relation.in_words(),
        def.describe(rule.source),
        context.quote_types(signature.of(rule.source)),
        context.quote_types(signature.of(rule.target)),
    )
}

fn check_elementwise(context: &Context, operands: &[Type], results: &[Type]) -> Result<(), String> {
    let is_mapped = |ty: &&Type| matches!(context.type_kind(**ty), TypeKind::Vector { .. } | TypeKind::Tensor { .. });
    let agree = match operands.iter().find(is_mapped) {
        None => !results.iter().any(|ty| is_mapped(&ty)),
        Some(&first) => operands.iter().filter(is_mapped).chain(results).all(|&ty| {
            let (a, b) = (context.type_kind(first), context.type_kind(ty));
            let class = |kind| (std::mem::discriminant(kind), dimensions(kind).is_some());
            class(a) == class(b) && compatible_shapes(a, b)
        }),
    };
    if agree {
        return Ok(());
    }
    Err(format!(
        "works element by element, so its vector or tensor operands and its results need one shape, but it takes {} to {}",
        context.quote_types(operands),
        context.quote_types(results)
    ))
}
