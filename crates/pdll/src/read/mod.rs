//! Gives a syntax tree its meaning: resolves names, checks types, and fills a [`Builder`] for each pattern.
//!
//! PDLL has no recursion, so one walk does all three. It evaluates each expression to a [`Value`](value::Value) that stands
//! for variables of the pattern, and writes a constraint or a rewrite out wherever it is called. So that one which nothing
//! calls is checked too, each is also evaluated once where it is declared, on made-up arguments.
//!
//! An error ends only its statement, and what that would have defined is then known to be broken, which keeps later
//! statements from reporting it again.

mod attributes;
mod calls;
mod constraints;
mod conversions;
mod cpp;
mod declarations;
mod definitions;
mod expressions;
mod includes;
mod items;
mod numbers;
mod operators;
mod ops;
mod record;
mod regions;
mod scopes;
mod statements;
mod value;

use std::fmt::Display;
use std::path::PathBuf;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use pdl_vm::{Kind, Natives};
use pdlvm_ir::{Diagnostic, Dialects, Module, Source};
use pdlvm_pattern::{BlockVar, Builder, Def, Language, Origin, Pattern, Phase, Site, Text, Var};

use crate::limits::{MAX_EXPANDED_NESTING, MAX_EXPANSION};
use crate::syntax::{Node, Token};
pub use cpp::{CppNative, CppParameter};
use definitions::Definitions;
pub use includes::{Includes, real_path};
pub use record::{Inclusion, Record, VariableType, read_for_editor};
use scopes::{Scope, Scopes};

/// What a PDLL file comes to.
#[derive(Default)]
pub struct PatternFile {
    /// Its patterns and those that it includes, in order. Those with an error are left out.
    pub patterns: Vec<Pattern>,
    /// All its errors.
    pub errors: Vec<Diagnostic>,
    /// What is allowed, but is likely a mistake.
    pub warnings: Vec<Diagnostic>,
    /// Each other file that was read for it.
    pub included: Vec<PathBuf>,
    /// The `.dialect` text for each include that defines ops.
    pub definitions: Vec<String>,
    /// The natives that its patterns call and that are written in C++.
    pub cpp_natives: Vec<CppNative>,
    /// Each included `.td` file: its path, or the name of a built-in one.
    pub tablegen_files: Vec<PathBuf>,
}

/// Reads `source`, whose name is its path if it includes files by theirs.
pub fn read(source: &Source, dialects: &Dialects, includes: &Includes) -> PatternFile {
    let mut reader = Reader::new(source, dialects, includes);
    reader.file(source.clone(), 0);
    reader.output
}

/// An error has been reported, now or earlier.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Read<T = ()> = Result<T, Reported>;

/// A file, by its position among those that were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

impl FileId {
    /// The one that includes the others.
    pub const FIRST: Self = Self(0);
}

/// Some bytes of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The file.
    pub file: FileId,
    start: u32,
    end: u32,
}

struct Reader<'a> {
    includes: &'a Includes,
    files: Vec<Source>,
    definitions: Definitions,
    natives: Natives<'static, Module>,
    scopes: Scopes,
    /// Where names are looked up and defined.
    scope: Scope,
    draft: Draft,
    /// The name of each declaration that has been checked, by where it is written.
    declared: HashMap<Span, Text>,
    /// How many of those had no name.
    anonymous: usize,
    /// What is written out many times has its faults reported once.
    reported: HashSet<(Span, String)>,
    /// How many statements have failed, counting each time.
    failures: usize,
    /// How many more expressions may be evaluated.
    allowance: usize,
    nesting: usize,
    output: PatternFile,
    /// Only an editor has one.
    record: Option<Box<Record>>,
}

/// The pattern that is being read.
#[derive(Clone)]
struct Draft {
    builder: Builder,
    file: FileId,
    phase: Phase,
    /// How many calls are being written out. Variables get their names only in the pattern's own text.
    calls: usize,
    /// Whether this only checks a declaration. `mlir-pdll` then overlooks the faults that it finds when it builds PDL.
    is_trial: bool,
    /// Whether this is under `||` or `!`, where nothing can be matched.
    is_conditional: bool,
    /// The block whose ops are being listed.
    block: Option<BlockVar>,
    /// The blocks of the match that a region has listed.
    listed_blocks: HashSet<BlockVar>,
    /// What is known of some variables, beyond their declarations.
    notes: HashMap<Var, Note>,
}

#[derive(Clone)]
enum Note {
    /// It stands for the result types that an op leaves out.
    AnyResults,
    /// It is `true` or `false`, as the value of a condition.
    Truth,
    /// It holds the attribute with the second name, which is an enum, of the op with the first.
    Enum(Text, Text),
    /// It was compared with a string here, before anything said that it is an enum.
    ComparedWithString(Span),
}

