//! The manual's examples that need MLIR.

use crate::pages;

#[test]
fn commands_print_what_the_manual_shows() {
    pages::check(Some("mlir"));
}
