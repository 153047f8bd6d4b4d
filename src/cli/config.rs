//! `pdlvm.toml`: the include folders, dialects, `--via` program and sample inputs of a project.
//!
//! The file can name a program to run, so one that was found, and not named, must belong to the user or to root.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_ods::{Ods, Tablegen};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::failure::{Failure, Outcome};
use super::files::{Content, follow_links};
use super::reading::{has_extension, is_standard_stream, read_text};
use super::session::Session;
use super::via::Via;

const FILE_NAME: &str = "pdlvm.toml";

/// What one file says, with its paths made relative to the working folder.
pub(super) struct Config {
    source: Source,
    pub(super) include: Vec<PathBuf>,
    dialects: Vec<Spanned<PathBuf>>,
    /// The program and its arguments, or nothing.
    via: Vec<OsString>,
    /// Files of IR, or folders of them. Only the editor reads them, so no other command fails if one is missing.
    pub(super) samples: Vec<PathBuf>,
}

/// Which file the flags ask for.
pub(super) enum Choice {
    Nearest,
    Named(PathBuf),
    None,
}

impl Choice {
    pub(super) fn for_run(&self, inputs: &[&Path], patterns: &[&Path]) -> Outcome<Option<PathBuf>> {
        self.or_nearest(|| find(inputs, patterns))
    }

    /// The one for a `file` in an editor, which need not be saved yet.
    pub(super) fn for_file(&self, file: &Path) -> Outcome<Option<PathBuf>> {
        self.or_nearest(|| above(file).map(|found| trusted(&found)).transpose())
    }

    fn or_nearest(&self, nearest: impl FnOnce() -> Outcome<Option<PathBuf>>) -> Outcome<Option<PathBuf>> {
        match self {
            Self::Nearest => nearest(),
            Self::Named(path) => Ok(Some(path.clone())),
            Self::None => Ok(None),
        }
    }
}

/// The file that serves the `inputs`. If none of those is a plain file, the `patterns` decide, and else the working folder.
fn find(inputs: &[&Path], patterns: &[&Path]) -> Outcome<Option<PathBuf>> {
    let is_plain = |path: &&Path| !is_standard_stream(path) && path.is_file() && follow_links(path).is_some();
    let mut lists = [inputs, patterns].into_iter().map(|paths| Vec::from_iter(paths.iter().copied().filter(is_plain)));
    let mut files = lists.find(|files| !files.is_empty()).unwrap_or_else(|| vec![Path::new(FILE_NAME)]);
    let mut folders = BTreeSet::new();
    files.retain(|&file| folders.insert(file.parent()));
    let found = above(files[0]);
    if let Some((other, its)) = files[1..].iter().map(|file| (file, above(file))).find(|(_, its)| *its != found) {
        let [first, second] = [(files[0], &found), (other, &its)].map(|(file, config)| match config {
            Some(config) => format!("`{}` is under `{}`", file.display(), from_here(config).display()),
            None => format!("`{}` is under no `{FILE_NAME}`", file.display()),
        });
        let help = "a run has one set of dialects: make separate runs, or choose with `--config FILE` or `--no-config`";
        return Err(Failure::usage(format!("{first}, but {second}"), help));
    }
    found.map(|found| trusted(&found)).transpose()
}

/// The way to a file that was `found`, if it may be used unasked.
fn trusted(found: &Path) -> Outcome<PathBuf> {
    let path = from_here(found);
    if !is_trusted(found) {
        return Err(Diagnostic::error(format!("`{}` or its folder belongs to another user", path.display()))
            .with_note("such a file can name a program to run, so it is not used unasked")
            .with_help(format!("use it with `--config {}`, or ignore it with `--no-config`", path.display()))
            .into());
    }
    Ok(path)
}

/// The nearest one in the folder of `file` or above it.
fn above(file: &Path) -> Option<PathBuf> {
    let folder = Path::new(".").join(file.parent()?).canonicalize().ok()?;
    folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file())
}

/// The way from the working folder to `path`, so that bytecode and rules for make do not depend on where a project is.
fn from_here(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let shared = here.ancestors().take_while(|folder| folder.parent().is_some());
    let way = shared.enumerate().find_map(|(up, folder)| Some((up, path.strip_prefix(folder).ok()?)));
    way.map_or_else(|| path.into(), |(up, down)| PathBuf::from_iter(vec![Component::ParentDir; up]).join(down))
}

