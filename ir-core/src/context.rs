//! The owner of everything that is interned.

use std::sync::atomic::{AtomicU64, Ordering};

use hashbrown::HashMap;

use crate::attributes::RecentWord;
use crate::dialect::{Members, OpTable, Spellings};
use crate::dictionary::Dictionaries;
use crate::interner::Interner;
use crate::lex::parts::Parts;
use crate::text::Imports;
use crate::{Attr, AttrKind, Dialects, Name, OpName, Type, TypeKind};

/// Interns names, types, attributes and dictionaries, and knows the ops' definitions.
///
/// Its handles mean nothing to another context.
pub struct Context {
    id: u64,
    names: Interner<Name, Box<str>>,
    op_names: Interner<OpName, Box<str>>,
    pub(crate) types: Interner<Type, TypeKind>,
    pub(crate) attrs: Interner<Attr, AttrKind>,
    pub(crate) recent_words: Vec<Option<RecentWord>>,
    pub(crate) dicts: Dictionaries,
    pub(crate) parts: Parts,
    pub(crate) imports: Imports,
    pub(crate) op_table: OpTable,
    pub(crate) spellings: Spellings,
    /// What each of LLVM's structs, arrays and function types is made of.
    pub(crate) llvm_members: HashMap<Type, Members>,
}

fn new_id() -> u64 {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    NEXT_ID.fetch_add(1, Ordering::Relaxed)
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Context").field("id", &self.id).finish_non_exhaustive()
    }
}

impl Context {
    /// A context that knows the built-in dialects.
    pub fn new() -> Self {
        Self::with_dialects(Dialects::default())
    }

    /// A context that knows `dialects`.
    pub fn with_dialects(dialects: Dialects) -> Self {
        Self {
            id: new_id(),
            names: Interner::default(),
            op_names: Interner::default(),
            types: Interner::default(),
            attrs: Interner::default(),
            recent_words: Vec::new(),
            dicts: Dictionaries::default(),
            parts: Parts::default(),
            imports: Imports::default(),
            op_table: OpTable::new(dialects),
            spellings: Spellings::default(),
            llvm_members: HashMap::new(),
        }
    }

    /// A number that no other context in this process has.
    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Makes the matchers that are linked to this context refuse it.
    pub(crate) fn renew_id(&mut self) {
        self.id = new_id();
    }

    /// Interns an identifier.
    #[inline]
    pub fn name(&mut self, text: &str) -> Name {
        self.names.find(text).unwrap_or_else(|| self.names.add(text.into()))
    }

    /// The identifier spelled `text`, if anything has used it.
    #[inline]
    pub fn find_name(&self, text: &str) -> Option<Name> {
        self.names.find(text)
    }

    /// How an identifier is spelled.
    #[inline]
    pub fn name_text(&self, name: Name) -> &str {
        self.names.get(name)
    }

    /// Interns an op name, such as `arith.addi`. The op needs no definition.
    #[inline]
    pub fn op_name(&mut self, text: &str) -> OpName {
        self.op_names.find(text).unwrap_or_else(|| {
            let name = self.op_names.add(text.into());
            self.register_op_name(name);
            name
        })
    }

    pub(crate) fn has_op_name(&self, text: &str) -> bool {
        self.op_names.find(text).is_some()
    }

    /// How an op name is spelled.
    #[inline]
    pub fn op_name_text(&self, name: OpName) -> &str {
        self.op_names.get(name)
    }
}
