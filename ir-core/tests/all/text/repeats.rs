//! A line that is like an earlier one is read and written by a short cut, with the result of the long way.

use fastrand::Rng;
use pdlvm_ir::{Module, PrintOptions};

use super::{custom, generic, parse, try_parse};

/// Each `@` stands for a use of a value, and each `=` at the start for the names of the results.
const LINES: &[&str] = &[
    "= arith.addi @, @ : i32",
    "= arith.subi @,@: i32",
    "= arith.constant 1 : i32",
    "= \"t.one\"(@) : (i32) -> i32",
    "= arith.select %flag, @, @ : i32",
    "= \"t.a\"(@, @) : (i32, i32) -> i32",
    "= \"t.a\"(@) {text = \"@\"} : (i32) -> i32",
    "= \"t.a\"(@, @, @, @, @) {a_name_that_takes_more_than_one_window = #alias} : (i32, i32, i32, i32, i32) -> i32",
    "= arith.addi @, @ : i32 loc(\"a\":1:2)",
    "= arith.addi @, @ : i32\nloc(\"b\":3:4)",
    "= arith.addi @,\n@ : i32",
    "= arith.addi @, @\n: i32",
    "= arith.muli @, @ : i32\r",
    "\"t.use\"(@) : (i32) -> ()",
    "\"t.use\"(@) : (i32) -> () \"t.use\"(@) : (i32) -> ()",
    "\"t.three\"() : () -> (i32, i32, i32)",
    "\"t.nest\"() ({\n\"t.use\"(@) : (i32) -> ()\n}) : () -> ()",
    "func.call @f() : () -> ()",
];

const ODD_USES: &[&str] = &[
    "%flag",
    "%pair#2",
    "%pair #1",
    "%pair#0 #0",
    "%pair#0x1",
    "%pair#",
    "%01",
    "%1x",
    "%arg1x",
    "%",
    "%never",
    "%3#0",
];
const ODD_RESULTS: &[&str] =
    &["%1 =", "%pair =", "%x:2 =", "%y:1 =", "%z:0 =", "%u, %v =", "%w=", "%arg1 =", "% =", ""];

fn value_name(number: usize) -> String {
    match number % 7 {
        0 => format!("%arg{number}"),
        1 | 2 => format!("%c-{number}_i32"),
        3 => format!("%{}", number + 99_999_990),
        _ => format!("%{number}"),
    }
}

/// A region's lines, about one of which in two texts is odd. Some values are used before their definitions.
fn random_lines(random: &mut Rng) -> String {
    let mut text = "%flag = arith.constant true\n%pair:2 = \"t.two\"() : () -> (i32, i32)\n".to_owned();
    let (mut defined, mut used) = (0, 0);
    for _ in 0..100 {
        let mut line = LINES[random.usize(..LINES.len())].replace("@f", "\0");
        while line.contains('@') {
            let name = match random.usize(..400) {
                0 => ODD_USES[random.usize(..ODD_USES.len())].to_owned(),
                1..20 => format!("%pair#{}", random.usize(..2)),
                20..30 => "%pair".to_owned(),
                _ => {
                    let number = random.usize(..=defined);
                    used = used.max(number + 1);
                    value_name(number)
                }
            };
            line = line.replacen('@', &name, 1);
        }
        if let Some(rest) = line.strip_prefix('=') {
            line = match random.usize(..300) {
                0 => format!("{}{rest}", ODD_RESULTS[random.usize(..ODD_RESULTS.len())]),
                1..20 => format!("%two{}:2 = \"t.two\"() : () -> (i32, i32)", text.len()),
                _ => format!("{} ={rest}", (value_name(defined), defined += 1).0),
            };
        }
        text += &format!("{:1$}{2}\n", "", [0, 2, 15, 16, 40][random.usize(..5)], line.replace('\0', "@f"));
    }
    (defined..used).fold(text, |text, number| text + &value_name(number) + " = arith.constant 1 : i32\n")
}

/// All that can be seen of a module, with the order of each value's uses.
fn appearance(module: &Module) -> (String, Vec<Vec<Option<usize>>>) {
    let results = module.walk(module.root()).flat_map(|op| module.results(op));
    let users = results.map(|value| module.users(value).map(|op| module.source_offset(module.location(op))).collect());
    (module.to_text(&PrintOptions::default().generic(true).locations(true)), users.collect())
}

