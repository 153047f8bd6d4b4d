//! pdlvm as a C library. The comments on the exported items become those of `include/pdlvm.h`.
//!
//! Every function here is safe exactly when its caller keeps the rules at the top of that header and in its own comment:
//! pointers are valid, and the host's functions do what [`table::Host`] says. The `unsafe` blocks rely on nothing else.
#![allow(unsafe_code, reason = "this is the boundary with C")]
#![allow(unreachable_pub, reason = "cbindgen exports only what is `pub`")]

mod boundary;
mod calls;
mod constants;
mod drivers;
mod host;
mod matcher;
mod messages;
mod patterns;
mod table;
