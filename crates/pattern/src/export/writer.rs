//! Writes the ops of one copy of a pattern.
//!
//! In PDL a native's result is always a new variable. So a variable that only a native binds is declared by that call, and
//! one that is bound already is compared with the result by a standard native.

use hashbrown::{HashMap, HashSet};
use pdl_vm::Kind;

use super::cases::{Case, Step};
use super::{MAX_COPIES, Surroundings, is_identifier, quoted};
use crate::binding::bound_by_ops;
use crate::*;

struct Writer<'a> {
    pattern: &'a Pattern,
    absent: &'a [Var],
    surroundings: &'a mut Surroundings,
    /// By variable of the match: whether an op binds it.
    is_structural: PerVar<bool>,
    /// What is yet to be written, the next one last.
    constants: Vec<(Var, Var)>,
    steps: Vec<Step<'a>>,
    /// The results of natives that must equal a variable.
    equalities: Vec<(String, Var)>,
    /// The calls that the match has made, each with its arguments and results.
    calls: Vec<(String, Operands, Vec<Var>)>,
    /// The natives among those that may not give the same results twice.
    impure: HashSet<Text>,
    /// By variable: its name with `%`, once it is declared.
    names: Vec<Option<String>>,
    taken: HashSet<&'a str>,
    numbered: usize,
    is_rewriting: bool,
    text: String,
}

/// The lines between the braces of a `pdl.pattern`.
pub(super) fn body<'a>(pattern: &'a Pattern, case: &'a Case<'a>, surroundings: &'a mut Surroundings) -> String {
    let constant = |var: Var| if let Def::Constant { attr } = pattern[var].def { Some((var, attr)) } else { None };
    let mut writer = Writer {
        pattern,
        absent: &case.absent,
        surroundings,
        is_structural: bound_by_ops(pattern, false),
        constants: pattern.match_vars().rev().filter_map(constant).collect(),
        steps: case.steps.iter().rev().copied().collect(),
        equalities: Vec::new(),
        calls: Vec::new(),
        impure: HashSet::new(),
        names: vec![None; pattern.variables.len()],
        taken: HashSet::new(),
        numbered: 0,
        is_rewriting: false,
        text: String::new(),
    };
    writer.write_match();
    writer.write_rewrite();
    writer.text
}

fn type_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Op => "!pdl.operation",
        Kind::Value => "!pdl.value",
        Kind::Type => "!pdl.type",
        Kind::Attr => "!pdl.attribute",
        Kind::Ops => "!pdl.range<operation>",
        Kind::Values => "!pdl.range<value>",
        Kind::Types => "!pdl.range<type>",
    }
}

/// Variables as they are written, each with its kind.
type Operands = Vec<(String, Kind)>;

/// `%a, %b : !pdl.value, !pdl.type`
fn typed_list(operands: &[(String, Kind)]) -> String {
    let (names, types): (Vec<&str>, Vec<&str>) = operands.iter().map(|(name, kind)| (&**name, type_of(*kind))).unzip();
    format!("{} : {}", names.join(", "), types.join(", "))
}

/// The same between `open` and `)`, or nothing for an empty list.
fn optional_list(open: &str, operands: &[(String, Kind)]) -> String {
    if operands.is_empty() { String::new() } else { format!("{open}{})", typed_list(operands)) }
}

/// `types` with the parts of each range in its place. MLIR takes no `pdl.range` for the types of an op that it knows.
fn flattened(pattern: &Pattern, types: &[Var]) -> Vec<Var> {
    let (mut flat, mut pending) = (Vec::new(), Vec::from_iter(types.iter().rev().copied()));
    while let Some(ty) = pending.pop() {
        match &pattern[ty].def {
            // An op with no types at all would have them inferred.
            Def::Range(parts) if !parts.is_empty() && pending.len() + flat.len() < MAX_COPIES => {
                pending.extend(parts.iter().rev())
            }
            _ => flat.push(ty),
        }
    }
    flat
}

