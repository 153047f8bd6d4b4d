//! Reads regions, blocks and successors.
//!
//! What a matched block declares is visible to the rest of the pattern. What a new region declares is visible only in it.

use pdl_vm::Kind;
use pdlvm_pattern::{Action, BlockVar, Def, OpSpec, Var, Vars};

use super::scopes::{Meaning, Scope};
use super::value::{Expr, Value};
use super::{Read, Reader, Reported, Span, all};
use crate::limits::MAX_REGIONS;
use crate::syntax::{Node, SyntaxKind as K, child, token};

/// A new block whose ops are read once its op is created.
pub(super) struct Unfilled {
    block: BlockVar,
    node: Node,
    scope: Scope,
}

/// The statements of a block, with a label or without.
fn statements_of(block: &Node) -> impl Iterator<Item = Node> + use<> {
    child(block, K::Body).unwrap_or_else(|| block.clone()).children()
}

fn name_of(label: &Node) -> Read<String> {
    token(label, K::Identifier).map(|name| format!("^{}", name.text())).ok_or(Reported)
}

impl Reader<'_> {
    /// The block that `^name` stands for.
    pub(super) fn block_named(&mut self, label: &Node) -> Read<BlockVar> {
        match self.look_up(&name_of(label)?, self.span(label))? {
            Value::Block(block) => Ok(block),
            _ => Err(Reported),
        }
    }

    fn new_block(&mut self, label: Option<&Node>, span: Span) -> Read<BlockVar> {
        let block = self.draft.builder.declare_block(self.site(span));
        if let Some(label) = label {
            let name = name_of(label)?;
            self.draft.builder.block_mut(block).name = Some(name[1..].into());
            self.define(&name, Meaning::Value(Value::Block(block)), span)?;
        }
        Ok(block)
    }

    /// In a match, the first mention of a label declares it.
    fn matched_block(&mut self, label: &Node) -> Read<BlockVar> {
        match self.meaning(&name_of(label)?) {
            None => self.new_block(Some(label), self.span(label)),
            Some(_) => self.block_named(label),
        }
    }

    pub(super) fn successors(&mut self, list: &Node) -> Read<Vec<BlockVar>> {
        all(
            list.children(),
            |label| if self.is_matching() { self.matched_block(&label) } else { self.block_named(&label) },
        )
    }

    /// Adds `op` to the block whose ops are being read, if there is one.
    pub(super) fn list_in_block(&mut self, op: Var) {
        if let Some(block) = self.draft.block {
            let ops = &mut self.draft.builder.block_mut(block).ops;
            ops.extend((ops.last() != Some(&op)).then_some(op));
        }
    }

    fn read_ops(&mut self, block: BlockVar, node: &Node) -> Read {
        let outer = self.draft.block.replace(block);
        let outcome = self.statements(statements_of(node));
        self.draft.block = outer;
        outcome
    }

    /// Reads the `regions` of an op as far as that can be done before the op is declared. For a new op, that leaves its blocks' ops.
    pub(super) fn open_regions(&mut self, regions: &[Node], spec: &mut OpSpec, span: Span) -> Read<Vec<Unfilled>> {
        if regions.len() > MAX_REGIONS {
            return self.error(span, format!("an op can be written with at most {MAX_REGIONS} regions"));
        }
        let mut unfilled = Vec::new();
        spec.regions = all(regions, |region| {
            if self.is_matching() {
                return all(region.children(), |block| self.match_block(&block))
                    .map(|blocks| Some(blocks).filter(|blocks| !blocks.is_empty()));
            }
            let scope = self.scopes.open(self.scope);
            let blocks = all(region.children(), |block| self.declare_block(&block, scope))?;
            unfilled.extend(blocks.iter().zip(region.children()).map(|(&block, node)| Unfilled { block, node, scope }));
            Ok(Some(blocks))
        })?;
        Ok(unfilled)
    }

    fn match_block(&mut self, node: &Node) -> Read<BlockVar> {
        let label = child(node, K::Label);
        let block = label.as_ref().map_or_else(|| Ok(None), |label| self.matched_block(label).map(Some))?;
        let block = block.map_or_else(|| self.new_block(None, self.span(node)), Ok)?;
        if let Some(label) = label.filter(|_| !self.draft.listed_blocks.insert(block)) {
            return self.error(self.span(&label), format!("`{}` is already a block of a region", name_of(&label)?));
        }
        if let Some(list) = child(node, K::Arguments) {
            let arguments = self.exprs(&list)?;
            let arguments = all(&arguments, |argument| match argument.value {
                Value::Var(var)
                    if self.pattern()[var].kind.element() == Kind::Value
                        && !matches!(self.pattern()[var].def, Def::Range(_)) =>
                {
                    Ok(var)
                }
                _ => self.mismatch(argument, "`Value` or `ValueRange`"),
            })?;
            self.set_arguments(block, arguments, &list)?;
        }
        self.read_ops(block, node).map(|()| block)
    }

    fn set_arguments(&mut self, block: BlockVar, arguments: Vec<Var>, list: &Node) -> Read {
        self.check_one_range(&arguments, self.span(list))?;
        self.draft.builder.block_mut(block).arguments = Some(Vars::from_vec(arguments));
        Ok(())
    }

    /// Defines its label and its arguments in the scope of its `region`. Their types are read outside that, since they are needed
    /// before any of the region exists.
    fn declare_block(&mut self, node: &Node, region: Scope) -> Read<BlockVar> {
        let label = child(node, K::Label);
        let span = self.span(label.as_ref().unwrap_or(node));
        let block = self.within(region, |reader| reader.new_block(label.as_ref(), span))?;
        if let Some(list) = child(node, K::Arguments) {
            let arguments = all(list.children(), |argument| self.new_argument(&argument, region))?;
            self.set_arguments(block, arguments, &list)?;
        }
        Ok(block)
    }

    fn new_argument(&mut self, node: &Node, region: Scope) -> Read<Var> {
        let described = (node.kind() == K::Variable).then(|| self.parameter(node)).transpose()?;
        let Some(described) = described
            .filter(|it| it.ty.kind.element() == Kind::Value && it.type_var.is_some() && it.constraints.is_empty())
        else {
            let help = "write `name: Value<type>`, or `name: ValueRange<types>`";
            return self.error_with_help(self.span(node), "the argument of a new block needs a type", help);
        };
        let argument = self.declare(Def::Operand { ty: described.type_var }, described.ty.kind, described.span);
        self.within(region, |reader| reader.name_variable(node, Value::Var(argument))).map(|_| argument)
    }

    /// Reads the ops in the blocks of the new `op`.
    pub(super) fn fill_regions(&mut self, op: Var, unfilled: Vec<Unfilled>) -> Read {
        let outcome = all(&unfilled, |Unfilled { block, node, scope }| {
            self.draft.builder.act(Action::InsertIn(*block));
            self.within(*scope, |reader| reader.read_ops(*block, node))
        });
        if !unfilled.is_empty() {
            self.draft.builder.act(Action::InsertAfter(op));
        }
        outcome.map(drop)
    }

    fn block_of(&mut self, expr: &Expr) -> Read<BlockVar> {
        if let Value::Block(block) = expr.ungrouped().value {
            Ok(block)
        } else {
            self.mismatch(expr, "a block, such as `^body`")
        }
    }

    pub(super) fn op_count(&mut self, block: &Expr, span: Span) -> Read<Value> {
        let block = self.block_of(block)?;
        let ops = self.derive(Def::Ops(block), Kind::Ops, span);
        Ok(Value::Var(self.compute("op_count", &[ops], Kind::Attr, span)))
    }

    pub(super) fn inline_block(&mut self, [block, before, values]: &[Expr; 3], span: Span) -> Read<Value> {
        if self.is_matching() {
            return self.error_with_help(
                span,
                "`inline_block` is a rewrite, and cannot be called in a match",
                "call it after `with`",
            );
        }
        let (block, before, values) =
            (self.block_of(block), self.var_of(before, Kind::Op), self.var_of(values, Kind::Values));
        let (results, site) = (self.declare(Def::Native, Kind::Values, span), self.site(span));
        self.draft.builder.act(Action::Inline { block: block?, before: before?, values: values?, results, site });
        Ok(Value::Var(results))
    }
}
