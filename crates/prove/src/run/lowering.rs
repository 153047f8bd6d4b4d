//! Gives a user's own op a meaning, by running a pattern that lowers it to ops which have one.

use hashbrown::HashMap;
use pdlvm_compiler::pattern::{Action, Def, OpSpec, Pattern, Text, Var};
use pdlvm_ir::{Diagnostic, GroupDefinition};

use super::matching::share_out;
use super::{Bound, Frame, Run, Stop};
use crate::constants::attr_text;
use crate::ops::{self, Parts};
use crate::term::Term;
use crate::value::{Attr, Attrs, FASTMATH, MAX_WIDTH, OVERFLOW, Ty, Value, attr_named};

/// A deeper chain of meanings is taken to go round in a circle.
const MAX_DEPTH: usize = 16;

/// Patterns that say what ops mean, by the ops' names. Where several apply to an op, the best counts.
#[derive(Clone, Default)]
pub struct Meanings(HashMap<Text, Vec<Pattern>>);

fn root(pattern: &Pattern) -> Option<&OpSpec> {
    pattern.op_spec(pattern.root)
}

impl Meanings {
    /// The meanings that `patterns` give.
    ///
    /// # Errors
    /// If a pattern does not replace one op whatever its operands are, or if that op has a meaning already.
    pub fn new(patterns: Vec<Pattern>) -> Result<Self, Diagnostic> {
        let mut meanings = Self::default();
        for pattern in patterns {
            let is_free = |&var: &Var| matches!(pattern[var].def, Def::Operand { .. });
            let is_alone = |spec: &&OpSpec| {
                let repeats = |(at, var)| spec.operands[..at].contains(var);
                let has_any_operands =
                    spec.operands.iter().all(is_free) && !spec.operands.iter().enumerate().any(repeats);
                has_any_operands && spec.regions.is_empty() && pattern.matched_ops().count() == 1
            };
            let replaces = |action: &Action| matches!(action, Action::Replace { op, .. } if *op == pattern.root);
            let name = root(&pattern).filter(is_alone).and_then(|spec| spec.name.clone());
            let Some(name) = name.filter(|_| pattern.actions.iter().any(replaces)) else {
                let help =
                    "it must match one op by its name, with a variable of its own for each operand, and replace it";
                return Err(pattern.error(&pattern.site, "there is no meaning of an op").with_help(help));
            };
            if ops::meaning(&name).is_some() {
                return Err(pattern.error(&pattern.site, format!("`{name}` has a meaning already")));
            }
            let known = meanings.0.entry(name).or_default();
            known.insert(known.partition_point(|other| other.benefit >= pattern.benefit), pattern);
        }
        Ok(meanings)
    }

    pub(crate) fn has(&self, op: &str) -> bool {
        self.0.contains_key(op)
    }

    fn of(&self, op: &str) -> impl Iterator<Item = (&Pattern, &OpSpec)> {
        self.0.get(op).into_iter().flatten().filter_map(|pattern| Some((pattern, root(pattern)?)))
    }

    /// The attributes that the meanings of `op` look at, each with whether one of them can do without it.
    pub(super) fn attr_names(&self, op: &str) -> Vec<(Text, bool)> {
        let mentioned =
            self.of(op).flat_map(|(_, spec)| spec.attrs.iter().map(|attr| &attr.0).chain(&spec.absent_attrs));
        let needs = |name: &Text, (pattern, spec): (&Pattern, &OpSpec)| {
            spec.attrs.iter().any(|attr| attr.0 == *name && !pattern.is_optional(attr.1))
        };
        let mut names = Vec::from_iter(mentioned.map(|name| (name.clone(), !self.of(op).all(|it| needs(name, it)))));
        names.sort();
        names.dedup();
        names
    }
}

