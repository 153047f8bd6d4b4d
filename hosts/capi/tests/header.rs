//! The header is the one that cbindgen makes of the source. With `PDLVM_BLESS=1` it is written again.

use std::path::Path;

#[test]
fn the_header_says_what_the_source_does() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs")).generate().unwrap();
    let (header, mut generated) = (folder.join("include/pdlvm.h"), Vec::new());
    bindings.write(&mut generated);
    if std::env::var_os("PDLVM_BLESS").is_some() {
        std::fs::write(&header, &generated).unwrap();
    }
    assert!(std::fs::read(&header).unwrap() == generated, "run `PDLVM_BLESS=1 cargo test -p pdlvm-capi`");
}
