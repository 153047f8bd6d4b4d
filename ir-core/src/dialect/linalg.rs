//! What the syntax of a named `linalg` op leaves out: its body, and for some its `indexing_maps`.
//!
//! A body is planned from the op's name and element types without changing the module. So one plan serves to build the
//! body, for the parser and for patterns, and to tell the printer whether an op still has it.

use super::conform::sizes_in;
use super::definition::{Facts, OPERAND_SEGMENT_SIZES};
use super::error::DefinitionError;
use super::type_rules::dimensions;
use crate::{
    Attr, AttrKind, Bits, Block, Context, Dict, FloatKind, Location, Module, NewOp, OpName, Region, Signedness, Type,
    TypeKind, Value,
};

/// One of a body's arguments, or the result of one of its steps, counted in that order.
#[derive(Clone, Copy)]
struct Scalar(usize);

#[derive(Clone, Copy)]
enum Number {
    Integer(i64),
    Float(f64),
}

/// One op of a body.
struct Step {
    name: &'static str,
    operands: smallvec::SmallVec<[Scalar; 3]>,
    /// Its one attribute, which is a float of the result's type or an `i64`.
    attr: Option<(&'static str, Number)>,
}

/// The plan of a body. Its last step is `linalg.yield`.
pub(crate) struct Body {
    arguments: usize,
    /// By scalar.
    types: Vec<TypeKind>,
    steps: Vec<Step>,
}

const fn integer(width: u32) -> TypeKind {
    TypeKind::Integer { width, signedness: Signedness::Signless }
}

/// Each function's ops for floats, for integers, for `i1` and for complex numbers.
const BINARY: [(&str, [&str; 4]); 10] = [
    ("add", ["arith.addf", "arith.addi", "arith.ori", "complex.add"]),
    ("sub", ["arith.subf", "arith.subi", "", "complex.sub"]),
    ("mul", ["arith.mulf", "arith.muli", "arith.andi", "complex.mul"]),
    ("div", ["arith.divf", "arith.divsi", "", "complex.div"]),
    ("div_unsigned", ["", "arith.divui", "", ""]),
    ("max_signed", ["arith.maximumf", "arith.maxsi", "arith.maxsi", ""]),
    ("min_signed", ["arith.minimumf", "arith.minsi", "arith.minsi", ""]),
    ("max_unsigned", ["", "arith.maxui", "", ""]),
    ("min_unsigned", ["", "arith.minui", "", ""]),
    ("powf", ["math.powf", "", "", ""]),
];

const UNARY: [(&str, &str); 11] = [
    ("abs", "math.absf"),
    ("ceil", "math.ceil"),
    ("erf", "math.erf"),
    ("exp", "math.exp"),
    ("floor", "math.floor"),
    ("log", "math.log"),
    ("negf", "arith.negf"),
    ("round", "math.round"),
    ("rsqrt", "math.rsqrt"),
    ("sqrt", "math.sqrt"),
    ("tanh", "math.tanh"),
];

struct Planner<'c> {
    context: &'c Context,
    body: Body,
    is_unsigned: bool,
}

