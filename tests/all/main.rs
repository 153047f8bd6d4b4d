//! The tests that need only Rust and a POSIX shell, a module for each topic.

mod cases;
mod cli;
mod cli_batch;
mod cli_files;
mod fuzz;
mod fuzz_targets;
mod library;
mod limits;
mod manual;
mod pages;
mod sandbox;
