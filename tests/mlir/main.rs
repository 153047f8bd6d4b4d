//! The tests that need MLIR or the shared corpus, a module for each topic. They fail where those are missing.

mod dialects;
mod floats;
#[path = "../all/integer_model.rs"]
mod integer_model;
mod manual;
mod models;
mod natives;
mod ods;
#[path = "../all/pages.rs"]
mod pages;
mod pdll;
mod random;
mod random_export;
mod random_lowering;
#[path = "../all/sandbox.rs"]
mod sandbox;
mod shipped;
#[path = "../all/snapshots.rs"]
mod snapshots;
mod via;
