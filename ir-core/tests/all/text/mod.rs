//! Reading and writing MLIR text.

mod constants;
mod files;
mod forms;
mod limits;
mod models;
mod parts;
mod phrases;
mod refusals;
mod repeats;
mod round_trips;
mod syntax;

use pdlvm_ir::{Context, Module, ParseError, PrintOptions};

/// Every op that has a form written by hand, as it is printed.
const FORMS: &str = include_str!("forms.mlir");

fn try_parse(text: &str) -> Result<Module, ParseError> {
    Module::parse(Context::new(), "in.mlir", text)
}

#[track_caller]
fn parse(text: &str) -> Module {
    try_parse(text).unwrap_or_else(|error| panic!("{error}, at `{}` of\n{text}", &text[error.span()]))
}

#[track_caller]
fn custom(text: &str) -> String {
    parse(text).to_text(&PrintOptions::default())
}

#[track_caller]
fn generic(text: &str) -> String {
    parse(text).to_text(&PrintOptions::default().generic(true))
}
