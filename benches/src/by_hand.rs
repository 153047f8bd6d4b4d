//! The rules of the peephole workload in Rust, over the same IR and driver: the limit that bytecode is measured against.
//!
//! Each root op has one pattern, which tries its rules in the order of their benefits. Names, constants and templates
//! are prepared once, so matching compares integers only.

use pdl_vm::{Matcher, Natives, RewriteError, Rewriter};
use pdlvm_ir::{Attr, Module, Name, Op, OpName, OpTemplate, Value};

/// What the rules need from one context.
pub struct Peepholes {
    constant: OpTemplate,
    addi: OpTemplate,
    muli: OpTemplate,
    andi: OpTemplate,
    ori: OpTemplate,
    minsi: OpTemplate,
    addf: OpTemplate,
    fma: OpTemplate,
    subi: OpName,
    xori: OpName,
    select: OpName,
    cmpi: OpName,
    extsi: OpName,
    trunci: OpName,
    negf: OpName,
    mulf: OpName,
    subf: OpName,
    value: Name,
    predicate: Name,
    zero: Attr,
    one: Attr,
    two: Attr,
    float_one: Attr,
    less_than: Attr,
}

/// What takes the root's place.
enum Replacement<'p> {
    Value(Value),
    Zero,
    Binary(&'p OpTemplate, [Value; 2]),
    Fma([Value; 3]),
    /// `inner(a, outer(b, c))`
    Factored {
        inner: &'p OpTemplate,
        outer: &'p OpTemplate,
        operands: [Value; 3],
    },
}

impl Peepholes {
    /// Prepares the rules for the context of `ir`.
    pub fn new(ir: &mut Module) -> Self {
        let context = ir.context_mut();
        let [value, predicate] = ["value", "predicate"].map(|text| context.name(text));
        let [zero, one, two, float_one, less_than] = ["0 : i32", "1 : i32", "2 : i32", "1.0 : f32", "2 : i64"]
            .map(|text| context.parse_attr(text).expect("the attribute is well formed"));
        let [subi, xori, select, cmpi, extsi, trunci, negf, mulf, subf] =
            ["subi", "xori", "select", "cmpi", "extsi", "trunci", "negf", "mulf", "subf"]
                .map(|text| context.op_name(&format!("arith.{text}")));
        let mut template = |text, attr_names: &[Name]| {
            let name = context.op_name(text);
            context.op_template(name, attr_names)
        };
        Self {
            constant: template("arith.constant", &[value]),
            addi: template("arith.addi", &[]),
            muli: template("arith.muli", &[]),
            andi: template("arith.andi", &[]),
            ori: template("arith.ori", &[]),
            minsi: template("arith.minsi", &[]),
            addf: template("arith.addf", &[]),
            fma: template("math.fma", &[]),
            subi,
            xori,
            select,
            cmpi,
            extsi,
            trunci,
            negf,
            mulf,
            subf,
            value,
            predicate,
            zero,
            one,
            two,
            float_one,
            less_than,
        }
    }

