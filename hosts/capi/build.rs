//! Names the shared library, so that a program which links it by its path finds it again by its name.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libpdlvm_c.so");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
