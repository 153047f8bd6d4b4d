//! Shapes of IR on which compilers tend to turn quadratic, each at any size.

use super::peephole::with_rules;
use super::{Workload, distinct_constants, folding, isel, many_uses, one_function, peephole};

/// A workload that can be made at any size, and how `pdlvm apply` is run on it.
#[derive(Clone, Copy)]
pub struct Shape {
    /// What the size counts.
    pub unit: &'static str,
    /// Makes the workload from a seed and a size.
    pub make: fn(u64, usize) -> Workload,
    /// One unit is about as much work as this many ops.
    pub weight: usize,
    /// Further arguments of the command.
    pub flags: &'static [&'static str],
    /// Whether the input is wrong on purpose, so that the command fails.
    pub fails: bool,
}

const fn shape(unit: &'static str, weight: usize, make: fn(u64, usize) -> Workload) -> Shape {
    Shape { unit, make, weight, flags: &[], fails: false }
}

const SPLIT: &[&str] = &["--split-input-file"];
const CSE: &[&str] = &["--cse"];
const RETYPE: &[&str] = &[
    "--with=std:retype",
    "--driver=convert",
    "--convert-signatures",
    "--convert-type=i32=i64",
    "--cast-op=arith.trunci",
];

/// Every shape whose growth is measured.
pub const SHAPES: [Shape; 23] = [
    shape("ops", 1, peephole),
    shape("ops", 1, folding),
    shape("ops", 1, |seed, ops| isel(seed, ops, 1000)),
    shape("ops", 1, one_function),
    shape("uses", 1, many_uses),
    shape("constants", 2, distinct_constants),
    Shape { flags: &["--locations", "--top-down"], ..shape("ops", 2, fused_locations) },
    Shape { flags: &["--top-down"], ..shape("results", 1, many_results) },
    shape("operands", 1, many_operands),
    shape("blocks", 2, many_blocks),
    shape("functions", 5, many_functions),
    shape("regions", 2, many_regions),
    shape("regions", 50, nested_regions),
    shape("aliases", 2, many_aliases),
    shape("types", 2, distinct_types),
    Shape { flags: SPLIT, ..shape("parts", 50, |_, parts| split_file("many-parts", "i32", parts)) },
    Shape { flags: SPLIT, fails: true, ..shape("parts", 50, |_, parts| split_file("failing-parts", "i64", parts)) },
    Shape { flags: CSE, ..shape("links", 3, merged_chain) },
    Shape { flags: CSE, ..shape("regions", 5, merged_constants) },
    Shape { flags: CSE, ..shape("blocks", 2, |seed, blocks| renamed("merged-blocks", many_blocks(seed, blocks))) },
    Shape { flags: RETYPE, ..shape("loops", 5, converted_loops) },
    Shape { flags: RETYPE, ..shape("blocks", 3, converted_blocks) },
    Shape {
        flags: RETYPE,
        ..shape("functions", 5, |seed, count| renamed("converted-calls", many_functions(seed, count)))
    },
];

/// The text that `item` gives for each number below `count`.
fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

/// A function of `%v0` and `%c`.
fn function(body: &str) -> String {
    format!("func.func @f(%v0: i32, %c: i1) {{\n{body}return\n}}\n")
}

/// Defines `%v{to}` by an op that the peephole rules replace with `%v{from}`.
fn copy(from: usize, to: usize) -> String {
    format!("%v{to} = arith.andi %v{from}, %v{from} : i32\n")
}

fn sink(value: usize) -> String {
    format!("\"t.sink\"(%v{value}) : (i32) -> ()\n")
}

/// A `t.link` whose operand is a `t.done` becomes one too, so each new location is fused from the one before.
fn fused_locations(_: u64, ops: usize) -> Workload {
    let patterns = r#"pdl.pattern : benefit(1) {
      %t = type
      %all = operands
      %done = operation "t.done"(%all : !pdl.range<value>) -> (%t : !pdl.type)
      %x = result 0 of %done
      %root = operation "t.link"(%x : !pdl.value) -> (%t : !pdl.type)
      rewrite %root {
        %new = operation "t.done"(%x : !pdl.value) -> (%t : !pdl.type)
        replace %root with %new
      }
    }"#;
    // With only two places, the fused locations that are printed stay short.
    let link = |at| format!("%{} = \"t.link\"(%{at}) : (i1) -> i1 loc(\"a.c\":{}:1)\n", at + 1, 1 + at % 2);
    let payload = function(&format!("%0 = \"t.done\"() : () -> i1 loc(unknown)\n{}", each(ops, link)));
    Workload { name: "fused-locations".to_owned(), patterns: patterns.to_owned(), payload }
}

/// The users of an op's results are erased one by one, and then the op.
fn many_results(_: u64, results: usize) -> Workload {
    let op = format!("%r:{results} = builtin.unrealized_conversion_cast to {}\n", list(results, |_| "i8".to_owned()));
    with_rules(
        "many-results",
        function(&(op + &each(results, |at| format!("%u{at} = arith.extsi %r#{at} : i8 to i16\n")))),
    )
}

/// Each operand of one op is replaced.
fn many_operands(_: u64, operands: usize) -> Workload {
    let (values, types) = (list(operands, |at| format!("%v{}", at + 1)), list(operands, |_| "i32".to_owned()));
    let body = format!("{}\"t.sink\"({values}) : ({types}) -> ()\n", each(operands, |at| copy(0, at + 1)));
    with_rules("many-operands", function(&body))
}

