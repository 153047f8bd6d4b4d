//! Draws ratios to MLIR as bars on one linear scale, in SVG.

use crate::table::times;

/// The bars of one phase: a workload's name and its ratio.
pub(crate) struct Group<'a> {
    pub(crate) title: &'a str,
    pub(crate) bars: Vec<(&'a str, f64)>,
}

const WIDTH: f64 = 720.0;
/// Where the bars begin, and the length of the longest.
const LEFT: f64 = 110.0;
const LONGEST: f64 = 540.0;
const ROW: f64 = 22.0;
const BAR: f64 = 16.0;

fn text(x: f64, y: f64, style: &str, words: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y}\" {style}>{words}</text>\n")
}

pub(crate) fn draw(groups: &[Group<'_>]) -> String {
    let unit = LONGEST / groups.iter().flat_map(|group| &group.bars).map(|bar| bar.1).fold(1.0, f64::max);
    let mut body = text(16.0, 28.0, r#"font-size="16" font-weight="bold""#, "How many times as fast as MLIR 22");
    body += &text(16.0, 48.0, r##"fill="#57606a""##, "One thread each. The vertical line is MLIR's speed.");
    let mut y = 56.0;
    for group in groups {
        body += &text(16.0, y + ROW, r#"font-weight="bold""#, group.title);
        y += ROW + 10.0;
        let top = y - 3.0;
        for &(name, ratio) in &group.bars {
            let (length, baseline) = (ratio * unit, y + BAR - 3.0);
            body += &text(LEFT - 8.0, baseline, r#"text-anchor="end""#, name);
            body +=
                &format!("<rect x=\"{LEFT}\" y=\"{y}\" width=\"{length:.1}\" height=\"{BAR}\" fill=\"#4c8fd6\"/>\n");
            body += &text(LEFT + length.max(unit) + 6.0, baseline, "", &times(ratio));
            y += ROW;
        }
        body += &format!("<path d=\"M{:.1} {top}V{}\" stroke=\"#1f2328\"/>\n", LEFT + unit, y - 3.0);
    }
    let size = format!(r#"width="{WIDTH}" height="{}""#, y + 12.0);
    let style = r##"font-family="sans-serif" font-size="13" fill="#1f2328""##;
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {size} {style}>\n<rect {size} fill=\"white\"/>\n{body}</svg>\n")
}
