//! Makes one type or attribute of the spellings that a known dialect reads alike.
//!
//! Such a type or attribute is text, and pdlvm does not know its grammar. So it never writes a new spelling. It compares
//! them without their blanks and default parameters, and the first that a context sees stands for all that are equal.

use hashbrown::HashMap;

use super::constraint::mnemonic;
use super::registry::{Dialects, is_built_in, is_core};
use crate::lex::{Lexer, continues_keyword};
use crate::{Attr, AttrKind, Context, Name, Type, TypeKind};

/// The first spelling for each sigil, dialect and key.
#[derive(Default)]
pub(crate) struct Spellings(HashMap<(char, Name, String), Box<str>>);

/// `text` without comments, and with a blank only where two tokens would else be one.
pub(super) fn without_blanks(text: &str) -> String {
    let (mut lexer, mut kept, mut end) = (Lexer::new(text), Vec::with_capacity(text.len()), 0);
    while !lexer.at_end() {
        let (start, next) = (lexer.position(), lexer.peek());
        // The `x` between sizes is read alike with and without blanks.
        let is_needed = match (&kept[..], next) {
            ([.., b'0'..=b'9'], b'x') | ([.., b'0'..=b'9' | b'?' | b']', b'x'], _) => false,
            (&[.., last], _) => start > end && continues_keyword(last) && continues_keyword(next),
            _ => false,
        };
        kept.extend(is_needed.then_some(b' '));
        end = if next == b'"' { lexer.string_end(start).map_or(text.len(), |found| found.0) } else { start + 1 };
        kept.extend(&text.as_bytes()[start..end]);
        lexer.seek(end);
    }
    String::from_utf8_lossy(&kept).into_owned()
}

/// Each byte of `text` that is not in a string, with its offset and the number of brackets that are open before it.
pub(super) fn bytes_with_depth(text: &str) -> impl Iterator<Item = (usize, u8, usize)> {
    let (lexer, mut next, mut depth) = (Lexer::new(text), 0, 0usize);
    std::iter::from_fn(move || {
        let found @ (at, byte, _) = (next, *text.as_bytes().get(next)?, depth);
        next += 1;
        match byte {
            b'"' => next = lexer.string_end(at).map_or(text.len(), |found| found.0),
            b'-' if lexer.byte_at(next) == b'>' => next += 1,
            b'<' | b'(' | b'[' | b'{' => depth += 1,
            b'>' | b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(found)
    })
}

/// The items of a list with commas, of which a blank text has none.
pub(super) fn split_outside_brackets(text: &str) -> impl Iterator<Item = &str> {
    let commas = bytes_with_depth(text).filter(|&(_, byte, depth)| byte == b',' && depth == 0).map(|found| found.0);
    let ends = commas.chain((!text.trim().is_empty()).then_some(text.len()));
    ends.scan(0, |start, end| Some(text[std::mem::replace(start, end + 1)..end].trim()))
}

/// What stands between the `<` and the `>` of `name<...>`.
pub(super) fn parameters(data: &str) -> Option<&str> {
    Some(data[mnemonic(data).len()..].trim().strip_prefix('<')?.strip_suffix('>')?.trim())
}

impl Dialects {
    /// Whether two different texts are the data of one type of `dialect`.
    pub(super) fn are_one_type(&self, dialect: &str, first: &str, second: &str) -> bool {
        let key = |data| self.comparison_key('!', dialect, data);
        first.as_bytes().first() == second.as_bytes().first() && !is_core(dialect) && key(first) == key(second)
    }

    /// A text that is the same for two spellings of the data of a type (`!`) or an attribute (`#`) only if they are equal.
    fn comparison_key(&self, sigil: char, dialect: &str, data: &str) -> String {
        let data = without_blanks(data);
        let (name, Some(list)) = (mnemonic(&data), parameters(&data)) else { return data };
        let defaults = self.default_parameters(dialect, &format!("{sigil}{dialect}.{name}"));
        let is_default = |item: &&str| defaults.iter().any(|default| **default == **item);
        let is_named = |item: &&str| item[mnemonic(item).len()..].starts_with('=');
        let mut items: Vec<&str> = split_outside_brackets(list).collect();
        let written = items.len();
        items.retain(|item| !(is_named(item) && is_default(item)));
        items.pop_if(|last| is_default(last));
        // In another dialect the order may count, as it does for the fields of a record.
        if is_built_in(dialect) && items.iter().all(is_named) {
            items.sort_unstable();
        }
        if items.is_empty() && written > 0 { name.to_owned() } else { format!("{name}<{}>", items.join(",")) }
    }
}

impl Context {
    fn first_spelling(&mut self, sigil: char, dialect: Name, data: Box<str>) -> Box<str> {
        let name = self.name_text(dialect);
        // All that the core dialects have is read into one spelling.
        if is_core(name) || !self.dialects().has_dialect(name) {
            return data;
        }
        let key = self.dialects().comparison_key(sigil, name, &data);
        self.spellings.0.entry((sigil, dialect, key)).or_insert(data).clone()
    }

    #[inline(never)]
    pub(crate) fn intern_dialect_type(&mut self, dialect: Name, data: Box<str>) -> Type {
        let known = self.types.find(&TypeKind::Opaque { dialect, data: data.clone() });
        known.or_else(|| self.read_llvm_type(dialect, &data)).unwrap_or_else(|| {
            let data = self.first_spelling('!', dialect, data);
            self.types.intern(TypeKind::Opaque { dialect, data })
        })
    }

    #[inline(never)]
    pub(crate) fn intern_dialect_attr(&mut self, dialect: Name, data: Box<str>, ty: Type) -> Attr {
        let mut kind = AttrKind::Opaque { dialect, data, ty };
        self.attrs.find(&kind).unwrap_or_else(|| {
            if let AttrKind::Opaque { data, .. } = &mut kind {
                *data = self.first_spelling('#', dialect, std::mem::take(data));
            }
            self.attrs.intern(kind)
        })
    }
}
