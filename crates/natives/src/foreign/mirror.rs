//! Copies a foreign IR's types and attributes into pdlvm's own IR and back, by their text, each only once.
//!
//! A constant that its text does not identify, such as a `distinct` attribute, gets a stand-in. Natives fail on that as on
//! any attribute of the wrong sort, and nothing that holds one is copied back.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;

use pdl_vm::{Entity, RewriteError};
use pdlvm_ir::{Attr, AttrKind, Context, Module, Type};

use super::ForeignIr;

/// A mirror that has taken in more bytes than this is dropped after the run.
const MOST_KEPT_BYTES: usize = 16 << 20;

/// The copies of one host's constants. It takes no memory until a native needs it.
pub struct Mirror<H: ForeignIr>(RefCell<Option<Box<Copies<H>>>>);

impl<H: ForeignIr> Default for Mirror<H> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<H: ForeignIr> Mirror<H> {
    /// Frees the copies if they are large, as a model's weights are. Call it between runs.
    pub fn trim(&self) {
        self.0.borrow_mut().take_if(|copies| copies.bytes > MOST_KEPT_BYTES);
    }
}

/// Each of the host's handles with ours, both ways round.
struct Pairs<Theirs, Ours> {
    ours: HashMap<Theirs, Ours, foldhash::fast::RandomState>,
    theirs: HashMap<Ours, Theirs, foldhash::fast::RandomState>,
}

impl<Theirs: Copy + Eq + Hash, Ours: Copy + Eq + Hash> Pairs<Theirs, Ours> {
    fn new() -> Self {
        Self { ours: HashMap::default(), theirs: HashMap::default() }
    }

    fn add(&mut self, theirs: Theirs, ours: Ours) -> (Theirs, Ours) {
        self.ours.entry(theirs).or_insert(ours);
        self.theirs.entry(ours).or_insert(theirs);
        (theirs, ours)
    }
}

pub(super) struct Copies<H: ForeignIr> {
    pub(super) ir: Module,
    types: Pairs<H::Type, Type>,
    attrs: Pairs<H::Attr, Attr>,
    bytes: usize,
}

const STAND_IN: &str = "pdlvm.stand_in";

fn is_identified_by(text: &str) -> bool {
    !["distinct[", "dense_resource<", STAND_IN].iter().any(|mark| text.contains(mark))
}

impl<H: ForeignIr> Copies<H> {
    pub(super) fn import_type(&mut self, host: &H, ty: H::Type) -> Option<Type> {
        if let Some(&copy) = self.types.ours.get(&ty) {
            return Some(copy);
        }
        let (text, context, number) = (host.type_text(ty), self.ir.context_mut(), self.types.ours.len());
        let copy = is_identified_by(&text).then(|| context.parse_type(&text).ok()).flatten();
        let copy = copy.or_else(|| context.parse_type(&format!("!{STAND_IN}<{number}>")).ok())?;
        Some(self.types.add(ty, copy).1)
    }

    fn import_attr(&mut self, host: &H, attr: H::Attr) -> Option<Attr> {
        if let Some(&copy) = self.attrs.ours.get(&attr) {
            return Some(copy);
        }
        if let Some((bytes, ty)) = host.elements(attr).and_then(|bytes| Some((bytes, host.attr_type(attr)?))) {
            self.bytes += bytes.len();
            let ty = self.import_type(host, ty)?;
            return Some(self.attrs.add(attr, self.ir.context_mut().dense_attr(ty, bytes.into())).1);
        }
        let (text, context, number) = (host.attr_text(attr), self.ir.context_mut(), self.attrs.ours.len());
        self.bytes += size_of::<AttrKind>() + text.len();
        let copy = is_identified_by(&text).then(|| context.parse_attr(&text).ok()).flatten();
        let copy = copy.or_else(|| context.parse_attr(&format!("#{STAND_IN}<{number}>")).ok())?;
        Some(self.attrs.add(attr, copy).1)
    }

