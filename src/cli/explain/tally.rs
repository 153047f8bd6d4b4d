//! How each pattern fares on some inputs, in short, for the editor and for the page of `bench`.

use std::collections::HashMap;
use std::path::Path;

use pdl_vm::Natives;
use pdlvm_compiler::Diagnostic;
use pdlvm_compiler::pattern::Pattern;
use pdlvm_ir::{Module, Op};

use super::report;
use super::survey::{NearMiss, Survey, root_name};
use crate::cli::failure::Outcome;
use crate::cli::input::Input;

/// What one pattern does on the inputs as they are given.
pub(crate) struct Tally {
    /// The ops at which it matches, whether or not another pattern wins there.
    pub(crate) matches: usize,
    /// If there are none, why not.
    pub(crate) nearest_miss: Option<NearestMiss>,
}

pub(crate) struct NearestMiss {
    /// In one line, which does not name the pattern.
    pub(crate) summary: String,
    /// As `explain` shows it. There is none if no op has the name of the pattern's root.
    pub(crate) diagnostic: Option<Diagnostic>,
}

/// Some inputs, with their ops by name.
pub(crate) struct Tallier<'i> {
    inputs: &'i mut [Input],
    ops: Vec<HashMap<String, Vec<Op>>>,
}

impl<'i> Tallier<'i> {
    pub(crate) fn new(inputs: &'i mut [Input]) -> Self {
        let by_name = |Input { module, .. }: &Input| {
            let mut ops: HashMap<String, Vec<Op>> = HashMap::new();
            module
                .walk(module.root())
                .skip(1)
                .for_each(|op| ops.entry(module.op_name_text(op).into()).or_default().push(op));
            ops
        };
        Self { ops: inputs.iter().map(by_name).collect(), inputs }
    }

    /// Tries `pattern` at each op that can be its root. `natives` gives a new set for each input.
    pub(crate) fn tally(
        &mut self,
        pattern: &Pattern,
        natives: impl Fn() -> Natives<'static, Module>,
    ) -> Outcome<Tally> {
        let (mut matches, mut nearest) = (0, None::<(NearMiss, &mut Input)>);
        for (input, ops) in self.inputs.iter_mut().zip(&self.ops) {
            let roots = match root_name(pattern) {
                Some(name) => ops.get(name).cloned().unwrap_or_default(),
                None => input.module.walk(input.module.root()).skip(1).collect(),
            };
            if roots.is_empty() {
                continue;
            }
            let (mut survey, mut natives) = (Survey::new(std::slice::from_ref(pattern), &[true], 1), natives());
            for root in roots {
                survey.visit(&mut input.module, &mut natives, root, false).map_err(Diagnostic::error)?;
            }
            survey.keep_closest();
            matches += survey.hits.total;
            let is_nearer = |miss: &NearMiss| nearest.as_ref().is_none_or(|best| miss.closeness > best.0.closeness);
            if let Some(miss) = survey.misses.kept.pop().filter(is_nearer) {
                nearest = Some((miss, input));
            }
        }
        let nearest_miss = (matches == 0).then(|| match nearest {
            Some((miss, input)) => describe(pattern, &miss, input, &mut natives()),
            None => {
                let name = root_name(pattern).map_or("op".to_owned(), |name| format!("`{name}`"));
                NearestMiss { summary: format!("there is no {name}"), diagnostic: None }
            }
        });
        Ok(Tally { matches, nearest_miss })
    }
}

fn describe(pattern: &Pattern, miss: &NearMiss, input: &mut Input, natives: &mut Natives<'_, Module>) -> NearestMiss {
    let entry = report::miss(miss, pattern, input, natives);
    let [wants, found] = ["wants", "found"].map(|field| entry.json[field].as_str().unwrap_or_default());
    let place = input.place(input.module.location(miss.root));
    let place = place.and_then(|it| Some(format!(" at {}:{}", Path::new(&it.file).file_name()?.display(), it.line)));
    let help = entry.diagnostic.help().iter().map(|help| format!("; {help}"));
    let summary = format!("nearest miss{}: wants {wants}, found {found}", place.unwrap_or_default());
    NearestMiss { summary: summary + &String::from_iter(help), diagnostic: Some(entry.diagnostic) }
}
