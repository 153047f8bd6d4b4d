//! The VM's folders form layers, in the order in which `lib.rs` declares them.

use std::fs;
use std::path::Path;

/// The text of a module and of all that it holds, without comments.
fn code(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) => {
            let text = fs::read_to_string(path.with_extension("rs")).unwrap();
            text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
        }
    }
}

#[test]
fn each_module_uses_only_those_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let declared = |line| str::strip_prefix(str::trim_start_matches(line, "pub "), "mod ")?.strip_suffix(';');
    let layers: Vec<&str> = root.lines().filter_map(declared).collect();
    assert_eq!(layers.len(), fs::read_dir(&source).unwrap().count() - 1);
    for (position, layer) in layers.iter().enumerate() {
        for path in code(&source.join(layer)).split("crate::").skip(1) {
            let used = path.split("::").next().unwrap();
            assert!(layers[..=position].contains(&used), "`{layer}` uses `crate::{used:.30}`");
        }
    }
}
