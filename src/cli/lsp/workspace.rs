//! The texts that the editor has open, and what is known of each. An analysis lasts until something that it read changes.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};
use pdlvm_compiler::Source;
use pdlvm_pdll::{Includes, real_path};

use super::Lsp;
use super::analysis::Analysis;
use super::project::Project;
use super::text::{Text, path_of, uri_of};
use super::wire::{Answer, Refusal};
use crate::cli::reading::{files_under, has_extension};
use crate::cli::session::Session;

pub(super) struct Document {
    pub(super) text: Rc<Text>,
    pub(super) version: i32,
    /// Whether the editor has the diagnostics of the present analysis.
    pub(super) is_published: bool,
    analysis: Option<Rc<Analysis>>,
}

pub(super) struct Workspace<'a> {
    flags: &'a Session,
    pub(super) options: &'a Lsp,
    /// The folders that the editor has open.
    pub(super) roots: Vec<PathBuf>,
    /// By their real paths.
    pub(super) documents: BTreeMap<PathBuf, Document>,
    /// By their `pdlvm.toml`.
    projects: HashMap<Option<PathBuf>, Arc<Project>>,
}

/// What a document goes by.
pub(super) fn key(uri: &Uri) -> PathBuf {
    real_path(&path_of(uri))
}

/// An editor may also send the definitions that PDLL includes.
pub(super) fn is_pdll(path: &Path) -> bool {
    !has_extension(path, "td") && !has_extension(path, "dialect")
}

impl<'a> Workspace<'a> {
    pub(super) fn new(flags: &'a Session, options: &'a Lsp) -> Self {
        Self { flags, options, roots: Vec::new(), documents: BTreeMap::new(), projects: HashMap::new() }
    }

    pub(super) fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let (path, source) = (key(&uri), Source::new(&path_of(&uri).to_string_lossy(), text));
        let text = Rc::new(Text::new(uri, source));
        self.documents.insert(path.clone(), Document { text, version, is_published: false, analysis: None });
        self.forget(|analysis| analysis.may_depend_on(&path));
    }

    pub(super) fn change(&mut self, uri: &Uri, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        let path = key(uri);
        let Some(document) = self.documents.get_mut(&path) else { return };
        for change in changes {
            let (old, mut new) = (&document.text, document.text.as_str().to_owned());
            new.replace_range(change.range.map_or(0..new.len(), |range| old.bytes(range)), &change.text);
            document.text = Rc::new(Text::new(old.uri.clone(), Source::new(old.source.name(), new)));
        }
        document.version = version;
        self.forget(|analysis| analysis.may_depend_on(&path));
    }

    pub(super) fn close(&mut self, uri: &Uri) {
        self.documents.remove(&key(uri));
        self.forget(|analysis| analysis.may_depend_on(&key(uri)));
    }

    /// Takes note that any file may have changed on the disk.
    pub(super) fn refresh(&mut self) {
        self.projects.retain(|_, project| project.faults.is_empty());
        self.forget(|_| true);
    }

    fn forget(&mut self, is_stale: impl Fn(&Analysis) -> bool) {
        for document in self.documents.values_mut().filter(|it| it.analysis.as_deref().is_none_or(&is_stale)) {
            (document.analysis, document.is_published) = (None, false);
        }
    }

    fn project(&mut self, file: &Path) -> Arc<Project> {
        let new = |config| Arc::new(Project::new(self.flags, self.options, config));
        let config = match self.flags.config.for_file(file) {
            Ok(config) => config,
            fault => return new(fault),
        };
        let known = self.projects.remove(&config).filter(|project| project.files.are_current());
        self.projects.entry(config.clone()).or_insert(known.unwrap_or_else(|| new(Ok(config)))).clone()
    }

    /// What is known of the open document at `uri`.
    pub(super) fn analysis(&mut self, uri: &Uri) -> Answer<Rc<Analysis>> {
        let path = key(uri);
        let document = self.documents.get(&path).filter(|_| is_pdll(&path));
        let document = document.ok_or_else(|| Refusal::because(format!("`{}` is no open PDLL file", uri.as_str())))?;
        if let Some(known) = &document.analysis {
            return Ok(known.clone());
        }
        let analysis = Rc::new(self.analyze(document.text.clone()));
        self.documents.entry(path).and_modify(|document| document.analysis = Some(analysis.clone()));
        Ok(analysis)
    }

    /// Reads a text that need not be an open one.
    pub(super) fn analyze(&mut self, text: Rc<Text>) -> Analysis {
        let project = self.project(text.source.name().as_ref());
        let open =
            HashMap::from_iter(self.documents.iter().map(|(path, document)| (path.clone(), document.text.clone())));
        let unsaved = open.iter().map(|(path, text)| (path.clone(), text.source.clone())).collect();
        let includes = Includes { folders: project.session.include.clone(), unsaved, ..Includes::default() };
        Analysis::new(text, project, &includes, open)
    }

    /// Each PDLL file that is open or under a root, and that has `word` in it.
    pub(super) fn texts_with(&self, word: &str) -> Vec<Rc<Text>> {
        let open = self.documents.iter().filter(|entry| is_pdll(entry.0)).map(|entry| entry.1.text.clone());
        let paths = self.roots.iter().flat_map(|root| files_under(root, "pdll")).map(|path| real_path(&path));
        let saved = paths.filter(|path| !self.documents.contains_key(path)).filter_map(|path| {
            let source = Source::new(&path.to_string_lossy(), std::fs::read_to_string(&path).ok()?);
            Some(Rc::new(Text::saved(uri_of(&path), source)))
        });
        open.chain(saved).filter(|text| text.as_str().contains(word)).collect()
    }
}
