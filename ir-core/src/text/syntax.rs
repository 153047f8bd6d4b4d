//! The trait behind every custom form that is written by hand, built in or not.

use std::panic::RefUnwindSafe;

use super::forms::{self, Form};
use super::{Argument, OpState, Operand, Parser, Printed, Printer, RegionStyle, Unprintable};
use crate::lex::{ParseError, Parsed, is_keyword};
use crate::{Attr, Block, Context, Module, Op, OpName, Region, Type, Value};

/// The custom form of an op, where no format in a `.dialect` file can say it. It is all that follows the op's name.
///
/// ```
/// use pdlvm_ir::{Context, Dialects, Module, OpParser, OpPrinter, OpSyntax, ParseError, PrintOptions, Unprintable};
///
/// /// `toy.repeat 3 times { ... }`
/// struct Repeat;
///
/// impl OpSyntax for Repeat {
///     fn parse(&self, parser: &mut OpParser<'_, '_>) -> Result<(), ParseError> {
///         let count = parser.attr()?;
///         parser.add_attr("count", count);
///         parser.expect("times")?;
///         parser.region(&[])?;
///         parser.attr_dict()
///     }
///
///     fn print(&self, printer: &mut OpPrinter<'_, '_>) -> Result<(), Unprintable> {
///         let (module, op) = (printer.module(), printer.op());
///         let (&[body], 0, 0) = (module.regions(op), module.operand_count(op), module.result_count(op)) else {
///             return Err(Unprintable);
///         };
///         printer.text(" ").attr(module.attr_named(op, "count").ok_or(Unprintable)?);
///         printer.text(" times ").region(body, true).attr_dict(&["count"]);
///         Ok(())
///     }
/// }
///
/// let mut dialects = Dialects::default();
/// dialects.add_syntax("toy.repeat", Repeat);
/// let module = Module::parse(Context::with_dialects(dialects), "", "toy.repeat 3 : i8 times {} {fast}")?;
/// assert!(module.to_text(&PrintOptions::default()).contains("toy.repeat 3 : i8 times {\n  } {fast}"));
/// # Ok::<(), ParseError>(())
/// ```
pub trait OpSyntax: Send + Sync + RefUnwindSafe {
    /// Reads the form, and gives the op its parts in their order.
    ///
    /// # Errors
    /// If the text is not of this form.
    fn parse(&self, parser: &mut OpParser<'_, '_>) -> Result<(), ParseError>;

    /// Writes the form. If the op has a definition, it fits that.
    ///
    /// # Errors
    /// If the form would not be read back as the same op, which is then written in generic form.
    fn print(&self, printer: &mut OpPrinter<'_, '_>) -> Result<(), Unprintable>;
}

/// Which [`OpSyntax`] an op has.
#[derive(Clone, Copy)]
pub(super) enum ByHand {
    BuiltIn(Form),
    /// This one of those that were added to the dialects.
    Added(usize),
}

impl ByHand {
    pub(super) fn find(context: &Context, name: OpName) -> Option<Self> {
        let text = context.op_name_text(name);
        let added = context.dialects().syntaxes.iter().rposition(|entry| *entry.0 == *text);
        added
            .map(Self::Added)
            .or_else(|| forms::find(text).filter(|_| context.has_built_in_syntax(name)).map(Self::BuiltIn))
    }

    pub(super) fn parse(self, parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
        match self {
            Self::BuiltIn(form) => form.parse(&mut OpParser { parser, state }),
            Self::Added(position) => {
                state.depends_on_names = true;
                parser.context().dialects().syntaxes[position].1.clone().parse(&mut OpParser { parser, state })
            }
        }
    }

    pub(super) fn print(self, printer: &mut Printer<'_>, op: Op) -> Printed {
        let (module, context) = (printer.module(), printer.context());
        if context.syntax_info(module.op_name(op)).is_some_and(|info| !info.fits_exactly(module, op)) {
            return Err(Unprintable);
        }
        match self {
            Self::BuiltIn(form) => form.print(&mut OpPrinter { printer, op }),
            Self::Added(position) => context.dialects().syntaxes[position].1.print(&mut OpPrinter { printer, op }),
        }
    }
}

/// A name such as `%x` that has been read, for an operand or a region's argument whose type may come later.
#[derive(Clone, Copy)]
pub struct ValueName(Operand);

/// Reads the tokens of one op for an [`OpSyntax`], and gathers the op's parts. A method fails if what it reads is not next.
pub struct OpParser<'p, 'a> {
    pub(super) parser: &'p mut Parser<'a>,
    pub(super) state: &'p mut OpState,
}

