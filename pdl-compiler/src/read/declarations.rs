//! Reads one pattern's ops, and checks what can be told from each op alone.

use hashbrown::HashSet;
use pdl_vm::Kind;
use pdlvm_ir::{Attr, Op, Value, chosen_name};
use smallvec::SmallVec;

use super::Reader;
use crate::Diagnostic;
use crate::pattern::*;

struct Declarations<'r, 'm> {
    reader: &'r mut Reader<'m>,
    builder: Builder,
    phase: Phase,
}

pub(crate) fn pattern(reader: &mut Reader<'_>, op: Op) -> Result<Pattern, Diagnostic> {
    let benefit = reader.number(op, "benefit").and_then(|benefit| i16::try_from(benefit).ok());
    let (name, size) = (reader.symbol(op).map(Text::from), reader.count_variables(op));
    let builder =
        Builder::new((reader.source, Language::Pdl), reader.site(op), name, benefit.unwrap_or(0) as u16, size);
    let mut declarations = Declarations { reader, builder, phase: Phase::Match };
    if benefit.is_none() {
        return Err(declarations.error(op, "the benefit is not between 0 and 32767"));
    }
    let named_root = declarations.body(op)?;
    declarations.builder.finish(named_root, reader.module.context().dialects())
}

/// The first name that is there for the second time.
fn repeated_name(attrs: &[(Text, Var)]) -> Option<&Text> {
    let mut seen = (attrs.len() > 1).then(|| HashSet::with_capacity(attrs.len()))?;
    attrs.iter().map(|attr| &attr.0).find(|&name| !seen.insert(name))
}

