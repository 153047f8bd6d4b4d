//! All standard natives, for an IR in another language that can print and parse its types and attributes as MLIR does.
//!
//! Such a host need not say how it stores constants. Each one that a native is given is copied into a [`Mirror`], which is
//! a module of pdlvm's own, and the native's results are copied back. This module serves the hosts in pdlvm's repository,
//! and is no part of the promised interface.

mod constants;
mod mirror;

use std::cell::RefCell;
use std::iter::successors;
use std::rc::Rc;

use pdl_vm::{Caller, Entity, Host, HostError, Kind, Natives, RewriteError, Rewriter};

use crate::ConstantIr;
use crate::module::retype::lists_name;
use crate::nesting::parent;
pub use mirror::Mirror;

/// An IR whose constants the natives know by their text.
pub trait ForeignIr: Host + Sized + 'static {
    /// Where the copies of its constants are kept.
    fn mirror(&self) -> &Mirror<Self>;

    /// The type as MLIR prints it.
    fn type_text(&self, ty: Self::Type) -> String;

    /// The attribute as MLIR prints it.
    fn attr_text(&self, attr: Self::Attr) -> String;

    /// [`resolve_type`](pdl_vm::ReadIr::resolve_type), through a shared reference.
    fn parse_type(&self, text: &str) -> Result<Self::Type, HostError>;

    /// [`resolve_attr`](pdl_vm::ReadIr::resolve_attr), through a shared reference.
    fn parse_attr(&self, text: &str) -> Result<Self::Attr, HostError>;

    /// The attribute that is the value of a constant-like op.
    fn constant_of(&self, op: Self::Op) -> Option<Self::Attr>;

    /// Whether the op is no terminator, and neither it nor an op in it touches memory, can trap or can loop for ever.
    fn is_pure(&self, op: Self::Op) -> bool;

    /// Gives `to` each attribute of `from` that it lacks or has at its default.
    fn copy_attrs(&mut self, from: Self::Op, to: Self::Op) -> Result<(), HostError>;

    /// Gives `op` empty regions until it has `count`. The result is `op`, or a copy right before it that has taken its blocks.
    fn with_regions(&mut self, op: Self::Op, count: usize) -> Result<Self::Op, HostError>;

    // The rest only save time. `None` means that the general way is to be taken.

    /// Whether `first` comes before `second`, which is in the same block.
    fn is_before(&self, _first: Self::Op, _second: Self::Op) -> Option<bool> {
        None
    }

    /// The type and the bits of an integer that is at most 64 bits wide.
    fn word(&self, _attr: Self::Attr) -> Option<(Self::Type, u64)> {
        None
    }

    /// The integer of type `ty` with these bits.
    fn word_attr(&self, _ty: Self::Type, _bits: u64) -> Option<Self::Attr> {
        None
    }

    /// The elements of a dense constant that is no splat. Each takes whole bytes, least significant first.
    fn elements(&self, _attr: Self::Attr) -> Option<&[u8]> {
        None
    }

    /// The constant of the shaped type `ty` with these elements.
    fn elements_attr(&self, _ty: Self::Type, _bytes: &[u8]) -> Option<Self::Attr> {
        None
    }
}

/// Every standard native but those of the convert driver.
pub fn natives<H: ForeignIr>() -> Natives<'static, H> {
    let mut natives = crate::table::for_host();
    add_mirrored(&mut natives);
    let is_poison = |host: &H, op: Option<H::Op>| {
        let attr = op.and_then(|op| host.constant_of(op));
        attr.and_then(|attr| mirror::ask_of_attr(host, attr, |ir, attr| Some(ir.context().is_poison_attr(attr))))
            == Some(true)
    };
    natives
        .constraint("is_poison", move |host: &H, value: H::Value| is_poison(host, host.defining_op(value)))
        .constraint("is_poison_op", move |host: &H, op: H::Op| is_poison(host, Some(op)))
        .constraint("is_pure", |host: &H, op: H::Op| host.is_pure(op))
        .constraint("is_before", is_before::<H>)
        .constraint("is_named", |host: &H, op: H::Op, names: H::Attr| {
            let name = host.spell_op_name(host.op_name(op));
            mirror::ask_of_attr(host, names, |ir, names| Some(lists_name(ir, names, &name))) == Some(true)
        })
        .rewrite("copy_attrs", |rewriter: &mut Rewriter<'_, H>, from: H::Op, to: H::Op| {
            rewriter.modify(to, |host| host.copy_attrs(from, to)).map_err(RewriteError::from)
        })
        .rewrite("move_regions", move_regions::<H>)
        .rewrite("move_region", move_region::<H>);
    crate::finish(natives)
}

