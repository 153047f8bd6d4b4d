//! Reads a native's signature off its closure's type, and passes its arguments and results.
//!
//! A host's handle types are associated types, which could be equal, so each implementation has a marker type of its
//! own. The compiler infers the markers.

use super::{Frame, Pools, Signature, Slot, Verdict};
use crate::bytecode::Kind;
use crate::edit::Rewriter;
use crate::error::RewriteError;
use crate::host::{Host, ReadIr};

pub struct Single<const KIND: u8>;
pub struct Many<const KIND: u8>;
pub struct Flag;
pub struct Plain<M>(M);
pub struct Optional<M>(M);
pub struct Fallible<M>(M);
pub struct Shared;
pub struct Exclusive;

/// A parameter's type, and that type as borrowed from one call's frame.
pub trait Parameter<H: ReadIr, M> {
    type Borrowed<'a>;
    const KIND: Kind;
}

/// Apart from [`Parameter`], because a method there would force `H` to outlive every borrow.
pub trait Argument<H: ReadIr, M>: Parameter<H, M> {
    fn read<'a>(slot: Slot<H>, pools: &'a Pools<H>) -> Option<Self::Borrowed<'a>>;
}

/// One result.
pub trait Output<H: ReadIr, M> {
    const KIND: Kind;
    fn store(self, pools: &mut Pools<H>) -> Slot<H>;
}

macro_rules! singles {
    ($($kind:ident)*) => {$(
        impl<H: ReadIr> Parameter<H, Single<{ Kind::$kind as u8 }>> for H::$kind {
            type Borrowed<'a> = H::$kind;
            const KIND: Kind = Kind::$kind;
        }

        impl<H: ReadIr> Argument<H, Single<{ Kind::$kind as u8 }>> for H::$kind {
            #[inline]
            fn read(slot: Slot<H>, _: &Pools<H>) -> Option<H::$kind> {
                if let Slot::$kind(handle) = slot { Some(handle) } else { None }
            }
        }

        impl<H: ReadIr> Output<H, Single<{ Kind::$kind as u8 }>> for H::$kind {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn store(self, _: &mut Pools<H>) -> Slot<H> {
                Slot::$kind(self)
            }
        }
    )*};
}

singles!(Op Value Type Attr);

macro_rules! ranges {
    ($($kind:ident of $element:ident in $pool:ident,)*) => {$(
        impl<H: ReadIr> Parameter<H, Many<{ Kind::$kind as u8 }>> for &[H::$element] {
            type Borrowed<'a> = &'a [H::$element];
            const KIND: Kind = Kind::$kind;
        }

        impl<H: ReadIr> Argument<H, Many<{ Kind::$kind as u8 }>> for &[H::$element] {
            #[inline]
            fn read(slot: Slot<H>, pools: &Pools<H>) -> Option<&[H::$element]> {
                if let Slot::$kind(span) = slot { Some(pools.$pool.get(span)) } else { None }
            }
        }

        impl<H: ReadIr> Output<H, Many<{ Kind::$kind as u8 }>> for Vec<H::$element> {
            const KIND: Kind = Kind::$kind;

            fn store(self, pools: &mut Pools<H>) -> Slot<H> {
                Slot::$kind(pools.$pool.add(self))
            }
        }
    )*};
}

ranges! {
    Ops of Op in ops,
    Values of Value in values,
    Types of Type in types,
}

/// All results of a native that succeeded.
pub trait Outputs<H: ReadIr, M> {
    fn kinds() -> Vec<Kind>;
    fn store_all(self, frame: &mut Frame<H>);
}

impl<H: ReadIr, M, R: Output<H, M>> Outputs<H, Plain<M>> for R {
    fn kinds() -> Vec<Kind> {
        vec![R::KIND]
    }

    #[inline]
    fn store_all(self, frame: &mut Frame<H>) {
        frame.slots.push(self.store(&mut frame.pools));
    }
}

/// What a native may return.
pub trait Outcome<H: ReadIr, M> {
    fn kinds() -> Vec<Kind>;
    fn deliver(self, frame: &mut Frame<H>) -> Verdict;
}

impl<H: ReadIr> Outcome<H, Flag> for bool {
    fn kinds() -> Vec<Kind> {
        Vec::new()
    }

    #[inline]
    fn deliver(self, _: &mut Frame<H>) -> Verdict {
        Ok(self)
    }
}

impl<H: ReadIr, M, R: Outputs<H, M>> Outcome<H, Plain<M>> for R {
    fn kinds() -> Vec<Kind> {
        R::kinds()
    }

