//! Turns the text of a format into steps.
//!
//! A format that compiles gives every operand, region and successor exactly once, and every type or a way to it.

use std::ops::Range;

use super::steps::{Format, Part, ShortForm, Spacing, Step, Typed, first_step};
use crate::TypeKind;
use crate::dialect::constraint::Constraint;
use crate::dialect::definition::{Arity, Facts, OpDef};
use crate::dialect::error::DialectError;
use crate::dialect::line::Line;
use crate::dialect::relation::Slot;
use crate::dialect::sort::Sort;
use crate::dialect::type_rules;
use crate::lex::is_keyword;

const MAX_DEPTH: usize = 16;
const MAX_STEPS: usize = 1024;
const PUNCTUATION: [&str; 18] =
    ["->", ":", ",", "=", "<", ">", "(", ")", "{", "}", "[", "]", "?", "+", "-", "*", "|", "..."];

type Outcome<T> = Result<T, DialectError>;

/// Which things of one kind the format has given so far.
struct Given(Vec<bool>);

impl Given {
    fn new(count: usize) -> Self {
        Self(vec![false; count])
    }

    fn give(&mut self, positions: Range<usize>, line: &Line<'_>) -> Outcome<()> {
        let mut repeated = false;
        for given in &mut self.0[positions] {
            repeated |= std::mem::replace(given, true);
        }
        if repeated { Err(line.error_at_last("the format has given this already")) } else { Ok(()) }
    }

    fn give_part(&mut self, part: Part, line: &Line<'_>) -> Outcome<Part> {
        let positions = if let Part::Group(group) = part { group..group + 1 } else { 0..self.0.len() };
        self.give(positions, line).map(|()| part)
    }

    fn missing(&self) -> Option<usize> {
        self.0.iter().position(|given| !given)
    }
}

struct Compiler<'a, 'd> {
    def: &'d OpDef,
    line: Line<'a>,
    later_lines: std::vec::IntoIter<Line<'a>>,
    operands: Given,
    regions: Given,
    successors: Given,
    attrs: Given,
    types: Given,
    /// `attr-dict` and `prop-dict`.
    dictionaries: Given,
    all_operands: bool,
    all_results: bool,
    step_count: usize,
}

/// A run of steps, and which of them has a `^`.
type Sequence = (Vec<Step>, Option<usize>);

/// Compiles what is left of `lines`, if there are any.
pub(crate) fn compile(def: &OpDef, lines: Vec<Line<'_>>) -> Outcome<Option<Format>> {
    let mut later_lines = lines.into_iter();
    let Some(first) = later_lines.next() else { return Ok(None) };
    let whole = first.last_span();
    let mut compiler = Compiler {
        def,
        line: first,
        later_lines,
        operands: Given::new(def.operands.len()),
        regions: Given::new(def.regions.len()),
        successors: Given::new(def.successors.len()),
        attrs: Given::new(def.attrs.len()),
        types: Given::new(def.slot_count()),
        dictionaries: Given::new(2),
        all_operands: false,
        all_results: false,
        step_count: 0,
    };
    let steps = compiler.unanchored(0)?;
    compiler.next().finish()?;
    compiler.finish(steps).map(Some).map_err(|message| DialectError::new(whole, message))
}

