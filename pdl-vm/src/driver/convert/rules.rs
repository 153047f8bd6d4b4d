//! Converts the types of a [`pdlvm_ir::Module`] by a list of rules.

use pdlvm_ir::{Module, Type};

use super::Convert;

impl Convert<Module> {
    /// A driver that turns the first type of each rule into the second, also as the element type of a shaped type. The
    /// first rule for the outermost type counts, and rules do not chain. Any other type stays as it is.
    pub fn with_rules(rules: impl IntoIterator<Item = (Type, Type)>) -> Self {
        let rules: Vec<_> = rules.into_iter().collect();
        Self::new(move |module, ty| follow_rules(&rules, module, ty))
    }
}

/// It recurses no deeper than types may nest.
fn follow_rules(rules: &[(Type, Type)], module: &mut Module, ty: Type) -> Option<Type> {
    let element = module.context().element_type(ty);
    match rules.iter().find(|rule| rule.0 == ty) {
        Some(rule) => Some(rule.1),
        None if element == ty => Some(ty),
        None => match follow_rules(rules, module, element)? {
            same if same == element => Some(ty),
            converted => module.context_mut().with_element_type(ty, converted),
        },
    }
}