impl<'m> Declarations<'_, 'm> {
    #[cold]
    fn error(&self, op: Op, message: impl std::fmt::Display) -> Diagnostic {
        self.builder.so_far().error(&self.reader.site(op), message)
    }

    /// Reads the pattern's body, and returns the root that its `pdl.rewrite` names.
    fn body(&mut self, pattern: Op) -> Result<Option<Var>, Diagnostic> {
        let module = self.reader.module;
        let mut operands = Vec::with_capacity(16);
        for op in self.reader.body(pattern) {
            if module.op_name_text(op) != "pdl.rewrite" {
                self.read_operands(op, &mut operands)?;
                self.declare(op, false, &operands)?;
                continue;
            }
            self.phase = Phase::Rewrite;
            if !self.builder.so_far().variables.iter().any(|variable| matches!(variable.def, Def::Op(_))) {
                return Err(self.error(pattern, "there is no `pdl.operation` to match"));
            }
            return self.rewrite(op, &mut operands);
        }
        Err(self.error(pattern, "the last op must be `pdl.rewrite`"))
    }

    fn rewrite(&mut self, op: Op, operands: &mut Vec<Var>) -> Result<Option<Var>, Diagnostic> {
        let module = self.reader.module;
        self.read_operands(op, operands)?;
        let [root, arguments] = self.reader.groups(op, operands);
        let root = root.first().copied();
        let has_body = module.regions(op).iter().any(|&region| !module.blocks(region).is_empty());
        match self.reader.string_property(op, "name") {
            Some(_) if has_body => return Err(self.error(op, "a rewrite by a native cannot also have a body")),
            Some(name) => {
                let has_cpp_body = self.reader.has_cpp_body(&name);
                let call = Call { has_cpp_body, ..Call::new(name, operands.clone(), Vec::new(), self.reader.site(op)) };
                self.builder.act(Action::Call(Box::new(call)));
            }
            None if !has_body => {
                let help = "write `rewrite %root { ... }`, or `rewrite %root with \"native\"`";
                return Err(self.error(op, "the rewrite has neither a body nor a native").with_help(help));
            }
            None if !arguments.is_empty() => return Err(self.error(op, "a rewrite with a body takes no arguments")),
            None => {
                for action in self.reader.body(op) {
                    self.read_operands(action, operands)?;
                    self.declare(action, true, operands)?;
                }
            }
        }
        match root {
            Some(root) if self.builder.so_far().op_spec(root).is_none() => {
                Err(self.error(op, "the root must be a `pdl.operation`, not the result of a native"))
            }
            root => Ok(root),
        }
    }

    /// Fills `operands`, which is passed around so that a pattern allocates it once.
    #[inline(always)]
    fn read_operands(&mut self, op: Op, operands: &mut Vec<Var>) -> Result<(), Diagnostic> {
        operands.clear();
        for operand in self.reader.module.operands(op) {
            let known = *self.reader.vars.entry(operand.index());
            let Some(var) = known.filter(|var| var.index() < self.builder.so_far().variables.len()) else {
                return Err(self.error(op, "a variable is used before it is declared"));
            };
            operands.push(var);
        }
        Ok(())
    }

    fn declare(&mut self, op: Op, rewriting: bool, operands: &[Var]) -> Result<(), Diagnostic> {
        let name = self.reader.module.op_name_text(op);
        let first = operands.first().copied();
        let def = match (name, rewriting, first) {
            ("pdl.operation", ..) => Def::Op(self.operation(op, operands, rewriting)?),
            ("pdl.type", ..) => Def::Type(self.constant(op, "constantType", Reader::type_text)?),
            ("pdl.types", ..) => Def::Types(self.constant(op, "constantTypes", Reader::type_texts)?.map(Vec::into)),
            ("pdl.operand" | "pdl.operands", false, ty) => Def::Operand { ty },
            ("pdl.attribute", _, ty) => match self.reader.property(op, "value") {
                Some(_) if ty.is_some() => return Err(self.error(op, "an attribute has both a type and a value")),
                None if rewriting => {
                    let error = self.error(op, "an attribute in the rewrite has no value, and is not bound");
                    return Err(error.with_help("write `attribute = VALUE`, or use an attribute of the match"));
                }
                _ => Def::Attr { ty, value: self.constant(op, "value", Reader::attr_text)? },
            },
            ("pdl.result", _, Some(of)) => {
                Def::Result { op: of, position: self.reader.number(op, "index").unwrap_or(0) }
            }
            ("pdl.results", _, Some(of)) => Def::Results { op: of, group: self.reader.number(op, "index") },
            ("pdl.range", true, _) => Def::Range(operands.into()),
            ("pdl.apply_native_constraint", false, _) | ("pdl.apply_native_rewrite", true, _) => {
                return self.call(op, operands.to_vec(), rewriting);
            }
            ("pdl.replace", true, Some(replaced)) => {
                let [_, other, values] = self.reader.groups(op, operands);
                let with = match other.first() {
                    None => Replacement::Values(values.to_vec()),
                    Some(&other) if values.is_empty() => Replacement::Op(other),
                    Some(_) => return Err(self.error(op, "an op is replaced with both an op and values")),
                };
                self.builder.act(Action::Replace { op: replaced, with, site: self.reader.site(op) });
                return Ok(());
            }
            ("pdl.erase", true, Some(erased)) => {
                self.builder.act(Action::Erase { op: erased, site: self.reader.site(op) });
                return Ok(());
            }
            _ if !name.starts_with("pdl.") => {
                let help = "to match or create such an op, write `pdl.operation`";
                return Err(self.error(op, format!("`{name}` is not a `pdl` op")).with_help(help));
            }
            _ => {
                let error =
                    self.error(op, format!("`{name}` cannot be in a {}", if rewriting { "rewrite" } else { "match" }));
                return Err(match name {
                    "pdl.apply_native_rewrite" => {
                        error.with_help("in a match, call a native with `apply_native_constraint`")
                    }
                    "pdl.apply_native_constraint" => {
                        error.with_help("in a rewrite, call a native with `apply_native_rewrite`")
                    }
                    _ => error,
                });
            }
        };
        let Some(result) = self.reader.module.result(op, 0) else { return Err(self.error(op, "an op has no result")) };
        let var = self.define(op, (0, result), def)?;
        let variable = &self.builder.so_far()[var];
        let action = match &variable.def {
            Def::Results { group: None, .. } if variable.kind != Kind::Values => {
                return Err(self.error(op, "`pdl.results` with no index must give `!pdl.range<value>`"));
            }
            Def::Range(parts)
                if parts.iter().any(|&part| self.builder.so_far()[part].kind.element() != variable.kind.element()) =>
            {
                return Err(self.error(op, format!("a range of {} has a part of another kind", variable.kind)));
            }
            _ if !rewriting => return Ok(()),
            Def::Op(_) => Action::create(var),
            Def::Result { .. } | Def::Results { .. } | Def::Range(_) => Action::Bind(var),
            _ => return Ok(()),
        };
        self.builder.act(action);
        Ok(())
    }

    /// The constant in the property called `name`, if the op has one.
    fn constant<T>(
        &mut self,
        op: Op,
        name: &str,
        spell: fn(&mut Reader<'m>, Attr) -> Result<T, String>,
    ) -> Result<Option<T>, Diagnostic> {
        let text = self.reader.property(op, name).map(|attr| spell(self.reader, attr)).transpose();
        text.map_err(|reason| self.error(op, reason))
    }

    fn operation(&mut self, op: Op, all: &[Var], rewriting: bool) -> Result<Box<OpSpec>, Diagnostic> {
        let [operands, values, types] = self.reader.groups(op, all);
        let names = self.reader.array(self.reader.property(op, "attributeValueNames"));
        if names.len() != values.len() {
            return Err(
                self.error(op, format!("an op has {} attribute names and {} values", names.len(), values.len()))
            );
        }
        let mut spec = Box::new(OpSpec {
            name: self.reader.string_property(op, "opName"),
            operands: Vars::from_slice(operands),
            attrs: SmallVec::with_capacity(names.len()),
            types: Vars::from_slice(types),
            ..OpSpec::default()
        });
        for (&name, &value) in names.iter().zip(values) {
            spec.attrs.push((self.reader.string(name), value));
        }
        let OpSpec { name, attrs, .. } = &*spec;
        if rewriting {
            let Some(name) = name.as_ref().filter(|name| !name.is_empty()) else {
                return Err(self.error(op, "a new op has no name"));
            };
            if let Some(twice) = repeated_name(attrs) {
                return Err(self.error(op, format!("the new `{name}` is given the attribute `{twice}` twice")));
            }
        }
        Ok(spec)
    }

    fn call(&mut self, op: Op, arguments: Vec<Var>, rewriting: bool) -> Result<(), Diagnostic> {
        let name = self.reader.string_property(op, "name").unwrap_or_default();
        let negated = self.reader.number(op, "isNegated").is_some_and(|negated| negated != 0);
        let results = self.reader.module.results(op).enumerate().map(|result| self.define(op, result, Def::Native));
        let results = results.collect::<Result<Vec<Var>, _>>()?;
        if arguments.is_empty() && (!rewriting || results.is_empty()) {
            let needs = if rewriting { "argument or result" } else { "argument" };
            return Err(self.error(op, format!("the call of `{name}` needs at least one {needs}")));
        }
        if negated && !results.is_empty() {
            let error = self.error(op, format!("the negated constraint `{name}` has results"));
            return Err(error.with_help("a constraint that fails gives nothing; drop the results or the negation"));
        }
        let (has_cpp_body, site) = (self.reader.has_cpp_body(&name), self.reader.site(op));
        let mut call = Call { has_cpp_body, negated, ..Call::new(name, arguments, results, site.clone()) };
        if rewriting {
            self.builder.act(Action::Call(Box::new(call)));
            return Ok(());
        } else if let Some((native, test)) = self.reader.ods_test(&call.name) {
            let test = Def::Attr { ty: None, value: Some(test) };
            call.arguments.push(self.builder.declare(test, Kind::Attr, Phase::Match, site.clone()));
            call.ods_name = Some(std::mem::replace(&mut call.name, native));
        }
        self.builder.require(Test::Call(call), site);
        Ok(())
    }

    /// Adds the variable that stands for a result of `op`.
    fn define(&mut self, op: Op, (position, result): (usize, Value), def: Def) -> Result<Var, Diagnostic> {
        let kind = self
            .reader
            .kind(result)
            .ok_or_else(|| self.error(op, "a variable's type is not one that patterns can use"))?;
        let site = self.reader.site(op);
        let name = chosen_name(self.reader.source.text(), site.span.start as usize, position);
        let var = self.builder.declare(def, kind, self.phase, site);
        name.into_iter().for_each(|name| self.builder.name(var, name));
        *self.reader.vars.entry(result.index()) = Some(var);
        Ok(var)
    }
}