/// Adds each native of pdlvm's own IR that `natives` lacks, and that takes and gives only types and attributes.
fn add_mirrored<H: ForeignIr>(natives: &mut Natives<'static, H>) {
    let own = Rc::new(RefCell::new(crate::for_module()));
    for (name, signature) in own.borrow().iter() {
        let mut kinds = signature.arguments.iter().chain(&signature.results);
        if !kinds.all(|kind| matches!(kind.element(), Kind::Type | Kind::Attr))
            || name.starts_with("convert")
            || natives.signatures(name).any(|known| known.arguments == signature.arguments)
        {
            continue;
        }
        let shared = (own.clone(), Rc::<str>::from(name));
        let (own, called) = shared.clone();
        natives.with_signature(
            name,
            signature.clone(),
            true,
            move |mut caller: Caller<'_, '_, H>, given: &[Entity<H>]| {
                mirror::call(&*caller.host(), given, |ir, copies| own.borrow_mut().call(&called, ir, copies))
            },
        );
        for position in (0..signature.arguments.len()).filter(|&position| signature.arguments[position] == Kind::Attr) {
            let (own, called) = shared.clone();
            natives.check_literal(name, position, move |host, literal| {
                let check = |ir: &mut _, copy| Some(own.borrow().check_argument(&called, position, ir, copy));
                mirror::ask_of_attr(host, literal, check).unwrap_or(Ok(()))
            });
        }
    }
}

fn is_before<H: ForeignIr>(host: &H, first: H::Op, second: H::Op) -> bool {
    let by_walking = || successors(host.next_op(first), |&op| host.next_op(op)).any(|op| op == second);
    host.parent_block(first).is_some_and(|block| host.parent_block(second) == Some(block))
        && host.is_before(first, second).unwrap_or_else(by_walking)
}

fn move_regions<H: ForeignIr>(rewriter: &mut Rewriter<'_, H>, from: H::Op, to: H::Op) -> Result<bool, RewriteError> {
    if successors(Some(to), |&op| parent(&**rewriter, op)).any(|around| around == from) {
        return Ok(false);
    }
    let (moved, kept) = (rewriter.region_count(from), rewriter.region_count(to));
    let to = grow(rewriter, to, kept + moved)?;
    (0..moved).try_for_each(|region| rewriter.move_region((from, region), (to, kept + region)).map(drop))?;
    Ok(true)
}

fn move_region<H: ForeignIr>(
    rewriter: &mut Rewriter<'_, H>,
    from: H::Op,
    source: H::Attr,
    to: H::Op,
    target: H::Attr,
) -> Result<bool, RewriteError> {
    let source = rewriter.position(source).filter(|&source| source < rewriter.region_count(from));
    let Some((source, target)) = source.zip(rewriter.position(target)) else { return Ok(false) };
    let (host, blocks) = (&**rewriter, Vec::from_iter(rewriter.blocks(from, source)));
    let mut blocks_around = successors(Some(to), |&op| parent(host, op)).filter_map(|op| host.parent_block(op));
    if blocks_around.any(|block| blocks.contains(&block)) {
        return Ok(false);
    } else if target >= host.region_count(to).max(u8::MAX.into()) {
        return Err(RewriteError::new(format!("`{}` has no region {target}", host.spell_op_name(host.op_name(to)))));
    }
    let grown = grow(rewriter, to, target + 1)?;
    rewriter.move_region((if from == to { grown } else { from }, source), (grown, target))
}

/// `op` with at least `count` regions. If it had to be copied, the pattern's variables stand for the copy.
fn grow<H: ForeignIr>(rewriter: &mut Rewriter<'_, H>, op: H::Op, count: usize) -> Result<H::Op, RewriteError> {
    if rewriter.region_count(op) >= count {
        return Ok(op);
    }
    let grown = rewriter.host_mut().with_regions(op, count)?;
    if grown != op {
        rewriter.substitute(op, grown)?;
    }
    Ok(grown)
}