impl Planner<'_> {
    fn ty(&self, scalar: Scalar) -> TypeKind {
        self.body.types[scalar.0].clone()
    }

    fn arguments<const N: usize>(&self) -> Option<[Scalar; N]> {
        (self.body.arguments == N).then(|| std::array::from_fn(Scalar))
    }

    fn op(&mut self, name: &'static str, operands: &[Scalar], ty: TypeKind) -> Scalar {
        self.body.steps.push(Step { name, operands: operands.into(), attr: None });
        self.body.types.push(ty);
        Scalar(self.body.types.len() - 1)
    }

    fn leaf(&mut self, name: &'static str, attr: (&'static str, Number), ty: TypeKind) -> Scalar {
        self.body.steps.push(Step { name, operands: Default::default(), attr: Some(attr) });
        self.body.types.push(ty);
        Scalar(self.body.types.len() - 1)
    }

    fn constant(&mut self, number: Number, ty: TypeKind) -> Scalar {
        self.leaf("arith.constant", ("value", number), ty)
    }

    fn cast(&mut self, scalar: Scalar, to: TypeKind) -> Option<Scalar> {
        use TypeKind::{Complex, Float, Index, Integer};
        let [signed, unsigned] = match (self.ty(scalar), &to) {
            (from, _) if from == to => return Some(scalar),
            (Float(_), Integer { .. }) => ["arith.fptosi", "arith.fptoui"],
            (Integer { .. }, Float(_)) => ["arith.sitofp", "arith.uitofp"],
            (Index, Integer { .. }) => ["arith.index_cast"; 2],
            (Integer { width: from, .. }, Integer { width, .. }) if from < *width => ["arith.extsi", "arith.extui"],
            (Integer { width: from, .. }, Integer { width, .. }) if from > *width => ["arith.trunci"; 2],
            (Float(from), Float(to)) if from.width() < to.width() => ["arith.extf"; 2],
            (Float(from), Float(to)) if from.width() > to.width() => ["arith.truncf"; 2],
            (from, &Complex(part)) => {
                let parts = self.complex_parts(scalar, &from, self.context.type_kind(part))?;
                return Some(self.op("complex.create", &parts, to));
            }
            _ => return None,
        };
        Some(self.op(if self.is_unsigned { unsigned } else { signed }, &[scalar], to))
    }

    /// The real and the imaginary part of `scalar`, whose type is `from`, as floats of type `to`.
    fn complex_parts(&mut self, scalar: Scalar, from: &TypeKind, to: &TypeKind) -> Option<[Scalar; 2]> {
        matches!(to, TypeKind::Float(_)).then_some(())?;
        let TypeKind::Complex(part) = *from else {
            return Some([self.cast(scalar, to.clone())?, self.constant(Number::Float(0.0), to.clone())]);
        };
        let part = self.context.type_kind(part);
        let [real, imaginary] = ["complex.re", "complex.im"].map(|name| self.op(name, &[scalar], part.clone()));
        Some([self.cast(real, to.clone())?, self.cast(imaginary, to.clone())?])
    }

    fn binary(&mut self, function: &str, left: Scalar, right: Scalar) -> Option<Scalar> {
        let ty = self.ty(left);
        let class = match ty {
            TypeKind::Float(_) => 0,
            TypeKind::Integer { width, .. } => 1 + usize::from(width == 1),
            TypeKind::Complex(_) => 3,
            _ => return None,
        };
        let name = BINARY.iter().find(|row| row.0 == function)?.1[class];
        // `math.powf` and the ops of `arith` and `complex` all take two operands of one type.
        (!name.is_empty() && ty == self.ty(right)).then(|| self.op(name, &[left, right], ty))
    }

    /// The body of an op that applies `function` to its inputs.
    fn elementwise(&mut self, function: &str) -> Option<Scalar> {
        if let Some([condition, yes, no, _]) = self.arguments().filter(|_| function == "select") {
            return Some(self.op("arith.select", &[condition, yes, no], self.ty(yes)));
        } else if let Some([left, right, _]) = self.arguments() {
            return self.binary(function, left, right);
        }
        let [input, _] = self.arguments()?;
        let ty = Some(self.ty(input)).filter(|ty| matches!(ty, TypeKind::Float(_)))?;
        match function {
            "square" => self.binary("mul", input, input),
            "reciprocal" => {
                let one = self.constant(Number::Float(1.0), ty);
                self.binary("div", one, input)
            }
            _ => Some(self.op(UNARY.iter().find(|row| row.0 == function)?.1, &[input], ty)),
        }
    }

    /// The body of a product or a convolution. A quantized one has a zero point for each factor.
    fn multiply_and_add(&mut self, is_quantized: bool) -> Option<Scalar> {
        let sum = if is_quantized { self.arguments::<5>()?[4] } else { self.arguments::<3>()?[2] };
        let mut factor = |position| {
            let factor = self.cast(Scalar(position), self.ty(sum))?;
            if !is_quantized {
                return Some(factor);
            }
            let zero_point = self.cast(Scalar(position + 2), self.ty(sum))?;
            self.binary("sub", factor, zero_point)
        };
        let (left, right) = (factor(0)?, factor(1)?);
        let product = self.binary("mul", left, right)?;
        self.binary("add", sum, product)
    }

    /// The body of an op such as `pooling_nhwc_max`, whose name ends with `kind`.
    fn pooling(&mut self, kind: &str) -> Option<Scalar> {
        let [input, _, output] = self.arguments()?;
        self.is_unsigned = kind.ends_with("_unsigned");
        let input = self.cast(input, self.ty(output))?;
        self.binary(function_of(kind), output, input)
    }

    /// The body of `fill_rng_2d`: two rounds of a linear congruential generator, scaled to lie between two bounds.
    fn random_numbers(&mut self) -> Option<Scalar> {
        const F64: TypeKind = TypeKind::Float(FloatKind::F64);
        let [low, high, mut state, output] = self.arguments()?;
        let number = |this: &mut Self, number: i64, ty| {
            let wide = this.constant(Number::Integer(number), integer(64));
            this.cast(wide, ty)
        };
        let offset = number(self, i32::MAX.into(), F64)?;
        let [column, row] = [1, 0].map(|dimension| {
            let index = self.leaf("linalg.index", ("dim", Number::Integer(dimension)), TypeKind::Index);
            self.cast(index, integer(32))
        });
        for index in [row?, column?] {
            state = self.binary("add", index, state)?;
            for (function, constant) in [("mul", 1_103_515_245), ("add", 12_345)] {
                let constant = number(self, constant, integer(32))?;
                state = self.binary(function, state, constant)?;
            }
        }
        let random = self.cast(state, F64)?;
        let (random, range) = (self.binary("add", offset, random)?, self.binary("sub", high, low)?);
        let unit = self.constant(Number::Float(2.328_306_4e-10), F64);
        let scale = self.binary("mul", range, unit)?;
        let scaled = self.binary("mul", random, scale)?;
        let result = self.binary("add", scaled, low)?;
        self.cast(result, self.ty(output))
    }
}

