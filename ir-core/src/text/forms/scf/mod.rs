//! The ops of `scf` that have no declarative format.

mod branches;
mod loops;

use super::{Form, regions};

const YIELD: &str = "scf.yield";

pub(super) fn find(name: &str) -> Option<Form> {
    Some(match name {
        "for" => Form::Code(loops::parse_for, loops::print_for),
        "while" => Form::Code(regions::parse_while, regions::print_while),
        "parallel" => Form::Code(loops::parse_parallel, loops::print_parallel),
        "forall" => Form::Code(loops::parse_forall, loops::print_forall),
        "forall.in_parallel" => Form::Code(branches::parse_in_parallel, branches::print_in_parallel),
        "if" => Form::Code(branches::parse_if, branches::print_if),
        "execute_region" => Form::Code(branches::parse_execute, branches::print_execute),
        "index_switch" => Form::Code(branches::parse_switch, branches::print_switch),
        _ => return None,
    })
}
