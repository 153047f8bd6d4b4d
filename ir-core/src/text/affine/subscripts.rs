//! Maps that are written with values for their dimensions and symbols, as in `[%i + 1, symbol(%n)]`.
//!
//! The values are numbered in the order of their first appearance. So only a map that first names its dimensions and its
//! symbols in order, and names them all, can be written like this.

use hashbrown::HashMap;

use super::expr::{Expr, Node};
use super::structure::head;
use super::{Reader, settle};
use crate::lex::{Lexer, Parsed};
use crate::text::{Operand, Parser, Printed, Printer, Unprintable};
use crate::{Attr, AttrKind, Value};

/// The values that a map has named so far.
#[derive(Default)]
pub(super) struct Values<'a> {
    /// Whether one value may be both a dimension and a symbol. Otherwise it stays what it was first.
    may_be_both: bool,
    known: HashMap<(&'a str, bool), Expr>,
    /// Where each dimension is first written, and each symbol.
    positions: [Vec<usize>; 2],
}

impl Reader<'_, '_> {
    /// `%i` or `symbol(%n)`
    pub(super) fn value(&mut self) -> Parsed<Expr> {
        let is_symbol = self.lexer.eat_keyword("symbol");
        if is_symbol {
            self.lexer.expect(b'(')?;
        }
        let start = self.lexer.position();
        self.lexer.sigil_name(b'%', "a value or a number")?;
        if self.lexer.eat(b'#') {
            self.lexer.digits();
        }
        let name = &self.lexer.text()[self.lexer.span_from(start)];
        if is_symbol {
            self.lexer.expect(b')')?;
        }
        let Values { may_be_both, known, positions } = self.values.get_or_insert_default();
        Ok(*known.entry((name, is_symbol && *may_be_both)).or_insert_with(|| {
            let positions = &mut positions[usize::from(is_symbol)];
            positions.push(start);
            self.exprs.intern(if is_symbol { Node::Symbol } else { Node::Dimension }(positions.len() as u32 - 1))
        }))
    }

    fn result(&mut self) -> Parsed {
        let result = self.sum()?;
        self.write(result, false);
        Ok(())
    }
}

/// A map and its operands.
pub(in crate::text) struct Subscripts {
    pub(in crate::text) map: Attr,
    pub(in crate::text) operands: Vec<Operand>,
    /// For each item of the list, how many of the map's results it holds.
    pub(in crate::text) groups: Vec<u32>,
}

/// The subscripts that have been read, by their [`outline`]. With each map comes, for each of its operands, which of the
/// names in the text that is.
#[derive(Default)]
pub(in crate::text) struct KnownSubscripts(HashMap<Vec<u8>, (Attr, Vec<usize>)>);

/// The `[...]` that is next, with a number in the place of each name. Also gives where each name is first written, and
/// where the text ends.
fn outline(lexer: &Lexer<'_>) -> Option<(Vec<u8>, Vec<usize>, usize)> {
    let (mut outline, mut names, mut offset) = (Vec::with_capacity(64), Vec::<(&str, usize)>::new(), lexer.position());
    loop {
        let (start, byte) = (offset, lexer.byte_at(offset));
        outline.push(byte);
        offset += 1;
        match byte {
            b']' => return Some((outline, names.into_iter().map(|name| name.1).collect(), offset)),
            // A comment may hide anything, and the number of a result belongs to its name.
            0 | b'/' | b'#' => return None,
            b'%' => {
                offset = lexer.sigil_name_end(start);
                let name = Some(&lexer.text()[start..offset]).filter(|name| name.len() > 1)?;
                let number = names.iter().position(|known| known.0 == name).unwrap_or(names.len());
                names.extend((number == names.len()).then_some((name, start)));
                outline.push(number.try_into().ok()?);
            }
            _ => {}
        }
    }
}

