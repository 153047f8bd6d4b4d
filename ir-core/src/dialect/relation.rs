//! The rules that tie one of an op's types to another, as a definition stores them.

/// A group of operands, a group of results or an attribute, counted in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(pub(crate) usize);

/// What a rule makes of its source's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Same,
    /// The same but for sizes that one side leaves dynamic. Where a type must be made, it is the same.
    Similar,
    /// The same where a type must be made. Any other type is valid too.
    Usual,
    Element,
    /// The same shape, with elements of `i1`.
    Booleans,
    Complex,
    /// The tensor with a memref's shape and element type.
    Tensor,
    /// The type that is the first parameter of another dialect's type.
    Parameter,
    Inputs,
    Results,
    /// One value for each element of a static shape.
    Elements,
}

impl Relation {
    pub(crate) const FUNCTIONS: [(Self, &str); 9] = [
        (Self::Usual, "usual"),
        (Self::Parameter, "parameter"),
        (Self::Element, "element"),
        (Self::Booleans, "booleans"),
        (Self::Complex, "complex"),
        (Self::Tensor, "tensor"),
        (Self::Inputs, "inputs"),
        (Self::Results, "results"),
        (Self::Elements, "elements"),
    ];

    pub(crate) fn is_symmetric(self) -> bool {
        matches!(self, Self::Same | Self::Similar)
    }

    pub(crate) fn gives_list(self) -> bool {
        matches!(self, Self::Inputs | Self::Results | Self::Elements)
    }

    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::Same | Self::Similar | Self::Usual => "the type",
            Self::Element | Self::Elements => "the element type",
            Self::Booleans => "elements of `i1` and the shape",
            Self::Complex => "the complex type",
            Self::Tensor => "the tensor type",
            Self::Parameter => "the first parameter",
            Self::Inputs => "the input types",
            Self::Results => "the result types",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TypeRule {
    pub(crate) target: Slot,
    pub(crate) relation: Relation,
    pub(crate) source: Slot,
}

/// One step towards types that are not written.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Derivation {
    /// The slot's constraint admits one type only.
    Build(Slot),
    Apply(TypeRule),
}
