//! Times each phase of the main job on the standard workloads.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{BatchSize, Bencher, BenchmarkId, Criterion, SamplingMode, Throughput};
use pdl_vm::{Greedy, Matcher, Program};
use pdlvm_benches::by_hand::Peepholes;
use pdlvm_benches::workloads::{self, Workload};
use pdlvm_ir::{Module, PrintOptions};

/// A debug build only checks that the benchmarks run.
const OPS: usize = if cfg!(debug_assertions) { 500 } else { 50_000 };

/// A phase's name, how much work it has in a workload, and its benchmark.
type Phase = (&'static str, fn(&Workload) -> Throughput, fn(&mut Bencher<'_>, &Workload));

const PHASES: [Phase; 7] = [
    ("parse", ops, |bencher, workload| bencher.iter_with_large_drop(|| workload.module())),
    ("verify", ops, verify),
    ("compile", patterns, compile),
    ("load", patterns, load),
    ("match", ops, match_every_op),
    ("apply", ops, apply),
    ("print", ops, print),
];

fn ops(workload: &Workload) -> Throughput {
    let module = workload.module();
    Throughput::Elements(module.walk(module.root()).count() as u64)
}

fn patterns(workload: &Workload) -> Throughput {
    Throughput::Elements(workload.program().patterns().len() as u64)
}

fn link<'p>(program: &'p Program<'_>, module: &mut Module) -> Matcher<'p, Module> {
    Matcher::link(program, module, pdlvm::natives::standard()).unwrap()
}

fn verify(bencher: &mut Bencher<'_>, workload: &Workload) {
    let module = workload.module();
    bencher.iter(|| module.verify().unwrap());
}

fn compile(bencher: &mut Bencher<'_>, workload: &Workload) {
    bencher.iter(|| pdlvm_compiler::compile(&workload.name, &workload.patterns).unwrap());
}

/// Validates the bytecode, and links it to a context that has seen none of its names.
fn load(bencher: &mut Bencher<'_>, workload: &Workload) {
    let compiled = workload.program();
    let validate_and_link = |module: &mut Module| {
        let program = Program::load(compiled.as_bytes()).unwrap();
        black_box(link(&program, module));
    };
    bencher.iter_batched_ref(|| Module::new(Default::default()), validate_and_link, BatchSize::LargeInput);
}

fn match_every_op(bencher: &mut Bencher<'_>, workload: &Workload) {
    let (program, mut module) = (workload.program(), workload.module());
    let mut matcher = link(&program, &mut module);
    let ops: Vec<_> = module.walk(module.root()).skip(1).collect();
    bencher.iter(|| ops.iter().filter_map(|&op| matcher.best_pattern(&mut module, op).unwrap()).count());
}

fn time_driver(matcher: &mut Matcher<'_, Module>, module: &mut Module) -> Duration {
    let (root, start) = (module.root(), Instant::now());
    black_box(Greedy::new().run(matcher, module, root).unwrap());
    start.elapsed()
}

fn apply(bencher: &mut Bencher<'_>, workload: &Workload) {
    let program = workload.program();
    let once = |mut module| time_driver(&mut link(&program, &mut module), &mut module);
    bencher.iter_custom(|runs| (0..runs).map(|_| once(workload.module())).sum());
}

fn apply_by_hand(bencher: &mut Bencher<'_>, workload: &Workload) {
    let once = |mut module| time_driver(&mut Peepholes::new(&mut module).matcher(&module), &mut module);
    bencher.iter_custom(|runs| (0..runs).map(|_| once(workload.module())).sum());
}

fn print(bencher: &mut Bencher<'_>, workload: &Workload) {
    let (module, options) = (workload.module(), PrintOptions::default().generic(true));
    bencher.iter(|| module.print(&options, black_box(&mut std::io::sink())).unwrap());
}

fn main() {
    let defaults = Criterion::default().warm_up_time(Duration::from_millis(500));
    let mut criterion = defaults.measurement_time(Duration::from_secs(2)).sample_size(20).configure_from_args();
    let workloads = workloads::standard(1, OPS);
    for (name, amount, benchmark) in PHASES {
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        for workload in &workloads {
            group.throughput(amount(workload));
            group.bench_with_input(BenchmarkId::from_parameter(&workload.name), workload, benchmark);
            if (name, workload.name.as_str()) == ("apply", "peephole") {
                group.bench_with_input(BenchmarkId::from_parameter("peephole-by-hand"), workload, apply_by_hand);
            }
        }
    }
    criterion.final_summary();
}
