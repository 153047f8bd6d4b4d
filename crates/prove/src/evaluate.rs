//! Computes a real function before and after it was rewritten, and compares what the two return.

use hashbrown::HashMap;
use pdlvm_ir::{self as ir, AttrKind, Block, Module};

use crate::claim::{Claim, Decision, Effort};
use crate::constants::{number_text, read_attr, read_type};
use crate::ops::{Choice, Freedom};
use crate::run::{Library, Picks, Run};
use crate::term::{Assignment, Term, Terms};
use crate::value::{Ty, Value};

/// The most elements of a constant that are looked at.
const MAX_LANES: usize = 16;
/// The most choices in a function, which could otherwise double at each op.
const MAX_CHOICES: usize = 1024;
const EFFORT: Effort<'static> = Effort { all_up_to: 64, samples: 48, solver: None };

/// What an argument is given.
#[derive(Clone, Copy)]
pub(crate) enum Input {
    Bits(u128),
    Poison,
}

impl Input {
    pub(crate) fn of(value: Value<'_>, inputs: &mut Assignment) -> Self {
        if inputs.holds(value.poison) { Self::Poison } else { Self::Bits(inputs.value(value.term)) }
    }
}

/// What a person is told of a value.
pub(crate) fn shown(value: Value<'_>, inputs: &mut Assignment) -> String {
    match (Input::of(value, inputs), value.ty) {
        _ if inputs.holds(value.undefined) => "undefined behaviour".into(),
        (Input::Poison, ty) => format!("poison : {ty}"),
        (Input::Bits(bits), Ty::BOOL) => number_text(Ty::BOOL, bits),
        (Input::Bits(bits), ty @ Ty::Float(format)) if bits & format.infinity() == format.infinity() => {
            let sign = if bits >= format.sign() { "-" } else { "" };
            format!("{sign}{} : {ty}", if bits & !format.sign() == format.infinity() { "inf" } else { "NaN" })
        }
        (Input::Bits(bits), ty) => format!("{} : {ty}", number_text(ty, bits)),
    }
}

/// Arguments for which a function no longer returns what it did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// What each argument is given. A vector or a tensor has it in every element.
    pub arguments: Vec<String>,
    /// The position of the result that differs.
    pub result: usize,
    /// What that was.
    pub before: String,
    /// What it is now.
    pub after: String,
}

/// The one block of the last function in `module`.
pub(crate) fn body(module: &Module) -> Option<Block> {
    let only_block = |op| if let &[block] = module.blocks(*module.regions(op).first()?) { Some(block) } else { None };
    only_block(module.last_op(only_block(module.root())?)?)
}

/// What a function does to one element of its vectors and tensors.
struct Lane<'t> {
    /// A result is `None` if an op without a meaning has a part in it.
    results: Vec<Option<Value<'t>>>,
    /// Whether any op has undefined behaviour.
    undefined: Term<'t>,
    /// Whether all ops have a meaning.
    is_known: bool,
}

/// `value` with choices of its own, in place of those that it depends on. It is `None` once there are too many.
fn chosen_anew<'t>(value: Value<'t>, freedom: &mut Freedom<'t>) -> Option<Value<'t>> {
    let (variables, mut pairs) = ([value.term, value.poison].map(Term::variables).concat(), Vec::new());
    for choice in freedom.choices.clone().into_iter().filter(|choice| variables.contains(&choice.variable)) {
        let variable = value.term.terms.variable(choice.variable.sort());
        freedom.choices.push(Choice { variable, ..choice });
        pairs.push((choice.variable, variable));
    }
    let [term, poison] = [value.term, value.poison].map(|term| term.substitute(&pairs));
    (pairs.is_empty() || freedom.choices.len() <= MAX_CHOICES).then_some(Value { term, poison, ..value })
}

