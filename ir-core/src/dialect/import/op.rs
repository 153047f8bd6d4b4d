//! Drafts one op's lines, then keeps as many of them as the file reader accepts.

use super::attributes::OwnSpelling;
use super::header::Header;
use super::records::Record;
use super::traits::Traits;
use super::{ImportedOp, attributes, conventions, syntax, types};
use crate::Context;
use crate::dialect::definition::Arity;
use crate::dialect::file::DialectFile;

/// The gap of an op that is imported with one group of operands and one of results, whatever it has.
pub(super) const UNKNOWN_GROUPS: &str = "the sizes of its groups are no properties, so its groups are not known";

const GUESSED_SYNTAX: &str = "its syntax is written in C++, and is taken to be its attribute";

/// An operand, attribute or result.
pub(super) struct Operand<'a> {
    pub(super) name: String,
    /// `None` for an attribute.
    pub(super) arity: Option<Arity>,
    pub(super) is_result: bool,
    /// As it stands in the op's list, with any effects.
    pub(super) written: Record<'a>,
    pub(super) constraint: Record<'a>,
}

/// An op's lines, each with a line break before it.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) name: String,
    /// What the op cannot do without.
    shape: String,
    rules: Vec<String>,
    traits: Vec<&'static str>,
    /// Whether MLIR infers its result types.
    infers: bool,
    rest: String,
    format: Option<String>,
    pub(super) gaps: Vec<String>,
}

fn arguments(op: Record<'_>) -> Vec<Operand<'_>> {
    let inputs = op.dag("arguments").map(|argument| (argument, false));
    let all: Vec<_> = inputs.chain(op.dag("results").map(|result| (result, true))).collect();
    let mut found: Vec<Operand<'_>> = Vec::new();
    for &((written, name), is_result) in &all {
        let constraint = written.record("constraint").filter(|_| written.is("OpVariable")).unwrap_or(written);
        let arity = match constraint {
            _ if !constraint.is("TypeConstraint") => None,
            _ if constraint.is("Variadic") => Some(Arity::Variadic),
            _ if constraint.is("Optional") => Some(Arity::Optional),
            _ => Some(Arity::One),
        };
        let stem = if is_result { "result" } else { "operand" };
        let is_taken = all.iter().any(|other| other.0.1 == Some(stem)) || found.iter().any(|other| other.name == stem);
        let unnamed = || if is_taken { format!("{stem}-{}", found.len()) } else { stem.to_owned() };
        found.push(Operand { name: name.map_or_else(unnamed, str::to_owned), arity, is_result, written, constraint });
    }
    found
}

/// The name of the op whose C++ class is `class`, as the definition of `user` spells it.
fn op_of_class(class: &str, user: Record<'_>) -> Option<String> {
    let (namespace, short) = class.rsplit_once("::").unwrap_or(("", class));
    let is_it = |op: &Record<'_>| {
        op.name.split_once('_').map_or(op.name, |parts| parts.1) == short
            && if namespace.is_empty() {
                op.dialect("opDialect") == user.dialect("opDialect")
            } else {
                op.code("cppNamespace").rsplit("::").next() == namespace.rsplit("::").next()
            }
    };
    let found = user.all.instances("Op").find(is_it).and_then(Record::op_name);
    found.or_else(|| (class == "scf::YieldOp").then(|| "scf.yield".into()))
}

