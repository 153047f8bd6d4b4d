//! Regions, blocks and the names of blocks.

use hashbrown::HashMap;

use super::{Argument, Parser};
use crate::lex::{ParseError, Parsed};
use crate::limits::MAX_PARTS;
use crate::text::hooks;
use crate::{Block, Location, Name, NewOp, Region};

/// What holds while one region is read.
pub(super) struct Scope<'a> {
    /// Most regions have no other label, and so need no table.
    first_label: Option<(&'a str, Label)>,
    labels: HashMap<&'a str, Label>,
    /// Where the region's text starts.
    pub(super) start: usize,
    outer_values: usize,
    default_dialect: Option<Name>,
}

impl Scope<'_> {
    fn label(&mut self, name: &str) -> Option<&mut Label> {
        match &mut self.first_label {
            Some((first, label)) if *first == name => Some(label),
            _ => self.labels.get_mut(name),
        }
    }
}

struct Label {
    block: Block,
    /// The first use, until the block is defined.
    awaited_at: Option<usize>,
}

impl<'a> Parser<'a> {
    pub(super) fn open_scope(&mut self, default_dialect: Option<Name>) {
        let (start, outer_values) = (self.position(), self.values.visible_count());
        self.scopes.push(Scope { first_label: None, labels: HashMap::new(), start, outer_values, default_dialect });
    }

    pub(super) fn close_scope(&mut self) -> Parsed {
        let scope = self.scopes.pop().expect("a scope is open");
        self.values.truncate(scope.outer_values);
        let labels = scope.first_label.iter().map(|(name, label)| (name, label)).chain(&scope.labels);
        match labels.filter_map(|(name, label)| Some((label.awaited_at?, *name))).min() {
            Some((start, name)) => {
                Err(ParseError::new(start..start + name.len(), format!("this region has no block `{name}`")))
            }
            None => Ok(()),
        }
    }

    /// The dialect of an op whose name has no dot. An op that names none leaves that of the ops around it.
    #[inline]
    pub(super) fn default_dialect(&self) -> Option<Name> {
        self.scopes.last()?.default_dialect
    }

    /// A region with no blocks, for an op whose custom form left one out.
    pub(crate) fn empty_region(&mut self) -> Parsed<Region> {
        let region = self.module().create_region();
        if region.index() > MAX_PARTS { Err(self.too_many_parts()) } else { Ok(region) }
    }

    fn new_block(&mut self) -> Parsed<Block> {
        self.check_room(1, 0)?;
        Ok(self.module().create_block())
    }

    /// `{ ... }`, whose entry block has `arguments`. With none, `{}` is a region with no blocks.
    pub(crate) fn region(&mut self, arguments: &[Argument]) -> Parsed<Region> {
        let region = self.open_region()?;
        self.nested(|parser| parser.blocks(region, arguments))?;
        self.close_scope()?;
        Ok(region)
    }

    fn open_region(&mut self) -> Parsed<Region> {
        self.expect(b'{')?;
        let own = self.ops.open.last().and_then(|&name| hooks::default_dialect(self.context(), name));
        let dialect = own.map(str::to_owned).map(|own| self.context_mut().name(&own));
        self.open_scope(dialect.or(self.default_dialect()));
        self.empty_region()
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument]) -> Parsed {
        let mut block = self.entry_block(region, arguments)?;
        loop {
            match (self.peek(), block) {
                (b'}', _) => break,
                (b'^', _) | (_, None) => block = Some(self.labelled_block(region)?),
                (0, _) => break,
                (_, Some(block)) => self.ops(block)?,
            }
        }
        self.expect(b'}')
    }

    /// The entry block, if it has no label.
    fn entry_block(&mut self, region: Region, arguments: &[Argument]) -> Parsed<Option<Block>> {
        if arguments.is_empty() && matches!(self.peek(), b'}' | b'^') {
            return Ok(None);
        } else if self.peek() == b'^' {
            return Err(self.error("the entry block cannot have a label, because its arguments are already named"));
        }
        let block = self.new_block()?;
        self.module().append_block(region, block);
        arguments.iter().try_for_each(|argument| self.add_argument(block, argument))?;
        Ok(Some(block))
    }

    fn labelled_block(&mut self, region: Region) -> Parsed<Block> {
        let start = self.position();
        let label = self.label()?;
        let block = label.block;
        if label.awaited_at.take().is_none() {
            let name = &self.text()[self.span_from(start)];
            return Err(self.error_from(start, format!("the block `{name}` is already defined")));
        }
        self.module().append_block(region, block);
        if self.peek() == b'(' {
            self.delimited(b"()", |parser| {
                parser.argument().and_then(|argument| parser.add_argument(block, &argument))
            })?;
        }
        self.expect(b':')?;
        Ok(block)
    }

    fn add_argument(&mut self, block: Block, argument: &Argument) -> Parsed {
        self.check_room(0, 1)?;
        let start = argument.name.position();
        let value = self.module().append_argument(block, argument.ty, Location::in_source(start));
        if let Some(written) = argument.location {
            self.locate_argument(value, written, start);
        }
        self.define(argument.name, value, 1)
    }

    fn label(&mut self) -> Parsed<&mut Label> {
        let start = self.position();
        let name = self.sigil_name(b'^', "a block, such as `^bb1`")?;
        let scope = self.scopes.len() - 1;
        if self.scopes[scope].label(name).is_none() {
            let label = Label { block: self.new_block()?, awaited_at: Some(start) };
            match &mut self.scopes[scope] {
                Scope { first_label: first @ None, .. } => *first = Some((name, label)),
                Scope { labels, .. } => _ = labels.insert(name, label),
            }
        }
        Ok(self.scopes[scope].label(name).expect("the label is known by now"))
    }

    /// `^name`
    pub(crate) fn successor(&mut self) -> Parsed<Block> {
        Ok(self.label()?.block)
    }

    /// The region's last block, which is added if it has none.
    pub(crate) fn ensure_block(&mut self, region: Region) -> Parsed<Block> {
        if let Some(&block) = self.module().blocks(region).last() {
            return Ok(block);
        }
        let block = self.new_block()?;
        self.module().append_block(region, block);
        Ok(block)
    }

    /// Ends the region with a bare op called `terminator`, unless it ends with a terminator. `start` is where the
    /// region's op is written. Returns the op if it is new.
    pub(crate) fn ensure_terminator(
        &mut self,
        region: Region,
        terminator: &str,
        start: usize,
    ) -> Parsed<Option<crate::Op>> {
        let block = self.ensure_block(region)?;
        self.check_room(1, 0)?;
        let module = self.module();
        let name = module.context_mut().op_name(terminator);
        let ends = |last| last == name || module.context().op_traits(last).contains(crate::OpTraits::TERMINATOR);
        if module.last_op(block).is_some_and(|last| ends(module.op_name(last))) {
            return Ok(None);
        }
        let op = module.create_op(&NewOp { location: Location::in_source(start), ..NewOp::new(name) });
        module.append_op(block, op);
        Ok(Some(op))
    }
}
