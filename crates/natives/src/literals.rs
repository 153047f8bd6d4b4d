//! The names and predicates that the standard natives take, so that linking can refuse a misspelt one.

use pdl_vm::{Natives, RewriteError};

use crate::{ConstantIr, floats, integers, scalars};

const OPERATIONS: &[&str] = &["add", "sub", "mul", "shl"];
const OPERATIONS_WITH_SIGN: &[&str] = &["sadd", "uadd", "ssub", "usub", "smul", "umul", "sshl", "ushl"];

pub(crate) fn declare<'n, H: ConstantIr + 'n>(natives: &mut Natives<'n, H>) {
    let predicates = [
        ("int_cmp", &integers::PREDICATES[..]),
        ("int_compare", &integers::PREDICATES),
        ("float_compare", &floats::PREDICATES),
        ("signed_cmpi_predicate", &floats::PREDICATES),
        ("unsigned_cmpi_predicate", &floats::PREDICATES),
        ("swap_cmpi_predicate", &integers::PREDICATES),
        ("invert_cmpi_predicate", &integers::PREDICATES),
        ("float_cmp", &floats::PREDICATES),
        ("invert_cmpf_predicate", &floats::PREDICATES),
    ];
    for (native, names) in predicates {
        natives.check_literal(native, 0, move |host, literal| match scalars::case(host, literal, names) {
            Some(_) => Ok(()),
            None => Err(refusal(host, literal, names, &format!(", or their numbers 0 to {}", names.len() - 1))),
        });
    }
    for (native, position, names) in [("int_overflows", 0, OPERATIONS_WITH_SIGN), ("int_breaks_flags", 1, OPERATIONS)] {
        natives.check_literal(native, position, move |host, literal| match host.string_value(literal) {
            Some(name) if names.contains(&&*name) => Ok(()),
            _ => Err(refusal(host, literal, names, "")),
        });
    }
}

pub(crate) fn refusal<H: ConstantIr>(host: &H, literal: H::Attr, names: &[&str], others: &str) -> RewriteError {
    let error = RewriteError::new(format!("it takes {}{others}", quoted(names).join(", ")));
    match host.string_value(literal) {
        Some(written) => error.with_help(suggestion(&written, names)),
        None => error.with_help("write the name as a string"),
    }
}

pub(crate) fn suggestion(written: &str, names: &[&str]) -> String {
    let least = names.iter().map(|name| distance(name, written)).min();
    let nearest: Vec<&str> = names.iter().copied().filter(|name| Some(distance(name, written)) == least).collect();
    format!("did you mean {}?", quoted(&nearest).join(" or "))
}

pub(crate) fn distance(known: &str, written: &str) -> usize {
    // Edit distance takes quadratic time, and no name is this long.
    strsim::osa_distance(&known.to_lowercase(), &written[..written.floor_char_boundary(200)].to_lowercase())
}

fn quoted(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| format!("`\"{name}\"`")).collect()
}
