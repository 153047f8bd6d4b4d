//! The language server, as far as that needs no client. `tests/editor` has the rest.

use pdlvm::compiler::Source;
use pdlvm::fuzz::Unstructured;
use pdlvm_pdll::names::Names;
use pdlvm_pdll::syntax::SyntaxKind;
use pdlvm_testkit::patterns::{Language, random_pdll};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

/// Sends these messages, and gives those that come back.
fn exchange(messages: &[&str]) -> (Vec<Value>, Ran) {
    let framed = messages.iter().map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    let ran = Sandbox::new().write("messages", String::from_iter(framed)).run("pdlvm lsp < messages");
    let bodies = ran.stdout.split("Content-Length").skip(1).map(|message| message.split_once("\r\n\r\n").unwrap().1);
    (bodies.map(|body| serde_json::from_str(body).unwrap()).collect(), ran)
}

#[test]
fn a_wrong_message_gets_the_protocols_error_and_the_server_goes_on() {
    let (responses, ran) = exchange(&[
        r#"{"id":1,"method":"textDocument/hover"}"#,
        r#"{"id":2,"method":"initialize"}"#,
        "no JSON",
        r#"{"method":"textDocument/didOpen","params":7}"#,
        r#"{"id":3,"method":"textDocument/moniker"}"#,
        r#"{"id":4,"method":"textDocument/hover","params":{}}"#,
        r#"{"id":5,"method":"textDocument/hover","params":{"textDocument":{"uri":"file:///closed.pdll"}}}"#,
        r#"{"id":6,"method":"shutdown"}"#,
        r#"{"id":7,"method":"shutdown"}"#,
        r#"{"method":"exit"}"#,
    ]);
    let codes = Value::from_iter(responses.iter().map(|response| response["error"]["code"].clone()));
    assert_eq!(codes, json!([-32002, null, -32601, -32602, -32803, null, -32600]));
    assert_eq!((ran.code, ran.stderr.matches("cannot read").count()), (Some(0), 2), "{}", ran.stderr);
}

#[test]
fn leaving_without_a_shutdown_is_a_failure() {
    for messages in [&[][..], &[r#"{"id":1,"method":"initialize"}"#, r#"{"method":"exit"}"#]] {
        assert_eq!(exchange(messages).1.code, Some(1));
    }
}

/// If the editor's scopes were not the reader's, some use would get the wrong name or none.
#[test]
fn giving_every_symbol_a_name_of_its_own_changes_no_pattern() {
    let meaning = |text: &str| {
        let mut compiler = pdlvm::compiler::Compiler::new();
        compiler.add_pdll(&Source::new("rules.pdll", text)).unwrap_or_else(|error| panic!("{error}\n{text}"));
        Vec::from_iter(compiler.patterns().iter().map(|pattern| {
            let tested = Vec::from_iter(pattern.conditions.iter().map(|condition| condition.inputs()));
            let used = Vec::from_iter(pattern.actions.iter().flat_map(|action| pattern.inputs_of(action)));
            format!("{:?} {tested:?} {used:?}", pattern.variables)
        }))
    };
    let random = (0..100u64).map(|seed| random_pdll(&mut Unstructured::new(&seed.to_le_bytes()), Language::Whole).0);
    let shipped = pdlvm::shipped::names().filter_map(pdlvm::shipped::pdll).map(str::to_owned);
    let mut renamed = 0;
    for old in random.chain(shipped).chain([include_str!("../../examples/ml/raise.pdll").to_owned()]) {
        let record =
            pdlvm_pdll::read_for_editor(&Source::new("rules.pdll", &*old), &Default::default(), &Default::default()).1;
        let (names, mut new) = (Names::new(&record), old.clone());
        for (mention, symbol) in names.mentions().iter().rev().filter_map(|it| Some((it, &names[it.symbol?]))) {
            // A native goes by its name.
            if symbol.node.kind() != SyntaxKind::Declaration {
                new.replace_range(mention.span.bytes(), &format!("at_{}", symbol.span.bytes().start));
                renamed += 1;
            }
        }
        assert!(meaning(&old) == meaning(&new), "{old}\n{new}");
    }
    assert!(renamed > 1000, "{renamed}");
}
