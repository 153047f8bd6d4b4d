//! Writes patterns as plain PDL that MLIR reads.
//!
//! PDL has no choices. So a pattern becomes one copy for each order of its `either`s, each way in which its optional
//! attributes can be present, and each way in which its conditions can hold.

mod cases;
mod writer;

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;
use pdl_vm::Kind;
use pdlvm_ir::Diagnostic;

use crate::*;

/// The attribute of the top-level module that lists the natives whose bodies are C++.
pub const CPP_NATIVES: &str = "pdlvm.cpp_natives";
/// The attribute of the top-level module that gives, for each ODS constraint, the native and the argument that test it.
pub const ODS_CONSTRAINTS: &str = "pdlvm.ods_constraints";

/// The attribute of the top-level module that has a key for each dialect which must infer the types of a new op. Reading
/// the key makes MLIR load the dialect, without which it would lower that op as one with no results.
const INFERRING: &str = "pdlvm.load";

/// The most copies that one pattern may become in a user's export.
pub const MAX_COPIES: usize = 4096;

/// What the patterns need from the file around them.
#[derive(Default)]
struct Surroundings {
    cpp_natives: BTreeSet<String>,
    ods_constraints: BTreeMap<String, String>,
    resources: BTreeSet<String>,
    inferring: BTreeSet<String>,
}

/// One module that holds `patterns`.
///
/// # Errors
/// One for each pattern that PDL cannot say, or only in more than `max_copies` copies.
pub fn pdl(patterns: &[Pattern], max_copies: usize) -> Result<String, Vec<Diagnostic>> {
    let (mut body, mut surroundings, mut errors) = (String::new(), Surroundings::default(), Vec::new());
    let mut names =
        Names { written: patterns.iter().filter_map(|pattern| pattern.name.clone()).collect(), ..Names::default() };
    for pattern in patterns {
        match refuse_what_pdl_lacks(pattern).and_then(|()| copies(pattern, max_copies, &mut surroundings)) {
            Ok(copies) => {
                for (number, copy) in (1..).zip(&copies) {
                    let name =
                        pattern.name.as_ref().map(|name| names.choose(name, (copies.len() > 1).then_some(number)));
                    body += &format!(
                        "  pdl.pattern {}: benefit({}) {{\n{copy}  }}\n",
                        name.unwrap_or_default(),
                        pattern.benefit
                    );
                }
            }
            Err(error) => errors.push(error),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let Surroundings { cpp_natives, ods_constraints, resources, inferring } = surroundings;
    let constraints = Vec::from_iter(ods_constraints.iter().map(|(name, test)| format!("{name} = {test}"))).join(", ");
    let attributes = [
        (!cpp_natives.is_empty()).then(|| format!("{CPP_NATIVES} = [{}]", Vec::from_iter(cpp_natives).join(", "))),
        (!constraints.is_empty()).then(|| format!("{ODS_CONSTRAINTS} = {{{constraints}}}")),
        (!inferring.is_empty()).then(|| format!("{INFERRING} = {{{}}}", Vec::from_iter(inferring).join(", "))),
    ];
    let attributes = Vec::from_iter(attributes.into_iter().flatten()).join(", ");
    let attributes = if attributes.is_empty() { attributes } else { format!("attributes {{{attributes}}} ") };
    Ok(format!("module {attributes}{{\n{body}}}\n{}", String::from_iter(resources)))
}

/// The body of each copy, in the order in which they are tried.
fn copies(pattern: &Pattern, limit: usize, surroundings: &mut Surroundings) -> Result<Vec<String>, Diagnostic> {
    let too_many = || {
        pattern
            .error(&pattern.site, format!("PDL would need more than {limit} copies of the pattern"))
            .with_help("each `either`, optional attribute and `||` doubles their number")
    };
    let cases = cases::of(pattern, limit).ok_or_else(too_many)?;
    let orders = 1usize.checked_shl(pattern.either_count() as u32);
    let orders = orders.filter(|orders| orders.saturating_mul(cases.len().max(1)) <= limit).ok_or_else(too_many)?;
    let mut copies = Vec::new();
    for order in 0..orders {
        let swapped = (order > 0).then(|| pattern.in_order(order));
        copies.extend(cases.iter().map(|case| writer::body(swapped.as_ref().unwrap_or(pattern), case, surroundings)));
    }
    Ok(copies)
}

fn refuse_what_pdl_lacks(pattern: &Pattern) -> Result<(), Diagnostic> {
    let in_variable = |var: Var| match &pattern[var].def {
        Def::Op(spec) if !spec.regions.is_empty() => Some("regions"),
        Def::Op(spec) if spec.successors.is_some() => Some("successors"),
        Def::Range(_) if pattern.is_matched(var) => Some("tuple as a range in a match"),
        _ => None,
    };
    let in_condition = |condition: &Condition| match &condition.test {
        Test::Call(call) if call.arguments.is_empty() => Some("constraint without arguments"),
        Test::Call(call) if call.results.iter().any(|&var| pattern[var].kind.element() == Kind::Op) => {
            Some("constraint that gives an op")
        }
        Test::Equal(left, _) if pattern[*left].kind.is_range() => Some("comparison of ranges"),
        _ => None,
    };
    let in_action = |action: &Action| match action {
        Action::Call(call) if call.arguments.is_empty() && call.results.is_empty() => {
            Some(("rewrite without arguments and results", call.site.clone()))
        }
        _ => None,
    };
    let mut conditions = pattern.conditions.iter().flat_map(Condition::with_nested);
    let lacking = (pattern.vars().find_map(|var| Some((in_variable(var)?, pattern.site_of(var)))))
        .or_else(|| conditions.find_map(|condition| Some((in_condition(condition)?, condition.site.clone()))))
        .or_else(|| pattern.actions.iter().find_map(in_action));
    lacking.map_or(Ok(()), |(what, site)| {
        Err(pattern
            .error(&site, format!("there is something that PDL cannot say: it has no {what}"))
            .with_help("compile this pattern to bytecode, or keep it in a file that is not exported"))
    })
}

/// The names of a module's patterns, which must differ.
#[derive(Default)]
struct Names {
    written: HashSet<Text>,
    given: HashSet<Text>,
}

impl Names {
    /// The symbol for a pattern, or for one of its copies, with a blank after it.
    fn choose(&mut self, name: &Text, copy: Option<usize>) -> String {
        let mut chosen = copy.map_or_else(|| name.clone(), |number| format!("{name}_{number}").into());
        let mut suffix = 0;
        let stem = chosen.clone();
        while self.given.contains(&chosen) || (chosen != *name && self.written.contains(&chosen)) {
            suffix += 1;
            chosen = format!("{stem}_{suffix}").into();
        }
        self.given.insert(chosen.clone());
        format!("@{} ", if is_identifier(&chosen) { chosen.to_string() } else { quoted(&*chosen) })
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// `text` as one of MLIR's strings.
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    let mut quoted = String::from('"');
    for &byte in text.as_ref() {
        match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => quoted.push(byte.into()),
            _ => quoted += &format!("\\{byte:02X}"),
        }
    }
    quoted + "\""
}
