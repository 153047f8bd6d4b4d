//! Runs the commonest rewrite without interpreting it: one that swaps the root for a new op, made of operands and
//! attributes of the match, and perhaps of one other new op, such as a constant.
//!
//! Such a rewrite is decoded once. Whatever is unusual about one of its runs is left to [`Machine::rewrite`].

use std::num::NonZeroU32;

use super::registers::Registers;
use super::{Candidate, Machine};
use crate::bytecode::*;
use crate::ledger::{Ledger, create_op, substitute};
use crate::{Host, HostError, InsertPoint, Kind, NewOp, RewriteError};

/// A list that is short enough to keep in place.
#[derive(Clone, Copy)]
struct Few<T, const N: usize> {
    length: u8,
    items: [T; N],
}

impl<T: Copy, const N: usize> Few<T, N> {
    fn new(filler: T) -> Self {
        Self { length: 0, items: [filler; N] }
    }

    fn push(&mut self, item: T) -> Option<()> {
        *self.items.get_mut(usize::from(self.length))? = item;
        self.length += 1;
        Some(())
    }

    #[inline(always)]
    fn as_slice(&self) -> &[T] {
        &self.items[..usize::from(self.length).min(N)]
    }
}

/// An op's register, and the position of one of its operands or results.
#[derive(Clone, Copy)]
struct Part(u8, u8);

#[derive(Clone, Copy)]
enum Origin<Constant, Matched> {
    Constant(Constant),
    Matched(Matched),
}

const MOST_OPERANDS: usize = 8;
const MOST_ATTRS: usize = 4;
const MOST_MATCHED: usize = 16;

/// What a new op is made of.
struct Recipe<H: Host> {
    template: TemplateId,
    /// The template's place among the linked ones.
    slot: u32,
    ty: Origin<H::Type, Part>,
    /// `None` stands for the result of the [helper](Swap::helper).
    operands: Few<Option<Part>, MOST_OPERANDS>,
    attrs: Few<Origin<H::Attr, u8>, MOST_ATTRS>,
}

impl<H: Host> Recipe<H> {
    /// Fills in the operands that exist already, appends the attributes and returns the type. `None` if a part is null.
    #[inline(always)]
    fn gather(
        &self,
        host: &H,
        registers: &Registers<H>,
        operands: &mut [H::Value; MOST_OPERANDS],
        attrs: &mut Vec<H::Attr>,
    ) -> Option<H::Type> {
        for (operand, part) in operands.iter_mut().zip(self.operands.as_slice()) {
            if let &Some(Part(of, position)) = part {
                *operand = host.operand(registers.ops[of.into()]?, position.into())?;
            }
        }
        for &origin in self.attrs.as_slice() {
            attrs.push(match origin {
                Origin::Constant(attr) => attr,
                Origin::Matched(register) => registers.attrs[register.into()]?,
            });
        }
        Some(match self.ty {
            Origin::Constant(ty) => ty,
            Origin::Matched(Part(of, position)) => {
                host.value_type(host.result(registers.ops[of.into()]?, position.into())?)
            }
        })
    }
}

struct Swap<H: Host> {
    /// An op that is created first.
    helper: Option<Box<Recipe<H>>>,
    heir: Recipe<H>,
    replaced: u8,
    /// The ops whose locations the new ops get. None if that is just the replaced one.
    matched: Few<u8, MOST_MATCHED>,
}

enum Decoded<H: Host> {
    NotYet,
    Swap(Swap<H>),
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct SwapId(NonZeroU32);

impl SwapId {
    pub(super) const FIRST: SwapId = SwapId(NonZeroU32::MIN);

    /// Returns this id, and becomes the next.
    pub(super) fn advance(&mut self) -> SwapId {
        std::mem::replace(self, SwapId(self.0.saturating_add(1)))
    }

