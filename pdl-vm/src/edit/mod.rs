//! The only way in which IR changes: a [`Rewriter`], which tells the listener and the [`Worklist`] of each edit.

mod casts;
mod foreign;
mod listener;
mod regions;
mod rewriter;
mod state;
mod worklist;

pub(crate) use casts::{Conversion, Converter, NewOps, outside_conversion};
pub use listener::{Listener, PatternId};
pub use rewriter::Rewriter;
pub(crate) use state::EditState;
pub(crate) use worklist::Worklist;
