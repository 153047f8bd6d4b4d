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
    pdl: Option<&'static str>,
    bytecode: &'static [u8],
}

/// The source of a set, and what the build script made of it.
macro_rules! set {
    ($name:literal) => {
        set!($name, Some(include_str!(concat!(env!("OUT_DIR"), "/", $name, ".mlir"))))
    };
    ($name:literal, $pdl:expr) => {
        Set {
            name: $name,
            pdll: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".pdll")),
            pdl: $pdl,
            bytecode: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".pdlbc")),
        }
    };
}

static SETS: [Set; 6] = [
    set!("arith"),
    set!("poison"),
    set!("index_cast_to_spirv"),
    set!("retype", None),
    set!("scf", None),
    set!("cf", None),
];

fn find(name: &str) -> Option<&'static Set> {
    SETS.iter().find(|set| set.name == name)
}

/// The name of each set, as it is written after `std:` on the command line.
pub fn all_names() -> impl ExactSizeIterator<Item = &'static str> {
    SETS.iter().map(|set| set.name)
}

/// The names of the sets that also come as plain PDL, from [`text`].
pub fn names() -> impl ExactSizeIterator<Item = &'static str> {
    Vec::from_iter(all_names().filter(|name| text(name).is_some())).into_iter()
}

/// The bytecode of the set called `name`.
pub fn bytecode(name: &str) -> Option<&'static [u8]> {
    find(name).map(|set| set.bytecode)
}

/// The source of the set called `name`, in PDLL.
pub fn pdll(name: &str) -> Option<&'static str> {
    find(name).map(|set| set.pdll)
}

/// The set called `name` as plain PDL, which MLIR reads too. There is none for a set that MLIR could not run.
pub fn text(name: &str) -> Option<&'static str> {
    find(name).and_then(|set| set.pdl)
}
