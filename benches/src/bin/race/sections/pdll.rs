//! Compiling PDLL, beside `mlir-pdll`, which only translates it to PDL.

use std::fmt::Write;
use std::fs;

use anyhow::Result;

use super::Bench;
use crate::comparison::Pair;
use crate::process::wall_ms;
use crate::table::{Table, Target, count, figure};

const OPS: [&str; 8] = ["addi", "subi", "muli", "andi", "ori", "xori", "shli", "shrui"];
pub(super) const LINES_PER_PATTERN: usize = 10;

/// Distinct patterns of four matched ops, in the PDLL that both sides accept.
pub(super) fn patterns(number: usize) -> Result<String> {
    let mut text = String::new();
    for index in 0..number {
        let [outer, left, right] = [1, 8, 64].map(|step| OPS[index / step % OPS.len()]);
        writeln!(
            text,
            "Pattern Tile{index} with benefit({}) {{
  let factor = op<arith.constant> {{value = attr<\"{index} : i32\">}} -> (t: Type);
  let left = op<arith.{left}>(x: Value, factor.0) -> (t);
  let right = op<arith.{right}>(y: Value, x) -> (t);
  let root = op<arith.{outer}>(left.0, right.0) -> (t);
  rewrite root with {{
    replace root with op<isa.tile{index}>(x, y) -> (t);
  }};
}}
",
            index % 7
        )?;
    }
    Ok(text)
}

pub(super) fn measure(bench: &Bench<'_>) -> Result<String> {
    let mut table =
        Table::new(&["Patterns", "Lines"], &["mlir-pdll, ms", "pdlvm, ms", "Ratio", "Target", "pdlvm, µs a pattern"]);
    let (file, translated) = (bench.scratch.join("tiles.pdll"), bench.scratch.join("tiles.mlir"));
    for &number in bench.sizes.patterns {
        fs::write(&file, patterns(number)?)?;
        let mut peer = bench.mlir().tool("mlir-pdll")?;
        let mlir = wall_ms(peer.arg("-x=mlir").arg(&file).arg("-o").arg(&translated), bench.runs)?;
        let pair = Pair { mlir, pdlvm: bench.pdlvm.compile(&file)?.get("wall_ms")? };
        let lines = number * LINES_PER_PATTERN;
        let target = if lines == 1000 { Target::AtLeast(5.0, "×").verdict(pair.ratio()) } else { String::new() };
        let each = figure(pair.pdlvm * 1e3 / number as f64);
        table.row(&[&count(number), &count(lines)], pair.cells().into_iter().chain([target, each]));
    }
    Ok(table.to_string())
}
