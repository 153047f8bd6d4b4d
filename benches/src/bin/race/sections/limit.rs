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
    let [mut bytecode, mut unsettled, mut by_hand] = [f64::INFINITY; 3];
    for _ in 0..bench.runs {
        // Each side runs right after its own parse, so that both find the caches in the same state.
        let mut expected = workload.module();
        bytecode = bytecode.min(apply_ms(&mut Matcher::link(&program, &mut expected, Natives::new())?, &mut expected)?);
        let mut again = workload.module();
        let mut matcher = Matcher::link(&program, &mut again, Natives::new())?;
        // With any pattern in Rust the driver passes over no op, so this one puts both sides on equal terms.
        matcher.add_pattern("never", 0, Some(again.context_mut().op_name("bench.absent")), |_, _| Ok(false));
        unsettled = unsettled.min(apply_ms(&mut matcher, &mut again)?);
        let mut actual = workload.module();
        by_hand = by_hand.min(apply_ms(&mut Peepholes::new(&mut actual).matcher(&actual), &mut actual)?);
        ensure!(actual.to_text(&generic) == expected.to_text(&generic), "the rules by hand give another result");
    }

    let mut table = Table::new(&["Bytecode"], &["Ops", "Rust, ms", "Bytecode, ms", "Ratio", "Target"]);
    for (name, time) in [("As it runs", bytecode), ("Visiting every op", unsettled)] {
        let ratio = time / by_hand;
        table
            .row(&[name], [count(bench.sizes.ops), figure(by_hand), figure(time), times(ratio), TARGET.verdict(ratio)]);
    }
    Ok(table.to_string())
}
