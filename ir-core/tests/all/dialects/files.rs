//! Loading `.dialect` files, good and bad.

use fastrand::Rng;
use pdlvm_ir::{Context, Dialects, Module, OpTraits, PrintOptions};

use super::{TOY, TOY_IR, context_of};

#[test]
fn each_fault_is_named_with_its_place() {
    let op = |lines: &str| format!("pdlvm-dialect 1\nop t.a\n  {}\n", lines.replace("; ", "\n  "));
    let doubling: String = (1..40).map(|n| format!("constraint c{n} = c{0} | c{0}\n", n - 1)).collect();
    for (text, place, words) in [
        (String::new(), "", "starts with `pdlvm-dialect 1`"),
        ("def Toy : Dialect;".into(), "def", "pdlvm dialect import"),
        ("pdlvm-dialect 2\nnew things".into(), "2", "newer than the version 1"),
        ("pdlvm-dialect 1\nop add".into(), "add", "full name"),
        ("pdlvm-dialect 1\nop t.a\n\nop t.a".into(), "t.a", "defined twice"),
        ("pdlvm-dialect 1\n  operand a: any".into(), "operand", "indented"),
        ("pdlvm-dialect 1\nenum e\n  cases a".into(), "e", "`stored`"),
        ("pdlvm-dialect 1\nenum e\n  stored i1\n  cases a b c".into(), "e", "`c` does not fit `i1`"),
        (format!("pdlvm-dialect 1\nconstraint c0 = i1\n{doubling}"), "c10", "at most 1024 terms"),
        (op("operand a: flaot"), "flaot", "neither a type"),
        (op(&format!("operand a: {}", "like(".repeat(10_000))), "(", "nested at most"),
        (op("operand a: any; result a: any"), "a", "already has"),
        (op("attribute a: string = 1"), "1", "must be a string"),
        (op("attribute a: any = [1"), "[1", "in this default"),
        (op("traits pure"), "pure", "is not a trait"),
        ("pdlvm-dialect 1\nenum e\n\u{a0} stored i1".into(), "\u{a0}", "U+00A0 looks like a space"),
        (op("effects é"), "é", "expected `none`"),
        (op("region a: variadic; region b"), "region", "only the last"),
        (op("result a: any; type a = b"), "b", "no operand, result or attribute `b`"),
        (op("result a: any; traits infers-types"), "t.a", "no `type` line gives result `a`"),
        (op("operand a: any; format $a attr-dict"), "format", "the type of operand `a`"),
        (op("operand a: i1; format attr-dict"), "format", "leaves out `$a`"),
        (op("operand a: i1; format $a $a attr-dict"), "$a", "already"),
        (op("operand a: i1; format ($a^)? attr-dict"), "^", "able to be absent"),
        (op("format custom<Thing>() attr-dict"), "Thing", "C++"),
        (op("format `a b` attr-dict"), "`a b`", "a literal is"),
        (op(&format!("format {}", "(".repeat(10_000))), "(", "nested at most"),
    ] {
        let error = Dialects::default().load(&text).unwrap_err();
        assert!(error.message().contains(words), "`{error}` lacks `{words}`");
        assert_eq!(&text[error.span()], place, "{error}");
    }
}

#[test]
fn a_file_that_fails_adds_nothing() {
    let mut dialects = Dialects::default();
    dialects.load("pdlvm-dialect 1\nop t.good\n\nop t.bad\n  traits odd").unwrap_err();
    assert!(dialects.op("t.good").is_none());
}

#[test]
fn a_file_with_a_checksum_means_the_same_and_is_checked_again_once_it_is_edited() {
    let (text, mut dialects) = (Dialects::with_checksum(TOY).unwrap(), Dialects::default());
    dialects.load_lazily(&text).unwrap();
    let module = Module::parse(Context::with_dialects(dialects.clone()), "", TOY_IR).unwrap();
    module.verify().unwrap();
    assert_eq!(module.to_text(&PrintOptions::default()), TOY_IR);
    assert!(!dialects.has_shown_fault());
    for edited in [text.replacen("operand ", "oprand ", 1), format!("{text}op t.a\n  traits odd\n")] {
        assert_eq!(dialects.load_lazily(&edited).unwrap_err(), Dialects::default().load(&edited).unwrap_err());
        assert!(Dialects::with_checksum(&edited).is_err());
    }
}

