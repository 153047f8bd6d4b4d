//! Helps a text to keep its meaning when an `mlir-opt` reads it and prints it again.
//!
//! That program copies the body of an unregistered dialect's attribute or type as it is. But it gives aliases new names,
//! numbers distinct attributes anew, and drops blobs that it sees no use of. So `#my.x<#map>` can come back with another
//! map. This module serves pdlvm's command line, and is no part of the promised interface.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::references::{self, Mention};
use crate::Context;
use crate::resources::Resource;

type Found<'t> = (Range<usize>, Mention<'t>);

/// What a file mentions, by whether the program copies it.
#[derive(Default)]
struct Mentions<'t> {
    copied: Vec<Found<'t>>,
    understood: Vec<Found<'t>>,
}

impl<'t> Mentions<'t> {
    fn of(text: &'t str, is_registered: &dyn Fn(&str) -> bool) -> Self {
        let (mut mentions, mut bodies) = (Self::default(), Vec::<(usize, &str)>::new());
        for (span, mention) in references::in_file(text) {
            while bodies.pop_if(|body| body.0 <= span.start).is_some() {}
            match mention {
                Mention::Body(dialect) => bodies.push((span.end, dialect)),
                Mention::Location => {}
                _ if bodies.iter().all(|body| is_registered(body.1)) => mentions.understood.push((span, mention)),
                _ => mentions.copied.push((span, mention)),
            }
        }
        mentions
    }

    /// Where each alias is defined.
    fn definitions(&self, text: &'t str) -> impl Iterator<Item = (&'t str, usize)> {
        self.understood.iter().filter_map(move |(span, mention)| match mention {
            Mention::Alias(name) if text[span.end..].trim_ascii_start().starts_with('=') => Some((*name, span.start)),
            _ => None,
        })
    }

    fn sections(&self) -> Vec<usize> {
        self.understood.iter().filter(|found| found.1 == Mention::Resources).map(|found| found.0.start).collect()
    }
}

fn ids<'a>(found: impl IntoIterator<Item = &'a Found<'a>>) -> BTreeSet<u64> {
    found.into_iter().filter_map(|found| if let Mention::Distinct(id) = found.1 { Some(id) } else { None }).collect()
}