impl<'t> Run<'_, '_, 't> {
    /// The results of an op, whose types are inferred unless they are given.
    pub(crate) fn results(
        &mut self,
        name: &Text,
        operands: &[Value<'t>],
        attrs: &Attrs<'t>,
        types: Option<&[Ty]>,
    ) -> Result<Vec<Value<'t>>, Stop> {
        // An attribute that could not be read may be quite valid.
        let unread = attrs.iter().find_map(|(name, attr)| match attr {
            Attr::Other(text) if &**name == "value" && attr.string().is_none() => {
                Some(format!("the constant `{text}`"))
            }
            Attr::Number(number) if number.ty.width() > MAX_WIDTH => Some(format!("the type `{}`", number.ty)),
            _ => None,
        });
        match (ops::meaning(name), unread) {
            (Some(_), Some(unread)) if &**name != "ub.poison" => Err(Stop::Unsupported(unread)),
            (Some(meaning), _) => {
                let results = meaning.apply(self.terms, (operands, attrs, types), Some(&mut self.freedom));
                results.ok_or_else(|| Stop::Invalid(name.clone()))
            }
            (None, _) if !self.library.meanings.has(name) => Err(Stop::Unsupported(format!("the op `{name}`"))),
            (None, _) if self.depth == MAX_DEPTH => {
                Err(Stop::Unsupported(format!("the op `{name}`, which is lowered to itself")))
            }
            (None, _) => {
                self.depth += 1;
                let results = self.lower(name, (operands, attrs, types));
                self.depth -= 1;
                results
            }
        }
    }