#[test]
fn a_later_file_replaces_a_loaded_op_but_none_of_the_core() {
    let mut dialects = Dialects::default();
    dialects.load("pdlvm-dialect 1\nop t.a").unwrap();
    dialects.load("pdlvm-dialect 1\nop t.a arith.addi arith.newer\n  traits terminator").unwrap();
    let ends = |name| dialects.op(name).unwrap().traits().contains(OpTraits::TERMINATOR);
    assert_eq!(["t.a", "arith.addi", "arith.newer"].map(ends), [true, false, true]);
}

#[test]
fn a_file_reads_the_same_as_other_editors_save_it() {
    for end in ["\r\n", "\r"] {
        let saved = format!("\u{feff}{}", TOY.trim_end().replace("\n  ", "\n\t").replace('\n', end));
        assert_eq!(Module::parse(context_of(&saved), "", TOY_IR).unwrap().to_text(&PrintOptions::default()), TOY_IR);
    }
}

#[test]
fn the_view_shows_counts_and_attributes() {
    let context = context_of(TOY);
    let dialects = context.dialects();
    let store = dialects.op("toy.store").unwrap();
    assert_eq!((store.operand_bounds(), store.result_bounds()), ((2, None), (0, Some(0))));
    assert_eq!(store.operands().map(|group| group.bounds()).last(), Some((0, Some(1))));
    assert!(store.has_operand_segments() && !store.has_result_segments());
    let attributes: Vec<_> = store.attributes().map(|attr| (attr.name(), attr.is_required())).collect();
    assert_eq!(attributes, [("operandSegmentSizes", false), ("static_indices", true)]);
    assert_eq!(dialects.op("scf.if").unwrap().region_bounds(), (2, Some(2)));
    assert_eq!(dialects.op_names("ub"), ["ub.poison", "ub.unreachable"]);
    assert!(dialects.is_complete("toy") && !dialects.is_complete("linalg") && dialects.op_names("shape").is_empty());
}

/// Whatever loads must also be safe to use, and must print what it can read again.
#[test]
fn a_damaged_file_never_panics() {
    let generic = PrintOptions::default().generic(true);
    let all_generic = super::toy(TOY_IR).to_text(&generic);
    let words: Vec<&str> = TOY.split_inclusive([' ', '\n', '(', ')', '$']).collect();
    let (mut random, mut loaded, mut parsed) = (Rng::with_seed(1), 0, 0);
    for _ in 0..500 {
        let mut damaged = words.clone();
        let (at, other) = (random.usize(..words.len()), random.usize(..words.len()));
        match random.usize(..4) {
            0 => damaged[at] = "",
            1 => damaged.insert(at, words[other]),
            2 => damaged.swap(at, other),
            _ => drop(damaged.drain(at..(at + random.usize(..12)).min(words.len()))),
        }
        let (damaged, mut dialects) = (damaged.concat(), Dialects::default());
        if let Err(error) = dialects.load(&damaged) {
            assert!(damaged.get(error.span()).is_some());
            continue;
        }
        loaded += 1;
        let parse = |text: &str| Module::parse(Context::with_dialects(dialects.clone()), "", text);
        for module in [TOY_IR, &all_generic].into_iter().filter_map(|text| parse(text).ok()) {
            parsed += 1;
            let _ = module.verify();
            let printed = module.to_text(&PrintOptions::default());
            let again = parse(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}\n{damaged}"));
            assert_eq!(again.to_text(&generic), module.to_text(&generic), "{damaged}");
        }
    }
    assert!(loaded > 20 && parsed > 20, "{loaded} files loaded, and {parsed} texts parsed");
}

#[test]
fn the_names_of_an_enums_cases_give_its_attribute() {
    let dialects = Dialects::default();
    let named = |op, attr, cases| {
        dialects.op(op).unwrap().attributes().find(|found| found.name() == attr).unwrap().enum_attr(cases)
    };
    assert_eq!(named("arith.cmpi", "predicate", "slt"), Some(Ok("2 : i64".into())));
    assert_eq!(named("arith.addi", "overflowFlags", "nuw,nsw"), Some(Ok("#arith<overflow<nsw, nuw>>".into())));
    let cases = ["none", "nsw", "nuw"].map(String::from).to_vec();
    assert_eq!(named("arith.addi", "overflowFlags", "nsw, exact"), Some(Err(cases)));
    assert!(matches!(named("arith.cmpi", "predicate", "slt, eq"), Some(Err(_))));
    assert_eq!(named("arith.constant", "value", "slt"), None);
}
