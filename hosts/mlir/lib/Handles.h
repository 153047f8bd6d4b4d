// Converts between MLIR's objects and the handles of pdlvm's C interface. Each handle is the object's own pointer.
#ifndef PDLVM_HANDLES_H
#define PDLVM_HANDLES_H

#include "mlir/IR/Operation.h"
#include "pdlvm.h"
#include "llvm/ADT/SmallString.h"

namespace pdlvm::detail {

#define PDLVM_POINTER(Ours, Theirs)                                                                                    \
  inline Ours *wrap(Theirs *object) { return reinterpret_cast<Ours *>(object); }                                       \
  inline Theirs *unwrap(Ours *handle) { return reinterpret_cast<Theirs *>(handle); }
PDLVM_POINTER(PdlvmOp, mlir::Operation)
PDLVM_POINTER(PdlvmBlock, mlir::Block)
#undef PDLVM_POINTER

#define PDLVM_OPAQUE(Ours, Theirs, name)                                                                               \
  inline Ours *name(Theirs object) { return static_cast<Ours *>(const_cast<void *>(object.getAsOpaquePointer())); }    \
  inline Theirs unwrap(Ours *handle) { return Theirs::getFromOpaquePointer(handle); }
PDLVM_OPAQUE(PdlvmValue, mlir::Value, wrap)
PDLVM_OPAQUE(PdlvmType, mlir::Type, wrap)
PDLVM_OPAQUE(PdlvmAttr, mlir::Attribute, wrap)
PDLVM_OPAQUE(PdlvmOpName, mlir::OperationName, wrap)
PDLVM_OPAQUE(PdlvmAttrName, mlir::StringAttr, wrapName)
PDLVM_OPAQUE(PdlvmLocation, mlir::Location, wrapLocation)
#undef PDLVM_OPAQUE

/// An array of handles is one of MLIR's objects as it stands.
template <typename Handle>
auto unwrap(Handle *const *handles, size_t count) {
  using Object = decltype(unwrap(*handles));
  static_assert(sizeof(Object) == sizeof(Handle *) && std::is_trivially_copyable_v<Object>);
  return llvm::ArrayRef<Object>(reinterpret_cast<const Object *>(handles), count);
}

inline void write(PdlvmBuffer *buffer, const llvm::Twine &text) {
  llvm::SmallString<128> storage;
  llvm::StringRef whole = text.toStringRef(storage);
  pdlvm_buffer_append(buffer, whole.data(), whole.size());
}

} // namespace pdlvm::detail

#endif // PDLVM_HANDLES_H
