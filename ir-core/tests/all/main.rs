//! The IR crate's tests, in one binary.

mod dialects;
mod text;
mod verify;
