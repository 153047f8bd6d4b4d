//! What names stand for. Only the label of a new block can be defined again where it is visible, but any name except a
//! pattern's hides one of pdlvm's own.

use hashbrown::HashMap;
use pdlvm_ir::nearest;
use pdlvm_pattern::Text;

use super::value::{Callable, Value};
use super::{FileId, Read, Reader, Reported, Span};
use crate::syntax::Node;

/// A place from which names are looked up.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    frame: FrameId,
    /// It sees the definitions that have a lower number than this.
    visible: usize,
    pub(super) file: FileId,
}

impl Scope {
    pub(super) const TOP: Scope = Scope { frame: FrameId(0), visible: usize::MAX, file: FileId(0) };

    pub(super) fn in_file(self, file: FileId) -> Self {
        Self { file, ..self }
    }
}

#[derive(Clone, Copy)]
struct FrameId(usize);

#[derive(Clone)]
pub(super) enum Meaning {
    Value(Value),
    /// The item of a `for`, which is evaluated in its scope wherever it is used.
    Item(Node, Scope),
    Pattern,
    /// Its definition had an error.
    Broken,
}

struct Definition {
    meaning: Meaning,
    span: Span,
    number: usize,
}

#[derive(Default)]
struct Frame {
    names: HashMap<Text, Definition>,
    outer: Option<Scope>,
}

pub(super) struct Scopes {
    frames: Vec<Frame>,
    definitions: usize,
}

impl Scopes {
    pub(super) fn new() -> Self {
        Self { frames: vec![Frame::default()], definitions: 0 }
    }

    /// `scope` as it is now, without what is defined in it later.
    pub(super) fn freeze(&self, scope: Scope) -> Scope {
        Scope { visible: self.definitions, ..scope }
    }

    /// A new scope inside `outer`.
    pub(super) fn open(&mut self, outer: Scope) -> Scope {
        self.frames.push(Frame { names: HashMap::new(), outer: Some(outer) });
        Scope { frame: FrameId(self.frames.len() - 1), visible: usize::MAX, file: outer.file }
    }

    /// Forgets `scope`, and all that were opened after it.
    pub(super) fn close(&mut self, scope: Scope) {
        self.frames.truncate(scope.frame.0);
    }

    /// Each frame that `scope` sees, with the first number that it does not.
    fn around(&self, scope: Scope) -> impl Iterator<Item = (&Frame, usize)> {
        let outer = |inner: &Scope| {
            self.frames[inner.frame.0].outer.map(|outer| Scope { visible: outer.visible.min(inner.visible), ..outer })
        };
        std::iter::successors(Some(scope), outer).map(|scope| (&self.frames[scope.frame.0], scope.visible))
    }

    fn find(&self, scope: Scope, name: &str) -> Option<&Definition> {
        self.around(scope).find_map(|(frame, visible)| frame.names.get(name).filter(|found| found.number < visible))
    }
}

/// What a name means if the file does not define it, and it is no native or ODS constraint.
const WORDS: [(&str, Callable); 4] = [
    ("constant", Callable::Constant),
    ("either", Callable::Either),
    ("inline_block", Callable::InlineBlock),
    ("op_count", Callable::OpCount),
];

impl Reader<'_> {
    /// Runs `step` with `scope` as the present one.
    pub(super) fn within<T>(&mut self, scope: Scope, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let outcome = step(self);
        self.scope = outer;
        outcome
    }

    pub(super) fn define(&mut self, name: &str, meaning: Meaning, span: Span) -> Read {
        // A new region is often a copy of a matched one, and no branch in it can mean a block outside.
        let may_hide = name.starts_with('^') && !self.is_matching();
        let own = &self.scopes.frames[self.scope.frame.0].names;
        if let Some(earlier) = if may_hide { own.get(name) } else { self.scopes.find(self.scope, name) } {
            let error =
                self.point(self.fault(span, format!("`{name}` is already defined")).1, earlier.span, "defined here");
            let is_variable = matches!(earlier.meaning, Meaning::Value(Value::Var(_) | Value::Op(..)));
            let help = is_variable.then(|| format!("to match the same thing again, write just `{name}`"));
            return self.report((span, help.into_iter().fold(error, pdlvm_ir::Diagnostic::with_help)));
        }
        self.scopes.definitions += 1;
        let definition = Definition { meaning, span, number: self.scopes.definitions - 1 };
        self.scopes.frames[self.scope.frame.0].names.insert(name.into(), definition);
        Ok(())
    }

    /// What the file defines `name` as.
    pub(super) fn meaning(&self, name: &str) -> Option<&Meaning> {
        self.scopes.find(self.scope, name).map(|found| &found.meaning)
    }

    /// The value of a name in an expression.
    pub(super) fn look_up(&mut self, name: &str, span: Span) -> Read<Value> {
        match self.meaning(name).cloned() {
            Some(Meaning::Value(value)) => Ok(value),
            Some(Meaning::Item(item, scope)) => self.within(scope, |reader| reader.item_value(&item)),
            Some(Meaning::Pattern) if let Some(callable) = self.predefined(name) => Ok(Value::Callable(callable)),
            Some(Meaning::Pattern) => self.error(span, format!("`{name}` is a pattern, which no expression can use")),
            Some(Meaning::Broken) => Err(Reported),
            None if matches!(name, "true" | "false") => self.attr_constant(name, span).map(Value::Var),
            None => match self.predefined(name) {
                Some(callable) => Ok(Value::Callable(callable)),
                None => self.undefined(name, span),
            },
        }
    }

    pub(super) fn predefined(&self, name: &str) -> Option<Callable> {
        let word = WORDS.into_iter().find(|word| word.0 == name).map(|word| word.1);
        let native = || self.natives.signature(name).map(|_| Callable::Standard(name.into()));
        self.definitions.constraint(name).or(word).or_else(native)
    }

    pub(super) fn undefined<T>(&mut self, name: &str, span: Span) -> Read<T> {
        // What a missing file would have defined is unknown.
        if self.definitions.has_failed_include && !name.starts_with('^') {
            return Err(Reported);
        }
        // Looking for a near name is slow, and in a file with this many errors no one reads the help.
        let is_worth_it = self.output.errors.len() < 50;
        let visible = self.scopes.around(self.scope).flat_map(|(frame, _)| frame.names.keys()).map(|name| &**name);
        let known = visible.chain(WORDS.map(|word| word.0)).chain(self.natives.iter().map(|native| native.0));
        let near = is_worth_it.then(|| nearest(name, known.chain(self.definitions.constraint_names()))).flatten();
        let near = near.filter(|near| near.0 <= name.len() / 3).map(|near| near.1.to_owned());
        let help = match &near {
            Some(near) => format!("did you mean `{near}`?"),
            None if name.starts_with('^') => {
                "name the block in a region or among the successors of a matched op".to_owned()
            }
            None if self.definitions.is_in_op_base(name) => {
                "for ODS constraints, add `#include \"mlir/IR/OpBase.td\"`".to_owned()
            }
            None => format!(
                "declare a variable where it is first used, as in `{name}: Value`, and a native above its first call"
            ),
        };
        let error = self.fault(span, format!("`{name}` is not defined")).1.with_help(help);
        self.report((span, near.into_iter().fold(error, |error, near| error.with_respelling(name, &near))))
    }
}
