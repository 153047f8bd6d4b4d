//! Draws the search for Graphviz. Rewrites and the end of the search are left out, since every path leads there.

use std::io::{self, Write};

use pdl_vm::bytecode::{Instr, Listing, Tables};

use crate::cli::attribution::{Attribution, edges};

/// Graphviz refuses very long strings, and a large constant would hide the rest.
const MAX_LINE: usize = 80;
/// The most instructions in one box.
const MAX_LINES: usize = 12;

pub(super) fn draw<'p>(programs: impl Iterator<Item = Tables<'p>>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "digraph matcher {{")?;
    writeln!(out, "  node [shape=box fontname=monospace fontsize=10]")?;
    writeln!(out, "  edge [fontname=monospace fontsize=9]")?;
    programs.enumerate().try_for_each(|(set, tables)| draw_program(set, tables, out))?;
    writeln!(out, "}}")
}

fn draw_program(set: usize, tables: Tables<'_>, out: &mut dyn Write) -> io::Result<()> {
    let (listing, attribution) = (Listing(tables), Attribution::new(tables));
    let code: Vec<Instr> = tables.instructions().collect();
    let is_drawn =
        |pc: usize| code.get(pc).is_some_and(|&instr| instr != Instr::Finish {}) && !attribution.is_in_rewrite(pc);
    let ways = |pc: usize| {
        let mut ways = edges(&listing, pc, code[pc]);
        ways.retain(|edge| is_drawn(edge.to));
        ways
    };
    let mut arrivals = vec![0usize; code.len()];
    for edge in (0..code.len()).filter(|&pc| is_drawn(pc)).flat_map(ways) {
        arrivals[edge.to] += 1;
    }
    let mut positions = (0..code.len()).filter(|&pc| is_drawn(pc));
    while let Some(first) = positions.next() {
        // Instructions share a box for as long as there is one way in and every failure goes to one place.
        let failures =
            |pc: usize| listing.jumps(code[pc]).into_iter().map(|jump| jump.1.index()).filter(|&to| is_drawn(to));
        let (mut last, mut failure) = (first, failures(first).next());
        while last - first + 1 < MAX_LINES
            && code[last].falls_through()
            && is_drawn(last + 1)
            && arrivals[last + 1] == 1
            && code[last + 1].falls_through()
            && !matches!(code[last + 1], Instr::ForEach { .. })
            && !matches!(code[last], Instr::ForEach { .. })
            && (listing.jumps(code[last + 1]).is_empty()
                || (first..=last).all(|pc| listing.jumps(code[pc]).is_empty())
                || failures(last + 1).next() == failure)
        {
            last = positions.next().unwrap_or(last + 1);
            failure = failure.or(failures(last).next());
        }
        if let Instr::Record { pattern, .. } = code[first] {
            let label = tables.label(pattern);
            let text = format!("{}\\nbenefit {}", escape(&label.to_string()), label.benefit);
            writeln!(out, "  n{set}_{first} [label=\"{text}\" style=\"rounded,filled\" fillcolor=palegreen]")?;
        } else {
            let line = |pc: usize| escape(&format!("{pc}: {}", listing.instruction(code[pc]))) + "\\l";
            writeln!(out, "  n{set}_{first} [label=\"{}\"]", (first..=last).map(line).collect::<String>())?;
        }
        let mut ways = ways(last);
        ways.extend((first..last).flat_map(|pc| edges(&listing, pc, code[pc])).filter(|edge| Some(edge.to) == failure));
        ways.dedup_by(|next, edge| next.to == edge.to && !next.is_pass && !edge.is_pass);
        for edge in ways {
            let style = match &*edge.condition {
                "" => String::new(),
                case if edge.is_pass => format!(" [label=\" {}\"]", escape(case)),
                "else" => " [style=dashed color=gray50]".to_owned(),
                other => format!(" [label=\" {other}\" style=dashed color=gray50 fontcolor=gray50]"),
            };
            writeln!(out, "  n{set}_{first} -> n{set}_{}{style}", edge.to)?;
        }
    }
    Ok(())
}

/// `text` as it must stand between double quotes to be shown as it is.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars().take(MAX_LINE) {
        match character {
            '"' | '\\' => escaped.extend(['\\', character]),
            '&' => escaped.push_str("&amp;"),
            _ if character.is_control() => escaped.push('\u{fffd}'),
            _ => escaped.push(character),
        }
    }
    if text.chars().nth(MAX_LINE).is_some() { escaped + "..." } else { escaped }
}