impl Parser<'_> {
    /// Reads `[a, b]`, and returns the map and its operands.
    pub(in crate::text) fn subscripts(&mut self) -> Parsed<(Attr, Vec<Operand>)> {
        let outline = outline(self);
        if let Some((outline, names, end)) = &outline
            && let Some((map, order)) = self.subscripts.0.get(outline)
        {
            let (map, positions) = (*map, order.iter().map(|&name| names[name]).collect());
            return Ok((map, self.operands_at(positions, *end)?));
        }
        let Subscripts { map, operands, .. } = self.grouped_subscripts(None)?;
        if let Some((outline, names, _)) = outline {
            let order = operands.iter().filter_map(|operand| names.binary_search(&operand.position()).ok()).collect();
            self.subscripts.0.insert(outline, (map, order));
        }
        Ok((map, operands))
    }

    /// Reads the operands at `positions`, and goes on at `end`.
    fn operands_at(&mut self, positions: Vec<usize>, end: usize) -> Parsed<Vec<Operand>> {
        let read = |position| {
            self.seek(position);
            self.operand()
        };
        let operands = positions.into_iter().map(read).collect();
        self.seek(end);
        operands
    }

    /// Reads `[a, b]`. With a `combiner` such as `min`, it reads `(a, min(b, c))` instead.
    pub(in crate::text) fn grouped_subscripts(&mut self, combiner: Option<&str>) -> Parsed<Subscripts> {
        let (start, (lexer, depth), mut groups) = (self.position(), self.lexer_and_depth(), Vec::new());
        let mut reader = Reader::new(lexer, depth);
        reader.values = Some(Values { may_be_both: combiner.is_some(), ..Values::default() });
        reader.list(if combiner.is_some() { b"()" } else { b"[]" }, |reader, _| {
            if !combiner.is_some_and(|keyword| reader.lexer.eat_keyword(keyword)) {
                groups.push(1);
                return reader.result();
            }
            let opening = reader.text.len();
            let count = reader.list(b"()", |reader, _| reader.result())?;
            reader.text.remove(opening);
            reader.text.pop();
            groups.push(count);
            if count == 0 { Err(reader.lexer.error_from(start, "a bound needs an expression")) } else { Ok(()) }
        })?;
        let positions = reader.values.take().unwrap_or_default().positions;
        let results = &reader.text[1..reader.text.len() - 1];
        let text = format!("{} -> ({results})", head(positions[0].len() as u32, positions[1].len() as u32));
        let kind = Reader::new(&mut Lexer::new(&text), depth).body(true).and_then(|kind| settle(kind, &text, depth));
        let kind = kind.map_err(|error| self.error_from(start, format!("once simplified, {error}")))?;
        let operands = self.operands_at(positions.concat(), self.span_from(start).end)?;
        Ok(Subscripts { map: self.context_mut().intern_attr(kind), operands, groups })
    }
}

impl Printer<'_> {
    /// Writes what [`Parser::grouped_subscripts`] reads as `map` and `operands`, without the outer brackets. `groups` is
    /// the combiner and the sizes, if the results are grouped.
    pub(in crate::text) fn subscripts(
        &mut self,
        map: Attr,
        operands: &[Value],
        groups: Option<(&str, &[u64])>,
    ) -> Printed {
        let kind @ &AttrKind::AffineMap { ref text, results: count, .. } = self.context().attr_kind(map) else {
            return Err(Unprintable);
        };
        let counts =
            kind.affine_inputs().filter(|counts| counts[0] + counts[1] == operands.len()).ok_or(Unprintable)?;
        let (dimensions, symbols) = operands.split_at(counts[0]);
        let mut results = text.split_once('>').ok_or(Unprintable)?.1[" (".len()..]
            .strip_suffix(')')
            .ok_or(Unprintable)?
            .split(',')
            .map(str::trim_ascii);
        let ones = vec![1; count as usize];
        let (combiner, sizes) = groups.unwrap_or(("", &ones));
        let mut writer =
            Writer { values: [dimensions, symbols], named: [0; 2], written: Vec::new(), may_be_both: groups.is_some() };
        for (position, &size) in sizes.iter().enumerate() {
            self.put(if position > 0 { ", " } else { "" });
            self.put(if size > 1 { combiner } else { "" });
            for item in 0..size {
                self.put(if item > 0 {
                    ", "
                } else if size > 1 {
                    "("
                } else {
                    ""
                });
                writer.result(self, results.next().ok_or(Unprintable)?)?;
            }
            self.put(if size > 1 { ")" } else { "" });
        }
        let is_whole = writer.named == counts && !sizes.contains(&0) && sizes.iter().sum::<u64>() == u64::from(count);
        if is_whole { Ok(()) } else { Err(Unprintable) }
    }
}

struct Writer<'v> {
    /// The dimensions and the symbols.
    values: [&'v [Value]; 2],
    /// How many of each have been named.
    named: [usize; 2],
    /// The first of the values that share each name, and whether it was a symbol.
    written: Vec<(Value, bool)>,
    may_be_both: bool,
}

impl Writer<'_> {
    fn result(&mut self, printer: &mut Printer<'_>, mut text: &str) -> Printed {
        const MOST_VALUES: usize = 256;
        let starts_name = |pair: &[u8]| matches!(pair, [b'd' | b's', b'0'..=b'9']);
        while let Some(start) = text.as_bytes().windows(2).position(starts_name) {
            let end = start + 1 + text[start + 1..].bytes().take_while(u8::is_ascii_digit).count();
            let (is_symbol, position) =
                (text.as_bytes()[start] == b's', text[start + 1..end].parse::<usize>().or(Err(Unprintable))?);
            let (module, named) = (printer.module(), &mut self.named[usize::from(is_symbol)]);
            let value = *self.values[usize::from(is_symbol)].get(position).ok_or(Unprintable)?;
            // MLIR tells values apart by their names alone, and cannot read a second `%0#1` or a `%0#2` after it.
            let siblings = module.defining_op(value).filter(|&op| module.result_count(op) > 1);
            let key = (siblings.and_then(|op| module.result(op, 0)).unwrap_or(value), is_symbol && self.may_be_both);
            if position == *named && self.written.len() < MOST_VALUES && !self.written.contains(&key) {
                *named += 1;
                self.written.push(key);
            } else if position >= *named || siblings.is_some() {
                return Err(Unprintable);
            }
            printer.put(&text[..start]);
            printer.put(if is_symbol { "symbol(" } else { "" });
            printer.value(value);
            printer.put(if is_symbol { ")" } else { "" });
            text = &text[end..];
        }
        printer.put(text);
        Ok(())
    }
}
