//! The IR crate's tests, in one binary.

mod dialects;
mod queries;
mod text;
mod verify;
