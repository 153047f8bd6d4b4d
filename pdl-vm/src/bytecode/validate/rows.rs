//! Checks the tables around the code, which makes the accessors of [`Tables`] safe.

use hashbrown::HashSet;

use super::{Fault, ensure};
use crate::bytecode::container::Section;
use crate::bytecode::tables::{ABSENT, CPP_BODY, OMITS_NULL, REGIONS_SHIFT, RESERVED, Word, number};
use crate::bytecode::{ListId, Tables, Typing};

type RowFault = (Section, usize, Fault);

#[inline(always)]
fn each<R>(section: Section, rows: &[R], mut check: impl FnMut(&R) -> Result<(), Fault>) -> Result<(), RowFault> {
    rows.iter().enumerate().try_for_each(|(position, row)| check(row).map_err(|fault| (section, position, fault)))
}

pub(super) fn check(tables: &Tables<'_>) -> Result<(), RowFault> {
    let text =
        std::str::from_utf8(tables.text).map_err(|e| (Section::Text, e.valid_up_to(), "a string is not UTF-8"))?;
    let mut start = 0;
    each(Section::StringEnds, tables.string_ends, |end| {
        let end = number(end) as usize;
        ensure(std::mem::replace(&mut start, end) <= end && text.is_char_boundary(end), "a string is out of range")
    })?;

    let within = |word: &Word, rows: usize, fault| ensure((number(word) as usize) < rows, fault);
    let optional =
        |word: &Word, rows: usize, fault| if number(word) == ABSENT { Ok(()) } else { within(word, rows, fault) };
    let string = |word: &Word| within(word, tables.string_ends.len(), "no such string");
    let pattern = |word: &Word| optional(word, tables.patterns.len(), "no such pattern");
    let place = |word: &Word| optional(word, tables.places.len(), "no such place");
    // Rows that shared lists could make checking and linking quadratic.
    let mut unvisited = tables.words.len();
    let mut list = |word: &Word| {
        let list = tables.try_list(ListId(number(word))).ok_or("a list is out of range")?;
        unvisited = unvisited.checked_sub(list.len()).ok_or("lists overlap")?;
        Ok(list)
    };

    for (section, rows) in [
        (Section::OpNames, tables.op_names),
        (Section::AttrNames, tables.attr_names),
        (Section::Types, tables.types),
        (Section::Attrs, tables.attrs),
        (Section::LateTypes, tables.late_types),
        (Section::LateAttrs, tables.late_attrs),
    ] {
        // A repeated row would have linking read one long text many times.
        let mut seen = HashSet::with_capacity(rows.len());
        each(section, rows, |row| string(row).and(ensure(seen.insert(*row), "a name or a constant is listed twice")))?;
    }
    each(Section::Shapes, tables.shapes, |[name, ..]| within(name, tables.op_names.len(), "no such op name"))?;
    each(Section::Templates, tables.templates, |[name, attr_names, typing, user, at]| {
        list(attr_names)?.iter().try_for_each(string)?;
        let flags = if tables.version > 1 { OMITS_NULL | u32::MAX << REGIONS_SHIFT } else { 0 };
        within(
            &(number(typing) & !flags).to_le_bytes(),
            Typing::Inferred as usize + 1,
            "no such way to find result types",
        )?;
        string(name).and(pattern(user)).and(place(at))
    })?;
    each(Section::Calls, tables.calls, |[name, arguments, results, user, at]| {
        let name = number(name) & if tables.version > 1 { !CPP_BODY } else { u32::MAX };
        list(arguments).and(list(results)).and(string(&name.to_le_bytes())).and(pattern(user)).and(place(at))
    })?;
    each(Section::Patterns, tables.patterns, |[rank, _, flags]| {
        ensure(number(rank) != u32::MAX && number(flags) & RESERVED == 0, "a pattern's rank or flags are out of range")
    })?;
    ensure(tables.labels.len() == tables.patterns.len(), "patterns and their names differ in number")
        .map_err(|fault| (Section::Labels, 0, fault))?;
    each(Section::Labels, tables.labels, |[name, variables, at]| {
        let strings = tables.string_ends.len();
        optional(name, strings, "no such string").and(optional(variables, strings, "no such string")).and(place(at))
    })?;
    each(Section::Places, tables.places, |[file, ..]| string(file))
}