#[cfg(unix)]
fn is_trusted(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let owners = [0, rustix::process::geteuid().as_raw()];
    let entries = [path.symlink_metadata(), path.metadata(), path.with_file_name("").metadata()];
    entries.into_iter().all(|entry| entry.is_ok_and(|entry| owners.contains(&entry.uid())))
}

/// Where owners are not known, only a file that the user works under is trusted.
#[cfg(not(unix))]
fn is_trusted(path: &Path) -> bool {
    Path::new(".").canonicalize().is_ok_and(|here| path.parent().is_some_and(|folder| here.starts_with(folder)))
}

impl Config {
    pub(super) fn read(session: &Session, path: &Path) -> Outcome<Self> {
        let (source, folder) = (read_text(session, path, Content::Config)?, path.parent().unwrap_or(Path::new("")));
        let (include, dialects, via, samples) = Default::default();
        let mut config = Self { source: source.clone(), include, dialects, via, samples };
        let table = DeTable::parse(source.text())
            .map_err(|error| config.error(error.span().unwrap_or_default(), error.message()))?;
        for (key, value) in table.get_ref() {
            match &**key.get_ref() {
                "include" => config.include = config.folders(config.paths(value, folder)?)?,
                "dialects" => config.dialects = config.paths(value, folder)?,
                "via" => config.via = config.command(value, folder)?,
                "samples" => {
                    config.samples = config.paths(value, folder)?.into_iter().map(Spanned::into_inner).collect()
                }
                other => {
                    let error = config.error(key.span(), format!("there is no setting `{other}`"));
                    return Err(error.with_help("there are `include`, `dialects`, `via` and `samples`").into());
                }
            }
        }
        Ok(config)
    }

    pub(super) fn via(&self) -> Option<Via> {
        self.via.split_first().map(|(program, arguments)| Via::with_arguments(program.clone(), arguments.into()))
    }

    fn error(&self, span: Range<usize>, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(message).at(&self.source, span, "")
    }

    fn paths(&self, list: &Spanned<DeValue<'_>>, folder: &Path) -> Outcome<Vec<Spanned<PathBuf>>> {
        let items = list.get_ref().as_array();
        let items = items.ok_or_else(|| self.error(list.span(), r#"expected a list of paths, such as ["a", "b"]"#))?;
        let path = |item: &Spanned<DeValue<'_>>| match item.get_ref().as_str() {
            Some("-") if folder == "" => Ok(Spanned::new(item.span(), "./-".into())),
            Some(name) if !name.is_empty() => Ok(Spanned::new(item.span(), folder.join(name))),
            _ => Err(self.error(item.span(), "expected a path in quotes").into()),
        };
        items.iter().map(path).collect()
    }

    fn folders(&self, paths: Vec<Spanned<PathBuf>>) -> Outcome<Vec<PathBuf>> {
        if let Some(path) = paths.iter().find(|path| !path.get_ref().is_dir()) {
            return Err(self.error(path.span(), format!("there is no folder `{}`", path.get_ref().display())).into());
        }
        Ok(paths.into_iter().map(Spanned::into_inner).collect())
    }

    fn command(&self, value: &Spanned<DeValue<'_>>, folder: &Path) -> Outcome<Vec<OsString>> {
        let words = value.get_ref().as_str().and_then(shlex::split).unwrap_or_default();
        let Some((program, arguments)) = words.split_first() else {
            return Err(self.error(value.span(), r#"expected a command, such as "mlir-opt""#).into());
        };
        // A bare name is sought on the PATH.
        let program = if program.contains(std::path::is_separator) { folder.join(program) } else { program.into() };
        Ok([program.into()].into_iter().chain(arguments.iter().map(OsString::from)).collect())
    }

    /// Loads the dialects. The includes of a `.td` file are sought in the folders of the flags, and then in the session's.
    pub(super) fn load_dialects(&self, session: &Session, include: &[PathBuf]) -> Outcome {
        for entry in &self.dialects {
            let path = entry.get_ref();
            if !path.is_file() {
                return Err(self.error(entry.span(), format!("there is no file `{}`", path.display())).into());
            } else if !has_extension(path, "td") {
                session.load_dialect(&read_text(session, path, Content::Dialect)?)?;
                continue;
            }
            let ods = Ods::from_tablegen(path, &[include, &session.include].concat(), &Tablegen::default())
                .map_err(|error| error.at(&self.source, entry.span(), "named here"))?;
            ods.files().iter().try_for_each(|file| session.files.note_read(file, Content::Included))?;
            let name = format!("{} (imported)", path.display());
            ods.definitions().map_or(Ok(()), |text| session.load_dialect(&Source::new(&name, text)))?;
        }
        Ok(())
    }
}