#[cfg(test)]
mod tests {
    use crate::pattern::{Pattern, Var};
    use crate::{Compiler, Source};

    /// A pattern for each body, on a line of its own. Each declares `%root`.
    fn read(bodies: &[&str]) -> Vec<Pattern> {
        let pattern = |body| format!("pdl.pattern : benefit(1) {{ {body} rewrite %root {{ erase %root }} }}\n");
        let mut compiler = Compiler::new();
        compiler.add_source(&Source::new("p", bodies.iter().map(pattern).collect::<String>())).unwrap();
        compiler.into_patterns()
    }

    fn first(pattern: &Pattern) -> Var {
        pattern.vars().next().unwrap()
    }

    #[test]
    fn patterns_that_declare_a_variable_alike_keep_their_own_names_and_places() {
        let patterns = read(&[
            r#"%x = operand %root = operation "a.b"(%x : !pdl.value)"#,
            r#"%y = operand loc("q":7:1) %root = operation "a.b"(%y : !pdl.value)"#,
            r#"%0 = operand %root = operation "a.b"(%0 : !pdl.value)"#,
        ]);
        let names: Vec<_> = patterns.iter().map(|pattern| pattern.name_of(first(pattern))).collect();
        assert_eq!(names, [Some("x"), Some("y"), None]);
        let places = patterns.iter().map(|pattern| pattern.site_of(first(pattern)).place(&pattern.source).to_string());
        assert_eq!(places.collect::<Vec<_>>(), ["p:1:33", "q:7:1", "p:3:33"]);
    }