impl<'a> Compiler<'a, '_> {
    /// The line that holds the next item.
    fn next(&mut self) -> &mut Line<'a> {
        while self.line.at_end()
            && let Some(line) = self.later_lines.next()
        {
            self.line = line;
        }
        &mut self.line
    }

    fn finish(mut self, steps: Vec<Step>) -> Result<Format, String> {
        let def = self.def;
        let missing = (self.operands.missing().map(|group| &def.operands.list[group].name))
            .or(self.regions.missing().map(|group| &def.regions.list[group].name))
            .or(self.successors.missing().map(|group| &def.successors.list[group].name));
        if let Some(name) = missing {
            return Err(format!("the format leaves out `${name}`"));
        }
        if !self.dictionaries.0[0] {
            return Err("the format needs `attr-dict`".into());
        }
        let computes_results =
            def.facts.contains(Facts::COMPUTES_TYPES) && def.result_slots().all(|slot| !self.types.0[slot.0]);
        self.types.0[def.operands.len() + if computes_results { 0 } else { def.results.len() }..].fill(true);
        let plan = type_rules::plan(def, self.types.0)
            .map_err(|slot| format!("neither the format nor a `type` line gives the type of {}", def.describe(slot)))?;
        // Where the groups are written apart, their sizes are plain to see.
        for (sizes, together) in [(def.operands.sizes, self.all_operands), (def.results.sizes, self.all_results)] {
            if let Some(sizes) = sizes {
                self.attrs.0[sizes] = !together;
            }
        }
        Ok(Format {
            steps: steps.into(),
            plan: plan.into(),
            shown: self.attrs.0.into(),
            has_prop_dict: self.dictionaries.0[1],
            computes_results,
        })
    }

    fn sequence(&mut self, depth: usize) -> Outcome<Sequence> {
        let (mut steps, mut anchor) = (Vec::new(), None);
        while !self.next().at_end() && !self.line.rest().starts_with([')', '|']) {
            self.step_count += 1;
            if depth > MAX_DEPTH || self.step_count > MAX_STEPS {
                return Err(self
                    .line
                    .error(format!("a format has at most {MAX_STEPS} items, nested at most {MAX_DEPTH} deep")));
            }
            let step = self.step(depth)?;
            if self.next().eat("^") && (!self.can_be_absent(&step) || anchor.replace(steps.len()).is_some()) {
                return Err(self
                    .line
                    .error_at_last("`^` marks one item of an optional group, which must be able to be absent"));
            }
            steps.push(step);
        }
        Ok((steps, anchor))
    }

    fn unanchored(&mut self, depth: usize) -> Outcome<Vec<Step>> {
        match self.sequence(depth)? {
            (steps, None) => Ok(steps),
            _ => Err(self.line.error("there is a `^` before this, outside an optional group")),
        }
    }

    fn can_be_absent(&self, step: &Step) -> bool {
        match *step {
            Step::Operands(Part::Group(group)) => self.def.operands.list[group].arity != Arity::One,
            Step::Types(Typed::Slot(slot)) => self.def.arity(slot) != Arity::One,
            Step::Attr { position, .. } => !self.def.attrs[position].is_required(),
            Step::Operands(_) | Step::Types(_) | Step::Regions(_) | Step::Successors(_) | Step::IndexList { .. } => {
                true
            }
            _ => false,
        }
    }

    fn step(&mut self, depth: usize) -> Outcome<Step> {
        if let Some(text) = self.next().quoted('`')? {
            return self.literal(text);
        }
        if self.line.eat("(") {
            return self.optional(depth + 1);
        }
        let word = self.line.word("a literal, a `$name` or a directive")?;
        if let Some(name) = word.strip_prefix('$') {
            return self.variable(name);
        }
        Ok(match word {
            "attr-dict" | "attr-dict-with-keyword" | "prop-dict" if depth > 0 => {
                return Err(self.line.error_at_last("a dictionary cannot be inside a group"));
            }
            "attr-dict" | "attr-dict-with-keyword" => {
                self.dictionaries.give(0..1, &self.line).map(|()| Step::AttrDict { keyword: word != "attr-dict" })?
            }
            "prop-dict" => self.dictionaries.give(1..2, &self.line).map(|()| Step::PropDict)?,
            "operands" => {
                self.all_operands = true;
                Step::Operands(self.operands.give_part(Part::All, &self.line)?)
            }
            "regions" => Step::Regions(self.regions.give_part(Part::All, &self.line)?),
            "successors" => Step::Successors(self.successors.give_part(Part::All, &self.line)?),
            "type" => Step::Types(self.parenthesised(Self::typed)?),
            "functional-type" => self.parenthesised(|this| {
                let inputs = this.typed()?;
                this.next().expect(",")?;
                Ok(Step::FunctionalType(inputs, this.typed()?))
            })?,
            "qualified" if depth <= MAX_DEPTH => match self.parenthesised(|this| this.step(depth + 1))? {
                Step::Attr { position, .. } => Step::Attr { position, qualified: true },
                step @ Step::Types(_) => step,
                _ => return Err(self.line.error_at_last("only an attribute or a type can be `qualified`")),
            },
            "oilist" => self.parenthesised(|this| this.clauses(depth + 1))?,
            "custom" => self.custom()?,
            _ => return Err(self.line.error_at_last(format!("`{word}` is not a directive"))),
        })
    }

    fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.next().expect("(")?;
        let found = inside(self)?;
        self.next().expect(")").map(|()| found)
    }

    fn literal(&self, text: &str) -> Outcome<Step> {
        Ok(match text {
            "" => Step::Spacing(Spacing::None),
            " " => Step::Spacing(Spacing::Space),
            "\\n" => Step::Spacing(Spacing::Newline),
            _ if is_keyword(text) => Step::Keyword(text.into()),
            _ => match PUNCTUATION.iter().find(|mark| **mark == text) {
                Some(mark) => Step::Punctuation(mark),
                None => return Err(self.line.error_at_last("a literal is a keyword, a punctuation mark or spacing")),
            },
        })
    }

    fn variable(&mut self, name: &str) -> Outcome<Step> {
        let (def, line) = (self.def, &self.line);
        if let Some(group) = def.operands.position(name) {
            self.operands.give_part(Part::Group(group), line).map(Step::Operands)
        } else if let Some(group) = def.regions.position(name) {
            self.regions.give_part(Part::Group(group), line).map(Step::Regions)
        } else if let Some(group) = def.successors.position(name) {
            self.successors.give_part(Part::Group(group), line).map(Step::Successors)
        } else if let Some(position) =
            def.attr_position(name).filter(|&at| !matches!(def.attrs[at].sort, Sort::Segments(_)))
        {
            self.attrs.give(position..position + 1, line).map(|()| Step::Attr { position, qualified: false })
        } else {
            Err(line.error_at_last(format!("the op has no operand, attribute, region or successor `{name}`")))
        }
    }

    fn typed(&mut self) -> Outcome<Typed> {
        const EXPECTED: &str = "`operands`, `results`, or the `$name` of an operand or a result";
        let (operands, results) = (self.def.operands.len(), self.def.results.len());
        let (typed, slots) = match self.next().word(EXPECTED)? {
            "operands" => (Typed::Operands, 0..operands),
            "results" => (Typed::Results, operands..operands + results),
            word => match word.strip_prefix('$').and_then(|name| self.def.value_slot(name)) {
                Some(slot) => (Typed::Slot(slot), slot.0..slot.0 + 1),
                None => return Err(self.line.error_at_last(format!("expected {EXPECTED}"))),
            },
        };
        self.all_results |= typed == Typed::Results;
        self.types.give(slots, &self.line).map(|()| typed)
    }

    /// What follows the `(` of an optional group.
    fn optional(&mut self, depth: usize) -> Outcome<Step> {
        let mut then = self.sequence(depth)?;
        self.next().expect(")")?;
        let mut otherwise =
            if self.next().eat(":") { self.parenthesised(|this| this.sequence(depth))? } else { Sequence::default() };
        self.next().expect("?")?;
        if !first_step(&then.0).is_some_and(|step| step.is_decoration() || self.can_be_absent(step)) {
            return Err(self
                .line
                .error_at_last("an optional group starts with a literal or with something that can be absent"));
        }
        let (inverted, position) = match (then.1, otherwise.1) {
            (Some(position), None) => (false, position),
            (None, Some(position)) => (true, position),
            _ => return Err(self.line.error_at_last("an optional group needs one item that is marked with `^`")),
        };
        let steps = if inverted { &mut otherwise.0 } else { &mut then.0 };
        if inverted || first_step(&steps[..position]).is_some() {
            self.hide_if_unit(&mut steps[position]);
        }
        let anchor = Box::new(steps[position].clone());
        // Where an attribute decides whether its group is there, MLIR reads only its full form.
        if let Some(Step::Attr { qualified, .. }) = then.0.iter_mut().find(|step| !matches!(step, Step::Spacing(_))) {
            *qualified = true;
        }
        Ok(Step::Optional { then: then.0.into(), otherwise: otherwise.0.into(), anchor, inverted })
    }

    fn hide_if_unit(&self, step: &mut Step) {
        if let Step::Attr { position, .. } = *step
            && matches!(self.def.attrs[position].sort, Sort::Unit)
        {
            *step = Step::Flag(position);
        }
    }

    fn clauses(&mut self, depth: usize) -> Outcome<Step> {
        let mut clauses = Vec::new();
        loop {
            let mut steps = self.unanchored(depth)?;
            match &mut *steps {
                [Step::Keyword(_) | Step::Punctuation(_), only] => self.hide_if_unit(only),
                [Step::Keyword(_) | Step::Punctuation(_), ..] => {}
                _ => return Err(self.line.error("the clause before this must start with a literal")),
            }
            clauses.push(steps.into());
            if !self.next().eat("|") {
                return Ok(Step::Clauses(clauses.into()));
            }
        }
    }

    fn custom(&mut self) -> Outcome<Step> {
        self.next().expect("<")?;
        let arguments: fn(&mut Self) -> Outcome<Step> = match self.next().word("a directive's name")? {
            "SameOperandsAndResultType" | "VariadicSameOperandsAndResultType" => |it| it.short_types(ShortForm::Same),
            "SelectOpType" => |it| it.short_types(ShortForm::Select),
            "TupleOpType" => |it| it.short_types(ShortForm::Tuple),
            "PairwiseOpType" => |it| it.short_types(ShortForm::Pairwise),
            "VariadicOperandWithAttribute" => Self::operands_with_commas,
            "Integer" => Self::integer,
            "SliceRanges" => Self::ranges,
            "DynamicIndexList" => Self::index_list,
            "AsyncDependencies" => Self::async_dependencies,
            "SelectTypes" => Self::select_types,
            name => return Err(self.line.error_at_last(format!("`custom<{name}>` is written in C++"))),
        };
        self.next().expect(">")?;
        self.parenthesised(arguments)
    }

    fn argument(&mut self) -> Outcome<Step> {
        let word = self.next().word("a `$name`")?;
        self.variable(word.trim_start_matches('$'))
    }

    fn async_dependencies(&mut self) -> Outcome<Step> {
        self.next().expect("type")?;
        let (def, token) = (self.def, self.parenthesised(Self::typed)?);
        self.next().expect(",")?;
        let is_token = |slot: Slot| {
            let is_fit =
                def.group(slot).is_some_and(|group| group.arity == Arity::Optional && group.demand.is_buildable());
            is_fit && slot.0 >= def.operands.len()
        };
        match (token, self.argument()?) {
            (Typed::Slot(token), Step::Operands(Part::Group(operands))) if is_token(token) => {
                Ok(Step::Async { token, operands })
            }
            _ => Err(self.line.error_at_last("`AsyncDependencies` takes an optional result of one type, and operands")),
        }
    }

    fn index_list(&mut self) -> Outcome<Step> {
        let first = self.argument()?;
        self.next().expect(",")?;
        let (operands, attr, width) = match (first, self.argument()?) {
            (Step::Operands(Part::Group(group)), Step::Attr { position, .. })
                if let Sort::DenseArray(Constraint::Exactly(TypeKind::Integer {
                    width: width @ (32 | 64), ..
                })) = self.def.attrs[position].sort =>
            {
                (group, position, width)
            }
            _ => return Err(self.line.error_at_last("`DynamicIndexList` takes operands and a `dense-array(i64)`")),
        };
        let mut brackets = ["[", "]"];
        if self.next().eat(",") {
            self.next().expect("`(`")?;
            brackets = ["(", ")"];
        }
        Ok(Step::IndexList { operands, attr, width, brackets })
    }

    fn short_types(&mut self, form: ShortForm) -> Outcome<Step> {
        if self.next().eat_word("ref") {
            self.parenthesised(|this| this.next().word("a `$name`"))?;
            self.next().expect(",")?;
        }
        let mut slots = Vec::new();
        while slots.is_empty() || self.next().eat(",") {
            self.next().expect("type")?;
            match self.parenthesised(Self::typed)? {
                Typed::Slot(slot) => slots.push(slot),
                _ => return Err(self.line.error_at_last("this directive takes each group by its name")),
            }
        }
        let (def, result) = (self.def, slots.remove(slots.len() - 1));
        let arities = Vec::from_iter(slots.iter().chain([&result]).map(|&slot| def.arity(slot)));
        let fits = match (form, &*arities) {
            // One type says nothing of how many operands there are, so those must have been read.
            (ShortForm::Same, [Arity::Variadic, Arity::One]) => {
                self.operands.0.get(slots[0].0) == Some(&true) && !self.all_operands
            }
            (ShortForm::Same, all) | (ShortForm::Select, all @ [_, _, _, _]) => all.iter().all(|&it| it == Arity::One),
            (ShortForm::Tuple, all) => all == [Arity::Variadic, Arity::One],
            (ShortForm::Pairwise, all) => all == [Arity::Variadic; 2],
            (ShortForm::Select, _) => false,
        };
        match fits && slots.iter().all(|slot| slot.0 < def.operands.len()) && result.0 >= def.operands.len() {
            true => Ok(Step::ShortTypes { form, inputs: slots.into(), result }),
            false => {
                Err(self.line.error_at_last("these are not the operands and the result that this directive takes"))
            }
        }
    }

    fn operands_with_commas(&mut self) -> Outcome<Step> {
        match self.argument()? {
            Step::Operands(part @ Part::Group(group)) if part.among(&self.def.operands).1 => {
                Ok(Step::OperandsWithCommas(group))
            }
            _ => Err(self.line.error_at_last("`VariadicOperandWithAttribute` takes variadic operands")),
        }
    }

    fn integer(&mut self) -> Outcome<Step> {
        match self.argument()? {
            Step::Attr { position, .. } => Ok(Step::Integer(position)),
            _ => Err(self.line.error_at_last("`Integer` takes an attribute")),
        }
    }

    fn ranges(&mut self) -> Outcome<Step> {
        let mut positions = [0; 3];
        for (number, found) in positions.iter_mut().enumerate() {
            if number > 0 {
                self.next().expect(",")?;
            }
            *found = match self.argument()? {
                Step::Attr { position, .. }
                    if let Sort::DenseArray(Constraint::Exactly(TypeKind::Integer { width: 64, .. })) =
                        self.def.attrs[position].sort =>
                {
                    position
                }
                _ => return Err(self.line.error_at_last("`SliceRanges` takes three of `dense-array(i64)`")),
            };
        }
        Ok(Step::Ranges(positions))
    }

    fn select_types(&mut self) -> Outcome<Step> {
        let single = |this: &mut Self| -> Outcome<Slot> {
            this.next().expect("type")?;
            match this.parenthesised(Self::typed)? {
                Typed::Slot(slot) if this.def.arity(slot) == Arity::One => Ok(slot),
                _ => Err(this.line.error_at_last("`SelectTypes` takes the types of two single values")),
            }
        };
        let condition = single(self)?;
        self.next().expect(",")?;
        Ok(Step::SelectTypes { condition, value: single(self)? })
    }
}
