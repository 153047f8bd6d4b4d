//! Including a `.td` file that is not built in: its groups, the cache and the errors.

use pdlvm_ir::Dialects;
use pdlvm_ods::{Ods, Tablegen};

use super::groups::compare_groups;
use super::{INCLUDE, from_tablegen};
use crate::sandbox::{Sandbox, entries};

const BASE: &str = "include \"mlir/IR/OpBase.td\"\ndef Toy : Dialect { let name = \"toy\"; }\n";

#[test]
fn imported_ops_have_the_groups_and_the_result_names_of_ods() {
    let ops = r#"
        def Old : Dialect { let name = "old"; let usePropertiesForAttributes = 0; }
        def Empty : Op<Toy, "empty">;
        def Single : Op<Toy, "single"> { let arguments = (ins I64:$operand, I64Attr:$attr); let results = (outs I64:$result); }
        def Maybe : Op<Toy, "maybe"> { let arguments = (ins Optional<I64>:$x); let results = (outs Optional<I64>:$y); }
        def Mixed : Op<Toy, "mixed"> { let arguments = (ins I32, I32); let results = (outs I32, Variadic<I64>:$result); }
        def Many : Op<Toy, "many", [AttrSizedResultSegments]> { let results = (outs Variadic<I8>:$a, Variadic<I8>:$b); }
        def Kept : Op<Old, "kept"> { let arguments = (ins I8:$x, StrAttr:$s, I8:$y); let results = (outs I8:$sum); }
    "#;
    let sandbox = Sandbox::new();
    sandbox.write("ops.td", [BASE, ops].concat());
    let installed = ["Tosa/IR/TosaOps.td", "GPU/IR/GPUOps.td"].map(|file| INCLUDE.join("mlir/Dialect").join(file));
    for td in installed.into_iter().chain([sandbox.path("ops.td")]) {
        let mut dialects = Dialects::default();
        from_tablegen(&td, &sandbox).unwrap().definitions().inspect(|text| dialects.load(text).unwrap());
        compare_groups(td.to_str().unwrap(), &dialects);
    }
}

#[test]
fn an_op_whose_groups_are_not_known_does_not_count_as_defined() {
    let ops = r#"
        def Old : Dialect { let name = "old"; let usePropertiesForAttributes = 0; }
        def Two : Op<Old, "two", [AttrSizedOperandSegments]> { let arguments = (ins Variadic<I8>:$a, Variadic<I8>:$b); }
        def One : Op<Old, "one">;
    "#;
    let sandbox = Sandbox::new();
    let ods = from_tablegen(&sandbox.write("ops.td", [BASE, ops].concat()).path("ops.td"), &sandbox).unwrap();
    assert!(ods.defines_op("old.one") && !ods.defines_op("old.two"));
}

#[test]
fn the_cache_serves_until_a_file_changes_or_is_shadowed() {
    let sandbox = Sandbox::new();
    let width = |bits: u32| format!("def Word : I<{bits}>;\n");
    sandbox.write("my ops/ops.td", format!("\u{feff}{BASE}include \"word.td\"\r\ndef Done : Op<Toy, \"done\">;\n"));
    sandbox.write("second/word.td", width(8));
    let folders = [sandbox.path("first"), sandbox.path("second"), INCLUDE.clone()];
    let read = |program: Option<&str>, cache: &str| {
        let options = Tablegen { program: program.map(Into::into), cache: Some(sandbox.path(cache)) };
        let ods = Ods::from_tablegen(&sandbox.path("my ops/ops.td"), &folders, &options).ok()?;
        assert!(ods.defines_op("toy.done") && ods.definitions().unwrap().contains("op toy.done"));
        assert!(ods.files()[0].ends_with("ops.td") && ods.files().contains(&INCLUDE.join("mlir/IR/Traits.td")));
        Some(ods.constraint("Word")?.test?.to_owned())
    };
    let (run, cached) = (|| read(None, "cache").unwrap(), || read(Some("no-such-tblgen"), "cache"));
    assert_eq!(cached(), None);
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(|| assert_eq!(run(), "i8")))));
    assert_eq!(cached().unwrap(), "i8");

    let [entry] = &entries(&sandbox.path("cache"))[..] else { panic!("the cache should hold one file") };
    let whole = std::fs::read_to_string(entry).unwrap();
    for damaged in [&whole.replace("\ti8\n", "\ti9\n"), &whole[..whole.len() / 2], ""] {
        std::fs::write(entry, damaged).unwrap();
        assert_eq!(cached(), None);
    }
    assert_eq!([run(), cached().unwrap()], ["i8", "i8"]);

    for (file, bits) in [("second/word.td", 16), ("first/word.td", 32)] {
        sandbox.write(file, width(bits));
        assert_eq!(cached(), None);
        assert_eq!([run(), cached().unwrap()], [format!("i{bits}"), format!("i{bits}")]);
    }
    assert_eq!(read(None, "first/word.td/no-folder").unwrap(), "i32");
}

#[test]
fn a_fault_in_a_file_is_told_in_tablegens_words() {
    let sandbox = Sandbox::new();
    let options = Tablegen { program: None, cache: Some(sandbox.path("cache")) };
    for (text, words) in [
        ("\ndef A : Missing;", "bad.td:2:9: error: Couldn't find class 'Missing'"),
        ("\u{feff}\ndef A : Missing;", "bad.td:2:9: error"),
        (BASE, "llvm-config --includedir"),
    ] {
        let error = Ods::from_tablegen(&sandbox.write("bad.td", text).path("bad.td"), &[], &options).unwrap_err();
        assert!(error.render(false).contains(words), "{}", error.render(false));
    }
}