impl<'a> Writer<'a> {
    fn write_match(&mut self) {
        let pattern = self.pattern;
        for var in pattern.match_vars().filter(|&var| !pattern[var].def.is_constant() && !self.absent.contains(&var)) {
            if self.is_structural[var.index()]
                || !(pattern[var].def.is_free() || matches!(pattern[var].def, Def::Native))
            {
                self.need(var);
            }
        }
        for op in pattern.matched_ops() {
            let Some(spec) = pattern.op_spec(op) else { continue };
            let optional = spec.attrs.iter().filter(|attr| self.absent.contains(&attr.1)).map(|attr| &attr.0);
            for name in spec.absent_attrs.iter().chain(optional) {
                let mut arguments = self.operands([op]);
                arguments.push((self.define(None, &format!("attribute = {}", quoted(&**name))), Kind::Attr));
                self.call("has_attr", &arguments, &[], false);
            }
        }
        while self.write_step() {}
        for (result, var) in std::mem::take(&mut self.equalities) {
            let mut both = self.operands([var]);
            both.push((result, pattern[var].kind));
            self.compare(&both, true);
        }
    }

    fn line(&mut self, line: &str) {
        self.text.extend([if self.is_rewriting { "      " } else { "    " }, line, "\n"]);
    }

    /// The author's name for `var` if that is still free, and otherwise a number.
    fn new_name(&mut self, var: Option<Var>) -> String {
        match var
            .and_then(|var| self.pattern.name_of(var))
            .filter(|name| is_identifier(name) && self.taken.insert(name))
        {
            Some(name) => format!("%{name}"),
            None => {
                self.numbered += 1;
                format!("%{}", self.numbered - 1)
            }
        }
    }

    fn define(&mut self, var: Option<Var>, op: &str) -> String {
        let name = self.new_name(var);
        self.line(&format!("{name} = {op}"));
        var.into_iter().for_each(|var| self.names[var.index()] = Some(name.clone()));
        name
    }

    fn operands(&mut self, vars: impl IntoIterator<Item = Var>) -> Operands {
        vars.into_iter().filter_map(|var| Some((self.need(var)?, self.pattern[var].kind))).collect()
    }

    fn is_declared_by_call(&self, var: Var) -> bool {
        let def = &self.pattern[var].def;
        matches!(def, Def::Native) || (def.is_free() && self.is_structural.get(var.index()) == Some(&false))
    }

    /// The name of `var`, after the lines that declare it. `None` if it belongs to a condition that this copy leaves out.
    fn need(&mut self, var: Var) -> Option<String> {
        while self.names[var.index()].is_none() && self.is_declared_by_call(var) && self.write_step() {}
        if self.names[var.index()].is_some() || self.is_declared_by_call(var) {
            return self.names[var.index()].clone();
        }
        let Variable { def, kind } = &self.pattern[var];
        let typed = match self.pattern.type_var(var) {
            Some(ty) => format!(" : {}", self.need(ty)?),
            None => String::new(),
        };
        let op = match def {
            Def::Op(spec) => self.operation(spec),
            Def::Operand { .. } | Def::Constant { .. } => {
                format!("operand{}{typed}", if kind.is_range() { "s" } else { "" })
            }
            Def::Result { op, position } => format!("result {position} of {}", self.need(*op)?),
            Def::Results { op, group: None } => format!("results of {}", self.need(*op)?),
            Def::Results { op, group: Some(group) } => {
                format!("results {group} of {} -> {}", self.need(*op)?, type_of(*kind))
            }
            Def::Attr { value: Some(text), .. } => format!("attribute = {}", self.constant(text)),
            Def::Attr { .. } | Def::OptionalAttr => format!("attribute{typed}"),
            Def::Type(Some(text)) => format!("type : {}", self.constant(text)),
            Def::Type(None) => "type".to_owned(),
            Def::Types(Some(texts)) => {
                format!("types : [{}]", Vec::from_iter(texts.iter().map(|it| self.constant(it))).join(", "))
            }
            Def::Types(None) => "types".to_owned(),
            Def::Range(parts) if parts.is_empty() => format!("range : {}", type_of(*kind)),
            Def::Range(parts) => format!("range {}", typed_list(&self.operands(parts.iter().copied()))),
            // MLIR infers the type of a constant, and blocks were refused.
            Def::TypeOf(_) | Def::Ops(_) | Def::Native => return None,
        };
        Some(self.define(Some(var), &op))
    }