impl Draft {
    pub(super) fn new(name: String, op: Record<'_>, header: &mut Header) -> Self {
        let (arguments, traits) = (arguments(op), Traits::of(op));
        let mut draft = Self {
            name,
            traits: traits.words(),
            format: op.text("assemblyFormat").map(syntax::format_lines),
            ..Self::default()
        };
        let is_in_cpp = draft.format.is_none() && op.flag("hasCustomAssemblyFormat");
        let constant = conventions::constant(op, &traits, &arguments).filter(|_| is_in_cpp);
        if let Some((format, _)) = &constant {
            draft.format = Some(syntax::format_lines(format));
        } else if is_in_cpp {
            draft.format = conventions::default_format(op, &arguments).map(syntax::format_lines);
            draft.gaps.extend(draft.format.is_none().then(|| "its syntax is written in C++".into()));
        }
        if op.record("opDialect").and_then(|dialect| dialect.number("usePropertiesForAttributes")) == Some(0)
            && (arguments.iter().any(|argument| argument.arity.is_none())
                || draft.traits.iter().any(|word| word.ends_with("-segments")))
        {
            // MLIR would refuse these attributes as properties, so they stay discardable.
            if draft.traits.iter().any(|word| word.ends_with("-segments")) {
                draft.shape = "\n  operand operands: variadic any\n  result results: variadic any".into();
                draft.gaps.push(UNKNOWN_GROUPS.into());
            } else {
                let groups = arguments.iter().filter(|argument| argument.arity.is_some());
                groups.for_each(|argument| draft.add_argument(argument, header));
            }
            draft.traits.retain(|word| !word.ends_with("-segments"));
            draft.format = None;
            draft.gaps.push("its dialect does not keep attributes as properties".into());
        } else {
            arguments.iter().for_each(|argument| draft.add_argument(argument, header));
            arguments.iter().for_each(|argument| draft.check_spelling(op, argument, header));
            draft.rules = traits.type_rules(&arguments);
            draft.infers = traits.infers_types(op, &arguments);
            if constant.is_some() {
                draft.gaps.push(GUESSED_SYNTAX.into());
            }
            if draft.rules.is_empty() {
                draft.rules.extend(constant.and_then(|(_, rule)| rule));
                draft.rules.extend(conventions::usual_type(op, &traits, &arguments).filter(|_| draft.infers));
            }
        }
        draft.add_regions_and_successors(op);
        match traits.effects(&arguments) {
            Some(words) if words.is_empty() => {}
            Some(words) => draft.rest += &format!("\n  effects {}", words.join(" ")),
            None => draft.gaps.push("its effects are written in C++, so it is never removed as dead".into()),
        }
        draft.add_neighbours(op, &traits);
        draft.add_default_dialect(op, &traits);
        draft
    }

    fn give_up_format(&mut self, reason: String) {
        if self.format.take().is_some() {
            self.gaps.retain(|gap| gap != GUESSED_SYNTAX);
            self.gaps.push(format!("its syntax is not understood: {reason}"));
        }
    }

    fn add_argument(&mut self, argument: &Operand<'_>, header: &mut Header) {
        let (name, constraint) = (&argument.name, argument.constraint);
        let (keyword, declaration) = match argument.arity {
            Some(arity) => {
                if constraint.is("VariadicOfVariadic") {
                    self.give_up_format(format!("`{name}` is a list of lists"));
                }
                let (word, each) = match arity {
                    Arity::One => ("", Some(constraint)),
                    Arity::Optional => ("optional ", constraint.record("baseType")),
                    Arity::Variadic => ("variadic ", constraint.record("baseType")),
                };
                let demand = types::constraint_text(each.unwrap_or(constraint), header);
                (if argument.is_result { "result" } else { "operand" }, format!("{word}{demand}"))
            }
            None if constraint.is("Property") => {
                self.give_up_format(format!("`{name}` is a property that C++ reads and prints"));
                ("attribute", attributes::property_declaration(name, constraint, &mut self.gaps))
            }
            None => ("attribute", attributes::declaration(name, constraint, header, &mut self.gaps)),
        };
        self.shape += &format!("\n  {keyword} {name}: {declaration}");
    }

    /// Notes an attribute that the op's format spells in a way that only C++ knows.
    fn check_spelling(&mut self, op: Record<'_>, argument: &Operand<'_>, header: &mut Header) {
        let name = &argument.name;
        let is_shown = op.text("assemblyFormat").is_some_and(|format| syntax::shows(format, name));
        if argument.arity.is_some() || !is_shown || self.format.is_none() {
            return;
        }
        match attributes::own_spelling(argument.constraint, header) {
            Some(OwnSpelling::Always) => self.give_up_format(format!("C++ knows the cases or the type of `{name}`")),
            Some(OwnSpelling::Shortened) if !op.code("assemblyFormat").contains(&format!("qualified(${name})")) => {
                self.gaps.push(format!("`{name}` has a syntax of its own, so it is read only with its `#` name"));
            }
            _ => {}
        }
    }

