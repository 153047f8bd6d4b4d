//! Sets of flags in a dialect's attribute, such as `#arith.fastmath<nnan,ninf>`.
//!
//! Where the dialect is known, a name for several flags (`fast`) counts as each of them. Otherwise the flags are the
//! words between the brackets, and `none` is the empty set.

use super::constraint::mnemonic;
use super::enums::Enum;
use crate::{Attr, AttrKind, Context, Name};

struct Flags<'a> {
    dialect: Name,
    mnemonic: &'a str,
    set: Set<'a>,
}

enum Set<'a> {
    Known(&'a Enum, u64),
    Words(&'a str),
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '|']).map(str::trim).filter(|word| !matches!(*word, "" | "none"))
}

impl Context {
    fn flags(&self, attr: Attr) -> Option<Flags<'_>> {
        let AttrKind::Opaque { dialect, data, .. } = self.attr_kind(attr) else { return None };
        let mnemonic = mnemonic(data);
        let body = data.strip_prefix(mnemonic)?;
        let set = match self.dialects().stored_enum(self.name_text(*dialect), mnemonic) {
            Some(cases) if cases.separator.is_none() => return None,
            Some(cases) if let Some(value) = cases.read_body(body) => Set::Known(cases, value),
            _ => {
                let list = body.trim().strip_prefix('<')?.strip_suffix('>')?;
                words(list).all(crate::lex::is_keyword).then_some(Set::Words(list))?
            }
        };
        Some(Flags { dialect: *dialect, mnemonic, set })
    }

    /// Whether a set of flags has the one called `name`, or `None` if `attr` is no such set. Only an empty set has `none`.
    pub fn has_flag(&self, attr: Attr, name: &str) -> Option<bool> {
        Some(match self.flags(attr)?.set {
            Set::Known(cases, value) => {
                cases.case(name).is_some_and(|case| if case == 0 { value == 0 } else { value & case == case })
            }
            Set::Words(list) if name == "none" => words(list).next().is_none(),
            Set::Words(list) => words(list).any(|word| word == name),
        })
    }

    /// Whether `attr` is a set of flags of a known dialect, and its kind has no flag called `name`.
    #[doc(hidden)]
    pub fn lacks_flag_name(&self, attr: Attr, name: &str) -> bool {
        matches!(self.flags(attr), Some(Flags { set: Set::Known(cases, _), .. }) if cases.case(name).is_none())
    }

    /// The flags that both have, or `None` unless they are sets of one kind.
    pub fn intersect_flags(&mut self, first: Attr, second: Attr) -> Option<Attr> {
        let (left, right, ty) = (self.flags(first)?, self.flags(second)?, self.attr_type(first)?);
        if (left.dialect, left.mnemonic) != (right.dialect, right.mnemonic) {
            return None;
        }
        let data = match (left.set, right.set) {
            (Set::Known(cases, ours), Set::Known(_, theirs)) => cases.data(ours & theirs),
            (Set::Words(ours), Set::Words(theirs)) => {
                let shared: Vec<&str> = words(ours).filter(|&word| words(theirs).any(|other| other == word)).collect();
                match shared.len() {
                    // These attributes compare by their text, so keep a spelling where there is one.
                    count if count == words(ours).count() => return Some(first),
                    count if count == words(theirs).count() => return Some(second),
                    0 => format!("{}<none>", left.mnemonic),
                    _ => format!("{}<{}>", left.mnemonic, shared.join(", ")),
                }
            }
            _ => return None,
        };
        Some(self.intern_attr(AttrKind::Opaque { dialect: left.dialect, data: data.into(), ty }))
    }
}
