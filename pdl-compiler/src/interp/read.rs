//! Reads `pdl_interp` functions, and refuses those that the VM could not run to an end.

use hashbrown::{HashMap, HashSet};
use pdl_vm::Kind;
use pdl_vm::bytecode::Typing;
use pdlvm_ir::{Attr, AttrKind, Block, Op, OpTraits, Region, Value};

use super::*;
use crate::Diagnostic;
use crate::read::Reader;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Matcher,
    Rewriter,
    /// A function that nothing is known to name. Only what MLIR's verifier checks is checked.
    Unused,
}

struct FunctionReader<'r, 'm> {
    reader: &'r mut Reader<'m>,
    op: Op,
    role: Role,
    function: Function,
    handles: HashMap<Value, Handle>,
    blocks: HashMap<Block, BlockId>,
    /// Each `record_match`, and the kinds of its inputs.
    records: Vec<(Op, Vec<Kind>)>,
}

impl InterpMatcher {
    pub(crate) fn read(reader: &mut Reader<'_>, op: Op) -> Result<Self, Diagnostic> {
        let (matcher, recorded) = FunctionReader::read(reader, op, Role::Matcher)?;
        let error = |reader: &Reader<'_>, at: Op, message: String| {
            reader.site(at).point(Diagnostic::error(message), reader.source, "")
        };
        if matcher.kinds[..matcher.arguments] != [Kind::Op] {
            return Err(error(reader, op, "@matcher must take one argument, a `!pdl.operation`".to_owned()));
        }
        let mut this = Self { source: reader.source.clone(), matcher, rewriters: Vec::new(), records: Vec::new() };
        let (mut symbols, mut positions) = (HashMap::new(), HashMap::new());
        for (record, inputs) in recorded {
            let context = reader.module.context();
            let path = match reader.property(record, "rewriter").map(|attr| context.attr_kind(attr)) {
                Some(AttrKind::SymbolRef(path)) => path.iter().map(|&name| context.name_text(name)).collect(),
                _ => Vec::new(),
            };
            let name = path.last().copied().unwrap_or_default();
            let function = reader.module.parent_op(op).and_then(|scope| {
                path.iter().try_fold(scope, |scope, name| {
                    let named = || reader.children(scope).filter_map(|child| Some((reader.symbol(child)?, child)));
                    symbols.entry(scope).or_insert_with(|| named().collect::<HashMap<_, _>>()).get(name).copied()
                })
            });
            let Some(function) = function.filter(|&function| reader.module.op_name_text(function) == "pdl_interp.func")
            else {
                let error = error(reader, record, format!("the rewriter @{} does not exist", path.join("::@")));
                return Err(
                    error.with_help("rewriters are `pdl_interp.func`s in `module @rewriters`, beside the matcher")
                );
            };
            let rewriter = *positions.entry(function).or_insert(this.rewriters.len());
            if rewriter == this.rewriters.len() {
                this.rewriters.push(FunctionReader::read(reader, function, Role::Rewriter)?.0);
            }
            let wanted = &this.rewriters[rewriter].kinds[..this.rewriters[rewriter].arguments];
            if wanted != inputs {
                let list = |kinds: &[Kind]| kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(", ");
                let message =
                    format!("the rewriter @{name} takes the arguments ({}), not ({})", list(wanted), list(&inputs));
                return Err(error(reader, record, message));
            }
            let benefit = reader.number(record, "benefit").and_then(|benefit| i16::try_from(benefit).ok());
            let benefit =
                benefit.ok_or_else(|| error(reader, record, "the benefit is not between 0 and 32767".to_owned()))?;
            let matched_ops = reader.module.operand_count(record) - inputs.len();
            this.records.push(Record {
                benefit: benefit as u16,
                name: name.into(),
                rewriter,
                matched_ops,
                site: reader.site(record),
            });
        }
        Ok(this)
    }

    pub(crate) fn check_function(reader: &mut Reader<'_>, op: Op) -> Result<(), Diagnostic> {
        FunctionReader::read(reader, op, Role::Unused).map(drop)
    }
}

