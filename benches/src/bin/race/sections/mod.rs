//! The parts of the page. Each measures one thing, and gives it as Markdown.

mod canonicalize;
mod editor;
mod growth;
mod in_mlir;
mod limit;
mod memory;
mod pdll;
mod real;
mod speed;
mod xdsl;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use pdlvm_benches::workloads::Workload;

use crate::comparison::{Comparison, Runs};
use crate::mlir::Mlir;
use crate::product::Product;
pub(crate) use real::RealPrograms;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Section {
    /// Real programs, beside MLIR
    Real,
    /// std:arith with --cse on real programs, beside MLIR's --canonicalize --cse
    Canonicalize,
    /// Every phase of the four generated workloads, beside MLIR
    Speed,
    /// Compiling and loading 10,000 patterns, beside MLIR
    ManyPatterns,
    /// Compiling PDLL, beside mlir-pdll
    Pdll,
    /// From an edit to its diagnostics, in the language server
    Editor,
    /// Peak memory, beside MLIR
    Memory,
    /// The bytecode beside the same rules written in Rust
    Limit,
    /// What ten times the IR or the patterns costs
    Growth,
    /// The pass plugin inside mlir-opt, beside MLIR's PDL and C++ patterns
    InMlir,
    /// The Python package on xDSL's objects, beside xDSL's apply-pdl
    Xdsl,
}

pub(crate) struct Report {
    pub(crate) text: String,
    pub(crate) chart: Option<String>,
}

impl Section {
    pub(crate) fn name(self) -> String {
        self.to_possible_value().expect("no section is hidden").get_name().to_owned()
    }

    pub(crate) fn needs_programs(self) -> bool {
        matches!(self, Section::Real | Section::Canonicalize)
    }

    pub(crate) fn needs_mlir(self) -> bool {
        !matches!(self, Section::Editor | Section::Limit | Section::Growth | Section::Xdsl)
    }

    pub(crate) fn measure(self, bench: &Bench<'_>) -> Result<Report> {
        let text = match self {
            Section::Real => real::measure(bench),
            Section::Canonicalize => canonicalize::measure(bench),
            Section::Speed => return speed::standard(bench),
            Section::ManyPatterns => speed::many_patterns(bench),
            Section::Pdll => pdll::measure(bench),
            Section::Editor => editor::measure(bench),
            Section::Memory => memory::measure(bench),
            Section::Limit => limit::measure(bench),
            Section::Growth => growth::measure(bench),
            Section::InMlir => in_mlir::measure(bench),
            Section::Xdsl => xdsl::measure(bench),
        }?;
        Ok(Report { text, chart: None })
    }
}

pub(crate) struct Sizes {
    ops: usize,
    /// The smaller of the two sizes whose costs `growth` compares, in ops.
    growth: usize,
    /// Numbers of patterns, each ten times the last.
    patterns: &'static [usize],
}

impl Sizes {
    pub(crate) const FULL: Self = Self { ops: 200_000, growth: 100_000, patterns: &[100, 1000, 10_000] };
    pub(crate) const SMOKE: Self = Self { ops: 2000, growth: 300, patterns: &[100, 1000] };
}

/// What every section works with.
pub(crate) struct Bench<'a> {
    pub(crate) pdlvm: Product,
    pub(crate) mlir: Option<Mlir>,
    pub(crate) real: Option<RealPrograms>,
    pub(crate) plugin: Option<PathBuf>,
    pub(crate) python: Option<PathBuf>,
    pub(crate) sizes: Sizes,
    pub(crate) seed: u64,
    pub(crate) runs: u32,
    pub(crate) scratch: &'a Path,
}

struct Files {
    patterns: PathBuf,
    payload: PathBuf,
}

impl Files {
    /// Puts `workload` in `folder`, in place of the last.
    fn write(folder: &Path, workload: &Workload) -> Result<Self> {
        let files = Self { patterns: folder.join("patterns.mlir"), payload: folder.join("payload.mlir") };
        fs::write(&files.patterns, &workload.patterns)?;
        fs::write(&files.payload, &workload.payload)?;
        Ok(files)
    }
}

impl Bench<'_> {
    fn mlir(&self) -> &Mlir {
        self.mlir.as_ref().expect("the section says that it needs MLIR")
    }

    fn real(&self) -> &RealPrograms {
        self.real.as_ref().expect("the options were checked")
    }

    fn compare(&self, workload: &Workload, runs: Runs) -> Result<(Comparison, Files)> {
        let files = Files::write(self.scratch, workload)?;
        let comparison =
            Comparison::run(&self.pdlvm, Product::apply, self.mlir(), runs, &files.patterns, &files.payload);
        Ok((comparison.with_context(|| format!("on {}", workload.name))?, files))
    }
}
