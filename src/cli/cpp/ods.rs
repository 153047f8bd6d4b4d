//! What only the included `.td` files know: the C++ class of an op or a constraint, and a constraint's condition.

use pdlvm_compiler::{Compiler, Diagnostic, Source};
use pdlvm_ods::{Input, dump_json};
use serde_json::Value;

use crate::cli::failure::Outcome;
use crate::cli::files::Content;
use crate::cli::session::Session;

const HOW_TO_GET: &str =
    "it comes with LLVM (on Debian, in `llvm-22`), and tells the C++ classes of ops and constraints";

/// All records of each file, as TableGen writes them in JSON.
#[derive(Default)]
pub(super) struct Records(Vec<Value>);

impl Records {
    pub(super) fn read(session: &Session, compiler: &Compiler) -> Outcome<Self> {
        let ((files, folders), mut records) = (compiler.tablegen_files(), Self::default());
        for path in files {
            let name = path.to_string_lossy();
            let source = Source::new(&name, format!("include \"{}\"\n", name.replace('\\', "/")));
            let dump = dump_json(Input { source: &source, path, is_file: false }, folders, None, HOW_TO_GET).map_err(
                |error| error.with_help("`--emit cpp` reads the `.td` files themselves; name their folders with `-I`"),
            )?;
            dump.includes.iter().try_for_each(|path| session.files.note_read(path, Content::Included))?;
            let unreadable = |error| Diagnostic::error(format!("cannot read the records of `{name}`: {error}"));
            records.0.push(serde_json::from_slice(&dump.json).map_err(unreadable)?);
        }
        Ok(records)
    }

    pub(super) fn class_of_op(&self, op_name: &str) -> Option<String> {
        self.0.iter().find_map(|file| {
            let has_the_name = |definition: &&str| {
                let (op, dialect) = (&file[*definition], referred(file, &file[*definition]["opDialect"]));
                format!("{}.{}", text(dialect, "name"), text(op, "opName")) == op_name
            };
            let definition =
                file["!instanceof"]["Op"].as_array()?.iter().filter_map(Value::as_str).find(has_the_name)?;
            // What stands before the first `_` in a record's name only tells its dialect.
            let class =
                definition.split_once('_').filter(|parts| !parts.0.is_empty()).map_or(definition, |parts| parts.1);
            Some(qualified(&file[definition], class))
        })
    }

    pub(super) fn class_of_constraint(&self, name: &str) -> Option<String> {
        let record = self.0.iter().find_map(|file| file.get(name))?;
        let class = ["storageType", "cppType"].map(|field| text(record, field)).into_iter().find(|it| !it.is_empty());
        let interface = Some(text(record, "cppInterfaceName")).filter(|it| !it.is_empty());
        interface.map(|class| qualified(record, class)).or(class.map(str::to_owned))
    }

    /// The C++ that says whether `self` meets the constraint called `name`.
    pub(super) fn condition(&self, name: &str) -> Outcome<String> {
        let found = self.0.iter().find_map(|file| Some((file, file.get(name)?)));
        let condition = found.and_then(|(file, record)| match record.get("predicate") {
            Some(predicate) => condition(file, predicate, &[]),
            None => Some(format!("::llvm::isa<{}>(self)", self.class_of_constraint(name)?)),
        });
        let condition = condition.ok_or_else(|| {
            Diagnostic::error(format!("no included `.td` file has the C++ of the constraint `{name}`"))
                .with_help("include the `.td` file that defines it, or declare a native of another name")
        })?;
        let names = [("$_self", "self"), ("$_builder", "rewriter"), ("$_ctxt", "rewriter.getContext()")];
        Ok(names.iter().fold(condition, |code, (placeholder, name)| code.replace(placeholder, name)))
    }
}

fn text<'a>(record: &'a Value, field: &str) -> &'a str {
    record[field].as_str().unwrap_or_default().trim()
}

fn referred<'a>(file: &'a Value, reference: &Value) -> &'a Value {
    &file[text(reference, "def")]
}

fn qualified(record: &Value, class: &str) -> String {
    format!("{}::{class}", text(record, "cppNamespace"))
}

/// The C++ of a predicate. The `substitutions` of the predicates around it, outermost first, apply to its leaves.
fn condition(file: &Value, reference: &Value, substitutions: &[(&str, &str)]) -> Option<String> {
    let predicate = referred(file, reference);
    if let Some(code) = predicate["predExpr"].as_str() {
        return Some(substitutions.iter().rfold(code.to_owned(), |code, (old, new)| code.replace(old, new)));
    }
    let own = predicate["pattern"].as_str().zip(predicate["replacement"].as_str());
    let substitutions = [substitutions, own.as_slice()].concat();
    let children = predicate["children"].as_array()?.iter().map(|child| condition(file, child, &substitutions));
    let children = children.collect::<Option<Vec<_>>>()?;
    let joined = |operator, neutral: &str| {
        if children.is_empty() { neutral.to_owned() } else { format!("({})", children.join(operator)) }
    };
    match text(&predicate["kind"], "def") {
        "PredCombinerAnd" => Some(joined(" && ", "true")),
        "PredCombinerOr" => Some(joined(" || ", "false")),
        "PredCombinerNot" => Some(format!("!({})", children.first()?)),
        "PredCombinerSubstLeaves" => children.into_iter().next(),
        "PredCombinerConcat" => {
            let [prefix, suffix] = ["prefix", "suffix"].map(|field| predicate[field].as_str().unwrap_or_default());
            let whole =
                |part: &str| substitutions.iter().rfold(part.to_owned(), |code, (old, new)| code.replace(old, new));
            Some(format!("({}{}{})", whole(prefix), children.first()?, whole(suffix)))
        }
        _ => None,
    }
}