    /// Whether a user's op has had attributes that none of its meanings takes. Asking forgets the answer.
    pub(crate) fn take_lack_of_meaning(&mut self) -> Term<'t> {
        std::mem::replace(&mut self.lacks_meaning, self.terms.truth(false))
    }

    fn lower(&mut self, name: &Text, parts: Parts<'_, 't>) -> Result<Vec<Value<'t>>, Stop> {
        let (mut is_covered, mut results) = (self.terms.truth(false), Vec::<Value<'t>>::new());
        for (pattern, spec) in self.library.meanings.of(name) {
            let mut frame = Frame::new(self.terms, pattern);
            let values = match self.run_meaning(&mut frame, (name, spec), parts) {
                Err(Stop::Skip | Stop::Invalid(_)) => continue,
                lowered => lowered?,
            };
            let earlier = |at: usize, value: Value<'t>| match results.get(at).filter(|it| it.ty == value.ty) {
                Some(earlier) => Value {
                    term: is_covered.choose(earlier.term, value.term),
                    poison: is_covered.choose(earlier.poison, value.poison),
                    undefined: is_covered.choose(earlier.undefined, value.undefined),
                    ..value
                },
                None => value,
            };
            results = values.into_iter().enumerate().map(|(at, value)| earlier(at, value)).collect();
            is_covered |= frame.applies;
        }
        if is_covered.value() == Some(0) {
            return Err(Stop::Invalid(name.clone()));
        }
        self.lacks_meaning |= !is_covered;
        Ok(results)
    }

    fn run_meaning(
        &mut self,
        frame: &mut Frame<'_, 't>,
        (name, spec): (&Text, &OpSpec),
        (operands, attrs, types): Parts<'_, 't>,
    ) -> Result<Vec<Value<'t>>, Stop> {
        let (pattern, ids) = (frame.pattern, Vec::from_iter(operands.iter().map(|&it| self.add_value(it, None))));
        for (&entry, place) in spec.operands.iter().zip(share_out(pattern, &spec.operands, ids.len())?) {
            let types = self.types_of(&ids[place.clone()]);
            pattern.type_var(entry).map_or(Ok(()), |ty| self.bind_types(frame, ty, &types))?;
            frame.bind(entry, Bound::Values(ids[place].into()));
        }
        types.map_or(Ok(()), |types| self.bind_list(frame, &spec.types, types))?;
        for (name, var) in &spec.attrs {
            let given = attr_named(attrs, name);
            let agrees = match (self.match_attr(frame, *var, |_| Ok(given.cloned()))?, given) {
                (Some(wanted), Some(given)) => wanted.same(given, self.terms),
                (wanted, _) => self.terms.truth(wanted.is_none() && pattern.is_optional(*var)),
            };
            Self::require(frame, agrees)?;
        }
        Self::require(frame, self.terms.truth(spec.absent_attrs.iter().all(|name| attr_named(attrs, name).is_none())))?;
        // Its results serve only as the types of a replacement.
        let results =
            types.into_iter().flatten().map(|&ty| Value::new(ty, self.terms.constant(ty.sort(), 0))).collect();
        let root = self.add_op(name, ids, attrs.to_vec(), results);
        frame.bind(pattern.root, Bound::Op(root));
        self.check_conditions(frame)?;
        self.act(frame)?;

        let (_, values) = frame.replacements.iter().find(|replacement| replacement.0 == root).ok_or(Stop::Skip)?;
        let undefined = frame.undefined | self.terms.any(operands.iter().map(|operand| operand.undefined));
        let results = values.iter().map(|&value| Value { undefined, ..self.value(value) }).collect();
        types.is_none_or(|types| types == self.types_of(values)).then_some(results).ok_or(Stop::Skip)
    }

    /// Picks the types of the operands and the results of a user's op, among those that its definition admits.
    pub(super) fn pick_types_of_own_op(
        &mut self,
        name: &Text,
        wanted: &dyn Fn(&[Ty]) -> bool,
    ) -> Result<[Vec<Ty>; 2], Stop> {
        let unsupported = |what: &str| Stop::Unsupported(format!("the op `{name}`{what}"));
        let (pattern, spec) = self.library.meanings.of(name).next().ok_or_else(|| unsupported(""))?;
        let candidates =
            Vec::from_iter(self.candidates().into_iter().filter_map(|ty| Some((ty, self.library.real_type(ty)?))));
        let context = self.library.module.context();
        let definition = context.dialects().op(name);
        let mut pick = |groups: Option<Vec<GroupDefinition<'_>>>, entries: &[Var], usual: Option<usize>| {
            let groups = groups.filter(|groups| groups.iter().all(|group| group.bounds() == (1, Some(1))));
            let written = entries.iter().all(|&entry| !pattern[entry].kind.is_range()).then_some(entries.len());
            let count = groups.as_ref().map(Vec::len).or(written).or(usual);
            let type_at = |position: usize| {
                let admits = |real| groups.as_ref().is_none_or(|groups| groups[position].admits(context, real));
                self.picks
                    .among(&Vec::from_iter(candidates.iter().filter(|it| admits(it.1)).map(|it| it.0)))
                    .ok_or(Stop::Skip)
            };
            (0..count.ok_or_else(|| unsupported(", with any number of operands"))?)
                .map(type_at)
                .collect::<Result<Vec<_>, _>>()
        };
        let results = pick(definition.map(|it| it.results().collect()), &spec.types, Some(1))?;
        if !wanted(&results) {
            return Err(Stop::Skip);
        }
        Ok([pick(definition.map(|it| it.operands().collect()), &spec.operands, None)?, results])
    }

    /// Picks a sort for an attribute that no built-in meaning knows: a number, flags, or a value that a meaning names.
    pub(super) fn pick_attr_of_own_op(&mut self, op: &str, name: &str) -> Option<Attr<'t>> {
        let mut sorts = Vec::from_iter(self.candidates().into_iter().map(|ty| self.unknown_number(ty)));
        sorts.extend([OVERFLOW, FASTMATH].map(|kind| self.unknown_flags(kind)));
        for (pattern, spec) in self.library.meanings.of(op) {
            for (_, var) in spec.attrs.iter().filter(|attr| *attr.0 == *name) {
                if let Def::Attr { value: Some(text), .. } = &pattern[*var].def {
                    sorts.extend(Some(self.literal_attr(text)).filter(|attr| matches!(attr, Attr::Other(_))));
                }
            }
        }
        sorts.push(Attr::Other("unit".into()));
        sorts.retain(|sort| {
            let sample = attr_text(sort, |_| Some(0)).and_then(|text| self.library.real_attr(&text));
            let context = self.library.module.context();
            let inherent = context.dialects().op(op).and_then(|it| it.attributes().find(|attr| attr.name() == name));
            inherent.zip(sample).is_none_or(|(inherent, sample)| inherent.admits(context, sample))
        });
        self.picks.among(&sorts)
    }

    /// Ends the run unless a user's op has a meaning with these types, before its operands are made up in vain.
    pub(super) fn try_own_op(
        &mut self,
        name: &Text,
        operands: &[Ty],
        attrs: &Attrs<'t>,
        types: &[Ty],
    ) -> Result<(), Stop> {
        let operands = Vec::from_iter(operands.iter().map(|&ty| Value::unknown(self.terms, ty)));
        let before = (self.lacks_meaning, std::mem::replace(&mut self.freedom, ops::Freedom::new(self.terms)));
        let tried = self.results(name, &operands, attrs, Some(types));
        (self.lacks_meaning, self.freedom) = before;
        tried.map(drop).map_err(Stop::in_match)
    }
}
