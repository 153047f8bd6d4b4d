/*
 * pdlvm's C interface: it compiles and loads PDL and PDLL patterns, and runs them over your own IR.
 *
 * A pointer may be NULL only where that is said. Texts are UTF-8 and end in a zero byte, unless they come with a size.
 * What a callback is given lasts until it returns, apart from the handles of your own IR. No callback may throw an
 * exception or jump out. A fault inside the library is reported as an error, and never unwinds into your code.
 */

#ifndef PDLVM_H
#define PDLVM_H

/* This file is generated from hosts/capi/src, by `PDLVM_BLESS=1 cargo test -p pdlvm-capi`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What an argument or a result of a native is.
typedef enum PdlvmKind {
  // One op.
  PDLVM_KIND_OP,
  // One value.
  PDLVM_KIND_VALUE,
  // One type.
  PDLVM_KIND_TYPE,
  // One attribute.
  PDLVM_KIND_ATTR,
  // A range of ops.
  PDLVM_KIND_OPS,
  // A range of values.
  PDLVM_KIND_VALUES,
  // A range of types.
  PDLVM_KIND_TYPES,
} PdlvmKind;

// An edit that a rewrite makes through your IR's own functions. The driver must hear of each.
typedef enum PdlvmEdit {
  // The op was created and is in its place.
  PDLVM_EDIT_CREATED,
  // The op was changed or moved.
  PDLVM_EDIT_MODIFIED,
  // The op is about to be erased. Each op that is nested in it must come first.
  PDLVM_EDIT_ERASED,
} PdlvmEdit;

// How a call ended.
typedef enum PdlvmStatus {
  // It did what was asked.
  PDLVM_STATUS_OK,
  // No pattern matches at the op.
  PDLVM_STATUS_NO_MATCH,
  // An error was reported, and the IR is as it was.
  PDLVM_STATUS_REFUSED,
  // An error was reported, and the IR may have changed. It can still be walked and freed, but need not be valid.
  PDLVM_STATUS_FAILED,
  // The patterns never settled, which was reported. The IR is as the last whole rewrite left it.
  PDLVM_STATUS_NOT_CONVERGED,
} PdlvmStatus;

// Where and how often patterns are tried.
typedef enum PdlvmDriver {
  // Rewrites and erases dead ops until nothing changes.
  PDLVM_DRIVER_GREEDY,
  // Tries each op once, inner ops first.
  PDLVM_DRIVER_WALK,
  // Tries each op once, outer ops first, and joins values of different types with casts.
  PDLVM_DRIVER_CONVERT,
} PdlvmDriver;

// What a message is.
typedef enum PdlvmSeverity {
  // The call fails.
  PDLVM_SEVERITY_ERROR,
  // Something in the patterns is allowed, but is likely a mistake.
  PDLVM_SEVERITY_WARNING,
  // `pdlvm_matcher_explain` has found a match.
  PDLVM_SEVERITY_MATCH,
  // It has found a test that fails.
  PDLVM_SEVERITY_MISS,
} PdlvmSeverity;

// An attribute. The same holds as for types.
typedef struct PdlvmAttr PdlvmAttr;

// The name of an attribute. The same holds as for types.
typedef struct PdlvmAttrName PdlvmAttrName;

// A list of ops.
typedef struct PdlvmBlock PdlvmBlock;

// Takes the text that one of the host's functions gives: what it prints, or why it fails.
typedef struct PdlvmBuffer PdlvmBuffer;

// One call of a native or of a pattern in C, which lasts until that returns.
typedef struct PdlvmCall PdlvmCall;

// The origin of an op.
typedef struct PdlvmLocation PdlvmLocation;

// Patterns that are ready to run on one IR, any number of times. Only one thread may use a matcher at a time, and none of
// its own callbacks may.
typedef struct PdlvmMatcher PdlvmMatcher;

// An op of your IR. Like every handle, it is any pointer or number but zero, which pdlvm only stores and compares.
typedef struct PdlvmOp PdlvmOp;

// The name of a kind of op. The same holds as for types.
typedef struct PdlvmOpName PdlvmOpName;

// Compiled patterns. They never change, so any number of threads and matchers can share them.
typedef struct PdlvmPatterns PdlvmPatterns;

// A type. Equal types must have equal handles, which last as long as the matcher.
typedef struct PdlvmType PdlvmType;

// An op's result, or a block's argument.
typedef struct PdlvmValue PdlvmValue;

// The content of an entity, in the field that is named as its kind is.
typedef union PdlvmContent {
  struct PdlvmOp *op;
  struct PdlvmValue *value;
  struct PdlvmType *type;
  struct PdlvmAttr *attr;
  struct PdlvmOp *const *ops;
  struct PdlvmValue *const *values;
  struct PdlvmType *const *types;
} PdlvmContent;

// An argument or a result of a native. No handle in it is `NULL`.
typedef struct PdlvmEntity {
  // What it is.
  enum PdlvmKind kind;
  // The handle, or the handles of a range.
  union PdlvmContent content;
  // The length of a range.
  size_t count;
} PdlvmEntity;

// Where a rewrite's new ops go.
typedef struct PdlvmPosition {
  // Right before this op, unless it is `NULL`.
  struct PdlvmOp *before;
  // Otherwise at the end of this block. It is `NULL` too if the block is erased.
  struct PdlvmBlock *block;
} PdlvmPosition;

// Hears of each rewrite and of each edit in it. Any function may be `NULL`, and none may change the IR.
typedef struct PdlvmListener {
  // `sizeof(PdlvmListener)`.
  size_t size;
  // Is passed to each function.
  void *user;
  // The pattern of this number matched at `root`, and its rewrite begins.
  void (*rewrite_started)(void *user, size_t pattern, struct PdlvmOp *root);
  // The rewrite is over, and was no error. If it was not `applied`, a native failed.
  void (*rewrite_finished)(void *user, size_t pattern, bool applied);
  // The op was created and is in its place.
  void (*op_created)(void *user, struct PdlvmOp *op);
  // An operand, an attribute or a region of the op changes.
  void (*op_modified)(void *user, struct PdlvmOp *op);
  // The op's results are about to be replaced with these values.
  void (*op_replaced)(void *user, struct PdlvmOp *op, struct PdlvmValue *const *values, size_t count);
  // The op is about to be erased.
  void (*op_erased)(void *user, struct PdlvmOp *op);
} PdlvmListener;

// How to run. Zero is the default of each field but `size`.
typedef struct PdlvmOptions {
  // `sizeof(PdlvmOptions)`.
  size_t size;
  // The driver.
  enum PdlvmDriver driver;
  // Whether the greedy driver starts from the first op, and not the last.
  bool top_down;
  // The greedy driver fails if this iteration still changes something. The default is 10.
  uint32_t max_iterations;
  // A driver fails after this many rewrites. The default is a million, and 20 more for each op.
  uint64_t max_rewrites;
  // Hears of each edit.
  const struct PdlvmListener *listener;
  // For the convert driver: what a type becomes, or `NULL` if it cannot be converted. It is given the matcher's `ir`.
  struct PdlvmType *(*convert_type)(void *ir, struct PdlvmType *ty);
  // For the convert driver: the ops and dialects that may not remain, in a list that ends in `NULL`.
  const char *const *illegal;
} PdlvmOptions;

// What a driver did.
typedef struct PdlvmSummary {
  // How many times a pattern was applied.
  uint64_t rewrites;
  // How many dead ops were erased.
  uint64_t dead_ops;
  // How many passes were made over the IR.
  uint32_t iterations;
} PdlvmSummary;

// One line of a message, and the place in the patterns that it is about.
typedef struct PdlvmLine {
  // What it says, which may be nothing if it has a place.
  const char *text;
  // `NULL` if it has no place.
  const char *file;
  // Counted from 1.
  uint32_t line;
  // Counted from 1, in bytes.
  uint32_t column;
} PdlvmLine;

// An error, a warning or an explanation.
typedef struct PdlvmMessage {
  // What it is.
  enum PdlvmSeverity severity;
  // Its first line.
  struct PdlvmLine headline;
  // Further places, facts and help.
  const struct PdlvmLine *notes;
  // Their number.
  size_t note_count;
  // All of that as the `pdlvm` command shows it, with quoted source lines.
  const char *rendered;
  // The location of the op that it is about, or `NULL`.
  struct PdlvmLocation *location;
} PdlvmMessage;

// Where messages go. Wherever one is asked for, `NULL` has them written to standard error.
typedef struct PdlvmReporter {
  // Is given each message.
  void (*report)(void *user, const struct PdlvmMessage *message);
  // Is passed to `report`.
  void *user;
} PdlvmReporter;

// Some of a matcher's compiled patterns. With it, a driver of your own can try other patterns in between.
typedef struct PdlvmSelection {
  // The least benefit.
  uint16_t least_benefit;
  // The greatest benefit.
  uint16_t most_benefit;
  // Whether it is only the pattern of the number `pattern`.
  bool is_one_pattern;
  // That number.
  uint32_t pattern;
} PdlvmSelection;

// What `read_op` tells.
typedef struct PdlvmOpInfo {
  // Its name.
  struct PdlvmOpName *name;
  // The block that holds it, or `NULL`.
  struct PdlvmBlock *block;
  // The next op in that block, or `NULL`.
  struct PdlvmOp *next;
  // The number of its operands.
  uint32_t operand_count;
  // The number of its results.
  uint32_t result_count;
  // The number of its regions, each a list of blocks.
  uint32_t region_count;
} PdlvmOpInfo;

// What `read_value` tells.
typedef struct PdlvmValueInfo {
  // Its type.
  struct PdlvmType *value_type;
  // The op whose result it is, or `NULL`.
  struct PdlvmOp *producer;
} PdlvmValueInfo;

// What `read_block` tells.
typedef struct PdlvmBlockInfo {
  // The op that holds it, or `NULL`.
  struct PdlvmOp *op;
  // Its first op, or `NULL`.
  struct PdlvmOp *first;
  // Its last op, or `NULL`.
  struct PdlvmOp *last;
} PdlvmBlockInfo;

// What many new ops have in common.
typedef struct PdlvmTemplate {
  // Their name.
  struct PdlvmOpName *name;
  // The names of their attributes, which are distinct.
  struct PdlvmAttrName *const *attr_names;
  // The number of those.
  size_t attr_count;
  // Whatever `prepare_template` has put here. The host owns it.
  void *prepared;
  // Whether `prepare_template` has said that result types follow from operands and attributes.
  bool infers_types;
} PdlvmTemplate;

// An op that is to be created.
typedef struct PdlvmNewOp {
  // Its name, and the names of its attributes.
  const struct PdlvmTemplate *op_template;
  // A value for each of those names.
  struct PdlvmAttr *const *attrs;
  // The values that it uses.
  struct PdlvmValue *const *operands;
  // Their number.
  size_t operand_count;
  // The type of each result. `NULL` asks the host to infer them, and only if the template `infers_types`.
  struct PdlvmType *const *result_types;
  // Their number.
  size_t result_count;
  // The blocks that it may branch to.
  struct PdlvmBlock *const *successors;
  // Their number.
  size_t successor_count;
  // How many regions it has, which start empty.
  size_t region_count;
  // Where it comes from, or `NULL` if the host keeps no locations.
  struct PdlvmLocation *location;
  // It goes right before this op, unless that is `NULL`.
  struct PdlvmOp *before;
  // Otherwise it goes at the end of this block.
  struct PdlvmBlock *block;
} PdlvmNewOp;

// The functions through which pdlvm reads and changes your IR. Each is given the `ir` that the matcher was made with, and
// never a handle of something that is erased. One that takes an `error` may fail: it then writes why, changes nothing,
// and gives `NULL` or `false`.
//
// Those up to `erase_op` are required. Leave any other `NULL` if your IR lacks the feature.
typedef struct PdlvmHost {
  // `sizeof(PdlvmHost)`. With it, a program keeps working when a later library adds functions at the end.
  size_t size;
  // The name spelled `text`, such as `arith.addi`, or `NULL` if no op can have it.
  struct PdlvmOpName *(*resolve_op_name)(void *ir, const char *text);
  // The attribute name spelled `text`, or `NULL` if no op can have it.
  struct PdlvmAttrName *(*resolve_attr_name)(void *ir, const char *text);
  // Reads a type as MLIR prints it, such as `i32`.
  struct PdlvmType *(*parse_type)(void *ir, const char *text, struct PdlvmBuffer *error);
  // Reads an attribute as MLIR prints it, such as `0 : i32`. One that mentions `distinct[N]` or a resource is followed
  // by a section `{-# ... #-}`.
  struct PdlvmAttr *(*parse_attr)(void *ir, const char *text, struct PdlvmBuffer *error);
  // Prints an op's name.
  void (*print_op_name)(void *ir, struct PdlvmOpName *name, struct PdlvmBuffer *out);
  // Prints a type as MLIR does.
  void (*print_type)(void *ir, struct PdlvmType *ty, struct PdlvmBuffer *out);
  // Prints an attribute as MLIR does. The standard natives know constants by this text.
  void (*print_attr)(void *ir, struct PdlvmAttr *attr, struct PdlvmBuffer *out);
  // Fills in every field of `info`.
  void (*read_op)(void *ir, struct PdlvmOp *op, struct PdlvmOpInfo *info);
  // One operand, or `NULL` past the last.
  struct PdlvmValue *(*operand)(void *ir, struct PdlvmOp *op, size_t position);
  // One result, or `NULL` past the last.
  struct PdlvmValue *(*result)(void *ir, struct PdlvmOp *op, size_t position);
  // The op's attribute of this name, or `NULL`.
  struct PdlvmAttr *(*attr)(void *ir, struct PdlvmOp *op, struct PdlvmAttrName *name);
  // The value's type and producer.
  struct PdlvmValueInfo (*read_value)(void *ir, struct PdlvmValue *value);
  // The op of the value's next use, or `NULL` past the last. `*cursor` is `NULL` at first, and keeps your place between
  // calls. Rewrites follow this order; MLIR's is newest use first.
  struct PdlvmOp *(*next_user)(void *ir, struct PdlvmValue *value, void **cursor);
  // The block after `previous` in one of the op's regions, or the first if that is `NULL`; `NULL` past the last.
  struct PdlvmBlock *(*next_block)(void *ir, struct PdlvmOp *op, size_t region, struct PdlvmBlock *previous);
  // Fills in `info`, which starts with zeros.
  void (*read_block)(void *ir, struct PdlvmBlock *block, struct PdlvmBlockInfo *info);
  // Whether the op, with all that is in it, may be erased once its results are unused.
  bool (*is_removable)(void *ir, struct PdlvmOp *op);
  // Creates an op, and puts it in its place.
  struct PdlvmOp *(*create_op)(void *ir, const struct PdlvmNewOp *parts, struct PdlvmBuffer *error);
  // Makes every user of `from` use `to` instead.
  void (*replace_uses)(void *ir, struct PdlvmValue *from, struct PdlvmValue *to);
  // Erases an op whose results are unused outside it, and all that is in it.
  bool (*erase_op)(void *ir, struct PdlvmOp *op, struct PdlvmBuffer *error);
  // The type of a typed attribute, or `NULL`.
  struct PdlvmType *(*attr_type)(void *ir, struct PdlvmAttr *attr);
  // The size of each of the `*count` segments of the op's operands or its results, or `NULL` if it has none.
  const int32_t *(*segment_sizes)(void *ir, struct PdlvmOp *op, bool of_results, size_t *count);
  // Is called once for each template, before any op is made from it. It may set `prepared` and `infers_types`.
  bool (*prepare_template)(void *ir, struct PdlvmTemplate *op_template, struct PdlvmBuffer *error);
  // Where the op comes from.
  struct PdlvmLocation *(*location)(void *ir, struct PdlvmOp *op);
  // The location of an op that is made from these matched ops. Without this, it is that of the last.
  struct PdlvmLocation *(*fuse_locations)(void *ir, struct PdlvmOp *const *ops, size_t count);
  // Ends the uses by an op that is about to be erased along with one around it. Without this, the greedy driver may
  // visit ops in another order than MLIR's.
  void (*drop_operands)(void *ir, struct PdlvmOp *op);
  // Replaces each result of an op with a value, and erases it. Set this only to run under a driver of your own, with
  // `pdlvm_matcher_apply_at`: it may then put edits off, and `erase_op` must itself refuse an op that is in use.
  bool (*replace_op)(void *ir, struct PdlvmOp *op, struct PdlvmValue *const *values, struct PdlvmBuffer *error);
  // One of the blocks that the op may branch to, or `NULL` past the last. Without this, only the first block of a
  // region can be reached.
  struct PdlvmBlock *(*successor)(void *ir, struct PdlvmOp *op, size_t position);
  // Erases blocks that cannot be reached, which may use each other's values. Without this they stay.
  void (*erase_blocks)(void *ir, struct PdlvmBlock *const *blocks, size_t count);
  // One of the block's arguments, or `NULL` past the last.
  struct PdlvmValue *(*argument)(void *ir, struct PdlvmBlock *block, size_t position);
  // The block whose argument the value is, or `NULL`. Patterns with regions need this, `argument`, `successor`,
  // `add_block`, `move_op` and `move_blocks`.
  struct PdlvmBlock *(*argument_block)(void *ir, struct PdlvmValue *value);
  // Whether the op, which is the last of its block, is or may be a terminator. Without this, each such op is.
  bool (*may_be_terminator)(void *ir, struct PdlvmOp *op);
  // Adds a block at the end of a region, with an argument of each type.
  struct PdlvmBlock *(*add_block)(void *ir,
                                  struct PdlvmOp *op,
                                  size_t region,
                                  struct PdlvmType *const *types,
                                  size_t count,
                                  struct PdlvmLocation *location);
  // Moves `op`, with all that is in it, right before `anchor`.
  void (*move_op)(void *ir, struct PdlvmOp *op, struct PdlvmOp *anchor);
  // Moves all blocks of one region to the end of another.
  void (*move_blocks)(void *ir, struct PdlvmOp *from, size_t source, struct PdlvmOp *to, size_t target);
  // For the convert driver: creates a cast of the value, right after its definition.
  struct PdlvmOp *(*create_cast)(void *ir, struct PdlvmValue *value, struct PdlvmType *ty, struct PdlvmBuffer *error);
  // For the convert driver: whether the op is such a cast.
  bool (*is_cast)(void *ir, struct PdlvmOp *op);
  // The value of a constant-like op, or `NULL` for any other. PDLL's `constant(...)` needs this.
  struct PdlvmAttr *(*constant)(void *ir, struct PdlvmOp *op);
  // For the native `is_pure`: the op is no terminator, and cannot touch memory, trap or loop for ever.
  bool (*is_pure)(void *ir, struct PdlvmOp *op);
  // For the native `copy_attrs`: gives `to` each attribute of `from` that it lacks or has at its default.
  bool (*copy_attrs)(void *ir, struct PdlvmOp *from, struct PdlvmOp *to, struct PdlvmBuffer *error);
  // For the natives that move regions: adds empty ones until the op has `count`. It gives the op, or else a copy right
  // before it that has taken its blocks, with which pdlvm then replaces it.
  struct PdlvmOp *(*add_regions)(void *ir, struct PdlvmOp *op, size_t count);
  // This and the rest only save time. Whether the op is never removable and nothing in it uses a value from outside,
  // as with a function.
  bool (*is_standalone)(void *ir, struct PdlvmOp *op);
  // Puts the names of the producers of the first two operands into the two `names`, which start as `NULL`. Says
  // whether those operands are equal, or both missing.
  bool (*first_producers)(void *ir, struct PdlvmOp *op, struct PdlvmOpName **names);
  // Whether `first` comes before `second`, which is in the same block.
  bool (*is_before)(void *ir, struct PdlvmOp *first, struct PdlvmOp *second);
  // The type of an integer that is at most 64 bits wide, or `NULL` for any other attribute. No bit of `*bits` may be
  // set past its width.
  struct PdlvmType *(*read_integer)(void *ir, struct PdlvmAttr *attr, uint64_t *bits);
  // The integer of this type with these bits, or `NULL` to have it parsed instead.
  struct PdlvmAttr *(*make_integer)(void *ir, struct PdlvmType *ty, uint64_t bits);
  // The `*size` bytes of a dense constant that is no splat, or `NULL` to have it printed instead. Each element takes
  // whole bytes, least significant first. This needs `attr_type`.
  const uint8_t *(*read_elements)(void *ir, struct PdlvmAttr *attr, size_t *size);
  // The dense constant of this type with such bytes, or `NULL` to have it parsed instead.
  struct PdlvmAttr *(*make_elements)(void *ir, struct PdlvmType *ty, const uint8_t *bytes, size_t size);
} PdlvmHost;

// A native or a pattern in C. It says whether it succeeded, and gives its results through `pdlvm_call_give`.
typedef bool (*PdlvmFunction)(void *user, struct PdlvmCall *call, const struct PdlvmEntity *arguments, size_t count);

// A function that patterns call by name. It takes the place of a standard native of that name.
typedef struct PdlvmNative {
  // Its name.
  const char *name;
  // What it takes and gives, such as `(attr, values) -> type`, so that a call with other kinds is refused when patterns
  // are added. With `NULL` it is given whatever they pass.
  const char *signature;
  // Runs in a match, and changes no op. Without it only rewrites may call the native.
  PdlvmFunction constraint;
  // Runs in a rewrite, and may change the IR. Without it `constraint` runs there too.
  PdlvmFunction rewrite;
  // Is passed to both.
  void *user;
} PdlvmNative;

// One pattern, seen from outside.
typedef struct PdlvmPatternInfo {
  // Its position among the patterns, counted from 0.
  size_t index;
  // Its name without `@`, or `NULL`.
  const char *name;
  // The highest benefit wins.
  uint16_t benefit;
  // The name of the ops that it can match at, or `NULL` if there may be several.
  const char *root;
  // The names of the ops that it creates, apart from those that natives do.
  const char *const *creates;
  // Their number.
  size_t create_count;
} PdlvmPatternInfo;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library, such as `0.1.0`.
const char *pdlvm_version(void);

// The number of results that the pattern expects.
size_t pdlvm_call_result_count(const struct PdlvmCall *call);

// Gives the native's next result. A range is copied.
void pdlvm_call_give(struct PdlvmCall *call, struct PdlvmEntity result);

// Has the driver stop with this error, once the function returns.
void pdlvm_call_fail(struct PdlvmCall *call, const char *message);

// In a rewrite, where new ops go.
struct PdlvmPosition pdlvm_call_position(struct PdlvmCall *call);

// In a rewrite, sets where the pattern's further new ops go.
void pdlvm_call_set_position(struct PdlvmCall *call, struct PdlvmPosition position);

// In a rewrite, the location that new ops get.
struct PdlvmLocation *pdlvm_call_location(struct PdlvmCall *call);

// In a rewrite, replaces each result of the op with one of the values, and erases it. `false` if that is an error.
bool pdlvm_call_replace(struct PdlvmCall *call, struct PdlvmOp *op, struct PdlvmValue *const *values, size_t count);

// In a rewrite, erases an op whose results are unused. `false` if that is an error.
bool pdlvm_call_erase(struct PdlvmCall *call, struct PdlvmOp *op);

// In a rewrite, tells the driver of an edit.
void pdlvm_call_notify(struct PdlvmCall *call, enum PdlvmEdit edit, struct PdlvmOp *op);

// In a rewrite, tells the driver that a block is about to be erased.
void pdlvm_call_notify_block_erased(struct PdlvmCall *call, struct PdlvmBlock *block);

// Rewrites the ops that are nested in `root`. `options` and `summary` may be `NULL`.
enum PdlvmStatus pdlvm_matcher_run(const struct PdlvmMatcher *matcher,
                                   struct PdlvmOp *root,
                                   const struct PdlvmOptions *options,
                                   struct PdlvmSummary *summary,
                                   const struct PdlvmReporter *reporter);

// Applies the best pattern at the op, for a driver of your own. `selection` and `listener` may be `NULL`.
enum PdlvmStatus pdlvm_matcher_apply_at(const struct PdlvmMatcher *matcher,
                                        struct PdlvmOp *op,
                                        const struct PdlvmSelection *selection,
                                        const struct PdlvmListener *listener,
                                        const struct PdlvmReporter *reporter);

// A matcher with no patterns yet, or `NULL` if a required function is missing. The table is copied, and `ir` is passed to
// each of its functions.
struct PdlvmMatcher *pdlvm_matcher_new(const struct PdlvmHost *host,
                                       void *ir,
                                       const struct PdlvmReporter *reporter);

// Frees the matcher, which may be `NULL`.
void pdlvm_matcher_free(struct PdlvmMatcher *matcher);

// Links patterns. They can call the standard natives and the `count` given here, which are copied. `false` if a native is
// missing or does not fit its call, or the host cannot read a constant; nothing is added then.
//
// A matcher numbers its patterns from 0 in the order in which they are added. Among equal benefits, the first wins.
bool pdlvm_matcher_add_patterns(const struct PdlvmMatcher *matcher,
                                const struct PdlvmPatterns *patterns,
                                const struct PdlvmNative *natives,
                                size_t count,
                                const struct PdlvmReporter *reporter);

// Adds a pattern that is written in C, to be tried at the ops called `root`, or with `NULL` at every op. Its one argument
// is the op, and it says whether it applied.
void pdlvm_matcher_add_function(const struct PdlvmMatcher *matcher,
                                const char *name,
                                uint16_t benefit,
                                struct PdlvmOpName *root,
                                PdlvmFunction function,
                                void *user);

// Finds the compiled pattern that matches best at the op, and changes nothing. Its number is put into `*pattern`, unless
// that is `NULL`.
enum PdlvmStatus pdlvm_matcher_match_at(const struct PdlvmMatcher *matcher,
                                        struct PdlvmOp *op,
                                        size_t *pattern,
                                        const struct PdlvmReporter *reporter);

// Reports, for each compiled pattern whose root can be the op, what it binds or which of its tests fails. With a `name`,
// only the patterns of that name are reported. It needs patterns that were read from their source, or a shipped set.
enum PdlvmStatus pdlvm_matcher_explain(const struct PdlvmMatcher *matcher,
                                       struct PdlvmOp *op,
                                       const char *name,
                                       const struct PdlvmReporter *reporter);

// Tests a host's functions on a small sample of IR, which this destroys, and reports the first rule that they break. Call
// it in your tests. `root` is the sample's top-level op, and `patterns` supply the names and constants to try.
bool pdlvm_check_host(const struct PdlvmHost *host,
                      void *ir,
                      struct PdlvmOp *root,
                      const struct PdlvmPatterns *patterns,
                      const struct PdlvmReporter *reporter);

// Appends `size` bytes to the buffer.
void pdlvm_buffer_append(struct PdlvmBuffer *buffer, const char *text, size_t size);

// Reads a file of PDLL, PDL, `pdl_interp` or bytecode, or takes a shipped set such as `std:arith`. Gives `NULL` on an
// error.
//
// `include_folders` is where PDLL's includes are sought. It is a list that ends in `NULL`, or is `NULL`.
struct PdlvmPatterns *pdlvm_patterns_open(const char *path,
                                          const char *const *include_folders,
                                          const struct PdlvmReporter *reporter);

// Like `pdlvm_patterns_open`, for a text of `size` bytes that messages will call `name`. It is PDLL if that ends in
// `.pdll`.
struct PdlvmPatterns *pdlvm_patterns_compile(const char *name,
                                             const char *text,
                                             size_t size,
                                             const char *const *include_folders,
                                             const struct PdlvmReporter *reporter);

// Validates and copies the content of a `.pdlbc`. Gives `NULL` if it is damaged or has a newer format.
struct PdlvmPatterns *pdlvm_patterns_load(const void *bytecode, size_t size, const struct PdlvmReporter *reporter);

// Frees the patterns, once no matcher uses them either. They may be `NULL`.
void pdlvm_patterns_free(struct PdlvmPatterns *patterns);

// The `*size` bytes of a `.pdlbc`, which last as long as the patterns.
const void *pdlvm_patterns_bytecode(const struct PdlvmPatterns *patterns, size_t *size);

// The number of patterns.
size_t pdlvm_patterns_count(const struct PdlvmPatterns *patterns);

// Gives `visit` each pattern, in order.
void pdlvm_patterns_describe(const struct PdlvmPatterns *patterns,
                             void (*visit)(void *user, const struct PdlvmPatternInfo *pattern),
                             void *user);

// Gives `visit` the name of each dialect whose ops, types or attributes the patterns mention. Other names may be among them.
void pdlvm_patterns_dialects(const struct PdlvmPatterns *patterns,
                             void (*visit)(void *user, const char *dialect),
                             void *user);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PDLVM_H */
