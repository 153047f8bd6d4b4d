//! Runs a pattern on unknown values, for one combination of types.
//!
//! The match makes up the IR that it needs: an unknown for each operand, constant and flag. Where it needs a type, an order of
//! `either` or to know whether an optional attribute is there, it takes one of the alternatives. Running the pattern again
//! and again, with the next [`Picks`] each time, goes through all combinations.

mod conditions;
mod example;
mod lowering;
mod matching;
mod natives;
mod numbers;
mod rewriting;
#[cfg(test)]
mod tests;

use pdl_vm::Natives;
use pdlvm_compiler::pattern::{Def, Pattern, Text, Var};
use pdlvm_ir::{self as ir, Context, Dialects, Module};

use crate::constants::{Parsed, read_attr, read_type};
use crate::ops::Freedom;
use crate::term::{Format, Sort, Term, Terms};
use crate::value::{Attr, Attrs, Ty, Value};
pub(crate) use example::Example;
pub use lowering::Meanings;
pub(crate) use rewriting::Rewrite;

const INTEGER_WIDTHS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];
pub(crate) const INDEX_WIDTHS: [u32; 2] = [64, 32];
const FORMATS: [Format; 4] = [Format::F16, Format::BF16, Format::F32, Format::F64];

/// Why a run ends early.
pub(crate) enum Stop {
    /// No valid IR has this combination, or the pattern does not apply to it.
    Skip,
    /// The parts make no valid op of this name.
    Invalid(Text),
    /// The thing so described has no meaning.
    Unsupported(String),
}

/// Which alternative a run takes at each point, and how many there are.
#[derive(Clone, Default)]
pub(crate) struct Picks {
    made: Vec<(usize, usize)>,
    position: usize,
}

impl Picks {
    fn among<T: Clone>(&mut self, alternatives: &[T]) -> Option<T> {
        if self.position == self.made.len() {
            self.made.push((0, alternatives.len()));
        }
        self.position += 1;
        alternatives.get(self.made[self.position - 1].0).cloned()
    }

    /// Those for the run after the one that made these, unless that was the last.
    pub(crate) fn next(mut self) -> Option<Self> {
        while self.made.pop_if(|(taken, count)| *taken + 1 >= *count).is_some() {}
        self.made.last_mut()?.0 += 1;
        Some(self)
    }
}

/// What all runs of one pattern share: real IR in which to read constants and to call the standard natives.
pub(crate) struct Library<'m> {
    pub(crate) module: Module,
    natives: Option<Natives<'static, Module>>,
    parsed: Parsed,
    pub(crate) meanings: &'m Meanings,
    /// The integer types that are tried. They include any that the pattern mentions.
    integer_widths: Vec<u32>,
    /// A shaped type that the pattern mentions. A counterexample's types get its shape.
    shape: Option<ir::Type>,
}

impl<'m> Library<'m> {
    pub(crate) fn new(dialects: &Dialects, meanings: &'m Meanings) -> Self {
        let module = Module::new(Context::with_dialects(dialects.clone()));
        Self {
            module,
            natives: None,
            parsed: Parsed::default(),
            meanings,
            integer_widths: INTEGER_WIDTHS.into(),
            shape: None,
        }
    }

    /// Notes the types that the match of `pattern` mentions, by themselves or as those of constants.
    pub(crate) fn note_types(&mut self, pattern: &Pattern) {
        let context = self.module.context_mut();
        let mut types = Vec::new();
        for var in pattern.match_vars() {
            let value = match &pattern[var].def {
                Def::Type(text) => {
                    types.extend(text.as_ref().and_then(|text| self.parsed.ty(context, text)));
                    None
                }
                Def::Types(texts) => {
                    types.extend(texts.iter().flatten().filter_map(|text| self.parsed.ty(context, text)));
                    None
                }
                Def::Constant { attr } => Some(*attr),
                Def::Op(spec) => spec.attrs.iter().find(|attr| &*attr.0 == "value").map(|attr| attr.1),
                _ => None,
            };
            if let Some(Def::Attr { value: Some(text), .. }) = value.map(|value| &pattern[value].def) {
                types.extend(self.parsed.attr(context, text).and_then(|attr| context.attr_type(attr)));
            }
        }
        self.shape = types.iter().copied().find(|&ty| context.is_shaped(ty));
        let integers = types.into_iter().filter_map(|ty| read_type(context, ty, 64)).filter(|ty| ty.is_integer());
        self.integer_widths.extend(integers.map(Ty::width));
        self.integer_widths.sort_unstable();
        self.integer_widths.dedup();
    }

    fn real_type(&mut self, ty: Ty) -> Option<ir::Type> {
        self.parsed.ty(self.module.context_mut(), &ty.to_string())
    }

