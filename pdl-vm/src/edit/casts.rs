//! Keeps one cast for each value and type while patterns run, and puts casts between replacements and their users.

use std::cell::RefCell;
use std::rc::Rc;

use derive_where::derive_where;
use hashbrown::{HashMap, HashSet};

use super::Rewriter;
use crate::error::{ApplyError, HostError, RewriteError};
use crate::host::{CastIr, Host, ReadIr, TypeChange, TypedPart, match_error};

/// Gives what each type becomes.
pub(crate) type Converter<H> = Rc<RefCell<dyn FnMut(&mut H, <H as ReadIr>::Type) -> Option<<H as ReadIr>::Type>>>;

/// The methods of [`CastIr`], which a rewriter cannot name because it serves every host.
#[expect(clippy::type_complexity, reason = "they are the methods' own signatures")]
struct CastMethods<H: Host> {
    create_cast: fn(&mut H, H::Value, H::Type) -> Result<H::Op, HostError>,
    set_type: fn(&mut H, &TypeChange<H>) -> Result<(), HostError>,
    set_operand: fn(&mut H, H::Op, usize, H::Value) -> Result<(), HostError>,
}

/// The ops that a conversion has made, or whose types it has changed.
#[derive_where(Default)]
pub(crate) struct NewOps<H: Host> {
    /// Those that remain.
    pub(crate) all: HashSet<H::Op>,
    /// Those that the driver has not yet taken, oldest first. Some may be gone.
    pub(crate) latest: Vec<H::Op>,
}

impl<H: Host> NewOps<H> {
    #[cold]
    pub(super) fn forget(&mut self, op: H::Op) {
        self.all.remove(&op);
    }
}

/// What the rewriter knows during a conversion.
pub(crate) struct Conversion<H: Host> {
    converter: Converter<H>,
    methods: CastMethods<H>,
    casts: HashMap<(H::Value, H::Type), H::Op>,
    /// The key of each op in `casts`.
    keys: HashMap<H::Op, (H::Value, H::Type)>,
    /// The types that each value was cast to. Some of those casts may be gone.
    types: HashMap<H::Value, Vec<H::Type>>,
    /// The first cast that a replacement needed and the host refused.
    pub(crate) failure: Option<ApplyError<H::Location>>,
}

impl<H: CastIr> Conversion<H> {
    pub(crate) fn new(converter: Converter<H>) -> Self {
        let (casts, keys, types) = Default::default();
        let methods = CastMethods { create_cast: H::create_cast, set_type: H::set_type, set_operand: H::set_operand };
        Self { converter, methods, casts, keys, types, failure: None }
    }
}

impl<H: Host> Conversion<H> {
    /// Must be called before `op` is erased or changed.
    #[inline(never)]
    pub(crate) fn forget(&mut self, op: H::Op) {
        if let Some(key) = self.keys.remove(&op) {
            self.casts.remove(&key);
        }
    }

    /// `value` as a `ty`.
    fn cast(&mut self, rewriter: &mut Rewriter<'_, H>, value: H::Value, ty: H::Type) -> Result<H::Value, HostError> {
        let source = rewriter.defining_op(value).and_then(|op| self.keys.get(&op)).map(|key| key.0);
        if let Some(ready) = [value].into_iter().chain(source).find(|&value| rewriter.value_type(value) == ty) {
            return Ok(ready);
        }
        let cast = match self.casts.get(&(value, ty)) {
            Some(&cast) => cast,
            None => self.create_cast(rewriter, value, ty)?,
        };
        result_of_cast(&**rewriter, cast)
    }

    fn create_cast(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        value: H::Value,
        ty: H::Type,
    ) -> Result<H::Op, HostError> {
        let cast = (self.methods.create_cast)(rewriter.host, value, ty)?;
        rewriter.adopt(cast);
        self.casts.insert((value, ty), cast);
        self.keys.insert(cast, (value, ty));
        self.types.entry(value).or_default().push(ty);
        Ok(cast)
    }

    fn change_type(&mut self, rewriter: &mut Rewriter<'_, H>, change: &TypeChange<H>) -> Result<(), HostError> {
        let (op, CastMethods { set_type, set_operand, .. }) = (change.op, &self.methods);
        let (set_type, set_operand) = (*set_type, *set_operand);
        rewriter.notify(|listener, host| listener.op_modified(host, op));
        match change.part {
            TypedPart::Function => set_type(rewriter.host, change),
            TypedPart::Operand(position) => {
                let old = rewriter.operand(op, position).ok_or_else(|| HostError::new("there is no such operand"))?;
                let new = self.cast(rewriter, old, change.ty)?;
                set_operand(rewriter.host, op, position, new)
            }
            TypedPart::Value(value) => {
                let (old, is_used) = (rewriter.value_type(value), rewriter.users(value).next().is_some());
                set_type(rewriter.host, change)?;
                if is_used && old != change.ty {
                    let cast = self.create_cast(rewriter, value, old)?;
                    // This moves the cast's own use too.
                    rewriter.move_uses(value, result_of_cast(&**rewriter, cast)?);
                    set_operand(rewriter.host, cast, 0, value)?;
                }
                Ok(())
            }
        }
    }

