//! Draws the attributes of an instance, by preference those that its conditions ask for.

use pdl_vm::{Entity, ReadIr};
use pdlvm_compiler::pattern::{Condition, Def, Pattern, Var};
use pdlvm_ir::{Attr, AttrDefinition, AttrKind, Module, Type};

use super::instance::{DRAWS, FIRST_EXAMPLE, Instance};
use super::palette;

fn literal(pattern: &Pattern, var: Var) -> Option<&str> {
    if let Def::Attr { value, .. } = &pattern[var].def { value.as_deref() } else { None }
}

/// The types of the literals in `constant(...)`, which other values are likely to need too.
pub(super) fn literal_types(pattern: &Pattern, module: &mut Module) -> Vec<Type> {
    let ty = |var: Var| {
        let Def::Constant { attr } = pattern[var].def else { return None };
        let attr = module.resolve_attr(literal(pattern, attr)?).ok()?;
        module.context().attr_type(attr)
    };
    pattern.match_vars().filter_map(ty).collect()
}

impl Instance<'_, '_, '_, '_> {
    pub(super) fn attr(
        &mut self,
        var: Var,
        inherent: Option<AttrDefinition<'_>>,
        result: Option<Type>,
    ) -> Option<Attr> {
        if self.slips() {
            return self.free_attr(inherent, result);
        }
        let attr = match (&self.bindings[var.index()], &self.pattern[var].def) {
            (Some(Entity::Attr(attr)), _) => *attr,
            (_, Def::Attr { value: Some(text), .. }) => self.body.module.resolve_attr(text).ok()?,
            (_, &Def::Attr { ty: Some(ty), .. }) => {
                let like = result.filter(|_| !self.dice.one_in(4));
                let ty = *self.types(ty, 1, &|_| None, like, 1)?.first()?;
                palette::constant(self.body.module.context_mut(), self.dice, ty)?
            }
            _ => self.free_attr(inherent, result)?,
        };
        let is_new = self.bindings[var.index()].is_none() && !self.pattern[var].def.is_constant();
        let attr = is_new.then(|| self.hinted(var, attr)).flatten().unwrap_or(attr);
        self.bindings[var.index()] = Some(Entity::Attr(attr));
        Some(attr)
    }

    /// What the conditions on `var` suggest in place of the attribute that was `drawn`.
    fn hinted(&mut self, var: Var, drawn: Attr) -> Option<Attr> {
        let pattern = self.pattern;
        let conditions = pattern.conditions.iter().flat_map(Condition::with_nested);
        let tests = Vec::from_iter(conditions.filter(|condition| condition.inputs().contains(&var)));
        let items = tests.iter().filter_map(|test| test.call()).filter_map(|call| {
            match (&*call.name, &call.arguments[..], &call.results[..]) {
                ("array_get" | "dict_get", &[from, key], &[item]) if from == var => {
                    Some((literal(pattern, key)?, item))
                }
                _ => None,
            }
        });
        if let items @ [_, ..] = &Vec::from_iter(items)[..] {
            // An item may be the variable itself.
            self.bindings[var.index()] = Some(Entity::Attr(drawn));
            return self.container(items);
        }
        let inputs = |test: &&Condition| test.inputs().into_iter().filter_map(|input| literal(pattern, input));
        let test = self.dice.pick(&Vec::from_iter(tests.into_iter().filter(|test| inputs(test).next().is_some())))?;
        let given = self.body.module.resolve_attr(inputs(&test).next()?).ok()?;
        let name = test.call().map(|call| &*call.name);
        let usual = match name {
            _ if self.dice.one_in(if name == Some("is_number") { 16 } else { 2 }) => return None,
            None => return Some(given),
            Some("is_number") => given,
            // The number itself and its neighbours lie on both sides of a comparison.
            Some(name) if name.starts_with("number_") || name.starts_with("int_") => {
                let step = self.dice.among(["0", "1", "-1"]);
                let step = self.body.module.resolve_attr(step).ok()?;
                let step = self.compute("number_like", step, given)?;
                self.compute("number_add", given, step)?
            }
            Some(_) => return None,
        };
        let like = self.compute("number_like", usual, drawn);
        like.or_else(|| {
            self.body.module.context().attr_type(usual).filter(|_| name == Some("is_number")).map(|_| usual)
        })
    }

    fn compute(&mut self, native: &str, left: Attr, right: Attr) -> Option<Attr> {
        let (module, natives) = self.body.with_natives();
        let results = natives.call(native, module, &[Entity::Attr(left), Entity::Attr(right)]).ok()??;
        if let [Entity::Attr(result)] = results[..] { Some(result) } else { None }
    }

    /// An array or a dictionary of `items`, each with the text of its index or key.
    fn container(&mut self, items: &[(&str, Var)]) -> Option<Attr> {
        let (is_array, mut texts) = (!items[0].0.starts_with('"'), Vec::new());
        let ty = self.body.module.resolve_type("i64").ok();
        for &(key, item) in items {
            let attr = self.attr(item, None, ty)?;
            let text = self.body.module.context().attr_text(attr);
            texts.push(if is_array { text } else { format!("{key} = {text}") });
        }
        let texts = texts.join(", ");
        self.body.module.resolve_attr(&if is_array { format!("[{texts}]") } else { format!("{{{texts}}}") }).ok()
    }

    /// An attribute that suits `inherent`, by preference a constant of the op's result type.
    pub(super) fn free_attr(&mut self, inherent: Option<AttrDefinition<'_>>, result: Option<Type>) -> Option<Attr> {
        let context = self.body.module.context_mut();
        let is_constant = inherent.is_some_and(|inherent| inherent.name() == "value");
        let mut examples = inherent.map(AttrDefinition::examples).unwrap_or_default();
        // `elements` admits any dialect's attribute, since that may hold some, but the usual ones do not.
        let wants_builtin = !examples.is_empty() && !examples.iter().any(|text| text.starts_with('#'));
        // Parameters are a guess, which is made only for an op that cannot do without.
        examples.retain(|text| !text.contains("<...>") || inherent.is_some_and(AttrDefinition::is_required));
        (0..DRAWS).find_map(|draw| {
            let attr = match (inherent.and_then(AttrDefinition::default_text), result) {
                (Some(default), _) if draw == DRAWS - 1 || (draw == 0 && self.dice.one_in(2)) => {
                    context.parse_attr(default).ok()
                }
                (_, Some(ty)) if draw == 0 && (is_constant || self.dice.one_in(2)) => {
                    palette::constant(context, self.dice, ty)
                }
                _ if draw >= FIRST_EXAMPLE && draw % 2 == 0 => {
                    context.parse_attr(&palette::example(self.dice, &examples)?).ok()
                }
                _ => palette::attr(context, self.dice, self.body.words),
            };
            attr.filter(|&attr| !(wants_builtin && matches!(context.attr_kind(attr), AttrKind::Opaque { .. })))
                .filter(|&attr| inherent.is_none_or(|inherent| inherent.admits(context, attr)))
        })
    }
}
