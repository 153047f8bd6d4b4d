//! Replaces the marked parts of the page of figures. The rest of it is left as it is.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::sections::{Report, Section};

const MACHINE: &str = "machine";
const EMPTY: &str = "Not measured yet: [the benchmark](#measuring) fills this part.\n";
const CHART: &str = "performance.svg";

pub(crate) struct Page {
    path: PathBuf,
    text: String,
}

impl Page {
    /// Reads the page, and checks for every marker before any time is spent on measuring.
    pub(crate) fn open(path: PathBuf) -> Result<Self> {
        let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let page = Self { path, text };
        page.part(MACHINE)?;
        for section in Section::value_variants() {
            page.part(&section.name())?;
        }
        Ok(page)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Writes one section. Figures from another machine are removed, since the page describes only one.
    pub(crate) fn record(&mut self, machine: &str, section: Section, report: &Report) -> Result<()> {
        if self.text[self.part(MACHINE)?].trim() != machine.trim() {
            self.set(MACHINE, machine)?;
            for stale in Section::value_variants() {
                self.set(&stale.name(), EMPTY)?;
            }
        }
        let mut text = report.text.clone();
        if let Some(chart) = &report.chart {
            fs::write(self.path.with_file_name(CHART), chart)?;
            text = format!("![The ratios of the table below, as bars]({CHART})\n\n{text}");
        }
        self.set(&section.name(), &text)?;
        Ok(fs::write(&self.path, &self.text)?)
    }

    fn part(&self, name: &str) -> Result<Range<usize>> {
        let (begin, end) = (format!("<!-- begin {name} -->"), format!("<!-- end {name} -->"));
        let start = self.text.find(&begin).map(|start| start + begin.len());
        let part = start.and_then(|start| Some(start..start + self.text[start..].find(&end)?));
        part.with_context(|| format!("{} has no `{begin}` followed by `{end}`", self.path.display()))
    }

    fn set(&mut self, name: &str, text: &str) -> Result<()> {
        self.text.replace_range(self.part(name)?, &format!("\n\n{text}\n"));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_stay_until_the_machine_changes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("page.md");
        fs::copy(crate::workspace().join("docs/performance.md"), &path).unwrap();
        let record = |machine, section, text: &str| {
            let report = Report { text: text.to_owned(), chart: Some("<svg/>".to_owned()) };
            Page::open(path.clone()).unwrap().record(machine, section, &report).unwrap();
            let page = fs::read_to_string(&path).unwrap();
            ["# Performance", "[one]", "[two]", "[three]", "[four]"].map(|text| page.contains(text))
        };
        assert_eq!(record("old", Section::Limit, "[one]"), [true, true, false, false, false]);
        assert_eq!(record("old", Section::Growth, "[two]"), [true, true, true, false, false]);
        assert_eq!(record("old", Section::Limit, "[three]"), [true, false, true, true, false]);
        assert_eq!(record("new", Section::Limit, "[four]"), [true, false, false, false, true]);
        assert_eq!(fs::read_to_string(path.with_file_name(CHART)).unwrap(), "<svg/>");
    }
}
