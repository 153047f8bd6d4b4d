//! Matching allocates nothing once it is warm.

use std::collections::BTreeSet;

use pdl_vm::{Matcher, Natives};
use pdlvm_benches::workloads::{self, Workload};
use pdlvm_ir::{Module, Op, Type, Value};

/// Matches at every op twice, asserts that the second pass allocates nothing, and counts the patterns that matched.
fn patterns_matched_without_allocating(workload: &Workload, natives: Natives<'static, Module>) -> usize {
    let (program, mut module) = (workload.program(), workload.module());
    let mut matcher = Matcher::link(&program, &mut module, natives).unwrap();
    let ops: Vec<Op> = module.walk(module.root()).skip(1).collect();
    let cold: Vec<_> = ops.iter().map(|&op| matcher.best_pattern(&mut module, op).unwrap()).collect();

    let mut warm = Vec::with_capacity(ops.len());
    let allocations = allocation_counter::measure(|| {
        warm.extend(ops.iter().map(|&op| matcher.best_pattern(&mut module, op).unwrap()));
    });
    assert_eq!(allocations.count_total, 0, "allocations in {}", workload.name);
    assert_eq!(warm, cold);
    warm.into_iter().flatten().collect::<BTreeSet<_>>().len()
}

#[test]
fn the_counter_sees_an_allocation() {
    assert_eq!(allocation_counter::measure(|| drop(std::hint::black_box(Box::new(0)))).count_total, 1);
}

#[test]
fn the_standard_workloads_match_without_allocating() {
    for workload in workloads::standard(1, 3000) {
        assert!(patterns_matched_without_allocating(&workload, pdlvm::natives::standard()) > 10, "{}", workload.name);
    }
}

#[test]
fn ranges_several_roots_and_natives_match_without_allocating() {
    let workload = Workload {
        name: "ranges".to_owned(),
        patterns: include_str!("allocation/patterns.mlir").to_owned(),
        payload: include_str!("allocation/payload.mlir").to_owned(),
    };
    let mut natives = Natives::new();
    natives.constraint("typed_as", |ir: &Module, values: &[Value], types: &[Type]| {
        values.iter().map(|&value| ir.value_type(value)).eq(types.iter().copied())
    });
    natives.constraint("last", |_: &Module, values: &[Value]| values.last().copied());
    natives.constraint("has_user", |ir: &Module, value: Value| ir.users(value).next().is_some());
    assert_eq!(patterns_matched_without_allocating(&workload, natives), workload.program().patterns().len());
}
