//! Markdown tables, and how figures and targets are spelled in them.

use std::fmt;

pub(crate) struct Table {
    /// How many columns hold words. The rest hold figures, and are aligned to the right.
    labels: usize,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new(labels: &[&str], figures: &[&str]) -> Self {
        Self { labels: labels.len(), rows: vec![labels.iter().chain(figures).map(|&text| text.to_owned()).collect()] }
    }

    pub(crate) fn row(&mut self, labels: &[&str], figures: impl IntoIterator<Item = String>) {
        self.rows.push(labels.iter().map(|&text| text.to_owned()).chain(figures).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| self.rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max);
        let widths: Vec<usize> = (0..self.rows[0].len()).map(width).collect();
        let rule = |(column, &width)| format!("{:->width$}", if column < self.labels { '-' } else { ':' });
        let rule: Vec<String> = widths.iter().enumerate().map(rule).collect();
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
                if column < self.labels { write!(f, "| {cell:width$} ") } else { write!(f, "| {cell:>width$} ") }?;
            }
            writeln!(f, "|")?;
        }
        Ok(())
    }
}

/// At least three significant digits, with commas between the thousands.
pub(crate) fn figure(value: f64) -> String {
    match value {
        100.0.. => count(value.round() as usize),
        _ => format!("{value:.*}", (2.0 - value.log10().floor()).clamp(1.0, 5.0) as usize),
    }
}

pub(crate) fn count(value: usize) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", count(value / 1000), value % 1000) }
}

pub(crate) fn times(ratio: f64) -> String {
    format!("{}×", figure(ratio))
}

/// A bound on a figure, and its unit.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    AtLeast(f64, &'static str),
    AtMost(f64, &'static str),
}

impl Target {
    /// The bound, and whether `value` keeps it.
    pub(crate) fn verdict(self, value: f64) -> String {
        let (bound, met) = match self {
            Target::AtLeast(bound, unit) => (format!("≥ {bound}{unit}"), value >= bound),
            Target::AtMost(bound, unit) => (format!("≤ {bound}{unit}"), value <= bound),
        };
        format!("{bound}, {}", if met { "met" } else { "**missed**" })
    }
}

#[cfg(test)]
mod tests {
    use super::{Target, figure};

    #[test]
    fn figures_keep_three_digits() {
        assert_eq!(
            [0.01234, 1.234, 12.34, 123.4, 1_002_003.4].map(figure),
            ["0.0123", "1.23", "12.3", "123", "1,002,003"]
        );
    }

    #[test]
    fn a_target_is_missed_only_on_its_wrong_side() {
        assert_eq!(Target::AtLeast(6.0, "×").verdict(6.0), "≥ 6×, met");
        assert_eq!(Target::AtLeast(6.0, "×").verdict(5.99), "≥ 6×, **missed**");
        assert_eq!(Target::AtMost(80.0, " MB").verdict(80.1), "≤ 80 MB, **missed**");
    }
}