#[test]
fn lines_that_repeat_mean_what_distinct_ones_do() {
    let (mut random, mut accepted) = (Rng::with_seed(3), 0);
    for _ in 0..400 {
        let text = format!("#alias = 1\nfunc.func @f() {{\n{}return\n}}\n", random_lines(&mut random));
        // A comment is a part of its line, so one with the line's number keeps that from repeating.
        let commented = |step: usize| {
            let lines = text.split('\n').enumerate().map(|(number, line)| format!("{line} //{:04}\n", number * step));
            try_parse(&lines.collect::<String>()).map(|module| appearance(&module))
        };
        let distinct = commented(1);
        assert_eq!(commented(0), distinct, "from\n{text}");
        let plain = try_parse(&text).map(|module| appearance(&module).0).map_err(|error| error.message().to_owned());
        assert_eq!(plain, distinct.map(|seen| seen.0).map_err(|error| error.message().to_owned()), "from\n{text}");
        accepted += usize::from(plain.is_ok());
    }
    assert!((100..350).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn a_line_means_another_op_under_another_default_dialect() {
    let text = "func.func @f() {\n  return\n}\nmodule {\n  return\n}\n";
    assert!(try_parse(text).unwrap_err().message().contains("unknown op `return`"));
}

#[test]
fn lines_repeat_again_after_many_that_do_not() {
    let distinct = (0..9000).chain((0..2000).map(|number| number % 50));
    let lines =
        distinct.enumerate().map(|(name, number)| format!("  %{name} = \"t.a\"() {{a = {number} : i32}} : () -> i1\n"));
    let text = format!("module {{\n{}}}\n", lines.collect::<String>());
    assert_eq!(custom(&text), text);
}

#[test]
fn numbers_of_every_length_are_printed_whole() {
    let arguments: Vec<String> = (0..1002).map(|number| format!("%arg{number}: i{number}")).collect();
    let numbers: Vec<String> =
        (0..12).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)]).map(|number| number.to_string()).collect();
    let (arguments, numbers) = (arguments.join(", "), numbers.join(", "));
    let text = format!("module {{\n  \"t.a\"() ({{\n  ^bb0({arguments}):\n  }}) {{a = [{numbers}]}} : () -> ()\n}}\n");
    assert_eq!(custom(&text), text);
}

#[test]
fn every_line_has_its_number() {
    let text: String = (0..150).map(|width| format!("{:width$}\"t.a\"() : () -> ()\n\n", "")).collect();
    let module = parse(&text);
    for (op, width) in module.walk(module.root()).skip(1).zip(0..) {
        let position = module.source_position(module.source_offset(module.location(op)).unwrap());
        assert_eq!((position.line, position.column), (2 * width + 1, width + 1));
    }
}

/// Appends `count` ops as the printer writes them, which use `values` and add to them.
fn canonical_ops(random: &mut Rng, text: &mut String, values: &mut Vec<(String, &str)>, depth: usize, count: usize) {
    let first: usize =
        values.last().map_or(0, |value| value.0[1..].split('#').next().unwrap().parse::<usize>().unwrap() + 1);
    let mut number = first;
    for _ in 0..count {
        let length = |random: &mut Rng| [1, 1, 1, 1, 27, 28, 29, 60, 70, 1100][random.usize(..10)];
        let operands: Vec<_> = (0..random.usize(..5)).filter_map(|_| random.choice(values.iter()).cloned()).collect();
        let results: Vec<_> =
            (0..[0, 1, 1, 1, 1, 1, 2, 3][random.usize(..8)]).map(|_| ["i1", "f32"][random.usize(..2)]).collect();
        let dict = |random: &mut Rng| format!("{{{}}}", "a".repeat(length(random)));
        let dicts = match random.usize(..8) {
            0 => format!(" <{}>", dict(random)),
            1 => format!(" {}", dict(random)),
            2 => format!(" <{}>", ["1 : i8", "{}"][random.usize(..2)]),
            _ => String::new(),
        };
        let (names, types) = match results[..] {
            [] => (String::new(), "()".to_owned()),
            [only] => (format!("%{number} = "), only.to_string()),
            _ => (format!("%{number}:{} = ", results.len()), format!("({})", results.join(", "))),
        };
        let (uses, inputs): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
        let (uses, inputs, name) = (uses.join(", "), inputs.join(", "), "b".repeat(length(random)));
        *text += &format!("{:1$}{names}\"t.{name}\"({uses}){dicts} : ({inputs}) -> {types}\n", "", 2 * depth);
        for (position, &ty) in results.iter().enumerate() {
            let suffix = if results.len() > 1 { format!("#{position}") } else { String::new() };
            values.push((format!("%{}{suffix}", number), ty));
        }
        number += usize::from(!results.is_empty());
    }
}

#[test]
fn ops_that_are_alike_are_each_printed_as_they_were_written() {
    const DEPTH: usize = 20;
    let (mut random, mut values, mut text) = (Rng::with_seed(4), Vec::new(), "\"builtin.module\"() ({\n".to_owned());
    for depth in 1..DEPTH {
        canonical_ops(&mut random, &mut text, &mut values, depth, 400);
        text += &format!("{:1$}\"t.nest\"() ({{\n", "", 2 * depth);
    }
    text.extend((0..DEPTH).rev().map(|depth| format!("{:1$}}}) : () -> ()\n", "", 2 * depth)));
    for (printed, written) in generic(&text).split('\n').zip(text.split('\n')) {
        assert_eq!(printed, written);
    }
}
