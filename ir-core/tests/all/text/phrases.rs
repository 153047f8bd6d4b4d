//! A type, a dictionary or a signature that is written like an earlier one means what it would mean if it were new.

use fastrand::Rng;
use pdlvm_ir::PrintOptions;
use pdlvm_ir::limits::MAX_NESTING;

use super::try_parse;

/// Each `~` stands for a place where a comment may go. Several start alike, up to their first closing bracket.
const TYPES: &[&str] = &[
    "i3",
    "i32",
    "tensor<~4xf32>",
    "tensor<~4xf32, #early>",
    "tensor<~4x!t.a<#late>>",
    "memref<~4xf32, strided<~[2]>>",
    "memref<~4xf32, strided<~[2]>, 1>",
    "tuple<~() -> i1>",
    "tuple<~() -> i8>",
];
const DICTS: &[&str] = &["{~}", "{~a = {~b}}", "{~a = {~b}, c}", "{~c, a = \"}\"}", "{~a = #early}", "{~a = 1 : i128}"];
const FAULTS: &[&str] = &["{~a, a}", "{~a = {~b}", "{~a = tensor<~4xf32}", "{~a = #never}"];

fn random_op(random: &mut Rng) -> String {
    let mut dict = || DICTS[random.usize(..DICTS.len())];
    let (properties, attributes) = (dict(), dict());
    let attributes = if random.usize(..150) == 0 { FAULTS[random.usize(..FAULTS.len())] } else { attributes };
    let (ty, end) = (TYPES[random.usize(..TYPES.len())], ["\n", "\n", " ", " loc(\"a\")\n"][random.usize(..4)]);
    // The region keeps the whole line from being known.
    format!("\"t.a\"() <{properties}> ({{}}) {attributes} : (~) -> {ty}{end}")
}

/// The generic form, or the message of the error.
fn outcome(text: &str) -> Result<String, String> {
    let module = try_parse(text).map_err(|error| error.message().to_owned())?;
    Ok(module.to_text(&PrintOptions::default().generic(true)))
}

/// The outcome of `text`, which must be the same when a comment makes each phrase unlike all others.
#[track_caller]
fn checked_outcome(text: &str) -> Result<String, String> {
    let distinct: String = text.split('~').enumerate().map(|(number, part)| format!("//{number}\n{part}")).collect();
    let repeated = outcome(&text.replace('~', ""));
    assert_eq!(repeated, outcome(&distinct), "from\n{text}");
    repeated
}

#[test]
fn phrases_that_repeat_mean_what_distinct_ones_do() {
    let (mut random, mut accepted) = (Rng::with_seed(5), 0);
    for _ in 0..200 {
        let mut ops = || (0..50).map(|_| random_op(&mut random)).collect::<String>();
        accepted += usize::from(checked_outcome(&format!("#early = 1\n{}\n#late = 2\n{}", ops(), ops())).is_ok());
    }
    assert!((50..150).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn a_phrase_that_repeats_counts_towards_the_limit_on_nesting() {
    let op = "\"t.a\"() ({}) {~a = [[1]]} : (~) -> tuple<~tuple<~tuple<~i1>>>\n";
    let fits = [4, 3, 2, 1].map(|spare| {
        let [open, close] = ["\"t.b\"() ({\n", "}) : () -> ()\n"].map(|text| text.repeat(MAX_NESTING - spare));
        checked_outcome(&format!("{op}{open}{op}{close}")).is_ok()
    });
    assert_eq!(fits, [true, true, false, false]);
}

#[test]
fn a_phrase_that_repeats_counts_towards_the_limit_on_wide_integers() {
    let error = outcome(&"\"t.a\"() ({}) {a = 1 : i65536} : () -> ()\n".repeat(10_000)).unwrap_err();
    assert!(error.contains("past the limit"), "{error}");
}