    fn real_attr(&mut self, text: &str) -> Option<ir::Attr> {
        self.parsed.attr(self.module.context_mut(), text)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct ValueId(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
struct OpId(usize);

/// An SSA value, and what natives may ask about it beside its number.
struct Ssa<'t> {
    value: Value<'t>,
    producer: Option<OpId>,
    /// Whether a constant-like op defines it. It is made up when it is first asked for, as is the next.
    is_constant: Option<Term<'t>>,
    /// How many uses it has beside those by matched ops: none, one, or two for more.
    other_uses: Option<Term<'t>>,
}

#[derive(Clone)]
struct Operation<'t> {
    name: Text,
    operands: Vec<ValueId>,
    attrs: Attrs<'t>,
    results: Vec<ValueId>,
}

/// What a variable stands for. One value or type is a list of one.
#[derive(Clone)]
enum Bound<'t> {
    Op(OpId),
    Values(Vec<ValueId>),
    Types(Vec<Ty>),
    /// It is `None` if it is absent.
    Attr(Option<Attr<'t>>),
}

/// The state of one pattern: the one that is proved, or one that gives an op its meaning.
struct Frame<'p, 't> {
    pattern: &'p Pattern,
    bindings: Vec<Option<Bound<'t>>>,
    /// Whether the pattern applies, as far as is known yet.
    applies: Term<'t>,
    /// Whether one of its new ops has undefined behaviour.
    undefined: Term<'t>,
    replacements: Vec<(OpId, Vec<ValueId>)>,
}

impl<'p, 't> Frame<'p, 't> {
    fn new(terms: &'t Terms, pattern: &'p Pattern) -> Self {
        let (bindings, replacements) = (vec![None; pattern.variables.len()], Vec::new());
        Self { pattern, bindings, applies: terms.truth(true), undefined: terms.truth(false), replacements }
    }

    fn bind(&mut self, var: Var, bound: Bound<'t>) {
        self.bindings[var.index()] = Some(bound);
    }

    fn unsupported(&self, var: Var) -> Stop {
        Stop::Unsupported(format!("this use of {}", self.pattern.describe(var)))
    }
}

/// One run.
pub(crate) struct Run<'r, 'm, 't> {
    terms: &'t Terms,
    library: &'r mut Library<'m>,
    pub(crate) picks: Picks,
    pub(crate) index_width: u32,
    values: Vec<Ssa<'t>>,
    ops: Vec<Operation<'t>>,
    /// Each comes after the ops whose results it uses.
    matched: Vec<OpId>,
    /// Whether two values are one SSA value, for each pair that a condition has asked about.
    aliases: Vec<([ValueId; 2], Term<'t>)>,
    /// What all valid IR satisfies.
    assumed: Term<'t>,
    /// What the ops leave open on the side that is being built.
    pub(crate) freedom: Freedom<'t>,
    /// Whether, on that side, an op of the user's has no meaning for its attributes.
    lacks_meaning: Term<'t>,
    /// The first number that a native has tested for being a power of two.
    power_of_two: Option<Term<'t>>,
    /// Whether the pattern calls the natives of the convert driver.
    converts: bool,
    /// How many meanings are being worked out, one inside the other.
    depth: usize,
}

impl<'r, 'm, 't> Run<'r, 'm, 't> {
    pub(crate) fn new(terms: &'t Terms, library: &'r mut Library<'m>, index_width: u32, picks: Picks) -> Self {
        let (values, ops, matched, aliases, power_of_two, converts, depth) = Default::default();
        let (assumed, lacks_meaning, freedom) = (terms.truth(true), terms.truth(false), Freedom::new(terms));
        let picks = Picks { position: 0, ..picks };
        Self {
            terms,
            library,
            picks,
            index_width,
            values,
            ops,
            matched,
            aliases,
            assumed,
            freedom,
            lacks_meaning,
            power_of_two,
            converts,
            depth,
        }
    }

    /// The types of the matched IR, each once, in the order in which they appear.
    pub(crate) fn types(&self) -> Vec<Ty> {
        let ops = self.matched.iter().map(|&op| &self.ops[op.0]);
        let mut types = Vec::new();
        for ty in ops.flat_map(|op| op.operands.iter().chain(&op.results)).map(|&value| self.value(value).ty) {
            types.extend((!types.contains(&ty)).then_some(ty));
        }
        types
    }

    /// Whether the width of `index` has had a part in the run.
    pub(crate) fn has_index(&self) -> bool {
        self.values.iter().any(|ssa| ssa.value.ty.is_index())
    }

    /// All types that are tried.
    fn candidates(&self) -> Vec<Ty> {
        let integers = self.library.integer_widths.iter().map(|&width| Ty::Integer(width));
        integers.chain([Ty::Index(self.index_width)]).chain(FORMATS.map(Ty::Float)).collect()
    }

    fn value(&self, id: ValueId) -> Value<'t> {
        self.values[id.0].value
    }

    fn types_of(&self, values: &[ValueId]) -> Vec<Ty> {
        values.iter().map(|&value| self.value(value).ty).collect()
    }

