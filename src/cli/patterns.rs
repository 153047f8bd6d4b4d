//! Loads PATTERNS of any sort, links them, and words what goes wrong with them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use clap::Args;
use pdl_vm::bytecode::MAGIC;
use pdl_vm::{LinkFault, Matcher, Natives, PatternLabel, Place, Program};
use pdlvm_compiler::pattern::{Language, Pattern};
use pdlvm_compiler::{CompileError, Compiler, Diagnostic, Source};
use pdlvm_ir::Module;

use super::failure::{Exit, Failure, Outcome};
use super::files::Content;
use super::pdll::PdllOptions;
use super::reading::{MLIR_BYTECODE, decode, has_extension, name_of, read_bytes};
use super::session::Session;
use super::timings::Step;
use crate::shipped;

/// How many link faults get their line quoted. Each may cost a large file to be read again.
const QUOTED_FAULTS: usize = 50;

/// The options of every command that takes PATTERNS.
#[derive(Args, Default)]
#[command(next_help_heading = "Patterns")]
pub(crate) struct PatternOptions {
    /// Add another pattern set; repeat as needed. Among equal benefits, the earlier set wins
    #[arg(long, value_name = "PATTERNS")]
    pub(crate) with: Vec<PathBuf>,
    #[command(flatten)]
    pdll: PdllOptions,
}

/// What a PATTERNS argument holds.
pub(crate) enum PatternFile {
    Text(PatternText),
    Bytecode(Vec<u8>),
}

/// Patterns that are yet to be compiled.
#[derive(Clone)]
pub(crate) struct PatternText {
    pub(crate) source: Source,
    pub(crate) language: Language,
}

impl PatternText {
    pub(crate) fn pdl(source: Source) -> Self {
        Self { source, language: Language::Pdl }
    }

    pub(crate) fn add_to(&self, compiler: &mut Compiler) -> Result<(), CompileError> {
        match self.language {
            Language::Pdl => compiler.add_source(&self.source),
            Language::Pdll => compiler.add_pdll(&self.source),
        }
    }
}

impl PatternOptions {
    /// A compiler that has no patterns yet, and knows the dialects and where to find includes.
    pub(crate) fn compiler(&self, session: &Session) -> Compiler {
        let folders = self.pdll.include.iter().chain(&session.include);
        folders.fold(Compiler::with_dialects(session.dialects()), Compiler::include)
    }

    pub(crate) fn read(&self, session: &Session, path: &Path) -> Outcome<PatternFile> {
        if let Some(name) = shipped_name(path) {
            return shipped_set(name).map(PatternFile::Text);
        }
        if has_extension(path, "pdll") {
            return self.pdll.read(session, path).map(PatternFile::Text);
        }
        if let Some(name) = shipped::all_names().find(|&name| path == name && !path.exists()) {
            let error = Diagnostic::error(format!("there is no file `{name}`"));
            return Err(error.with_help(format!("the set that ships with pdlvm is `std:{name}`")).into());
        }
        let bytes = read_bytes(session, path, Content::Patterns)?;
        // The name and half of the magic number count too, so that a damaged file is reported as damaged bytecode.
        if bytes.starts_with(&MAGIC[..4]) || has_extension(path, "pdlbc") {
            return Ok(PatternFile::Bytecode(bytes));
        }
        if let Some(via) = session.via.as_ref().filter(|_| bytes.starts_with(MLIR_BYTECODE)) {
            return Ok(PatternFile::Text(PatternText::pdl(via.read(session, path, bytes, false)?.remove(0).generic)));
        }
        decode(&name_of(path), bytes).map(PatternText::pdl).map(PatternFile::Text)
    }

    /// The set at `first`, if any, then those of `--with`.
    pub(crate) fn load(&self, session: &Session, first: Option<&Path>) -> Outcome<Patterns> {
        let paths = first.into_iter().chain(self.with.iter().map(PathBuf::as_path));
        let sets = paths.map(|path| match shipped_name(path).and_then(|name| Some((name, shipped::bytecode(name)?))) {
            Some((name, bytecode)) => session.timings.time(Step::Load, || {
                PatternSet::load(&name_of(path), bytecode.into(), Some(shipped_set(name)?)).map(Arc::new)
            }),
            None => Ok(Arc::new(self.load_set(session, path)?.0)),
        });
        Ok(Patterns { sets: sets.collect::<Outcome<_>>()? })
    }

    /// The sets at `paths`, then those of `--with`, and what the authors' tools need to know of them.
    pub(crate) fn load_with_model(&self, session: &Session, paths: &[PathBuf]) -> Outcome<(Patterns, Model)> {
        let (mut sets, mut model) = (Vec::new(), Model::default());
        for path in paths.iter().chain(&self.with) {
            let (set, compiler) = self.load_set(session, path)?;
            let patterns = compiler.map_or_else(Vec::new, Compiler::into_patterns);
            model.labels.extend(set.program.patterns().take(patterns.len()));
            if set.program.patterns().len() > patterns.len() {
                model.opaque += set.program.patterns().len() - patterns.len();
                model.first_opaque.get_or_insert_with(|| name_of(path));
            }
            model.patterns.extend(patterns);
            sets.push(Arc::new(set));
        }
        Ok((Patterns { sets }, model))
    }

