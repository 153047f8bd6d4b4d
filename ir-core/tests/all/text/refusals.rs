//! Each fault gets a message that says what it is, and points at it.

use super::try_parse;

/// Checks the text between `«` and `»`, which are removed, and a part of the message.
#[track_caller]
fn refused(marked: &str, words: &str) {
    let text = marked.replace(['«', '»'], "");
    let error = try_parse(&text).err().unwrap_or_else(|| panic!("accepted: {text}"));
    let span = error.span();
    assert_eq!(format!("{}«{}»{}", &text[..span.start], &text[span.clone()], &text[span.end..]), marked, "{error}");
    assert!(error.message().contains(words), "{error}");
}

#[test]
fn faults_in_ops_are_named() {
    for (text, words) in [
        (r#""t.a"(«%x») : (i1) -> ()"#, "`%x` is not defined"),
        (r#""t.a"() ({ %x = "t.b"() : () -> i1 }) : () -> () "t.a"(«%x») : (i1) -> ()"#, "is not defined"),
        (r#"%x = "t.a"() : () -> i1 «%x» = "t.a"() : () -> i1"#, "already defined"),
        (r#"%x = "t.a"() : () -> i1 "t.a"(«%x») : (i8) -> ()"#, "has type `i1`, but is used here as `i8`"),
        (r#""t.a"(«%x») : (i8) -> () %x = "t.a"() : () -> i1"#, "has type `i1`, but is used here as `i8`"),
        (r#"%x = "t.a"() : () -> i1 "t.a"(«%x»#1) : (i1) -> ()"#, "no result #1"),
        (r#""t.a"(«%x») : (i1) -> () "t.a"() ({ %x = "t.b"() : () -> i1 }) : () -> ()"#, "does not dominate"),
        (r#"«%x»:4000000000 = "t.a"() : () -> i1"#, "has 1 result, but"),
        (r#""t.a"() ({ "t.b"()[«^x»] : () -> () }) : () -> ()"#, "no block `^x`"),
        (r#""t.a"() ({ ^x: «^x»: }) : () -> ()"#, "already defined"),
        (r#"«"t.a"() {a, a} : () -> ()»"#, "`a` is given twice"),
        (r#""t.a"() : () -> () loc(«#a»)"#, "`#a` is not defined"),
        ("module {«»\n", "found the end of the text"),
        ("func.func @f() «{}»", "cannot be empty"),
        ("«é»", "expected an op"),
        ("#a = 1 «#a» = 2", "already defined"),
    ] {
        refused(text, words);
    }
}

#[test]
fn faults_in_attributes_are_named() {
    for (text, words) in [
        ("«256» : i8", "out of range for `i8`"),
        ("«128» : si8", "out of range"),
        ("«-1» : ui100", "out of range"),
        ("«1» : f32", "not a value of `f32`"),
        ("«0x1FFFF» : f16", "too many bits"),
        ("«\"»abc", "no closing"),
        (r#""a«\»q""#, "unknown escape"),
        ("dense<«[1, 2]»> : tensor<3xi8>", "shape"),
        ("dense<[[1], [1, 2«]»]> : tensor<2x1xi8>", "differ in length"),
        ("dense<«\"0x010203\"»> : tensor<9000000000x9000000000xi16>", "3 bytes"),
        ("dense<1> : «tensor<?xi8>»", "sizes are known"),
        ("sparse<«[[2]]», [1]> : tensor<2xi8>", "outside"),
        ("affine_map<(i, j) -> (i «* j»)>", "not affine"),
        ("memref<2xi8, «strided<[1, 1]>»>", "rank"),
        ("vector<2x«tuple<>»>", "cannot hold"),
        ("#t.a<(«>»", "closes nothing"),
        ("#t.a<«#map1»>", "not defined"),
        ("!t.a<«#loc»>", "not defined"),
        ("«!pdl.values»", "no such type"),
    ] {
        refused(&format!("#a = {text}"), words);
    }
}

#[test]
fn unknown_custom_syntax_gets_both_ways_out() {
    let text = "%0 = shape.const_size 2";
    refused("%0 = «shape.const_size» 2", "`shape.const_size`");
    let error = try_parse(text).err().unwrap();
    for way in ["pdlvm dialect import", "mlir-opt --mlir-print-op-generic", "--via mlir-opt"] {
        assert!(error.help().unwrap().contains(way));
    }
}
