//! The names of values: defining them, using them, and using them before their definition.
//!
//! A name is visible from its definition to the end of its region. `%7` and `%arg7` are found by their number, and
//! other names by their hash.

use hashbrown::HashMap;

use super::Parser;
use crate::lex::lexer::extends_name;
use crate::lex::{Lexer, ParseError, Parsed};
use crate::{Type, Value};

/// The same for two names only if they are spelled the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct NameId(u32);

impl NameId {
    /// Fills a place that holds no name.
    pub(super) const UNUSED: Self = Self(0);
}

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

impl<'a> Names<'a> {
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

    /// The name that starts `window`, which is the text `ahead` bytes after the lexer's position, and its length.
    #[inline(always)]
    pub(super) fn name_in(&mut self, window: &[u8; 16], lexer: &Lexer<'a>, ahead: usize) -> Option<(NameId, usize)> {
        numbered_name(window, lexer).or_else(|| self.rarer_name(lexer, lexer.position() + ahead))
    }

    /// The name whose `%` is at `start`, and its length.
    #[inline(never)]
    fn rarer_name(&mut self, lexer: &Lexer<'a>, start: usize) -> Option<(NameId, usize)> {
        let name = Some(&lexer.text()[start..lexer.sigil_name_end(start)]).filter(|name| name.len() > 1)?;
        if name.strip_prefix("%arg").unwrap_or(&name[1..]).starts_with(|first: char| first.is_ascii_digit()) {
            let window = std::array::from_fn(|position| name.as_bytes().get(position).copied().unwrap_or(0));
            if let Some(found) = numbered_name(&window, lexer) {
                return Some(found);
            }
        }
        let fresh = Family::Other.id(self.spelled.len() as u32);
        Some((*self.spelled.entry(name).or_insert(fresh), name.len()))
    }

    /// Like [`Self::name_in`], for the visible value that `%x` or `%x#1` stands for.
    #[inline(always)]
    pub(super) fn value_in(&mut self, window: &[u8; 16], lexer: &Lexer<'a>, ahead: usize) -> Option<(Value, usize)> {
        match numbered_name(window, lexer) {
            Some((name, length)) => Some((self.binding(name)?.first, length)),
            None => self.rarer_value(lexer, lexer.position() + ahead),
        }
    }

    #[inline(never)]
    fn rarer_value(&mut self, lexer: &Lexer<'a>, start: usize) -> Option<(Value, usize)> {
        let (name, length) = self.rarer_name(lexer, start)?;
        let (binding, number) = (self.binding(name)?, start + length + 1);
        if lexer.byte_at(start + length) != b'#' {
            return Some((binding.first, length));
        }
        let mut ahead = lexer.clone();
        ahead.jump(number, number);
        let result = ahead.peek().is_ascii_digit().then(|| ahead.integer().ok())??;
        // A second `#` is a fault, though the same text may follow a name that has none.
        let is_valid = result < binding.count && ahead.peek() != b'#';
        is_valid.then(|| (binding.first.offset(result), ahead.span_from(start).len()))
    }

    /// Whether a name for `count` values is neither defined nor awaited.
    #[inline(always)]
    pub(super) fn is_new(&self, name: NameId, count: u32) -> bool {
        self.binding(name).is_none() && (self.awaited.is_empty() || !self.is_awaited(name, count))
    }

    #[inline(never)]
    fn is_awaited(&self, name: NameId, count: u32) -> bool {
        (0..count).any(|result| self.awaited.contains_key(&(name, result)))
    }

    /// Makes a name that is not defined stand for `count` neighbouring values.
    #[inline(always)]
    pub(super) fn bind(&mut self, name: NameId, first: Value, count: u32) {
        let index = name.0 as usize;
        if index >= self.bindings.len() {
            self.bindings.resize(index + 64, None);
        }
        self.bindings[index] = Some(Binding { first, count });
        self.defined.push(name);
    }
}

/// The name such as `%7` or `%arg7` that starts `window`, and its length, unless a letter or `#` follows its digits.
#[inline(always)]
fn numbered_name(window: &[u8; 16], lexer: &Lexer<'_>) -> Option<(NameId, usize)> {
    if window.starts_with(b"%arg") {
        argument_name(window, lexer)
    } else {
        name_by_number(window, Family::Number, 1, lexer)
    }
}

/// It stands apart so that the two families get a branch, which costs less than choosing without one.
#[inline(never)]
fn argument_name(window: &[u8; 16], lexer: &Lexer<'_>) -> Option<(NameId, usize)> {
    name_by_number(window, Family::ArgNumber, "%arg".len(), lexer)
}

/// The name whose digits start at `first`. They are read at once, because how many there are is hard to predict.
#[inline(always)]
fn name_by_number(window: &[u8; 16], family: Family, first: usize, lexer: &Lexer<'_>) -> Option<(NameId, usize)> {
    const ONES: u64 = u64::MAX / 255;
    /// By the number of digits. `%01` is not `%1`, and a name with no digit or with too many has no number.
    static LEAST: [u32; 9] = [u32::MAX, 0, 10, 100, 1000, 10_000, 100_000, 1_000_000, u32::MAX];
    let digits = u64::from_le_bytes(*window[first..].first_chunk()?) ^ (ONES * u64::from(b'0'));
    let count = ((digits.wrapping_add(ONES * (0x80 - 10)) | digits) & (ONES << 7)).trailing_zeros() / 8;
    let pairs = digits.wrapping_shl(64 - 8 * count).wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF_00FF_00FF;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_FFFF_0000_FFFF;
    let (number, length) = ((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, first + count as usize);
    // The upper bound keeps the table in proportion to the text.
    let fits = number >= LEAST[count as usize] && number as usize <= lexer.text().len() / 16;
    (fits && !extends_name(window[length])).then(|| (family.id(number), length))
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
        let start = self.position();
        let found = match self.rest().first_chunk() {
            _ if !self.at_operand() => None,
            Some(window) => self.values.name_in(window, &self.lexer, 0),
            None => self.values.rarer_name(&self.lexer, start),
        };
        let (name, length) = found.ok_or_else(|| self.expected("a value, such as `%0`"))?;
        self.advance(length);
        Ok(Operand { name, result: 0, start: start as u32 })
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
        if self.values.binding(name.name).is_some() {
            return Err(self.about(name, "is already defined"));
        }
        self.values.bind(name.name, first, count);
        if self.values.awaited.is_empty() { Ok(()) } else { self.resolve_awaited(name.name, first, count) }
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