impl<'a> OpParser<'_, 'a> {
    /// For making types and attributes.
    pub fn context(&mut self) -> &mut Context {
        self.parser.context_mut()
    }

    /// An error at the next token.
    pub fn error(&self, message: &str) -> ParseError {
        self.parser.error(message)
    }

    /// Whether `token`, a keyword or punctuation, is next. `%` asks for a value's name, and `{` for a region.
    pub fn is_next(&self, token: &str) -> bool {
        if is_keyword(token) { self.parser.at_keyword(token) } else { self.parser.at_mark(token) }
    }

    /// Takes `token` if it is next, and says whether it was.
    pub fn eat(&mut self, token: &str) -> bool {
        self.is_next(token) && self.parser.eat_mark(token)
    }

    /// Takes `token`.
    pub fn expect(&mut self, token: &str) -> Result<(), ParseError> {
        if self.eat(token) { Ok(()) } else { Err(self.parser.expected(&format!("`{token}`"))) }
    }

    /// Takes any keyword.
    pub fn keyword(&mut self) -> Result<&'a str, ParseError> {
        self.parser.keyword("a keyword")
    }

    /// Takes an integer that has no type.
    pub fn integer(&mut self) -> Result<i64, ParseError> {
        self.parser.integer()
    }

    /// Takes a type.
    pub fn ty(&mut self) -> Result<Type, ParseError> {
        self.parser.ty()
    }

    /// Takes an attribute.
    pub fn attr(&mut self) -> Result<Attr, ParseError> {
        self.parser.attr()
    }

    /// Takes a value's name.
    pub fn value_name(&mut self) -> Result<ValueName, ParseError> {
        self.parser.operand().map(ValueName)
    }

    /// Takes `{a = 1, b}` if it is next, and gives the op those attributes.
    pub fn attr_dict(&mut self) -> Result<(), ParseError> {
        self.parser.optional_attr_dict(&mut self.state.attributes)
    }

    /// Takes the op's next region. If its entry block's `arguments` are given here, it has no label.
    pub fn region(&mut self, arguments: &[(ValueName, Type)]) -> Result<(), ParseError> {
        let arguments: Vec<Argument> = arguments.iter().map(|&(name, ty)| Argument::new(name.0, ty)).collect();
        self.parser.region(&arguments).map(|region| self.state.regions.push(region))
    }

    /// Takes the op's next successor.
    pub fn successor(&mut self) -> Result<(), ParseError> {
        self.parser.successor().map(|block| self.state.successors.push(block))
    }

    /// Gives the op its next operand. It fails if the value has another type.
    pub fn add_operand(&mut self, name: ValueName, ty: Type) -> Result<(), ParseError> {
        self.parser.resolve(name.0, ty).map(|value| self.state.operands.push(value))
    }

    /// Gives the op its next result.
    pub fn add_result(&mut self, ty: Type) {
        self.state.result_types.push(ty);
    }

    /// Gives the op an attribute, which becomes a property if the op's definition has it.
    pub fn add_attr(&mut self, name: &str, value: Attr) {
        self.state.attributes.push((self.parser.context_mut().name(name), value));
    }
}

/// Writes one op for an [`OpSyntax`]. It adds no blanks, so a form starts with one.
pub struct OpPrinter<'p, 'a> {
    pub(super) printer: &'p mut Printer<'a>,
    pub(super) op: Op,
}

impl<'a> OpPrinter<'_, 'a> {
    /// The module that the op is in.
    pub fn module(&self) -> &'a Module {
        self.printer.module()
    }

    /// The op to write.
    pub fn op(&self) -> Op {
        self.op
    }

    /// Writes `text` as it is.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.printer.put(text);
        self
    }

    /// Writes the name of an operand, or of an argument of a region's entry block.
    pub fn value(&mut self, value: Value) -> &mut Self {
        self.printer.value(value);
        self
    }

    /// Writes a type.
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        self.printer.ty(ty);
        self
    }

    /// Writes an attribute.
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        self.printer.attr(attr);
        self
    }

    /// Writes a blank and a dictionary of the op's attributes, if it has any but those `shown`, defaults and segment sizes.
    pub fn attr_dict(&mut self, shown: &[&str]) -> &mut Self {
        self.printer.attrs_but(self.op, " ", shown);
        self
    }

    /// Writes one of the op's regions. The entry block has a label with its arguments only if `with_arguments`.
    pub fn region(&mut self, region: Region, with_arguments: bool) -> &mut Self {
        self.printer.region(region, if with_arguments { RegionStyle::WHOLE } else { RegionStyle::BODY });
        self
    }

    /// Writes the name of a successor.
    pub fn successor(&mut self, block: Block) -> &mut Self {
        self.printer.successor(block);
        self
    }
}
