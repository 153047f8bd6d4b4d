//! Tests and changes sets of flags. The flags of the dialects that a module knows tell a misspelt one from one that a set
//! lacks.

use pdl_vm::RewriteError;
use pdlvm_ir::{Attr, AttrKind, Context, Module};

use crate::literals::{distance, refusal, suggestion};

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || "_$.".contains(c)
}

fn is_word(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_in_word)
}

pub(super) fn check_flag_or_set(module: &Module, literal: Attr) -> Result<(), RewriteError> {
    if module.context().has_flag(literal, "none").is_some() { Ok(()) } else { check_flag(module, literal) }
}

/// A dialect with no definition may have any flag, so a word is refused here only if it is all but a known flag.
pub(super) fn check_flag(module: &Module, literal: Attr) -> Result<(), RewriteError> {
    let context = module.context();
    let known = context.dialects().flag_names();
    match context.string_value(literal) {
        Some(name) if known.contains(&name) => Ok(()),
        Some(name) if is_word(name) && known.iter().all(|flag| distance(flag, name) > 1 + flag.len() / 6) => Ok(()),
        _ => Err(refusal(module, literal, &known, ", and the flags of each dialect that `--dialect` loads")),
    }
}

/// Whether the set `flags` has the flag called `name`.
///
/// # Errors
/// If the set is of a known dialect, and no known dialect has such a flag. Linking cannot tell that.
pub(super) fn has_flag(context: &Context, flags: Attr, name: Attr) -> Result<bool, RewriteError> {
    let Some(text) = context.string_value(name) else { return Ok(false) };
    if context.lacks_flag_name(flags, text) {
        let known = context.dialects().flag_names();
        if !known.contains(&text) {
            let message =
                format!("no known dialect has the flag `{text}`, which `{}` is tested for", context.attr_text(flags));
            return Err(RewriteError::new(message).with_help(suggestion(text, &known)));
        }
    }
    Ok(context.has_flag(flags, text) == Some(true))
}

/// A set of flags as it is written.
struct Spelling {
    attr: Attr,
    /// What stands before the flags and after them.
    frame: [String; 2],
    flags: Vec<String>,
    separator: &'static str,
    is_known: bool,
}

impl Spelling {
    fn of(context: &Context, attr: Attr) -> Option<Self> {
        context.has_flag(attr, "none")?;
        let AttrKind::Opaque { dialect, data, .. } = context.attr_kind(attr) else { return None };
        let (mnemonic, body) = data.split_at(data.find(|c| !is_in_word(c)).unwrap_or(data.len()));
        let angled = body.trim().strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        let (open, list, close) = angled.map_or((" ", body, ""), |list| ("<", list, ">"));
        let flags = list.split([',', '|']).map(str::trim).filter(|flag| !matches!(*flag, "" | "none"));
        Some(Self {
            attr,
            frame: [format!("#{}<{mnemonic}{open}", context.name_text(*dialect)), format!("{close}>")],
            flags: flags.map(String::from).collect(),
            separator: if list.contains('|') { "|" } else { ", " },
            is_known: context.lacks_flag_name(attr, ""),
        })
    }

    /// The set of the same kind with these flags. Reading it gives a known dialect's flags their one spelling.
    fn with(&self, context: &mut Context, flags: &[String]) -> Option<Attr> {
        let list = if flags.is_empty() && !self.is_known { "none".into() } else { flags.join(self.separator) };
        let [before, after] = &self.frame;
        if flags == self.flags { Some(self.attr) } else { context.parse_attr(&format!("{before}{list}{after}")).ok() }
    }

    /// `other`, if that is a set of the same kind or the name of such a flag.
    fn alike(&self, context: &mut Context, other: Attr) -> Option<Self> {
        let set = match context.string_value(other) {
            Some(name) if !is_word(name) || context.lacks_flag_name(self.attr, name) => return None,
            Some(name) => self.with(context, &[name.to_owned()])?,
            None => other,
        };
        Self::of(context, set).filter(|set| set.frame == self.frame)
    }
}

/// The set `flags` and the set or the name `other`, if they are of one kind. It fails as [`has_flag`] does.
fn both(context: &mut Context, flags: Attr, other: Attr) -> Result<Option<(Spelling, Spelling)>, RewriteError> {
    has_flag(context, flags, other)?;
    Ok(Spelling::of(context, flags).and_then(|ours| ours.alike(context, other).map(|theirs| (ours, theirs))))
}

pub(crate) fn union(context: &mut Context, flags: Attr, other: Attr) -> Result<Option<Attr>, RewriteError> {
    Ok(both(context, flags, other)?.and_then(|(ours, theirs)| {
        let added = theirs.flags.iter().filter(|flag| !ours.flags.contains(flag));
        let all: Vec<String> = ours.flags.iter().chain(added).cloned().collect();
        // The sets of a dialect with no definition compare by their text, so keep a spelling where there is one.
        if all.len() == theirs.flags.len() && all.len() > ours.flags.len() {
            Some(theirs.attr)
        } else {
            ours.with(context, &all)
        }
    }))
}

pub(crate) fn without(context: &mut Context, flags: Attr, other: Attr) -> Result<Option<Attr>, RewriteError> {
    Ok(both(context, flags, other)?.and_then(|(ours, theirs)| {
        // A name such as `fast` stands for several flags, of which some may stay.
        let known =
            context.dialects().flag_names().into_iter().filter(|name| context.has_flag(flags, name) == Some(true));
        let mut kept = if ours.is_known { known.map(String::from).collect() } else { ours.flags.clone() };
        let empty = ours.with(context, &[])?;
        kept.retain(|flag| match ours.is_known {
            true => {
                ours.with(context, std::slice::from_ref(flag)).and_then(|it| context.intersect_flags(it, theirs.attr))
                    == Some(empty)
            }
            false => !theirs.flags.contains(flag),
        });
        ours.with(context, &kept)
    }))
}
