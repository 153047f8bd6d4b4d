//! The tests that need MLIR, z3 or the shared corpus, a module for each topic. They fail where those are missing.

mod conversion;
mod dialects;
mod floats;
mod format;
#[path = "../all/integer_model.rs"]
mod integer_model;
mod manual;
mod meaning;
mod models;
mod mutants;
mod natives;
mod ods;
#[path = "../all/pages.rs"]
mod pages;
mod pdll;
mod proofs;
mod random;
mod random_export;
mod random_lowering;
#[path = "../all/sandbox.rs"]
mod sandbox;
mod shipped;
#[path = "../all/snapshots.rs"]
mod snapshots;
mod via;
