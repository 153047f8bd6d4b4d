//! The bytecode beside the same rules written in Rust, with the same IR and driver, in this process.

use std::time::Instant;

use anyhow::{Result, ensure};
use pdl_vm::{Greedy, Matcher, Natives};
use pdlvm_benches::by_hand::Peepholes;
use pdlvm_benches::workloads;
use pdlvm_ir::{Module, PrintOptions};

use super::Bench;
use crate::table::{Table, Target, count, figure, times};

const TARGET: Target = Target::AtMost(2.0, "×");

fn apply_ms(matcher: &mut Matcher<'_, Module>, module: &mut Module) -> Result<f64> {
    let (root, start) = (module.root(), Instant::now());
    Greedy::new().run(matcher, module, root)?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

pub(super) fn measure(bench: &Bench<'_>) -> Result<String> {
    let workload = workloads::peephole(bench.seed, bench.sizes.ops);
    let (program, generic) = (workload.program(), PrintOptions::default().generic(true));
    let [mut bytecode, mut by_hand] = [f64::INFINITY; 2];
    for _ in 0..bench.runs {
        // Each side runs right after its own parse, so that both find the caches in the same state.
        let mut expected = workload.module();
        let mut matcher = Matcher::link(&program, &mut expected, Natives::new())?;
        // The driver cannot know what a pattern in Rust reads. With one that fits no op, it treats both sides alike.
        matcher.add_pattern("never", 0, Some(expected.context_mut().op_name("bench.absent")), |_, _| Ok(false));
        bytecode = bytecode.min(apply_ms(&mut matcher, &mut expected)?);
        let mut actual = workload.module();
        by_hand = by_hand.min(apply_ms(&mut Peepholes::new(&mut actual).matcher(&actual), &mut actual)?);
        ensure!(actual.to_text(&generic) == expected.to_text(&generic), "the rules by hand give another result");
    }

    let mut table = Table::new(&["Workload"], &["Ops", "Rust, ms", "Bytecode, ms", "Ratio", "Target"]);
    let ratio = bytecode / by_hand;
    table.row(
        &["peephole"],
        [count(bench.sizes.ops), figure(by_hand), figure(bytecode), times(ratio), TARGET.verdict(ratio)],
    );
    Ok(table.to_string())
}
