//! Writes an op's custom form by the steps of its format, with blanks where MLIR puts them.

use super::attributes::{Spelling, spelling};
use super::lossless::{self, OpView, Verdict};
use crate::dialect::conform::sizes_in;
use crate::dialect::definition::Facts;
use crate::dialect::format::{Part, ShortForm, Spacing, Step, Typed, dynamic_index};
use crate::dialect::relation::Slot;
use crate::dialect::table::OpInfo;
use crate::dialect::type_rules::Signature;
use crate::memo::{Memo, OpKey};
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
struct PrintedForm {
    text: Vec<u8>,
    gaps: Vec<Gap>,
}

/// The forms of ops that were printed before. An op that is like one of them is printed by copying.
#[derive(Default)]
pub(crate) struct PrintedForms {
    known: Memo<PrintedForm>,
    /// The gaps of the op that is being written.
    gaps: Vec<Gap>,
}

impl OpInfo {
    pub(crate) fn has_format(&self) -> bool {
        self.format().is_some()
    }

    /// Writes what follows the op's name, unless that would not read back as the same op.
    #[inline]
    pub(crate) fn print_custom(&self, printer: &mut Printer<'_>, op: Op) -> Printed {
        let module = printer.module();
        let key = OpKey::of(module, op).filter(|_| module.attributes(op) == Dict::EMPTY);
        let known = std::mem::take(&mut printer.forms.known);
        let copied = key.and_then(|key| known.get(key)).map(|form| {
            let mut written = 0;
            for gap in &form.gaps {
                printer.out.extend_from_slice(&form.text[written..gap.start]);
                printer.values(module.operand(op, gap.operand));
                written = gap.end;
            }
            printer.out.extend_from_slice(&form.text[written..]);
        });
        printer.forms.known = known;
        copied.map_or_else(|| self.print_by_steps(printer, op, key), Ok)
    }

    #[inline(never)]
    fn print_by_steps(&self, printer: &mut Printer<'_>, op: Op, key: Option<OpKey>) -> Printed {
        const LONGEST_FORM: usize = 512;
        let (module, format) = (printer.module(), self.format().ok_or(Unprintable)?);
        let mut view = OpView { module, op, info: self, format, signature: Signature::default() };
        self.signature(module, op, &mut view.signature).map_err(|_| Unprintable)?;
        let fits = self.fits_exactly_with(module, op, &view.signature);
        let (verdict, start) = (if fits { lossless::judge(&view) } else { Verdict::Lossy }, printer.out.len());
        if verdict == Verdict::Lossy {
            return Err(Unprintable);
        }
        printer.forms.gaps.clear();
        FormatWriter { printer, view: &view, wants_space: true, after_punctuation: false }.steps(&format.steps)?;
        let mut forms = std::mem::take(&mut printer.forms);
        let text = &printer.out[start..];
        // After a line break comes the op's own indentation.
        if let (Some(key), Verdict::Anywhere) = (key, verdict)
            && text.len() <= LONGEST_FORM
            && !text.contains(&b'\n')
        {
            let form = forms.known.claim(key);
            text.clone_into(&mut form.text);
            form.gaps.clear();
            form.gaps.extend(forms.gaps.iter().map(|gap| Gap {
                start: gap.start - start,
                end: gap.end - start,
                ..*gap
            }));
        }
        printer.forms = forms;
        Ok(())
    }
}

fn write_operand(printer: &mut Printer<'_>, op: Op, operand: usize) {
    let start = printer.out.len();
    printer.values(printer.module().operand(op, operand));
    let end = printer.out.len();
    printer.forms.gaps.push(Gap { start, end, operand });
}

/// Writes the steps of a format, and keeps track of where blanks go.
struct FormatWriter<'s, 'a> {
    printer: &'s mut Printer<'a>,
    view: &'s OpView<'s>,
    wants_space: bool,
    after_punctuation: bool,
}

