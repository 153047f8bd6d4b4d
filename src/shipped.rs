//! The pattern sets that ship with pdlvm. They call only the [standard natives](crate::natives).
//!
//! ```
//! let patterns = pdlvm::Patterns::load(pdlvm::shipped::bytecode("poison").unwrap())?;
//! assert_eq!(patterns.program().patterns().next().unwrap().to_string(), "@SelectPoison");
//! # Ok::<(), pdlvm::Error>(())
//! ```

struct Set {
    name: &'static str,
    pdll: &'static str,
    pdl: &'static str,
    bytecode: &'static [u8],
}

/// The source of a set, and what the build script made of it.
macro_rules! set {
    ($name:literal) => {
        Set {
            name: $name,
            pdll: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".pdll")),
            pdl: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".mlir")),
            bytecode: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".pdlbc")),
        }
    };
}

static SETS: [Set; 3] = [set!("arith"), set!("poison"), set!("index_cast_to_spirv")];

fn find(name: &str) -> Option<&'static Set> {
    SETS.iter().find(|set| set.name == name)
}

/// The name of each set, as it is written after `std:` on the command line.
pub fn names() -> impl ExactSizeIterator<Item = &'static str> {
    SETS.iter().map(|set| set.name)
}

/// The bytecode of the set called `name`.
pub fn bytecode(name: &str) -> Option<&'static [u8]> {
    find(name).map(|set| set.bytecode)
}

/// The source of the set called `name`, in PDLL.
pub fn pdll(name: &str) -> Option<&'static str> {
    find(name).map(|set| set.pdll)
}

/// The set called `name` as plain PDL, which MLIR reads too.
pub fn text(name: &str) -> Option<&'static str> {
    find(name).map(|set| set.pdl)
}
