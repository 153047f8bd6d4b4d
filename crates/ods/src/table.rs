//! The names that includes make known, as sorted lines of text. A name is found by bisection, so nothing is parsed ahead.
//!
//! A line has a name, a kind, an origin and perhaps a test, with tabs between them.
//!
//! | Kind | The name is that of | The origin is |
//! | --- | --- | --- |
//! | `op` | An op | The stem of the built-in file that defines it and `.ops`, or else empty |
//! | `type`, `attr`, `op-interface` | A constraint | The same, without `.ops` |
//! | `file` | A built-in file | The origins of all that it makes known, with spaces between them |

use pdlvm_ir::{Included, Subject};

/// The table of all built-in files. A test in `tests/mlir/ods` writes it from MLIR 22.
pub(crate) const BUILT_IN: &str = include_str!("built_in.tsv");

pub(crate) const FILE: &str = "file";
pub(crate) const OP: &str = "op";
const SUBJECTS: [(&str, Subject); 3] =
    [("type", Subject::Type), ("attr", Subject::Attr), ("op-interface", Subject::Op)];

pub(crate) struct Row<'a> {
    pub(crate) name: &'a str,
    pub(crate) kind: &'a str,
    pub(crate) origin: &'a str,
    pub(crate) test: Option<&'a str>,
}

impl Row<'_> {
    /// What the row's constraint is about, if it is a constraint.
    pub(crate) fn subject(&self) -> Option<Subject> {
        SUBJECTS.iter().find(|entry| entry.0 == self.kind).map(|entry| entry.1)
    }
}

pub(crate) fn rows(table: &str) -> impl Iterator<Item = Row<'_>> {
    table.lines().filter_map(|line| {
        let mut fields = line.splitn(4, '\t');
        Some(Row { name: fields.next()?, kind: fields.next()?, origin: fields.next()?, test: fields.next() })
    })
}

pub(crate) fn rows_called<'a>(table: &'a str, name: &str) -> impl Iterator<Item = Row<'a>> {
    // Each bound is the start of a line. The lines before `low` have lesser names, and none from `high` on does.
    let (mut low, mut high) = (0, table.len());
    while low < high {
        let start = table[..table.floor_char_boundary(low.midpoint(high))].rfind('\n').map_or(0, |end| end + 1);
        let rest = &table[start..];
        if rest.split('\t').next() < Some(name) {
            low = start + rest.find('\n').map_or(rest.len(), |end| end + 1);
        } else {
            high = start;
        }
    }
    rows(&table[low..]).take_while(move |row| row.name == name)
}

/// The table of one file that is not built in.
pub(crate) fn write(included: &Included) -> String {
    let ops = included.ops.iter().map(|name| (name, format!("{OP}\t")));
    let constraints = included.constraints.iter().map(|(name, subject, test)| {
        let kind = SUBJECTS.iter().find(|entry| entry.1 == *subject).map_or("", |entry| entry.0);
        (name, format!("{kind}\t{}", test.as_ref().map_or(String::new(), |test| format!("\t{test}"))))
    });
    // TableGen lets a name hold anything, but PDLL cannot spell one that would break a line.
    let mut rows: Vec<_> = ops.chain(constraints).filter(|row| !row.0.contains(char::is_control)).collect();
    rows.sort_unstable();
    rows.dedup();
    rows.into_iter().map(|(name, rest)| format!("{name}\t{rest}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bisection_finds_every_built_in_row_and_no_other() {
        for row in rows(BUILT_IN) {
            assert!(rows_called(BUILT_IN, row.name).any(|found| (found.kind, found.origin) == (row.kind, row.origin)));
            assert_eq!(rows_called(BUILT_IN, &format!("{}!", row.name)).count(), 0);
        }
        assert_eq!(rows_called(BUILT_IN, "").count() + rows_called("", "I32").count(), 0);
    }
}
