//! Makes an input from the patterns' own shapes. The same patterns always give the same input.

use pdl_vm::ApplyError;
use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_ir::Module;

use super::measure::{Subject, Workload};
use crate::cli::apply::driver_failure;
use crate::cli::failure::Outcome;
use crate::cli::input::Input;
use crate::fuzz::{Generator, Unstructured};

const NAME: &str = "<generated>";
/// How many more pieces may fail than are kept. One that does not converge takes long to fail.
const MAX_EXCESS_FAILURES: usize = 16;

/// About `ops` ops in small modules, leaving out those on which a set's rewrites fail.
pub(super) fn input(workload: &Workload<'_>, subjects: &[Subject], ops: usize) -> Outcome<Input> {
    let (session, driver) = (workload.session, workload.driver);
    let mut compiler = workload.pattern_options.compiler(session);
    for text in subjects.iter().flat_map(|subject| &subject.patterns.sets).flat_map(|set| &set.text) {
        text.add_to(&mut compiler)?;
    }
    let generator = Generator::new(&compiler);
    if generator.pattern_count() == 0 {
        let error = Diagnostic::error(format!("`{}` holds no PDL patterns to make an input from", subjects[0].name));
        return Err(error.with_help("name an INPUT, or give `bench` the source that the set was made from").into());
    }
    // All pieces share one context, so that a large set is linked only once.
    let mut module = Module::new(session.context());
    let matchers = subjects.iter().map(|subject| subject.patterns.link(session, &mut module, session.natives()));
    let mut matchers = matchers.collect::<Outcome<Vec<_>>>()?;
    let (mut text, mut size, mut kept, mut failed) = (String::new(), 0, 0, 0);
    while size < ops {
        let seed = ((kept + failed) as u64).to_le_bytes();
        let piece = Source::new(NAME, generator.input(&mut Unstructured::new(&seed)));
        let (mut failure, mut piece_size) = (None, 0);
        for (subject, matcher) in subjects.iter().zip(&mut matchers) {
            module = Module::parse(module.into_context(), NAME, piece.text())
                .map_err(|error| Diagnostic::from_parse_error(&piece, &error))?;
            let root = module.root();
            piece_size = module.walk(root).count();
            let mut outcome = driver.run(matcher, &mut module, root, None);
            // The piece may have its own use for the name of one of the patterns' constants.
            if matches!(outcome, Err(ApplyError::WrongHost)) {
                *matcher = subject.patterns.link(session, &mut module, session.natives())?;
                outcome = driver.run(matcher, &mut module, root, None);
            }
            if let Err(error) = outcome {
                failure = Some((subject, error));
                break;
            }
        }
        match failure {
            None => {
                text += piece.text();
                (size, kept) = (size + piece_size, kept + 1);
            }
            Some((subject, error)) if failed >= kept + MAX_EXCESS_FAILURES => {
                let note = Diagnostic::note("the patterns fail on most of the IR that was generated for them")
                    .with_help("name an INPUT that they can rewrite");
                return Err(driver_failure(&error, &subject.patterns, &Input::new(piece, module)).and(note));
            }
            Some(_) => failed += 1,
        }
    }
    Input::load(session, Source::new(NAME, text))
}
