//! The tests that need only Rust and a POSIX shell, a module for each topic.

mod cases;
mod manual;
mod pages;
mod sandbox;
