//! Natives in other languages. They seldom declare their kinds, and one name may stand for a constraint and a rewrite.

use hashbrown::HashSet;

use super::{Body, Entity, Frame, Native, NativeId, Natives, Results, Signature, deliver};
use crate::bytecode::{CallId, Item, Kind, Program};
use crate::edit::Rewriter;
use crate::host::Host;

/// The part of a pattern that calls a native.
#[doc(hidden)]
pub enum Caller<'a, 'r, H: Host> {
    /// The match, which may change no op.
    Match(&'a mut H),
    /// The rewrite.
    Rewrite(&'a mut Rewriter<'r, H>),
}

impl<H: Host> Caller<'_, '_, H> {
    /// The host, for making types and attributes.
    pub fn host(&mut self) -> &mut H {
        match self {
            Self::Match(host) => host,
            Self::Rewrite(rewriter) => rewriter.host,
        }
    }
}

impl Signature {
    /// The signature with these fields.
    #[doc(hidden)]
    pub fn new(arguments: Vec<Kind>, results: Vec<Kind>, rewrites: bool) -> Self {
        Self { arguments, results, rewrites }
    }
}

#[doc(hidden)]
impl<'n, H: Host> Natives<'n, H> {
    /// Adds a native in place of those of its name, or as a further signature of them.
    pub fn with_signature(
        &mut self,
        name: &str,
        signature: Signature,
        is_overload: bool,
        mut native: impl FnMut(Caller<'_, '_, H>, &[Entity<H>]) -> Results<H> + 'n,
    ) {
        let kinds = signature.results.clone();
        let body = move |caller: Caller<'_, '_, H>, frame: &mut Frame<H>| {
            deliver(native(caller, &frame.take()), &kinds, frame)
        };
        let is_overload = is_overload && self.positions(name).is_some();
        self.place(Native { is_overload, ..Native::new(name, signature, Body::Either(Box::new(body))) });
    }

    /// Adds natives with whatever signatures `program` calls them by. Given a name and the kinds of the results, `find`
    /// gives the native, if there is one, and whether only rewrites may call it.
    pub fn as_called_by<F: FnMut(Caller<'_, '_, H>, &[Entity<H>]) -> Results<H> + 'n>(
        &mut self,
        program: &Program<'_>,
        mut find: impl FnMut(&str, &[Kind]) -> Option<(F, bool)>,
    ) {
        let (tables, mut added) = (program.tables(), HashSet::new());
        for call in (0..tables.calls.len() as u32).map(|id| tables.call(CallId(id))) {
            let (name, kinds) = (tables.string(call.name), |list| tables.items(list).map(Item::kind));
            if added.contains(name) && self.find_for(name, || kinds(call.arguments)).is_some() {
                continue;
            }
            let results = Vec::from_iter(kinds(call.results));
            if let Some((native, rewrites)) = find(name, &results) {
                let signature = Signature::new(kinds(call.arguments).collect(), results, rewrites);
                self.with_signature(name, signature, !added.insert(name), native);
            }
        }
    }

    /// Adds the natives of `own`, whose names hold only while `link` runs.
    pub(crate) fn with_private<T>(&mut self, own: Self, link: impl FnOnce(&Self) -> T) -> T {
        let (shared, first) = (std::mem::replace(&mut self.by_name, own.by_name), self.natives.len() as u32);
        self.by_name.values_mut().for_each(|id| *id = NativeId(first + id.0));
        for (name, &id) in &shared {
            self.by_name.entry_ref(&**name).or_insert(id);
        }
        self.natives.extend(own.natives);
        let linked = link(self);
        self.by_name = shared;
        linked
    }
}

impl Program<'_> {
    /// Whether any pattern calls a native.
    #[doc(hidden)]
    pub fn calls_natives(&self) -> bool {
        !self.tables().calls.is_empty()
    }
}