    /// One set, and unless it was bytecode, the compiler with its model of the patterns.
    pub(crate) fn load_set(&self, session: &Session, path: &Path) -> Outcome<(PatternSet, Option<Compiler>)> {
        let start = Instant::now();
        match self.read(session, path)? {
            PatternFile::Bytecode(bytes) => {
                let set = PatternSet::load(&name_of(path), bytes, None)?;
                session.adopt_definitions(&name_of(path), &set.program)?;
                session.timings.add(Step::Load, start.elapsed());
                Ok((PatternSet { stored_at: Some(path.to_owned()), ..set }, None))
            }
            PatternFile::Text(text) => {
                let mut compiler = self.compiler(session);
                add_text(session, &mut compiler, &text)?;
                session.timings.add(Step::Compile, start.elapsed());
                let set = PatternSet::finish(session, &compiler, text)?;
                session.adopt_definitions(&name_of(path), &set.program)?;
                Ok((set, Some(compiler)))
            }
        }
    }
}

fn shipped_name(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix("std:")
}

fn shipped_set(name: &str) -> Outcome<PatternText> {
    let text = shipped::pdll(name).ok_or_else(|| {
        let known: Vec<String> = shipped::all_names().map(|name| format!("`std:{name}`")).collect();
        Diagnostic::error(format!("no pattern set called `std:{name}` ships with pdlvm"))
            .with_help(format!("there are {}; write a file of this name as `./std:{name}`", known.join(", ")))
    })?;
    Ok(PatternText { source: Source::new(&format!("std:{name}"), text), language: Language::Pdll })
}

/// Whether the name alone shows that `path` is patterns, with no IR beside them.
pub(crate) fn names_only_patterns(path: &Path) -> bool {
    shipped_name(path).is_some() || has_extension(path, "pdll") || has_extension(path, "pdlbc")
}

/// Adds the patterns of `text`, with a warning if it is blank or looks like an input instead.
pub(crate) fn add_text(session: &Session, compiler: &mut Compiler, text: &PatternText) -> Outcome {
    let (before, source) = (compiler.pattern_count(), &text.source);
    let outcome = text.add_to(compiler);
    compiler.take_warnings().iter().for_each(|warning| session.warn(warning));
    outcome?;
    compiler.included_files().iter().try_for_each(|path| session.files.note_read(path, Content::Included))?;
    if source.text().trim_start().is_empty() {
        session.warn(&Diagnostic::warning(format!("`{}` is empty, so it holds no patterns", source.name())));
    } else if compiler.pattern_count() == before
        && let Ok(module) = Module::parse(session.context(), source.name(), source.text())
        && let Some(op) = module.walk(module.root()).find(|&op| {
            let name = module.op_name_text(op);
            name != "builtin.module" && !name.starts_with("pdl_interp.")
        })
    {
        let warning = Diagnostic::warning(format!("`{}` holds no patterns, only other ops", source.name()))
            .at_op(source, &module, module.location(op), "")
            .with_help("are the arguments swapped? PATTERNS goes before INPUT");
        session.warn(&warning);
    }
    Ok(())
}

/// The PDL patterns of all sets, in order.
#[derive(Default)]
pub(crate) struct Model {
    pub(crate) patterns: Vec<Pattern>,
    pub(crate) labels: Vec<PatternLabel>,
    /// How many more came as bytecode or `pdl_interp`, and the first file with such.
    pub(crate) opaque: usize,
    pub(crate) first_opaque: Option<String>,
}

impl Model {
    /// For each pattern, whether it is among `names`. No names choose all.
    pub(crate) fn choose(&self, names: &[String]) -> Outcome<Vec<bool>> {
        let mut is_chosen = vec![names.is_empty(); self.labels.len()];
        for name in names {
            let bare = name.strip_prefix('@').unwrap_or(name);
            let mut is_known = false;
            for (label, is_chosen) in self.labels.iter().zip(&mut is_chosen) {
                let place = label.place.iter().map(|place| format!("/{}:{}", place.file, place.line));
                if label.name.as_deref() == Some(bare)
                    || place.into_iter().any(|place| place.ends_with(&format!("/{name}")))
                {
                    (*is_chosen, is_known) = (true, true);
                }
            }
            if !is_known {
                let labels: Vec<String> = self.labels.iter().map(ToString::to_string).collect();
                let help =
                    nearest(name, &labels).map_or("there are none".into(), |near| format!("the nearest is `{near}`"));
                return Err(Failure::from(Diagnostic::error(format!("no pattern is called `{name}`")).with_help(help)));
            }
        }
        Ok(is_chosen)
    }
}

pub(crate) fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c String>) -> Option<&'c String> {
    // Edit distance takes quadratic time, and no one mistypes a longer name.
    let start = |text: &str| text.chars().take(200).collect::<String>();
    candidates.into_iter().min_by_key(|candidate| strsim::damerau_levenshtein(&start(candidate), &start(name)))
}

