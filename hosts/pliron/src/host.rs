//! A pliron context, with the handles that the VM needs and pliron lacks.
//!
//! pliron owns its names and attributes by value. The VM compares handles, so they are interned here as they are met.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};

use indexmap::IndexSet;
use pliron::attribute::{AttrObj, Attribute};
use pliron::builtin::ops::ConstantOp;
use pliron::context::{Context, Ptr};
use pliron::identifier::Identifier;
use pliron::op::{Op, OpObj};
use pliron::operation::Operation;

/// The name of a kind of op, in one [`PlironHost`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpName(pub(crate) usize);

/// The name of an attribute, in one [`PlironHost`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttrName(pub(crate) usize);

/// An attribute, in one [`PlironHost`]. Natives read it with [`PlironHost::attr_as`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attr(pub(crate) usize);

/// What `Operation::new` takes to say which op it makes.
type OpKind = (fn(Ptr<Operation>) -> OpObj, TypeId);

/// A kind of op and the names of its attributes, ready for creating such ops.
#[derive(Clone, Debug)]
pub struct Template {
    pub(crate) kind: OpKind,
    pub(crate) attr_names: Vec<Identifier>,
}

/// A pliron [`Context`] that patterns can run on. It dereferences to the context.
///
/// Ops are `Ptr<Operation>`, values are pliron's `Value`, and types are its `TypeHandle`.
pub struct PlironHost {
    pub(crate) ctx: Context,
    pub(crate) identity: u64,
    pub(crate) kinds: HashMap<String, OpKind>,
    pub(crate) attr_names: IndexSet<Identifier>,
    /// For each kind of constant-like op, the attribute that holds its value.
    pub(crate) constant_ops: HashMap<TypeId, Identifier>,
    // The VM reads through `&self`, and reading meets new names and attributes.
    pub(crate) op_names: RefCell<IndexSet<String>>,
    names_by_kind: RefCell<HashMap<TypeId, OpName>>,
    pub(crate) attrs: RefCell<IndexSet<AttrObj>>,
}

impl PlironHost {
    /// Takes over `ctx`, until [`Self::into_context`].
    pub fn new(ctx: Context) -> Self {
        Self {
            ctx,
            identity: fresh_identity(),
            kinds: HashMap::new(),
            attr_names: IndexSet::new(),
            constant_ops: HashMap::from([(TypeId::of::<ConstantOp>(), pliron::ident!("builtin_constant_value"))]),
            op_names: RefCell::default(),
            names_by_kind: RefCell::default(),
            attrs: RefCell::default(),
        }
    }

    /// Gives the context back.
    pub fn into_context(self) -> Context {
        self.ctx
    }

    /// Lets patterns create ops of type `O`. Matching needs no registration.
    pub fn register<O: Op>(&mut self) -> &mut Self {
        self.kinds.insert(O::get_opid_static().to_string(), O::get_concrete_op_info());
        self
    }

    /// Like [`Self::register`], and tells the standard natives that ops of type `O` are constants whose value is their
    /// attribute called `value`. They know that of `builtin.constant` already.
    pub fn register_constant<O: Op>(&mut self, value: Identifier) -> &mut Self {
        self.constant_ops.insert(TypeId::of::<O>(), value);
        self.register::<O>()
    }

    /// The handle of an attribute.
    pub fn intern_attr(&self, attr: impl Into<AttrObj>) -> Attr {
        Attr(self.attrs.borrow_mut().insert_full(attr.into()).0)
    }

    /// The attribute behind a handle.
    ///
    /// # Panics
    /// May panic if the handle is another host's.
    pub fn attr_obj(&self, attr: Attr) -> AttrObj {
        self.attrs.borrow()[attr.0].clone()
    }

    /// The attribute behind a handle, if it is an `A`.
    ///
    /// # Panics
    /// May panic if the handle is another host's.
    pub fn attr_as<A: Attribute + Clone>(&self, attr: Attr) -> Option<A> {
        self.attrs.borrow()[attr.0].downcast_ref().cloned()
    }

    /// Like [`Self::intern_attr`], but copies the attribute only when it is new.
    pub(crate) fn intern_borrowed(&self, attr: &AttrObj) -> Attr {
        let known = self.attrs.borrow().get_index_of(attr);
        known.map_or_else(|| self.intern_attr(attr.clone()), Attr)
    }

    pub(crate) fn intern_op_name(&self, text: String) -> OpName {
        OpName(self.op_names.borrow_mut().insert_full(text).0)
    }

    pub(crate) fn name_of(&self, op: Ptr<Operation>) -> OpName {
        let op = Operation::get_op_dyn(op, &self.ctx);
        let mut names = self.names_by_kind.borrow_mut();
        *names.entry(op.as_any().type_id()).or_insert_with(|| self.intern_op_name(op.get_opid().to_string()))
    }
}

/// A number that has not been given before in this process.
pub(crate) fn fresh_identity() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Deref for PlironHost {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.ctx
    }
}

impl DerefMut for PlironHost {
    fn deref_mut(&mut self) -> &mut Context {
        &mut self.ctx
    }
}
