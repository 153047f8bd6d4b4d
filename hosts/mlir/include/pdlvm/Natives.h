// Turns the functions that `pdlvm compile --emit cpp` writes into natives. Only that generated code should use this.
#ifndef PDLVM_NATIVES_H
#define PDLVM_NATIVES_H

#include "mlir/IR/PatternMatch.h"

#include <tuple>
#include <type_traits>

namespace pdlvm::detail {

/// The type that stands for `T` in a `PDLValue`.
template <typename T>
using BaseOf = std::conditional_t<
    std::is_base_of_v<mlir::Attribute, T>, mlir::Attribute,
    std::conditional_t<std::is_base_of_v<mlir::Type, T>, mlir::Type,
                       std::conditional_t<std::is_base_of_v<mlir::OpState, T>, mlir::Operation *, T>>>;

/// An argument as a `T`, if it is one.
template <typename T>
struct Argument {
  explicit Argument(mlir::PDLValue given) : given(given) {}

  bool fits() const {
    if constexpr (std::is_same_v<T, BaseOf<T>>)
      return !given || given.isa<T>();
    else
      return given && given.isa<BaseOf<T>>() && llvm::isa<T>(given.cast<BaseOf<T>>());
  }

  T get() const {
    if constexpr (std::is_same_v<T, BaseOf<T>>)
      return given ? given.cast<T>() : T();
    else
      return llvm::cast<T>(given.cast<BaseOf<T>>());
  }

  mlir::PDLValue given;
};

/// PDLL passes one value or type as it is where a range is declared.
template <typename Range, typename Item>
struct RangeArgument {
  explicit RangeArgument(mlir::PDLValue given) : given(given), only(given.isa<Item>() ? given.cast<Item>() : Item()) {}

  bool fits() const { return only || given.isa<Range>(); }
  Range get() const { return only ? Range(llvm::ArrayRef<Item>(only)) : given.cast<Range>(); }

  mlir::PDLValue given;
  Item only;
};

template <>
struct Argument<mlir::ValueRange> : RangeArgument<mlir::ValueRange, mlir::Value> {
  using RangeArgument::RangeArgument;
};
template <>
struct Argument<mlir::TypeRange> : RangeArgument<mlir::TypeRange, mlir::Type> {
  using RangeArgument::RangeArgument;
};

inline mlir::LogicalResult give(mlir::PDLResultList &, mlir::LogicalResult verdict) { return verdict; }

template <typename T>
mlir::LogicalResult give(mlir::PDLResultList &results, T result) {
  results.push_back(static_cast<BaseOf<T>>(result));
  return mlir::success();
}

template <typename... Ts>
mlir::LogicalResult give(mlir::PDLResultList &results, std::tuple<Ts...> all) {
  std::apply([&](Ts... each) { ((void)give(results, each), ...); }, all);
  return mlir::success();
}

template <typename T>
mlir::LogicalResult give(mlir::PDLResultList &results, mlir::FailureOr<T> result) {
  return mlir::failed(result) ? mlir::failure() : give(results, *result);
}

template <typename Result, typename... Parameters, size_t... Positions>
mlir::LogicalResult callNative(Result (*function)(mlir::PatternRewriter &, Parameters...),
                               mlir::PatternRewriter &rewriter, mlir::PDLResultList &results,
                               llvm::ArrayRef<mlir::PDLValue> given, std::index_sequence<Positions...>) {
  if (given.size() != sizeof...(Parameters))
    return mlir::failure();
  [[maybe_unused]] std::tuple<Argument<Parameters>...> arguments{Argument<Parameters>(given[Positions])...};
  if (!(std::get<Positions>(arguments).fits() && ...))
    return mlir::failure();
  if constexpr (std::is_void_v<Result>)
    return function(rewriter, std::get<Positions>(arguments).get()...), mlir::success();
  else
    return give(results, function(rewriter, std::get<Positions>(arguments).get()...));
}

/// A native that fails unless each argument is of the class that `function` takes.
template <typename Result, typename... Parameters>
mlir::PDLRewriteFunction makeNative(Result (*function)(mlir::PatternRewriter &, Parameters...)) {
  return
      [function](mlir::PatternRewriter &rewriter, mlir::PDLResultList &results, llvm::ArrayRef<mlir::PDLValue> given) {
        return callNative(function, rewriter, results, given, std::index_sequence_for<Parameters...>());
      };
}

} // namespace pdlvm::detail

#endif // PDLVM_NATIVES_H