    fn replace_uses(&mut self, rewriter: &mut Rewriter<'_, H>, from: H::Value, to: H::Value) {
        // The casts of a replaced value give way to those of its replacement, and so on down any chain of casts.
        let (mut replaced, mut pending) = (Vec::new(), vec![from]);
        while let Some(value) = pending.pop() {
            replaced.push(value);
            for ty in self.types.remove(&value).unwrap_or_default() {
                let Some(cast) = self.casts.remove(&(value, ty)) else { continue };
                self.keys.remove(&cast);
                pending.extend(rewriter.result(cast, 0));
            }
        }
        for value in replaced {
            let Some(user) = rewriter.users(value).next() else { continue };
            match self.cast(rewriter, to, rewriter.value_type(value)) {
                Ok(joined) => rewriter.move_uses(value, joined),
                Err(error) => {
                    self.failure.get_or_insert_with(|| match_error(&**rewriter, user, error.into()));
                    rewriter.move_uses(value, to);
                }
            }
        }
    }
}

fn result_of_cast<H: Host>(host: &H, cast: H::Op) -> Result<H::Value, HostError> {
    host.result(cast, 0).ok_or_else(|| HostError::new("the new cast has no result"))
}

#[cold]
pub(crate) fn outside_conversion() -> RewriteError {
    RewriteError::new("types and values can be converted only under the convert driver")
        .with_help("run the patterns with `--driver convert --convert-type FROM=TO`, or in Rust with `Convert`")
}

impl<H: Host> Rewriter<'_, H> {
    /// What the [`Convert`](crate::Convert) driver's converter makes of `ty`.
    ///
    /// # Errors
    /// Under any other driver.
    pub fn convert_type(&mut self, ty: H::Type) -> Result<Option<H::Type>, RewriteError> {
        Ok(self.converter()?(self.host, ty))
    }

    /// The converter behind [`Self::convert_type`], for use while the host is borrowed.
    ///
    /// # Errors
    /// Under any other driver.
    #[doc(hidden)]
    pub fn converter(&self) -> Result<impl FnMut(&mut H, H::Type) -> Option<H::Type> + use<H>, RewriteError> {
        let converter = self.state.conversion.as_ref().ok_or_else(outside_conversion)?.converter.clone();
        Ok(move |host: &mut H, ty| converter.borrow_mut()(host, ty))
    }

    /// `value` as its converted type, through a cast if need be. It is `None` if the type cannot be converted.
    ///
    /// # Errors
    /// Under any driver but [`Convert`](crate::Convert), or if the host refuses the cast.
    pub fn convert_value(&mut self, value: H::Value) -> Result<Option<H::Value>, RewriteError> {
        let Some(ty) = self.convert_type(self.value_type(value))? else { return Ok(None) };
        Ok(self.with_conversion(|conversion, rewriter| conversion.cast(rewriter, value, ty)).transpose()?)
    }

    /// Changes a type of an op in place. Casts keep the types that other ops see, and the op counts as new from now on.
    ///
    /// # Errors
    /// Under any driver but [`Convert`](crate::Convert), or if the host refuses the change.
    pub fn change_type(&mut self, change: &TypeChange<H>) -> Result<(), RewriteError> {
        self.state.is_committed = true;
        let changed = self.with_conversion(|conversion, rewriter| conversion.change_type(rewriter, change));
        changed.ok_or_else(outside_conversion)??;
        self.state.note_new(change.op);
        Ok(())
    }

    /// Makes every user of `from` use `to`, through a cast where it has another type.
    #[cold]
    pub(crate) fn convert_uses(&mut self, from: H::Value, to: H::Value) {
        self.with_conversion(|conversion, rewriter| conversion.replace_uses(rewriter, from, to));
    }

    fn with_conversion<T>(&mut self, act: impl FnOnce(&mut Conversion<H>, &mut Self) -> T) -> Option<T> {
        let mut conversion = self.state.conversion.take()?;
        let outcome = act(&mut conversion, self);
        self.state.conversion = Some(conversion);
        Some(outcome)
    }
}