    pub(super) fn export_type(&mut self, host: &H, ty: Type) -> Option<H::Type> {
        if let Some(&original) = self.types.theirs.get(&ty) {
            return Some(original);
        }
        let text = Some(self.ir.context().type_text(ty)).filter(|text| is_identified_by(text))?;
        Some(self.types.add(host.parse_type(&text).ok()?, ty).0)
    }

    pub(super) fn export_attr(&mut self, host: &H, attr: Attr) -> Option<H::Attr> {
        if let Some(&original) = self.attrs.theirs.get(&attr) {
            return Some(original);
        }
        self.bytes += size_of::<AttrKind>();
        if let AttrKind::Dense { ty, .. } = *self.ir.context().attr_kind(attr)
            && let Some(ty) = self.export_type(host, ty)
            && let Some(bytes) = self.ir.dense_bytes(attr, usize::MAX)
            && let Some(made) = host.elements_attr(ty, &bytes)
        {
            self.bytes += bytes.len();
            return Some(self.attrs.add(made, attr).0);
        }
        let text = Some(self.ir.context().attr_text(attr)).filter(|text| is_identified_by(text))?;
        self.bytes += text.len();
        Some(self.attrs.add(host.parse_attr(&text).ok()?, attr).0)
    }

    fn import(&mut self, host: &H, entity: &Entity<H>) -> Option<Entity<Module>> {
        match entity {
            Entity::Type(ty) => self.import_type(host, *ty).map(Entity::Type),
            Entity::Attr(attr) => self.import_attr(host, *attr).map(Entity::Attr),
            Entity::Types(all) => {
                all.iter().map(|&ty| self.import_type(host, ty)).collect::<Option<_>>().map(Entity::Types)
            }
            _ => None,
        }
    }

    fn export(&mut self, host: &H, entity: &Entity<Module>) -> Option<Entity<H>> {
        match entity {
            Entity::Type(ty) => self.export_type(host, *ty).map(Entity::Type),
            Entity::Attr(attr) => self.export_attr(host, *attr).map(Entity::Attr),
            Entity::Types(all) => {
                all.iter().map(|&ty| self.export_type(host, ty)).collect::<Option<_>>().map(Entity::Types)
            }
            _ => None,
        }
    }
}

pub(super) fn with<H: ForeignIr, T>(host: &H, act: impl FnOnce(&mut Copies<H>) -> T) -> T {
    let empty = || Copies { ir: Module::new(Context::new()), types: Pairs::new(), attrs: Pairs::new(), bytes: 0 };
    act(host.mirror().0.borrow_mut().get_or_insert_with(|| Box::new(empty())))
}

pub(super) fn ask_of_type<H: ForeignIr, T>(
    host: &H,
    ty: H::Type,
    question: impl FnOnce(&mut Module, Type) -> Option<T>,
) -> Option<T> {
    with(host, |copies| copies.import_type(host, ty).and_then(|copy| question(&mut copies.ir, copy)))
}

/// No such question is about a dense constant that the host gives as bytes, so those are not copied.
pub(super) fn ask_of_attr<H: ForeignIr, T>(
    host: &H,
    attr: H::Attr,
    question: impl FnOnce(&mut Module, Attr) -> Option<T>,
) -> Option<T> {
    if host.elements(attr).is_some() {
        return None;
    }
    with(host, |copies| copies.import_attr(host, attr).and_then(|copy| question(&mut copies.ir, copy)))
}

/// What a native gives: its results, or `None` if it fails.
type Results<H> = Result<Option<Vec<Entity<H>>>, RewriteError>;

/// Calls a `native` of pdlvm's own IR on copies of the `arguments`.
pub(super) fn call<H: ForeignIr>(
    host: &H,
    arguments: &[Entity<H>],
    native: impl FnOnce(&mut Module, &[Entity<Module>]) -> Results<Module>,
) -> Results<H> {
    with(host, |copies| {
        let arguments: Option<Vec<_>> = arguments.iter().map(|argument| copies.import(host, argument)).collect();
        let results = arguments.map(|arguments| native(&mut copies.ir, &arguments)).transpose()?.flatten();
        Ok(results.and_then(|results| results.iter().map(|result| copies.export(host, result)).collect()))
    })
}
