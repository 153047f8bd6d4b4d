//! Asks an SMT solver, which is a program that is given the name of a script as its last argument.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::term::{Assignment, Sort, Term, Terms};

/// The most of a solver's output that is read.
const MAX_OUTPUT: u64 = 1 << 20;

/// A solver that has been seen to answer.
#[derive(Clone, Debug)]
pub struct Solver {
    program: OsString,
    arguments: Vec<OsString>,
    pub(crate) timeout: Duration,
}

/// Whether a term can be true.
pub(crate) enum Answer {
    Yes(Assignment),
    No,
    TimedOut,
    /// With what the solver said instead.
    Failed(String),
}

impl Solver {
    /// `z3`, if it is on the PATH and answers. Each query gets `timeout`.
    pub fn find(timeout: Duration) -> Option<Self> {
        Self::new("z3".as_ref(), &[], timeout).ok()
    }

    /// The solver that `program` is with these `arguments`.
    ///
    /// # Errors
    /// With the reason, if it gets an easy question wrong or does not answer it.
    pub fn new(program: &OsStr, arguments: &[OsString], timeout: Duration) -> Result<Self, String> {
        let (solver, terms) =
            (Self { program: program.into(), arguments: arguments.into(), timeout }, Terms::default());
        let (number, patience) = (terms.variable(Sort::Bits(8)), timeout.max(Duration::from_secs(10)));
        let easy = (number + number.like(1)).is(3);
        match solver.ask(easy, patience) {
            Answer::Yes(mut assignment) => {
                assignment.holds(easy).then_some(solver).ok_or("it gave wrong values".into())
            }
            Answer::No => Err("it gave a wrong answer".into()),
            Answer::TimedOut => Err("it gave no answer in time".into()),
            Answer::Failed(reason) => Err(reason),
        }
    }

    pub(crate) fn ask(&self, term: Term<'_>, timeout: Duration) -> Answer {
        let output = match self.run(&term.script(), timeout) {
            Ok(Some(output)) => output,
            Ok(None) => return Answer::TimedOut,
            Err(error) => return Answer::Failed(error.to_string()),
        };
        // An answer that comes after a complaint may be about a part of the script.
        match output.split_whitespace().next() {
            Some("unsat") => Answer::No,
            Some("sat") => Answer::Yes(read_values(term, &output)),
            Some("timeout") => Answer::TimedOut,
            _ => Answer::Failed(format!("it answered `{}`", output.lines().next().unwrap_or_default().escape_debug())),
        }
    }

    /// What the program prints, unless the time runs out.
    fn run(&self, script: &str, timeout: Duration) -> io::Result<Option<String>> {
        let mut file = tempfile::Builder::new().suffix(".smt2").tempfile()?;
        file.write_all(script.as_bytes())?;
        let mut command = Command::new(&self.program);
        command
            .args(&self.arguments)
            .arg(file.path())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn()?;
        let (stdout, (sender, receiver)) = (child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?, mpsc::channel());
        std::thread::spawn(move || sender.send(io::read_to_string(stdout.take(MAX_OUTPUT))));
        let output = receiver.recv_timeout(timeout).ok();
        child.kill()?;
        child.wait()?;
        output.transpose()
    }
}

/// The values that `output` gives the variables of `term`.
fn read_values(term: Term<'_>, output: &str) -> Assignment {
    let words =
        Vec::from_iter(output.split(|c: char| c.is_whitespace() || "()_".contains(c)).filter(|it| !it.is_empty()));
    let number = |word: &str| {
        let in_radix = |(prefix, radix)| u128::from_str_radix(word.strip_prefix(prefix)?, radix).ok();
        [("#b", 2), ("#x", 16), ("bv", 10)].into_iter().find_map(in_radix).unwrap_or((word == "true").into())
    };
    let mut assignment = Assignment::default();
    for variable in term.variables() {
        let name = variable.to_string();
        let bits = words.windows(2).find(|pair| pair[0] == name).map_or(0, |pair| number(pair[1]));
        assignment.set(variable, bits & variable.sort().ones());
    }
    assignment
}