    /// A rewrite is decoded once to read the search's registers, and once to read inputs that were copied.
    #[inline(always)]
    fn slot(self, has_inputs: bool) -> usize {
        2 * self.0.get() as usize + usize::from(has_inputs)
    }
}

pub(super) struct Swaps<H: Host>(Vec<Decoded<H>>);

impl<H: Host> Default for Swaps<H> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<H: Host> Machine<'_, H> {
    /// Rewrites the best match, if that is a swap of `root`. No one may be listening. `false` if nothing was done.
    #[inline(always)]
    pub(crate) fn swap(&mut self, host: &mut H, ledger: &mut Ledger<H>, root: H::Op) -> Result<bool, RewriteError> {
        match self.best.as_ref().and_then(|best| best.swap) {
            Some(id) if self.profile.is_none() => self.run_swap(host, ledger, root, id.slot(self.has_inputs)),
            _ => Ok(false),
        }
    }

    #[inline(never)]
    fn run_swap(
        &mut self,
        host: &mut H,
        ledger: &mut Ledger<H>,
        root: H::Op,
        slot: usize,
    ) -> Result<bool, RewriteError> {
        let (Some(Decoded::Swap(swap)), parts) = (self.swaps.0.get(slot), &mut self.parts) else {
            return self.decode_and_swap(host, ledger, root, slot);
        };
        let registers = if self.has_inputs { &self.inputs } else { &self.registers };
        let op = |register: u8| registers.ops[register.into()];
        if op(swap.replaced) != Some(root) || !ledger.can_substitute(host, root) {
            return Ok(false);
        }
        let Some(filler) = host.result(root, 0) else { return Ok(false) };
        let mut operands = [filler; MOST_OPERANDS];
        parts.attrs.clear();
        let Some(ty) = swap.heir.gather(host, registers, &mut operands, &mut parts.attrs) else { return Ok(false) };
        let location = if swap.matched.length == 0 {
            host.location(root)
        } else {
            let mut matched = [root; MOST_MATCHED];
            for (matched, &register) in matched.iter_mut().zip(swap.matched.as_slice()) {
                let Some(op) = op(register) else { return Ok(false) };
                *matched = op;
            }
            host.fuse_locations(&matched[..swap.matched.as_slice().len()])
        };
        let template = |recipe: &Recipe<H>| (&self.links.templates[recipe.slot as usize].template, &location);
        let operands = &mut operands[..swap.heir.operands.as_slice().len()];
        if let Some(helper) = &swap.helper {
            match create_helper(host, ledger, (root, filler), helper, template(helper), registers, &mut parts.attrs) {
                Ok(Some(result)) => {
                    let parts = operands.iter_mut().zip(swap.heir.operands.as_slice());
                    parts.filter(|(_, part)| part.is_none()).for_each(|(operand, _)| *operand = result);
                }
                Ok(None) => return Ok(false),
                Err(error) => return Err(self.refusal(helper.template, error)),
            }
        }
        match substitute(host, ledger, root, template(&swap.heir), operands, &parts.attrs, ty) {
            Ok(()) => Ok(true),
            Err(error) => Err(self.refusal(swap.heir.template, error)),
        }
    }

    #[cold]
    fn refusal(&self, template: TemplateId, error: HostError) -> RewriteError {
        RewriteError::from(error).within(&self.creating(template))
    }

    #[cold]
    fn decode_and_swap(
        &mut self,
        host: &mut H,
        ledger: &mut Ledger<H>,
        root: H::Op,
        slot: usize,
    ) -> Result<bool, RewriteError> {
        self.swaps.0.resize_with(self.swaps.0.len().max(slot + 1), || Decoded::NotYet);
        let (Decoded::NotYet, Some(best)) = (&self.swaps.0[slot], self.best) else { return Ok(false) };
        self.swaps.0[slot] = self.as_swap(host, best).map_or(Decoded::Other, Decoded::Swap);
        self.run_swap(host, ledger, root, slot)
    }

