//! The VM finds what the direct matcher finds: the same pattern, the same ops and the same bindings.

use std::cmp::Reverse;
use std::collections::HashSet;

use pdl_vm::{Entity, Greedy, Matcher, Natives, Program, Summary, Walk};
use pdlvm::fuzz::{Generator, Unstructured};
use pdlvm_compiler::pattern::{Pattern, Search, Test, export};
use pdlvm_compiler::{Compiler, Source, direct};
use pdlvm_ir::{Context, Module, Op, PrintOptions, Use};

use super::links::check_links;
use crate::patterns::{Language, natives, random_patterns, random_pdll};

const MAX_OPERANDS: usize = 64;
/// Hundreds of copies of a pattern take long to export and compile, and show no more than a dozen.
pub(super) const FEW_COPIES: usize = 16;

/// Random patterns, and inputs made for them.
pub struct Case {
    /// The patterns' text.
    pub patterns: String,
    /// The text of each input.
    pub inputs: Vec<String>,
    /// A compiler that holds the patterns.
    pub compiler: Compiler,
    /// What it makes of them.
    pub bytecode: Vec<u8>,
    natives: fn() -> Natives<'static, Module>,
    is_pdll: bool,
}

/// What a comparison saw, so that a test can tell that it was not idle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Ops at which nothing matched.
    pub misses: usize,
    /// Ops at which something matched.
    pub matches: usize,
    /// Matches of a pattern with several roots.
    pub climbs: usize,
    /// Matches of a pattern with native constraints.
    pub natives: usize,
    /// Matches that won over another of equal benefit.
    pub ties: usize,
    /// Inputs that the greedy driver rewrote to a fixed point.
    pub converged: usize,
    /// Inputs on which it stopped with an error.
    pub stopped: usize,
    /// Matches by the number of `either`s in their pattern. The last counts three and more.
    pub eithers: [usize; 4],
    /// Matches of a pattern that seeks ops in a block.
    pub in_blocks: usize,
    /// Matches of a pattern that goes to the op around another.
    pub arounds: usize,
    /// Matches of a pattern with successors.
    pub successors: usize,
    /// Matches of a pattern with `||` or `!`.
    pub alternatives: usize,
    /// Matches in which an optional attribute was absent.
    pub absent: usize,
    /// Inputs that the export of the patterns rewrote as they do themselves.
    pub exported: usize,
}

impl Tally {
    fn count_match(&mut self, pattern: &Pattern, bindings: &direct::Bindings<Module>) {
        let searches = |is_it: fn(&Search) -> bool| usize::from(pattern.searches.iter().any(is_it));
        self.matches += 1;
        self.climbs += searches(|search| matches!(search, Search::User { .. }));
        self.in_blocks += searches(|search| matches!(search, Search::InBlock { .. }));
        self.arounds += searches(|search| matches!(search, Search::Around { .. }));
        self.eithers[pattern.either_count().min(3)] += 1;
        self.natives += usize::from(!pattern.conditions.is_empty());
        let mut specs = pattern.matched_ops().filter_map(|op| pattern.op_spec(op));
        self.successors += usize::from(specs.any(|spec| spec.successors.is_some()));
        let mut tests = pattern.conditions.iter().map(|condition| &condition.test);
        self.alternatives += usize::from(tests.any(|test| matches!(test, Test::Any(_) | Test::Not(_))));
        let mut optional = pattern.match_vars().filter(|&var| pattern.is_optional(var));
        self.absent += usize::from(optional.any(|var| bindings[var.index()].is_none()));
    }
}

/// Compares the VM with the direct matcher on a random case, and then rewrites its inputs.
pub fn matching(data: &[u8]) -> bool {
    let mut tally = Tally::default();
    Case::new(data, Language::Whole).compare(&mut tally);
    tally.matches > 0
}

/// The same for PDLL, which must also leave valid IR, and rewrite as its export does.
pub fn matching_pdll(data: &[u8]) -> bool {
    let mut tally = Tally::default();
    Case::in_pdll(data, Language::Whole).compare(&mut tally);
    tally.matches > 0
}

fn compiled(name: &str, patterns: &str) -> (Compiler, Vec<u8>) {
    let mut compiler = Compiler::new();
    let bytecode = compiler.add_source(&Source::new(name, patterns)).and_then(|()| compiler.finish());
    (compiler, bytecode.unwrap_or_else(|error| panic!("valid patterns are refused: {error}\n{patterns}")))
}

/// The patterns as PDL, unless that is long.
pub(super) fn short_export(compiler: &Compiler, max_copies: usize) -> Option<String> {
    export::pdl(compiler.patterns(), max_copies).ok().filter(|export| export.len() < 50_000)
}

/// Where a use is: its op's position in a walk, and the operand's in that op.
type UsePlace = (Option<usize>, usize);

