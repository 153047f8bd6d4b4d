//! Makes IR to test patterns with.
//!
//! A [`Generator`] turns any bytes into valid IR that has the shapes of a set's own patterns. `pdlvm fuzz` gives it
//! seeds, and a host's cargo-fuzz target gives it the fuzzer's bytes.
//!
//! ```
//! use pdlvm::fuzz::{Generator, Unstructured};
//! use pdlvm_compiler::{Compiler, Source};
//!
//! let mut compiler = Compiler::new();
//! compiler.add_source(&Source::new(
//!     "rules.mlir",
//!     r#"pdl.pattern : benefit(1) {
//!          %root = operation "demo.nop"
//!          rewrite %root { erase %root }
//!        }"#,
//! ))?;
//! let generator = Generator::new(&compiler);
//! assert!(generator.input_for(0, &mut Unstructured::new(b"any bytes")).contains("demo.nop"));
//! # Ok::<(), pdlvm_compiler::CompileError>(())
//! ```

mod dice;
mod inputs;

pub use arbitrary::Unstructured;
#[doc(hidden)]
pub use dice::Dice;
pub use inputs::Generator;
