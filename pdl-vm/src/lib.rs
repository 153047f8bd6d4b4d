//! Loads precompiled PDL patterns and runs them over any compiler's IR.
//!
//! A [`Program`] is validated bytecode, which any number of threads may share. A [`Matcher`] links programs to one
//! [`Host`] and its [`Natives`]. A driver, [`Greedy`], [`Walk`] or [`Convert`], applies it to the ops under a root.
//!
//! ```
//! use pdl_vm::{Greedy, Host, Matcher, Natives, Program};
//!
//! fn optimise<H: Host>(bytecode: &[u8], ir: &mut H, root: H::Op) -> Result<u64, Box<dyn std::error::Error>> {
//!     let program = Program::load(bytecode)?;
//!     let mut matcher = Matcher::link(&program, ir, Natives::new())?;
//!     Ok(Greedy::new().run(&mut matcher, ir, root)?.rewrites)
//! }
//!
//! assert_eq!(Program::load(b"not bytecode").unwrap_err().offset(), 0);
//! ```
#![forbid(unsafe_code)]

// Each module uses only those above it, which a test checks.
#[doc(hidden)]
pub mod bytecode;

mod error;

mod host;

mod edit;

mod natives;

mod exec;

mod accel;

mod matcher;

mod driver;

pub use bytecode::{Kind, LoadError, PatternLabel, Place, Program};
pub use driver::{Convert, Greedy, Summary, Walk};
pub use edit::{Listener, PatternId, Rewriter};
#[doc(hidden)]
pub use error::counted;
pub use error::{ApplyError, HostError, Limit, LinkError, LinkFault, RewriteError};
pub use host::{
    CastIr, EditIr, Handle, Host, HostFault, HostRule, InsertPoint, NewOp, ReadIr, TypeChange, TypedPart, WalkIr,
    check_cast_host, check_host,
};
pub use matcher::{Match, Matcher};
#[doc(hidden)]
pub use natives::Caller;
pub use natives::{Entity, Natives, Signature};
