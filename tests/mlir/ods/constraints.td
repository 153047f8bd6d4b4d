// Constraints as users write them. A name that starts with `Cpp` must not get a test, and every other one must.
include "mlir/Dialect/Arith/IR/ArithOps.td"
include "mlir/Dialect/PDL/IR/PDLTypes.td"
include "mlir/Dialect/Tosa/IR/TosaOps.td"
include "mlir/IR/BuiltinAttributes.td"
include "mlir/IR/BuiltinTypes.td"

def My_Floats : TensorOf<[F32]>;
def My_Choice : AnyTypeOf<[I8, AnyI16, BF16, Complex<F32>, AnyStaticShapeMemRef]>;
def My_Both : AllOfType<[AnyShaped, RankedTensorOf<[AnyInteger]>]>;
def My_Ranks : TensorRankOf<[F32, I8], [0, 2]>;
def My_Buffers : MemRefRankOf<[AnyType], [1]>;
def My_Unranked : UnrankedTensorOf<[F32]>;
def My_Lengths : VectorOfLengthAndType<[4, 8], [F32, I1]>;
def My_Scalable : ScalableVectorOfLength<[4]>;
def My_Fixed : FixedVectorOfRankAndType<[2], [AnyType]>;
def My_LastDim : ShapedTypeWithNthDimOfSize<-1, [4, 0]>;
def My_FirstDim : ShapedTypeWithNthDimOfSize<0, [2]>;
def My_Tuple : TupleOf<[I32, TensorOf<[F32]>]>;
def My_Nested : MemRefOf<[VectorOfNonZeroRankOf<[F32]>]>;
def My_NoFloat : Type<Neg<AnyFloat.predicate>>;
def My_Nothing : Type<Or<[]>>;
def My_Written : Type<CPred<"$_self.isF16() || !$_self.isIntOrIndexOrFloat() && !isa<TensorType, VectorType>($_self)">>;
def My_Scalar : Type<CPred<"$_self.isSignlessIntOrIndexOrFloat() || $_self.isFloat()">>;
def My_Range : ConfinedAttr<I64Attr, [IntMinValue<-1>, IntMaxValue<4>, IntNEQValue<1>]>;
def My_Positive : ConfinedAttr<APIntAttr, [IntPositive]>;
def My_Natural : ConfinedAttr<APIntAttr, [IntNonNegative]>;
def My_Power : ConfinedAttr<APIntAttr, [IntPowerOf2]>;
def My_Listed : ConfinedAttr<I32Attr, [IntIsOneOf<[0, 4]>]>;
def My_Pair : ConfinedAttr<I64ArrayAttr, [ArrayCount<2>]>;
def My_Sizes : ConfinedAttr<DenseI64ArrayAttr, [DenseArrayStrictlyPositive<DenseI64ArrayAttr>, DenseArrayMinCt<1>]>;
def My_Arrays : TypedArrayAttrBase<I64ArrayAttr, "arrays">;
def My_TypeOf : TypeAttrOf<My_Floats>;
def My_Either : AnyAttrOf<[StrAttr, F32Attr, Arith_FastMathAttr]>;
def My_Optional : OptionalAttr<I64Attr>;
def My_Shape : RankedI32ElementsAttr<[2]>;
def My_FloatShape : RankedF32ElementsAttr<[2]>;
def My_Cases : I32EnumAttr<"Cases", "", [I32EnumAttrCase<"a", 4>, I32EnumAttrCase<"b", 0xFFFFFFFF>]> {
  let genSpecializedAttr = 0;
}
def My_Flags : I64BitEnumAttr<"Flags", "", [I64BitEnumAttrCaseBit<"a", 0>, I64BitEnumAttrCaseBit<"b", 2>]> {
  let genSpecializedAttr = 0;
}

def Cpp_Call : Type<And<[AnyTensor.predicate, CPred<"isSmall($_self)">]>>;
def Cpp_NegatedCall : Type<Neg<CPred<"isSmall($_self)">>>;
def Cpp_NotShaped : Type<Neg<IsShapedTypePred>>;
def Cpp_DialectShape : ShapedContainerType<[F32], PDL_Value.predicate, "value">;
def Cpp_Precedence : Type<And<[AnyRankedTensor.predicate, CPred<"!cast<ShapedType>($_self).getRank() == 2">]>>;
def Cpp_Octal : Type<CPred<"$_self.isInteger(010)">>;
def Cpp_Choice : Type<CPred<"$_self.isF32() || $_self.isF16() ? false : true">>;
