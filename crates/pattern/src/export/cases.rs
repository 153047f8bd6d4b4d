//! Lists the ways in which a pattern's conditions can hold. No two hold at once, and each is a plain list of tests.

use crate::*;

/// One test that PDL can say. A `bool` tells whether it must hold or fail.
#[derive(Clone, Copy)]
pub(super) enum Step<'p> {
    Call(&'p Call, bool),
    Equal(Var, Var, bool),
    /// Binds the variable to `true` or `false`.
    Store(Var, bool),
}

/// One way.
pub(super) struct Case<'p> {
    /// The optional attributes that are absent.
    pub(super) absent: Vec<Var>,
    pub(super) steps: Vec<Step<'p>>,
}

/// `None` stands for too many.
type Ways<'p> = Option<Vec<Vec<Step<'p>>>>;

/// `None` if there are more than `limit`.
pub(super) fn of(pattern: &Pattern, limit: usize) -> Option<Vec<Case<'_>>> {
    let optional: Vec<Var> = pattern.match_vars().filter(|&var| pattern.is_optional(var)).collect();
    let mut cases = Vec::new();
    for choice in 0..1usize.checked_shl(optional.len() as u32).filter(|&choices| choices <= limit)? {
        let absent: Vec<Var> = (0..).zip(&optional).filter(|(bit, _)| choice >> bit & 1 == 1).map(|it| *it.1).collect();
        let ways = all(&pattern.conditions, true, &absent, limit)?;
        cases.extend(ways.into_iter().map(|steps| Case { absent: absent.clone(), steps }));
        (cases.len() <= limit).then_some(())?;
    }
    Some(cases)
}

/// The ways in which `list` holds, or with `wanted` false, is false.
fn all<'p>(list: &'p [Condition], wanted: bool, absent: &[Var], limit: usize) -> Ways<'p> {
    in_turn(list, true, wanted, limit, |condition, wanted| one(condition, wanted, absent, limit))
}

/// The ways in which `parts` give `wanted`, if evaluation goes on for as long as each gives `goes_on`.
fn in_turn<'p, T>(
    parts: &'p [T],
    goes_on: bool,
    wanted: bool,
    limit: usize,
    ways: impl Fn(&'p T, bool) -> Ways<'p>,
) -> Ways<'p> {
    let (mut so_far, mut ended) = (vec![Vec::new()], Vec::new());
    for (position, part) in parts.iter().enumerate() {
        if wanted != goes_on {
            ended.extend(followed_by(so_far.clone(), &ways(part, wanted)?, limit)?);
            (ended.len() <= limit).then_some(())?;
        }
        if wanted == goes_on || position + 1 < parts.len() {
            so_far = followed_by(so_far, &ways(part, goes_on)?, limit)?;
        }
    }
    Some(if wanted == goes_on { so_far } else { ended })
}

fn followed_by<'p>(mut firsts: Vec<Vec<Step<'p>>>, seconds: &[Vec<Step<'p>>], limit: usize) -> Ways<'p> {
    if let [only] = seconds {
        firsts.iter_mut().for_each(|first| first.extend(only));
        return Some(firsts);
    }
    let joined = firsts.iter().flat_map(|first| seconds.iter().map(move |second| [&first[..], second].concat()));
    (firsts.len() * seconds.len() <= limit).then(|| joined.collect())
}

fn one<'p>(condition: &'p Condition, wanted: bool, absent: &[Var], limit: usize) -> Ways<'p> {
    Some(match &condition.test {
        _ if condition.inputs().iter().any(|input| absent.contains(input)) => Vec::new(),
        _ if !wanted && !condition.outputs().is_empty() => Vec::new(),
        Test::Call(call) => vec![vec![Step::Call(call, wanted != call.negated)]],
        Test::Equal(left, right) => vec![vec![Step::Equal(*left, *right, wanted)]],
        Test::Absent(var) => Vec::from_iter((absent.contains(var) == wanted).then(Vec::new)),
        Test::Not(list) => all(list, !wanted, absent, limit)?,
        Test::Any(lists) => in_turn(lists, false, wanted, limit, |list, wanted| all(list, wanted, absent, limit))?,
        Test::Store(list, var) => {
            let stores =
                |value| followed_by(all(list, value, absent, limit)?, &[vec![Step::Store(*var, value)]], limit);
            [stores(true)?, stores(false)?].concat()
        }
    })
}
