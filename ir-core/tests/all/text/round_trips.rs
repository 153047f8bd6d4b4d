//! Whatever is read is printed as text that is read as the same thing. Nothing else causes a panic.

use fastrand::Rng;
use pdlvm_ir::{Context, PrintOptions};

use super::constants::SPELLINGS;
use super::{FORMS, generic, parse, try_parse};

/// The text in words and single other characters.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |character: char| character.is_alphanumeric() || "%^_.".contains(character);
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let length =
            if is_word(first) { rest.find(|next| !is_word(next)).unwrap_or(rest.len()) } else { first.len_utf8() };
        tokens.extend(rest.split_at_checked(length).map(|(token, after)| (token, rest = after).0));
    }
    tokens
}

/// `text` with a few tokens dropped, or taken from `donors`.
fn mutated(random: &mut Rng, text: &[&str], donors: &[&str]) -> String {
    let mut text = text.to_vec();
    for _ in 0..random.usize(1..3) {
        let (start, from, length) = (random.usize(..=text.len()), random.usize(..donors.len()), random.usize(..4));
        let end = text.len().min(start + random.usize(..4));
        match text.get(start).and_then(|token| token.chars().next()).filter(|_| random.bool()) {
            // A token of the same kind keeps the text well formed far more often.
            Some(first) => text[start] = donors[from..].iter().find(|donor| donor.starts_with(first)).unwrap_or(&""),
            None => drop(text.splice(start..end, donors[from..].iter().copied().take(length))),
        }
    }
    text.concat()
}

#[test]
fn mutated_attributes_keep_their_handle() {
    let (mut random, mut context, mut accepted) = (Rng::with_seed(5), Context::new(), 0);
    let samples: Vec<Vec<&str>> = SPELLINGS.iter().map(|row| tokens(row.0)).collect();
    let donors = samples.concat();
    for sample in samples.iter().cycle().take(30_000) {
        let text = mutated(&mut random, sample, &donors);
        match context.parse_attr(&text) {
            Ok(attr) => {
                let printed = context.attr_text(attr);
                assert_eq!(context.parse_attr(&printed), Ok(attr), "{text} was printed as {printed}");
                accepted += 1;
            }
            Err(error) => assert!(text.get(error.span()).is_some(), "{error} points outside {text}"),
        }
    }
    assert!(accepted > 3000, "only {accepted} were accepted");
}

#[test]
fn printing_mutated_modules_is_a_fixed_point() {
    let (mut random, mut accepted, generic_forms) = (Rng::with_seed(8), 0, generic(FORMS));
    let samples = [tokens(FORMS), tokens(&generic_forms)];
    for sample in samples.iter().cycle().take(600) {
        let text = mutated(&mut random, sample, sample);
        let module = match try_parse(&text) {
            Ok(module) => module,
            Err(error) => {
                assert!(text.get(error.span()).is_some(), "{error} points outside\n{text}");
                continue;
            }
        };
        let options = PrintOptions::default().generic(random.u8(..4) == 0).locations(random.bool());
        let (printed, plain) = (module.to_text(&options), PrintOptions::default().generic(true));
        let again = parse(&printed);
        assert_eq!(again.to_text(&plain), module.to_text(&plain), "from\n{text}");
        assert_eq!(again.to_text(&options), printed, "from\n{text}");
        accepted += 1;
    }
    assert!(accepted > 100, "only {accepted} were accepted");
}
