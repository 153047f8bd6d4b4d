//! TableGen's records, as `--dump-json` gives them. A field that is missing or of another kind reads as absent.

use serde_json::{Map, Value};

use super::ImportError;

/// Bounds every descent through records, which a damaged file may link in a circle.
pub(super) const MAX_DEPTH: usize = 32;

pub(super) struct Records(Map<String, Value>);

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub(super) all: &'a Records,
    pub(super) name: &'a str,
    fields: &'a Value,
}

impl Records {
    pub(super) fn parse(json: &str) -> Result<Self, ImportError> {
        let json = json.strip_prefix('\u{feff}').unwrap_or(json);
        match serde_json::from_str(json) {
            Ok(Value::Object(records)) if records.contains_key("!instanceof") => Ok(Self(records)),
            Ok(_) => Err(ImportError::NoRecords),
            Err(error) => {
                let line_start: usize =
                    json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
                let offset = json.floor_char_boundary(line_start + error.column().saturating_sub(1));
                Err(ImportError::Json { message: error.to_string(), offset })
            }
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<Record<'_>> {
        self.0.get_key_value(name).map(|(name, fields)| Record { all: self, name, fields })
    }

    fn referred(&self, reference: &Value) -> Option<Record<'_>> {
        self.get(reference["def"].as_str()?)
    }

    /// The records of `class`.
    pub(super) fn instances(&self, class: &str) -> impl Iterator<Item = Record<'_>> {
        items(&self.0["!instanceof"][class]).filter_map(|name| self.get(name.as_str()?))
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// C++ without blanks and without the qualifiers that some write and some do not.
pub(super) fn bare(code: &str) -> String {
    let mut code: String = code.split_whitespace().collect();
    for qualifier in ["::mlir::", "mlir::", "::llvm::", "llvm::"] {
        code = code.replace(qualifier, "");
    }
    code.trim_start_matches("::").to_owned()
}

impl<'a> Record<'a> {
    pub(super) fn is(self, class: &str) -> bool {
        self.strings("!superclasses").any(|own| own == class)
    }

    /// The record's name, if its author gave it one.
    pub(super) fn given_name(self) -> Option<&'a str> {
        (self.fields["!anonymous"] != true).then_some(self.name)
    }

    /// A string that is not empty.
    pub(super) fn text(self, field: &str) -> Option<&'a str> {
        self.fields[field].as_str().filter(|text| !text.is_empty())
    }

    /// A field of C++, made [`bare`]. Empty if there is none.
    pub(super) fn code(self, field: &str) -> String {
        bare(self.text(field).unwrap_or(""))
    }

    pub(super) fn number(self, field: &str) -> Option<i64> {
        self.fields[field].as_i64()
    }

    pub(super) fn flag(self, field: &str) -> bool {
        self.number(field) == Some(1)
    }

    pub(super) fn strings(self, field: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        items(&self.fields[field]).filter_map(Value::as_str)
    }

    pub(super) fn record(self, field: &str) -> Option<Self> {
        self.all.referred(&self.fields[field])
    }

    pub(super) fn records(self, field: &str) -> impl Iterator<Item = Self> + use<'a> {
        items(&self.fields[field]).filter_map(move |item| self.all.referred(item))
    }

    /// The number of arguments of a DAG, be they records or not.
    pub(super) fn dag_len(self, field: &str) -> usize {
        items(&self.fields[field]["args"]).count()
    }

    /// The only argument of a DAG, if that is a string.
    pub(super) fn lone_string_argument(self, field: &str) -> Option<&'a str> {
        self.fields[field]["args"][0][0].as_str().filter(|_| self.dag_len(field) == 1)
    }

    /// The arguments of a DAG that are records, each with its name.
    pub(super) fn dag(self, field: &str) -> impl Iterator<Item = (Self, Option<&'a str>)> + use<'a> {
        items(&self.fields[field]["args"])
            .filter_map(move |item| Some((self.all.referred(&item[0])?, item[1].as_str())))
    }

    /// The name of the dialect that `field` refers to.
    pub(super) fn dialect(self, field: &str) -> Option<&'a str> {
        self.record(field)?.text("name")
    }

    /// The full name of the op that the record defines.
    pub(super) fn op_name(self) -> Option<String> {
        Some(format!("{}.{}", self.dialect("opDialect")?, self.text("opName")?))
    }
}
