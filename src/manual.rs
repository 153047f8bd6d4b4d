//! Makes doctests of the Rust examples in the README and the manual.
#![allow(rustdoc::invalid_codeblock_attributes, reason = "the pages mark other blocks with `file=NAME`")]

macro_rules! pages {
    ($($name:ident $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )*};
}

pages! {
    conversion "docs/conversion.md",
    natives "docs/natives.md",
    readme "README.md",
    cli "docs/cli.md",
    embedding "docs/embedding.md",
}
