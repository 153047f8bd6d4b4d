//! Each workload has the shape that its name promises.

use std::collections::HashSet;

use pdl_vm::{Greedy, Matcher, Summary};
use pdlvm_benches::workloads::{self, Workload};
use pdlvm_ir::{Module, Op};

fn ops_called<'m>(module: &'m Module, prefix: &'m str) -> impl Iterator<Item = Op> {
    module.walk(module.root()).filter(move |&op| module.op_name_text(op).starts_with(prefix))
}

fn rewritten(workload: &Workload) -> (Module, Summary) {
    rewritten_by(&Greedy::new(), workload)
}

fn rewritten_by(driver: &Greedy, workload: &Workload) -> (Module, Summary) {
    let (program, mut module) = (workload.program(), workload.module());
    module.verify().unwrap();
    let (mut matcher, root) =
        (Matcher::link(&program, &mut module, pdlvm::natives::standard()).unwrap(), module.root());
    let summary = driver.run(&mut matcher, &mut module, root).unwrap();
    module.verify().unwrap();
    (module, summary)
}

#[test]
fn a_seed_fixes_the_text() {
    let [first, again, other] = [7, 7, 8].map(|seed| workloads::standard(seed, 200));
    assert!(first == again);
    assert!(first.iter().zip(&other).all(|(first, other)| first.payload != other.payload));
}

#[test]
fn the_standard_workloads_have_their_sizes_and_settle() {
    for (workload, patterns) in workloads::standard(1, 2000).iter().zip([24, 11, 100, 1000]) {
        assert_eq!(workload.program().patterns().len(), patterns);
        let ops = ops_called(&workload.module(), "arith.").count();
        assert!((2000..2100).contains(&ops), "{} has {ops} ops", workload.name);
        assert!(rewritten(workload).1.rewrites > 200, "{}", workload.name);
    }
}

#[test]
fn instruction_selection_rewrites_every_op() {
    assert_eq!(ops_called(&rewritten(&workloads::isel(2, 1000, 200)).0, "arith.").count(), 0);
}

#[test]
fn one_function_holds_every_op() {
    let workload = workloads::one_function(1, 2000);
    let module = workload.module();
    assert_eq!(ops_called(&module, "func.func").count(), 1);
    assert!(ops_called(&module, "arith.").count() >= 2000);
    assert!(rewritten(&workload).1.rewrites > 100);
}

#[test]
fn the_value_with_many_uses_is_replaced() {
    let workload = workloads::many_uses(1, 2000);
    let most_uses = |module: &Module| {
        let results = ops_called(module, "arith.").flat_map(|op| module.results(op));
        results.map(|value| module.users(value).count()).max().unwrap()
    };
    assert!(most_uses(&workload.module()) >= 2000);
    let (module, _) = rewritten(&workload);
    assert!(most_uses(&module) < 10);
    assert!(ops_called(&module, "arith.").count() > 1000, "most users stay alive");
}

#[test]
fn the_constants_all_differ() {
    let workload = workloads::distinct_constants(1, 1000);
    let module = workload.module();
    let values: HashSet<_> = ops_called(&module, "arith.constant").map(|op| module.attr_named(op, "value")).collect();
    assert_eq!(values.len(), 1000);
    assert!(rewritten(&workload).1.rewrites > 10);
}

#[test]
fn every_shape_gives_the_driver_work_in_proportion_to_its_size() {
    for shape in workloads::SHAPES {
        let [small, large] = [200, 2000].map(|size| {
            let workload = (shape.make)(1, size);
            let parts: Vec<&str> = workload.payload.split("// -----\n").collect();
            assert!(parts.iter().all(|part| *part == parts[0]), "{}", workload.name);
            assert_eq!(pdlvm::parse("part.mlir", parts[0]).is_err(), shape.fails, "{}", workload.name);
            if shape.fails {
                return parts.len();
            }
            let part = Workload { payload: parts[0].to_owned(), ..workload.clone() };
            let (after, summary) = rewritten_by(&Greedy::new().cse(shape.flags.contains(&"--cse")), &part);
            let erased = ops_called(&part.module(), "").count().saturating_sub(ops_called(&after, "").count());
            parts.len() * erased.max(summary.rewrites as usize)
        });
        assert!(small > 0 && (4 * small..25 * small).contains(&large), "{}: {small}, {large}", (shape.make)(1, 1).name);
    }
}
