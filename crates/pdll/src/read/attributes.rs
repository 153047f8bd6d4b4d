//! Turns literals into attributes: makes them where one is needed, and takes them apart where one is matched.

use std::rc::Rc;

use pdl_vm::Kind;
use pdlvm_pattern::export::quoted;
use pdlvm_pattern::{Call, Def, Test, Text, Var};

use super::value::{Expr, Form, Literal, Value};
use super::{Note, Read, Reader, Reported, Span, all};
use crate::limits::{MAX_LITERAL_ITEMS, MAX_NESTING};
use crate::syntax::{Node, SyntaxKind as K, tokens};

/// One entry between braces.
pub(super) struct Entry {
    pub(super) name: Text,
    pub(super) span: Span,
    /// `None` for `!name`.
    pub(super) value: Option<Expr>,
    pub(super) is_optional: bool,
}

impl Form {
    /// Its items, or its operands.
    fn parts(&self) -> Vec<&Expr> {
        match self {
            Form::Number(_) | Form::String(_) => Vec::new(),
            Form::Computed(_, parts) | Form::Array(parts) => parts.iter().collect(),
            Form::Dictionary(entries) => entries.iter().map(|entry| &entry.1).collect(),
        }
    }

    /// For an array or a dictionary, the text of the index or the key of each item.
    fn keys(&self) -> Vec<String> {
        match self {
            Form::Dictionary(entries) => entries.iter().map(|entry| quoted(&*entry.0)).collect(),
            _ => (0..self.parts().len()).map(|index| format!("{index} : i64")).collect(),
        }
    }
}