/// A program that is linked once, and runs on one input after another.
struct Engine<'p> {
    matcher: Matcher<'p, Module>,
    /// The latest input.
    module: Module,
}

impl<'p> Engine<'p> {
    fn new(program: &'p Program<'_>, natives: Natives<'p, Module>) -> Self {
        let mut module = Module::new(Context::new());
        Self { matcher: Matcher::link(program, &mut module, natives).unwrap_or_else(|error| panic!("{error}")), module }
    }

    fn read(self, input: &str) -> Self {
        let module = Module::parse(self.module.into_context(), "input.mlir", input);
        Self { module: module.unwrap_or_else(|error| panic!("{error}\n{input}")), ..self }
    }

    /// The number of rewrites in one walk, and the IR after it.
    fn walk(&mut self) -> Result<(u64, String), String> {
        let root = self.module.root();
        let summary = Walk::new().run(&mut self.matcher, &mut self.module, root).map_err(|error| error.to_string())?;
        Ok((summary.rewrites, self.module.to_text(&PrintOptions::default().generic(true))))
    }

    /// How the greedy driver ends, the IR after it, and the order of the uses there.
    fn settle(&mut self, has_short_cuts: bool) -> (Result<Summary, String>, String, Vec<UsePlace>) {
        let Self { matcher, module } = self;
        matcher.set_short_cuts(has_short_cuts);
        let root = module.root();
        let outcome = Greedy::new().max_rewrites(8).run(matcher, module, root).map_err(|error| error.to_string());
        matcher.set_short_cuts(true);
        let ops: Vec<Op> = module.walk(root).collect();
        let place = |usage: Use| (ops.iter().position(|&op| op == usage.user), usage.operand);
        let mut seen = HashSet::new();
        let operands = ops.iter().flat_map(|&op| module.operands(op)).filter(|&value| seen.insert(value));
        let uses = operands.flat_map(|value| module.uses(value).take(MAX_OPERANDS).map(place)).collect();
        (outcome, module.to_text(&PrintOptions::default().generic(true).locations(true)), uses)
    }
}

impl Case {
    /// The case that these bytes decide.
    ///
    /// # Panics
    /// If the compiler refuses the patterns.
    pub fn new(data: &[u8], language: Language) -> Self {
        let mut bytes = Unstructured::new(data);
        let patterns = random_patterns(&mut bytes, language);
        let (compiler, bytecode) = compiled("random.mlir", &patterns);
        let generator = Generator::new(&compiler);
        let first = bytes.choose_index(generator.pattern_count()).unwrap_or_default();
        let inputs = vec![generator.input_for(first, &mut bytes), generator.input(&mut bytes)];
        Self { patterns, inputs, compiler, bytecode, natives, is_pdll: false }
    }

    /// Like [`Self::new`], with patterns in PDLL that call the standard natives.
    pub fn in_pdll(data: &[u8], language: Language) -> Self {
        let (patterns, inputs) = random_pdll(&mut Unstructured::new(data), language);
        let (compiler, bytecode) = compiled("random.pdll", &patterns);
        Self { patterns, inputs, compiler, bytecode, natives: pdlvm::natives::standard, is_pdll: true }
    }

    /// The number of rewrites in one walk of `bytecode` and the IR after it, or `None` if a rewrite fails.
    ///
    /// # Panics
    /// If the bytecode does not load or link.
    pub fn walked(&self, bytecode: &[u8], input: &str) -> Option<(u64, String)> {
        let program = Program::load(bytecode).expect("the compiler wrote it");
        Engine::new(&program, (self.natives)()).read(input).walk().ok()
    }

    /// Matches at every op both ways, before and after rewriting.
    ///
    /// # Panics
    /// If the two differ, an input is invalid, or a rewrite breaks the IR's links.
    pub fn compare(&self, tally: &mut Tally) {
        let patterns = &self.patterns;
        let program = Program::load(&self.bytecode).unwrap_or_else(|error| panic!("{error}\n{patterns}"));
        let (mut engine, mut natives) = (Engine::new(&program, (self.natives)()), (self.natives)());
        let mut walked = Vec::new();
        for input in &self.inputs {
            engine = engine.read(input);
            engine.module.verify().unwrap_or_else(|error| panic!("{error}\n{input}"));
            self.compare_at_each_op(&mut engine, &mut natives, tally);
            let walk = engine.walk();
            self.check_result(&engine.module, input, walk.as_ref().err());
            walked.push(walk.unwrap_or_default());
            engine = self.compare_without_short_cuts(engine, input, tally);
            // A few rewrites can multiply an op's operands, and the direct matcher is slow among so many users.
            let module = &engine.module;
            if module.walk(module.root()).all(|op| module.operand_count(op) <= MAX_OPERANDS) {
                self.compare_at_each_op(&mut engine, &mut natives, &mut Tally::default());
            }
        }
        if self.is_pdll {
            self.compare_with_export(&walked, tally);
        }
    }

