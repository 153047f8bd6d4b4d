//! Reads an op's custom form by the steps of its format.
//!
//! Nothing is allocated for an op of a few values: what is read goes into the parser's own buffers.

use std::ops::Range;

use smallvec::SmallVec;

use super::attributes::{at_attr, read_attr};
use crate::dialect::conform::sizes_in;
use crate::dialect::definition::{Arity, Facts};
use crate::dialect::error::counted;
use crate::dialect::format::{Format, Part, ShortForm, Step, Typed, dynamic_index, first_step};
use crate::dialect::relation::Slot;
use crate::dialect::table::OpInfo;
use crate::dialect::type_rules::Signature;
use crate::lex::Parsed;
use crate::text::{OpState, Parser};
use crate::{Attr, AttrKind, Bits, Block, Dict, ParseError, Region, Type, TypeKind};

struct Reader<'r, 'a> {
    parser: &'r mut Parser<'a>,
    state: &'r mut OpState,
    info: &'r OpInfo,
    signature: Signature,
    /// For each group of operands, its part of the state's unresolved operands.
    operands: SmallVec<[Range<usize>; 8]>,
    /// Lists that were written for all groups at once.
    joint: Joint,
    /// Each with its group, since a format may give the groups in any order.
    regions: SmallVec<[(usize, Region); 2]>,
    successors: SmallVec<[(usize, Block); 2]>,
}

#[derive(Default)]
struct Joint {
    operands: bool,
    regions: bool,
    operand_types: Option<Range<usize>>,
    result_types: Option<Range<usize>>,
}