    /// A matcher with all 24 rules.
    pub fn matcher(&self, ir: &Module) -> Matcher<'_, Module> {
        let mut matcher = Matcher::new(ir, Natives::new());
        self.add(&mut matcher, self.addi.name(), Self::addi);
        self.add(&mut matcher, self.subi, Self::subi);
        self.add(&mut matcher, self.muli.name(), Self::muli);
        self.add(&mut matcher, self.xori, Self::xori);
        self.add(&mut matcher, self.andi.name(), Self::andi);
        self.add(&mut matcher, self.ori.name(), Self::ori);
        self.add(&mut matcher, self.select, Self::select);
        self.add(&mut matcher, self.trunci, |rules, ir, [a]| Self::undoes(ir, a, rules.extsi));
        self.add(&mut matcher, self.negf, |rules, ir, [a]| Self::undoes(ir, a, rules.negf));
        self.add(&mut matcher, self.addf.name(), Self::addf);
        self.add(&mut matcher, self.mulf, Self::mulf);
        self.add(&mut matcher, self.subf, Self::subf);
        matcher
    }

    fn add<'p, const N: usize>(
        &'p self,
        matcher: &mut Matcher<'p, Module>,
        root: OpName,
        rules: impl Fn(&'p Self, &Module, [Value; N]) -> Option<Replacement<'p>> + 'p,
    ) {
        matcher.add_pattern("peephole", 1, Some(root), move |rewriter, op| {
            match rules(self, rewriter, operands(rewriter, op)) {
                Some(replacement) => self.replace(rewriter, op, replacement).map(|()| true),
                None => Ok(false),
            }
        });
    }

    #[inline]
    fn replace(&self, rewriter: &mut Rewriter<'_, Module>, op: Op, with: Replacement<'_>) -> Result<(), RewriteError> {
        let ty = rewriter.value_type(result(rewriter, op));
        let mut create = |template: &OpTemplate, operands: &[Value], attrs: &[Attr]| {
            rewriter.create_from(template, operands, attrs, Some(&[ty])).map(|new| result(rewriter, new))
        };
        let value = match with {
            Replacement::Value(value) => value,
            Replacement::Zero => create(&self.constant, &[], &[self.zero])?,
            Replacement::Binary(template, operands) => create(template, &operands, &[])?,
            Replacement::Fma(operands) => create(&self.fma, &operands, &[])?,
            Replacement::Factored { inner, outer, operands: [a, b, c] } => {
                let rest = create(outer, &[b, c], &[])?;
                create(inner, &[a, rest], &[])?
            }
        };
        rewriter.replace(op, &[value])
    }

    #[inline]
    fn constant(&self, ir: &Module, value: Value) -> Option<Attr> {
        ir.attr(defined_by(ir, value, self.constant.name())?, self.value)
    }

    #[inline]
    fn is_zero(&self, ir: &Module, value: Value) -> bool {
        self.constant(ir, value) == Some(self.zero)
    }

    fn addi(&self, ir: &Module, [left, right]: [Value; 2]) -> Option<Replacement<'_>> {
        if self.is_zero(ir, right) {
            return Some(Replacement::Value(left));
        }
        match inputs(ir, left, self.subi) {
            Some([a, b]) if b == right => Some(Replacement::Value(a)),
            _ => factor(ir, &self.muli, &self.addi, [left, right]),
        }
    }

    fn subi(&self, ir: &Module, [left, right]: [Value; 2]) -> Option<Replacement<'_>> {
        if self.is_zero(ir, right) {
            return Some(Replacement::Value(left));
        }
        if left == right {
            return Some(Replacement::Zero);
        }
        match inputs(ir, left, self.addi.name()) {
            Some([kept, cancelled] | [cancelled, kept]) if cancelled == right => Some(Replacement::Value(kept)),
            _ => {
                let [minuend, a] = inputs(ir, right, self.subi)?;
                (self.is_zero(ir, left) && self.is_zero(ir, minuend)).then_some(Replacement::Value(a))
            }
        }
    }

    fn muli(&self, ir: &Module, [left, right]: [Value; 2]) -> Option<Replacement<'_>> {
        match self.constant(ir, right)? {
            factor if factor == self.one => Some(Replacement::Value(left)),
            factor if factor == self.zero => Some(Replacement::Zero),
            factor => (factor == self.two).then_some(Replacement::Binary(&self.addi, [left, left])),
        }
    }

    fn xori(&self, ir: &Module, [left, right]: [Value; 2]) -> Option<Replacement<'_>> {
        if left == right {
            return Some(Replacement::Zero);
        }
        let [a, b] = inputs(ir, left, self.xori)?;
        (b == right).then_some(Replacement::Value(a))
    }

    fn andi(&self, ir: &Module, [left, right]: [Value; 2]) -> Option<Replacement<'_>> {
        let absorbed = left == right || inputs(ir, right, self.ori.name()).is_some_and(|[a, _]| a == left);
        absorbed.then_some(Replacement::Value(left))
    }

    fn ori(&self, ir: &Module, [left, right]: [Value; 2]) -> Option<Replacement<'_>> {
        if left == right { Some(Replacement::Value(left)) } else { factor(ir, &self.andi, &self.ori, [left, right]) }
    }

    fn select(&self, ir: &Module, [condition, a, b]: [Value; 3]) -> Option<Replacement<'_>> {
        if a == b {
            return Some(Replacement::Value(a));
        }
        let comparison = defined_by(ir, condition, self.cmpi)?;
        let is_minimum = operands(ir, comparison) == [a, b] && ir.attr(comparison, self.predicate)? == self.less_than;
        is_minimum.then_some(Replacement::Binary(&self.minsi, [a, b]))
    }

    fn undoes(ir: &Module, value: Value, inverse: OpName) -> Option<Replacement<'static>> {
        inputs(ir, value, inverse).map(|[a]| Replacement::Value(a))
    }

    fn addf(&self, ir: &Module, [left, right]: [Value; 2]) -> Option<Replacement<'_>> {
        inputs(ir, left, self.mulf).map(|[a, b]| Replacement::Fma([a, b, right]))
    }

    fn mulf(&self, ir: &Module, [left, right]: [Value; 2]) -> Option<Replacement<'_>> {
        (self.constant(ir, right)? == self.float_one).then_some(Replacement::Value(left))
    }

    fn subf(&self, ir: &Module, [left, right]: [Value; 2]) -> Option<Replacement<'_>> {
        inputs(ir, right, self.negf).map(|[b]| Replacement::Binary(&self.addf, [left, b]))
    }
}

/// Matches `outer(inner(a, b), inner(a, c))`.
#[inline]
fn factor<'p>(
    ir: &Module,
    inner: &'p OpTemplate,
    outer: &'p OpTemplate,
    [left, right]: [Value; 2],
) -> Option<Replacement<'p>> {
    let ([a, b], [also_a, c]) = (inputs(ir, left, inner.name())?, inputs(ir, right, inner.name())?);
    (a == also_a).then_some(Replacement::Factored { inner, outer, operands: [a, b, c] })
}

#[inline]
fn defined_by(ir: &Module, value: Value, name: OpName) -> Option<Op> {
    ir.defining_op(value).filter(|&op| ir.op_name(op) == name)
}

/// The operands of the op that defines `value`, if that is called `name`.
#[inline]
fn inputs<const N: usize>(ir: &Module, value: Value, name: OpName) -> Option<[Value; N]> {
    defined_by(ir, value, name).map(|op| operands(ir, op))
}

#[inline]
fn operands<const N: usize>(ir: &Module, op: Op) -> [Value; N] {
    std::array::from_fn(|position| ir.operand(op, position).expect("a verified op has its operands"))
}

#[inline]
fn result(ir: &Module, op: Op) -> Value {
    ir.result(op, 0).expect("a verified op has its result")
}
