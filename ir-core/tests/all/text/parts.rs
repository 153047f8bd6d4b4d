//! Long attributes inside other dialects' attributes are shared, as LLVM's debug information needs.

use pdlvm_ir::{Module, PrintOptions};

use super::{custom, parse};

/// Aliases up to `#a{count}`, each of which holds the one before it twice.
fn graph(count: usize) -> String {
    let define = |n: usize| format!("#a{} = #t.node<left = #a{n}, \"#a{n}>\", (i8) -> i1, right = [#a{n}]>\n", n + 1);
    format!("#a0 = #t.leaf<affine_set<(d0) : (d0 >= 0)>>\n{}", (0..count).map(define).collect::<String>())
}

/// The same as `#a{count}`, with no alias.
fn written_out(count: usize) -> String {
    let wrap = |inner, n| format!("#t.node<left = {inner}, \"#a{n}>\", (i8) -> i1, right = [{inner}]>");
    (0..count).fold("#t.leaf<affine_set<(d0) : (d0 >= 0)>>".to_owned(), wrap)
}

fn attr_of_first_op(module: &Module, name: &str) -> pdlvm_ir::Attr {
    module.attr_named(module.walk(module.root()).nth(1).unwrap(), name).unwrap()
}

#[test]
fn a_deep_graph_is_printed_with_aliases_wherever_it_stands() {
    let text = graph(5000)
        + r#"#place = loc(fused<#a5000>["x"])
        "t.a"() <[#a100]> ({ ^entry(%x: !t.of<#a200>): }) {a = #a300, b = dense<[1, 2]> : tensor<2xi8, #a400>}
            : () -> tensor<i8, #a500> loc(#place)"#;
    for locations in [false, true] {
        let options = PrintOptions::default().locations(locations);
        let printed = parse(&text).to_text(&options);
        assert!(printed.starts_with("#part = #t.node<") && printed.len() < 8 * text.len());
        assert_eq!(printed.contains("#a4999>"), locations);
        assert!(parse(&printed).to_text(&options) == printed);
        let module = parse(&text);
        let attr = attr_of_first_op(&module, "a");
        assert_eq!(attr_of_first_op(&Module::parse(module.into_context(), "", &printed).unwrap(), "a"), attr);
    }
}

#[test]
fn aliases_make_no_difference_to_an_attribute() {
    let inline = written_out(8);
    let mut module = parse(&format!("{}\"t.a\"() {{a = #a8, b = #t.b<#a8 : i8>}} : () -> ()", graph(8)));
    for (name, text) in [("a", inline.clone()), ("b", format!("#t.b<{inline} : i8>"))] {
        let attr = attr_of_first_op(&module, name);
        assert_eq!(module.context().attr_text(attr), text);
        assert_eq!(module.context_mut().parse_attr(&text), Ok(attr));
    }
}

#[test]
fn a_text_with_no_aliases_gets_none() {
    let text = format!("module {{\n  \"t.a\"() {{a = {}}} : () -> ()\n}}\n", written_out(12));
    assert!(custom(&text) == text);
}

#[test]
fn an_attribute_that_is_too_long_to_write_out_is_not_taken_for_another() {
    let mut module = parse(&format!("{}\"t.a\"() {{a = #a60}} : () -> ()", graph(60)));
    let text = module.context().attr_text(attr_of_first_op(&module, "a"));
    assert!(text.len() < 2 * pdlvm_ir::limits::MAX_UNALIASED_BYTES);
    assert!(module.context_mut().parse_attr(&text).unwrap_err().message().contains("too long"));
}

#[test]
fn what_is_shared_does_not_depend_on_unused_aliases() {
    let long = |name: usize| format!("#long{name} = #t.long<{}{name}>\n", "x".repeat(1024));
    let unused: String = (1..=10).map(|name| format!("{}#unused{name} = #t.a<#long{name}>\n", long(name))).collect();
    for padding in 980..1024 {
        let attr = format!("#t.a<#t.b<{}, #long0>>", "y".repeat(padding));
        let text = format!("{}\"t.a\"() {{a = {attr}}} : () -> ()", long(0));
        assert!(custom(&text) == custom(&format!("{unused}{text}")), "{padding}");
    }
}
