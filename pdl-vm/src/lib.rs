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

#[doc(hidden)]
pub mod bytecode;
mod driver;
mod error;
mod host;
mod host_check;
#[cfg(feature = "ir")]
mod ir_host;
mod key_map;
mod ledger;
mod machine;
mod matcher;
mod natives;
mod program;
mod rewriter;
mod worklist;

pub use driver::{CastIr, Convert, Greedy, Summary, Walk};
#[doc(hidden)]
pub use error::counted;
pub use error::{ApplyError, HostError, Limit, LinkError, LinkFault, LoadError, RewriteError};
pub use host::{EditIr, Handle, Host, InsertPoint, NewOp, ReadIr, WalkIr};
pub use host_check::{HostFault, HostRule, check_host};
pub use matcher::{Match, Matcher, PatternId};
pub use natives::{Entity, Kind, Natives, Signature};
pub use program::{PatternLabel, Place, Program};
pub use rewriter::{Listener, Rewriter};
