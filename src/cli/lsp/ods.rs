//! Finds where an op or an ODS constraint is defined, in the `.td` and `.dialect` files of a project.
//!
//! It searches their text. TableGen does not run for a built-in dialect, and what it made of any other keeps no places.

use std::path::PathBuf;
use std::rc::Rc;

use lsp_types::Location;
use pdlvm_ir::Dialects;
use pdlvm_ods::Ods;
use regex_lite::{Regex, escape};

use super::analysis::Analysis;
use super::text::Text;
use crate::cli::reading::has_extension;

#[derive(Clone)]
pub(super) struct Definition {
    pub(super) location: Location,
    /// The `summary` of its record.
    pub(super) summary: Option<String>,
}

/// Each file that the patterns or their project depend on.
fn dependencies(analysis: &Analysis) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(analysis.file.included.iter().chain(analysis.project.files.paths()).cloned());
    for inclusion in &analysis.record.inclusions {
        let unread = inclusion.path.iter().filter(|path| has_extension(path, "td") && !paths.contains(path));
        paths.extend(Vec::from_iter(unread.flat_map(|path| Ods::files_behind(path, &inclusion.folders))));
    }
    paths
}

/// Those of MLIR's own files that make the op known, if the folders of includes have them.
fn built_in_files(analysis: &Analysis, op: &str) -> Vec<PathBuf> {
    let names = Ods::built_in_names().filter(|name| Ods::built_in(name).is_some_and(|ods| ods.defines_op(op)));
    names.flat_map(|name| analysis.project.session.include.iter().map(move |folder| folder.join(name))).collect()
}

/// The texts of the files that have this `extension`, and `word` in them.
fn texts(analysis: &Analysis, paths: &[PathBuf], extension: &str, word: &str) -> Vec<Rc<Text>> {
    let texts = paths.iter().filter(|path| has_extension(path, extension)).filter_map(|path| analysis.read(path));
    texts.filter(|text| text.as_str().contains(word)).collect()
}

/// Each match of `pattern`, whose first group is the name, with the text of the match and the name of its file.
fn search(texts: &[Rc<Text>], pattern: &str) -> Vec<(Definition, String)> {
    let (Ok(regex), Ok(summary)) = (Regex::new(pattern), Regex::new(r#"\blet\s+summary\s*=\s*"([^"]*)""#)) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for text in texts {
        found.extend(regex.captures_iter(text.as_str()).filter_map(|groups| {
            let name = groups.get(1)?;
            let rest = &text.as_str()[name.end()..];
            let record = rest.split("\ndef ").next()?.split("\nclass ").next()?;
            let summary = summary.captures(record).map(|summary| summary[1].to_owned());
            let definition = Definition { location: text.location(name.range()), summary };
            Some((definition, format!("{} {}", &groups[0], text.source.name().rsplit(['/', '\\']).next()?)))
        }));
    }
    found
}

/// The record of an op is the `def` of a class with `Op` in its name, whose first string is the op's mnemonic.
pub(super) fn op(analysis: &Analysis, name: &str) -> Option<Definition> {
    analysis.record.dialects.op(name)?;
    let ((dialect, mnemonic), built_in) = (name.split_once('.')?, built_in_files(analysis, name));
    let is_built_in = Dialects::default().op(name).is_some();
    let paths = if built_in.iter().any(|path| path.is_file()) { built_in } else { dependencies(analysis) };
    let record = format!(r#"(?m)^\s*def\s+(\w+)\s*:\s*\w*Op\w*\s*<[^";{{]*"{}""#, escape(mnemonic));
    let records = search(&texts(analysis, &paths, "td", &format!("\"{mnemonic}\"")), &record);
    // Several dialects may have one mnemonic. A record is named for its dialect, or its class or its file is.
    let plain = |text: &str| text.to_lowercase().replace('_', "");
    let is_only = records.len() == 1 && !is_built_in;
    let mut records = records.into_iter();
    let line = format!(r"(?m)^op\b.*?[ \t]({})(?:\s|$)", escape(name));
    let found = records.clone().find(|(_, context)| plain(context).contains(&plain(dialect)));
    let found = found.or_else(|| search(&texts(analysis, &paths, "dialect", name), &line).pop());
    found.or_else(|| records.next().filter(|_| is_only)).map(|found| found.0)
}

pub(super) fn constraint(analysis: &Analysis, name: &str) -> Option<Definition> {
    analysis.record.ods.iter().find_map(|ods| ods.constraint(name))?;
    let paths = dependencies(analysis);
    let find = |(extension, keyword)| {
        let declaration = format!(r"(?m)^\s*{keyword}\s+({})[\s:=]", escape(name));
        search(&texts(analysis, &paths, extension, name), &declaration).pop()
    };
    [("td", "def"), ("dialect", "constraint")].into_iter().find_map(find).map(|found| found.0)
}
