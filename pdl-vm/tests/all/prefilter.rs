//! Starting a search past its first tests changes nothing.

use std::fmt::Write;

use fastrand::Rng;
use pdl_vm::{Greedy, Matcher, Natives, Walk};
use pdlvm_ir::{Attr, Module, Op, PrintOptions};

use crate::fixture::{find, module, program};

const TYPES: [&str; 2] = ["i32", "i64"];

/// An op's name, and its numbers of operands and results. One name has several shapes.
fn shape(rng: &mut Rng) -> (&'static str, usize, usize) {
    let shapes = [("a", 2, 1), ("a", 2, 1), ("a", 1, 1), ("b", 2, 1), ("b", 3, 1), ("c", 2, 2), ("k", 0, 1)];
    shapes[rng.usize(..shapes.len())]
}

fn list(handles: &[String], kind: &str) -> String {
    match handles {
        [] => String::new(),
        _ => format!("({} : {})", handles.join(", "), vec![format!("!pdl.{kind}"); handles.len()].join(", ")),
    }
}

/// The text of a random pattern, and what it has bound so far.
struct Pattern<'a> {
    rng: &'a mut Rng,
    lines: Vec<String>,
    values: Vec<String>,
    attrs: Vec<String>,
}

impl Pattern<'_> {
    fn declare(&mut self, text: &str) -> String {
        let handle = format!("%v{}", self.lines.len());
        self.lines.push(format!("{handle} = {text}"));
        handle
    }

    fn ty(&mut self) -> String {
        let text = if self.rng.bool() { format!("type : {}", TYPES[self.rng.usize(..2)]) } else { "type".to_owned() };
        self.declare(&text)
    }

    fn operand(&mut self, depth: u32) -> String {
        let value = match self.rng.u8(..8) {
            0..3 if depth > 0 => {
                let (op, types) = self.op(depth - 1);
                let position = self.rng.usize(..types.len());
                self.declare(&format!("result {position} of {op}"))
            }
            3 if !self.values.is_empty() => self.values[self.rng.usize(..self.values.len())].clone(),
            _ => self.declare("operand"),
        };
        self.values.push(value.clone());
        value
    }

    /// Declares a tree of ops to match, and returns its top op and that one's types.
    fn op(&mut self, depth: u32) -> (String, Vec<String>) {
        let (name, operands, results) = shape(self.rng);
        let operands: Vec<String> = (0..operands).map(|_| self.operand(depth)).collect();
        let types: Vec<String> = (0..results).map(|_| self.ty()).collect();
        let mut attrs = String::new();
        if self.rng.u8(..3) == 0 {
            let text = if self.rng.u8(..4) == 0 { "attribute = 1 : i32" } else { "attribute" };
            let attr = self.declare(text);
            attrs = format!("{{\"n\" = {attr}}}");
            self.attrs.push(attr);
        }
        let text = format!("operation \"t.{name}\"{} {attrs} -> {}", list(&operands, "value"), list(&types, "type"));
        (self.declare(&text), types)
    }

    /// Declares a new op. Now and then it has many parts.
    fn create(&mut self, name: &str, types: &[String]) -> String {
        let most = if self.rng.u8(..8) == 0 { 11 } else { 3 };
        let mut some = |from: &[String], most: usize| -> Vec<String> {
            (0..self.rng.usize(..=most)).filter_map(|_| self.rng.choice(from).cloned()).collect()
        };
        let (mut operands, attrs) = (some(&self.values, most), some(&self.attrs, most / 2));
        operands.extend(self.values.last().cloned());
        let attrs: Vec<String> = attrs.iter().enumerate().map(|(n, attr)| format!("\"m{n}\" = {attr}")).collect();
        let attrs = if attrs.is_empty() { String::new() } else { format!("{{{}}}", attrs.join(", ")) };
        self.declare(&format!("operation \"{name}\"{} {attrs} -> {}", list(&operands, "value"), list(types, "type")))
    }

    fn text(rng: &mut Rng, number: usize) -> String {
        let mut pattern = Pattern { rng, lines: Vec::new(), values: Vec::new(), attrs: Vec::new() };
        let (root, types) = pattern.op(2);
        if let Some(attr) = pattern.attrs.last().cloned().filter(|_| pattern.rng.bool()) {
            let call = format!("apply_native_constraint \"unless_two\"({attr} : !pdl.attribute) : !pdl.attribute");
            let result = pattern.declare(&call);
            pattern.attrs.push(result);
        }
        pattern.lines.push(format!("rewrite {root} {{"));
        if pattern.rng.bool() {
            let constant = pattern.declare("attribute = 7 : i32");
            pattern.attrs.push(constant);
        }
        for _ in 0..[0, 0, 1, 1, 2][pattern.rng.usize(..5)] {
            let helper = pattern.create("new.helper", &types[..1]);
            let result = pattern.declare(&format!("result 0 of {helper}"));
            pattern.values.push(result);
        }
        let new = pattern.create(&format!("new.p{number}"), &types);
        let (benefit, body) = (pattern.rng.u8(..4), pattern.lines.join("\n"));
        format!("pdl.pattern : benefit({benefit}) {{\n{body}\nreplace {root} with {new} }} }}\n")
    }
}

