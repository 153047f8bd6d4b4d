//! A pattern's constant keeps its meaning on the way into the input, even if its text means something only in its file.

use pdlvm::Patterns;
use pdlvm::ir::Module;
use pdlvm::vm::{ApplyError, Greedy, Matcher, Natives};

use crate::cli::op;
use crate::sandbox::Sandbox;

const BLOB: &str = "dense_resource<blob> : tensor<1xi8>";

/// A pattern that replaces `t.FROM` with a `t.new` that has `constant`.
fn making(from: &str, constant: &str) -> String {
    format!(
        "pdl.pattern : benefit(1) {{ %old = operation \"t.{from}\"
          rewrite %old {{ %a = attribute = {constant}  %new = operation \"t.new\" {{\"a\" = %a}}  erase %old }} }}\n"
    )
}

/// A pattern that erases a `t.has` that has `constant`.
fn erasing(constant: &str) -> String {
    format!(
        "pdl.pattern : benefit(1) {{ %a = attribute = {constant}
          %old = operation \"t.has\" {{\"a\" = %a}}  rewrite %old {{ erase %old }} }}\n"
    )
}

fn having(constant: &str) -> String {
    format!("\"t.has\"() {{a = {constant}}} : () -> ()\n")
}

/// A section with a blob of one byte for each key.
fn blobs(entries: &[(&str, u8)]) -> String {
    let entries: Vec<String> = entries.iter().map(|(key, byte)| format!("{key}: \"0x01000000{byte:02X}\"")).collect();
    format!("{{-# dialect_resources: {{ builtin: {{ {} }} }} #-}}\n", entries.join(", "))
}

fn made(constant: &str) -> String {
    having(constant).replace("t.has", "t.new")
}

/// The sets give `expected` as text, as stored sets and merged into one.
#[track_caller]
fn check(sets: &[String], input: &str, expected: &str) {
    let sandbox = Sandbox::new();
    let expected = sandbox.write("in", input).write("expected", expected).output("pdlvm print expected");
    let names: Vec<String> = (0..sets.len()).map(|number| format!("set{number}")).collect();
    for (name, set) in names.iter().zip(sets) {
        sandbox.write(name, set).output(&format!("pdlvm compile {name} -o {name}.pdlbc"));
    }
    assert_eq!(sandbox.output(&format!("pdlvm apply {} in --top-down", names.join(" --with "))), expected);
    assert_eq!(sandbox.output(&format!("pdlvm apply {}.pdlbc in --top-down", names.join(".pdlbc --with "))), expected);
    assert_eq!(sandbox.output(&format!("pdlvm compile {} | pdlvm apply - in --top-down", names.join(" "))), expected);
}

#[test]
fn a_blob_comes_with_its_data_and_takes_the_first_free_name() {
    let set = [making("a", BLOB) + &blobs(&[("blob", 1), ("unused", 9)])];
    check(&set, &(op("a") + &op("a")), &(made(BLOB).repeat(2) + &blobs(&[("blob", 1)])));
    let (second, third) = (BLOB.replace("blob", "blob_1"), BLOB.replace("blob", "blob_2"));
    let theirs = having(BLOB) + &having(&second);
    check(
        &set,
        &(op("a") + &theirs + &blobs(&[("blob", 7), ("blob_1", 8)])),
        &(made(&third) + &theirs + &blobs(&[("blob", 7), ("blob_1", 8), ("blob_2", 1)])),
    );
    // The input's constant has no data, and must not get the pattern's.
    check(&set, &(op("a") + &having(BLOB)), &(made(&second) + &having(BLOB) + &blobs(&[("blob_1", 1)])));
}

#[test]
fn a_blob_matches_only_the_same_data() {
    let set = [erasing(BLOB) + &blobs(&[("blob", 0xAB)])];
    let other = having(BLOB) + &blobs(&[("blob", 2)]);
    check(&set, &other, &other);
    check(&set, &having(BLOB), &having(BLOB));
    check(&set, &(having(BLOB) + &blobs(&[("blob", 0xAB)]).replace("AB", "ab")), "");
}

#[test]
fn each_file_has_its_own_blobs_and_distinct_attributes() {
    let sets = [making("a", BLOB) + &blobs(&[("blob", 1)]), making("b", BLOB) + &blobs(&[("blob", 2)])];
    let expected = made(BLOB) + &made(&BLOB.replace("blob", "blob_1")) + &blobs(&[("blob", 1), ("blob_1", 2)]);
    check(&sets, &(op("a") + &op("b")), &expected);

    let id = |number: u8| format!("distinct[{number}]<>");
    let sets = [making("a", &id(0)) + &making("b", &id(0)) + &erasing(&id(0)), making("c", &id(0))];
    let input = having(&id(0)) + &op("a") + &op("b") + &op("c");
    check(&sets, &input, &(having(&id(0)) + &made(&id(1)).repeat(2) + &made(&id(2))));
}

#[test]
fn names_are_changed_wherever_they_stand_but_not_in_strings() {
    let constant = |id: u8, key: &str| {
        format!(
            "[{{k = distinct[{id}]<dense_resource<{key}> : tensor<1xi8>>}}, tensor<1xi8, #t.in<distinct[{id}]<dense_resource<{key}> \
             : tensor<1xi8>>>>, \"distinct[0]<> dense_resource<blob>\", #t.url<a//b, dense_resource<{key}>>]"
        )
    };
    let theirs = having("#t.scope<distinct[0]<>, dense_resource<blob> : tensor<1xi8>>");
    check(
        &[making("a", &constant(0, "blob")) + &blobs(&[("blob", 1)])],
        &(op("a") + &theirs + &blobs(&[("blob", 2)])),
        &(made(&constant(1, "blob_1")) + &theirs + &blobs(&[("blob", 2), ("blob_1", 1)])),
    );
}

#[test]
fn a_type_and_pdl_interp_carry_their_constants_too() {
    let interp = r#"
      pdl_interp.func @matcher(%op: !pdl.operation) {
        pdl_interp.check_operation_name of %op is "t.a" -> ^yes, ^no
      ^yes:
        pdl_interp.record_match @rewriters::@r(%op : !pdl.operation) : benefit(1), loc([%op]) -> ^no
      ^no:
        pdl_interp.finalize
      }
      module @rewriters {
        pdl_interp.func @r(%op: !pdl.operation) {
          %t = pdl_interp.create_type tensor<1xi8, distinct[0]<"mine">>
          %new = pdl_interp.create_operation "t.new" -> (%t : !pdl.type)
          pdl_interp.erase %op
          pdl_interp.finalize
        }
      }"#;
    let theirs = having("distinct[0]<\"theirs\">");
    let expected = theirs.clone() + "%0 = \"t.new\"() : () -> tensor<1xi8, distinct[1]<\"mine\">>";
    check(&[interp.into()], &(theirs + &op("a")), &expected);
}

#[test]
fn patterns_and_ir_in_one_file_share_their_names() {
    let (sandbox, constant) = (Sandbox::new(), format!("[distinct[4]<>, {BLOB}]"));
    let section = blobs(&[("blob", 1)]);
    sandbox.write("both", erasing(&constant) + &making("a", &constant) + &having(&constant) + &op("a") + &section);
    sandbox.write("expected", made(&constant) + &section);
    assert_eq!(sandbox.output("pdlvm apply both"), sandbox.output("pdlvm print expected"));
}

#[test]
fn explain_agrees_about_whose_constant_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("p", erasing(BLOB) + &blobs(&[("blob", 1)]));
    for (byte, verdict) in [(1, "1 match, 0 near misses"), (2, "0 matches, 1 near miss")] {
        sandbox.write("in", having(BLOB) + &blobs(&[("blob", byte)]));
        assert!(sandbox.output("pdlvm explain p in").contains(verdict));
    }
    assert!(sandbox.output("pdlvm fuzz p --runs 20").contains("1 of 1 pattern fired"));
    sandbox.write("p", erasing("distinct[0]<>") + &making("a", "distinct[0]<>"));
    assert!(sandbox.output("pdlvm bench p --ops 200 --runs 1").contains("apply"));
}

#[test]
fn a_constant_whose_data_is_missing_is_refused_with_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("p", making("a", BLOB)).refusal(
        "pdlvm compile p",
        1,
        &["p:2:", "no data for `dense_resource<blob>`"],
    );
}