impl Draft {
    fn new(source: &Source, file: FileId, site: Site, name: Option<Text>, benefit: u16) -> Self {
        Self {
            builder: Builder::new((source, Language::Pdll), site, name, benefit, 16),
            file,
            phase: Phase::Match,
            calls: 0,
            is_trial: false,
            is_conditional: false,
            block: None,
            listed_blocks: HashSet::new(),
            notes: HashMap::new(),
        }
    }
}

/// A node or a token.
trait Written {
    fn range(&self) -> rowan::TextRange;
}

impl Written for Node {
    fn range(&self) -> rowan::TextRange {
        self.text_range()
    }
}

impl Written for Token {
    fn range(&self) -> rowan::TextRange {
        self.text_range()
    }
}

impl<'a> Reader<'a> {
    fn new(source: &Source, dialects: &Dialects, includes: &'a Includes) -> Self {
        Self {
            includes,
            files: Vec::new(),
            definitions: Definitions::new(dialects.clone()),
            natives: pdlvm_natives::for_module(),
            scopes: Scopes::new(),
            scope: Scope::TOP,
            draft: Draft::new(source, FileId(0), Site { span: 0..0, origin: None }, None, 0),
            declared: HashMap::new(),
            anonymous: 0,
            reported: HashSet::new(),
            failures: 0,
            allowance: MAX_EXPANSION,
            nesting: 0,
            output: PatternFile::default(),
            record: None,
        }
    }

    /// Where something of the present scope's file is.
    fn span(&self, written: &impl Written) -> Span {
        Span::new(self.scope.file, written.range())
    }

    fn source(&self, file: FileId) -> &Source {
        &self.files[file.0 as usize]
    }

    fn site(&self, span: Span) -> Site {
        let origin = (span.file != self.draft.file).then(|| Box::new(Origin::File(self.source(span.file).clone())));
        Site { span: span.start..span.end, origin }
    }

    fn point(&self, diagnostic: Diagnostic, span: Span, label: &str) -> Diagnostic {
        diagnostic.at(self.source(span.file), span.start as usize..span.end as usize, label)
    }

    /// An error at `span`, which is yet to be [reported](Self::report).
    fn fault(&self, span: Span, message: impl Display) -> (Span, Diagnostic) {
        (span, self.point(Diagnostic::error(message), span, ""))
    }

    fn report<T>(&mut self, (span, error): (Span, Diagnostic)) -> Read<T> {
        if self.reported.insert((span, error.message().to_owned())) {
            self.output.errors.push(error);
        }
        Err(Reported)
    }

    fn error<T>(&mut self, span: Span, message: impl Display) -> Read<T> {
        self.report(self.fault(span, message))
    }

    fn error_with_help<T>(&mut self, span: Span, message: impl Display, help: impl Display) -> Read<T> {
        self.report((span, self.fault(span, message).1.with_help(help)))
    }

    fn warn(&mut self, span: Span, message: impl Display, help: impl Display) {
        if !self.draft.is_trial && self.reported.insert((span, message.to_string())) {
            self.output.warnings.push(self.point(Diagnostic::warning(message), span, "").with_help(help));
        }
    }

    /// Counts `steps` against the limit on what a file may expand to.
    fn spend(&mut self, steps: usize, span: Span) -> Read {
        let before = self.allowance;
        self.allowance = before.saturating_sub(steps);
        match (before, self.allowance) {
            (0, _) => Err(Reported),
            (_, 0) => self.error_with_help(
                span,
                format!("the patterns are past the limit of {MAX_EXPANSION} expressions once calls and `for`s are written out"),
                "look for a constraint that calls another twice, which calls another twice, and so on",
            ),
            _ => Ok(()),
        }
    }

    /// Takes one step, one level deeper.
    fn nested<T>(&mut self, span: Span, step: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.spend(1, span)?;
        if self.nesting == MAX_EXPANDED_NESTING {
            return self.error(
                span,
                format!("this is nested more than {MAX_EXPANDED_NESTING} deep once calls are written out"),
            );
        }
        self.nesting += 1;
        let outcome = step(self);
        self.nesting -= 1;
        outcome
    }

    fn is_matching(&self) -> bool {
        self.draft.phase == Phase::Match
    }

    fn pattern(&self) -> &Pattern {
        self.draft.builder.so_far()
    }

    /// Adds a variable to the part of the pattern that is being read.
    fn declare(&mut self, def: Def, kind: Kind, span: Span) -> Var {
        let site = self.site(span);
        self.draft.builder.declare(def, kind, self.draft.phase, site)
    }
}

/// Applies `each` to all `items`, even after one has failed, so that every error among them is reported.
fn all<T, U>(items: impl IntoIterator<Item = T>, each: impl FnMut(T) -> Read<U>) -> Read<Vec<U>> {
    let mut has_failed = false;
    let done = items.into_iter().map(each).filter_map(|outcome| outcome.map_err(|_| has_failed = true).ok()).collect();
    if has_failed { Err(Reported) } else { Ok(done) }
}

/// The text of a string token, in which the parser has checked the escapes.
fn string_of(token: &Token) -> Rc<[u8]> {
    crate::syntax::string_value(token.text()).unwrap_or_default().into()
}