impl<'r, 'm> FunctionReader<'r, 'm> {
    #[expect(clippy::type_complexity, reason = "it is the field `records`")]
    fn read(reader: &'r mut Reader<'m>, op: Op, role: Role) -> Result<(Function, Vec<(Op, Vec<Kind>)>), Diagnostic> {
        let module = reader.module;
        let (handles, blocks, records) = Default::default();
        let mut this = Self { reader, op, role, function: Function::default(), handles, blocks, records };
        let (region, entry) = this.body(op)?;
        this.function.arguments = this.define(op, module.arguments(entry).iter().copied())?.len();
        this.region(op, region, None)?;
        Ok((this.function, this.records))
    }

    fn error(&self, op: Op, message: impl std::fmt::Display) -> Diagnostic {
        let error = Diagnostic::error(format!("in @{}, {message}", self.reader.symbol(self.op).unwrap_or_default()));
        self.reader.site(op).point(error, self.reader.source, "")
    }

    fn body(&self, op: Op) -> Result<(Region, Block), Diagnostic> {
        let module = self.reader.module;
        let body = module.regions(op).first().and_then(|&region| Some((region, *module.blocks(region).first()?)));
        body.ok_or_else(|| self.error(op, format!("`{}` has no body", module.op_name_text(op))))
    }

    fn define(&mut self, op: Op, values: impl Iterator<Item = Value>) -> Result<Vec<Handle>, Diagnostic> {
        let mut handles = Vec::new();
        for value in values {
            let kind = self
                .reader
                .kind(value)
                .ok_or_else(|| self.error(op, "a value's type is not one that patterns can use"))?;
            handles.push(Handle(self.function.kinds.len()));
            self.handles.insert(value, Handle(self.function.kinds.len()));
            self.function.kinds.push(kind);
        }
        Ok(handles)
    }

    fn new_block(&mut self) -> BlockId {
        self.function.block_count += 1;
        BlockId(self.function.block_count - 1)
    }

    fn block_id(&mut self, block: Block) -> BlockId {
        self.blocks.get(&block).copied().unwrap_or_else(|| {
            let id = self.new_block();
            self.blocks.insert(block, id);
            id
        })
    }

