//! Straight-line code over wrapping 64-bit integers: a linked list of instructions, each with a list of its users.

use std::collections::HashMap;
use std::fmt;

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    /// Stands for the whole function, and is not among its instructions.
    Function,
    /// The variable whose letter is the immediate.
    Param,
    /// The immediate.
    Const,
    /// The sum of two operands.
    Add,
    /// The first operand less the second.
    Sub,
    /// The product of two operands.
    Mul,
    /// The first operand, shifted left by the second.
    Shl,
    /// Gives its operand to the caller.
    Return,
}

impl Opcode {
    pub(crate) const ALL: [Self; 8] =
        [Self::Function, Self::Param, Self::Const, Self::Add, Self::Sub, Self::Mul, Self::Shl, Self::Return];

    pub(crate) fn mnemonic(self) -> &'static str {
        ["function", "param", "const", "add", "sub", "mul", "shl", "return"][self as usize]
    }

    pub(crate) fn operand_count(self) -> usize {
        match self {
            Self::Function | Self::Param | Self::Const => 0,
            Self::Return => 1,
            Self::Add | Self::Sub | Self::Mul | Self::Shl => 2,
        }
    }

    pub(crate) fn has_immediate(self) -> bool {
        matches!(self, Self::Param | Self::Const)
    }

    pub(crate) fn has_result(self) -> bool {
        !matches!(self, Self::Function | Self::Return)
    }

    /// The result for these operands, if it is arithmetic.
    pub(crate) fn compute(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => Some(left.wrapping_add(right)),
            Self::Sub => Some(left.wrapping_sub(right)),
            Self::Mul => Some(left.wrapping_mul(right)),
            Self::Shl => Some(left.wrapping_shl(right as u32)),
            _ => None,
        }
    }
}

/// An instruction of a [`Function`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst(pub(crate) usize);

/// The result of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) Inst);

/// What a function knows of one instruction.
pub struct Data {
    pub(crate) opcode: Opcode,
    pub(crate) operands: Vec<Value>,
    pub(crate) immediate: Option<i64>,
    /// One entry for each use, the oldest first.
    pub(crate) users: Vec<Inst>,
    /// The column of the source that it comes from.
    pub(crate) column: usize,
    previous: Inst,
    next: Inst,
}

/// A list of instructions that ends with a `return`.
pub struct Function(Vec<Data>);

impl std::ops::Index<Inst> for Function {
    type Output = Data;

    fn index(&self, inst: Inst) -> &Data {
        &self.0[inst.0]
    }
}

impl Function {
    /// The function itself. The list of instructions is a ring through it.
    pub const ROOT: Inst = Inst(0);

    pub(crate) fn new() -> Self {
        let (opcode, previous, next) = (Opcode::Function, Self::ROOT, Self::ROOT);
        Self(vec![Data { opcode, operands: Vec::new(), immediate: None, users: Vec::new(), column: 0, previous, next }])
    }

    pub(crate) fn after(&self, inst: Inst) -> Option<Inst> {
        Some(self[inst].next).filter(|&next| next != Self::ROOT)
    }

    fn instructions(&self) -> impl Iterator<Item = Inst> {
        std::iter::successors(self.after(Self::ROOT), |&inst| self.after(inst))
    }

    /// Puts a new instruction before `next`. Before [`Self::ROOT`] is the end.
    pub(crate) fn insert(
        &mut self,
        next: Inst,
        opcode: Opcode,
        operands: &[Value],
        immediate: Option<i64>,
        column: usize,
    ) -> Inst {
        let (inst, previous) = (Inst(self.0.len()), self[next].previous);
        self.0.push(Data { opcode, operands: operands.to_vec(), immediate, users: Vec::new(), column, previous, next });
        (self.0[previous.0].next, self.0[next.0].previous) = (inst, inst);
        operands.iter().for_each(|operand| self.0[operand.0.0].users.push(inst));
        inst
    }

    pub(crate) fn remove(&mut self, inst: Inst) {
        let Data { previous, next, .. } = self[inst];
        (self.0[previous.0].next, self.0[next.0].previous) = (next, previous);
        for operand in std::mem::take(&mut self.0[inst.0].operands) {
            self.0[operand.0.0].users.retain(|&user| user != inst);
        }
    }

    pub(crate) fn redirect(&mut self, from: Value, to: Value) {
        for user in std::mem::take(&mut self.0[from.0.0].users).into_iter().rev() {
            self.0[user.0].operands.iter_mut().filter(|operand| **operand == from).for_each(|operand| *operand = to);
            self.0[to.0.0].users.push(user);
        }
    }

    /// What the function returns, given the value of each variable.
    pub fn evaluate(&self, variable: impl Fn(char) -> i64) -> Option<i64> {
        let mut values = vec![0; self.0.len()];
        for inst in self.instructions() {
            let Data { opcode, operands, immediate, .. } = &self[inst];
            let operand = |position: usize| values[operands[position].0.0];
            values[inst.0] = match opcode {
                Opcode::Return => return Some(operand(0)),
                Opcode::Param => variable(char::from((*immediate)? as u8)),
                Opcode::Const => (*immediate)?,
                _ => opcode.compute(operand(0), operand(1))?,
            };
        }
        None
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: HashMap<Inst, usize> = self.instructions().zip(0..).collect();
        for inst in self.instructions() {
            let Data { opcode, operands, immediate, .. } = &self[inst];
            if opcode.has_result() {
                write!(f, "%{} = ", numbers[&inst])?;
            }
            let arguments = match (opcode, immediate) {
                (Opcode::Param, &Some(letter)) => char::from(letter as u8).to_string(),
                (_, Some(number)) => number.to_string(),
                (_, None) => {
                    operands.iter().map(|value| format!("%{}", numbers[&value.0])).collect::<Vec<_>>().join(", ")
                }
            };
            writeln!(f, "{} {arguments}", opcode.mnemonic())?;
        }
        Ok(())
    }
}
