//! Reads expressions of numbers, one-letter variables, `+`, `-`, `*` and parentheses.

use std::collections::HashMap;

use crate::{Function, Opcode, Value};

const MAX_DEPTH: usize = 200;
/// The operators, those that bind least first.
const LEVELS: [&[(char, Opcode)]; 2] = [&[('+', Opcode::Add), ('-', Opcode::Sub)], &[('*', Opcode::Mul)]];

/// The function that computes an expression.
///
/// # Errors
/// With the column at which `text` stops being an expression.
pub fn parse(text: &str) -> Result<Function, String> {
    let mut parser = Parser { text, rest: text, function: Function::new(), variables: HashMap::new() };
    let value = parser.expression(0, 0)?;
    if !parser.rest.trim_start().is_empty() {
        return Err(parser.error("expected an operator"));
    }
    parser.emit(Opcode::Return, &[value], None, 1);
    Ok(parser.function)
}

struct Parser<'t> {
    text: &'t str,
    rest: &'t str,
    function: Function,
    variables: HashMap<u8, Value>,
}

impl Parser<'_> {
    /// The column of the next token.
    fn column(&self) -> usize {
        self.text.len() - self.rest.trim_start().len() + 1
    }

    fn error(&self, message: &str) -> String {
        format!("column {}: {message}", self.column())
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn emit(&mut self, opcode: Opcode, operands: &[Value], immediate: Option<i64>, column: usize) -> Value {
        Value(self.function.insert(Function::ROOT, opcode, operands, immediate, column))
    }

    fn expression(&mut self, level: usize, depth: usize) -> Result<Value, String> {
        let Some(operators) = LEVELS.get(level) else { return self.atom(depth) };
        let mut left = self.expression(level + 1, depth)?;
        loop {
            let column = self.column();
            let Some(&(_, opcode)) = operators.iter().find(|(symbol, _)| self.eat(*symbol)) else { return Ok(left) };
            let right = self.expression(level + 1, depth)?;
            left = self.emit(opcode, &[left, right], None, column);
        }
    }

    fn atom(&mut self, depth: usize) -> Result<Value, String> {
        if depth > MAX_DEPTH {
            return Err(self.error("the parentheses are nested too deeply"));
        }
        if self.eat('(') {
            let value = self.expression(0, depth + 1)?;
            return if self.eat(')') { Ok(value) } else { Err(self.error("expected `)`")) };
        }
        let (start, column) = (self.rest.trim_start(), self.column());
        let (word, rest) = start.split_at(start.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(start.len()));
        let value = match (word.parse(), word.as_bytes()) {
            (Ok(number), _) => self.emit(Opcode::Const, &[], Some(number), column),
            (_, &[letter]) => {
                let known = self.variables.get(&letter).copied();
                let value = known.unwrap_or_else(|| self.emit(Opcode::Param, &[], Some(letter.into()), column));
                *self.variables.entry(letter).or_insert(value)
            }
            _ => return Err(self.error("expected a 64-bit number, a letter or `(`")),
        };
        self.rest = rest;
        Ok(value)
    }
}
