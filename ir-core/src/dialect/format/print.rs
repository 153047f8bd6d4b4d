//! Writes an op's custom form by the steps of its format, with blanks where MLIR puts them.

use super::attributes::{Spelling, spelling};
use super::lossless::{self, Subject, Verdict};
use super::{DYNAMIC, Part, Spacing, Step, Typed};
use crate::dialect::definition::Facts;
use crate::dialect::type_rules::Signature;
use crate::dialect::{Likeness, Memo, OpInfo, sizes_in};
use crate::text::{Printed, Printer, RegionStyle, Unprintable};
use crate::{Dict, Module, Op, Region, Signedness, TypeKind};

/// Where an operand stands in an op's text.
#[derive(Clone, Copy)]
struct Gap {
    start: usize,
    end: usize,
    operand: usize,
}

/// The text of an op's custom form, with gaps for its operands.
#[derive(Default)]
struct Stencil {
    text: Vec<u8>,
    gaps: Vec<Gap>,
}

/// The forms of ops that were printed before. An op that is like one of them is printed by copying.
#[derive(Default)]
pub(crate) struct Stencils {
    known: Memo<Stencil>,
    /// The gaps of the op that is being written.
    gaps: Vec<Gap>,
}

impl OpInfo {
    pub(crate) fn has_format(&self) -> bool {
        self.def.format().is_some()
    }

    /// Writes what follows the op's name, unless that would not read back as the same op.
    #[inline]
    pub(crate) fn print_custom(&self, printer: &mut Printer<'_>, op: Op) -> Printed {
        let module = printer.module();
        let likeness = Likeness::of(module, op).filter(|_| module.attributes(op) == Dict::EMPTY);
        let known = std::mem::take(&mut printer.stencils.known);
        let copied = likeness.and_then(|likeness| known.get(likeness)).map(|stencil| {
            let mut written = 0;
            for gap in &stencil.gaps {
                printer.out.extend_from_slice(&stencil.text[written..gap.start]);
                printer.values(module.operand(op, gap.operand));
                written = gap.end;
            }
            printer.out.extend_from_slice(&stencil.text[written..]);
        });
        printer.stencils.known = known;
        copied.map_or_else(|| self.print_by_steps(printer, op, likeness), Ok)
    }

    #[inline(never)]
    fn print_by_steps(&self, printer: &mut Printer<'_>, op: Op, likeness: Option<Likeness>) -> Printed {
        const LONGEST_STENCIL: usize = 512;
        let (module, format) = (printer.module(), self.def.format().ok_or(Unprintable)?);
        let mut subject = Subject { module, op, info: self, format, signature: Signature::default() };
        self.signature(module, op, &mut subject.signature).map_err(|_| Unprintable)?;
        let fits = self.fits_exactly_with(module, op, &subject.signature);
        let (verdict, start) = (if fits { lossless::judge(&subject) } else { Verdict::Lossy }, printer.out.len());
        if verdict == Verdict::Lossy {
            return Err(Unprintable);
        }
        printer.stencils.gaps.clear();
        Scribe { printer, subject: &subject, wants_space: true, after_punctuation: false }.steps(&format.steps)?;
        let mut stencils = std::mem::take(&mut printer.stencils);
        let text = &printer.out[start..];
        // After a line break comes the op's own indentation.
        if let (Some(likeness), Verdict::Anywhere) = (likeness, verdict)
            && text.len() <= LONGEST_STENCIL
            && !text.contains(&b'\n')
        {
            let stencil = stencils.known.claim(likeness);
            text.clone_into(&mut stencil.text);
            stencil.gaps.clear();
            stencil.gaps.extend(stencils.gaps.iter().map(|gap| Gap {
                start: gap.start - start,
                end: gap.end - start,
                ..*gap
            }));
        }
        printer.stencils = stencils;
        Ok(())
    }
}

fn write_operand(printer: &mut Printer<'_>, op: Op, operand: usize) {
    let start = printer.out.len();
    printer.values(printer.module().operand(op, operand));
    let end = printer.out.len();
    printer.stencils.gaps.push(Gap { start, end, operand });
}

struct Scribe<'s, 'a> {
    printer: &'s mut Printer<'a>,
    subject: &'s Subject<'s>,
    wants_space: bool,
    after_punctuation: bool,
}

impl Scribe<'_, '_> {
    /// Starts something that would run into a word before it.
    #[inline]
    fn begin(&mut self) {
        self.wants_space =
            self.wants_space || self.printer.out.last().is_some_and(|&byte| !b" \n<([{,:=".contains(&byte));
        self.begin_bracketed();
    }

    /// Starts something that opens with a bracket or a quote of its own.
    #[inline]
    fn begin_bracketed(&mut self) {
        if self.wants_space {
            self.printer.put(" ");
        }
        (self.wants_space, self.after_punctuation) = (true, false);
    }

    #[inline]
    fn punctuation(&mut self, mark: &str) {
        let first = mark.as_bytes()[0];
        let clings = matches!(first, b'>' | b')' | b'}' | b']' | b',')
            || !self.after_punctuation && matches!(first, b'<' | b'(' | b'{' | b'[');
        if self.wants_space && !clings {
            self.printer.put(" ");
        }
        self.printer.put(mark);
        (self.wants_space, self.after_punctuation) = (!matches!(first, b'<' | b'(' | b'{' | b'['), true);
    }

