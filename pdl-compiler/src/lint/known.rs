//! What the dialects say about ops and constants. Each question that takes parsing is answered once.

use std::cell::RefCell;

use hashbrown::HashMap;
pub use pdlvm_ir::is_commutative;
use pdlvm_ir::{AttrDefinition, Context, Dialects, Module, OpDefinition, OpTraits};

use crate::pattern::Text;

/// A constant attribute in its one spelling, and its type if it has one.
#[derive(Clone)]
pub(super) struct Constant {
    pub(super) text: Text,
    pub(super) ty: Option<Text>,
}

pub(super) struct Known<'d> {
    pub(super) dialects: &'d Dialects,
    context: RefCell<Context>,
    constants: RefCell<HashMap<Box<str>, Option<Constant>>>,
    verdicts: RefCell<HashMap<String, bool>>,
}

impl<'d> Known<'d> {
    pub(super) fn new(dialects: &'d Dialects) -> Self {
        let context = RefCell::new(Context::with_dialects(dialects.clone()));
        Self { dialects, context, constants: RefCell::default(), verdicts: RefCell::default() }
    }

    pub(super) fn op(&self, name: &Option<Text>) -> Option<OpDefinition<'d>> {
        self.dialects.op(name.as_deref()?)
    }

    /// The attribute that `constant(...)` finds on the op of this name, if that is certain.
    pub(super) fn value_attr(&self, name: &Option<Text>) -> Option<&'d str> {
        let definition = self.op(name).filter(|op| op.traits().contains(OpTraits::CONSTANT_LIKE))?;
        definition.attributes().map(AttrDefinition::name).find(|&name| name == "value")
    }

    /// Whether the op of this name always has the attribute `attr`.
    pub(super) fn always_has(&self, name: &Option<Text>, attr: &str) -> bool {
        let inherent = self.op(name).and_then(|op| op.attributes().find(|inherent| inherent.name() == attr));
        inherent.is_some_and(|inherent| inherent.is_required() || inherent.default_text().is_some())
    }

    /// `None` if `text` is no attribute.
    pub(super) fn constant(&self, text: &str) -> Option<Constant> {
        let read = || {
            let mut context = self.context.borrow_mut();
            let attr = context.parse_attr(text).ok()?;
            let ty = context.attr_type(attr).map(|ty| context.type_text(ty).into());
            Some(Constant { text: context.attr_text(attr).into(), ty })
        };
        self.constants.borrow_mut().entry_ref(text).or_insert_with(read).clone()
    }

    /// Whether `text` is of the sort that `attr` wants. `None` if it is no attribute.
    pub(super) fn admits(&self, attr: AttrDefinition<'_>, text: &str) -> Option<bool> {
        let mut context = self.context.borrow_mut();
        let value = context.parse_attr(text).ok()?;
        Some(attr.admits(&context, value))
    }

    /// Whether `text` is valid IR.
    pub(super) fn is_valid(&self, text: String) -> bool {
        *self.verdicts.borrow_mut().entry(text).or_insert_with_key(|text| {
            let module = Module::parse(Context::with_dialects(self.dialects.clone()), "", text);
            module.is_ok_and(|module| module.verify().is_ok())
        })
    }
}
