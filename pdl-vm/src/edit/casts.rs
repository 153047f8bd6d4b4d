//! Keeps one cast for each value and type while patterns run, and puts casts between replacements and their users.

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashMap;

use super::Rewriter;
use crate::error::{ApplyError, HostError, RewriteError};
use crate::host::{CastIr, Host, ReadIr, match_error};

/// Gives what each type becomes.
pub(crate) type Converter<H> = Rc<RefCell<dyn FnMut(&mut H, <H as ReadIr>::Type) -> Option<<H as ReadIr>::Type>>>;

/// [`CastIr::create_cast`], which a rewriter cannot name because it serves every host.
type CreateCast<H, Value, Type, Op> = fn(&mut H, Value, Type) -> Result<Op, HostError>;

/// What the rewriter knows during a conversion.
pub(crate) struct Conversion<H: Host> {
    converter: Converter<H>,
    create_cast: CreateCast<H, H::Value, H::Type, H::Op>,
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
        Self { converter, create_cast: H::create_cast, casts, keys, types, failure: None }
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
            None => {
                let cast = (self.create_cast)(rewriter.host, value, ty)?;
                rewriter.adopt(cast);
                self.casts.insert((value, ty), cast);
                self.keys.insert(cast, (value, ty));
                self.types.entry(value).or_default().push(ty);
                cast
            }
        };
        rewriter.result(cast, 0).ok_or_else(|| HostError::new("the new cast has no result"))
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
        let converter = self.state.conversion.as_ref().ok_or_else(outside_conversion)?.converter.clone();
        Ok(converter.borrow_mut()(self.host, ty))
    }

    /// `value` as its converted type, through a cast if need be. It is `None` if the type cannot be converted.
    ///
    /// # Errors
    /// Under any driver but [`Convert`](crate::Convert), or if the host refuses the cast.
    pub fn convert_value(&mut self, value: H::Value) -> Result<Option<H::Value>, RewriteError> {
        let Some(ty) = self.convert_type(self.value_type(value))? else { return Ok(None) };
        Ok(self.with_conversion(|conversion, rewriter| conversion.cast(rewriter, value, ty)).transpose()?)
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
