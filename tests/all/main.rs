//! The tests that need only Rust and a POSIX shell, a module for each topic.

mod arith;
mod cases;
mod cli;
mod cli_batch;
mod cli_files;
mod cli_lit;
mod cli_outputs;
mod config;
mod constants;
mod conversion;
mod definitions;
mod fuzz;
mod fuzz_targets;
mod integer_model;
mod language;
mod library;
mod limits;
mod manual;
mod natives;
mod own_dialect;
mod pages;
mod prove;
mod sandbox;
mod shipped;
mod snapshots;
mod tools;
