//! Whole files: names, aliases, locations, resources, and text as people save it.

use std::io;

use pdlvm_ir::{Module, Op, Position, PrintOptions};

use super::{FORMS, custom, generic, parse};

fn find(module: &Module, name: &str) -> Op {
    module.walk(module.root()).find(|&op| module.op_name_text(op) == name).unwrap()
}

fn located(module: &Module) -> String {
    module.to_text(&PrintOptions::default().locations(true))
}

#[test]
fn only_a_lone_module_is_the_root() {
    assert_eq!(custom(""), "module {\n}\n");
    assert_eq!(custom("module {}"), "module {\n}\n");
    assert_eq!(custom("module {} module {}"), "module {\n  module {\n  }\n  module {\n  }\n}\n");
}

#[test]
fn uses_before_their_definition_come_last_in_source_order() {
    let module = parse(
        r#""t.a"(%x#1) : (i1) -> () "t.b"(%x#1) : (i1) -> () %x:2 = "t.x"() : () -> (i8, i1) "t.c"(%x#1) : (i1) -> ()"#,
    );
    let value = module.result(find(&module, "t.x"), 1).unwrap();
    assert_eq!(module.users(value).map(|op| module.op_name_text(op)).collect::<Vec<_>>(), ["t.c", "t.a", "t.b"]);
}

#[test]
fn names_that_look_alike_differ() {
    let names = ["%1", "%01", "%arg1", "%arg01", "%arg1x", "%arg1.0", "%99999999999", "%a-b"];
    let definitions = names.map(|name| format!("{name} = \"t.x\"() : () -> i1\n")).concat();
    let text = custom(&format!("{definitions}\"t.use\"({}) : ({}) -> ()", names.join(", "), ["i1"; 8].join(", ")));
    assert!(text.contains("(%0, %1, %2, %3, %4, %5, %6, %7)"), "{text}");
}

#[test]
fn a_line_that_repeats_keeps_its_own_operands() {
    let lines = [
        r#"%0:2 = "t.two"() : () -> (i1, i1)"#,
        r#"%1 = arith.subi %0#0, %0#1 : i1"#,
        r#"%2 = arith.subi %0#1, %0#0 : i1"#,
        r#"%3 = arith.subi %1, %1 : i1"#,
        r#"%4 = arith.subi %2, %3 : i1"#,
        r#"%5 = arith.subi %4, %1 : i1"#,
        r#"%6 = "t.text"() {a = "%1"} : () -> i1"#,
        r#"%7 = "t.text"() {a = "%2"} : () -> i1"#,
        r#"%8 = pdl.type"#,
        r#"%9 = pdl.type : i8"#,
    ];
    let text = format!("module {{\n{}}}\n", lines.map(|line| format!("  {line}\n")).concat());
    assert_eq!(custom(&text), text);
    assert_eq!(custom(&text.replace("pdl.type : i8", "pdl.type\n : i8")), text);
}

#[test]
fn aliases_are_resolved_and_maps_get_new_ones() {
    let text = "#m = affine_map<(i) -> (i + 1)>\n!t = memref<2xi8, #m>\n#s = affine_set<(i) : (i >= 0)>\n\
                \"t.a\"() {a = #t.wrap<!t, \"!t\">, b = #m, c = #s} : () -> !t";
    let expected = "#map = affine_map<(d0) -> (d0 + 1)>\n#set = affine_set<(d0) : (d0 >= 0)>\nmodule {\n  %0 = \"t.a\"() \
                    {a = #t.wrap<memref<2xi8, affine_map<(d0) -> (d0 + 1)>>, \"!t\">, b = #map, c = #set} : () -> \
                    memref<2xi8, #map>\n}\n";
    assert_eq!(custom(text), expected);
}

#[test]
fn properties_of_an_unknown_op_can_be_any_attribute() {
    let text = "module {\n  \"t.a\"() <[1]> : () -> ()\n  \"t.a\"() <{}> : () -> ()\n  \"t.a\"() : () -> ()\n}\n";
    assert_eq!(custom(text), text);
}

#[test]
fn an_empty_block_differs_from_none() {
    let text = "module {\n  \"t.a\"() ({\n  }, {\n  ^bb0:\n  }) : () -> ()\n}\n";
    assert_eq!(custom(text), text);
}

#[test]
fn resources_are_kept() {
    let text = "module attributes {t.a = dense_resource<a> : tensor<1xi8>, t.b = #t.b<dense_resource<\"b c\">>} {\n}\n\n{-#\n  dialect_resources: {\n    builtin: {\n      a: \"0x0100000002\",\n      \"b c\": \"0x01000000\"\n    \
                }\n  },\n  external_resources: {\n    one: {\n      x: true\n    },\n    two: {\n      y: \"z\"\n    }\n  }\n#-}\n";
    assert_eq!(custom(text), text);
    assert!(custom("%0 = pdl.type\n{-# external_resources: {a: {b: true}} #-}").contains("b: true"));
}