/// If `uses_choose`, each use of a value sees choices of its own, such as the sign of a zero under `nsz`.
fn evaluate<'t>(
    (terms, run): (&'t Terms, &mut Run<'_, '_, 't>),
    (module, uses_choose): (&Module, bool),
    arguments: &[Option<Value<'t>>],
    lane: usize,
) -> Option<Lane<'t>> {
    let used = |values: &HashMap<ir::Value, Value<'t>>, value, freedom: &mut Freedom<'t>| {
        let known = *values.get(&value)?;
        let is_shared = uses_choose && !freedom.choices.is_empty() && module.uses(value).nth(1).is_some();
        if is_shared { chosen_anew(known, freedom) } else { Some(known) }
    };
    let (block, context, width) = (body(module)?, module.context(), run.index_width);
    let given =
        module.arguments(block).iter().zip(arguments).filter_map(|(&argument, &value)| Some((argument, value?)));
    let mut values: HashMap<ir::Value, Value<'t>> = given.collect();
    let (last, mut undefined, mut is_known) = (module.last_op(block)?, terms.truth(false), true);
    for op in module.ops(block).filter(|&op| op != last) {
        let mut compute = || {
            let operands: Vec<_> =
                module.operands(op).map(|it| used(&values, it, &mut run.freedom)).collect::<Option<_>>()?;
            let types = module.results(op).map(|result| read_type(context, module.value_type(result), width));
            let types: Vec<_> = types.collect::<Option<_>>()?;
            let entries =
                [module.properties(op), module.attributes(op)].into_iter().flat_map(|it| context.dict_entries(it));
            let read =
                |&(name, attr)| (context.name_text(name).into(), read_attr(terms, context, attr, width, Some(lane)));
            match (module.op_name_text(op), &operands[..], &types[..]) {
                // This is how the convert driver joins `index` and the integer of its width.
                ("builtin.unrealized_conversion_cast", &[value], &[ty]) => {
                    (ty.sort() == value.ty.sort()).then(|| vec![Value { ty, ..value }])
                }
                (name, ..) => {
                    let results = run.results(&name.into(), &operands, &entries.map(read).collect(), Some(&types));
                    results.ok().filter(|_| run.take_lack_of_meaning().value() == Some(0))
                }
            }
        };
        let results = compute();
        is_known &= results.is_some();
        undefined |= terms.any(results.iter().flatten().map(|result| result.undefined));
        values.extend(module.results(op).zip(results.into_iter().flatten()));
    }
    Some(Lane {
        results: module.operands(last).map(|value| used(&values, value, &mut run.freedom)).collect(),
        undefined,
        is_known,
    })
}

/// How many elements must be computed to meet each one of the function's constants.
fn lane_count(module: &Module) -> usize {
    let dense = module.walk(module.root()).filter_map(|op| module.op_constant(op));
    let dense = dense.filter(|&attr| matches!(module.context().attr_kind(attr), AttrKind::Dense { .. }));
    dense.filter_map(|attr| Some(module.context().dense_values(attr)?.len())).max().unwrap_or(1).min(MAX_LANES)
}

/// How the function in `after` departs from that in `before`, for the `given` arguments or else for likely ones.
pub(crate) fn compare(
    library: &mut Library<'_>,
    [before, after]: [&Module; 2],
    given: Option<&[Input]>,
    index_width: u32,
) -> Option<Difference> {
    let terms = &Terms::default();
    let mut run = Run::new(terms, library, index_width, Picks::default());
    let argument = |(position, &argument): (usize, &ir::Value)| {
        let ty = read_type(before.context(), before.value_type(argument), index_width)?;
        Some(match given.map(|given| given[position]) {
            None => Value::unknown(terms, ty),
            Some(Input::Bits(bits)) => Value::new(ty, terms.constant(ty.sort(), bits)),
            Some(Input::Poison) => Value { poison: terms.truth(true), ..Value::new(ty, terms.constant(ty.sort(), 0)) },
        })
    };
    let arguments = Vec::from_iter(before.arguments(body(before)?).iter().enumerate().map(argument));
    let lanes = lane_count(before).max(lane_count(after));
    let mut side = |module| {
        let lanes: Option<Vec<_>> =
            (0..lanes).map(|lane| evaluate((terms, &mut run), module, &arguments, lane)).collect();
        lanes.zip(Some(std::mem::replace(&mut run.freedom, Freedom::new(terms))))
    };
    // A proof lets the ops inside a match choose for that match alone, so a function in which they have other uses must too.
    let ((old, old_freedom), (new, new_freedom)) = (side((before, given.is_none()))?, side((after, false))?);

    // An op without a meaning may have had undefined behaviour too.
    let [was_undefined, is_undefined] = [&old, &new].map(|lanes| terms.any(lanes.iter().map(|lane| lane.undefined)));
    let is_undefined = is_undefined & terms.truth(old.iter().all(|lane| lane.is_known));
    let pairs = old.iter().zip(&new).flat_map(|(old, new)| old.results.iter().zip(&new.results).enumerate());
    let pairs =
        pairs.filter_map(|(result, (&old, &new))| Some((result, old?, Value { undefined: is_undefined, ..new? })));
    let pairs = Vec::from_iter(pairs.filter(|(_, old, new)| old.ty == new.ty));
    let is_wrong = !was_undefined & terms.any(pairs.iter().map(|&(_, old, new)| old.rules_out(new) | new.undefined));
    let claim = Claim::new(terms.truth(true), is_wrong, [&old_freedom, &new_freedom], &[]);
    let decision = claim.decide(EFFORT, |inputs| {
        let &(result, old, new) =
            pairs.iter().find(|&&(_, old, new)| inputs.holds(old.rules_out(new) | new.undefined))?;
        let arguments = arguments.iter().map(|it| it.map_or("anything".into(), |it| shown(it, inputs))).collect();
        Some(Difference { arguments, result, before: shown(old, inputs), after: shown(new, inputs) })
    });
    if let Decision::Refuted(difference) = decision { Some(difference) } else { None }
}
