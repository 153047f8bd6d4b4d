//! Confirms a counterexample, by running the pattern's bytecode on real IR. Nothing else is ever reported as one.

use std::fmt::Write;

use pdl_vm::{Convert, Matcher, Program};
use pdlvm_compiler::pattern::Pattern;
use pdlvm_ir::{Context, Module, PrintOptions, TypeKind};

use crate::evaluate::{Difference, body, compare};
use crate::run::{Example, Library};

/// An input on which a pattern goes wrong.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// The types of the matched values, such as `i8, i1`. No smaller ones were found to go wrong.
    pub types: String,
    /// The name of each of the author's variables, and what it stands for.
    pub variables: Vec<(String, String)>,
    /// What goes wrong.
    pub fault: Fault,
    /// A function in MLIR's text, after a comment that gives its arguments and what it returns.
    pub ir: String,
}

/// What a pattern does wrong.
#[derive(Clone, Debug)]
pub enum Fault {
    /// It changes a result.
    Changes(Difference),
    /// Its rewrite fails or leaves invalid IR, with this message.
    Breaks(String),
}

pub(crate) fn confirm(
    library: &mut Library<'_>,
    pattern: &Pattern,
    example: Example,
    (types, index_width): (String, u32),
) -> Option<Counterexample> {
    let dialects = library.module.context().dialects();
    let parse = |text: &str| Module::parse(Context::with_dialects(dialects.clone()), "example.mlir", text).ok();
    let text = parse(&example.text).filter(|module| module.verify().is_ok())?.to_text(&PrintOptions::default());
    let (before, mut after) = (parse(&text)?, parse(&text)?);

    let program = Program::from_vec(pdlvm_compiler::compile_pattern(pattern).ok()?).ok()?;
    let mut matcher = Matcher::link(&program, &mut after, pdlvm_natives::for_module()).ok()?;
    let (top, root) = (after.root(), after.ops(body(&after)?).nth(example.root)?);
    let applied = if example.needs_conversion {
        let rule = (after.context_mut().intern_type(TypeKind::Index), after.context_mut().int_type(index_width));
        Convert::with_rules([rule]).run(&mut matcher, &mut after, top).map(drop)
    } else {
        matcher.apply_at(&mut after, root).map(drop)
    };
    let fault = match (applied, after.verify()) {
        (Err(error), _) => Fault::Breaks(error.to_string()),
        (_, Err(error)) => Fault::Breaks(error.message().into()),
        _ => Fault::Changes(compare(library, [&before, &after], Some(&example.arguments), index_width)?),
    };

    let mut ir = format!("// Pattern {pattern} goes wrong on this function, with {types}.\n");
    match &fault {
        Fault::Changes(difference) => difference.to_string().lines().try_for_each(|line| writeln!(ir, "// {line}")),
        Fault::Breaks(message) => writeln!(ir, "// {}", message.replace('\n', " ")),
    }
    .ok()?;
    Some(Counterexample { types, variables: example.variables, fault, ir: ir + &text })
}

/// A line for each argument, and one for the result.
impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (position, argument) in self.arguments.iter().enumerate() {
            writeln!(f, "%arg{position} = {argument}")?;
        }
        write!(f, "result {} was {}, and becomes {}", self.result, self.before, self.after)
    }
}
