//! Carries attributes and regions from one op to another.

use pdl_vm::{RewriteError, Rewriter};
use pdlvm_ir::{Attr, Context, Dict, Module, Name, Op, OpTraits};

use crate::ConstantIr;

pub(crate) fn copy_attrs(rewriter: &mut Rewriter<'_, Module>, from: Op, to: Op) -> Result<(), RewriteError> {
    let module = rewriter.host_mut();
    let is_defined = |op| module.context().op_traits(module.op_name(op)).contains(OpTraits::DEFINED);
    let (from_is_defined, to_is_defined, name) = (is_defined(from), is_defined(to), module.op_name(to));
    let [theirs, ours] = [from, to].map(|op| [module.attributes(op), module.properties(op)]);
    let context = module.context_mut();
    let plain = context.op_template(name, &[]);
    let defaults = context.fill_template(&plain, &[]).map_err(RewriteError::new)?.0;

    // Of two entries with one name the later counts.
    let is_chosen = |&(name, value): &(Name, Attr)| context.dict_get(defaults, name) != Some(value);
    let merged: Vec<_> = entries(context, theirs).chain(entries(context, ours).filter(is_chosen)).collect();
    let merged = context.dict(merged);
    let merged = context.dict_entries(merged).to_vec();

    let (properties, attributes) = if to_is_defined {
        let (names, values): (Vec<Name>, Vec<Attr>) = merged.into_iter().unzip();
        let template = context.op_template(name, &names);
        context.fill_template(&template, &values).map_err(RewriteError::new)?
    } else {
        let has = |dict, name| context.dict_get(dict, name).is_some();
        let (properties, attributes): (Vec<_>, Vec<_>) = merged.into_iter().partition(|&(name, _)| {
            has(ours[1], name) || (!from_is_defined && has(theirs[1], name) && !has(ours[0], name))
        });
        (context.dict(properties), context.dict(attributes))
    };
    rewriter.modify(to, |module| {
        module.set_properties(to, properties);
        module.set_attributes(to, attributes);
    });
    Ok(())
}

fn entries(context: &Context, dicts: [Dict; 2]) -> impl Iterator<Item = (Name, Attr)> {
    dicts.into_iter().flat_map(|dict| context.dict_entries(dict)).copied()
}

pub(crate) fn move_regions(rewriter: &mut Rewriter<'_, Module>, from: Op, to: Op) -> bool {
    if std::iter::successors(Some(to), |&op| rewriter.parent_op(op)).any(|around| around == from) {
        return false;
    }
    if !rewriter.regions(from).is_empty() {
        drop_implied_body(rewriter, to);
        let regions = rewriter.modify(from, |module| module.take_regions(from));
        rewriter.modify(to, |module| regions.into_iter().for_each(|region| module.append_region(to, region)));
    }
    true
}

pub(crate) fn move_region(
    rewriter: &mut Rewriter<'_, Module>,
    from: (Op, Attr),
    to: (Op, Attr),
) -> Result<bool, RewriteError> {
    let region = |(op, index)| Some((op, rewriter.position(index)?));
    let Some((from, to)) = region(from).zip(region(to)) else { return Ok(false) };
    let is_within =
        |inner, outer| std::iter::successors(Some(inner), |&op| rewriter.parent_op(op)).any(|op| op == outer);
    if from.1 < rewriter.regions(from.0).len() && to.1 == 0 && !is_within(to.0, from.0) && !is_within(from.0, to.0) {
        drop_implied_body(rewriter, to.0);
    }
    rewriter.move_region(from, to)
}

/// A named `linalg` op is created with its body, which gives way to one that is moved there.
fn drop_implied_body(rewriter: &mut Rewriter<'_, Module>, op: Op) {
    let definition = rewriter.context().dialects().op(rewriter.op_name_text(op));
    if let (true, &[region]) = (definition.is_some_and(|found| found.has_implied_body()), rewriter.regions(op))
        && let [block] = *rewriter.blocks(region)
    {
        while rewriter.last_op(block).is_some_and(|last| rewriter.erase(last).is_ok()) {}
        rewriter.modify(op, |module| module.take_regions(op));
    }
}
