//! The declarations at the top of an imported file. Each is tried when it is added, so the header always loads.

use hashbrown::{HashMap, HashSet};

use crate::dialect::constraint::Constraint;
use crate::dialect::file::{DialectFile, VERSION};

pub(super) const NOTICE: &str = "// Made by `pdlvm dialect import`.";

#[derive(Default)]
pub(super) struct Header {
    declarations: Vec<String>,
    /// The name of each declaration, by what follows the name.
    names: HashMap<String, String>,
    taken: HashSet<String>,
    /// What each predicate was found to say, by its record's name.
    pub(super) predicates: HashMap<String, Constraint>,
}

impl Header {
    /// Declares `keyword NAME definition` unless the same is there, and returns its name, which is like `hint`.
    pub(super) fn declare(&mut self, keyword: &str, hint: &str, definition: String) -> Option<String> {
        if let Some(name) = self.names.get(&definition) {
            return Some(name.clone());
        }
        let numbered = || format!("{hint}-{}", self.declarations.len());
        let name = if self.taken.contains(hint) { numbered() } else { hint.to_owned() };
        let declaration = format!("{keyword} {name}{definition}\n");
        let tried = DialectFile::index(format!("pdlvm-dialect {VERSION}\n{declaration}").into()).ok()?;
        if tried.op_names().next().is_some()
            || !name.bytes().all(|byte| byte.is_ascii_graphic())
            || !self.taken.insert(name.clone())
        {
            return None;
        }
        self.declarations.push(declaration);
        self.names.insert(definition, name.clone());
        Some(name)
    }

    pub(super) fn text(&self) -> String {
        let (constraints, enums): (Vec<&str>, Vec<&str>) =
            self.declarations.iter().map(String::as_str).partition(|text| text.starts_with("constraint"));
        let mut text = format!("pdlvm-dialect {VERSION}\n{NOTICE}\n");
        for paragraph in [constraints.concat().as_str()].into_iter().chain(enums).filter(|text| !text.is_empty()) {
            text += "\n";
            text += paragraph;
        }
        text
    }
}

/// Indented lines that each start with `keyword` and together hold `items`.
pub(super) fn wrapped(keyword: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const WIDTH: usize = 118;
    let (mut text, mut line_start) = (String::new(), 0);
    for item in items {
        let item = item.as_ref();
        if text.is_empty() || text.len() - line_start + item.len() >= WIDTH {
            line_start = text.len();
            text += "\n  ";
            text += keyword;
        }
        text += " ";
        text += item;
    }
    text
}
