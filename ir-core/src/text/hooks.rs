//! All that the text form asks of the ops' definitions.

use super::{OpState, Parsed, Parser, Printed, Printer, Unprintable};
use crate::dialect::Facts;
use crate::{Context, Dict, Op, OpName};

/// Reads what follows the name of a defined op into `state`. `None`, with nothing read, if it has no format.
#[inline]
pub(super) fn parse_custom(parser: &mut Parser<'_>, state: &mut OpState) -> Option<Parsed> {
    parser.context().op_info(state.name)?.clone().parse_custom(parser, state)
}

/// Whether [`print_custom`] is worth a try for ops called `name`.
pub(super) fn has_format(context: &Context, name: OpName) -> bool {
    context.op_info(name).is_some_and(|info| info.has_format())
}

/// Writes what follows the op's name.
#[inline]
pub(super) fn print_custom(printer: &mut Printer<'_>, op: Op) -> Printed {
    let module = printer.module();
    module.context().op_info(module.op_name(op)).ok_or(Unprintable)?.print_custom(printer, op)
}

/// The properties and discardable attributes that a parsed op ends up with: inherent attributes become properties, and
/// defaults are filled in.
#[inline]
pub(super) fn finish_op(
    context: &mut Context,
    name: OpName,
    properties: Dict,
    attributes: Dict,
) -> Result<(Dict, Dict), String> {
    Ok(context.settle_attrs(name, properties, attributes))
}

/// The canonical spelling of a known dialect's attribute, such as `fastmath<nnan,ninf>`. `None` keeps it as written.
pub(super) fn canonical_attr_data(context: &Context, dialect: &str, data: &str) -> Result<Option<String>, String> {
    context.dialects().canonical_attr_data(dialect, data)
}

/// Whether ops called `name` use no value from outside their regions.
pub(super) fn is_isolated(context: &Context, name: OpName) -> bool {
    context.op_facts(name).contains(Facts::ISOLATED)
}

/// The dialect whose prefix may be left out in the regions of ops called `name`.
pub(super) fn default_dialect(context: &Context, name: OpName) -> Option<&str> {
    context.op_info(name)?.def.default_dialect()
}
