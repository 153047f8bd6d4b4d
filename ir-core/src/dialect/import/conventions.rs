//! What projects outside MLIR commonly write in C++, known by the marks that it leaves in a record.

use super::op::Operand;
use super::records::Record;
use super::traits::Traits;
use crate::dialect::definition::Arity;

/// The op's operands and its results, if each is a single value and it has neither regions nor successors.
fn plain_values<'s, 'a>(op: Record<'_>, arguments: &'s [Operand<'a>]) -> Option<[Vec<&'s Operand<'a>>; 2]> {
    let values = || arguments.iter().filter(|argument| argument.arity.is_some());
    let is_plain =
        values().all(|value| value.arity == Some(Arity::One)) && op.dag_len("regions") + op.dag_len("successors") == 0;
    is_plain.then(|| [false, true].map(|is_result| values().filter(|value| value.is_result == is_result).collect()))
}

/// The likely format of a constant that has nothing but its attribute, and any rule that gives its type.
pub(super) fn constant(
    op: Record<'_>,
    traits: &Traits<'_>,
    arguments: &[Operand<'_>],
) -> Option<(String, Option<String>)> {
    let ([value, result], Some(_)) = (arguments, plain_values(op, arguments)) else { return None };
    let (attr, ty, name) = (value.constraint, result.constraint, &value.name);
    if !traits.has("ConstantLike") || !result.is_result {
        None
    } else if attr.code("storageType").ends_with("ElementsAttr") && ty.is("ShapedContainerType") {
        Some((format!("attr-dict ${name}"), Some(format!("{} = usual({name})", result.name))))
    } else if matches!(attr.name, "I64Attr" | "AnyI64Attr") && ty.text("builderCall").is_some() {
        Some((format!("attr-dict custom<Integer>(${name})"), None))
    } else {
        None
    }
}

/// The format of an op whose parser only calls torch-mlir's `parseDefaultTorchOp`.
pub(super) fn default_format(op: Record<'_>, arguments: &[Operand<'_>]) -> Option<&'static str> {
    let [operands, results] = plain_values(op, arguments)?.map(|values| values.len());
    let body = format!("{{returnparseDefaultTorchOp(parser,result,{operands},{results});}}");
    op.code("extraClassDefinition").contains(&body).then_some(match (operands, results) {
        (0, 0) => "attr-dict `:`",
        (0, _) => "attr-dict `:` type(results)",
        (_, 0) => "operands attr-dict `:` type(operands)",
        _ => "operands attr-dict `:` type(operands) `->` type(results)",
    })
}

/// The rule that gives an element-wise op's result the type of an operand. Such an op also admits other types, as when
/// they are quantized, so the rule is not one to verify.
pub(super) fn usual_type(op: Record<'_>, traits: &Traits<'_>, arguments: &[Operand<'_>]) -> Option<String> {
    let [operands, results] = plain_values(op, arguments)?;
    let format = op.code("assemblyFormat");
    // With one operand, that directive also serves ops that change the element type, such as an absolute value.
    let is_binary = operands.len() == 2 && format.contains("custom<SameOperandsAndResultType>");
    let keeps_shape = traits.has("SameOperandsAndResultShape") || traits.has("Elementwise");
    let source = if format.contains("custom<SelectOpType>") {
        operands.get(1)
    } else {
        operands.first().filter(|_| traits.has_namesake("CompatibleOperandsAndResultType") || keeps_shape && is_binary)
    };
    let [result] = *results else { return None };
    Some(format!("{} = usual({})", result.name, source?.name))
}