impl Reader<'_> {
    pub(super) fn literal(&mut self, form: Form, span: Span) -> Read<Value> {
        let (mut size, mut depth) = (1, 1);
        for part in form.parts() {
            match &part.ungrouped().value {
                Value::Literal(nested) => (size, depth) = (size + nested.size, depth.max(nested.depth + 1)),
                _ if self.kind_of(part) == Some(Kind::Attr) => size += 1,
                _ => return self.mismatch(part, "`Attr`"),
            }
        }
        if size > MAX_LITERAL_ITEMS || depth > MAX_NESTING {
            let message = format!("a literal can have at most {MAX_LITERAL_ITEMS} items, nested {MAX_NESTING} deep");
            return self.error_with_help(span, message, "write a large constant as `attr<\"...\">`");
        }
        Ok(Value::Literal(Rc::new(Literal { form, size, depth })))
    }

    pub(super) fn entries(&mut self, dictionary: &Node) -> Read<Vec<Entry>> {
        all(dictionary.children(), |node| {
            let has = |mark: &str| tokens(&node).any(|token| token.kind() == K::Punctuation && token.text() == mark);
            let (name, span) =
                (tokens(&node).find(|token| token.kind() != K::Punctuation).ok_or(Reported)?, self.span(&node));
            let value = match node.first_child() {
                Some(value) => Some(self.expr(&value)?),
                None if has("!") => None,
                None => Some(Expr { value: Value::Var(self.attr_constant("unit", span)?), span }),
            };
            match self.text_of(&name)? {
                name if name.is_empty() => self.error(span, "an attribute's name cannot be empty"),
                name => Ok(Entry { name, span, value, is_optional: has("?") }),
            }
        })
    }

    pub(super) fn check_distinct(&mut self, entries: &[Entry]) -> Read {
        let mut names = hashbrown::HashSet::new();
        match entries.iter().find(|entry| !names.insert(&entry.name)) {
            Some(entry) => self.error(entry.span, format!("the attribute `{}` is given twice", entry.name)),
            None => Ok(()),
        }
    }

    pub(super) fn dictionary(&mut self, node: &Node) -> Read<Value> {
        let entries = self.entries(node)?;
        self.check_distinct(&entries)?;
        let entries = all(entries, |entry| match entry.value {
            Some(value) if !entry.is_optional => Ok((entry.name, value)),
            _ => self.error(entry.span, "`?` and `!` are only for the attributes of an op"),
        })?;
        self.literal(Form::Dictionary(entries), self.span(node))
    }

    /// `expr` as an attribute, where nothing gives a number its type.
    pub(super) fn attr(&mut self, expr: &Expr) -> Read<Var> {
        self.spend(1, expr.span)?;
        match expr.form() {
            None => self.var_of(expr, Kind::Attr),
            Some(Form::Number(_) | Form::Computed(..)) => self.needs_type(expr.span),
            Some(Form::String(bytes)) => self.attr_constant(&quoted(bytes), expr.span),
            Some(container) => self.build(container, expr.span),
        }
    }

    /// An array or a dictionary is a constant with the items that are constants, in which a native then sets each other one.
    fn build(&mut self, container: &Form, span: Span) -> Read<Var> {
        let is_array = matches!(container, Form::Array(_));
        let items =
            all(
                container.parts(),
                |item| if is_array && item.is_untyped() { self.index(item) } else { self.attr(item) },
            )?;
        let (mut texts, mut others) = (Vec::new(), Vec::new());
        for (key, item) in container.keys().into_iter().zip(items) {
            let text =
                if let Def::Attr { value: Some(text), .. } = &self.pattern()[item].def { Some(text) } else { None };
            texts.push(format!(
                "{}{}",
                if is_array { String::new() } else { format!("{key} = ") },
                text.map_or("unit", |text| text)
            ));
            others.extend(text.is_none().then_some((key, item)));
        }
        let (text, set) = if is_array {
            (format!("[{}]", texts.join(", ")), "array_set")
        } else {
            (format!("{{{}}}", texts.join(", ")), "dict_set")
        };
        others.into_iter().try_fold(self.attr_constant(&text, span)?, |so_far, (key, item)| {
            let key = self.attr_constant(&key, span)?;
            Ok(self.compute(set, &[so_far, key, item], Kind::Attr, span))
        })
    }

    /// `expr` as the attribute called `name` of the op called `op`, if it is a string and that is an enum. Else it stays.
    pub(super) fn with_enum(&mut self, expr: &Expr, op: &str, name: &str) -> Read<Expr> {
        let Some(Form::String(cases)) = expr.form() else { return Ok(expr.clone()) };
        let cases = String::from_utf8_lossy(cases);
        match self.definitions.enum_attr(op, name, &cases) {
            None => Ok(expr.clone()),
            Some(Ok(text)) => Ok(Expr { value: Value::Var(self.attr_constant(&text, expr.span)?), span: expr.span }),
            Some(Err(names)) => {
                let (span, mut error) = self.fault(expr.span, format!("`{name}` of `{op}` has no case `{cases}`"));
                if let Some((0..=2, near)) = pdlvm_ir::nearest(&cases, names.iter().map(String::as_str)) {
                    error = error.with_respelling(&quoted(&*cases), &quoted(near));
                }
                let names = Vec::from_iter(names.iter().map(|name| format!("`{name}`"))).join(", ");
                self.report((span, error.with_help(format!("its cases are {names}"))))
            }
        }
    }

    /// Remembers that `var` holds the attribute `name` of `op`, so that comparing it with a string means a case of its enum.
    pub(super) fn note_enum(&mut self, var: Var, op: &Text, name: &Text) -> Read {
        if self.pattern()[var].def.is_constant() || self.definitions.enum_attr(op, name, "").is_none() {
            return Ok(());
        }
        match self.draft.notes.insert(var, Note::Enum(op.clone(), name.clone())) {
            Some(Note::ComparedWithString(span)) => self.error_with_help(
                span,
                "an enum is compared with a string before its op is known",
                "move the comparison below the op",
            ),
            _ => Ok(()),
        }
    }

    /// Whether `expr` is matched as one attribute: a variable, or a literal with only constants in it.
    fn is_whole(&self, expr: &Expr) -> bool {
        match expr.form() {
            Some(Form::Number(_) | Form::Computed(..)) => false,
            Some(form) => form.parts().into_iter().all(|part| self.is_whole(part) && !self.is_variable(part)),
            None => true,
        }
    }

    fn is_variable(&self, expr: &Expr) -> bool {
        matches!(expr.ungrouped().value, Value::Var(var) if !self.pattern()[var].def.is_constant())
    }

    /// The variable for an attribute that is matched against `expr`.
    pub(super) fn matched_attr(&mut self, expr: &Expr) -> Read<Var> {
        if self.is_whole(expr) {
            return self.attr(expr);
        }
        let found = self.declare(Def::Attr { ty: None, value: None }, Kind::Attr, expr.span);
        self.require_attr(found, expr, true).map(|()| found)
    }

    /// The same for `name? = expr`.
    pub(super) fn optional_attr(&mut self, expr: &Expr) -> Read<Var> {
        let given = if let Value::Var(var) = expr.ungrouped().value {
            Some((var, self.pattern()[var].def.clone()))
        } else {
            None
        };
        match given {
            Some((var, Def::Attr { ty: None, value: None })) => {
                self.draft.builder.variable_mut(var).def = Def::OptionalAttr;
                return Ok(var);
            }
            // To ask for its type is a use, which needs it to be there.
            Some((var, Def::Attr { value: None, .. })) => return Ok(var),
            _ => {}
        }
        let found = self.declare(Def::OptionalAttr, Kind::Attr, expr.span);
        let also_absent = given.filter(|given| matches!(given.1, Def::OptionalAttr)).map(|given| given.0);
        let absent = self.conditions_of(|reader| {
            [found].into_iter().chain(also_absent).try_for_each(|var| reader.require(Test::Absent(var), expr.span))
        })?;
        let equal = self.conditions_of(|reader| reader.require_attr(found, expr, false))?;
        self.require(Test::Any(vec![absent, equal]), expr.span).map(|()| found)
    }

    /// Requires `found` to be what `expr` says. If it `may_bind`, the items of an array or a dictionary bind free variables.
    fn require_attr(&mut self, found: Var, expr: &Expr, may_bind: bool) -> Read {
        self.spend(1, expr.span)?;
        let span = expr.span;
        let wanted = match expr.form() {
            Some(Form::Number(_)) => {
                let arguments = vec![found, self.bare_number(expr)?];
                return self
                    .require(Test::Call(Call::new("is_number".into(), arguments, Vec::new(), self.site(span))), span);
            }
            Some(Form::Computed(..)) => self.number_like(expr, found)?,
            Some(container) if !self.is_whole(expr) => return self.take_apart(found, container, may_bind, span),
            _ => self.attr(expr)?,
        };
        self.require(Test::Equal(found, wanted), span)
    }

    fn take_apart(&mut self, found: Var, container: &Form, may_bind: bool, span: Span) -> Read {
        let (get, items) =
            (if matches!(container, Form::Array(_)) { "array_get" } else { "dict_get" }, container.parts());
        let (length, wanted) = (
            self.compute("length", &[found], Kind::Attr, span),
            self.attr_constant(&format!("{} : i64", items.len()), span)?,
        );
        self.require(Test::Equal(length, wanted), span)?;
        for (key, item) in container.keys().into_iter().zip(items) {
            let key = self.attr_constant(&key, item.span)?;
            if !may_bind {
                let taken = self.compute(get, &[found, key], Kind::Attr, item.span);
                self.require_attr(taken, item, false)?;
                continue;
            }
            let free = match item.ungrouped().value {
                Value::Var(var) if self.pattern()[var].def.is_free() => Some(var),
                _ => None,
            };
            let taken = free.unwrap_or_else(|| self.declare(Def::Native, Kind::Attr, item.span));
            self.draft.builder.unpack(Call::new(get.into(), vec![found, key], vec![taken], self.site(item.span)));
            if free.is_none() {
                self.require_attr(taken, item, true)?;
            }
        }
        Ok(())
    }
}
