//! Each type and attribute has one handle and one text, however it was spelled.

use pdlvm_ir::{AttrKind, Bits, Context, FloatKind, TypeKind};

/// A spelling, and the text that it is printed as.
pub(super) const SPELLINGS: &[(&str, &str)] = &[
    ("7", "7 : i64"),
    ("0xFF : i8", "-1 : i8"),
    ("255 : ui8", "255 : ui8"),
    ("-128 : si8", "-128 : si8"),
    ("1 : i1", "true"),
    ("0 : i0", "0 : i0"),
    ("9223372036854775808", "-9223372036854775808 : i64"),
    ("0xFFFFFFFFFFFFFFFFFFFFFFFFF : i100", "-1 : i100"),
    ("18446744073709551616 : i128", "18446744073709551616 : i128"),
    ("1.5", "1.500000e+00 : f64"),
    ("-0.0 : f32", "-0.000000e+00 : f32"),
    ("0x3F800000 : f32", "1.000000e+00 : f32"),
    ("0.3333333333 : f32", "0.333333343 : f32"),
    ("1.0e39 : f32", "0x7F800000 : f32"),
    ("65519.0 : f16", "6.550400e+04 : f16"),
    ("1000.0 : f8E4M3FN", "0x7F : f8E4M3FN"),
    ("1000.0 : f4E2M1FN", "6.000000e+00 : f4E2M1FN"),
    ("-0.0 : f8E5M2FNUZ", "0.000000e+00 : f8E5M2FNUZ"),
    ("2.5 : f128", "2.500000e+00 : f128"),
    (r#""é\n\"\\""#, r#""\C3\A9\0A\22\\""#),
    (r#""a" : i32"#, r#""a" : i32"#),
    (r#"@"a b"::@"c""#, r#"@"a b"::@c"#),
    (r#"{b = unit, "a" = 1, "x y"}"#, r#"{a = 1 : i64, b, "x y"}"#),
    ("[1 : i64, 2.0, 0x7FF0000000000000 : f64, 1 : index]", "[1, 2.000000e+00, 0x7FF0000000000000 : f64, 1 : index]"),
    ("array<i1: 1, false>", "array<i1: true, false>"),
    ("array<f32>", "array<f32>"),
    ("dense<[3, 3]> : vector<2xi8>", "dense<3> : vector<2xi8>"),
    ("dense<1> : tensor<4000000000x4000000000xi8>", "dense<1> : tensor<4000000000x4000000000xi8>"),
    (r#"dense<"0x01000200"> : tensor<2x1xi16>"#, "dense<[[1], [2]]> : tensor<2x1xi16>"),
    (r#"dense<"0x05"> : tensor<3xi1>"#, "dense<[true, false, true]> : tensor<3xi1>"),
    ("dense<[[], []]> : tensor<2x0xi8>", "dense<> : tensor<2x0xi8>"),
    ("dense<[(1, 2), (1, 2)]> : tensor<2xcomplex<i8>>", "dense<(1,2)> : tensor<2xcomplex<i8>>"),
    (r#"dense<["a", "a"]> : tensor<2x!t.s>"#, r#"dense<"a"> : tensor<2x!t.s>"#),
    (r#"dense<["a", ">"]> : tensor<2x!t.s>"#, r#"dense<["a", ">"]> : tensor<2x!t.s>"#),
    ("dense_resource<blob> : tensor<2xi8>", "dense_resource<blob> : tensor<2xi8>"),
    ("sparse<[[1, 1]], [5]> : tensor<2x2xi8>", "sparse<1, 5> : tensor<2x2xi8>"),
    ("sparse<[[1, 1], [1, 1]], [5, 6]> : tensor<2x2xi8>", "sparse<[[1, 1], [1, 1]], [5, 6]> : tensor<2x2xi8>"),
    ("sparse<[], 5> : tensor<2xi8>", "sparse<> : tensor<2xi8>"),
    ("affine_map<(i, j)[n] -> (2 + n + j + i * 1, i - i)>", "affine_map<(d0, d1)[s0] -> (d1 + s0 + d0 + 2, 0)>"),
    ("affine_map<(i)[] -> (i - (i floordiv 4) * 4, (i * 8) ceildiv 2)>", "affine_map<(d0) -> (d0 mod 4, d0 * 4)>"),
    ("affine_map<() -> (-7 floordiv 2, -7 ceildiv 2, -7 mod 2)>", "affine_map<() -> (-4, -3, 1)>"),
    ("affine_set<(i)[n] : (i <= n, i == 2)>", "affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 - 2 == 0)>"),
    ("strided<[?, 1], offset: 0>", "strided<[?, 1]>"),
    ("distinct[3]<unit>", "distinct[3]<>"),
    (r#"loc(fused["a", unknown, "a", fused["b", "c":1:2 to 1:4]])"#, r#"loc(fused["a", "b", "c":1:2 to :4])"#),
    (r#"loc(fused["a"(unknown)])"#, r#"loc("a")"#),
    (r#"loc(callsite("f":1 at fused<1>[]))"#, r#"loc(callsite("f":1:0 at fused<1 : i64>[unknown]))"#),
    ("#arith.fastmath<ninf, nnan>", "#arith.fastmath<nnan,ninf>"),
    ("#t<a<(b) -> c>> : i32", "#t.a<(b) -> c> : i32"),
    ("#t<a<b>, c<d>>", "#t<a<b>, c<d>>"),
    ("!pdl<range< value >>", "!pdl.range<value>"),
    ("tensor<0x0 x ?xf32, 1>", "tensor<0x0x?xf32, 1 : i64>"),
    ("vector<[4]x2xbf16>", "vector<[4]x2xbf16>"),
    ("memref<4xf32, affine_map<(i) -> (i)>, 0>", "memref<4xf32>"),
    ("memref<4xf32, #t.a, 0>", "memref<4xf32, #t.a>"),
    ("memref<*xmemref<f32>, 1 : i64>", "memref<*xmemref<f32>, 1>"),
    ("(tuple<>, complex<f32>) -> (i1)", "(tuple<>, complex<f32>) -> i1"),
    ("() -> (() -> ())", "() -> (() -> ())"),
];

#[test]
fn two_spellings_are_one_attribute() {
    let mut context = Context::new();
    for &(spelling, canonical) in SPELLINGS {
        let attr = context.parse_attr(spelling).unwrap_or_else(|error| panic!("{spelling}: {error}"));
        assert_eq!(context.attr_text(attr), canonical);
        assert_eq!(context.parse_attr(canonical), Ok(attr), "{spelling}");
    }
}

#[test]
fn a_type_is_read_by_itself() {
    let mut context = Context::new();
    let ty = context.parse_type(" i32 ").unwrap();
    assert_eq!((ty, context.type_text(ty).as_str()), (context.int_type(32), "i32"));
    assert_eq!(context.parse_type("i32 i8").unwrap_err().span(), 4..6);
}

#[test]
fn every_float_is_read_back_exactly() {
    let mut context = Context::new();
    let mut random = fastrand::Rng::with_seed(1);
    let formats = "f16 bf16 tf32 f32 f64 f80 f128 f4E2M1FN f6E2M3FN f6E3M2FN f8E3M4 f8E4M3 f8E4M3FN f8E4M3FNUZ \
                   f8E4M3B11FNUZ f8E5M2 f8E5M2FNUZ f8E8M0FNU";
    for kind in formats.split(' ').map(|keyword| FloatKind::from_keyword(keyword).unwrap()) {
        let ty = context.intern_type(TypeKind::Float(kind));
        for bits in (0..256).chain((0..500).map(|_| random.u128(..))) {
            let attr =
                context.intern_attr(AttrKind::Float { ty, bits: (bits & u128::MAX >> (128 - kind.width())).into() });
            let text = context.attr_text(attr);
            assert_eq!(context.parse_attr(&text), Ok(attr), "{text}");
        }
    }
}

#[test]
fn many_elements_are_printed_in_hexadecimal() {
    let mut context = Context::new();
    let attr = context.parse_attr(&format!("dense<{:?}> : tensor<101xi16>", Vec::from_iter(0..101))).unwrap();
    let text = context.attr_text(attr);
    assert!(text.starts_with("dense<\"0x000001000200"), "{text}");
    assert_eq!(context.parse_attr(&text), Ok(attr));
    assert!(context.dense_values(attr).unwrap().eq((0..101u64).map(Bits::from)));
}

#[test]
fn a_splat_gives_each_of_its_values() {
    let mut context = Context::new();
    let attr = context.parse_attr("dense<-1> : vector<2x3xi8>").unwrap();
    assert!(matches!(context.attr_kind(attr), AttrKind::Splat { .. }));
    assert_eq!(context.dense_values(attr).unwrap().collect::<Vec<_>>(), vec![Bits::from(255u64); 6]);
}
