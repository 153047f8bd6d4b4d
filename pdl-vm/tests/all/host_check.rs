//! The check for hosts passes a sound host, and names the rule for each way of breaking one.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use pdl_vm::{
    CastIr, EditIr, HostError, HostFault, HostRule, InsertPoint, NewOp, ReadIr, TypeChange, WalkIr, check_cast_host,
    check_host,
};
use pdlvm_ir::{Attr, Block, Location, Module, Name, Op, OpName, OpTemplate, Type, Value};

use crate::fixture::{find, module, program};

const PATTERNS: &str = r#"pdl.pattern : benefit(1) {
  %type = type : i32
  %one = attribute = 1 : i32
  %root = operation "arith.constant" {"value" = %one} -> (%type : !pdl.type)
  rewrite %root {
    %two = attribute = 2 : i32
    %new = operation "t.new" {"label" = %two} -> (%type : !pdl.type)
    replace %root with %new
  }
}"#;

const SAMPLE: &str = r#"func.func @f(%x: i32, %flag: i1) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %square = arith.muli %one, %one : i32
  %pair:2 = "t.groups"(%x, %one, %square) <{operandSegmentSizes = array<i32: 2, 1>}> {label = 3} : (i32, i32, i32) -> (i32, f32)
  %unused = arith.cmpi eq, %x, %one : i32
  scf.if %flag {
    "t.use"(%one, %pair#1) : (i32, f32) -> ()
  }
  cf.cond_br %flag, ^exit(%pair#0 : i32), ^aside
^aside:
  cf.br ^exit(%two : i32)
^unreachable:
  cf.br ^exit(%one : i32)
^exit(%result: i32):
  return %result : i32
}"#;

macro_rules! flaws {
    ($($flaw:ident breaks $rule:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        enum Flaw {
            $($flaw,)*
        }

        const FLAWS: &[(Flaw, HostRule)] = &[$((Flaw::$flaw, HostRule::$rule),)*];
    };
}

flaws! {
    CreatesNothing breaks Sample,
    MisspellsNames breaks Names,
    ConfusesAttrNames breaks Names,
    ReadsAttrsAnew breaks Constants,
    LacksALateAttr breaks Constants,
    LacksATemplate breaks Templates,
    PanicsPastTheLastOperand breaks Counts,
    HidesAResult breaks Counts,
    DefinesArguments breaks Definitions,
    ListsEachUserOnce breaks Users,
    ListsUsersForever breaks Users,
    LinksOpsInARing breaks Nesting,
    LosesParents breaks Nesting,
    HasNoSuccessors breaks Successors,
    BranchesOutOfTheRegion breaks Successors,
    TakesEveryHolderForAFunction breaks Standalone,
    SkipsASegment breaks Segments,
    SharesOpIndices breaks Indices,
    SharesAttrIndices breaks Indices,
    NumbersSomeTypes breaks Indices,
    ChangesIdentity breaks Identity,
    AlwaysAppends breaks Create,
    SwapsOperands breaks Create,
    CreatesAndRefuses breaks Refusal,
    MovesNoUses breaks ReplaceUses,
    TakesResultsForArguments breaks Blocks,
    HidesAnOpsSuccessors breaks Blocks,
    MakesNoRegions breaks Create,
    MovesNoOp breaks Move,
    MovesNoBlocks breaks Move,
    AddsNoArguments breaks AddBlock,
    ErasesNothing breaks Erase,
    RefusesToEraseRegions breaks Erase,
    OnlyClaimsToEraseBlocks breaks EraseBlocks,
    ComparesNoAttrs breaks Merging,
    TakesAllAttrsForEqual breaks Merging,
    IsolatesNothing breaks Isolation,
    ChainsAllBlocks breaks Dominators,
    CastsToTheOldType breaks Casts,
    KnowsNoCast breaks Casts,
    SetsNoType breaks Signatures,
    SetsNoOperand breaks Signatures,
}

thread_local! {
    // Not a field, since some of the traits' functions have no `self`.
    static FLAW: Cell<Option<Flaw>> = const { Cell::new(None) };
}

fn has(flaw: Flaw) -> bool {
    FLAW.get() == Some(flaw)
}

/// A module with at most one flaw.
struct Flawed {
    ir: Module,
    requests: u64,
}

macro_rules! forward {
    ($trait:ident: $(fn $name:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {$(
        fn $name(&self, $($parameter: $type),*) -> $result {
            $trait::$name(&self.ir, $($parameter),*)
        }
    )*};
}

impl ReadIr for Flawed {
    type Op = Op;
    type Value = Value;
    type Type = Type;
    type Attr = Attr;
    type OpName = OpName;
    type AttrName = Name;

    forward! { ReadIr:
        fn op_name(op: Op) -> OpName;
        fn operand_count(op: Op) -> usize;
        fn result(op: Op, position: usize) -> Option<Value>;
        fn attr(op: Op, name: Name) -> Option<Attr>;
        fn value_type(value: Value) -> Type;
    }

    fn resolve_op_name(&mut self, text: &str) -> Option<OpName> {
        self.ir.resolve_op_name(text)
    }

    fn resolve_attr_name(&mut self, text: &str) -> Option<Name> {
        self.ir.resolve_attr_name(if has(Flaw::ConfusesAttrNames) { "value" } else { text })
    }

    fn resolve_type(&mut self, text: &str) -> Result<Type, HostError> {
        self.ir.resolve_type(text)
    }

    fn resolve_attr(&mut self, text: &str) -> Result<Attr, HostError> {
        self.requests += 1;
        match FLAW.get() {
            Some(Flaw::ReadsAttrsAnew) => self.ir.resolve_attr(&self.requests.to_string()),
            Some(Flaw::LacksALateAttr) if text == "2 : i32" => Err(HostError::new("too large")),
            _ => self.ir.resolve_attr(text),
        }
    }

    fn spell_op_name(&self, name: OpName) -> String {
        self.ir.spell_op_name(name) + if has(Flaw::MisspellsNames) { "_op" } else { "" }
    }

    fn operand(&self, op: Op, position: usize) -> Option<Value> {
        let operand = self.ir.operand(op, position);
        if has(Flaw::PanicsPastTheLastOperand) { Some(operand.expect("out of bounds")) } else { operand }
    }

    fn result_count(&self, op: Op) -> usize {
        self.ir.result_count(op).min(if has(Flaw::HidesAResult) { 1 } else { usize::MAX })
    }

    fn defining_op(&self, value: Value) -> Option<Op> {
        self.ir.defining_op(value).or(has(Flaw::DefinesArguments).then(|| self.ir.root()))
    }

    fn users(&self, value: Value) -> impl Iterator<Item = Op> {
        let mut users: Vec<Op> = self.ir.users(value).collect();
        users.dedup_by(|left, right| has(Flaw::ListsEachUserOnce) && left == right);
        let count = if has(Flaw::ListsUsersForever) { usize::MAX } else { users.len() };
        users.into_iter().cycle().take(count)
    }

    fn operand_segments(&self, op: Op) -> Option<impl Iterator<Item = Range<usize>>> {
        Some(self.ir.operand_segments(op)?.skip(has(Flaw::SkipsASegment).into()))
    }

    fn identity(&self) -> u64 {
        if has(Flaw::ChangesIdentity) { self.requests } else { 0 }
    }

    fn op_index(op: Op) -> Option<usize> {
        Some(op.index() / if has(Flaw::SharesOpIndices) { 2 } else { 1 })
    }

    fn attr_index(_: Attr) -> Option<usize> {
        has(Flaw::SharesAttrIndices).then_some(0)
    }

    fn type_index(ty: Type) -> Option<usize> {
        static FIRST: std::sync::OnceLock<Type> = std::sync::OnceLock::new();
        (has(Flaw::NumbersSomeTypes) && *FIRST.get_or_init(|| ty) == ty).then_some(0)
    }
}

impl WalkIr for Flawed {
    type Block = Block;

    forward! { WalkIr:
        fn region_count(op: Op) -> usize;
        fn blocks(op: Op, region: usize) -> impl Iterator<Item = Block>;
        fn first_op(block: Block) -> Option<Op>;
        fn parent_block(op: Op) -> Option<Block>;
        fn is_removable(op: Op) -> bool;
        fn is_mergeable(op: Op) -> bool;
        fn arguments(block: Block) -> impl Iterator<Item = Value>;
    }

    fn have_same_attrs(&self, first: Op, second: Op) -> bool {
        has(Flaw::TakesAllAttrsForEqual) || !has(Flaw::ComparesNoAttrs) && self.ir.have_same_attrs(first, second)
    }

    fn hash_attrs(&self, op: Op, hasher: &mut impl Hasher) {
        self.ir.properties(op).hash(hasher);
    }

    fn is_isolated(&self, _: Op) -> bool {
        !has(Flaw::IsolatesNothing)
    }

    fn dominator_tree(&self, op: Op, region: usize) -> Vec<(Block, usize)> {
        let tree = WalkIr::dominator_tree(&self.ir, op, region);
        if has(Flaw::ChainsAllBlocks) { tree.into_iter().map(|node| node.0).zip(0..).collect() } else { tree }
    }

    fn supports_regions(&self) -> bool {
        true
    }

    fn argument_block(&self, value: Value) -> Option<Block> {
        if has(Flaw::TakesResultsForArguments) { self.ir.defining_block(value) } else { self.ir.argument_block(value) }
    }

    fn op_successors(&self, op: Op) -> impl Iterator<Item = Block> {
        self.ir.op_successors(op).filter(|_| !has(Flaw::HidesAnOpsSuccessors))
    }

    fn next_op(&self, op: Op) -> Option<Op> {
        self.ir.next_op(op).or(has(Flaw::LinksOpsInARing).then_some(op))
    }

    fn block_op(&self, block: Block) -> Option<Op> {
        self.ir.block_op(block).filter(|_| !has(Flaw::LosesParents))
    }

    fn is_standalone(&self, op: Op) -> bool {
        self.ir.is_standalone(op) || (has(Flaw::TakesEveryHolderForAFunction) && self.region_count(op) > 0)
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        let outer = self.blocks(self.ir.root(), 0).filter(|_| has(Flaw::BranchesOutOfTheRegion));
        WalkIr::successors(&self.ir, block).filter(|_| !has(Flaw::HasNoSuccessors)).chain(outer)
    }
}

impl EditIr for Flawed {
    type Template = OpTemplate;
    type Location = Location;

    forward! { EditIr:
        fn location(op: Op) -> Location;
    }

    fn template(&mut self, name: &str, attr_names: &[&str]) -> Result<OpTemplate, HostError> {
        self.ir.template(if has(Flaw::LacksATemplate) { "" } else { name }, attr_names)
    }

    fn create_op(&mut self, new: &NewOp<'_, Self>) -> Result<Op, HostError> {
        let (mut inner, mut operands) = (NewOp::new(new.template, new.location, new.at), new.operands.to_vec());
        match (FLAW.get(), new.at) {
            (Some(Flaw::CreatesNothing), _) => return Err(HostError::new("read-only")),
            (Some(Flaw::SwapsOperands), _) => operands.reverse(),
            (Some(Flaw::AlwaysAppends), InsertPoint::Before(op)) => {
                inner.at = InsertPoint::End(self.parent_block(op).unwrap());
            }
            _ => {}
        }
        (inner.operands, inner.attrs, inner.result_types) = (&operands, new.attrs, new.result_types);
        inner.regions = if has(Flaw::MakesNoRegions) { 0 } else { new.regions };
        let op = EditIr::create_op(&mut self.ir, &inner)?;
        if has(Flaw::CreatesAndRefuses) { Err(HostError::new("second thoughts")) } else { Ok(op) }
    }

    fn replace_uses(&mut self, from: Value, to: Value) {
        if !has(Flaw::MovesNoUses) {
            self.ir.replace_uses(from, to);
        }
    }

    fn erase_op(&mut self, op: Op) -> Result<(), HostError> {
        match FLAW.get() {
            Some(Flaw::ErasesNothing) => Ok(()),
            Some(Flaw::RefusesToEraseRegions) if self.region_count(op) > 0 => Err(HostError::new("not empty")),
            _ => EditIr::erase_op(&mut self.ir, op),
        }
    }

    fn add_block(&mut self, op: Op, region: usize, types: &[Type], location: &Location) -> Result<Block, HostError> {
        self.ir.add_block(op, region, if has(Flaw::AddsNoArguments) { &[] } else { types }, location)
    }

    fn move_op(&mut self, op: Op, anchor: Op) -> Result<(), HostError> {
        if has(Flaw::MovesNoOp) { Ok(()) } else { self.ir.move_op(op, anchor) }
    }

    fn move_blocks(&mut self, from: (Op, usize), to: (Op, usize)) -> Result<(), HostError> {
        if has(Flaw::MovesNoBlocks) { Ok(()) } else { EditIr::move_blocks(&mut self.ir, from, to) }
    }

    fn erase_blocks(&mut self, _: &[Block]) -> bool {
        has(Flaw::OnlyClaimsToEraseBlocks)
    }
}

impl CastIr for Flawed {
    fn create_cast(&mut self, value: Value, ty: Type) -> Result<Op, HostError> {
        self.ir.create_cast(value, if has(Flaw::CastsToTheOldType) { self.ir.value_type(value) } else { ty })
    }

    fn is_cast(&self, op: Op) -> bool {
        !has(Flaw::KnowsNoCast) && self.ir.is_cast(op)
    }

    fn signature_changes(
        &mut self,
        root: Op,
        new_ops: &[Op],
        _: &mut dyn FnMut(&mut Self, Op, Type) -> Type,
    ) -> Vec<TypeChange<Self>> {
        let changes = self.ir.signature_changes(root, new_ops, &mut |ir, _, _| ir.context_mut().int_type(7));
        changes.into_iter().map(|change| TypeChange::new(change.op, change.part, change.ty)).collect()
    }

    fn set_type(&mut self, change: &TypeChange<Self>) -> Result<(), HostError> {
        if has(Flaw::SetsNoType) {
            Ok(())
        } else {
            self.ir.set_type(&TypeChange::new(change.op, change.part, change.ty))
        }
    }

    fn set_operand(&mut self, op: Op, position: usize, value: Value) -> Result<(), HostError> {
        if has(Flaw::SetsNoOperand) { Ok(()) } else { CastIr::set_operand(&mut self.ir, op, position, value) }
    }
}

fn check(flaw: Option<Flaw>) -> Result<(), HostFault> {
    FLAW.set(flaw);
    let ir = module(SAMPLE);
    let root = ir.root();
    check_cast_host(&mut Flawed { ir, requests: 0 }, root, &program(PATTERNS))
}

#[test]
fn a_module_keeps_the_rules() {
    let mut ir = module(SAMPLE);
    let root = ir.root();
    check_cast_host(&mut ir, root, &program(PATTERNS)).unwrap();
    assert_eq!(ir.walk(root).count(), 1, "the check erases the sample");
    check(None).unwrap();
}

#[test]
fn each_flaw_is_put_down_to_its_rule() {
    for &(flaw, rule) in FLAWS {
        let outcome = check(Some(flaw));
        assert_eq!(outcome.as_ref().err().map(|fault| fault.rule), Some(rule), "{flaw:?}: {outcome:?}");
    }
}

#[test]
fn a_fault_says_what_happened_and_quotes_the_rule() {
    assert_eq!(
        format!("{:?}", check(Some(Flaw::PanicsPastTheLastOperand)).unwrap_err()),
        "the host panicked: out of bounds\n\
         rule Counts: `operand` and `result` give a value at each position below the count, and `None` from there on."
    );
}

#[test]
fn a_sample_that_tests_too_little_is_refused() {
    let (mut empty, mut nested) = (module(""), module(SAMPLE));
    let (root, function) = (empty.root(), find(&nested, "func.func"));
    assert_eq!(check_host(&mut empty, root, &program(PATTERNS)).unwrap_err().rule, HostRule::Sample);
    assert_eq!(check_host(&mut nested, function, &program(PATTERNS)).unwrap_err().rule, HostRule::Sample);
}