impl FormatWriter<'_, '_> {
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
        let view = self.view;
        for step in steps {
            match *step {
                Step::Punctuation(mark) => self.punctuation(mark),
                Step::Operands(part) => {
                    let positions = view.operands(part);
                    if !positions.is_empty() {
                        self.begin();
                        self.printer.each(positions, |printer, position| write_operand(printer, view.op, position));
                    }
                }
                Step::Types(typed) => self.types(typed),
                Step::Optional { ref then, ref otherwise, ref anchor, inverted } => {
                    let taken = if view.needs(anchor) != inverted { then } else { otherwise };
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
        if let types @ [_, ..] = self.view.types(typed) {
            self.begin();
            self.printer.types(types.iter().copied());
        }
    }

    #[inline]
    fn attr_dict(&mut self, keyword: bool) {
        let OpView { module, op, format, .. } = *self.view;
        let has_properties = !format.has_prop_dict && self.view.other_properties().next().is_some();
        if has_properties || module.attributes(op) != Dict::EMPTY {
            self.printer.put(if keyword { " attributes " } else { " " });
            let context = module.context();
            let mut entries: Vec<_> = self.view.other_properties().filter(|_| has_properties).collect();
            entries.extend(context.dict_entries(module.attributes(op)));
            entries.sort_unstable_by_key(|entry| context.name_text(entry.0));
            self.printer.entries(entries);
            self.wants_space = true;
        }
        self.after_punctuation = false;
    }

    #[inline(never)]
    fn rarer_step(&mut self, step: &Step) -> Printed {
        let OpView { module, op, info, .. } = *self.view;
        let (view, def) = (self.view, &*info.def);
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
            Step::Successors(part) if view.needs(step) => {
                self.begin();
                self.printer.each(part.of(&def.successors, module.successors(op)).iter().copied(), Printer::successor);
            }
            Step::FunctionalType(inputs, results) => {
                self.begin();
                self.printer.signature(view.types(inputs).iter().copied(), view.types(results).iter().copied());
            }
            Step::PropDict if view.other_properties().next().is_some() => {
                self.printer.put(" <");
                self.printer.entries(view.other_properties());
                self.printer.put(">");
                (self.wants_space, self.after_punctuation) = (true, false);
            }
            Step::IndexList { operands, attr, width, brackets } => {
                self.begin_bracketed();
                self.printer.put(brackets[0]);
                let mut positions = view.operands(Part::Group(operands));
                self.printer.each(sizes_in(module.context(), view.value(attr)), |printer, bits| {
                    match bits.to_u64().unwrap_or(0) {
                        bits if bits == dynamic_index(width) => {
                            positions.next().into_iter().for_each(|position| write_operand(printer, op, position))
                        }
                        bits => printer.integer((bits << (64 - width)).cast_signed() >> (64 - width)),
                    }
                });
                self.printer.put(brackets[1]);
            }
            Step::Async { token, operands } => {
                if !view.signature.of(token).is_empty() {
                    self.begin();
                    self.printer.put("async");
                }
                let positions = view.operands(Part::Group(operands));
                if !positions.is_empty() {
                    self.begin_bracketed();
                    self.printer.put("[");
                    self.printer.each(positions, |printer, position| write_operand(printer, op, position));
                    self.printer.put("]");
                }
            }
            Step::SelectTypes { condition, value } => {
                let is_i1 = |&ty| {
                    matches!(
                        module.context().type_kind(ty),
                        TypeKind::Integer { width: 1, signedness: Signedness::Signless }
                    )
                };
                if !view.signature.of(condition).iter().all(is_i1) {
                    self.types(Typed::Slot(condition));
                    self.punctuation(",");
                }
                self.types(Typed::Slot(value));
            }
            Step::ShortTypes { form, ref inputs, result } => self.short_types(form, inputs, result),
            Step::OperandsWithCommas(group) => {
                self.steps(&[Step::Operands(Part::Group(group)), Step::Punctuation(",")])?;
            }
            Step::Integer(position) => {
                self.begin();
                self.printer.attr_without_type(view.value(position).ok_or(Unprintable)?);
            }
            Step::Ranges(positions) => {
                self.begin_bracketed();
                self.printer.put("[");
                let lists = positions.map(|position| sizes_in(module.context(), view.value(position)));
                self.printer.each(0..lists[0].len(), |printer, at| {
                    let [start, end, step] = lists.map(|list| list[at].to_u64().unwrap_or(0).cast_signed());
                    printer.integer(start);
                    for number in [end].into_iter().chain((step != 1).then_some(step)) {
                        printer.put(":");
                        printer.integer(number);
                    }
                });
                self.printer.put("]");
            }
            Step::Clauses(ref clauses) => {
                clauses.iter().filter(|clause| view.needs_any(clause)).try_for_each(|clause| self.steps(clause))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn short_types(&mut self, form: ShortForm, inputs: &[Slot], result: Slot) {
        let OpView { module, signature, .. } = self.view;
        let (types, results) =
            (Vec::from_iter(inputs.iter().flat_map(|&slot| signature.of(slot))), signature.of(result));
        let (own, shared) = types.split_at(usize::from(form == ShortForm::Select));
        // A function type would be read as the long form.
        let is_function = |&ty| matches!(module.context().type_kind(ty), TypeKind::Function { .. });
        let agree = shared.iter().all(|&&ty| results == [ty]) && !own.iter().copied().chain(results).any(is_function);
        self.begin();
        if agree || matches!(form, ShortForm::Tuple | ShortForm::Pairwise) {
            self.printer.types(own.iter().copied().chain(results).copied());
        } else {
            self.printer.signature(types.iter().map(|&&ty| ty), results.iter().copied());
        }
    }

    fn attr(&mut self, position: usize, qualified: bool) -> Option<()> {
        let (value, sort) = (self.view.value(position)?, &self.view.info.def.attrs[position].sort);
        let spelled = spelling(self.view.module.context(), sort, value, qualified)?;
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