    fn steps(&mut self, steps: &[Step]) -> Printed {
        let subject = self.subject;
        for step in steps {
            match *step {
                Step::Punctuation(mark) => self.punctuation(mark),
                Step::Operands(part) => {
                    let positions = subject.operands(part);
                    if !positions.is_empty() {
                        self.begin();
                        self.printer.each(positions, |printer, position| write_operand(printer, subject.op, position));
                    }
                }
                Step::Types(typed) => self.types(typed),
                Step::Optional { ref then, ref otherwise, ref anchor, inverted } => {
                    let taken = if subject.needs(anchor) != inverted { then } else { otherwise };
                    if !taken.is_empty() {
                        self.steps(taken)?;
                    }
                }
                Step::AttrDict { keyword } => self.attr_dict(keyword),
                _ => self.rarer_step(step)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn types(&mut self, typed: Typed) {
        if let types @ [_, ..] = self.subject.types(typed) {
            self.begin();
            self.printer.types(types.iter().copied());
        }
    }

    #[inline]
    fn attr_dict(&mut self, keyword: bool) {
        let Subject { module, op, format, .. } = *self.subject;
        let has_properties = !format.has_prop_dict && self.subject.other_properties().next().is_some();
        if has_properties || module.attributes(op) != Dict::EMPTY {
            self.printer.put(if keyword { " attributes " } else { " " });
            let context = module.context();
            let mut entries: Vec<_> = self.subject.other_properties().filter(|_| has_properties).collect();
            entries.extend(context.dict_entries(module.attributes(op)));
            entries.sort_unstable_by_key(|entry| context.name_text(entry.0));
            self.printer.entries(entries);
            self.wants_space = true;
        }
        self.after_punctuation = false;
    }

    #[inline(never)]
    fn rarer_step(&mut self, step: &Step) -> Printed {
        let Subject { module, op, info, .. } = *self.subject;
        let (subject, def) = (self.subject, &*info.def);
        match *step {
            Step::Keyword(ref keyword) => {
                self.begin();
                self.printer.put(keyword);
            }
            Step::Spacing(spacing) => {
                match spacing {
                    Spacing::None => {}
                    Spacing::Space => self.printer.put(" "),
                    Spacing::Newline => self.printer.newline(0),
                }
                (self.wants_space, self.after_punctuation) = (false, spacing == Spacing::None);
            }
            Step::Attr { position, qualified } => self.attr(position, qualified).ok_or(Unprintable)?,
            Step::Regions(part) if !part.of(&def.regions, module.regions(op)).is_empty() => {
                self.begin();
                let regions = part.of(&def.regions, module.regions(op));
                self.printer
                    .each(regions, |printer, &region| printer.region(region, region_style(module, info, region)));
            }
            Step::Successors(part) if subject.needs(step) => {
                self.begin();
                self.printer.each(part.of(&def.successors, module.successors(op)).iter().copied(), Printer::successor);
            }
            Step::FunctionalType(inputs, results) => {
                self.begin();
                self.printer.signature(subject.types(inputs).iter().copied(), subject.types(results).iter().copied());
            }
            Step::PropDict if subject.other_properties().next().is_some() => {
                self.printer.put(" <");
                self.printer.entries(subject.other_properties());
                self.printer.put(">");
                (self.wants_space, self.after_punctuation) = (true, false);
            }
            Step::IndexList { operands, attr, brackets } => {
                self.begin_bracketed();
                self.printer.put(brackets[0]);
                let mut positions = subject.operands(Part::Group(operands));
                self.printer.each(sizes_in(module.context(), subject.value(attr)), |printer, bits| {
                    match bits.to_u64().unwrap_or(0) as i64 {
                        DYNAMIC => {
                            positions.next().into_iter().for_each(|position| write_operand(printer, op, position))
                        }
                        number => printer.integer(number),
                    }
                });
                self.printer.put(brackets[1]);
            }
            Step::SelectTypes { condition, value } => {
                let is_i1 = |&ty| {
                    matches!(
                        module.context().type_kind(ty),
                        TypeKind::Integer { width: 1, signedness: Signedness::Signless }
                    )
                };
                if !subject.signature.of(condition).iter().all(is_i1) {
                    self.types(Typed::Slot(condition));
                    self.punctuation(",");
                }
                self.types(Typed::Slot(value));
            }
            Step::Clauses(ref clauses) => {
                clauses.iter().filter(|clause| subject.needs_any(clause)).try_for_each(|clause| self.steps(clause))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn attr(&mut self, position: usize, qualified: bool) -> Option<()> {
        let (value, sort) = (self.subject.value(position)?, &self.subject.info.def.attrs[position].sort);
        let spelled = spelling(self.subject.module.context(), sort, value, qualified)?;
        match &spelled {
            Spelling::Text(text) if text.starts_with(['<', '[', '"']) => self.begin_bracketed(),
            _ => self.begin(),
        }
        match spelled {
            Spelling::Full => self.printer.attr(value),
            Spelling::Untyped => self.printer.attr_without_type(value),
            Spelling::SymbolName(name) => self.printer.symbol_name(name),
            Spelling::Text(text) => self.printer.put(&text),
        }
        Some(())
    }
}

/// Leaves out what the reader puts back: a bare implicit terminator, and the label of a block that must be there.
fn region_style(module: &Module, info: &OpInfo, region: Region) -> RegionStyle {
    let is_bare = |op: Op| {
        module.operand_count(op) + module.result_count(op) + module.regions(op).len() + module.successors(op).len() == 0
            && (module.properties(op), module.attributes(op)) == (Dict::EMPTY, Dict::EMPTY)
    };
    let last = module.blocks(region).last().and_then(|&block| module.last_op(block));
    RegionStyle {
        entry_arguments: true,
        terminator: info.def.ends_with.is_none() || !last.is_some_and(is_bare),
        empty_block: !info.def.facts.contains(Facts::SINGLE_BLOCK),
    }
}
