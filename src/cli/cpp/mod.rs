//! `--emit cpp`: one file to include in a compiler that is built on MLIR, with the bytecode and the natives in C++.
//!
//! A body sees the names and the types that it would under `mlir-pdll`, and the function that adds the patterns to a set
//! has the same name, so a project can move from one to the other without changing its C++.

mod ods;

use std::fmt::Write;

use pdl_vm::Kind;
use pdlvm_compiler::{Compiler, CppNative, CppParameter, Diagnostic};

use super::failure::Outcome;
use super::session::Session;
use ods::Records;

const BYTES_IN_A_LINE: usize = 32;

pub(super) fn write(session: &Session, compiler: &Compiler) -> Outcome<String> {
    let natives = distinct(compiler.cpp_natives())?;
    let names_a_class = |part: &CppParameter| part.op_name.is_some() || part.ods_constraint.is_some();
    let needs_records = |native: &&CppNative| {
        native.body.is_none() || native.parameters.iter().chain(&native.results).any(names_a_class)
    };
    let records =
        if natives.iter().any(needs_records) { Records::read(session, compiler)? } else { Records::default() };

    let (mut declarations, mut registrations, mut definitions) = (String::new(), String::new(), String::new());
    for (number, native) in natives.into_iter().enumerate() {
        let (function, sort) =
            (format!("pdlvmNative{number}"), if native.is_rewrite { "Rewrite" } else { "Constraint" });
        let (head, name) = (head(&function, native, &records), quoted(&native.name));
        let _ = writeln!(declarations, "{head};");
        let _ = writeln!(
            registrations,
            "  patterns->register{sort}Function({name}, ::pdlvm::detail::makeNative({function}));"
        );
        let _ = match &native.body {
            Some((body, place)) => {
                writeln!(definitions, "\n#line {} {}\n{head} {{{body}\n}}", place.line, quoted(&place.file))
            }
            None => {
                writeln!(definitions, "\n{head} {{ return ::mlir::success({}); }}", records.condition(&native.name)?)
            }
        };
    }
    let line = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("{byte},")));
    let bytecode = Vec::from_iter(compiler.finish()?.chunks(BYTES_IN_A_LINE).map(line)).join("\n    ");
    // The bodies come last, since each `#line` holds until the file ends.
    Ok(format!(
        r#"// Written by `pdlvm compile --emit cpp`. Edit the patterns, and not this file.
#include "pdlvm/MLIR.h"

{declarations}
[[maybe_unused]] static ::pdlvm::Patterns getGeneratedPDLLPatterns(::mlir::MLIRContext *context) {{
  static const unsigned char bytecode[] = {{
    {bytecode}
  }};
  auto patterns = ::pdlvm::Patterns::load({{reinterpret_cast<const char *>(bytecode), sizeof bytecode}}, context);
  if (::mlir::failed(patterns))
    ::llvm::report_fatal_error("the patterns were compiled by a later pdlvm than the one that is linked");
{registrations}  return *::std::move(patterns);
}}

template <typename... Configs>
[[maybe_unused]] static void populateGeneratedPDLLPatterns(::mlir::RewritePatternSet &patterns, Configs &&...configs) {{
  getGeneratedPDLLPatterns(patterns.getContext()).addTo(patterns, ::std::forward<Configs>(configs)...);
}}
{definitions}"#
    ))
}

/// Bytecode calls a native by its name, so one name cannot have two bodies.
fn distinct(natives: &[CppNative]) -> Outcome<Vec<&CppNative>> {
    let mut kept: Vec<&CppNative> = Vec::new();
    for native in natives {
        let code = |it: &CppNative| (it.parameters.clone(), it.results.clone(), it.body.clone().map(|body| body.0));
        match kept.iter().find(|other| (&other.name, other.is_rewrite) == (&native.name, native.is_rewrite)) {
            None => kept.push(native),
            Some(other) if code(other) == code(native) => {}
            Some(other) => {
                let error = Diagnostic::error(format!("two natives in C++ are called `{}`", native.name));
                let places = [native, other].into_iter().filter_map(|it| it.body.as_ref().map(|body| &body.1));
                let error = places.fold(error, |error, place| error.at_place(place, ""));
                return Err(error.with_help("give each a name of its own, or compile the files apart").into());
            }
        }
    }
    Ok(kept)
}

fn head(function: &str, native: &CppNative, records: &Records) -> String {
    let results = Vec::from_iter(native.results.iter().map(|result| type_of(result, records)));
    let given = if let [only] = &results[..] { only.clone() } else { format!("::std::tuple<{}>", results.join(", ")) };
    let returned = match (native.is_rewrite, results.is_empty()) {
        (true, true) => "void".to_owned(),
        (true, false) => given,
        (false, true) => "::llvm::LogicalResult".to_owned(),
        (false, false) => format!("::llvm::FailureOr<{given}>"),
    };
    let parameter =
        |it: &CppParameter| format!(", [[maybe_unused]] {} {}", type_of(it, records), it.name.as_deref().unwrap_or(""));
    let parameters = String::from_iter(native.parameters.iter().map(parameter));
    format!("static {returned} {function}([[maybe_unused]] ::mlir::PatternRewriter &rewriter{parameters})")
}

fn type_of(part: &CppParameter, records: &Records) -> String {
    let plain = match part.kind {
        Kind::Op | Kind::Ops => "::mlir::Operation *",
        Kind::Value => "::mlir::Value",
        Kind::Type => "::mlir::Type",
        Kind::Attr => "::mlir::Attribute",
        Kind::Values => "::mlir::ValueRange",
        Kind::Types => "::mlir::TypeRange",
    };
    let of_constraint = part.ods_constraint.as_deref().and_then(|name| records.class_of_constraint(name));
    of_constraint.or_else(|| records.class_of_op(part.op_name.as_deref()?)).unwrap_or_else(|| plain.to_owned())
}

/// `text` as a string in C++.
fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | ..b' ' | 0x7F.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(escape)))
}