    #[test]
    fn ops_that_differ_only_in_one_operand_keep_their_own() {
        let body = |variables: u32, operands: &[u32]| {
            let declared: String = (0..variables).map(|var| format!("%{var} = type : i8 ")).collect();
            let list: Vec<String> = operands.iter().map(|var| format!("%{var}")).collect();
            let types = vec!["!pdl.type"; list.len()].join(", ");
            format!(r#"{declared} %root = operation "a.b" -> ({} : {types})"#, list.join(", "))
        };
        let (nine, other_nine) = ([0; 9], [1, 0, 0, 0, 0, 0, 0, 0, 0]);
        let lists: [&[u32]; 8] = [&[0], &[255], &[256], &[0, 1], &[1, 0], &[0, 255], &nine, &other_nine];
        let bodies = lists.map(|list| body(257, list));
        for (pattern, list) in read(&bodies.each_ref().map(String::as_str)).iter().zip(lists) {
            assert!(
                pattern
                    .op_spec(pattern.root)
                    .unwrap()
                    .types
                    .iter()
                    .map(|var| var.index() as u32)
                    .eq(list.iter().copied())
            );
        }
    }

    #[test]
    fn every_pattern_keeps_a_call_that_another_has_too() {
        let body = r#"%root = operation %t = apply_native_constraint "f"(%root : !pdl.operation) : !pdl.type"#;
        assert!(read(&[body, body]).iter().all(|pattern| pattern.conditions.len() == 1));
    }
}