/// The function that a word in an op's name stands for.
fn function_of(word: &str) -> &str {
    match word {
        "sum" => "add",
        "max" => "max_signed",
        "min" => "min_signed",
        _ => word,
    }
}

impl Body {
    /// No body has more ops, or more values.
    pub(crate) const MOST_PARTS: usize = 64;

    /// The body of the op called `name`. `attr` gives the op's attributes.
    ///
    /// # Errors
    /// If it has none for such operands. The text continues a sentence that starts with the op's name.
    pub(crate) fn plan(
        module: &Module,
        name: OpName,
        operands: impl Iterator<Item = Value> + Clone,
        attr: impl Fn(&str) -> Option<Attr>,
    ) -> Result<Self, String> {
        let context = module.context();
        let arguments = operands.map(|value| Self::argument_type(module, value));
        let types: Vec<TypeKind> = arguments.clone().map(|ty| context.type_kind(ty).clone()).collect();
        let case = |attr_name| context.syntax_info(name)?.case_name(context, attr_name, attr(attr_name)?);
        let short = context.op_name_text(name).trim_start_matches("linalg.");
        // MLIR 22 ignores the `cast` of this one op.
        let is_unsigned = case("cast") == Some("cast_unsigned") && short != "batch_reduce_matmul";
        let mut planner =
            Planner { context, body: Self { arguments: types.len(), types, steps: Vec::new() }, is_unsigned };
        let is_product = ["conv_", "mat", "mmt4d", "dot", "contract"].iter().any(|part| short.contains(part));
        let yielded = match short {
            "broadcast" | "fill" | "transpose" => planner.arguments().map(|[input, _]| input),
            "copy" => planner.arguments().and_then(|[input, output]| planner.cast(input, planner.ty(output))),
            "elementwise" => case("kind").and_then(|kind| planner.elementwise(kind)),
            "fill_rng_2d" => planner.random_numbers(),
            _ if is_product => planner.multiply_and_add(short.starts_with("quantized_") || short.ends_with("_q")),
            _ if let Some(rest) = short.strip_prefix("pooling_") => {
                rest.split_once('_').and_then(|(_layout, kind)| planner.pooling(kind))
            }
            _ => planner.elementwise(function_of(short)),
        };
        let yielded = yielded.ok_or_else(|| {
            format!(
                "cannot compute with operands whose elements are {}",
                context.quote_types(&Vec::from_iter(arguments))
            )
        })?;
        planner.body.steps.push(Step { name: "linalg.yield", operands: [yielded][..].into(), attr: None });
        Ok(planner.body)
    }

