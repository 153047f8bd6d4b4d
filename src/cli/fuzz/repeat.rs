//! Words the `apply` command that repeats a finding, with every option of this run that bears on it.

use std::path::Path;

use crate::cli::external::path_argument;
use crate::cli::session::Session;

/// The options that `apply` lacks or would misuse. Each takes a value.
const DROPPED: [&str; 6] = ["--meaning", "--seed", "--runs", "--time", "--out-dir", "--timings"];

/// The command, quoted for a POSIX shell.
pub(super) fn command(session: &Session, input: &Path, max_rewrites: Option<u64>) -> String {
    let mut words = vec![session.program_name().to_owned(), "apply".to_owned()];
    words.extend(max_rewrites.map(|limit| format!("--max-rewrites={limit}")));
    let mut arguments = session.arguments().iter().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let mut is_named = false;
    while let Some(argument) = arguments.next() {
        match argument.split_once('=').map_or(&*argument, |(option, _)| option) {
            "--" => words.extend([argument].into_iter().chain(&mut arguments)),
            option if DROPPED.contains(&option) => _ = (option == argument).then(|| arguments.next()),
            option @ ("--dialect" | "--via") if option == argument => {
                words.extend([argument].into_iter().chain(arguments.next()))
            }
            "--no-meaning" => {}
            "fuzz" if !is_named => is_named = true,
            _ => words.push(argument),
        }
    }
    words.push(path_argument(input).to_string_lossy().into_owned());
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

fn quoted(word: &str) -> String {
    match !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "-_./:=,+@".contains(letter)) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
