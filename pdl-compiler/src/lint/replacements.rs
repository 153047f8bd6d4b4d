//! Finds replacements that do not fit the op that they replace.
//!
//! A native may cast a value, move a region or rule the match out, so a pattern that calls one is not judged.

use pdl_vm::counted;

use super::graph::{Graph, Part};
use super::known::Known;
use super::outcome::{Replaced, rewrite};
use super::{Lint, MAX_VARIABLES};
use crate::Diagnostic;
use crate::pattern::Pattern;

pub(super) fn check(pattern: &Pattern, known: &Known<'_>, report: &mut impl FnMut(Lint, Diagnostic)) {
    if pattern.calls_natives() || pattern.variables.len() > MAX_VARIABLES {
        return;
    }
    let mut graph = Graph::new(known);
    let instance = graph.instance(pattern);
    let Some(outcome) = rewrite(pattern, &mut graph, instance) else { return };
    for replacement in &outcome.replacements {
        let findings = [misfit(pattern, &mut graph, replacement), dropped_region(pattern, &graph, replacement)];
        for (lint, diagnostic) in findings.into_iter().flatten() {
            report(lint, diagnostic);
        }
    }
}

fn misfit(pattern: &Pattern, graph: &mut Graph<'_>, replacement: &Replaced<'_>) -> Option<(Lint, Diagnostic)> {
    let results = graph.results(replacement.old, Part::All)?;
    let (results, values) = (graph.singles(&[results])?, graph.singles(&replacement.values)?);
    let name = graph.op(replacement.old)?.name.as_ref().map_or("an op".to_owned(), |name| format!("`{name}`"));
    // An op with no results is erased whatever replaces it, and so is one that is replaced with nothing.
    if results.len() != values.len() && !results.is_empty() && !values.is_empty() {
        let (results, values) = (counted(results.len(), "result"), counted(values.len(), "value"));
        let warning =
            pattern.warning(replacement.site, format!("replaces {name}, which has {results}, with {values}"), "");
        return Some((Lint::Count, warning.with_help("results and replacement values must be equal in number")));
    }
    results.into_iter().zip(values).find_map(|(result, value)| {
        let (old, new) = (graph.type_of(result)?, graph.type_of(value)?);
        let (old, new) = (graph.text(old)?, graph.text(new)?);
        (old != new).then(|| {
            let message = format!("changes a type: it replaces the `{old}` result of {name} with a value of `{new}`");
            let help = format!("its users still expect `{old}`; add a cast, or use `--driver convert`");
            (Lint::TypeChange, pattern.warning(replacement.site, message, "").with_help(help))
        })
    })
}

fn dropped_region(pattern: &Pattern, graph: &Graph<'_>, replacement: &Replaced<'_>) -> Option<(Lint, Diagnostic)> {
    // An author who writes the region has seen it.
    let old = &graph.op(replacement.old).filter(|op| op.regions.is_empty())?.name;
    graph.known.op(old).filter(|definition| definition.region_bounds().0 > 0 && !definition.has_implied_body())?;
    // To replace it with values that are already there is plainly meant to drop it.
    let new = &graph.op(replacement.new?).filter(|op| op.is_new && op.regions.is_empty())?.name;
    let new =
        new.as_deref().filter(|_| !graph.known.op(new).is_some_and(|definition| definition.has_implied_body()))?;
    let message = format!("drops a region: it replaces `{}` with a new `{new}`, which has none", old.as_deref()?);
    let help = pattern.in_language(
        "call the native `move_regions` on the two ops before `pdl.replace`",
        "call `move_regions` on the two ops before `replace`; to drop the region, match it with `{}`",
    );
    Some((Lint::DroppedRegion, pattern.warning(replacement.site, message, "").with_help(help)))
}
