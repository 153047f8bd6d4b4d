// Ops in the manner of projects outside MLIR.
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Own : Dialect { let name = "own"; let cppNamespace = "::own"; }
def Whole : TypeDef<Own, "Whole"> { let mnemonic = "whole"; }
def Compatible : NativeOpTrait<"CompatibleOperandsAndResultType"> { let cppNamespace = "::own::OpTrait"; }

class Unary<string name, list<Trait> traits> : Op<Own, name, traits # [InferTypeOpInterface, Elementwise]> {
  let arguments = (ins AnyTensor:$x);
  let results = (outs AnyTensor:$y);
  let assemblyFormat = "$x attr-dict `:` custom<SameOperandsAndResultType>(type($x), type($y))";
}
def Flip : Unary<"flip", [Pure, Compatible]>;
def Size : Unary<"size", [NoMemoryEffect]>;

class Constant<string name, Attr attr, Type type> : Op<Own, name, [Pure, ConstantLike]> {
  let arguments = (ins attr:$value);
  let results = (outs type:$out);
  let hasCustomAssemblyFormat = 1;
}
def Weights : Constant<"weights", ElementsAttr, AnyStaticShapeTensor>;
def Count : Constant<"count", AnyI64Attr, Whole>;
def Number : Constant<"number", I64Attr, AnyType>;

def Pair : Op<Own, "pair"> {
  let arguments = (ins AnyType:$a, AnyType:$b);
  let results = (outs AnyType:$both);
  let hasCustomAssemblyFormat = 1;
  let extraClassDefinition = [{
    ParseResult Pair::parse(OpAsmParser &parser, OperationState &result) { return parseDefaultTorchOp(parser, result, 2, 1); }
  }];
}
