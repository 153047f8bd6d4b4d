//! The names of values: defining them, using them, and using them before their definition.
//!
//! A name is visible from its definition to the end of its region. `%7` and `%arg7` are found by their number, and
//! other names by their hash.

use hashbrown::HashMap;

use super::Parser;
use crate::text::lexer::continues_keyword;
use crate::text::{ParseError, Parsed};
use crate::{Type, Value};

/// The same for two names only if they are spelled the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct NameId(u32);

/// The kinds of names are interleaved in one table.
#[derive(Clone, Copy)]
enum Family {
    Number,
    ArgNumber,
    Other,
}

impl Family {
    #[inline]
    fn id(self, number: u32) -> NameId {
        NameId(number * 3 + self as u32)
    }
}

/// A use of a name, such as `%x#1`, whose type is not known yet.
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    name: NameId,
    result: u32,
    start: u32,
}

impl Operand {
    /// Fills places that hold no operand yet.
    pub(super) const UNUSED: Self = Self { name: NameId(0), result: 0, start: 0 };

    #[inline]
    pub(super) fn with_result(self, result: u32) -> Self {
        Self { result, ..self }
    }

    /// Where it is written.
    #[inline]
    pub(crate) fn position(self) -> usize {
        self.start as usize
    }
}

/// An argument of a region's entry block that is written outside the region.
#[derive(Clone, Copy)]
pub(crate) struct Argument {
    pub(crate) name: Operand,
    pub(crate) ty: Type,
    pub(super) location: Option<super::locations::Written>,
}

impl Argument {
    pub(crate) fn new(name: Operand, ty: Type) -> Self {
        Self { name, ty, location: None }
    }
}

/// The neighbouring values that one name stands for.
#[derive(Clone, Copy)]
struct Binding {
    first: Value,
    count: u32,
}

#[derive(Default)]
pub(super) struct Names<'a> {
    bindings: Vec<Option<Binding>>,
    spelled: HashMap<&'a str, NameId>,
    /// The visible names, oldest first.
    defined: Vec<NameId>,
    /// The placeholder for each name and result number that is not defined yet, with its first use.
    awaited: HashMap<(NameId, u32), (Value, Operand)>,
}

impl Names<'_> {
    pub(super) fn visible_count(&self) -> usize {
        self.defined.len()
    }

    /// Hides all but the oldest `count` names.
    pub(super) fn truncate(&mut self, count: usize) {
        for name in self.defined.drain(count..) {
            self.bindings[name.0 as usize] = None;
        }
    }

    #[inline]
    fn binding(&self, name: NameId) -> Option<Binding> {
        *self.bindings.get(name.0 as usize)?
    }
}