/// Each block uses a value of the first, and branches to the next block or to the last.
fn many_blocks(_: u64, blocks: usize) -> Workload {
    let block = |at| format!("cf.cond_br %c, ^b{at}, ^end\n^b{at}:\n{}{}", copy(1, at + 2), sink(at + 2));
    let body = format!("%v1 = \"t.make\"() : () -> i32\n{}cf.br ^end\n^end:\n", each(blocks, block));
    with_rules("many-blocks", function(&body))
}

/// Each function calls the next.
fn many_functions(_: u64, functions: usize) -> Workload {
    let caller = |at| {
        let call = format!("call @f{}(%v1) : (i32) -> ()", (at + 1) % functions);
        format!("func.func @f{at}(%v0: i32) {{\n{}{call}\nreturn\n}}\n", copy(0, 1))
    };
    with_rules("many-functions", each(functions, caller))
}

/// One op holds all the regions.
fn many_regions(_: u64, regions: usize) -> Workload {
    let regions = list(regions, |_| format!("{{\n{}{}}}", copy(0, 1), sink(1)));
    with_rules("many-regions", function(&format!("\"t.hold\"() ({regions}) : () -> ()\n")))
}

/// Nests of `scf.if`, 50 deep, in which each level uses a value of the level around it.
fn nested_regions(_: u64, regions: usize) -> Workload {
    const DEPTH: usize = 50;
    let nest = each(DEPTH, |at| format!("scf.if %c {{\n{}", copy(at, at + 1))) + &sink(DEPTH) + &"}\n".repeat(DEPTH);
    with_rules("nested-regions", function(&nest.repeat(regions.div_ceil(DEPTH))))
}

/// Each affine map is read through an alias, and printed as one.
fn many_aliases(_: u64, aliases: usize) -> Workload {
    let definitions = each(aliases, |at| format!("#m{at} = affine_map<(d0) -> (d0 + {at})>\n"));
    let user = |at| format!("{}\"t.sink\"(%v{}) {{map = #m{at}}} : (i32) -> ()\n", copy(0, at + 1), at + 1);
    with_rules("many-aliases", definitions + &function(&each(aliases, user)))
}

/// No two values that are made have the same type.
fn distinct_types(_: u64, types: usize) -> Workload {
    let user = |at| format!("{}%t{at} = \"t.make\"(%v{}) : (i32) -> tensor<{at}xi32>\n", copy(0, at + 1), at + 1);
    with_rules("distinct-types", function(&each(types, user)))
}

/// Small functions between split markers. Unless `ty` is `i32`, each has an error.
fn split_file(name: &str, ty: &str, parts: usize) -> Workload {
    let part = function(&format!("{}\"t.sink\"(%v1) : ({ty}) -> ()\n", copy(0, 1)));
    with_rules(name, vec![part; parts].join("// -----\n"))
}

fn renamed(name: &str, workload: Workload) -> Workload {
    Workload { name: name.to_owned(), ..workload }
}

/// The two quotients of each link are equal only once the link before is rewritten, which needs its own two merged.
fn merged_chain(_: u64, links: usize) -> Workload {
    let link = |at: usize| {
        let next = at + 1;
        format!(
            "%v{next} = arith.divsi %v{at}, %v{at} : i32\n%b{at} = arith.divsi %w{at}, %w{at} : i32\n\
             %w{next} = arith.andi %v{next}, %b{at} : i32\n"
        )
    };
    let body = format!("%w0 = arith.andi %v0, %v0 : i32\n{}\"t.sink\"(%w{links}) : (i32) -> ()\n", each(links, link));
    with_rules("merged-chain", function(&body))
}

/// Each constant stands in two conditionals, neither of which dominates the other.
fn merged_constants(_: u64, regions: usize) -> Workload {
    let branch = |at| format!("scf.if %c {{\n%v1 = arith.constant {} : i32\n{}{}}}\n", at / 2, copy(1, 2), sink(2));
    with_rules("merged-constants", function(&each(regions, branch)))
}

/// Each loop carries the result of the one before.
fn converted_loops(_: u64, loops: usize) -> Workload {
    let one = |at: usize| {
        format!(
            "%v{} = scf.for %i = %v0 to %v0 step %v0 iter_args(%a = %v{at}) -> i32 : i32 {{\n%b = arith.andi %a, %a : i32\n\
             %d = arith.divsi %b, %i : i32\nscf.yield %d : i32\n}}\n",
            at + 1
        )
    };
    with_rules("converted-loops", function(&(each(loops, one) + &sink(loops))))
}

/// Each block passes a value to the next block or to the last.
fn converted_blocks(_: u64, blocks: usize) -> Workload {
    let block = |at: usize| {
        let (from, argument) = (2 * at, 2 * at + 1);
        let branch = format!("cf.cond_br %c, ^b{at}(%v{from} : i32), ^end(%v{from} : i32)");
        format!("{branch}\n^b{at}(%v{argument}: i32):\n{}", copy(argument, argument + 1))
    };
    with_rules(
        "converted-blocks",
        function(&format!("{}cf.br ^end(%v0 : i32)\n^end(%last: i32):\n", each(blocks, block))),
    )
}
