//! The manual's examples that need MLIR.

use crate::pages;

#[test]
fn commands_print_what_the_manual_shows() {
    let needs_mlir = |page: &pages::Page| page.blocks.iter().any(|block| block.is(&["console", "mlir"]));
    pages::check(pages::all().into_iter().filter(needs_mlir), true);
}