    /// The type that the body sees of an operand.
    pub(crate) fn argument_type(module: &Module, operand: Value) -> Type {
        match *module.context().type_kind(module.value_type(operand)) {
            TypeKind::Tensor { element, .. } | TypeKind::MemRef { element, .. } => element,
            _ => module.value_type(operand),
        }
    }

    /// Fills `block`, which is empty.
    pub(crate) fn build(self, module: &mut Module, block: Block, location: Location) {
        let types: Vec<Type> = self.types.into_iter().map(|kind| module.context_mut().intern_type(kind)).collect();
        let mut values: Vec<Value> =
            types[..self.arguments].iter().map(|&ty| module.append_argument(block, ty, location)).collect();
        for step in self.steps {
            let (context, result_types) = (module.context_mut(), types.get(values.len()..=values.len()).unwrap_or(&[]));
            let given = step.attr.and_then(|(name, number)| {
                let value = match number {
                    Number::Float(value) => context.float_attr(result_types[0], value)?,
                    Number::Integer(value) => {
                        let ty = context.int_type(64);
                        context.int_attr(ty, value)
                    }
                };
                Some((context.name(name), value))
            });
            let (name, given) = (context.op_name(step.name), context.dict(given));
            let (properties, _) = context.settle_attrs(name, given, Dict::EMPTY);
            let operands: smallvec::SmallVec<[Value; 3]> =
                step.operands.iter().map(|scalar| values[scalar.0]).collect();
            let new = NewOp { operands: &operands, result_types, properties, location, ..NewOp::new(name) };
            let op = module.create_op_at_end(&new, block);
            values.extend(module.results(op));
        }
    }

    /// Whether `region` is just what [`Self::build`] would make.
    pub(crate) fn is(&self, module: &Module, region: Region) -> bool {
        let (context, &[block]) = (module.context(), module.blocks(region)) else { return false };
        let results = module.ops(block).take(self.steps.len()).flat_map(|op| module.results(op));
        let values: Vec<Value> = module.arguments(block).iter().copied().chain(results).collect();
        let is_step = |(op, step): (_, &Step)| {
            let has_properties = match (step.attr, context.dict_entries(module.properties(op))) {
                (None, _) => context
                    .op_info(module.op_name(op))
                    .is_some_and(|info| info.default_properties == module.properties(op)),
                (Some((name, number)), &[(found, value)]) if context.name_text(found) == name => match number {
                    Number::Integer(number) => context.int_value(value) == Some(number),
                    Number::Float(number) => context.float_value(value).map(f64::to_bits) == Some(number.to_bits()),
                },
                _ => false,
            };
            module.op_name_text(op) == step.name
                && module.operands(op).eq(step.operands.iter().map(|scalar| values[scalar.0]))
                && has_properties
                && module.attributes(op) == Dict::EMPTY
                && !module.has_rare_parts(op)
        };
        module.arguments(block).len() == self.arguments
            && values.iter().map(|&value| context.type_kind(module.value_type(value))).eq(&self.types)
            && module.ops(block).count() == self.steps.len()
            && module.ops(block).zip(&self.steps).all(is_step)
    }
}