    /// The blocks that can be reached, in reverse post-order.
    fn ordered(&self, region: Region) -> Result<Vec<Block>, Diagnostic> {
        let module = self.reader.module;
        let successors =
            |block: Block| module.last_op(block).map_or(&[][..], |last| module.successors(last)).iter().rev();
        let entry = module.blocks(region)[0];
        let (mut order, mut path) = (Vec::new(), vec![(entry, successors(entry))]);
        let (mut seen, mut finished): (HashSet<Block>, HashSet<Block>) = (HashSet::from([entry]), HashSet::new());
        while let Some((block, rest)) = path.last_mut() {
            match rest.next() {
                Some(&next) if seen.insert(next) => path.push((next, successors(next))),
                Some(next) if finished.contains(next) || self.role == Role::Unused => {}
                Some(_) => {
                    let error = self
                        .error(module.last_op(*block).unwrap_or(self.op), "a branch leads back, and would never end");
                    return Err(error.with_help("loop with `pdl_interp.foreach`"));
                }
                None => {
                    finished.insert(*block);
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        Ok(order)
    }

    /// `repeat` ends the loop that the region is the body of. The parser limits how deep this recurses.
    fn region(&mut self, owner: Op, region: Region, repeat: Option<BlockId>) -> Result<(), Diagnostic> {
        let module = self.reader.module;
        for (position, block) in self.ordered(region)?.into_iter().enumerate() {
            if position > 0 && !module.arguments(block).is_empty() {
                return Err(
                    self.error(module.first_op(block).unwrap_or(owner), "only the first block may have arguments")
                );
            }
            let steps = module.ops(block).map(|op| self.step(op, repeat)).collect::<Result<Vec<Step>, _>>()?;
            let last = steps
                .last()
                .filter(|last| !last.successors.is_empty() || matches!(last.operation, Operation::Finalize));
            let is_loop = matches!(
                last.ok_or_else(|| self.error(owner, "a block has no terminator"))?.operation,
                Operation::ForEach
            );
            let id = self.block_id(block);
            self.function.blocks.push((id, steps));
            if let Some(foreach) = module.last_op(block).filter(|_| is_loop) {
                let repeat = self.new_block();
                self.region(foreach, self.body(foreach)?.0, Some(repeat))?;
                let (operands, results, successors) = Default::default();
                let step = Step {
                    operation: Operation::Repeat,
                    operands,
                    results,
                    successors,
                    site: self.reader.site(foreach),
                };
                self.function.blocks.push((repeat, vec![step]));
            }
        }
        Ok(())
    }

    fn step(&mut self, op: Op, repeat: Option<BlockId>) -> Result<Step, Diagnostic> {
        let module = self.reader.module;
        let operands =
            module.operands(op).map(|operand| self.handles.get(&operand).copied()).collect::<Option<Vec<_>>>();
        let operands = operands.ok_or_else(|| self.error(op, "a value is used before it is defined"))?;
        let mut results = self.define(op, module.results(op))?;
        let mut successors: Vec<BlockId> = module.successors(op).iter().map(|&block| self.block_id(block)).collect();
        let full_name = module.op_name_text(op);
        let name = full_name.strip_prefix("pdl_interp.").unwrap_or_default();
        match name {
            "continue" => successors.push(repeat.ok_or_else(|| self.error(op, "`continue` is outside any loop"))?),
            "foreach" => {
                let entry = self.body(op)?.1;
                results = self.define(op, module.arguments(entry).iter().copied())?;
                successors.insert(0, self.block_id(entry));
            }
            _ if name.starts_with("switch_") && !successors.is_empty() => successors.rotate_left(1),
            _ => {}
        }
        let kinds =
            |handles: &[Handle]| handles.iter().map(|handle| self.function.kinds[handle.0]).collect::<Vec<Kind>>();
        let (given, made) = (kinds(&operands), kinds(&results));
        let operation = self.operation(op, name, &given).map_err(|reason| self.error(op, reason))?;
        if let Some(complaint) = self.complaint(&operation, &given, &made, successors.len()) {
            return Err(self.error(op, format!("`{full_name}` {complaint}")));
        }
        Ok(Step { operation, operands, results, successors, site: self.reader.site(op) })
    }

    fn operation(&mut self, op: Op, name: &str, given: &[Kind]) -> Result<Operation, String> {
        let side = if name.contains("operand") { Side::Operands } else { Side::Results };
        let reader = &mut *self.reader;
        let text = reader.string_property(op, "name").unwrap_or_default();
        let index = reader.number(op, "index");
        let constant =
            ["value", "constantValue", "type", "types"].into_iter().find_map(|name| reader.property(op, name));
        let listed = reader.property(op, "caseValues");
        let cases = if name.starts_with("switch_") { reader.array(listed) } else { constant.as_slice() };
        let mut constants = |spell: fn(&mut Reader<'_>, Attr) -> Result<Constant, String>| {
            cases.iter().map(|&case| spell(reader, case)).collect::<Result<_, _>>().map(Operation::Select)
        };
        let as_attr = |reader: &mut Reader<'_>, attr| reader.attr_text(attr).map(Constant::Attr);
        let as_type = |reader: &mut Reader<'_>, attr| reader.type_text(attr).map(Constant::Type);
        let as_types = |reader: &mut Reader<'_>, attr| reader.type_texts(attr).map(Constant::Types);
        Ok(match (name, constant) {
            ("get_operand" | "get_result", _) => Operation::Part(side, Part::One(index.unwrap_or(0))),
            ("get_operands" | "get_results", _) => Operation::Part(side, Part::of_group(index)),
            ("get_attribute", _) => Operation::Attr(text),
            ("get_attribute_type" | "get_value_type", _) => Operation::TypeOf,
            ("get_defining_op", _) => Operation::DefiningOp,
            ("get_users", _) => Operation::Users,
            ("extract", _) => Operation::Element(index.unwrap_or(0)),
            ("create_range", _) => Operation::Join,
            ("create_attribute", Some(value)) => Operation::Constant(as_attr(reader, value)?),
            ("create_type", Some(value)) => Operation::Constant(as_type(reader, value)?),
            ("create_types", Some(value)) => Operation::Constant(as_types(reader, value)?),
            ("is_not_null", _) => Operation::IsPresent,
            ("are_equal", _) => Operation::AreEqual,
            ("check_attribute" | "switch_attribute", _) => constants(as_attr)?,
            ("check_type" | "switch_type", _) => constants(as_type)?,
            ("check_types" | "switch_types", _) => constants(as_types)?,
            ("check_operation_name", _) => Operation::Select(vec![Constant::OpName(text)]),
            ("switch_operation_name", _) => constants(|reader, attr| Ok(Constant::OpName(reader.string(attr))))?,
            ("check_operand_count" | "check_result_count", _) => {
                let least = reader.number(op, "count").unwrap_or(0);
                let most = if reader.property(op, "compareAtLeast").is_some() { u32::MAX } else { least };
                Operation::Select(vec![Constant::Count { side, least, most }])
            }
            ("switch_operand_count" | "switch_result_count", _) => {
                // A splat may claim any number of cases, so no more are read than can be right.
                let counts = listed.and_then(|attr| reader.module.context().dense_values(attr)).into_iter().flatten();
                let counts =
                    counts.take(reader.module.successors(op).len()).map(|bits| bits.to_u64().unwrap_or(0) as u32);
                Operation::Select(counts.map(|count| Constant::Count { side, least: count, most: count }).collect())
            }
            ("apply_constraint", _) => Operation::Constraint {
                name: text,
                negated: reader.number(op, "isNegated").is_some_and(|flag| flag != 0),
            },
            ("branch" | "continue", _) => Operation::Branch,
            ("foreach", _) => Operation::ForEach,
            ("record_match", _) => {
                let [inputs] = reader.groups(op, given);
                self.records.push((op, inputs.to_vec()));
                Operation::Record(self.records.len() - 1)
            }
            ("finalize", _) => Operation::Finalize,
            ("create_operation", _) => {
                let names = reader.array(reader.property(op, "inputAttributeNames"));
                let typing = if reader.property(op, "inferredResultTypes").is_some() {
                    Typing::Inferred
                } else {
                    Typing::Listed
                };
                Operation::Create {
                    name: text,
                    attr_names: names.iter().map(|&name| reader.string(name)).collect(),
                    typing,
                }
            }
            ("replace", _) => Operation::Replace,
            ("erase", _) => Operation::Erase,
            ("apply_rewrite", _) => Operation::Native(text),
            _ => return Err(format!("`{}` cannot be run here", self.reader.module.op_name_text(op))),
        })
    }

    /// What is wrong with an op whose shape the verifier has passed.
    fn complaint(&self, operation: &Operation, given: &[Kind], made: &[Kind], successors: usize) -> Option<String> {
        let edits = matches!(
            operation,
            Operation::Create { .. } | Operation::Replace | Operation::Erase | Operation::Native(_)
        );
        let count = |kind: Kind| given.iter().filter(|given| given.element() == kind).count();
        Some(match operation {
            _ if edits && self.role == Role::Matcher => "changes the IR, which only a rewriter may do".to_owned(),
            Operation::Record(_) if self.role == Role::Rewriter => "cannot be in a rewriter".to_owned(),
            Operation::Select(cases) if cases.len() + 1 != successors => "needs one successor for each case".to_owned(),
            Operation::Constraint { negated: true, name } if !made.is_empty() => {
                format!("has results, but `{name}` is negated")
            }
            Operation::AreEqual if given.first() != given.last() => "compares two kinds of thing".to_owned(),
            Operation::Join if made.iter().any(|made| count(made.element()) != given.len()) => {
                "has a part of another kind than its result".to_owned()
            }
            Operation::Element(_) | Operation::ForEach
                if !given.iter().map(|range| range.element()).eq(made.iter().copied()) =>
            {
                "must give one element of its range".to_owned()
            }
            Operation::TypeOf if !given.iter().map(|of| of.is_range()).eq(made.iter().map(|ty| ty.is_range())) => {
                "must give a type for a value, and a range for a range".to_owned()
            }
            Operation::Create { name, attr_names, typing } => {
                let infers = |traits: OpTraits| traits.contains(OpTraits::INFERS_TYPES);
                let definition = self.reader.module.context().dialects().op(name);
                if attr_names.len() != count(Kind::Attr)
                    || attr_names.iter().collect::<HashSet<_>>().len() != attr_names.len()
                {
                    format!("must give `{name}` one value for each attribute name, and no name twice")
                } else if *typing == Typing::Inferred && count(Kind::Type) > 0 {
                    format!("both infers and lists the result types of `{name}`")
                } else if *typing == Typing::Inferred
                    && !definition.is_some_and(|definition| infers(definition.traits()))
                {
                    format!("infers the result types of `{name}`, which has no known type inference")
                } else {
                    return None;
                }
            }
            _ => return None,
        })
    }
}