    fn add_value(&mut self, value: Value<'t>, producer: Option<OpId>) -> ValueId {
        self.values.push(Ssa { value, producer, is_constant: None, other_uses: None });
        ValueId(self.values.len() - 1)
    }

    fn add_op(&mut self, name: &Text, operands: Vec<ValueId>, attrs: Attrs<'t>, results: Vec<Value<'t>>) -> OpId {
        let op = OpId(self.ops.len());
        let results = results.into_iter().map(|value| self.add_value(value, Some(op))).collect();
        self.ops.push(Operation { name: name.clone(), operands, attrs, results });
        op
    }

    fn is_constant(&mut self, id: ValueId) -> Term<'t> {
        let Ssa { producer, is_constant, .. } = &mut self.values[id.0];
        *is_constant.get_or_insert_with(|| match producer.map(|op| &self.ops[op.0].name) {
            Some(name) => {
                let definition = self.library.module.context().dialects().op(name);
                self.terms.truth(definition.is_some_and(|it| it.traits().contains(ir::OpTraits::CONSTANT_LIKE)))
            }
            None => self.terms.variable(Sort::Bool),
        })
    }

    fn uses_in_match(&self, id: ValueId) -> usize {
        self.matched.iter().flat_map(|op| &self.ops[op.0].operands).filter(|&&operand| operand == id).count()
    }

    fn literal_type(&mut self, text: &str) -> Result<Ty, Stop> {
        let context = self.library.module.context_mut();
        let ty = self.library.parsed.ty(context, text).and_then(|ty| read_type(context, ty, self.index_width));
        ty.ok_or_else(|| Stop::Unsupported(format!("the type `{text}`")))
    }

    fn literal_attr(&mut self, text: &Text) -> Attr<'t> {
        let attr = self.library.real_attr(text);
        let read = |attr| read_attr(self.terms, self.library.module.context(), attr, self.index_width, None);
        attr.map_or_else(|| Attr::Other(text.clone()), read)
    }

    /// What `var` stands for, if it is bound, or a constant, or follows from others that are.
    fn get(&mut self, frame: &Frame<'_, 't>, var: Var) -> Result<Option<Bound<'t>>, Stop> {
        if let Some(bound) = &frame.bindings[var.index()] {
            return Ok(Some(bound.clone()));
        }
        Ok(match &frame.pattern[var].def {
            Def::Attr { value: Some(text), .. } => Some(Bound::Attr(Some(self.literal_attr(text)))),
            Def::Type(Some(text)) => Some(Bound::Types(vec![self.literal_type(text)?])),
            Def::Types(Some(texts)) => {
                Some(Bound::Types(texts.iter().map(|text| self.literal_type(text)).collect::<Result<_, _>>()?))
            }
            Def::Result { op, .. } | Def::Results { op, .. } => match frame.bindings[op.index()] {
                Some(Bound::Op(op)) => Some(Bound::Values(results_in(frame.pattern, var, &self.ops[op.0].results)?)),
                _ => None,
            },
            Def::TypeOf(attr) => match self.get(frame, *attr)? {
                Some(Bound::Attr(Some(Attr::Number(number)))) => Some(Bound::Types(vec![number.ty])),
                _ => None,
            },
            Def::Range(parts) if frame.pattern[var].kind == pdl_vm::Kind::Types => {
                self.joined(frame, parts, Bound::into_types).ok().map(Bound::Types)
            }
            Def::Range(parts) => self.joined(frame, parts, Bound::into_values).ok().map(Bound::Values),
            _ => None,
        })
    }

    /// The values or the types that `vars` stand for, one after the other.
    fn joined<T>(
        &mut self,
        frame: &Frame<'_, 't>,
        vars: &[Var],
        items: fn(Bound<'t>) -> Option<Vec<T>>,
    ) -> Result<Vec<T>, Stop> {
        let mut all = Vec::new();
        for &var in vars {
            all.extend(self.get(frame, var)?.and_then(items).ok_or_else(|| frame.unsupported(var))?);
        }
        Ok(all)
    }
}

impl Bound<'_> {
    fn into_values(self) -> Option<Vec<ValueId>> {
        if let Self::Values(values) = self { Some(values) } else { None }
    }

    fn into_types(self) -> Option<Vec<Ty>> {
        if let Self::Types(types) = self { Some(types) } else { None }
    }
}

/// Those of an op's `results` that `var` names.
fn results_in<T: Clone>(pattern: &Pattern, var: Var, results: &[T]) -> Result<Vec<T>, Stop> {
    let chosen = match pattern[var].def {
        Def::Result { position, .. } => results.get(position as usize..=position as usize),
        Def::Results { group, .. } => results.get(group.unwrap_or(0) as usize..),
        _ => None,
    };
    chosen.filter(|chosen| pattern[var].kind.is_range() || chosen.len() == 1).map(<[T]>::to_vec).ok_or(Stop::Skip)
}
