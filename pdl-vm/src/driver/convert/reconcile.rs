//! Erases the casts that cancel, and those that nothing uses.

use hashbrown::HashSet;

use crate::edit::Rewriter;
use crate::host::{CastIr, results};

/// How many casts are looked through for a value of the wanted type. Shorter round trips are gone by then, so only a
/// chain through more distinct types than this is missed.
const LONGEST_ROUND_TRIP: usize = 64;

/// Returns how many of `casts` it erased.
pub(super) fn reconcile<H: CastIr>(rewriter: &mut Rewriter<'_, H>, casts: Vec<H::Op>) -> u64 {
    // A cast comes after the casts that feed it, so that no use is moved twice.
    let (mut waiting, mut chain): (HashSet<H::Op>, Vec<H::Op>) = (casts.iter().copied().collect(), Vec::new());
    for &cast in &casts {
        chain.extend(feeders(&**rewriter, cast).take_while(|feeder| waiting.remove(feeder)));
        while let Some(cast) = chain.pop() {
            cancel(rewriter, cast);
        }
    }

    let mut remaining: HashSet<H::Op> = casts.iter().copied().collect();
    let (mut pending, mut erased) = (casts, 0);
    while let Some(cast) = pending.pop() {
        if remaining.contains(&cast) && !rewriter.is_used(cast) {
            pending.extend(rewriter.operands(cast).filter_map(|value| rewriter.defining_op(value)));
            remaining.remove(&cast);
            erased += u64::from(rewriter.erase(cast).is_ok());
        }
    }
    erased
}

/// `cast`, the cast whose results are exactly its operands, and so on. In a graph region this may never end.
fn feeders<H: CastIr>(host: &H, cast: H::Op) -> impl Iterator<Item = H::Op> {
    std::iter::successors(Some(cast), move |&cast| {
        let feeder = host.defining_op(host.operand(cast, 0)?)?;
        (host.is_cast(feeder) && results(host, feeder).eq(host.operands(cast))).then_some(feeder)
    })
}

/// Gives the uses of `cast` to earlier values of the same types, if there are any.
fn cancel<H: CastIr>(rewriter: &mut Rewriter<'_, H>, cast: H::Op) {
    let host = &**rewriter;
    let type_of = |value| host.value_type(value);
    let starts_alike = |&start: &H::Op| host.operands(start).map(type_of).eq(results(host, cast).map(type_of));
    let Some(start) = feeders(host, cast).take(LONGEST_ROUND_TRIP).find(starts_alike) else { return };
    let pairs: Vec<_> = results(host, cast).zip(host.operands(start)).collect();
    for (result, original) in pairs {
        rewriter.move_uses(result, original);
    }
}
