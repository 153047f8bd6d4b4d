//! What a PDLL file learns by including a `.td` file or a `.dialect` file: ops, and named constraints.

use super::op::UNKNOWN_GROUPS;
use super::predicates::Predicates;
use super::records::Records;
use super::{Import, ImportError, header};
use crate::dialect::file::DialectFile;
use crate::{Condition, DialectError, Dialects};

/// What a constraint is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A type.
    Type,
    /// An attribute.
    Attr,
    /// An op, as for an op interface.
    Op,
}

/// The ops and the constraints of one file, with those of the files that it includes.
#[derive(Debug)]
pub struct Included {
    /// The text of a `.dialect` file with the ops that are not built in, if there are any.
    pub definitions: Option<String>,
    /// The ops whose groups are known, built-in ones too.
    pub ops: Vec<String>,
    /// Each constraint's name and subject, and the [`Condition`] that means exactly the same if there is one.
    pub constraints: Vec<(String, Subject, Option<String>)>,
}

impl Included {
    /// Reads the output of `llvm-tblgen --dump-json`. The constraints are those that `mlir-pdll` declares.
    ///
    /// # Errors
    /// If `json` is no such output.
    pub fn from_tblgen_json(json: &str) -> Result<Self, ImportError> {
        let records = Records::parse(json)?;
        let is_built_in = |name: &str| Dialects::built_in_op(name).is_some();
        let (import, predicates) = (Import::from_records(&records, is_built_in), Predicates::new(&records));
        let text = Dialects::with_checksum(import.text()).unwrap_or_else(|_| import.text().to_owned());
        let mut dialects = Dialects::default();
        // Should the text have a fault, whoever loads the definitions reports it.
        let _ = dialects.load_lazily(&text);
        let lacks_groups = |name: &str| {
            let found = import.ops().binary_search_by_key(&name, |op| op.name());
            found.is_ok_and(|at| import.ops()[at].gaps().iter().any(|gap| gap == UNKNOWN_GROUPS))
        };
        let ops = records.instances("Op").filter_map(|op| op.op_name());
        let ops = ops.filter(|name| dialects.op(name).is_some() && !lacks_groups(name)).collect();

        let mut constraints = Vec::new();
        for (class, subject) in [("Attr", Subject::Attr), ("Type", Subject::Type), ("OpInterface", Subject::Op)] {
            for record in records.instances(class).filter(|record| !record.is("DeclareInterfaceMethods")) {
                let Some(name) = record.given_name() else { continue };
                let test = predicates.read(record).map(|formula| formula.to_string()).filter(|test| match subject {
                    Subject::Type => Condition::on_types(test).is_ok(),
                    Subject::Attr => Condition::on_attrs(test).is_ok(),
                    Subject::Op => false,
                });
                constraints.push((name.to_owned(), subject, test));
            }
        }
        Ok(Self { definitions: (!import.ops().is_empty()).then_some(text), ops, constraints })
    }

    /// Reads a `.dialect` file. Its whole text counts as definitions, since its enums matter even without ops.
    ///
    /// # Errors
    /// As for [`Dialects::load_lazily`].
    pub fn from_dialect_file(text: &str) -> Result<Self, DialectError> {
        Dialects::default().load_lazily(text)?;
        let file = DialectFile::index(text.to_owned().into())?;
        // The importer gives a constraint its ODS name, but may let it admit more than ODS does.
        let is_exact = !text.lines().any(|line| line.trim_end() == header::NOTICE);
        let constraints = file
            .declared
            .names
            .named_constraints()
            .map(|(name, constraint)| (name.to_owned(), Subject::Type, is_exact.then(|| constraint.to_string())));
        let ops = file.op_names().map(str::to_owned).collect();
        Ok(Self { definitions: Some(text.to_owned()), ops, constraints: constraints.collect() })
    }
}