    /// Random rewrites may fail or loop, but what they leave must be whole. Those in PDLL may only loop, and leave valid IR.
    fn check_result(&self, module: &Module, input: &str, failure: Option<&String>) {
        check_links(module);
        if self.is_pdll {
            let failure = failure.filter(|error| !error.contains("converge")).cloned();
            let fault = failure.or(module.verify().err().map(|error| error.to_string()));
            assert!(
                fault.is_none(),
                "{fault:?}\n{}{input}gives\n{}",
                self.patterns,
                module.to_text(&Default::default())
            );
        }
    }

    /// The export makes of each input what the patterns themselves have made of it, which is in `walked`.
    fn compare_with_export(&self, walked: &[(u64, String)], tally: &mut Tally) {
        // An export tries all users for one copy before the next copy, so there another match could win.
        let mut searches = self.compiler.patterns().iter().flat_map(|pattern| &pattern.searches);
        let max_copies = if searches.any(|search| matches!(search, Search::User { .. })) { 1 } else { FEW_COPIES };
        let Some(export) = short_export(&self.compiler, max_copies) else { return };
        let program = Program::from_vec(compiled("export.mlir", &export).1).expect("the compiler wrote it");
        let mut engine = Engine::new(&program, (self.natives)());
        for (input, ours) in self.inputs.iter().zip(walked) {
            engine = engine.read(input);
            let theirs = engine.walk().unwrap_or_default();
            assert!(*ours == theirs, "{}{input}gives\n{}but\n{export}gives\n{}", self.patterns, ours.1, theirs.1);
            tally.exported += usize::from(ours.0 > 0);
        }
    }

    /// The greedy driver's short cuts give the IR that it gives without them, down to the order of uses. If it
    /// stops, it does so with the same error and after the same edits.
    fn compare_without_short_cuts<'p>(&self, mut engine: Engine<'p>, input: &str, tally: &mut Tally) -> Engine<'p> {
        engine = engine.read(input);
        let plain = engine.settle(false);
        engine = engine.read(input);
        let quick = engine.settle(true);
        self.check_result(&engine.module, input, quick.0.as_ref().err());
        // The short cuts take several functions in another order, and so may stop in another.
        let stop_apart = self.is_pdll && quick.0.is_err() && plain.0.is_err();
        assert!(
            quick == plain || stop_apart,
            "with short cuts {quick:?}\nwithout {plain:?}\n{}\n{input}",
            self.patterns
        );
        match plain.0 {
            Ok(summary) => tally.converged += usize::from(summary.rewrites > 0),
            Err(_) => tally.stopped += 1,
        }
        engine
    }

    fn compare_at_each_op(&self, engine: &mut Engine<'_>, natives: &mut Natives<'_, Module>, tally: &mut Tally) {
        let (patterns, Engine { matcher, module }) = (self.compiler.patterns(), engine);
        for op in module.walk(module.root()).collect::<Vec<_>>() {
            let mut found = Vec::new();
            for (number, pattern) in patterns.iter().enumerate() {
                let outcome = direct::match_at(pattern, module, natives, op).expect("the natives give no errors");
                found.extend(outcome.ok().map(|bindings| (Reverse(pattern.benefit), number, bindings)));
            }
            found.sort_by_key(|found| (found.0, found.1));
            let expected = found.first().map(|(_, number, bindings)| {
                let pattern = &patterns[*number];
                let bound = |var: pdlvm_compiler::pattern::Var| bindings[var.index()].clone();
                let named =
                    pattern.match_vars().filter_map(|var| Some((pattern.name_of(var)?.to_owned(), bound(var)?)));
                (*number, pattern.matched_ops().filter_map(bound).collect::<Vec<_>>(), named.collect::<Vec<_>>())
            });
            let actual = matcher.match_at(module, op).expect("the natives give no errors").map(|found| {
                let named = found.bindings().map(|(name, entity)| (name.to_owned(), entity.clone()));
                (found.pattern().index(), found.ops().map(Entity::Op).collect(), named.collect())
            });
            let best = matcher.best_pattern(module, op).expect("the natives give no errors");
            let options = PrintOptions::default();
            assert!(
                actual == expected && best.map(|best| best.index()) == expected.as_ref().map(|expected| expected.0),
                "at {}\nthe VM finds {actual:?} and {best:?}\nthe direct matcher {expected:?}\n{}\n{}",
                module.op_text(op, &options),
                self.patterns,
                module.to_text(&options),
            );
            match &found[..] {
                [] => tally.misses += 1,
                [(benefit, number, bindings), rest @ ..] => {
                    tally.count_match(&patterns[*number], bindings);
                    tally.ties += usize::from(rest.first().is_some_and(|next| next.0 == *benefit));
                }
            }
        }
    }
}
