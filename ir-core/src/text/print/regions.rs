//! Regions and blocks, written from an explicit stack.

use std::io;

use super::names::Counters;
use super::{Printer, Sink};
use crate::text::hooks;
use crate::{Block, Op, Region, Value};

/// What of a region is left to its op, or is implied.
#[derive(Clone, Copy)]
pub(crate) struct RegionStyle {
    /// Whether the entry block's label and arguments are written, if it has arguments.
    pub(crate) entry_arguments: bool,
    /// Whether the last op of the last block is written.
    pub(crate) terminator: bool,
    /// Whether an entry block with no ops gets a label, which tells it from no block at all.
    pub(crate) empty_block: bool,
}

impl RegionStyle {
    /// Everything is written.
    pub(crate) const WHOLE: Self = Self { entry_arguments: true, terminator: true, empty_block: true };
    /// The op has written the entry block's arguments.
    pub(crate) const BODY: Self = Self { entry_arguments: false, terminator: true, empty_block: false };
}

/// A region that belongs at an offset in the text of its op.
#[derive(Clone, Copy)]
pub(super) struct Hole {
    offset: usize,
    region: Region,
    style: RegionStyle,
    /// Its op is in generic form.
    pub(super) is_generic: bool,
}

/// What is left to do.
enum Task<'a> {
    Text(Vec<u8>),
    Open(Hole),
    /// The ops from `next` on, and then the region's blocks from `next_block` on.
    Continue {
        hole: Hole,
        next: Option<Op>,
        next_block: usize,
        default_dialect: Option<&'a str>,
    },
    Close(Counters),
}

impl<'a> Printer<'a> {
    /// `{ ... }`
    pub(crate) fn region(&mut self, region: Region, style: RegionStyle) {
        self.holes.push(Hole { offset: self.out.len(), region, style, is_generic: false });
    }

    /// `%arg0: i32`
    pub(crate) fn argument(&mut self, argument: Value) {
        self.value(argument);
        self.put(": ");
        self.ty(self.module.value_type(argument));
    }

    /// The `loc(...)` after an argument, if locations are printed.
    pub(crate) fn argument_location(&mut self, argument: Value) {
        if self.options.locations {
            self.trailing_location(self.module.value_location(argument));
        }
    }

    /// Writes `op` and all that is in it.
    pub(super) fn tree(&mut self, op: Op, sink: &mut Sink<'_>) -> io::Result<()> {
        let mut tasks = Vec::new();
        self.op(op, Some("builtin"));
        self.schedule_holes(&mut tasks);
        while let Some(task) = tasks.pop() {
            match task {
                Task::Text(text) => self.out.extend(text),
                Task::Open(hole) => self.open_region(hole, &mut tasks),
                Task::Continue { hole, next, next_block, default_dialect } => {
                    let blocks = self.module.blocks(hole.region);
                    let left_out =
                        blocks.last().filter(|_| !hole.style.terminator).and_then(|&last| self.module.last_op(last));
                    let next = self.ops_until_hole(next, left_out, default_dialect, sink)?;
                    if !self.holes.is_empty() {
                        tasks.push(Task::Continue { hole, next, next_block, default_dialect });
                        self.schedule_holes(&mut tasks);
                    } else if let Some(&block) = blocks.get(next_block) {
                        self.label(block);
                        let next = self.module.first_op(block);
                        tasks.push(Task::Continue { hole, next, next_block: next_block + 1, default_dialect });
                    }
                }
                Task::Close(saved) => {
                    self.names.leave_region(saved);
                    self.indent -= 1;
                    self.newline(0);
                    self.put("}");
                }
            }
            if self.holes.is_empty() {
                self.flush_if_full(sink)?;
            }
        }
        Ok(())
    }

    /// Writes ops from `next` on, up to and with the first that has regions. Returns the op after that.
    fn ops_until_hole(
        &mut self,
        mut next: Option<Op>,
        left_out: Option<Op>,
        default_dialect: Option<&str>,
        sink: &mut Sink<'_>,
    ) -> io::Result<Option<Op>> {
        while let Some(op) = next.filter(|_| next != left_out && self.holes.is_empty()) {
            self.flush_if_full(sink)?;
            next = self.module.next_op(op);
            self.newline(0);
            self.op(op, default_dialect);
        }
        Ok(next)
    }

    /// Takes back the text after the first hole, to be written between and after the regions.
    fn schedule_holes(&mut self, tasks: &mut Vec<Task<'a>>) {
        while let Some(hole) = self.holes.pop() {
            tasks.extend([Task::Text(self.out.split_off(hole.offset)), Task::Open(hole)]);
        }
    }

    fn open_region(&mut self, hole: Hole, tasks: &mut Vec<Task<'a>>) {
        let (module, blocks) = (self.module, self.module.blocks(hole.region));
        self.put("{");
        self.indent += 1;
        tasks.push(Task::Close(self.name_region(hole.region)));
        let Some(&entry) = blocks.first() else { return };
        let next = module.first_op(entry);
        let has_label = match module.arguments(entry) {
            [] => {
                (next.is_none() && (hole.style.empty_block || blocks.len() > 1))
                    || self.is_branched_to(hole.region, entry)
            }
            _ => hole.style.entry_arguments,
        };
        if has_label {
            self.label(entry);
        }
        // MLIR reads the regions of an op in generic form with the default of the ops around it, so none is used there.
        let owner = module.region_op(hole.region).filter(|_| !hole.is_generic);
        let default_dialect = owner.and_then(|owner| hooks::default_dialect(module.context(), module.op_name(owner)));
        tasks.push(Task::Continue { hole, next, next_block: 1, default_dialect });
    }

    fn is_branched_to(&self, region: Region, block: Block) -> bool {
        let mut ops = self.module.blocks(region).iter().flat_map(|&block| self.module.ops(block));
        ops.any(|op| self.module.successors(op).contains(&block))
    }

    /// Whether an entry block would need a label although its op has written its arguments. Such IR is not valid.
    pub(super) fn lacks_a_label(&self) -> bool {
        self.holes.iter().filter(|hole| !hole.style.entry_arguments).any(|hole| {
            let entry =
                self.module.blocks(hole.region).first().filter(|&&entry| !self.module.arguments(entry).is_empty());
            entry.is_some_and(|&entry| self.is_branched_to(hole.region, entry))
        })
    }

    fn label(&mut self, block: Block) {
        self.indent -= 1;
        self.newline(0);
        self.indent += 1;
        self.successor(block);
        if let arguments @ [_, ..] = self.module.arguments(block) {
            self.put("(");
            self.each(arguments, |printer, &argument| {
                printer.argument(argument);
                printer.argument_location(argument);
            });
            self.put(")");
        }
        self.put(":");
    }
}