    fn as_swap(&mut self, host: &mut H, best: Candidate) -> Option<Swap<H>> {
        let tables = self.tables;
        let inputs = Inputs { tables, list: best.inputs, are_copied: self.has_inputs };
        let (row, input_ops) = (tables.pattern(best.pattern), inputs.of_kind(Kind::Op).count());
        let mut code = tables.code[best.entry.get() as usize..].iter().map_while(Instr::decode).peekable();
        let (mut helper, mut created) = (None, None);
        if let Some(&Instr::Create { template, parts, to }) = code.peek() {
            helper = Some(Box::new(self.as_recipe(host, &inputs, template, parts, None)?));
            created = Some(OpIn(to.0)).filter(|_| to.index() >= input_ops);
            created.and(code.next())?;
        }
        let Instr::ReplaceWithNew { op, template, parts } = code.next()? else { return None };
        let heir = self.as_recipe(host, &inputs, template, parts, created)?;
        let (mut matched, mut matched_inputs) = (Few::new(0), input_ops - row.matched_ops as usize..input_ops);
        if row.creates && matched_inputs != (op.index()..op.index() + 1) {
            matched_inputs.try_for_each(|input| matched.push(inputs.register(Kind::Op, input)?))?;
        }
        Some(Swap { helper, heir, replaced: inputs.register(Kind::Op, op.index())?, matched })
    }

    fn as_recipe(
        &mut self,
        host: &mut H,
        inputs: &Inputs<'_>,
        template: TemplateId,
        parts: ListId,
        helper: Option<OpIn>,
    ) -> Option<Recipe<H>> {
        let (tables, links) = (&self.tables, &mut self.links);
        let slot = links.template_slot(tables, host, template).ok().filter(|&slot| !links.templates[slot].infers)?;
        let part = |op: OpIn, position: u8| Some(Part(inputs.register(Kind::Op, op.index())?, position));
        let (mut operands, mut attrs) = (Few::new(None), Few::new(Origin::Matched(0)));
        let mut types = Few::<_, 1>::new(None);
        for item in tables.items(parts) {
            match item {
                Item::Operand(op, position) => operands.push(Some(part(op, position)?)),
                Item::Result(op, 0) if Some(op) == helper => operands.push(None),
                Item::Register(Kind::Attr, attr) => {
                    attrs.push(Origin::Matched(inputs.register(Kind::Attr, attr.index())?))
                }
                Item::LateAttr(id) => attrs.push(Origin::Constant(links.late_attr(tables, host, id).ok()?)),
                Item::ResultType(op, position) => types.push(Some(Origin::Matched(part(op, position)?))),
                Item::LateType(id) => types.push(Some(Origin::Constant(links.late_type(tables, host, id).ok()?))),
                _ => None,
            }?;
        }
        Some(Recipe { template, slot: slot as u32, ty: types.items[0]?, operands, attrs })
    }
}

/// Creates an op before `root` and returns its result. `None` if a part is null. It leaves `attrs` as they were.
#[inline(never)]
fn create_helper<H: Host>(
    host: &mut H,
    ledger: &mut Ledger<H>,
    (root, filler): (H::Op, H::Value),
    recipe: &Recipe<H>,
    (template, location): (&H::Template, &H::Location),
    registers: &Registers<H>,
    attrs: &mut Vec<H::Attr>,
) -> Result<Option<H::Value>, HostError> {
    let (mut operands, earlier) = ([filler; MOST_OPERANDS], attrs.len());
    let Some(ty) = recipe.gather(host, registers, &mut operands, attrs) else { return Ok(None) };
    let (operands, at) = (&operands[..recipe.operands.as_slice().len()], InsertPoint::Before(root));
    let op = create_op(
        host,
        &NewOp { template, operands, attrs: &attrs[earlier..], result_types: Some(&[ty]), location, at },
    )?;
    attrs.truncate(earlier);
    ledger.enter(host, op);
    host.result(op, 0).map(Some).ok_or_else(HostError::lacks_result)
}

/// The inputs of a match, and which registers hold them.
struct Inputs<'p> {
    tables: Tables<'p>,
    list: ListId,
    are_copied: bool,
}

impl Inputs<'_> {
    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Item> {
        self.tables.items(self.list).filter(move |item| item.kind() == kind)
    }

    /// The register that holds what the rewrite's code calls register number `input`.
    fn register(&self, kind: Kind, input: usize) -> Option<u8> {
        match self.of_kind(kind).nth(input)? {
            _ if self.are_copied => u8::try_from(input).ok(),
            Item::Register(_, register) => u8::try_from(register.0).ok(),
            _ => None,
        }
    }
}
