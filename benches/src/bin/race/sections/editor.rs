//! The time from an edit to its diagnostics, as an editor sees it.

use std::io::{BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::Bench;
use super::pdll::{LINES_PER_PATTERN, patterns};
use crate::table::{Table, Target, count, figure};

const LINES: usize = 2000;
const EDITS_PER_RUN: u32 = 10;

/// `std:arith` as one text. Its `for`s and `either`s give each line much more work than a plain pattern has.
fn shipped_set() -> Result<String> {
    let read = |name: &str| std::fs::read_to_string(crate::workspace().join("patterns").join(name));
    let mut text = String::new();
    for line in read("arith.pdll")?.lines() {
        text += &line.strip_prefix("#include ").map_or(Ok(format!("{line}\n")), |name| read(name.trim_matches('"')))?;
    }
    Ok(text)
}

pub(super) fn measure(bench: &Bench<'_>) -> Result<String> {
    let mut table = Table::new(&["File", "Lines"], &["Diagnostics", "Median, ms", "Slowest, ms", "Target"]);
    for (name, mut text) in [("Generated patterns", String::new()), ("`std:arith`, then generated", shipped_set()?)] {
        text += &patterns(LINES.saturating_sub(text.lines().count()).div_ceil(LINES_PER_PATTERN))?;
        let (mut times, diagnostics) = edit(bench, &text)?;
        times.sort_by(f64::total_cmp);
        let (median, slowest) = (times[times.len() / 2], times[times.len() - 1]);
        let cells = [count(diagnostics), figure(median), figure(slowest), Target::AtMost(50.0, " ms").verdict(median)];
        table.row(&[name, &count(text.lines().count())], cells);
    }
    Ok(table.to_string())
}

/// Opens `text`, and types in its middle. Gives the milliseconds for each key, and the number of diagnostics.
fn edit(bench: &Bench<'_>, text: &str) -> Result<(Vec<f64>, usize)> {
    let mut server =
        bench.pdlvm.command("lsp").arg("--no-config").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).context("the server has no pipes")?;
    let mut output = BufReader::new(output);
    let mut exchange = |message: Message| -> Result<Value> {
        message.write(&mut input)?;
        input.flush()?;
        Ok(match Message::read(&mut output)?.context("the server has stopped")? {
            Message::Notification(notification) => notification.params,
            _ => Value::Null,
        })
    };
    let notification = |method: &str, params| Notification::new(format!("textDocument/{method}"), params).into();
    let (uri, place) = ("untitled:rules.pdll", json!({ "line": text.lines().count() / 2, "character": 0 }));
    exchange(Request::new(1.into(), "initialize".to_owned(), json!({})).into())?;
    let document = json!({ "uri": uri, "languageId": "pdll", "version": 0, "text": text });
    let opened = exchange(notification("didOpen", json!({ "textDocument": document })))?;
    let diagnostics = opened["diagnostics"].as_array().context("the server sent no diagnostics")?;
    ensure!(diagnostics.iter().all(|it| it["severity"] != 1), "the patterns have errors: {opened}");
    let mut times = Vec::new();
    for version in 1..=EDITS_PER_RUN * bench.runs {
        let changes = json!([{ "range": { "start": place, "end": place }, "text": " " }]);
        let edit = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": changes });
        let start = Instant::now();
        ensure!(
            exchange(notification("didChange", edit))?["version"] == version,
            "the diagnostics are of another text"
        );
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    exchange(Request::new(2.into(), "shutdown".to_owned(), ()).into())?;
    drop(input);
    server.wait()?;
    Ok((times, diagnostics.len()))
}
