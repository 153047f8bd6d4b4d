//! The syntax tree keeps any text whole, and formatting keeps the tree.
//! PDLL that compiles gives bytecode that runs, and an export that compiles.

use pdl_vm::Program;
use pdlvm::fuzz::{Dice, Unstructured};
use pdlvm_compiler::{Compiler, Source, compile};
use pdlvm_pdll::names::Names;
use pdlvm_pdll::syntax::{Node, SyntaxKind, Token, parse};
use pdlvm_pdll::{format, read_for_editor};

use super::bytecode::{INPUT, run};
use super::matching::{FEW_COPIES, short_export};
use crate::patterns::{Language, random_pdll};

/// Takes the bytes as PDLL. If they are no UTF-8, they decide random patterns and a few slips in them.
pub fn pdll(data: &[u8]) -> bool {
    let (text, input) =
        String::from_utf8(data.to_vec()).map_or_else(|_| spoiled(data), |text| (text, INPUT.to_owned()));
    let (tree, errors) = parse(&text);
    assert_eq!(tree.text().to_string(), text);
    assert!(errors.iter().all(|error| text.get(error.span.clone()).is_some()), "{errors:?}\n{text}");
    check_format(&text, &tree);
    // An include would read whatever file the bytes name, and run TableGen on it.
    if text.contains("#include") {
        return false;
    }
    let mut compiler = Compiler::new();
    // An editor reads on where the compiler gives up.
    Names::new(&read_for_editor(&Source::new("patterns.pdll", &*text), &Default::default(), &Default::default()).1);
    if let Err(error) = compiler.add_pdll(&Source::new("patterns.pdll", &*text)) {
        assert!(error.diagnostics().iter().all(|error| error.place().is_some()), "{error}\n{text}");
        assert!(!error.to_string().is_empty());
        return false;
    }
    assert!(errors.is_empty(), "{errors:?} are not reported\n{text}");
    if let Some(export) = short_export(&compiler, FEW_COPIES) {
        compile("export.mlir", &export).unwrap_or_else(|error| panic!("{error}\n{text}\n{export}"));
    }
    compiler
        .finish()
        .is_ok_and(|code| run(&Program::load(&code).unwrap_or_else(|error| panic!("{error}\n{text}")), &input))
}

/// Formatting keeps the shape of the tree and all its tokens, and changes nothing a second time.
fn check_format(text: &str, tree: &Node) {
    let Ok(formatted) = format(text, "\n") else { return };
    let outline = |tree: &Node| {
        let elements = tree.descendants_with_tokens().filter(|element| element.kind() != SyntaxKind::Whitespace);
        let text = |token: &Token| token.text().trim_end().replace('\r', "");
        Vec::from_iter(elements.map(|it| (it.kind(), it.ancestors().count(), it.as_token().map(text))))
    };
    assert!(outline(&parse(&formatted).0) == outline(tree), "{text}\n{formatted}");
    assert_eq!(format(&formatted, "\n").as_ref(), Ok(&formatted), "{text}");
}

/// Random patterns in which some words are dropped, or put in the place of others, and an input for them.
fn spoiled(data: &[u8]) -> (String, String) {
    let mut bytes = Unstructured::new(data);
    let (text, mut inputs) = random_pdll(&mut bytes, Language::Whole);
    let is_word = |c: &u8| c.is_ascii_alphanumeric() || *c == b'_';
    let mut words: Vec<&[u8]> = text.as_bytes().chunk_by(|left, right| is_word(left) && is_word(right)).collect();
    let mut dice = Dice::new(&mut bytes);
    for _ in 0..=dice.below(2) {
        let (at, is_variable) =
            (dice.below(words.len()), |word: &[u8]| matches!(word, [b'v' | b'b', b'0'..=b'9', ..] | b"root"));
        let uses: Vec<usize> = (1..words.len()).filter(|&at| is_variable(words[at - 1]) && words[at] != b":").collect();
        match (dice.below(4), dice.pick(&uses).zip(dice.pick(&uses))) {
            (0, _) => _ = words.remove(at),
            (1, _) | (_, None) => words[at] = words[dice.below(words.len())],
            (_, Some((to, from))) => words[to - 1] = words[from - 1],
        }
    }
    (String::from_utf8_lossy(&words.concat()).into_owned(), inputs.swap_remove(0))
}
