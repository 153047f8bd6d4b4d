//! The `.pdlbc` format: loading, the golden file, and the manual's list of instructions.
//!
//! `PDLVM_BLESS=1` rewrites that list. `PDLVM_BLESS=golden` also rewrites the golden file, which is right only until
//! its version has been released: it stands for the files that users already have.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use pdl_vm::bytecode::{FORMAT_VERSION, INSTRUCTIONS, MAGIC};
use pdl_vm::{Matcher, Natives, Program, Rewriter, Walk};
use pdlvm_compiler::{Compiler, Source};
use pdlvm_ir::{Attr, Module, Op, PrintOptions};

use crate::fixture::module;

const SOURCES: [(&str, &str); 3] = [
    ("patterns.mlir", include_str!("golden/patterns.mlir")),
    ("language.pdll", include_str!("golden/language.pdll")),
    ("interp.mlir", include_str!("golden/interp.mlir")),
];

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn compile(strip: bool) -> Vec<u8> {
    let mut compiler = Compiler::new().strip(strip);
    for (name, text) in SOURCES {
        compiler.add_source(&Source::new(name, text)).unwrap_or_else(|error| panic!("{error}"));
    }
    compiler.finish().unwrap()
}

/// Runs the golden patterns, in whichever bytecode.
fn assert_runs(program: &Program<'_>) {
    assert_rewrites(program, include_str!("golden/input.mlir"), include_str!("golden/expected.mlir"));
    if program.as_bytes()[MAGIC.len()] >= 2 {
        assert_rewrites(
            program,
            include_str!("golden/language-input.mlir"),
            include_str!("golden/language-expected.mlir"),
        );
    }
}

fn assert_rewrites(program: &Program<'_>, input: &str, expected: &str) {
    let mut natives = Natives::new();
    natives.constraint("half", |ir: &mut Module, number: Attr| {
        let (ty, number) = (ir.context().attr_type(number)?, ir.context().int_value(number)?);
        (number % 2 == 0).then(|| ir.context_mut().int_attr(ty, number / 2))
    });
    natives.constraint("is_pinned", |ir: &Module, op: Op| ir.attr_named(op, "pinned").is_some());
    natives.rewrite("note", |rewriter: &mut Rewriter<'_, Module>, number: Attr| {
        rewriter.create("t.note", &[], &[("number", number)], &[]).map(drop)
    });
    let (mut ir, options) = (module(input), PrintOptions::default());
    let (root, mut matcher) = (ir.root(), Matcher::link(program, &mut ir, natives).unwrap());
    Walk::new().run(&mut matcher, &mut ir, root).unwrap();
    let (found, expected) = (ir.to_text(&options), module(expected).to_text(&options));
    assert!(found == expected, "{found}\nis not\n{expected}");
}

#[test]
fn the_golden_file_loads_and_runs() {
    let file = |version: u32| path(&format!("tests/all/golden/version-{version}.pdlbc"));
    if std::env::var_os("PDLVM_BLESS").is_some_and(|what| what == "golden") {
        fs::write(file(FORMAT_VERSION), compile(false)).unwrap();
    }
    for version in 1..=FORMAT_VERSION {
        let program = Program::from_vec(fs::read(file(version)).unwrap()).unwrap();
        assert_eq!(program.as_bytes()[..12], [&MAGIC[..], &version.to_le_bytes()].concat());
        let first = program.patterns().next().unwrap();
        assert_eq!(
            format!("{first} {} {}", first.benefit, first.place.as_ref().unwrap()),
            "@producers 2 patterns.mlir:3:1"
        );
        assert_runs(&program);
    }
}

#[test]
fn the_golden_file_has_every_instruction() {
    let program =
        Program::from_vec(fs::read(path(&format!("tests/all/golden/version-{FORMAT_VERSION}.pdlbc"))).unwrap())
            .unwrap();
    let used: Vec<&str> = program.tables().instructions().map(|instr| instr.mnemonic()).collect();
    let unused: Vec<&str> = INSTRUCTIONS.iter().map(|spec| spec.mnemonic).filter(|name| !used.contains(name)).collect();
    assert_eq!(unused, [""; 0]);
}

#[test]
fn bytecode_runs_in_place_at_every_alignment() {
    let bytes = compile(false);
    for offset in 0..16 {
        let buffer = [&vec![0; offset], &bytes[..]].concat();
        let program = Program::load(&buffer[offset..]).unwrap();
        assert!(std::ptr::eq(program.as_bytes(), &buffer[offset..]));
        assert_runs(&program);
    }
}

#[test]
fn the_same_patterns_give_the_same_bytes() {
    // Each compilation seeds its hash tables anew, so an order that came from one would show.
    let first = compile(false);
    assert!((0..20).all(|_| compile(false) == first));
}

#[test]
fn stripping_drops_places_and_keeps_names() {
    let (full, stripped) = (compile(false), Program::from_vec(compile(true)).unwrap());
    assert!(stripped.as_bytes().len() < full.len());
    assert!(!stripped.as_bytes().windows(5).any(|bytes| bytes == b".mlir"));
    assert!(stripped.patterns().all(|label| label.place.is_none()));
    assert_eq!(stripped.patterns().next().unwrap().to_string(), "@producers");
    assert_runs(&stripped);
}

#[test]
fn a_newer_version_is_refused_whatever_follows_it() {
    let newer = [&MAGIC[..], &(FORMAT_VERSION + 1).to_le_bytes()].concat();
    for bytes in [newer.clone(), [&newer[..], &compile(false)[12..]].concat()] {
        let error = Program::load(&bytes).unwrap_err();
        assert!(error.message().contains(&format!("version {}, which is newer", FORMAT_VERSION + 1)), "{error}");
        assert_eq!(error.offset(), 8);
    }
}

#[test]
fn every_cut_and_every_changed_byte_is_noticed() {
    let mut bytes = compile(true);
    for position in 0..bytes.len() {
        assert!(Program::load(&bytes[..position]).is_err(), "cut at {position}");
        bytes[position] ^= 1 << (position % 8);
        assert!(Program::load(&bytes).is_err(), "change at {position}");
        bytes[position] ^= 1 << (position % 8);
    }
    bytes.push(0);
    assert!(Program::load(&bytes).unwrap_err().message().contains("too long"));
}

fn instruction_list() -> String {
    let mut list = String::new();
    for family in INSTRUCTIONS.chunk_by(|left, right| left.family == right.family) {
        let head = "| Opcode | Name | Fields | Meaning |\n| --- | --- | --- | --- |";
        writeln!(list, "\n### The {} family\n\n{head}", family[0].family).unwrap();
        for spec in family {
            let fields: Vec<String> = spec.fields.iter().map(|(name, slot)| format!("`{name}`@{slot}")).collect();
            let (fields, meaning) = (fields.join(" "), spec.meaning.trim());
            writeln!(list, "| {} | `{}` | {fields} | {meaning} |", spec.opcode, spec.mnemonic).unwrap();
        }
    }
    list
}

#[test]
fn the_manual_lists_the_instructions() {
    const MARK: &str = "<!-- The rest is generated: PDLVM_BLESS=1 cargo test -p pdl-vm --test all format -->\n";
    let file = path("../docs/bytecode.md");
    let page = fs::read_to_string(&file).unwrap();
    let (prose, list) = page.split_once(MARK).unwrap();
    if std::env::var_os("PDLVM_BLESS").is_some() {
        fs::write(file, [prose, MARK, &instruction_list()].concat()).unwrap();
    } else {
        assert!(list == instruction_list(), "docs/bytecode.md is out of date. {MARK}");
    }
}
