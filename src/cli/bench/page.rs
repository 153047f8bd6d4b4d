//! The figures as one HTML page, which loads nothing and runs no script.
//!
//! It is made from the JSON of the run, and holds that JSON, so that a later run can be compared with it. Every text that
//! comes from a file passes through [`escaped`].

use std::collections::{HashMap, VecDeque};
use std::io::{self, Write};
use std::path::Path;

use pdl_vm::counted;
use pdlvm_compiler::Diagnostic;
use serde_json::Value;

use super::measure::Step;
use super::report::duration;
use crate::cli::explain::Tally;
use crate::cli::failure::Outcome;
use crate::cli::files::Content;
use crate::cli::reading::read_text;
use crate::cli::session::Session;

const JSON_START: &str = r#"<script type="application/json" id="run">"#;
const JSON_END: &str = "</script>";

pub(super) struct Page<'a> {
    /// What `--json` prints.
    pub(super) run: &'a Value,
    /// By pattern. One that came as bytecode or `pdl_interp` has none.
    pub(super) tallies: &'a [Option<Tally>],
    /// The JSON of an earlier run.
    pub(super) earlier: Option<&'a Value>,
}

/// The JSON of the run that wrote the page or the JSON at `path`.
pub(super) fn read_run(session: &Session, path: &Path) -> Outcome<Value> {
    let source = read_text(session, path, Content::Input)?;
    let in_page = source.text().split_once(JSON_START).and_then(|parts| parts.1.split_once(JSON_END));
    let fault = match serde_json::from_str::<Value>(in_page.map_or(source.text(), |parts| parts.0)) {
        Ok(run) if run["steps"].is_object() && run["patterns"].is_array() => return Ok(run),
        Ok(_) => "it lacks `steps` or `patterns`".to_owned(),
        Err(error) => error.to_string(),
    };
    let error = Diagnostic::error(format!("`{}` is no run of `bench`: {fault}", source.name()));
    Err(error.with_help("`--earlier` takes what `bench --report` or `bench --json` wrote").into())
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn text(value: &Value) -> String {
    escaped(value.as_str().unwrap_or_default())
}

fn count(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn time(milliseconds: &Value) -> String {
    milliseconds.as_f64().map_or(String::new(), |time| duration(time / 1e3))
}

fn name(row: &Value) -> String {
    let (name, place) = (&row["pattern"]["name"], &row["pattern"]["place"]);
    match (name.is_string(), place.is_object()) {
        (true, _) => format!("@{}", text(name)),
        (false, true) => format!("{}:{}", text(&place["file"]), count(&place["line"])),
        (false, false) => "(no name)".to_owned(),
    }
}

/// A number, and a bar that is full for the `largest`.
fn bar(class: &str, number: usize, largest: usize) -> String {
    let share = if number == 0 { 0.0 } else { (100.0 * number as f64 / largest as f64).max(1.0) };
    format!(r#"{number}<span class="bar {class}"><span style="width:{share:.1}%"></span></span>"#)
}

fn change(new: &Value, old: &Value) -> String {
    let both = new.as_f64().zip(old.as_f64()).filter(|both| both.1 > 0.0);
    both.map_or(String::new(), |(new, old)| format!("{:+.1}%", 100.0 * (new - old) / old))
}

fn table(out: &mut dyn Write, headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    let headings = headings.join("</th><th>");
    writeln!(out, r#"<div class="scroll"><table><thead><tr><th>{headings}</th></tr></thead><tbody>"#)?;
    rows.into_iter().try_for_each(|cells| writeln!(out, "<tr><td>{}</td></tr>", cells.join("</td><td>")))?;
    writeln!(out, "</tbody></table></div>")
}

/// The name, the median and the spread of each step that a set has.
fn steps(set: &Value) -> impl Iterator<Item = (&'static str, &Value)> {
    Step::ALL.into_iter().map(|step| (step.name(), &set["steps"][step.name()])).filter(|step| step.1.is_object())
}

fn median(step: &Value) -> String {
    step["spread"]
        .as_f64()
        .map_or(String::new(), |spread| format!("{} ±{:.1}%", time(&step["median_ms"]), 100.0 * spread))
}

impl Page<'_> {
    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (run, title) = (self.run, format!("Benchmark of {}", text(&self.run["set"])));
        writeln!(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">")?;
        writeln!(out, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
        writeln!(out, "<title>{title}</title>\n<style>\n{}</style>\n</head>\n<body>", include_str!("page.css"))?;
        writeln!(out, "<h1>{title}</h1>\n<p>{}</p>", summary(run, run))?;
        let row = |(name, step): (&str, &Value)| {
            let per_op = step["per_op_ns"].as_f64().map_or(String::new(), |time| duration(time / 1e9));
            vec![name.to_owned(), count(&step["runs"]).to_string(), median(step), per_op]
        };
        table(out, &["Step", "Runs", "Median", "Per op"], steps(run).map(row))?;
        self.write_chart(out)?;
        if run["baseline"].is_object() {
            writeln!(out, "<h2>Compared with the baseline</h2>")?;
            self.write_comparison(out, (&run["baseline"], run), Some(&run["comparison"]))?;
        }
        if let Some(earlier) = self.earlier {
            writeln!(out, "<h2>Compared with the earlier run</h2>")?;
            self.write_comparison(out, (earlier, earlier), None)?;
        }
        self.write_never_fired(out)?;
        self.write_natives(out)?;
        writeln!(out, "{JSON_START}{}{JSON_END}\n</body>\n</html>", run.to_string().replace('<', r"\u003c"))
    }

    fn rows(&self) -> impl Iterator<Item = (&Value, Option<&Tally>)> {
        items(&self.run["patterns"]).iter().zip(self.tallies.iter().map(Option::as_ref))
    }

    fn write_chart(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "<h2>Matches and cost</h2>")?;
        writeln!(
            out,
            "<p class=\"note\">Matches are those in the input as it is given, whichever pattern wins. Firings, attempts and \
             instructions are those of one run of the driver. The costliest pattern is first.</p>"
        )?;
        let mut rows = Vec::from_iter(self.rows());
        rows.sort_by_key(|row| std::cmp::Reverse(count(&row.0["instructions"])));
        let largest = |field| rows.iter().map(|row| count(&row.0[field])).max().unwrap_or(0);
        let most = rows.iter().filter_map(|row| Some(row.1?.matches)).fold(largest("firings"), usize::max);
        let costliest = largest("instructions");
        let cells = rows.iter().map(|(row, tally)| {
            vec![
                name(row),
                tally.map_or(String::new(), |tally| bar("count", tally.matches, most)),
                bar("count", count(&row["firings"]), most),
                count(&row["attempts"]).to_string(),
                bar("cost", count(&row["instructions"]), costliest),
            ]
        });
        table(out, &["Pattern", "Matches", "Firings", "Attempts", "Instructions"], cells)
    }

    fn write_never_fired(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut idle = Vec::from_iter(self.rows().filter(|row| count(&row.0["firings"]) == 0));
        writeln!(out, "<h2>Never fired</h2>")?;
        writeln!(out, "<p class=\"note\">{} of {}.</p>", idle.len(), counted(self.tallies.len(), "pattern"))?;
        // Those that were never tried have the least to show.
        idle.sort_by_key(|row| row.1.and_then(|it| it.nearest_miss.as_ref()).is_some_and(|it| it.diagnostic.is_none()));
        for (row, tally) in idle {
            let reason = match tally.map(|tally| (tally.matches, &tally.nearest_miss)) {
                None => "<p>It came compiled, so its tests cannot be told apart.</p>".to_owned(),
                Some((matches, None)) => format!(
                    "<p>It matches {}, but another pattern won there, the IR had changed by then, or its rewrite failed.</p>",
                    counted(matches, "op")
                ),
                Some((_, Some(miss))) => match &miss.diagnostic {
                    Some(diagnostic) => format!("<pre>{}</pre>", escaped(&diagnostic.render(false))),
                    None => format!("<p>In the input, {}.</p>", escaped(&miss.summary)),
                },
            };
            writeln!(out, "<h3>{}</h3>\n{reason}", name(row))?;
        }
        Ok(())
    }

    /// Compares with a `set`, which belongs to a `run`. Only sets that took turns in one run have `verdicts`.
    fn write_comparison(
        &self,
        out: &mut dyn Write,
        (set, run): (&Value, &Value),
        verdicts: Option<&Value>,
    ) -> io::Result<()> {
        writeln!(out, "<p>Before: {}. {}</p>", text(&set["set"]), summary(set, run))?;
        if (&run["inputs"], &run["ops"]) != (&self.run["inputs"], &self.run["ops"]) {
            writeln!(
                out,
                "<p><strong>That run had another input, so its figures differ for that reason too.</strong></p>"
            )?;
        }
        let row = |(name, now): (&str, &Value)| {
            let before = &set["steps"][name];
            let verdict = verdicts.map(|verdicts| format!(" ({})", text(&verdicts[name]["verdict"])));
            let change = change(&now["median_ms"], &before["median_ms"]);
            let verdict = verdict.filter(|_| !change.is_empty()).unwrap_or_default();
            vec![name.to_owned(), median(before), median(now), change + &verdict]
        };
        table(out, &["Step", "Before", "Now", "Change"], steps(self.run).map(row))?;

        // Patterns of one name are paired in their order.
        let mut before: HashMap<String, VecDeque<&Value>> = HashMap::new();
        items(&set["patterns"]).iter().for_each(|row| before.entry(name(row)).or_default().push_back(row));
        let mut partner = |row| before.get_mut(&name(row)).and_then(VecDeque::pop_front);
        let mut pairs =
            Vec::from_iter(items(&self.run["patterns"]).iter().map(|row| (name(row), partner(row), Some(row))));
        pairs.extend(items(&set["patterns"]).iter().filter_map(|row| Some((name(row), Some(partner(row)?), None))));
        let figures = |row: Option<&Value>| ["firings", "instructions"].map(|field| row.map(|row| count(&row[field])));
        pairs.retain(|(_, before, now)| figures(*before) != figures(*now));
        if pairs.is_empty() {
            return writeln!(out, "<p>Every pattern has the same firings and instructions.</p>");
        }
        writeln!(out, "<p class=\"note\">The patterns whose counts differ:</p>")?;
        let cells = pairs.into_iter().map(|(name, before, now)| {
            let ([old_firings, old_cost], [firings, cost]) = (figures(before), figures(now));
            let numbers =
                [old_firings, firings, old_cost, cost].map(|it| it.map_or(String::new(), |it| it.to_string()));
            let change = match (before, now) {
                (Some(before), Some(now)) => change(&now["instructions"], &before["instructions"]),
                (None, _) => "new".to_owned(),
                (_, None) => "removed".to_owned(),
            };
            [name].into_iter().chain(numbers).chain([change]).collect()
        });
        table(out, &["Pattern", "Firings before", "Now", "Instructions before", "Now", "Change"], cells)
    }

    fn write_natives(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut natives =
            Vec::from_iter(items(&self.run["natives"]).iter().filter(|native| count(&native["calls"]) > 0));
        if natives.is_empty() {
            return Ok(());
        }
        natives.sort_by(|a, b| b["time_ms"].as_f64().unwrap_or(0.0).total_cmp(&a["time_ms"].as_f64().unwrap_or(0.0)));
        writeln!(out, "<h2>Natives</h2>")?;
        let cells =
            natives.iter().map(|it| vec![text(&it["name"]), count(&it["calls"]).to_string(), time(&it["time_ms"])]);
        table(out, &["Native", "Calls", "Time"], cells)
    }
}

fn summary(set: &Value, run: &Value) -> String {
    format!(
        "{} on {} of {}: {} matched; {} in {}.",
        counted(items(&set["patterns"]).len(), "pattern"),
        counted(count(&run["ops"]), "op"),
        Vec::from_iter(items(&run["inputs"]).iter().map(text)).join(", "),
        counted(count(&set["matched_ops"]), "op"),
        counted(count(&set["rewrites"]), "rewrite"),
        counted(count(&set["instructions"]), "instruction"),
    )
}
