//! The pattern sets that ship with pdlvm. They call only the [standard natives](crate::natives).
//!
//! ```
//! let text = pdlvm::shipped::text("poison").unwrap();
//! let bytecode = pdlvm::compiler::compile("std:poison", text)?;
//! assert!(pdlvm::vm::Program::load(&bytecode).is_ok());
//! # Ok::<(), pdlvm::compiler::CompileError>(())
//! ```

const SETS: [(&str, &str); 3] = [
    ("arith", include_str!("../patterns/arith.mlir")),
    ("poison", include_str!("../patterns/poison.mlir")),
    ("index_cast_to_spirv", include_str!("../patterns/index_cast_to_spirv.mlir")),
];

/// The name of each set, as it is written after `std:` on the command line.
pub fn names() -> impl ExactSizeIterator<Item = &'static str> {
    SETS.iter().map(|set| set.0)
}

/// The PDL of the set called `name`.
pub fn text(name: &str) -> Option<&'static str> {
    SETS.iter().find(|set| set.0 == name).map(|set| set.1)
}