/// `reprinted`, which a program made of `written`, with what its unregistered attributes and types mention put right.
///
/// `is_registered` says whether the program knows a dialect. It is asked only where that matters.
///
/// # Errors
/// With the reason, if what one of them means can no longer be told.
pub fn restore<'t>(
    context: &mut Context,
    written: &str,
    reprinted: &'t str,
    is_registered: &dyn Fn(&str) -> bool,
) -> Result<Cow<'t, str>, String> {
    let after = Mentions::of(reprinted, is_registered);
    if after.copied.is_empty() {
        return Ok(reprinted.into());
    }
    let before = Mentions::of(written, is_registered);
    let aliases = needed_aliases(context, written, &before, &after.copied)?;
    let defined_after: BTreeSet<&str> = after.definitions(reprinted).map(|definition| definition.0).collect();
    let mut prefix = String::from("kept_");
    while defined_after.iter().any(|name| name[1..].starts_with(&prefix)) {
        prefix.push('_');
    }
    let (old_ids, new_ids) = (ids(&before.understood), ids(&after.understood));
    let all_old_ids = ids(before.copied.iter().chain(&before.understood));
    let mut free_ids = (0..).filter(|id| !new_ids.contains(id) && !all_old_ids.contains(id));
    let (mut renumbered, mut blobs) = (BTreeMap::new(), BTreeSet::new());

    let mut respell = |mention: &Mention<'_>| match *mention {
        Mention::Alias(name) if aliases.contains_key(name) => Ok(Some(format!("{}{prefix}{}", &name[..1], &name[1..]))),
        Mention::Alias(name) if defined_after.contains(name) => Err(format!("the alias `{name}` is not defined")),
        Mention::Distinct(id) if new_ids.is_empty() || !(old_ids.contains(&id) || new_ids.contains(&id)) => Ok(None),
        Mention::Distinct(id) if !old_ids.contains(&id) => {
            Ok(renumbered.entry(id).or_insert_with(|| free_ids.next()).map(|id| id.to_string()))
        }
        Mention::Distinct(_) if old_ids.len() == 1 && new_ids.len() == 1 => Ok(new_ids.first().map(u64::to_string)),
        Mention::Distinct(id) => Err(format!("`distinct[{id}]` is also used elsewhere, where it gets a new number")),
        Mention::Blob(ref key) => {
            blobs.insert(key.to_string());
            Ok(None)
        }
        _ => Ok(None),
    };
    let mut respell_all = |text: &str, found: &[Found<'_>]| -> Result<String, String> {
        let edits = found
            .iter()
            .filter_map(|(span, mention)| respell(mention).map(|new| new.map(|new| (span.clone(), new))).transpose());
        Ok(references::replace(text, edits.collect::<Result<Vec<_>, _>>()?))
    };

    let (mut result, mut definitions) = (String::new(), Vec::from_iter(aliases.values()));
    definitions.sort_by_key(|span| span.start);
    for span in definitions {
        let definition = &written[span.clone()];
        result += &respell_all(definition, &Vec::from_iter(references::in_file(definition)))?;
        result.push('\n');
    }
    result += &respell_all(reprinted, &after.copied)?;

    if !blobs.is_empty() {
        let mut read = |text, mentions: &Mentions<'_>| {
            context.parse_resources(text, &mentions.sections()).map_err(|error| error.to_string())
        };
        let (had, has) = (read(written, &before)?, read(reprinted, &after)?);
        let lost = blobs.iter().filter(|&key| !has.blobs.contains_key(&**key));
        let lost: Vec<Resource> = lost.filter_map(|key| Some(Resource::blob(key, had.blobs.get(&**key)?))).collect();
        if !lost.is_empty() {
            result = format!("{result}\n{}\n", context.resources_text(&lost));
        }
    }
    Ok(result.into())
}

/// Where `written` defines each alias that `copied` mentions, and each that those definitions mention in turn.
fn needed_aliases<'t>(
    context: &mut Context,
    written: &'t str,
    mentions: &Mentions<'t>,
    copied: &[Found<'t>],
) -> Result<BTreeMap<&'t str, Range<usize>>, String> {
    let alias = |mention: &Mention<'t>| if let Mention::Alias(name) = *mention { Some(name) } else { None };
    let (mut pending, mut needed) =
        (Vec::from_iter(copied.iter().filter_map(|found| alias(&found.1))), BTreeMap::new());
    if pending.is_empty() {
        return Ok(needed);
    }
    let (names, starts): (Vec<&str>, Vec<usize>) = mentions.definitions(written).unzip();
    let spans = context.alias_definitions(written, &starts).map_err(|error| error.to_string())?;
    let mut definitions: BTreeMap<&str, Range<usize>> = names.into_iter().zip(spans).collect();
    while let Some(name) = pending.pop() {
        if let Some(span) = definitions.remove(name) {
            pending.extend(references::in_file(&written[span.clone()]).filter_map(|found| alias(&found.1)));
            needed.insert(name, span);
        }
    }
    Ok(needed)
}

/// `text` with blanks in the place of each `loc(...)` that follows an op or an argument, if there are any. An
/// `mlir-opt` then gives each the place where it stands.
pub fn without_locations(text: &str) -> Option<String> {
    let (mut edits, mut done) = (Vec::new(), 0);
    for (span, mention) in references::in_file(text) {
        if span.start < done {
            continue;
        }
        let is_attribute = || text[..span.start].trim_ascii_end().ends_with(['=', '[', '(', '<', ',']);
        match mention {
            Mention::Body(_) => done = span.end,
            Mention::Location if !is_attribute() => {
                done = crate::lex::Lexer::new(text).body_end(span.end).ok()?;
                let blank = |byte: u8| if byte == b'\n' { '\n' } else { ' ' };
                edits.push((span.start..done, text[span.start..done].bytes().map(blank).collect()));
            }
            _ => {}
        }
    }
    (!edits.is_empty()).then(|| references::replace(text, edits))
}
