//! Turns the predicate of an ODS constraint into a formula that means exactly the same, or gives up.
//!
//! The predicate is first written out as C++, as MLIR does it. This file then reads its `&&`, `||`, `!`, `isa` and
//! lambdas, and `idioms` knows the calls between them. One part that is not understood fails the whole.

use hashbrown::HashMap;

use super::formula::Formula;
use super::idioms::{self, Place, Variable, split};
use super::records::{Record, Records, bare};
use super::types::between;
use super::{attributes, types};
use crate::dialect::constraint::Constraint;
use crate::lex::is_keyword;

const MAX_DEPTH: usize = 128;
const MAX_CODE: usize = 1 << 18;

pub(super) struct Predicates<'a> {
    records: &'a Records,
    /// What `isa` means for each C++ class that the records define.
    classes: HashMap<String, Formula>,
}

/// The C++ of a predicate.
fn written_out(predicate: Record<'_>, depth: usize) -> Option<String> {
    let Some(kind) = predicate.record("kind") else { return predicate.text("predExpr").map(str::to_owned) };
    let depth = Some(depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
    let children = predicate.records("children").map(|child| written_out(child, depth));
    let children: Vec<String> = children.collect::<Option<_>>()?;
    let field = |name| predicate.text(name).unwrap_or("");
    let code = match (kind.name, &*children) {
        ("PredCombinerAnd", []) => "true".to_owned(),
        ("PredCombinerOr", []) => "false".to_owned(),
        ("PredCombinerAnd" | "PredCombinerOr", [only]) => only.clone(),
        ("PredCombinerAnd", _) => format!("({})", children.join(")&&(")),
        ("PredCombinerOr", _) => format!("({})", children.join(")||(")),
        ("PredCombinerNot", [only]) => format!("!({only})"),
        ("PredCombinerSubstLeaves", [only]) => only.replace(predicate.text("pattern")?, field("replacement")),
        ("PredCombinerConcat", [only]) => [field("prefix"), only, field("suffix")].concat(),
        _ => return None,
    };
    (code.len() <= MAX_CODE).then_some(code)
}

impl<'a> Predicates<'a> {
    pub(super) fn new(records: &'a Records) -> Self {
        let mut known = Self { records, classes: HashMap::new() };
        let class = |record: Record<'_>, field| {
            format!("{}::{}", record.text("cppNamespace").unwrap_or(""), record.code(field))
        };
        for record in records.instances("TypeDef") {
            let dialect = record.dialect("dialect").filter(|&dialect| dialect != "builtin" && is_keyword(dialect));
            if let Some((dialect, mnemonic)) = dialect.zip(record.text("mnemonic").filter(|word| is_keyword(word))) {
                let term = Formula::term(format!("!{dialect}.{mnemonic}<...>"));
                known.classes.insert(bare(&class(record, "cppClassName")), term);
            }
        }
        for record in records.instances("AttrDef") {
            if let Some((dialect, mnemonic)) = attributes::dialect_name(record) {
                let term = Formula::term(format!("#{dialect}.{mnemonic}"));
                known.classes.insert(bare(&class(record, "cppClassName")), term);
            }
        }
        // The class of an enum that is stored as an integer holds the integers that are its cases.
        for record in records.instances("EnumAttrInfo").filter(|record| record.flag("genSpecializedAttr")) {
            if let Some(cases) = record.record("baseAttrClass").and_then(|base| known.read(base)) {
                known.classes.insert(bare(&class(record, "specializedAttrClassName")), cases);
            }
        }
        known
    }

    /// The meaning of `constraint`, a record of the class `Type` or `Attr`.
    pub(super) fn read(&self, constraint: Record<'_>) -> Option<Formula> {
        let code = bare(&written_out(constraint.record("predicate")?, 0)?);
        self.expression(&code, Variable { name: "$_self", is_type: constraint.is("Type") }, 0)
    }

    fn expression(&self, code: &str, variable: Variable<'_>, depth: usize) -> Option<Formula> {
        let depth = Some(depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        let each = |parts: Vec<&str>| -> Option<Vec<_>> {
            parts.into_iter().map(|part| self.expression(part, variable, depth)).collect()
        };
        if let choices = split(code, "||")?
            && choices.len() > 1
        {
            return each(choices).map(Formula::either);
        }
        if let parts = split(code, "&&")?
            && parts.len() > 1
        {
            return Formula::all(each(parts)?);
        }
        if let Some(inner) = between(code, "(", ")").filter(|inner| split(inner, "&&").is_some()) {
            return self.expression(inner, variable, depth);
        }
        if let Some(operand) = code.strip_prefix('!') {
            // `!` binds more tightly than any operator that may follow.
            let is_whole = ["=", "&"].iter().all(|mark| split(operand, mark).is_some_and(|parts| parts.len() == 1))
                && idioms::compared(operand).is_none();
            return self.expression(operand, variable, depth).filter(|_| is_whole)?.negated();
        }
        if let Some((classes, argument)) = between(code, "isa<", ")").and_then(|rest| rest.split_once(">(")) {
            let place = Place::of(argument, variable)?;
            let classes = classes.split(',').map(|class| self.class(class, place.is_type));
            return Some(place.wrap(Formula::either(classes.collect::<Option<Vec<_>>>()?)));
        }
        if let Some((lambda, argument)) = between(code, "[](Type", ")").and_then(|rest| rest.rsplit_once(";}(")) {
            let (name, body) = lambda.split_once("){return")?;
            let place = Place::of(argument, variable).filter(|place| place.is_type)?;
            return Some(place.wrap(self.expression(body, Variable { name, is_type: true }, depth)?));
        }
        match code {
            "false" => Some(Formula::either([])),
            // A pattern never sees a null type or attribute.
            _ if code == "true" || code == variable.name => Some(Formula::any()),
            _ if code.starts_with("all_of(") => self.all_of(code, variable, depth),
            _ => idioms::call(code, variable),
        }
    }

    fn all_of(&self, code: &str, variable: Variable<'_>, depth: usize) -> Option<Formula> {
        let [items, lambda] = split(between(code, "all_of(", ")")?, ",")?[..] else { return None };
        let lambda = between(lambda, "[](", ";}").or_else(|| between(lambda, "[&](", ";}"))?;
        let (parameter, body) = lambda.split_once("){return")?;
        let name = ["Type", "Attribute", "auto", "int64_t"].iter().find_map(|class| parameter.strip_prefix(class))?;
        let (owner, class, word) = match items.strip_suffix(".getTypes()") {
            Some(tuple) => (tuple, "TupleType", "tuple"),
            None => (items, "ArrayAttr", "array"),
        };
        match Place::of(owner, variable).filter(|place| place.class == class) {
            Some(place) => {
                let item = Variable { name, is_type: place.is_type };
                Some(place.wrap(self.expression(body, item, depth)?.of(word)))
            }
            None => idioms::each_number(items, name, body, variable),
        }
    }

    fn class(&self, name: &str, is_type: bool) -> Option<Formula> {
        // The class of a container needs more care than the importer of ops gives it.
        let scalar = || match types::class(name, self.records)? {
            Constraint::Of(..) => None,
            exact => is_type.then(|| Formula::term(exact.to_string())),
        };
        self.classes
            .get(name.trim_start_matches("::"))
            .cloned()
            .or_else(|| idioms::class(name, is_type))
            .or_else(scalar)
    }
}