    fn add_regions_and_successors(&mut self, op: Record<'_>) {
        for (keyword, field, variadic) in
            [("region", "regions", "VariadicRegion"), ("successor", "successors", "VariadicSuccessor")]
        {
            for (position, (group, name)) in op.dag(field).enumerate() {
                let blocks = match group.record("predicate").map(|predicate| predicate.code("predExpr")).as_deref() {
                    Some("(hasNItems($_self,1))") => " one-block",
                    Some("(hasNItemsOrMore($_self,1))") => " some-blocks",
                    _ => "",
                };
                let demands = [if group.is(variadic) { " variadic" } else { "" }, blocks].concat();
                let name = name.map_or_else(|| format!("{keyword}-{position}"), str::to_owned);
                self.shape += &format!("\n  {keyword} {name}{}{demands}", if demands.is_empty() { "" } else { ":" });
            }
        }
    }

    /// Adds what the op says of other ops.
    fn add_neighbours(&mut self, op: Record<'_>, traits: &Traits<'_>) {
        let resolve =
            |classes: Vec<String>| classes.iter().map(|class| op_of_class(class, op)).collect::<Option<Vec<_>>>();
        if let Some(parents) = traits.classes("HasParent").and_then(resolve) {
            self.rest += &format!("\n  parent {}", parents.join(" "));
        }
        match traits.classes("SingleBlockImplicitTerminator").map(resolve) {
            Some(Some(names)) => self.rest += &format!("\n  ends-with {}", names.join(" ")),
            Some(None) => self.give_up_format("its implicit terminator is defined in another file".into()),
            None => {}
        }
    }

    /// MLIR asks for the default dialect through `OpAsmOpInterface`, so without that the method is never called.
    fn add_default_dialect(&mut self, op: Record<'_>, traits: &Traits<'_>) {
        const METHOD: &str = "getDefaultDialect";
        if !traits.has("OpAsmOpInterface::Trait") || op.dag_len("regions") == 0 {
            return;
        }
        let own = ["extraClassDeclaration", "extraClassDefinition"].map(|field| op.text(field).unwrap_or(""));
        let code = syntax::without_comments(&own.join("\n"));
        match syntax::returned_string(&code, METHOD) {
            Some("") => {}
            Some(dialect) => self.rest += &format!("\n  default-dialect {dialect}"),
            None if code.contains(METHOD) || traits.declares(METHOD) => {
                self.gaps.push("its default dialect is written in C++, so the ops in it need their prefixes".into());
            }
            None => {}
        }
    }

    fn text(&self) -> String {
        let rules: String = self.rules.iter().map(|rule| format!("\n  type {rule}")).collect();
        let traits = super::header::wrapped("traits", &self.traits);
        format!("op {}{}{rules}{traits}{}{}\n", self.name, self.shape, self.rest, self.format.as_deref().unwrap_or(""))
    }

    /// Appends the op to `file`, whose declarations are `declared`.
    pub(super) fn write(mut self, declared: &DialectFile, scratch: &mut Context, file: &mut String) -> ImportedOp {
        let mut attempt =
            |draft: &Self| declared.try_op(&draft.name, draft.text(), scratch).map_err(|error| error.to_string());
        let format = self.format.take();
        match attempt(&self) {
            Ok(def) if self.traits.contains(&"constant") && def.value_attr(&self.name).is_none() => {
                self.gaps.push("its value is worked out in C++, so `constant_value` may fail on it".into());
            }
            Ok(_) => {}
            Err(reason) => {
                let gaps = vec![format!("it is left undefined: {reason}")];
                return ImportedOp { name: self.name, has_format: false, gaps };
            }
        }
        if self.infers {
            self.traits.push("infers-types");
            if attempt(&self).is_err() {
                self.traits.pop();
                self.gaps.push("its result types are inferred in C++".into());
            }
        }
        self.format = format;
        if let Err(reason) = attempt(&self) {
            self.give_up_format(reason);
        }
        file.push('\n');
        for gap in &self.gaps {
            *file += &format!("// {}\n", gap.replace('\n', " "));
        }
        *file += &self.text();
        ImportedOp { name: self.name, has_format: self.format.is_some(), gaps: self.gaps }
    }
}
