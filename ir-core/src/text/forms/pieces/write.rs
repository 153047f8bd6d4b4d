//! Writes an op by its pieces.

use smallvec::SmallVec;

use super::{Handle, Piece, Spelling};
use crate::text::forms::{SEGMENT_SIZES, require};
use crate::text::{Printed, Printer, RegionStyle, Unprintable};
use crate::{Attr, AttrKind, Op, Value};

struct Writer<'w, 'a> {
    printer: &'w mut Printer<'a>,
    op: Op,
    /// The operands that are not written yet.
    operands: &'w [Value],
    /// The sizes of their groups, last first, if the op has sized segments.
    sizes: Option<Vec<usize>>,
    /// The properties that have a piece.
    named: SmallVec<[&'static str; 4]>,
    /// Where the text ended after a list of named operands that was left out.
    no_names_at: Option<usize>,
}

pub(in crate::text::forms) fn print(pieces: &[Piece], printer: &mut Printer<'_>, op: Op) -> Printed {
    let module = printer.module();
    let operands: SmallVec<[Value; 8]> = module.operands(op).collect();
    let mut sizes: Option<Vec<usize>> =
        module.operand_segments(op).map(|groups| groups.map(|group| group.len()).collect());
    sizes.iter_mut().for_each(|sizes| sizes.reverse());
    let mut writer = Writer { printer, op, operands: &operands, sizes, named: SmallVec::new(), no_names_at: None };
    writer.name_attributes(pieces);
    pieces.iter().try_for_each(|piece| writer.piece(piece).map(|_| ()))?;
    require(writer.operands.is_empty())
}

impl<'w> Writer<'w, '_> {
    fn name_attributes(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            match piece {
                Piece::Optional(group) => self.name_attributes(group),
                Piece::Attribute(name, _) | Piece::NamedOperands(name) => self.named.push(name),
                _ => {}
            }
        }
    }

    /// The next group, which without sized segments has at most `most` operands.
    fn group(&mut self, most: usize) -> Printed<&'w [Value]> {
        let size = self.sizes.as_mut().map_or(Some(most.min(self.operands.len())), Vec::pop);
        size.and_then(|size| self.operands.split_off(..size)).ok_or(Unprintable)
    }

    fn handle(&self, value: Option<&Value>) -> Printed<Handle> {
        value
            .and_then(|&value| Handle::of(self.printer.context(), self.printer.module().value_type(value)))
            .ok_or(Unprintable)
    }

    fn result(&self) -> Printed<Handle> {
        self.handle(self.printer.module().result(self.op, 0).as_ref())
    }

    fn optional(&mut self, group: &[Piece]) -> Printed<bool> {
        let (start, mut is_present) = (self.printer.length(), None);
        for piece in group {
            let has_content = self.piece(piece)?;
            if !matches!(piece, Piece::Mark(_)) {
                require(*is_present.get_or_insert(has_content) || !has_content)?;
            }
        }
        if is_present != Some(true) {
            self.printer.rewind(start);
        }
        Ok(is_present == Some(true))
    }

    /// Returns whether the op has anything for the piece to say.
    fn piece(&mut self, piece: &Piece) -> Printed<bool> {
        let (module, op, start) = (self.printer.module(), self.op, self.printer.length());
        match *piece {
            Piece::Mark(mark) => self.printer.put(mark),
            Piece::Optional(group) => return self.optional(group),
            Piece::Operand(_) => self.group(1).map(|group| self.printer.values(group.iter().copied()))?,
            Piece::Operands(_) => self.group(usize::MAX).map(|group| self.printer.values(group.iter().copied()))?,
            Piece::TypedOperands => self.group(usize::MAX).map(|group| self.printer.typed_values(group))?,
            Piece::AlikeOperands | Piece::OperandOfResult(_) => {
                let group = self.group(usize::MAX)?;
                let mut typed = group.first().copied();
                if let Piece::OperandOfResult(derive) = piece {
                    require(derive(self.result()?) == Some(self.handle(group.first())?))?;
                    typed = module.result(op, 0);
                }
                self.printer.values(group.iter().copied());
                self.printer.put(" : ");
                self.printer.value_types(typed);
            }
            Piece::RangeParts if self.operands.is_empty() => {
                self.printer.put(": ");
                self.printer.value_types(module.results(op));
            }
            Piece::RangeParts => {
                require(self.handle(self.operands.first())?.range() == Some(self.result()?))?;
                self.piece(&Piece::TypedOperands)?;
            }
            Piece::NamedOperands(name) => self.named_operands(name)?,
            Piece::Attribute(name, spelling) => {
                self.printer.property(op, name).map_or(Ok(()), |attr| self.attribute(attr, spelling))?
            }
            Piece::Result(handle) => require(self.result()? == handle)?,
            Piece::ResultTypes => self.printer.value_types(module.results(op)),
            Piece::IndexedResult if self.printer.property(op, "index").is_none() => {
                require(self.result()? == Handle::Values)?
            }
            Piece::IndexedResult => {
                self.printer.put(" -> ");
                self.printer.value_types(module.results(op));
            }
            Piece::Successors => self.printer.each(module.successors(op).iter().copied(), Printer::successor),
            Piece::Cases => {
                let (&default, cases) = module.successors(op).split_first().ok_or(Unprintable)?;
                self.printer.put("(");
                self.printer.each(cases.iter().copied(), Printer::successor);
                self.printer.put(")");
                self.piece(&Piece::Others(" "))?;
                self.printer.put(" -> ");
                self.printer.successor(default);
            }
            Piece::Body if !module.blocks(module.regions(op)[0]).is_empty() => {
                self.printer.put(" ");
                self.printer.region(module.regions(op)[0], RegionStyle::WHOLE);
            }
            Piece::Loop => self.each_item()?,
            Piece::Others(prefix) => {
                let (context, named) = (module.context(), &self.named);
                self.printer.attr_dict(op, prefix, |name, attr| {
                    name == SEGMENT_SIZES
                        || named.contains(&name)
                        || (name == "isNegated" && context.int_value(attr) == Some(0))
                })?;
                // The dictionary would be read as the named operands.
                require(self.no_names_at != Some(start) || self.printer.length() == start)?;
            }
            Piece::Body | Piece::Negation | Piece::Segments => {}
        }
        Ok(self.printer.length() > start)
    }

    fn attribute(&mut self, attr: Attr, spelling: Spelling) -> Printed {
        match spelling {
            Spelling::Any => self.printer.attr(attr),
            Spelling::Text => self.printer.plain_string(attr).map(|text| self.printer.string(text.as_bytes()))?,
            Spelling::Symbol => self.printer.plain_string(attr).map(|name| self.printer.symbol_name(name))?,
            Spelling::Integer(_) => self.printer.attr_without_type(attr),
            Spelling::Flag(keyword) => self.printer.put(keyword),
        }
        Ok(())
    }

    fn named_operands(&mut self, attribute: &str) -> Printed {
        let Some(AttrKind::Array(names)) = self.printer.property_kind(self.op, attribute) else {
            return Err(Unprintable);
        };
        let values = self.group(usize::MAX)?;
        require(names.len() == values.len())?;
        for (position, (&name, &value)) in names.iter().zip(values).enumerate() {
            self.printer.put(if position == 0 { " {" } else { ", " });
            self.attribute(name, Spelling::Text)?;
            self.printer.put(" = ");
            self.printer.value(value);
        }
        if names.is_empty() {
            self.no_names_at = Some(self.printer.length())
        } else {
            self.printer.put("}")
        }
        Ok(())
    }

    fn each_item(&mut self) -> Printed {
        let (module, range) = (self.printer.module(), self.group(1)?);
        let body = module.regions(self.op)[0];
        let Some(&[item]) = module.blocks(body).first().map(|&entry| module.arguments(entry)) else {
            return Err(Unprintable);
        };
        require(self.handle(Some(&item))?.range() == Some(self.handle(range.first())?))?;
        self.printer.typed_values(&[item]);
        self.printer.put(" in ");
        self.printer.value(range[0]);
        self.printer.put(" ");
        self.printer.region(body, RegionStyle::BODY);
        Ok(())
    }
}
