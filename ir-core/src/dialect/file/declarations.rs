//! The top-level lines of a `.dialect` file other than ops: enums, named constraints, defaults, poison and
//! completeness.

use std::sync::Arc;

use hashbrown::HashMap;

use super::terms::{self, Names};
use crate::dialect::constraint::Constraint;
use crate::dialect::enums::{Enum, Spelled, Storage};
use crate::dialect::error::DialectError;
use crate::dialect::line::Line;
use crate::dialect::spellings::{split_outside_brackets, without_blanks};
use crate::{Signedness, TypeKind};

const MAX_CASES: usize = 4096;
pub(super) const KEYWORDS: &str = "`op`, `extend`, `enum`, `constraint`, `defaults`, `poison` or `complete`";

#[derive(Default)]
pub(crate) struct Declarations {
    pub(crate) names: Names,
    /// The enums that are stored as a dialect's attribute, by its mnemonic.
    stored: HashMap<Box<str>, Vec<Arc<Enum>>>,
    /// Each poison attribute's dialect and mnemonic.
    pub(crate) poison: Vec<(Box<str>, Box<str>)>,
    pub(crate) complete: Vec<Box<str>>,
    /// By the name of a type or an attribute, with its sigil: the parameters that may as well be left out.
    pub(crate) defaults: HashMap<Box<str>, Arc<[Box<str>]>>,
}

impl Declarations {
    /// Reads the declaration that starts with `keyword`. Only an enum takes lines from `body`.
    pub(super) fn read<'a>(
        &mut self,
        keyword: &str,
        line: &mut Line<'a>,
        body: impl Iterator<Item = Line<'a>>,
    ) -> Result<(), DialectError> {
        match keyword {
            "complete" => self.complete.push(line.word("a dialect's name")?.into()),
            "poison" => {
                line.expect("#")?;
                let (dialect, mnemonic) = line.dotted("an attribute's name, such as `ub.poison`")?;
                self.poison.push((dialect.into(), mnemonic.into()));
            }
            "defaults" => {
                let mut names = Vec::new();
                while let Some(sigil) = ["#", "!"].into_iter().find(|sigil| line.eat(sigil)) {
                    let (dialect, mnemonic) = line.dotted("a name such as `toy.layout`")?;
                    names.push(format!("{sigil}{dialect}.{mnemonic}").into());
                }
                if names.is_empty() || line.at_end() {
                    return Err(line.error("expected types or attributes and then parameters, as in `#toy.tile x = 1`"));
                }
                let list = without_blanks(line.advance(line.rest().len()));
                let parameters: Arc<[Box<str>]> = split_outside_brackets(&list).map(Box::from).collect();
                self.defaults.extend(names.into_iter().map(|name| (name, parameters.clone())));
            }
            "constraint" => {
                let name = line.word("the constraint's name")?;
                if self.names.constraints.contains_key(name) || terms::is_reserved_for_constraints(name) {
                    return Err(line.error_at_last(format!("there is already a constraint called `{name}`")));
                }
                line.expect("=")?;
                let sized = terms::sized_constraint(line, &self.names, 0)?;
                self.names.constraints.insert(name.into(), sized);
            }
            "enum" => {
                let name = line.word("the enum's name")?;
                if self.names.enums.contains_key(name) || terms::is_reserved_for_sorts(name) {
                    return Err(line.error_at_last(format!("there is already a sort of attribute called `{name}`")));
                }
                line.finish()?;
                let cases = Arc::new(read_enum(line, body)?);
                if let Storage::Dialect { mnemonic, .. } = &cases.storage {
                    self.stored.entry(mnemonic.clone()).or_default().push(cases.clone());
                }
                self.names.enums.insert(name.into(), cases);
            }
            _ => return Err(line.error_at_last(format!("expected {KEYWORDS}"))),
        }
        line.finish()
    }

    /// The enum that is stored as `#dialect.mnemonic`.
    pub(crate) fn stored_enum(&self, dialect: &str, mnemonic: &str) -> Option<&Enum> {
        let is_it =
            |cases: &&Enum| matches!(&cases.storage, Storage::Dialect { dialect: own, .. } if **own == *dialect);
        self.stored.get(mnemonic)?.iter().map(|cases| &**cases).find(is_it)
    }
}

fn read_enum<'a>(head: &Line<'a>, body: impl Iterator<Item = Line<'a>>) -> Result<Enum, DialectError> {
    const LINES: &str = "`stored`, `flags`, `spelled` or `cases`";
    let (mut storage, mut separator, mut spelled) = (None, None, Spelled::Plain);
    let mut cases: Vec<(Box<str>, u64)> = Vec::new();
    for mut line in body {
        match line.word(LINES)? {
            "stored" => storage = Some(read_storage(&mut line)?),
            "flags" => {
                let text = line.quoted('"')?.filter(|text| matches!(text.trim_matches(' '), "," | "|"));
                separator =
                    Some(text.ok_or_else(|| line.error_at_last("expected a separator: \",\" or \"|\""))?.into());
            }
            "spelled" if line.eat_word("bare") => spelled = Spelled::Bare,
            "spelled" if line.eat_word("quoted") => spelled = Spelled::Quoted,
            "spelled" => return Err(line.error("expected `bare` or `quoted`")),
            "cases" => {
                while !line.at_end() {
                    let name = line.quoted('"')?.map_or_else(|| line.word("a case's name"), Ok)?;
                    if !name.bytes().all(|byte| (b' '..=b'~').contains(&byte) && byte != b'\\') {
                        return Err(line.error_at_last("a case's name is printable ASCII without backslashes"));
                    }
                    if cases.len() == MAX_CASES {
                        return Err(line.error_at_last(format!("an enum has at most {MAX_CASES} cases")));
                    }
                    let next = cases.last().map_or(0, |last| last.1.wrapping_add(1));
                    cases.push((name.into(), if line.eat("=") { line.number()? } else { next }));
                }
            }
            _ => return Err(line.error_at_last(format!("expected {LINES}"))),
        }
        line.finish()?;
    }
    let storage = storage.ok_or_else(|| head.error_at_last("this enum needs a `stored` line"))?;
    if cases.is_empty() {
        return Err(head.error_at_last("this enum needs a `cases` line"));
    }
    if let Storage::Integer { width: width @ ..64 } = storage
        && let Some(case) = cases.iter().find(|case| case.1 >> width != 0)
    {
        return Err(head.error_at_last(format!("the case `{}` does not fit `i{width}`", case.0)));
    }
    Ok(Enum { storage, separator, spelled, cases })
}

fn read_storage(line: &mut Line<'_>) -> Result<Storage, DialectError> {
    const FORMS: &str = "`i32`, `#dialect.name<...>` or `#dialect<name ...>`";
    if !line.eat("#") {
        return match Constraint::from_word(line.word(FORMS)?) {
            Some(Constraint::Exactly(TypeKind::Integer {
                width: width @ 1..=64,
                signedness: Signedness::Signless,
            })) => Ok(Storage::Integer { width }),
            _ => Err(line.error_at_last(format!("expected {FORMS}"))),
        };
    }
    let name = line.word(FORMS)?;
    line.expect("<")?;
    let (dialect, mnemonic, angled) = match name.split_once('.') {
        Some((dialect, mnemonic)) => (dialect, mnemonic, true),
        None => (name, line.word("the attribute's name")?, false),
    };
    line.expect("...")?;
    line.expect(">")?;
    Ok(Storage::Dialect { dialect: dialect.into(), mnemonic: mnemonic.into(), angled })
}