/// One program, and the text that it was compiled from, if that is at hand.
pub(crate) struct PatternSet {
    pub(crate) program: Program<'static>,
    pub(crate) text: Option<PatternText>,
    /// The file that it was loaded from, if that was bytecode.
    stored_at: Option<PathBuf>,
}

impl PatternSet {
    /// The patterns that `compiler` has from `text`.
    pub(crate) fn finish(session: &Session, compiler: &Compiler, text: PatternText) -> Outcome<Self> {
        let bytes = session.timings.time(Step::Compile, || compiler.finish())?;
        session.timings.time(Step::Load, || Self::load(text.source.name(), bytes, Some(text.clone())))
    }

    fn load(name: &str, bytes: Vec<u8>, text: Option<PatternText>) -> Outcome<Self> {
        let program = Program::from_vec(bytes).map_err(|error| {
            Diagnostic::error(format!("cannot load `{name}`: {error}"))
                .with_help("make it again from its source, with `pdlvm compile`")
        })?;
        Ok(Self { program, text, stored_at: None })
    }

    /// The bytecode's file, if it has patterns from `source` and that has been saved since.
    fn older_than(&self, source: &str) -> Option<&Path> {
        let saved = |path: &Path| path.metadata().ok().filter(|file| file.is_file())?.modified().ok();
        let stored = self.stored_at.as_deref()?;
        let is_from_source = |label: PatternLabel| label.place.is_some_and(|place| place.file == source);
        (saved(stored)? < saved(source.as_ref())? && self.program.patterns().any(is_from_source)).then_some(stored)
    }
}

/// The sets of one run, strongest first.
#[derive(Clone)]
pub(crate) struct Patterns {
    pub(crate) sets: Vec<Arc<PatternSet>>,
}

impl Patterns {
    /// A matcher for `module`, or all that is missing for one.
    pub(crate) fn link<'p>(
        &'p self,
        session: &Session,
        module: &mut Module,
        natives: Natives<'p, Module>,
    ) -> Outcome<Matcher<'p, Module>> {
        let mut faults = Vec::new();
        let matcher = session.timings.time(Step::Load, || {
            let mut matcher = Matcher::new(module, natives);
            let errors = self.sets.iter().filter_map(|set| matcher.add_program(&set.program, module).err());
            faults.extend(errors.flat_map(|error| error.faults));
            matcher
        });
        if faults.is_empty() {
            return Ok(matcher);
        }
        Err(Failure::new(Exit::Failed, self.link_faults(&faults, Diagnostic::error)))
    }

    /// A message for each fault, which `level` starts.
    pub(crate) fn link_faults(&self, faults: &[LinkFault], level: fn(String) -> Diagnostic) -> Vec<Diagnostic> {
        // The copies that a `for` makes have one fault at one place, and differ only in their names.
        let mut seen = std::collections::HashSet::new();
        let faults = faults.iter().filter(|fault| {
            let what = fault.to_string().split_once('`').map(|parts| parts.1.to_owned());
            fault.place.as_ref().zip(what).is_none_or(|(place, what)| seen.insert((place.to_string(), what)))
        });
        faults.enumerate().map(|(at, fault)| self.link_fault(fault, level, at < QUOTED_FAULTS)).collect()
    }

    fn link_fault(&self, fault: &LinkFault, level: fn(String) -> Diagnostic, quote: bool) -> Diagnostic {
        let diagnostic = match &fault.place {
            Some(place) if !quote => level(format!("{place}: {fault}")),
            place => self.point(level(fault.to_string()), place.as_ref(), ""),
        };
        fault.help.iter().fold(diagnostic, Diagnostic::with_help)
    }

    /// Points at a place in the patterns, unless it was stripped.
    pub(crate) fn point(&self, diagnostic: Diagnostic, place: Option<&Place>, label: &str) -> Diagnostic {
        let Some(place) = place else { return diagnostic };
        // Standard input and the shipped sets cannot be read again by name.
        let source = self
            .sets
            .iter()
            .flat_map(|set| &set.text)
            .map(|text| &text.source)
            .find(|source| source.name() == place.file);
        match source.and_then(|source| Some((source, source.offset(place.line, place.column)?))) {
            Some((source, offset)) => diagnostic.at(source, offset..offset, label),
            None => {
                // The line is quoted as it is today, and may no longer have the fault.
                let help =
                    self.sets.iter().find_map(|set| set.older_than(&place.file)).map(|stored| {
                        format!("`{}` is newer than `{}`; compile it again", place.file, stored.display())
                    });
                let help = help.filter(|help| !diagnostic.help().contains(help));
                help.into_iter().fold(diagnostic.at_place(place, label), Diagnostic::with_help)
            }
        }
    }

    /// Points at where `pattern` is written.
    pub(crate) fn point_at_pattern(&self, diagnostic: Diagnostic, pattern: &PatternLabel, label: &str) -> Diagnostic {
        self.point(diagnostic, pattern.place.as_ref(), label)
    }
}
