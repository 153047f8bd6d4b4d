//! Converts the types of a [`pdlvm_ir::Module`] by a list of rules, and casts with ops from a list of names.

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashMap;
use pdlvm_ir::{Module, Type, TypeKind};

use super::Convert;

impl Convert<Module> {
    /// A driver that turns the first type of each rule into the second, also as the element type of a shaped type. The
    /// first rule for the outermost type counts, and rules do not chain. Any other type stays as it is.
    ///
    /// With [`Self::signatures`], the rules also reach inside `complex`, tuples and function types.
    pub fn with_rules(rules: impl IntoIterator<Item = (Type, Type)>) -> Self {
        let mut known = HashMap::new();
        rules.into_iter().for_each(|(from, to)| _ = known.entry(from).or_insert(Some(to)));
        let converter = |reaches_inside| {
            let mut rules = Rules { known: known.clone(), reaches_inside };
            move |module: &mut Module, ty| rules.follow(module, ty)
        };
        Self { converter_for_signatures: Some(Rc::new(RefCell::new(converter(true)))), ..Self::new(converter(false)) }
    }

    /// [Casts with](Self::cast_with) the first of the ops called `names` that is valid for the two types. With
    /// `arith.extf` and `arith.truncf`, each cast between floats becomes the one that it needs.
    pub fn cast_ops<S: Into<String>>(self, names: impl IntoIterator<Item = S>) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        self.cast_with(move |rewriter, value, ty| {
            for name in &names {
                let Ok(op) = rewriter.create(name, &[value], &[], &[ty]) else { continue };
                if rewriter.is_valid_alone(op) {
                    return Ok(rewriter.result(op, 0));
                }
                rewriter.erase(op)?;
            }
            Ok(None)
        })
    }
}

struct Rules {
    /// The rules, and every answer so far. Types share their parts, so without it the time could grow exponentially.
    known: HashMap<Type, Option<Type>>,
    reaches_inside: bool,
}

impl Rules {
    /// It recurses no deeper than types may nest.
    fn follow(&mut self, module: &mut Module, ty: Type) -> Option<Type> {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let converted = self.follow_inside(module, ty);
        self.known.insert(ty, converted);
        converted
    }

    fn follow_inside(&mut self, module: &mut Module, ty: Type) -> Option<Type> {
        let element = module.context().element_type(ty);
        if element != ty {
            let converted = self.follow(module, element)?;
            return if converted == element { Some(ty) } else { module.context_mut().with_element_type(ty, converted) };
        }
        let kind = match module.context().type_kind(ty).clone() {
            _ if !self.reaches_inside => return Some(ty),
            TypeKind::Complex(part) => {
                let part = self.follow(module, part)?;
                let fits = matches!(module.context().type_kind(part), TypeKind::Integer { .. } | TypeKind::Float(_));
                fits.then_some(TypeKind::Complex(part))?
            }
            TypeKind::Tuple(items) => TypeKind::Tuple(self.follow_all(module, &items)?),
            TypeKind::Function { inputs, results } => TypeKind::Function {
                inputs: self.follow_all(module, &inputs)?,
                results: self.follow_all(module, &results)?,
            },
            _ => return Some(ty),
        };
        Some(module.context_mut().intern_type(kind))
    }

    fn follow_all(&mut self, module: &mut Module, types: &[Type]) -> Option<Box<[Type]>> {
        types.iter().map(|&ty| self.follow(module, ty)).collect()
    }
}
