//! What the ops' definitions say about their custom forms and their regions.

use super::{OpState, Parser, Printed, Printer, Unprintable};
use crate::dialect::Facts;
use crate::lex::Parsed;
use crate::{Context, Op, OpName};

/// Reads what follows the name of a defined op into `state`. `None`, with nothing read, if it has no format.
#[inline]
pub(super) fn parse_custom(parser: &mut Parser<'_>, state: &mut OpState) -> Option<Parsed> {
    parser.context().syntax_info(state.name)?.clone().parse_custom(parser, state)
}

/// Whether [`print_custom`] is worth a try for ops called `name`.
pub(super) fn has_format(context: &Context, name: OpName) -> bool {
    context.syntax_info(name).is_some_and(|info| info.has_format())
}

/// Writes what follows the op's name.
#[inline]
pub(super) fn print_custom(printer: &mut Printer<'_>, op: Op) -> Printed {
    let module = printer.module();
    module.context().syntax_info(module.op_name(op)).ok_or(Unprintable)?.print_custom(printer, op)
}

/// Whether ops called `name` use no value from outside their regions.
pub(super) fn is_isolated(context: &Context, name: OpName) -> bool {
    context.op_facts(name).contains(Facts::ISOLATED)
}

/// The dialect whose prefix may be left out in the regions of ops called `name`.
pub(super) fn default_dialect(context: &Context, name: OpName) -> Option<&str> {
    context.op_info(name)?.def.default_dialect()
}