#[test]
fn locations_come_from_the_source_or_from_later_aliases() {
    let module =
        parse("\"t.a\"() : () -> ()\n  \"t.b\"() : () -> () loc(#b)\n#a = loc(\"x.pdll\":3:4)\n#b = loc(\"n\"(#a))");
    let expected = "module {\n  \"t.a\"() : () -> () loc(#loc1)\n  \"t.b\"() : () -> () loc(#loc3)\n} loc(#loc)\n\
                    #loc = loc(\"in.mlir\":0:0)\n#loc1 = loc(\"in.mlir\":1:1)\n#loc2 = loc(\"x.pdll\":3:4)\n#loc3 = loc(\"n\"(#loc2))\n";
    assert_eq!(located(&module), expected);
    let position = |name| module.written_position(module.location(find(&module, name)));
    assert_eq!((position("t.a"), position("t.b")), (None, Some(("x.pdll", Position { line: 3, column: 4 }))));
}

#[test]
fn fusions_are_flattened() {
    let mut module = parse(
        r#""t.a"() : () -> () loc(fused["x", "y"]) "t.b"() : () -> () loc("y") "t.u"() : () -> () loc(unknown) "t.s"() : () -> ()"#,
    );
    let [a, b, unknown, source] = ["t.a", "t.b", "t.u", "t.s"].map(|name| find(&module, name));
    let mut fuse = |ops: &[Op]| {
        let (fused, root) = (module.fuse_locations(ops), module.root());
        module.set_location(root, fused);
        module.op_text(root, &PrintOptions::default().locations(true)).rsplit_once("} ").unwrap().1.to_owned()
    };
    assert_eq!(fuse(&[b, unknown, a, source]), r#"loc(fused["y", "x", "in.mlir":1:101])"#);
    assert_eq!(fuse(&[unknown, b, b]), r#"loc("y")"#);
    assert_eq!(fuse(&[unknown, unknown]), "loc(unknown)");
}

#[test]
fn text_as_people_save_it_means_the_same() {
    let saved = format!("\u{feff}// 名前 %0\n{}", FORMS.trim_end()).replace('\n', " // да\r\n").replace("  ", "\t");
    assert_eq!(custom(&saved), FORMS);
    assert_eq!(custom(&FORMS.replace('\n', "\r\n")), FORMS);
}

#[test]
fn any_name_is_escaped() {
    let text = "func.func private @\"é \\\"\"() attributes {\"a\\0Ab\"}\n\"t.\\\\ x\"() : () -> ()";
    let expected =
        "module {\n  func.func private @\"\\C3\\A9 \\22\"() attributes {\"a\\0Ab\"}\n  \"t.\\\\ x\"() : () -> ()\n}\n";
    assert_eq!(custom(text), expected);
}

#[test]
fn one_op_is_printed_with_its_functions_names() {
    let mut module = parse(FORMS);
    let (options, op) = (PrintOptions::default(), find(&module, "scf.condition"));
    assert_eq!(module.op_text(op, &options), "scf.condition(%true) %arg3, %0 : i32, f32");
    module.detach_op(op);
    assert!(module.op_text(op, &options).contains("<<unknown value>>"));
}

#[test]
fn output_comes_in_chunks() {
    struct Chunks(Vec<Vec<u8>>);

    impl io::Write for Chunks {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.push(bytes.to_vec());
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let (text, mut chunks) = (FORMS.repeat(30), Chunks(Vec::new()));
    let (module, options) = (parse(&text), PrintOptions::default().generic(true));
    module.print(&options, &mut chunks).unwrap();
    assert!(chunks.0.len() > 2 && chunks.0.iter().all(|chunk| chunk.len() < 66 << 10));
    assert_eq!(chunks.0.concat(), generic(&text).into_bytes());
    assert!(module.print(&options, &mut &mut [0; 10][..]).is_err());
}

#[test]
fn a_blob_that_nothing_mentions_is_dropped() {
    let section =
        "{-# dialect_resources: {builtin: {a: \"0x0100000001\", b: \"0x0100000002\", a: \"0x0100000003\"}} #-}";
    assert_eq!(custom(&format!("#unused = dense_resource<a> : tensor<1xi8>\n{section}")), "module {\n}\n");
    let text = custom(&format!(
        "\"t.a\"() {{a = dense_resource<a> : tensor<1xi8>, b = \"dense_resource<b>\"}} : () -> ()\n{section}"
    ));
    assert!(text.ends_with("builtin: {\n      a: \"0x0100000003\"\n    }\n  }\n#-}\n"), "{text}");
}