impl OpInfo {
    /// Reads what follows the op's name. `None`, with nothing read, if it has no format.
    #[inline]
    pub(crate) fn parse_custom(&self, parser: &mut Parser<'_>, state: &mut OpState) -> Option<Parsed> {
        let format = self.format()?;
        let mut reader = Reader {
            parser,
            state,
            info: self,
            signature: Signature::blank(self.def.slot_count()),
            operands: Signature::blank_spans(self.def.operands.len()),
            joint: Joint::default(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        };
        Some(reader.steps(&format.steps).and_then(|()| reader.finish(format)))
    }
}

impl<'a> Reader<'_, 'a> {
    fn steps(&mut self, steps: &[Step]) -> Parsed {
        for step in steps {
            match *step {
                Step::Spacing(_) => {}
                Step::Punctuation(mark) => match *mark.as_bytes() {
                    [byte] if byte != b'-' => self.parser.expect(byte)?,
                    _ => self.parser.expect_mark(mark)?,
                },
                Step::Operands(part) => self.operands(part)?,
                Step::Types(typed) => self.types(typed)?,
                Step::AttrDict { keyword: false } => self.parser.optional_attr_dict(&mut self.state.attributes)?,
                Step::Optional { ref then, ref otherwise, .. } => match first_step(then) {
                    Some(first) if self.is_next(first) => self.steps(then)?,
                    _ if otherwise.is_empty() => {}
                    _ => self.steps(otherwise)?,
                },
                _ => self.rarer_step(step)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn rarer_step(&mut self, step: &Step) -> Parsed {
        match *step {
            Step::Keyword(ref keyword) => self.parser.expect_keyword(keyword)?,
            Step::Attr { position, .. } => {
                let value = read_attr(self.parser, &self.info.def.attrs[position])?;
                self.set(position, value);
            }
            Step::Flag(position) => {
                let unit = self.parser.context_mut().intern_attr(AttrKind::Unit);
                self.set(position, unit);
            }
            Step::Regions(part) => self.regions(part)?,
            Step::Successors(part) => self.successors(part)?,
            Step::FunctionalType(inputs, results) => {
                self.typed(inputs, Parser::parenthesized_types)?;
                self.parser.expect_mark("->")?;
                self.typed(results, Parser::result_types)?;
            }
            Step::AttrDict { .. } => self.parser.optional_attr_dict_with_keyword(&mut self.state.attributes)?,
            Step::PropDict if self.parser.eat(b'<') => {
                self.parser.attr_dict(&mut self.state.properties)?;
                self.parser.expect(b'>')?;
            }
            Step::IndexList { operands, attr, width, brackets } => self.index_list(operands, attr, width, brackets)?,
            Step::Async { token, operands } => {
                let is_async = self.parser.eat_keyword("async");
                self.signature.set(token, self.info.built[token.0].filter(|_| is_async));
                if self.parser.eat(b'[') {
                    self.operands(Part::Group(operands))?;
                    self.parser.expect(b']')?;
                }
            }
            Step::SelectTypes { condition, value } => {
                let first = self.parser.ty()?;
                let types = if self.parser.eat(b',') {
                    (first, self.parser.ty()?)
                } else {
                    (self.parser.context_mut().int_type(1), first)
                };
                self.signature.set(condition, [types.0]);
                self.signature.set(value, [types.1]);
            }
            Step::ShortTypes { form, ref inputs, result } => self.short_types(form, inputs, result)?,
            Step::OperandsWithCommas(group) => {
                let start = self.state.unresolved.len();
                while self.parser.at_operand() {
                    self.state.unresolved.push(self.parser.operand()?);
                    self.parser.expect(b',')?;
                }
                self.operands[group] = start..self.state.unresolved.len();
            }
            Step::Integer(position) => {
                let bits = Bits::from(self.parser.integer::<i64>()?.cast_unsigned());
                let context = self.parser.context_mut();
                let ty = context.int_type(64);
                let value = context.intern_attr(AttrKind::Integer { ty, bits });
                self.set(position, value);
            }
            Step::Ranges(positions) => self.ranges(positions)?,
            Step::Clauses(ref clauses) => self.clauses(clauses)?,
            _ => {}
        }
        Ok(())
    }

    /// Whether what `step` stands for comes next.
    #[inline]
    fn is_next(&self, step: &Step) -> bool {
        let parser = &*self.parser;
        match *step {
            Step::Keyword(ref keyword) => parser.peek() == keyword.as_bytes()[0] && parser.at_keyword(keyword),
            Step::Punctuation(mark) | Step::IndexList { brackets: [mark, _], .. } => parser.at_mark(mark),
            Step::Operands(_) => parser.at_operand(),
            Step::Regions(_) => parser.peek() == b'{',
            Step::Successors(_) => parser.peek() == b'^',
            Step::Types(_) => parser.at_type(),
            Step::Attr { position, .. } => at_attr(parser, &self.info.def.attrs[position].sort),
            _ => false,
        }
    }

    fn set(&mut self, position: usize, value: Attr) {
        self.state.properties.push((self.info.names[position], value));
    }

    /// The value that the inherent attribute at `position` will have.
    fn value(&self, position: usize) -> Option<Attr> {
        let mut given = self.state.properties.iter().chain(&self.state.attributes);
        given.find(|entry| entry.0 == self.info.names[position]).map(|entry| entry.1).or(self.info.defaults[position])
    }

    #[inline]
    fn operands(&mut self, part: Part) -> Parsed {
        let (parser, list) = (&mut *self.parser, &mut self.state.unresolved);
        let Part::Group(group) = part else {
            self.joint.operands = true;
            return parser.operands(list);
        };
        let start = list.len();
        match self.info.def.operands.list[group].arity {
            Arity::Variadic => parser.operands(list)?,
            Arity::Optional if !parser.at_operand() => {}
            _ => list.push(parser.operand()?),
        }
        self.operands[group] = start..list.len();
        Ok(())
    }

    #[inline]
    fn types(&mut self, typed: Typed) -> Parsed {
        let arity = if let Typed::Slot(slot) = typed { self.info.def.arity(slot) } else { Arity::Variadic };
        match typed {
            _ if arity != Arity::One && !self.parser.at_type() && self.parser.peek() != b'<' => Ok(()),
            Typed::Slot(slot) if arity != Arity::Variadic => {
                let ty = if self.parser.peek() == b'<' { self.stripped_type(slot)? } else { self.parser.ty()? };
                self.signature.set(slot, [ty]);
                Ok(())
            }
            _ => self.typed(typed, Parser::types),
        }
    }

    /// MLIR writes only the parameters of a dialect's type where no other type could stand.
    #[cold]
    fn stripped_type(&mut self, slot: Slot) -> Parsed<Type> {
        let start = self.parser.position();
        let Some(name) = self.info.def.group(slot).and_then(|group| group.demand.dialect_type_name()) else {
            return self.parser.ty();
        };
        let text = format!("!{name}{}", self.parser.angle_body()?);
        self.parser.context_mut().parse_type(&text).map_err(|error| self.parser.error_from(start, error.message()))
    }

    fn typed(&mut self, typed: Typed, read: impl FnOnce(&mut Parser<'a>, &mut Vec<Type>) -> Parsed) -> Parsed {
        self.state.types.clear();
        read(self.parser, &mut self.state.types)?;
        let start = self.signature.types.len();
        self.signature.types.extend_from_slice(&self.state.types);
        let span = start..self.signature.types.len();
        match typed {
            Typed::Slot(slot) => self.signature.spans[slot.0] = span,
            Typed::Operands => self.joint.operand_types = Some(span),
            Typed::Results => self.joint.result_types = Some(span),
        }
        Ok(())
    }

    /// Reads one item, or for a list any number, each of which starts with `first`.
    fn items(&mut self, is_list: bool, first: u8, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        if is_list && self.parser.peek() != first {
            return Ok(());
        }
        item(self)?;
        while is_list && self.parser.eat(b',') {
            item(self)?;
        }
        Ok(())
    }

    fn regions(&mut self, part: Part) -> Parsed {
        let (def, start) = (&*self.info.def, self.state.start);
        let (group, is_list) = part.among(&def.regions);
        self.joint.regions = part == Part::All;
        self.items(is_list, b'{', |this| {
            let region = this.parser.region(&[])?;
            this.regions.push((group, region));
            if let Some(terminator) = &def.ends_with
                && let Some(op) = this.parser.ensure_terminator(region, terminator, start)?
            {
                let module = this.parser.module();
                let name = module.op_name(op);
                let (properties, _) = module.context_mut().settle_attrs(name, Dict::EMPTY, Dict::EMPTY);
                module.set_properties(op, properties);
            } else if def.facts.contains(Facts::SINGLE_BLOCK) {
                this.parser.ensure_block(region)?;
            }
            Ok(())
        })
    }

    fn successors(&mut self, part: Part) -> Parsed {
        let (group, is_list) = part.among(&self.info.def.successors);
        self.items(is_list, b'^', |this| this.parser.successor().map(|block| this.successors.push((group, block))))
    }

    fn index_list(&mut self, group: usize, attr: usize, width: u32, brackets: [&str; 2]) -> Parsed {
        let (list, mut values) = (&mut self.state.unresolved, Vec::new());
        let start = list.len();
        self.parser.delimited(&brackets.map(|bracket| bracket.as_bytes()[0]), |parser| {
            let value = if parser.at_operand() {
                list.push(parser.operand()?);
                dynamic_index(width)
            } else if width == 32 {
                parser.integer::<i32>()?.cast_unsigned().into()
            } else {
                parser.integer::<i64>()?.cast_unsigned()
            };
            values.push(Bits::from(value));
            Ok(())
        })?;
        self.operands[group] = start..list.len();
        self.set_array(attr, width, values);
        Ok(())
    }

    fn short_types(&mut self, form: ShortForm, inputs: &[Slot], result: Slot) -> Parsed {
        if form == ShortForm::Pairwise {
            self.typed(Typed::Slot(result), Parser::types)?;
            self.signature.spans[inputs[0].0] = self.signature.spans[result.0].clone();
            return Ok(());
        }
        let is_list = inputs.first().is_some_and(|&slot| self.info.def.arity(slot) == Arity::Variadic);
        let count = if is_list { self.operands[inputs[0].0].len() } else { inputs.len() };
        let (start, first) = (self.parser.position(), self.parser.ty()?);
        let (types, last): (SmallVec<[Type; 4]>, _) = match (form, self.parser.context().type_kind(first)) {
            (ShortForm::Tuple, TypeKind::Tuple(members)) => (members.iter().copied().collect(), first),
            (ShortForm::Tuple, _) => return Err(self.parser.error_from(start, "expected a tuple type")),
            (_, TypeKind::Function { inputs, results }) => match **results {
                [only] if inputs.len() == count => (inputs.iter().copied().collect(), only),
                _ => {
                    let message = format!("expected the types of {} and of one result", counted(count, "operand"));
                    return Err(self.parser.error_from(start, message));
                }
            },
            (ShortForm::Select, _) => {
                self.parser.expect(b',')?;
                let value = self.parser.ty()?;
                (SmallVec::from_slice(&[first, value, value]), value)
            }
            _ => (SmallVec::from_elem(first, count), first),
        };
        match is_list {
            true => self.signature.set(inputs[0], types),
            false => inputs.iter().zip(types).for_each(|(&slot, ty)| self.signature.set(slot, [ty])),
        }
        self.signature.set(result, [last]);
        Ok(())
    }

    fn ranges(&mut self, positions: [usize; 3]) -> Parsed {
        let ranges = self.parser.list(b"[]", |parser| {
            let start = parser.integer::<i64>()?;
            parser.expect(b':')?;
            Ok([start, parser.integer::<i64>()?, if parser.eat(b':') { parser.integer::<i64>()? } else { 1 }])
        })?;
        for (part, position) in positions.into_iter().enumerate() {
            self.set_array(position, 64, ranges.iter().map(|range| Bits::from(range[part].cast_unsigned())).collect());
        }
        Ok(())
    }

    fn set_array(&mut self, position: usize, width: u32, values: Vec<Bits>) {
        let context = self.parser.context_mut();
        let kind = AttrKind::DenseArray { element: context.int_type(width), values: values.into() };
        let value = context.intern_attr(kind);
        self.set(position, value);
    }

    fn clauses(&mut self, clauses: &[Box<[Step]>]) -> Parsed {
        let mut seen = vec![false; clauses.len()];
        while let Some(next) = clauses.iter().position(|clause| self.is_next(&clause[0])) {
            if std::mem::replace(&mut seen[next], true) {
                return Err(self.parser.error("this clause is given twice"));
            }
            self.steps(&clauses[next])?;
        }
        Ok(())
    }

    #[cold]
    fn fault(&self, text: &str) -> ParseError {
        let name = self.parser.context().op_name_text(self.state.name);
        self.parser.error_from(self.state.start, format!("`{name}` {text}"))
    }

    /// Works out the types that are not written, and hands everything to the state.
    #[inline]
    fn finish(&mut self, format: &Format) -> Parsed {
        let (info, def) = (self.info, &*self.info.def);
        if self.joint.operands || self.joint.operand_types.is_some() || self.joint.result_types.is_some() {
            self.split_joint_lists().map_err(|text| self.fault(&text))?;
        }
        for (slot, position) in def.typed_attr_slots() {
            let ty = self.value(position).and_then(|value| self.parser.context().attr_type(value));
            self.signature.set(slot, ty);
        }
        let count = |slot: Slot| self.operands.get(slot.0).map_or(1, Range::len);
        if let Err(rule) =
            self.signature.derive(self.parser.context_mut(), (&info.def, &info.built), &format.plan, count)
        {
            return Err(self.fault(&info.unfit_source(self.parser.context(), rule, &self.signature)));
        }
        for (group, span) in self.operands.iter().enumerate() {
            let (operands, types) = (&self.state.unresolved[span.clone()], self.signature.of(Slot(group)));
            if operands.len() != types.len() {
                let (operands, types) = (counted(operands.len(), "value"), counted(types.len(), "type"));
                return Err(self.fault(&format!("has {operands} for {}, but {types}", def.describe(Slot(group)))));
            }
            for (&operand, &ty) in operands.iter().zip(types) {
                self.state.operands.push(self.parser.resolve(operand, ty)?);
            }
        }
        for slot in def.result_slots() {
            for &ty in self.signature.of(slot) {
                self.state.result_types.push(ty);
            }
        }
        if def.regions.len() + def.successors.len() > 0
            || def.facts.intersects(Facts::OPERAND_SEGMENTS | Facts::RESULT_SEGMENTS)
        {
            self.finish_structure(format)?;
        }
        if format.computes_results {
            self.compute_results()?;
        }
        if self.state.properties.is_empty() && self.state.attributes.is_empty() {
            self.state.settled = Some((info.default_properties, Dict::EMPTY));
        }
        Ok(())
    }

    #[inline(never)]
    fn compute_results(&mut self) -> Parsed {
        let given = self.state.properties.iter().chain(&self.state.attributes).copied();
        let module = self.parser.module();
        let attrs = module.context_mut().dict(given);
        let types = module.interned_computed_types(self.state.name, &self.state.operands, attrs);
        self.state.result_types = types.map_err(|text| self.fault(&text))?;
        Ok(())
    }

    #[inline(never)]
    fn split_joint_lists(&mut self) -> Result<(), String> {
        let def = &*self.info.def;
        let context = self.parser.context();
        let [operand_sizes, result_sizes] =
            [def.operands.sizes, def.results.sizes].map(|position| Some(sizes_in(context, self.value(position?))));
        if self.joint.operands {
            self.operands.clear();
            def.operands
                .split(self.state.unresolved.len(), operand_sizes, "operand", |span| self.operands.push(span))?;
        }
        if let Some(Range { mut start, end }) = self.joint.operand_types.clone() {
            let operands = self.state.unresolved.len();
            if end - start != operands {
                return Err(format!(
                    "has {}, but {} for them",
                    counted(operands, "operand"),
                    counted(end - start, "type")
                ));
            }
            for (span, group) in self.signature.spans.iter_mut().zip(&self.operands) {
                *span = start..start + group.len();
                start = span.end;
            }
        }
        let Some(all) = self.joint.result_types.clone() else { return Ok(()) };
        let mut spans = self.signature.spans[def.operands.len()..].iter_mut();
        def.results.split(all.len(), result_sizes, "result", |part| {
            spans.next().into_iter().for_each(|span| *span = all.start + part.start..all.start + part.end);
        })
    }

    #[inline(never)]
    fn finish_structure(&mut self, format: &Format) -> Parsed {
        let def = &*self.info.def;
        for (position, slots) in [
            (def.operands.sizes, 0..def.operands.len()),
            (def.results.sizes, def.operands.len()..def.operands.len() + def.results.len()),
        ] {
            if let Some(position) = position.filter(|&position| format.shown[position]) {
                let sizes = self.signature.spans[slots].iter().map(|span| Bits::from(span.len() as u64)).collect();
                self.set_array(position, 32, sizes);
            }
        }
        // A region that an optional group left out is empty.
        for group in 0..def.regions.singles {
            if !self.joint.regions && !self.regions.iter().any(|entry| entry.0 == group) {
                self.regions.push((group, self.parser.empty_region()?));
            }
        }
        self.regions.sort_by_key(|entry| entry.0);
        self.successors.sort_by_key(|entry| entry.0);
        self.state.regions.extend(self.regions.iter().map(|entry| entry.1));
        self.state.successors.extend(self.successors.iter().map(|entry| entry.1));
        Ok(())
    }
}
