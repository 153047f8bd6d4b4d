//! Enumerations and sets of flags, stored as integers or as a dialect's attribute.
//!
//! Each value has one spelling, so two ways to write the same flags give the same attribute.

use super::constraint::mnemonic;
use crate::lex::is_keyword;
use crate::{Attr, AttrKind, Bits, Context, Signedness, TypeKind};

/// The attribute that holds an enum's value.
#[derive(Debug)]
pub(crate) enum Storage {
    /// An integer of this signless type.
    Integer { width: u32 },
    /// `#dialect.mnemonic<value>` if `angled`, else `#dialect<mnemonic value>`.
    Dialect { dialect: Box<str>, mnemonic: Box<str>, angled: bool },
}

/// How a format writes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelled {
    /// As MLIR's generated printers do.
    Plain,
    /// With neither quotes nor brackets.
    Bare,
    Quoted,
}

#[derive(Debug)]
pub(crate) struct Enum {
    pub(crate) storage: Storage,
    /// What stands between flags. `None` if a value is exactly one case.
    pub(crate) separator: Option<Box<str>>,
    pub(crate) spelled: Spelled,
    pub(crate) cases: Vec<(Box<str>, u64)>,
}

impl Enum {
    pub(crate) fn is_integer(&self) -> bool {
        matches!(self.storage, Storage::Integer { .. })
    }

    pub(crate) fn case(&self, name: &str) -> Option<u64> {
        self.cases.iter().find(|case| *case.0 == *name).map(|case| case.1)
    }

    pub(crate) fn name_of(&self, value: u64) -> Option<&str> {
        self.cases.iter().find(|case| case.1 == value).map(|case| &*case.0)
    }

    fn has_value(&self, value: u64) -> bool {
        match self.separator {
            Some(_) => self.cases.iter().filter(|case| case.1 & !value == 0).fold(0, |all, case| all | case.1) == value,
            None => self.name_of(value).is_some(),
        }
    }

    /// The value that a case's name, or a list of flags, stands for.
    pub(crate) fn read(&self, text: &str) -> Option<u64> {
        let case = |word: &str| {
            let word = word.trim();
            self.case(word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(word))
        };
        match self.separator {
            Some(_) if text.trim().is_empty() => Some(0),
            Some(_) => text.split([',', '|']).try_fold(0, |value, word| Some(value | case(word)?)),
            None => case(text),
        }
    }

    /// The cases that make up `value`. As in MLIR, a case for several flags stands in for them, and comes first.
    pub(crate) fn names(&self, value: u64) -> Vec<&str> {
        if self.separator.is_none() || value == 0 {
            return self.name_of(value).into_iter().collect();
        }
        let groups = self.cases.iter().rev().filter(|case| case.1.count_ones() > 1);
        let flags = self.cases.iter().filter(|case| case.1.count_ones() == 1);
        let mut left = value;
        let mut names = Vec::new();
        for (name, bits) in groups.chain(flags) {
            if left & bits == *bits {
                left &= !bits;
                names.push(&**name);
            }
        }
        // What is left belongs to cases that overlap those above.
        for (name, bits) in &self.cases {
            if left & bits != 0 && value & bits == *bits {
                left &= !bits;
                names.push(name);
            }
        }
        names
    }

    /// The data of a dialect's attribute after its mnemonic, read as a value.
    pub(crate) fn read_body(&self, body: &str) -> Option<u64> {
        match self.storage {
            Storage::Dialect { angled: true, .. } => self.read(body.trim().strip_prefix('<')?.strip_suffix('>')?),
            _ => self.read(body),
        }
    }

    /// The one spelling of the data of a dialect's attribute that holds `value`.
    pub(crate) fn data(&self, value: u64) -> String {
        let quote = |name: &str| if is_keyword(name) { name.to_owned() } else { format!("\"{name}\"") };
        let names: Vec<String> = self.names(value).into_iter().map(quote).collect();
        let names = names.join(self.separator.as_deref().unwrap_or(""));
        match &self.storage {
            Storage::Dialect { mnemonic, angled: true, .. } => format!("{mnemonic}<{names}>"),
            Storage::Dialect { mnemonic, angled: false, .. } => format!("{mnemonic} {names}"),
            Storage::Integer { .. } => names,
        }
    }

    /// The value in `attr`, if that is an attribute of this enum.
    pub(crate) fn value_of(&self, context: &Context, attr: Attr) -> Option<u64> {
        match (&self.storage, context.attr_kind(attr)) {
            (Storage::Integer { width }, AttrKind::Integer { ty, bits }) => {
                let wanted = TypeKind::Integer { width: *width, signedness: Signedness::Signless };
                bits.to_u64().filter(|&value| *context.type_kind(*ty) == wanted && self.has_value(value))
            }
            (Storage::Dialect { dialect, mnemonic: name, .. }, AttrKind::Opaque { dialect: found, data, .. })
                if context.name_text(*found) == &**dialect && mnemonic(data) == &**name =>
            {
                self.read_body(&data[name.len()..])
            }
            _ => None,
        }
    }

    /// The text of the attribute that holds `value`.
    pub(crate) fn attr_text(&self, value: u64) -> String {
        match &self.storage {
            Storage::Integer { width } => format!("{value} : i{width}"),
            Storage::Dialect { dialect, .. } => format!("#{dialect}<{}>", self.data(value)),
        }
    }

    pub(crate) fn attr(&self, context: &mut Context, value: u64) -> Attr {
        let kind = match &self.storage {
            Storage::Integer { width } => AttrKind::Integer { ty: context.int_type(*width), bits: Bits::from(value) },
            Storage::Dialect { dialect, .. } => AttrKind::Opaque {
                dialect: context.name(dialect),
                data: self.data(value).into(),
                ty: context.intern_type(TypeKind::None),
            },
        };
        context.intern_attr(kind)
    }

    /// The cases, for a message.
    pub(crate) fn choices(&self) -> String {
        const SHOWN: usize = 20;
        let mut names: Vec<&str> = self.cases.iter().take(SHOWN).map(|case| &*case.0).collect();
        names.extend((self.cases.len() > SHOWN).then_some("..."));
        format!("{} of {}", if self.separator.is_some() { "some" } else { "one" }, names.join(", "))
    }

    pub(crate) fn in_words(&self) -> String {
        match &self.storage {
            Storage::Integer { width } => format!("an `i{width}` that stands for {}", self.choices()),
            Storage::Dialect { dialect, mnemonic, .. } => format!("a `#{dialect}.{mnemonic}` with {}", self.choices()),
        }
    }
}