#[test]
fn another_dialects_resource_comes_along_unless_its_name_is_taken() {
    let section = |data: &str| format!("{{-# dialect_resources: {{ t: {{ weights: \"{data}\" }} }} #-}}");
    let set = making("a", "#t.elements<weights>") + &section("mine");
    check(std::slice::from_ref(&set), &op("a"), &(made("#t.elements<weights>") + &section("mine")));
    let sandbox = Sandbox::new();
    sandbox.write("p", set).write("in", op("a") + &section("theirs"));
    sandbox.refusal("pdlvm apply p in", 1, &["other data for the resource `weights`"]);
}

#[test]
fn a_linked_matcher_serves_the_next_module_unless_names_clash() {
    let patterns = Patterns::compile("p", &(making("a", BLOB) + &blobs(&[("blob", 1)]))).unwrap();
    let mut module = pdlvm::parse("in", &op("a")).unwrap();
    let mut matcher = Matcher::link(patterns.program(), &mut module, Natives::new()).unwrap();
    for _first_and_next in 0..2 {
        let root = module.root();
        Greedy::new().run(&mut matcher, &mut module, root).unwrap();
        assert!(module.to_text(&Default::default()).contains("blob: \"0x0100000001\""));
        module = Module::parse(module.into_context(), "in", &op("a")).unwrap();
    }
    module = Module::parse(module.into_context(), "in", &(op("a") + &having(BLOB) + &blobs(&[("blob", 2)]))).unwrap();
    let root = module.root();
    assert!(matches!(Greedy::new().run(&mut matcher, &mut module, root), Err(ApplyError::WrongHost)));
    patterns.apply(&mut module).unwrap();
    let text = module.to_text(&Default::default());
    assert!(text.contains("blob_1: \"0x0100000001\"") && text.contains("blob: \"0x0100000002\""), "{text}");
}

/// The file holds a pattern that makes `distinct[0]<"mine">` at `t.a`, and one that makes a blob at `t.b`.
#[test]
fn version_1_keeps_distinct_attributes_apart_and_admits_that_it_lacks_blobs() {
    let (sandbox, theirs) = (Sandbox::new(), having("distinct[0]<\"theirs\">"));
    sandbox.write("old.pdlbc", include_bytes!("constants-version-1.pdlbc")).write("in", theirs.clone() + &op("a"));
    sandbox.write("expected", theirs + &made("distinct[1]<\"mine\">"));
    assert_eq!(sandbox.output("pdlvm apply old.pdlbc in"), sandbox.output("pdlvm print expected"));
    sandbox.write("in", op("b")).refusal(
        "pdlvm apply old.pdlbc in",
        1,
        &["dense_resource<blob>", "compile them again"],
    );
}
