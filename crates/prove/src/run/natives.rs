//! What the standard natives give for unknown arguments. `numbers.rs` has those that compute.
//!
//! Where all arguments are known, as types always are, the real native is called, and needs nothing here.

use pdl_vm::Entity;
use pdlvm_compiler::pattern::Call;

use super::{Bound, Run, Stop, ValueId};
use crate::constants::{attr_text, read_attr, read_type};
use crate::term::{Sort, Term};
use crate::value::{Attr, Flags, Ty, Value, attr_named};

/// Whether a native succeeds, and what it then gives.
pub(super) type Outcome<'t> = (Term<'t>, Option<Bound<'t>>);

pub(super) fn giving<'t>(succeeds: Term<'t>, attr: Attr<'t>) -> Outcome<'t> {
    (succeeds, Some(Bound::Attr(Some(attr))))
}

impl<'t> Run<'_, '_, 't> {
    pub(super) fn native(&mut self, call: &Call, arguments: &[Bound<'t>]) -> Result<Outcome<'t>, Stop> {
        let name = call.name.strip_prefix("try_").unwrap_or(&call.name);
        let outcome = (!call.has_cpp_body).then(|| {
            let known = self.on_ir(name, arguments).or_else(|| self.on_attrs(name, arguments));
            known.or_else(|| self.call_real(name, arguments))
        });
        outcome.flatten().ok_or_else(|| Stop::Unsupported(format!("the native `{}`", call.name)))
    }

    /// Calls the standard native itself. It is `None` if there is none, or an argument is unknown.
    pub(super) fn call_real(&mut self, name: &str, arguments: &[Bound<'t>]) -> Option<Outcome<'t>> {
        let library = &mut *self.library;
        let entity = |argument: &Bound<'t>| match argument {
            Bound::Attr(attr) => library.real_attr(&attr_text(attr.as_ref()?, Term::value)?).map(Entity::Attr),
            Bound::Types(types) if let &[ty] = &types[..] => library.real_type(ty).map(Entity::Type),
            _ => None,
        };
        let entities: Vec<_> = arguments.iter().map(entity).collect::<Option<_>>()?;
        let natives = library.natives.get_or_insert_with(pdlvm_natives::for_module);
        let Some(results) = natives.call(name, &mut library.module, &entities).ok()? else {
            return Some(self.failure());
        };
        let (context, succeeds) = (library.module.context(), self.terms.truth(true));
        match results[..] {
            [] => Some((succeeds, None)),
            [Entity::Attr(attr)] => {
                Some(giving(succeeds, read_attr(self.terms, context, attr, self.index_width, None)))
            }
            [Entity::Type(ty)] => Some((succeeds, Some(Bound::Types(vec![read_type(context, ty, self.index_width)?])))),
            _ => None,
        }
    }

    pub(super) fn failure(&self) -> Outcome<'t> {
        (self.terms.truth(false), None)
    }

    /// The natives on values and ops, and those of the convert driver.
    fn on_ir(&mut self, name: &str, arguments: &[Bound<'t>]) -> Option<Outcome<'t>> {
        let (terms, always) = (self.terms, self.terms.truth(true));
        Some(match (name, arguments) {
            ("equals" | "same_value" | "same_op", [a, b]) => (self.same(a, b), None),
            ("is_constant", [Bound::Values(v)]) => (self.is_constant(*v.first()?), None),
            ("is_poison", [Bound::Values(v)]) => (self.is_poison(*v.first()?), None),
            ("is_poison_op", [Bound::Op(op)]) => (self.is_poison(*self.ops[op.0].results.first()?), None),
            ("constant_value", [Bound::Values(v)]) => {
                giving(self.is_constant(*v.first()?), Attr::Number(self.value(v[0])))
            }
            ("is_unused", [Bound::Values(v)]) => (self.has_uses(*v.first()?, 0), None),
            ("has_one_use", [Bound::Values(v)]) => (self.has_uses(*v.first()?, 1), None),
            ("type_of", [Bound::Values(v)]) => (always, Some(Bound::Types(self.types_of(v)))),
            ("has_attr" | "attr_or", [Bound::Op(op), Bound::Attr(Some(name)), fallback @ ..]) => {
                // The op has only the attributes that bear on its meaning, and may have any other too.
                let (op, name) = (&self.ops[op.0], name.string()?);
                let definition = self.library.module.context().dialects().op(&op.name)?;
                definition.attributes().find(|attr| attr.name() == name)?;
                let attr = attr_named(&op.attrs, name).map(|attr| Bound::Attr(Some(attr.clone())));
                let result = attr.or(fallback.first().cloned());
                (terms.truth(result.is_some()), result)
            }
            ("convertType" | "convertTypes", [Bound::Types(types)]) => {
                self.converts = true;
                (always, Some(Bound::Types(types.iter().map(|&ty| converted(ty)).collect())))
            }
            ("convertValue" | "convertValues", [Bound::Values(values)]) => {
                self.converts = true;
                let convert =
                    |&id: &ValueId| self.add_value(Value { ty: converted(self.value(id).ty), ..self.value(id) }, None);
                (always, Some(Bound::Values(values.iter().map(convert).collect())))
            }
            _ => return None,
        })
    }

    fn is_poison(&mut self, id: ValueId) -> Term<'t> {
        self.is_constant(id) & self.value(id).poison
    }

    fn has_uses(&mut self, id: ValueId, count: usize) -> Term<'t> {
        let others = *self.values[id.0].other_uses.get_or_insert_with(|| self.terms.variable(Sort::Bits(2)));
        self.assumed &= !others.is(3);
        count.checked_sub(self.uses_in_match(id)).map_or(self.terms.truth(false), |rest| others.is(rest as u128))
    }

    /// The natives whose first argument is an attribute.
    pub(super) fn on_attrs(&mut self, name: &str, arguments: &[Bound<'t>]) -> Option<Outcome<'t>> {
        let attr = |bound: &Bound<'t>| if let Bound::Attr(attr) = bound { attr.clone() } else { None };
        let (attrs, always) = (Vec::from_iter(arguments.iter().filter_map(attr)), self.terms.truth(true));
        let ty = arguments.last().and_then(|last| last.clone().into_types()?.pop());
        Some(match (name, &attrs[..]) {
            ("type_of" | "type_of_attr", [Attr::Number(a)]) => (!a.poison, Some(Bound::Types(vec![a.ty]))),
            ("is_poison_attr", [Attr::Number(a)]) => (a.poison, None),
            ("has_flag", [Attr::Flags(flags), name]) if name.string() != Some("none") => {
                (flags.has(name.string()?).unwrap_or(!always), None)
            }
            ("flags_intersect" | "flags_union" | "flags_without", [Attr::Flags(flags), other]) => {
                let other = match other {
                    Attr::Flags(other) => Some(other.clone()).filter(|other| other.kind == flags.kind),
                    _ => other
                        .string()
                        .filter(|it| name != "flags_intersect" && flags.has(it).is_some())
                        .map(|named| Flags::new(flags.kind, |flag| self.terms.truth(flag == named || named == "fast"))),
                };
                let Some(other) = other else { return Some(self.failure()) };
                let join = |(&a, b): (&Term<'t>, Term<'t>)| match name {
                    "flags_intersect" => a & b,
                    "flags_union" => a | b,
                    _ => a & !b,
                };
                giving(
                    always,
                    Attr::Flags(Flags { bits: flags.bits.iter().zip(other.bits).map(join).collect(), ..other }),
                )
            }
            ("has_flag" | "flags_intersect" | "flags_union" | "flags_without", [Attr::Number(_), _]) => self.failure(),
            _ => return self.on_numbers(name, &attrs, ty),
        })
    }
}

/// What the convert driver is taken to make of a type: it gives `index` its width, and keeps any other.
pub(super) fn converted(ty: Ty) -> Ty {
    if let Ty::Index(width) = ty { Ty::Integer(width) } else { ty }
}
