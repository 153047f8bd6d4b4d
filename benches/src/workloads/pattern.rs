//! Writes a term as a `pdl.pattern`.

use std::collections::BTreeMap;

use super::term::{LESS_THAN, Term, Variable};

/// A pattern's SSA value, as it is spelled.
type Handle = String;

/// A pattern whose match part is written, and which awaits its rewrite.
#[derive(Default)]
pub(super) struct Pattern {
    lines: Vec<String>,
    values: BTreeMap<Variable, Handle>,
    attributes: BTreeMap<Variable, Handle>,
    root: Handle,
    root_type: Handle,
}

impl Pattern {
    pub(super) fn matching(source: &Term) -> Self {
        let mut pattern = Self::default();
        let root_type = pattern.type_of(source);
        pattern.root = pattern.op(source, &root_type, false);
        Self { root_type, ..pattern }
    }

    /// Binds `result` to what the native constraint makes of these constants.
    pub(super) fn call(mut self, native: &str, arguments: &[Variable], result: Variable) -> Self {
        let handles: Vec<_> = arguments.iter().map(|variable| self.attributes[variable].clone()).collect();
        let arguments = typed_list(&handles, "!pdl.attribute");
        let handle = self.emit(&format!("pdl.apply_native_constraint \"{native}\"{arguments} : !pdl.attribute"));
        self.attributes.insert(result, handle);
        self
    }

    /// The pattern's text, with a rewrite that builds `replacement` at the root's type.
    pub(super) fn replace(self, benefit: usize, replacement: &Term) -> String {
        self.finish(benefit, |pattern, root_type| match replacement {
            Term::Value(_) => format!("({} : !pdl.value)", pattern.value(replacement, None)),
            _ => pattern.op(replacement, root_type, true),
        })
    }

    /// The pattern's text, with a rewrite that makes one op of all the matched values and constants.
    pub(super) fn select(self, benefit: usize, instruction: &str) -> String {
        self.finish(benefit, |pattern, root_type| {
            let operands: Vec<_> = pattern.values.values().cloned().collect();
            let immediates = pattern.attributes.values().enumerate();
            let attributes: Vec<_> = immediates.map(|(number, handle)| format!("\"imm{number}\" = {handle}")).collect();
            pattern.operation(instruction, &operands, &attributes, root_type)
        })
    }

    fn finish(mut self, benefit: usize, replacement: impl FnOnce(&mut Self, &str) -> String) -> String {
        let (rewrite_from, root_type) = (self.lines.len(), self.root_type.clone());
        let replacement = replacement(&mut self, &root_type);
        let root = &self.root;
        self.lines.push(format!("pdl.replace {root} with {replacement}"));
        let (matching, rewriting) = self.lines.split_at(rewrite_from);
        let (matching, rewriting) = (matching.join("\n  "), rewriting.join("\n    "));
        let rewrite = format!("pdl.rewrite {root} {{\n    {rewriting}\n  }}");
        format!("pdl.pattern @p{benefit} : benefit({benefit}) {{\n  {matching}\n  {rewrite}\n}}\n")
    }

    fn emit(&mut self, text: &str) -> Handle {
        let handle = format!("%{}", self.lines.len());
        self.lines.push(format!("{handle} = {text}"));
        handle
    }

    fn operation(&mut self, name: &str, operands: &[Handle], attributes: &[String], ty: &str) -> Handle {
        let operands = typed_list(operands, "!pdl.value");
        let attributes = if attributes.is_empty() { String::new() } else { format!(" {{{}}}", attributes.join(", ")) };
        self.emit(&format!("pdl.operation \"{name}\"{operands}{attributes} -> ({ty} : !pdl.type)"))
    }

    fn op(&mut self, term: &Term, ty: &str, building: bool) -> Handle {
        let value = match term {
            Term::Value(_) => unreachable!("a bare value has no op"),
            Term::Literal(text) => self.emit(&format!("pdl.attribute = {text}")),
            Term::Constant(variable) => self.bind(*variable, "pdl.attribute", |pattern| &mut pattern.attributes),
            Term::Op(node) => {
                let operands: Vec<_> =
                    node.operands.iter().map(|term| self.value(term, building.then_some(ty))).collect();
                let predicate = (node.name == LESS_THAN).then(|| self.emit("pdl.attribute = 2 : i64"));
                let attribute = predicate.map(|handle| format!("\"predicate\" = {handle}"));
                return self.operation(node.name, &operands, attribute.as_slice(), ty);
            }
        };
        self.operation("arith.constant", &[], &[format!("\"value\" = {value}")], ty)
    }

    /// Matches `term`, or builds it if it is given a type.
    fn value(&mut self, term: &Term, built_type: Option<&str>) -> Handle {
        if let Term::Value(variable) = term {
            return self.bind(*variable, "pdl.operand", |pattern| &mut pattern.values);
        }
        let ty = built_type.map_or_else(|| self.type_of(term), str::to_owned);
        let op = self.op(term, &ty, built_type.is_some());
        self.emit(&format!("pdl.result 0 of {op}"))
    }

    /// The handle of `variable`, which its first occurrence declares.
    fn bind(
        &mut self,
        variable: Variable,
        declaration: &str,
        table: fn(&mut Self) -> &mut BTreeMap<Variable, Handle>,
    ) -> Handle {
        let handle = table(self).get(&variable).cloned().unwrap_or_else(|| self.emit(declaration));
        table(self).insert(variable, handle.clone());
        handle
    }

    fn type_of(&mut self, term: &Term) -> Handle {
        match term {
            Term::Op(node) if node.pinned => self.emit(&format!("pdl.type : {}", node.ty)),
            _ => self.emit("pdl.type"),
        }
    }
}

fn typed_list(handles: &[Handle], ty: &str) -> String {
    if handles.is_empty() {
        return String::new();
    }
    format!("({} : {})", handles.join(", "), vec![ty; handles.len()].join(", "))
}
