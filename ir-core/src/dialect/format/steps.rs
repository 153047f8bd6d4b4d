//! What a format is compiled to.

use crate::dialect::definition::{Arity, Groups};
use crate::dialect::relation::{Derivation, Slot};

/// In a list of indices of `width` bits, the most negative one stands for the next operand.
pub(crate) fn dynamic_index(width: u32) -> u64 {
    1 << (width - 1)
}

/// Which of an op's operands, regions or successors a step stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Group(usize),
    All,
}

impl Part {
    /// The first of the part's groups, and whether the part is written as a list.
    pub(crate) fn among<D>(self, groups: &Groups<D>) -> (usize, bool) {
        match self {
            Self::Group(group) => (group, groups.list[group].arity == Arity::Variadic),
            Self::All => (0, true),
        }
    }

    /// The part's share of an op's regions or successors, which fit `groups`.
    pub(crate) fn of<'i, D, T>(self, groups: &Groups<D>, items: &'i [T]) -> &'i [T] {
        match self.among(groups) {
            (first, true) => &items[first..],
            (only, false) => &items[only..=only],
        }
    }
}

/// Whose types a step stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Typed {
    Slot(Slot),
    Operands,
    Results,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spacing {
    None,
    Space,
    Newline,
}

/// How a few types stand for those of all operands and results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShortForm {
    /// One type for all, or else a function type.
    Same,
    /// That of the first operand and one for the rest, or else a function type.
    Select,
    /// That of the result, whose members are those of the operands.
    Tuple,
    /// Those of the operands, which the results have too.
    Pairwise,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Keyword(Box<str>),
    Punctuation(&'static str),
    Spacing(Spacing),
    Operands(Part),
    Regions(Part),
    Successors(Part),
    /// An inherent attribute. Unless it is `qualified`, what its sort makes plain is left out.
    Attr {
        position: usize,
        qualified: bool,
    },
    /// A unit attribute that is not written: it is present if the steps around it are.
    Flag(usize),
    Types(Typed),
    FunctionalType(Typed, Typed),
    AttrDict {
        keyword: bool,
    },
    PropDict,
    /// `[%a, 4]`: integers in an attribute, some of which stand for operands.
    IndexList {
        operands: usize,
        attr: usize,
        width: u32,
        brackets: [&'static str; 2],
    },
    /// `async [%a, %b]`: whether the op has the optional result `token`, and the operands that it waits for.
    Async {
        token: Slot,
        operands: usize,
    },
    /// `vector<4xi1>, vector<4xf32>`, of which the first is left out if it is `i1`.
    SelectTypes {
        condition: Slot,
        value: Slot,
    },
    /// The types of `inputs` and of `result`, in few words where they agree.
    ShortTypes {
        form: ShortForm,
        inputs: Box<[Slot]>,
        result: Slot,
    },
    /// An attribute of type `i64` as a bare number, where its sort may admit other types too.
    Integer(usize),
    /// `%a, %b,`: operands with a comma after each.
    OperandsWithCommas(usize),
    /// `[0:4, 1:8:2]`: three arrays of one length. A step of 1 is left out.
    Ranges([usize; 3]),
    /// The first step of `then` says whether it is there. It is printed if `anchor` has something to show, or for an
    /// anchor in `otherwise` if it has not.
    Optional {
        then: Box<[Step]>,
        otherwise: Box<[Step]>,
        anchor: Box<Step>,
        inverted: bool,
    },
    /// Clauses in any order, each led by a literal.
    Clauses(Box<[Box<[Step]>]>),
}

#[derive(Debug)]
pub(crate) struct Format {
    pub(crate) steps: Box<[Step]>,
    /// The way to the types that are not written.
    pub(crate) plan: Box<[Derivation]>,
    /// For each inherent attribute, whether the steps give it, so that no dictionary shows it.
    pub(crate) shown: Box<[bool]>,
    pub(crate) has_prop_dict: bool,
    /// Whether the result types are neither written nor planned, but computed.
    pub(crate) computes_results: bool,
}

impl Step {
    /// Whether the step reads and writes nothing of the op.
    pub(crate) fn is_decoration(&self) -> bool {
        matches!(self, Self::Keyword(_) | Self::Punctuation(_) | Self::Spacing(_))
    }
}

/// The step that decides whether an optional group is there.
#[inline]
pub(crate) fn first_step(steps: &[Step]) -> Option<&Step> {
    steps.iter().find(|step| !matches!(step, Step::Spacing(_)))
}
