//! The hand-written rules do the same work as the bytecode.

use std::collections::HashSet;

use pdl_vm::{Greedy, Listener, Matcher, Natives, PatternId};
use pdlvm_benches::by_hand::Peepholes;
use pdlvm_benches::workloads::{many_uses, one_function, peephole};
use pdlvm_ir::{Module, Op, PrintOptions};

#[derive(Default)]
struct Fired(HashSet<PatternId>);

impl Listener<Module> for Fired {
    fn rewrite_started(&mut self, _: &Module, pattern: PatternId, _: Op) {
        self.0.insert(pattern);
    }
}

#[test]
fn the_rules_by_hand_give_the_result_of_the_bytecode() {
    let mut fired = Fired::default();
    for (seed, top_down) in (1..=4).zip([false, true].into_iter().cycle()) {
        for workload in [peephole(seed, 3000), one_function(seed, 1000), many_uses(seed, 300)] {
            let driver = Greedy::new().top_down(top_down);
            let (program, mut expected, mut actual) = (workload.program(), workload.module(), workload.module());

            let (mut matcher, root) =
                (Matcher::link(&program, &mut expected, Natives::new()).unwrap(), expected.root());
            let compiled = driver.run_with(&mut matcher, &mut expected, root, Some(&mut fired)).unwrap();

            let (rules, root) = (Peepholes::new(&mut actual), actual.root());
            let by_hand = driver.run(&mut rules.matcher(&actual), &mut actual, root).unwrap();

            let generic = PrintOptions::default().generic(true);
            assert_eq!(by_hand, compiled, "{}, seed {seed}", workload.name);
            assert!(actual.to_text(&generic) == expected.to_text(&generic), "{}, seed {seed}", workload.name);
        }
    }
    assert_eq!(fired.0.len(), 24, "every rule is compared");
}