fn function(rng: &mut Rng) -> String {
    let mut text = "func.func @f(%x: i32, %y: i64) {\n".to_owned();
    let mut values = vec![("%x".to_owned(), "i32"), ("%y".to_owned(), "i64")];
    for n in 0..150 {
        let (name, operands, results) = shape(rng);
        let recent = &values[values.len().saturating_sub(4)..];
        let (operands, from): (Vec<_>, Vec<_>) =
            (0..operands).map(|_| recent[rng.usize(..recent.len())].clone()).unzip();
        let to: Vec<&str> = (0..results).map(|_| TYPES[rng.usize(..2)]).collect();
        let attrs = if rng.u8(..4) == 0 { String::new() } else { format!("{{n = {} : i32}}", rng.u8(..3)) };
        let (operands, signature) = (operands.join(", "), format!("({}) -> ({})", from.join(", "), to.join(", ")));
        writeln!(text, "%r{n}:{results} = \"t.{name}\"({operands}) {attrs} : {signature}").unwrap();
        values.extend(to.iter().enumerate().map(|(position, &ty)| (format!("%r{n}#{position}"), ty)));
    }
    text + "return }"
}

#[test]
fn the_result_equals_that_of_running_every_instruction() {
    let mut rewrites = 0;
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let patterns: String = (0..rng.usize(1..30)).map(|number| Pattern::text(&mut rng, number)).collect();
        let (program, payload) = (program(&patterns), function(&mut rng));
        let run = |is_plain: bool| {
            let (mut ir, mut natives) = (module(&payload), Natives::new());
            let two = ir.context_mut().parse_attr("2 : i32").unwrap();
            natives.constraint("unless_two", move |_: &Module, attr: Attr| (attr != two).then_some(attr));
            natives.promise_stateless();
            let (root, mut matcher) = (ir.root(), Matcher::link(&program, &mut ir, natives).unwrap());
            matcher.set_short_cuts(!is_plain);
            let ops: Vec<Op> = ir.walk(root).collect();
            let best: Vec<_> = ops.iter().map(|&op| matcher.best_pattern(&mut ir, op).unwrap()).collect();
            let expected: Vec<_> = ops.iter().zip(&best).filter_map(|(&op, &best)| Some((op, best?))).collect();
            let mut found = Vec::new();
            matcher.for_each_match(&mut ir, root, |op, pattern| found.push((op, pattern))).unwrap();
            assert_eq!(found, expected, "seed {seed}");
            let summary = match seed % 3 {
                0 => Walk::new().run(&mut matcher, &mut ir, root),
                way => Greedy::new().top_down(way == 1).run(&mut matcher, &mut ir, root),
            };
            let ops: Vec<Op> = ir.walk(root).collect();
            let uses = ops.iter().flat_map(|&op| ir.operands(op)).flat_map(|value| ir.uses(value));
            let uses: Vec<_> = uses.map(|usage| (ops.iter().position(|&op| op == usage.user), usage.operand)).collect();
            (summary.unwrap(), best, ir.to_text(&PrintOptions::default().locations(true)), uses)
        };
        let quick = run(false);
        assert_eq!(quick, run(true), "seed {seed}");
        rewrites += quick.0.rewrites;
    }
    assert!(rewrites > 10_000, "only {rewrites} rewrites");
}

/// One pattern for each name: a `t.root` whose operand an op of that name defines.
fn producers_called(names: &[String]) -> String {
    let pattern = |name: &String| {
        format!(
            r#"pdl.pattern : benefit(1) {{
              %types = types
              %type = type
              %producer = operation "{name}" -> (%type : !pdl.type)
              %value = result 0 of %producer
              %root = operation "t.root"(%value : !pdl.value) -> (%types : !pdl.range<type>)
              rewrite %root {{ erase %root }}
            }}"#
        )
    };
    names.iter().map(pattern).collect()
}

#[test]
fn each_of_many_producers_leads_to_its_own_pattern() {
    // More names than the prefilter has bits. Other roots use most names first, so that this switch's keys are far apart.
    let names: Vec<String> = (0..200).map(|number| format!("t.n{number}")).collect();
    let wanted: Vec<String> = names.iter().step_by(45).cloned().collect();
    let program = program(&(producers_called(&names).replace("t.root", "t.other") + &producers_called(&wanted)));
    let pair = |(n, name)| format!("%v{n} = \"{name}\"() : () -> i32\n\"t.root\"(%v{n}) : (i32) -> ()\n");
    let mut ir = module(&names.iter().enumerate().map(pair).collect::<String>());
    let roots: Vec<Op> = ir.walk(ir.root()).filter(|&op| ir.op_name_text(op) == "t.root").collect();
    let mut matcher = Matcher::link(&program, &mut ir, Natives::new()).unwrap();
    for (n, root) in roots.into_iter().enumerate() {
        let best = matcher.best_pattern(&mut ir, root).unwrap().map(|pattern| pattern.index());
        assert_eq!(best, (n % 45 == 0).then_some(names.len() + n / 45), "at {}", names[n]);
    }
}

#[test]
fn a_producer_whose_operands_changed_is_seen_as_it_is_through_any_result() {
    let program = program(
        r#"pdl.pattern : benefit(1) {
          %type = type
          %producer = operation "t.pair" -> (%type, %type : !pdl.type, !pdl.type)
          %value = result 1 of %producer
          %root = operation "t.root"(%value : !pdl.value)
          rewrite %root { erase %root }
        }"#,
    );
    let mut ir = module(
        r#"%x = "t.source"() : () -> i32
           %p:2 = "t.pair"(%x) : (i32) -> (i32, i32)
           "t.root"(%p#1) : (i32) -> ()"#,
    );
    let (pair, root) = (find(&ir, "t.pair"), find(&ir, "t.root"));
    let mut matcher = Matcher::link(&program, &mut ir, Natives::new()).unwrap();
    assert!(matcher.best_pattern(&mut ir, root).unwrap().is_none());
    ir.set_operands(pair, &[]);
    assert!(matcher.best_pattern(&mut ir, root).unwrap().is_some());
}