    /// The data that follows a constant goes to the end of the file.
    fn constant(&mut self, text: &'a str) -> &'a str {
        let Some((constant, resources)) = text.split_once(" {-# ").filter(|_| text.ends_with("#-}")) else {
            return text;
        };
        self.surroundings
            .resources
            .extend(resources.contains("dialect_resources").then(|| format!("{{-# {resources}\n")));
        constant
    }

    fn operation(&mut self, spec: &OpSpec) -> String {
        let operands = optional_list("(", &self.operands(spec.operands.iter().copied()));
        let present = spec.attrs.iter().filter(|attr| !self.absent.contains(&attr.1));
        let attrs = Vec::from_iter(
            present.filter_map(|(name, var)| Some(format!("{} = {}", quoted(&**name), self.need(*var)?))),
        );
        let attrs = if attrs.is_empty() { String::new() } else { format!(" {{{}}}", attrs.join(", ")) };
        let types = optional_list(" -> (", &self.operands(flattened(self.pattern, &spec.types)));
        let name = spec.name.as_ref().map(|name| format!(" {}", quoted(&**name))).unwrap_or_default();
        format!("operation{name}{operands}{attrs}{types}")
    }

    /// Writes the next call of the match, and says whether there was one.
    fn write_step(&mut self) -> bool {
        if let Some((value, attr)) = self.constants.pop() {
            let value = self.operands([value]);
            self.call(CONSTANT_VALUE, &value, &[attr], true);
            return true;
        }
        match self.steps.pop() {
            Some(Step::Call(call, holds)) => self.write_call(call, holds),
            Some(Step::Equal(left, right, holds)) => {
                let both = self.operands([left, right]);
                self.compare(&both, holds);
            }
            Some(Step::Store(var, value)) => {
                let is_declared = self.names[var.index()].is_some();
                let name = self.define((!is_declared).then_some(var), &format!("attribute = {value}"));
                self.equalities.extend(is_declared.then_some((name, var)));
            }
            None => return false,
        }
        true
    }

    fn compare(&mut self, both: &[(String, Kind)], holds: bool) {
        let native = match both[0].1 {
            Kind::Op => "same_op",
            Kind::Value => "same_value",
            Kind::Type => "same_type",
            _ => "equals",
        };
        self.call(native, both, &[], holds);
    }

    fn write_call(&mut self, call: &Call, holds: bool) {
        let mut arguments = &call.arguments[..];
        if let (Some(name), [subject, test]) = (&call.ods_name, arguments)
            && let Def::Attr { value: Some(test), .. } = &self.pattern[*test].def
        {
            self.surroundings.ods_constraints.insert(quoted(&**name), format!("[{}, {test}]", quoted(&*call.name)));
            arguments = std::slice::from_ref(subject);
        }
        self.impure.extend((!call.is_pure).then(|| call.name.clone()));
        self.surroundings.cpp_natives.extend(call.has_cpp_body.then(|| quoted(&*call.name)));
        let arguments = self.operands(arguments.iter().copied());
        self.call(call.ods_name.as_ref().unwrap_or(&call.name), &arguments, &call.results, holds);
    }

    fn call(&mut self, name: &str, arguments: &[(String, Kind)], results: &[Var], holds: bool) {
        let (mut names, mut declared) = (Vec::new(), Vec::new());
        self.calls.extend((!self.is_rewriting).then(|| (name.to_owned(), arguments.to_vec(), results.to_vec())));
        for &var in results {
            let declares = self.names[var.index()].is_none() && self.is_declared_by_call(var);
            let name = self.new_name(declares.then_some(var));
            if declares {
                self.names[var.index()] = Some(name.clone());
                declared.push(var);
            } else {
                self.equalities.push((name.clone(), var));
            }
            names.push(name);
        }
        let types = Vec::from_iter(results.iter().map(|&var| type_of(self.pattern[var].kind))).join(", ");
        let [names, types] =
            if results.is_empty() { Default::default() } else { [names.join(", ") + " = ", format!(" : {types}")] };
        let op = if self.is_rewriting { "apply_native_rewrite" } else { "apply_native_constraint" };
        let (arguments, negated) = (optional_list("(", arguments), if holds { "" } else { " {isNegated = true}" });
        self.line(&format!("{names}{op} {}{arguments}{types}{negated}", quoted(name)));
        for var in declared {
            if let Some(ty) = self.pattern.type_var(var) {
                let attr = self.operands([var]);
                self.call("type_of", &attr, &[ty], true);
            }
        }
    }

    /// The result types of each new op that replaces none. MLIR infers those that are left out only if it loads the op's
    /// dialect, so this notes that it must.
    fn note_types(&mut self) -> HashSet<Var> {
        let (pattern, mut wanted) = (self.pattern, HashSet::new());
        let replacing: HashSet<Var> = HashSet::from_iter(pattern.actions.iter().filter_map(|action| match action {
            Action::Replace { with: Replacement::Op(new), .. } => Some(*new),
            _ => None,
        }));
        for op in pattern.vars().filter(|op| !pattern.is_matched(*op) && !replacing.contains(op)) {
            let Some(spec) = pattern.op_spec(op) else { continue };
            wanted.extend(flattened(pattern, &spec.types));
            let is_written = |&ty: &Var| {
                pattern.is_matched(ty)
                    || !matches!(pattern[ty].def, Def::TypeOf(_) | Def::Type(None) | Def::Types(None))
            };
            if let Some((dialect, _)) = spec.name.as_ref().and_then(|name| name.split_once('.'))
                && (spec.types.is_empty() || !spec.types.iter().all(is_written))
            {
                self.surroundings.inferring.insert(quoted(format!("{dialect}.ops")));
            }
        }
        wanted
    }

    /// Has the rewrite call again for what it needs of a constraint. Of two patterns that make one call, MLIR 22 may hand the
    /// rewrite of one the result of the other. So every pure call is made again, and also any that gives one of the
    /// `types`, which MLIR does not take from a constraint at all.
    fn repeat_calls(&mut self, types: HashSet<Var>) {
        let (pattern, calls) = (self.pattern, std::mem::take(&mut self.calls));
        let name_of = |var: Var| self.names[var.index()].clone().filter(|_| self.is_declared_by_call(var));
        let types: HashSet<String> = types.into_iter().filter_map(name_of).collect();
        let mut wanted: HashSet<String> =
            pattern.actions.iter().flat_map(|action| pattern.inputs_of(action)).filter_map(name_of).collect();
        let mut repeated = Vec::new();
        for (name, arguments, results) in calls.into_iter().rev() {
            let gives =
                |names: &HashSet<String>| results.iter().filter_map(|&var| name_of(var)).any(|it| names.contains(&it));
            let has_cpp_body = self.surroundings.cpp_natives.contains(&quoted(&name));
            if (gives(&wanted) && !self.impure.contains(&*name)) || (gives(&types) && !has_cpp_body) {
                wanted.extend(arguments.iter().map(|argument| argument.0.clone()));
                repeated.push((name, arguments, results));
            }
        }
        let in_match: HashMap<String, Var> =
            pattern.match_vars().filter_map(|var| Some((name_of(var)?, var))).collect();
        for (name, mut arguments, results) in repeated.into_iter().rev() {
            for (argument, _) in &mut arguments {
                if let Some(latest) = in_match.get(argument).and_then(|var| self.names[var.index()].clone()) {
                    *argument = latest;
                }
            }
            for &var in &results {
                self.names[var.index()] = self.names[var.index()].take().filter(|_| !self.is_declared_by_call(var));
            }
            self.call(&name, &arguments, &results, true);
        }
    }

    fn write_rewrite(&mut self) {
        let root = self.need(self.pattern.root).unwrap_or_default();
        self.line(&format!("rewrite {root} {{"));
        self.is_rewriting = true;
        let types = self.note_types();
        self.repeat_calls(types);
        for (position, action) in self.pattern.actions.iter().enumerate() {
            match action {
                Action::Create { op: var, .. } | Action::Bind(var) => _ = self.need(*var),
                Action::Call(call) => self.write_call(call, true),
                Action::Replace { op, with, .. } => self.replace(*op, with, position + 1 == self.pattern.actions.len()),
                Action::Erase { op, .. } => {
                    let op = self.need(*op).unwrap_or_default();
                    self.line(&format!("erase {op}"));
                }
                Action::InsertIn(_) | Action::InsertAfter(_) | Action::Inline { .. } => {}
            }
        }
        // MLIR wants a block in the region, and reads one only where there is an op or a label.
        self.text += if self.pattern.actions.is_empty() { "    ^empty:\n    }\n" } else { "    }\n" };
    }

    fn replace(&mut self, op: Var, with: &Replacement, is_last: bool) {
        let line = match with {
            Replacement::Op(other) => format!(
                "replace {}",
                self.operands([op, *other]).into_iter().map(|it| it.0).collect::<Vec<_>>().join(" with ")
            ),
            Replacement::Values(values) => match self.operands([op].into_iter().chain(values.iter().copied())) {
                all if is_last && all.len() > 1 => format!("replace {} with ({})", all[0].0, typed_list(&all[1..])),
                // In the custom form, MLIR would take the next line's result for the op to replace with.
                all => {
                    let sizes = format!("<{{operandSegmentSizes = array<i32: 1, 0, {}>}}>", values.len());
                    format!("\"pdl.replace\"({}) -> ()", typed_list(&all).replacen(" : ", &format!(") {sizes} : ("), 1))
                }
            },
        };
        self.line(&line);
    }
}
