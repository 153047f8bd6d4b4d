//! Measures pdlvm beside MLIR 22, and writes the figures into `docs/performance.md`.
//!
//! No time of MLIR's is reported unless both sides produce the same IR, or for `canonicalize` IR that MLIR accepts.

mod chart;
mod comparison;
mod machine;
mod mlir;
mod page;
mod process;
mod product;
mod sections;
mod table;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use clap::{Parser, ValueEnum};

use crate::page::Page;
use crate::sections::{Bench, Section, Sizes};

/// Measures pdlvm beside MLIR 22, prints the tables, and writes them into docs/performance.md.
///
/// The page is written only by a release build, with the default seed, sizes and runs.
#[derive(Parser)]
#[command(name = "race")]
struct Options {
    /// What to measure [default: all that the other options allow]
    sections: Vec<Section>,
    /// A folder of real programs. Of X.mlir and X.generic.mlir, the second is rewritten and the first only printed
    #[arg(long, value_name = "FOLDER", requires = "patterns")]
    programs: Option<PathBuf>,
    /// The patterns to run over the real programs
    #[arg(long, value_name = "FILE", requires = "programs")]
    patterns: Option<PathBuf>,
    /// A dialect definition for the real programs
    #[arg(long, value_name = "FILE", requires = "programs")]
    dialect: Vec<PathBuf>,
    /// The pass plugin, for the section `in-mlir`
    #[arg(long, value_name = "FILE")]
    plugin: Option<PathBuf>,
    /// A Python that has pdlvm and xDSL, for the section `xdsl`
    #[arg(long, value_name = "FILE")]
    python: Option<PathBuf>,
    /// Fixes the generated workloads
    #[arg(long, default_value_t = SEED)]
    seed: u64,
    /// Each time is the best of this many runs, or for growth the median
    #[arg(long, default_value_t = RUNS, value_parser = clap::value_parser!(u32).range(1..), conflicts_with = "smoke")]
    runs: u32,
    /// Only check that everything works: small sizes, one run and a debug build of pdlvm
    #[arg(long)]
    smoke: bool,
    /// Measure this executable instead of building one
    #[arg(long, value_name = "FILE")]
    pdlvm: Option<PathBuf>,
    /// Print the tables and leave the page alone
    #[arg(long)]
    no_write: bool,
    /// Write into this copy of the page instead, whatever the settings
    #[arg(long, value_name = "FILE", conflicts_with = "no_write")]
    page: Option<PathBuf>,
}

const SEED: u64 = 1;
const RUNS: u32 = 9;

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the package is a folder of the workspace")
}

impl Options {
    fn sections(&self) -> Result<Vec<Section>> {
        let missing = |section: &Section| match section {
            _ if section.needs_programs() && self.programs.is_none() => Some("--programs and --patterns"),
            Section::InMlir if self.plugin.is_none() => Some("--plugin"),
            Section::Xdsl if self.python.is_none() => Some("--python"),
            _ => None,
        };
        if let Some((section, flags)) = self.sections.iter().find_map(|it| Some((it, missing(it)?))) {
            bail!("the section `{}` needs {flags}", section.name());
        }
        let can_run = |section: &Section| missing(section).is_none();
        let wanted = |section: &Section| self.sections.is_empty() || self.sections.contains(section);
        Ok(Section::value_variants().iter().copied().filter(can_run).filter(wanted).collect())
    }

    fn page(&self) -> Option<PathBuf> {
        let optimised = !cfg!(debug_assertions) && !self.smoke && self.pdlvm.is_none();
        let publishable = optimised && (self.seed, self.runs) == (SEED, RUNS) && !self.no_write;
        self.page.clone().or_else(|| publishable.then(|| workspace().join("docs/performance.md")))
    }
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<()> {
    let sections = options.sections()?;
    let mut page = options.page().map(Page::open).transpose()?;

    // Everything is built first, so that no compiler runs beside a measurement.
    let mlir = sections.iter().any(|section| section.needs_mlir()).then(mlir::Mlir::build).transpose()?;
    let executable = options.pdlvm.clone().map_or_else(|| product::build(options.smoke), Ok)?;
    let scratch = tempfile::tempdir()?;
    let (sizes, runs) = if options.smoke { (Sizes::SMOKE, 1) } else { (Sizes::FULL, options.runs) };
    let pdlvm = product::Product::new(executable, runs, scratch.path());
    let real = options.programs.zip(options.patterns);
    let real = real.map(|(folder, patterns)| sections::RealPrograms::find(&folder, patterns, options.dialect));
    let (plugin, python) = (options.plugin, options.python);
    let bench = Bench {
        pdlvm,
        mlir,
        real: real.transpose()?,
        plugin,
        python,
        sizes,
        seed: options.seed,
        runs,
        scratch: scratch.path(),
    };

    let machine = machine::describe();
    println!("{machine}");
    let mut failed = Vec::new();
    for section in sections {
        let start = Instant::now();
        let report = match section.measure(&bench) {
            Ok(report) => report,
            Err(error) => {
                eprintln!("error in {}: {error:#}\n", section.name());
                failed.push(section.name());
                continue;
            }
        };
        println!("## {} ({:.0} s)\n\n{}", section.name(), start.elapsed().as_secs_f64(), report.text);
        if let Some(page) = &mut page {
            page.record(&machine, section, &report)?;
        }
    }
    match page {
        Some(page) => eprintln!("wrote {}", page.path().display()),
        None => eprintln!("the page was left alone"),
    }
    ensure!(failed.is_empty(), "these sections gave no figures: {}", failed.join(", "));
    Ok(())
}
