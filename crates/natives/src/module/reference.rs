//! The table of natives, written out for people and for PDLL.

use std::fmt::Write;

use pdl_vm::{Kind, Signature};

use crate::table::{ROWS, Row, has_two_names};

/// One signature of a standard native, in words.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// The name by which patterns call it.
    pub name: &'static str,
    /// The name under which PDLL declares it. That is an alias for all but one of a native's signatures.
    pub declared_name: &'static str,
    /// The heading that it stands under, such as `Integers`.
    pub group: &'static str,
    /// A name for each argument.
    pub parameters: &'static [&'static str],
    /// What it takes and gives.
    pub signature: Signature,
    /// When it succeeds, or what it gives.
    pub meaning: &'static str,
    /// Whether every host has it, and not only `Module`.
    pub is_for_any_host: bool,
}

/// Each standard native, group by group.
pub fn descriptions() -> Vec<Description> {
    let natives = super::for_module();
    let describe = |&Row { name, declared_name, group, parameters, kinds, meaning, is_for_any_host }| {
        let signature = natives.signatures(name).find(|signature| signature.arguments == kinds)?.clone();
        Some(Description { name, declared_name, group, parameters, signature, meaning, is_for_any_host })
    };
    ROWS.iter().filter_map(describe).collect()
}

/// The names of the parameters of the standard native that PDLL declares as `name` or `try_NAME`.
pub fn parameter_names(name: &str) -> Option<&'static [&'static str]> {
    let name = name.strip_prefix("try_").unwrap_or(name);
    ROWS.iter().find(|row| row.declared_name == name).map(|row| row.parameters)
}

impl Description {
    /// Its name, parameters and results: `int_add(a: attr, b: attr) -> attr`.
    pub fn heading(&self) -> String {
        self.declaration(self.name, |kind| kind.to_string())
    }

    fn declaration(&self, name: &str, spell: fn(Kind) -> String) -> String {
        let parameters = self.parameters.iter().zip(&self.signature.arguments);
        let parameters: Vec<String> = parameters.map(|(name, &kind)| format!("{name}: {}", spell(kind))).collect();
        let result = self.signature.results.first().map(|&kind| format!(" -> {}", spell(kind)));
        format!("{name}({}){}", parameters.join(", "), result.unwrap_or_default())
    }

    fn in_pdll(&self, name: &str) -> String {
        self.declaration(name, |kind| {
            let single = match kind.element() {
                Kind::Op => "Op",
                Kind::Value => "Value",
                Kind::Type => "Type",
                _ => "Attr",
            };
            format!("{single}{}", if kind.is_range() { "Range" } else { "" })
        })
    }
}

/// The text of `patterns/natives.pdll`.
pub fn pdll_declarations() -> String {
    let mut text = String::from(
        "// pdlvm's standard natives, as `pdlvm natives --pdll` writes them.\n\
         //\n\
         // In PDLL a name is a constraint or a rewrite, never both. So a native with a result is a rewrite under its own\n\
         // name, and `try_NAME` calls it while matching, where failing means no match. Nor has PDLL overloads, so\n\
         // each further signature of a native has a name of its own, such as `length_of_values`.\n",
    );
    for group in descriptions().chunk_by(|a, b| a.group == b.group) {
        let _ = writeln!(text, "\n// ---- {} ----", group[0].group);
        // PDLL has no way to write a range of ops.
        for native in group.iter().filter(|native| !native.signature.arguments.contains(&Kind::Ops)) {
            let sort =
                if native.signature.rewrites || has_two_names(&native.signature) { "Rewrite" } else { "Constraint" };
            let _ = writeln!(text, "\n/// {}\n{sort} {};", native.meaning, native.in_pdll(native.declared_name));
            if has_two_names(&native.signature) {
                let _ = writeln!(text, "Constraint {};", native.in_pdll(&format!("try_{}", native.declared_name)));
            }
        }
    }
    text
}

/// The tables in the manual's page on natives.
pub fn markdown_tables() -> String {
    let mut text = String::new();
    for group in descriptions().chunk_by(|a, b| a.group == b.group) {
        let _ = writeln!(text, "\n### {}\n\n| Native | Meaning | Hosts |\n| --- | --- | --- |", group[0].group);
        for native in group {
            let only = if native.signature.rewrites { " Only in a rewrite." } else { "" };
            let hosts = if native.is_for_any_host { "any" } else { "`Module`" };
            let _ = writeln!(text, "| `{}` | {}{only} | {hosts} |", native.heading(), native.meaning);
        }
    }
    text
}