    #[inline]
    fn deliver(self, frame: &mut Frame<H>) -> Verdict {
        self.store_all(frame);
        Ok(true)
    }
}

impl<H: ReadIr, M, R: Outputs<H, M>> Outcome<H, Optional<M>> for Option<R> {
    fn kinds() -> Vec<Kind> {
        R::kinds()
    }

    #[inline]
    fn deliver(self, frame: &mut Frame<H>) -> Verdict {
        Ok(self.map(|results| results.store_all(frame)).is_some())
    }
}

impl<H: ReadIr, M, R: Outcome<H, M>> Outcome<H, Fallible<M>> for Result<R, RewriteError> {
    fn kinds() -> Vec<Kind> {
        R::kinds()
    }

    #[inline]
    fn deliver(self, frame: &mut Frame<H>) -> Verdict {
        self?.deliver(frame)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a native constraint",
    note = "write each parameter's type: `&H` or `&mut H`, then handles or slices of them; see `Natives` for the results"
)]
pub trait ConstraintFn<H: Host, M> {
    fn signature() -> Signature;
    fn call(&mut self, host: &mut H, frame: &mut Frame<H>) -> Verdict;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a native rewrite",
    note = "write each parameter's type: `&mut Rewriter<H>`, then handles or slices of them; see `Natives` for the results"
)]
pub trait RewriteFn<H: Host, M> {
    fn signature() -> Signature;
    fn call(&mut self, rewriter: &mut Rewriter<'_, H>, frame: &mut Frame<H>) -> Verdict;
}

macro_rules! callable {
    ($trait:ident $access:ident $rewrites:literal, $given:ty, $taken:ty; $($value:ident $A:ident $M:ident)*) => {
        // The first bound lets the compiler infer the parameters, and the second lets the call lend them.
        impl<H: Host, F, R, RM, $($A, $M),*> $trait<H, ($access, R, RM, $($A, $M),*)> for F
        where
            F: FnMut($taken, $($A),*) -> R + for<'a> FnMut($taken, $($A::Borrowed<'a>),*) -> R,
            R: Outcome<H, RM>,
            $($A: Argument<H, $M>,)*
        {
            fn signature() -> Signature {
                Signature { arguments: vec![$($A::KIND),*], results: R::kinds(), rewrites: $rewrites }
            }

            #[inline]
            fn call(&mut self, ir: $given, frame: &mut Frame<H>) -> Verdict {
                fn pass<I, R, $($A),*>(mut native: impl FnMut(I, $($A),*) -> R, ir: I, ($($value,)*): ($($A,)*)) -> R {
                    native(ir, $($value),*)
                }
                let [$($value),*] = frame.slots[..] else { return Ok(false) };
                $(let Some($value) = $A::read($value, &frame.pools) else { return Ok(false) };)*
                let ir: $taken = ir;
                let outcome = pass(self, ir, ($($value,)*));
                frame.slots.clear();
                outcome.deliver(frame)
            }
        }
    };
}

macro_rules! arities {
    (@one $($value:ident $A:ident $M:ident)*) => {
        callable!(ConstraintFn Shared false, &mut H, &H; $($value $A $M)*);
        callable!(ConstraintFn Exclusive false, &mut H, &mut H; $($value $A $M)*);
        callable!(RewriteFn Exclusive true, &mut Rewriter<'_, H>, &mut Rewriter<'_, H>; $($value $A $M)*);

        impl<H: ReadIr, $($A: Output<H, $M>, $M),*> Outputs<H, ($($M,)*)> for ($($A,)*) {
            fn kinds() -> Vec<Kind> {
                vec![$($A::KIND),*]
            }

            #[inline]
            fn store_all(self, frame: &mut Frame<H>) {
                let ($($value,)*) = self;
                let slots: [Slot<H>; _] = [$($value.store(&mut frame.pools)),*];
                frame.slots.extend(slots);
            }
        }
    };
    () => {
        arities!(@one);
    };
    ($first:ident $FA:ident $FM:ident $($value:ident $A:ident $M:ident)*) => {
        arities!(@one $first $FA $FM $($value $A $M)*);
        arities!($($value $A $M)*);
    };
}

arities!(a A0 M0 b A1 M1 c A2 M2 d A3 M3 e A4 M4 f A5 M5 g A6 M6 h A7 M7 i A8 M8 j A9 M9 k A10 M10 l A11 M11);