/// The `indexing_maps` of an op called `name` that is given none, if it has that attribute and may leave it out.
pub(crate) fn default_maps(module: &Module, name: OpName, operands: &[Value]) -> Option<Vec<AttrKind>> {
    let (loops, maps): (u32, [&[u32]; 3]) = match module.context().op_name_text(name) {
        "linalg.matmul" => (3, [&[0, 2], &[2, 1], &[0, 1]]),
        "linalg.batch_matmul" => (4, [&[0, 1, 3], &[0, 3, 2], &[0, 1, 2]]),
        "linalg.batch_reduce_matmul" => (4, [&[0, 1, 3], &[0, 3, 2], &[1, 2]]),
        "linalg.elementwise" => {
            let rank = dimensions(module.context().type_kind(module.value_type(*operands.last()?)))?.len() as u32;
            return Some(vec![AttrKind::projection(rank, 0..rank); operands.len()]);
        }
        _ => return None,
    };
    Some(maps.map(|results| AttrKind::projection(loops, results.iter().copied())).into())
}

impl Context {
    pub(crate) fn array_of(&mut self, items: Vec<AttrKind>) -> Attr {
        let items = items.into_iter().map(|item| self.intern_attr(item)).collect();
        self.intern_attr(AttrKind::Array(items))
    }
}

impl Module {
    /// Gives a new named `linalg` op the segment sizes and the maps that it lacks, and returns its body unless it has a
    /// region already. Any other op is left as it is.
    ///
    /// # Errors
    /// If the op cannot compute with such operands.
    #[doc(hidden)]
    #[inline(always)]
    pub fn fill_in_implied_parts(&mut self, new: &mut NewOp<'_>) -> Result<Option<Region>, DefinitionError> {
        if !self.context().op_facts(new.name).contains(Facts::IMPLIED_BODY) {
            return Ok(None);
        }
        let (name, has_region) = (new.name, !new.regions.is_empty());
        new.properties = self.with_implied_properties(name, new.operands, new.properties);
        if has_region {
            Ok(None)
        } else {
            self.implied_body(name, new.operands, new.properties, new.location).map(Some)
        }
    }

    #[cold]
    fn with_implied_properties(&mut self, name: OpName, operands: &[Value], mut properties: Dict) -> Dict {
        let (maps, context) = (default_maps(self, name, operands), self.context_mut());
        let [sizes_name, maps_name] = [OPERAND_SEGMENT_SIZES, "indexing_maps"].map(|text| context.name(text));
        // Each of these ops has one output, which comes last.
        if sizes_in(context, context.dict_get(properties, sizes_name)) == [0u64; 2].map(Bits::from) {
            let values = [operands.len().saturating_sub(1) as u64, 1].map(Bits::from).into();
            let sizes = AttrKind::DenseArray { element: context.int_type(32), values };
            let sizes = context.intern_attr(sizes);
            properties = context.dict_with(properties, sizes_name, sizes);
        }
        if let Some(maps) = maps.filter(|_| context.dict_get(properties, maps_name).is_none()) {
            let maps = context.array_of(maps);
            properties = context.dict_with(properties, maps_name, maps);
        }
        properties
    }

    #[cold]
    fn implied_body(
        &mut self,
        name: OpName,
        operands: &[Value],
        properties: Dict,
        location: Location,
    ) -> Result<Region, DefinitionError> {
        let context = self.context();
        let attr = |name: &str| context.dict_get(properties, context.find_name(name)?);
        let body = match self.has_room_for_op(3 * Body::MOST_PARTS, Body::MOST_PARTS) {
            true => Body::plan(self, name, operands.iter().copied(), attr),
            false => Err("has no room for its body, because the module is full".into()),
        };
        let body = body.map_err(|fault| DefinitionError::new(context.op_name_text(name), &fault))?;
        let (region, block) = (self.create_region(), self.create_block());
        self.append_block(region, block);
        body.build(self, block, location);
        Ok(region)
    }
}
