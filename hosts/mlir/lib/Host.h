// MLIR's IR as a host: the state behind the table of functions, which Reading.cpp, Editing.cpp and Constants.cpp fill.
#ifndef PDLVM_HOST_H
#define PDLVM_HOST_H

#include "Handles.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/Support/Allocator.h"

#include <mutex>

namespace pdlvm::detail {

/// Whose driver runs the patterns.
enum class Driver { Pdlvm, Mlir };

/// The traits of one op name. Asking MLIR for one is a virtual call and a search.
struct Traits {
  bool mayBeTerminator = false;
  bool isConstantLike = false;
  bool hasOperandSegments = false;
  bool hasResultSegments = false;
  /// Set if an op that reports no effects through this is dead once it is unused.
  mlir::MemoryEffectOpInterface::Concept *effects = nullptr;
};

/// What is worked out once for many new ops.
struct Recipe {
  /// For each attribute, whether it is kept in the op's properties.
  llvm::SmallVector<bool, 4> isProperty;
  /// The dictionary of an op that is given no other attributes.
  mlir::DictionaryAttr defaults;
  /// The dictionary of an op that is given some, in order of names. Each value is a given attribute, or else a default.
  struct Entry {
    mlir::StringAttr name;
    std::optional<unsigned> position;
    mlir::Attribute fallback;
  };
  llvm::SmallVector<Entry, 2> entries;
  mlir::InferTypeOpInterface::Concept *inference = nullptr;
  /// Inference may read this many operands without looking.
  unsigned leastOperands = 0;
  bool hasTypeOfOperands = false;
};

/// The constants that cannot be read from their text anew, because each reading would make another. Threads share them.
class UniqueConstants {
public:
  /// The original of each attribute that stands for one in printed PDL.
  llvm::DenseMap<mlir::Attribute, mlir::Attribute> originals;

  /// Reads an attribute that is followed by a section `{-# ... #-}`. Equal texts give the same attribute.
  mlir::Attribute parse(llvm::StringRef text, mlir::MLIRContext *context);

private:
  std::mutex mutex;
  llvm::StringMap<mlir::Attribute> parsed;
};

/// One thread's view of the IR.
struct Host {
  Host(mlir::MLIRContext *context, UniqueConstants &constants, Driver driver)
      : context(context), constants(constants), driver(driver) {}

  const Traits &traitsOf(mlir::OperationName name);

  /// Whether a dialect conversion is running. It keeps a replaced or erased op, with its uses, until it ends.
  bool isConverting() const { return driver == Driver::Mlir && rewriter->canRecoverFromRewriteFailure(); }

  mlir::MLIRContext *const context;
  UniqueConstants &constants;
  const Driver driver;

  /// Every edit goes through it.
  mlir::PatternRewriter *rewriter = nullptr;
  /// Under pdlvm's driver, the op that holds all that may be rewritten, and the caller's listener.
  mlir::Operation *root = nullptr;
  mlir::RewriterBase::Listener *listener = nullptr;
  bool hasChanged = false;

  /// Stands for the null attribute, which a native gives for one that a new op is to lack.
  mlir::Attribute absent;
  llvm::SpecificBumpPtrAllocator<Recipe> recipes;
  /// The dictionaries of one entry that new ops have had. The context takes much longer to find one.
  llvm::DenseMap<mlir::NamedAttribute, mlir::DictionaryAttr> dictionaries;
  llvm::DenseMap<mlir::OperationName, Traits> traits;
};

inline Host &hostOf(void *ir) { return *static_cast<Host *>(ir); }

void addReading(PdlvmHost &table);
void addConstants(PdlvmHost &table);
void addEditing(PdlvmHost &table, Driver driver);

inline PdlvmHost makeTable(Driver driver) {
  PdlvmHost table = {};
  table.size = sizeof table;
  addReading(table);
  addConstants(table);
  addEditing(table, driver);
  return table;
}

/// Prints everything in full, whatever the command line says.
mlir::OpPrintingFlags exactPrinting();

} // namespace pdlvm::detail

#endif // PDLVM_HOST_H