/// The first eight bytes, the first lowest, and zeros past the end.
#[inline(always)]
fn word_at(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

impl Parser<'_> {
    /// Whether a value's name is next.
    #[inline]
    pub(crate) fn at_operand(&self) -> bool {
        self.peek() == b'%'
    }

    /// A name that is being defined, such as `%x`.
    #[inline]
    pub(crate) fn value_name(&mut self) -> Parsed<Operand> {
        let (name, end) = self.value_name_at(self.position()).ok_or_else(|| self.expected("a value, such as `%0`"))?;
        self.seek(end);
        Ok(name)
    }

    /// The name that starts at `start`, and where it ends.
    #[inline(always)]
    pub(super) fn value_name_at(&mut self, start: usize) -> Option<(Operand, usize)> {
        let (name, end) = self.numbered_name(start).or_else(|| self.spelled_name(start))?;
        Some((Operand { name, result: 0, start: start as u32 }, end))
    }

    #[inline(always)]
    fn numbered_name(&self, start: usize) -> Option<(NameId, usize)> {
        const ONES: u64 = u64::MAX / 255;
        let rest = &self.text().as_bytes()[start..];
        let (family, first) = match rest {
            [b'%', b'a', b'r', b'g', ..] => (Family::ArgNumber, 4),
            [b'%', ..] => (Family::Number, 1),
            _ => return None,
        };
        // All digits are read at once, because how many there are is hard to predict.
        let digits = word_at(&rest[first..]) ^ (ONES * u64::from(b'0'));
        let length = ((digits.wrapping_add(ONES * (0x80 - 10)) | digits) & (ONES << 7)).trailing_zeros() as usize / 8;
        // `%01` is not `%1`.
        if !(1..8).contains(&length) || (digits as u8 == 0) & (length > 1) {
            return None;
        }
        let pairs = (digits << (64 - 8 * length)).wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF_00FF_00FF;
        let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_FFFF_0000_FFFF;
        let (number, end) = ((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, first + length);
        let goes_on = |&byte: &u8| byte == b'-' || continues_keyword(byte);
        // The bound keeps the table in proportion to the text.
        if number as usize > self.text().len() / 16 || (first > 1 && rest.get(end).is_some_and(goes_on)) {
            return None;
        }
        Some((family.id(number), start + end))
    }

    #[inline(never)]
    fn spelled_name(&mut self, start: usize) -> Option<(NameId, usize)> {
        let end = Some(self.sigil_name_end(start)).filter(|&end| self.byte_at(start) == b'%' && end > start + 1)?;
        let (text, fresh) = (&self.text()[start..end], Family::Other.id(self.values.spelled.len() as u32));
        Some((*self.values.spelled.entry(text).or_insert(fresh), end))
    }

    /// Which of the values that `name` stands for is `value`.
    pub(super) fn result_number(&self, name: Operand, value: Value) -> Option<u32> {
        let binding = self.values.binding(name.name)?;
        let number = u32::try_from(value.index().checked_sub(binding.first.index())?).ok()?;
        // Two results of one op under one name do not show which use is which.
        let is_clear = binding.count == 1
            || self.text()[self.sigil_name_end(name.position())..].starts_with(&format!("#{number}"));
        (number < binding.count && is_clear).then_some(number)
    }

    /// A use of a value, such as `%x` or `%x#1`.
    #[inline]
    pub(crate) fn operand(&mut self) -> Parsed<Operand> {
        let mut operand = self.value_name()?;
        if self.peek() == b'#' && self.byte_at(self.position() + 1).is_ascii_digit() {
            self.advance(1);
            operand.result = self.integer()?;
        }
        Ok(operand)
    }

    /// Appends any number of operands with commas between them. A comma that no operand follows is left.
    #[inline]
    pub(crate) fn operands(&mut self, operands: &mut Vec<Operand>) -> Parsed {
        while self.at_operand() {
            operands.push(self.operand()?);
            let comma = self.position();
            if !self.eat(b',') {
                break;
            } else if !self.at_operand() {
                self.seek(comma);
            }
        }
        Ok(())
    }

    /// `%name: type`, with its location if one is written.
    pub(crate) fn argument(&mut self) -> Parsed<Argument> {
        let name = self.value_name()?;
        self.expect(b':')?;
        let mut argument = Argument::new(name, self.ty()?);
        self.argument_location(&mut argument)?;
        Ok(argument)
    }

    /// The `loc(...)` after an argument, if there is one.
    pub(crate) fn argument_location(&mut self, argument: &mut Argument) -> Parsed {
        argument.location = self.trailing_location()?;
        Ok(())
    }

    /// The value that `operand` names, which must be of type `ty`.
    #[inline(always)]
    pub(crate) fn resolve(&mut self, operand: Operand, ty: Type) -> Parsed<Value> {
        let value = match self.values.binding(operand.name) {
            Some(binding) if operand.result < binding.count => binding.first.offset(operand.result),
            _ => self.await_definition(operand, ty)?,
        };
        if self.module().value_type(value) == ty { Ok(value) } else { Err(self.wrong_type(operand, ty, value)) }
    }

    /// Resolves each operand with its type, and appends the values.
    #[inline]
    pub(crate) fn resolve_all(&mut self, operands: &[Operand], types: &[Type], values: &mut Vec<Value>) -> Parsed {
        if operands.len() != types.len() {
            let start = operands.first().map_or(self.span_from(0).end, |operand| operand.position());
            let counts = format!("the numbers of operands and types differ: {} and {}", operands.len(), types.len());
            return Err(self.error_from(start, counts));
        }
        for (&operand, &ty) in operands.iter().zip(types) {
            values.push(self.resolve(operand, ty)?);
        }
        Ok(())
    }

    #[inline(never)]
    fn await_definition(&mut self, operand: Operand, ty: Type) -> Parsed<Value> {
        if let Some(binding) = self.values.binding(operand.name) {
            return Err(self.no_such_result(operand, binding));
        }
        let key = (operand.name, operand.result);
        if let Some(&(placeholder, _)) = self.values.awaited.get(&key) {
            return Ok(placeholder);
        }
        self.check_room(0, 1)?;
        let placeholder = self.module().create_placeholder(ty);
        self.values.awaited.insert(key, (placeholder, operand));
        Ok(placeholder)
    }

    /// Makes `name` stand for `count` neighbouring values.
    #[inline(always)]
    pub(super) fn define(&mut self, name: Operand, first: Value, count: u32) -> Parsed {
        let (names, index) = (&mut self.values, name.name.0 as usize);
        if index >= names.bindings.len() {
            names.bindings.resize(index + 64, None);
        }
        if names.bindings[index].replace(Binding { first, count }).is_some() {
            return Err(self.about(name, "is already defined"));
        }
        names.defined.push(name.name);
        if names.awaited.is_empty() { Ok(()) } else { self.resolve_awaited(name.name, first, count) }
    }

    fn resolve_awaited(&mut self, name: NameId, first: Value, count: u32) -> Parsed {
        for result in 0..count {
            let Some((placeholder, operand)) = self.values.awaited.remove(&(name, result)) else { continue };
            let (value, ty) = (first.offset(result), self.module().value_type(placeholder));
            if self.scopes.last().is_some_and(|scope| operand.position() < scope.start) {
                return Err(
                    self.about(operand, "is defined in a region that this use is not in, so it does not dominate it")
                );
            } else if self.module().value_type(value) != ty {
                return Err(self.wrong_type(operand, ty, value));
            }
            self.module().resolve_placeholder(placeholder, value);
        }
        Ok(())
    }

    pub(super) fn check_all_defined(&self) -> Parsed {
        match self.values.awaited.values().map(|&(_, operand)| operand).min_by_key(|operand| operand.start) {
            Some(operand) if operand.result > 0 => {
                Err(self.about(operand, &format!("is not defined with a result #{}", operand.result)))
            }
            Some(operand) => Err(self.about(operand, "is not defined")),
            None => Ok(()),
        }
    }

    #[cold]
    fn about(&self, operand: Operand, complaint: &str) -> ParseError {
        let span = operand.position()..self.sigil_name_end(operand.position());
        ParseError::new(span.clone(), format!("`{}` {complaint}", &self.text()[span]))
    }

    #[cold]
    fn no_such_result(&self, operand: Operand, binding: Binding) -> ParseError {
        self.about(operand, &format!("has no result #{}; its last is #{}", operand.result, binding.count - 1))
    }

    #[cold]
    fn wrong_type(&mut self, operand: Operand, used_as: Type, value: Value) -> ParseError {
        let actual = self.module().value_type(value);
        let [actual, used_as] = [actual, used_as].map(|ty| self.context().type_text(ty));
        self.about(operand, &format!("has type `{actual}`, but is used here as `{used_as}`"))
    }
}
