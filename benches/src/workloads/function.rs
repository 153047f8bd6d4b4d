//! Writes terms as the body of a `func.func`, in which every value ends up used.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use fastrand::Rng;

use super::term::{LESS_THAN, Term, Type, Variable, choose, spell_number};

pub(super) const OPS_PER_FUNCTION: usize = 100;

/// How far back an operand is looked for, among the values of its type, when none is waiting for a use.
const REACH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Value {
    Argument(usize),
    Result(usize),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Argument(number) => write!(f, "%arg{number}"),
            Value::Result(number) => write!(f, "%{number}"),
        }
    }
}

/// The values of one type that later terms may use.
#[derive(Default)]
struct Pool {
    all: Vec<Value>,
    unused: VecDeque<Value>,
}

pub(super) struct Function {
    arguments: Vec<String>,
    pools: BTreeMap<Type, Pool>,
    body: String,
    ops: usize,
}

impl Function {
    /// A function with two arguments of each type.
    pub(super) fn new(types: &[Type]) -> Self {
        let mut function = Self { arguments: Vec::new(), pools: BTreeMap::new(), body: String::new(), ops: 0 };
        for (number, &ty) in types.iter().chain(types).enumerate() {
            function.arguments.push(format!("{}: {ty}", Value::Argument(number)));
            function.pools.entry(ty).or_default().all.push(Value::Argument(number));
        }
        function
    }

    /// Adds terms until there are at least `ops` ops. The variables in `fixed` have the same value in all of them.
    pub(super) fn fill(
        &mut self,
        rng: &mut Rng,
        ops: usize,
        fixed: &[(Variable, Value)],
        mut draw: impl FnMut(&mut Rng) -> Term,
    ) {
        while self.ops < ops {
            let term = draw(rng);
            self.add(rng, &term, fixed);
        }
    }

    pub(super) fn add(&mut self, rng: &mut Rng, term: &Term, fixed: &[(Variable, Value)]) -> Value {
        let ty = term.ty().expect("a whole term is an op");
        let value = self.build(rng, term, ty, &mut fixed.iter().copied().collect());
        let pool = self.pools.entry(ty).or_default();
        pool.all.push(value);
        pool.unused.push_back(value);
        value
    }

    /// The text. Values that nothing has used are returned.
    pub(super) fn finish(self, number: usize) -> String {
        let pools = self.pools.iter();
        let unused: BTreeMap<_, _> = pools.flat_map(|(&ty, pool)| pool.unused.iter().map(move |&v| (v, ty))).collect();
        let values = unused.keys().map(Value::to_string).collect::<Vec<_>>().join(", ");
        let types = unused.into_values().collect::<Vec<_>>().join(", ");
        let (arguments, body) = (self.arguments.join(", "), self.body);
        format!("func.func @f{number}({arguments}) -> ({types}) {{\n{body}  return {values} : {types}\n}}\n")
    }

    fn build(&mut self, rng: &mut Rng, term: &Term, ty: Type, bound: &mut BTreeMap<Variable, Value>) -> Value {
        let text = match term {
            Term::Value(variable) => return *bound.entry(*variable).or_insert_with(|| self.pick(rng, ty)),
            Term::Constant(_) => format!("arith.constant {}", spell_number(rng.i32(0..100), ty)),
            Term::Literal(text) => format!("arith.constant {text}"),
            Term::Op(node) => {
                let operands = node.operands.iter().enumerate();
                let operands =
                    operands.map(|(at, term)| self.build(rng, term, node.operand_type(at), bound).to_string());
                let (name, operands) = (node.name, operands.collect::<Vec<_>>().join(", "));
                match name {
                    LESS_THAN => format!("{name} slt, {operands} : {}", node.operand_type(0)),
                    "arith.extsi" | "arith.trunci" => format!("{name} {operands} : {} to {ty}", node.operand_type(0)),
                    _ => format!("{name} {operands} : {ty}"),
                }
            }
        };
        let value = Value::Result(self.ops);
        self.ops += 1;
        self.body += &format!("  {value} = {text}\n");
        value
    }

    fn pick(&mut self, rng: &mut Rng, ty: Type) -> Value {
        let pool = self.pools.get_mut(ty).expect("the function has arguments of every type that a variable takes");
        pool.unused.pop_front().unwrap_or_else(|| choose(rng, &pool.all[pool.all.len().saturating_sub(REACH)..]))
    }
}

/// About `ops` ops, in functions of about `ops_per_function` each.
pub(super) fn payload(
    rng: &mut Rng,
    ops: usize,
    ops_per_function: usize,
    types: &[Type],
    mut draw: impl FnMut(&mut Rng) -> Term,
) -> String {
    let function = |number| {
        let mut function = Function::new(types);
        function.fill(rng, ops_per_function, &[], &mut draw);
        function.finish(number)
    };
    (0..(ops / ops_per_function).max(1)).map(function).collect()
}
