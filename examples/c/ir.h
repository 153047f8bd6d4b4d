// A very small IR, and the table that makes it a host of pdlvm. A function is a list of ops, each with up to two
// operands and one result, which is the op itself. Names, types and attributes are their texts as MLIR prints them,
// interned.
#ifndef IR_H
#define IR_H

#include <pdlvm.h>
#include <stdlib.h>
#include <string.h>

typedef struct Op {
  const char *name, *type, *value;
  struct Op *operands[2], *next;
} Op;

// The function is also its only block, and `head.next` is its first op.
typedef struct {
  Op head;
  char *texts[256];
} Function;

static void *intern(void *ir, const char *text) {
  char **texts = ((Function *)ir)->texts;
  for (size_t i = 0; i < 256; i++) {
    if (!texts[i])
      texts[i] = strcpy(malloc(strlen(text) + 1), text);
    if (strcmp(texts[i], text) == 0)
      return texts[i];
  }
  abort();
}

// The link that leads to `op`, or with NULL the last.
static Op **link_to(Function *function, Op *op) {
  Op **link = &function->head.next;
  while (*link != op)
    link = &(*link)->next;
  return link;
}

static Op *insert(Function *function, Op *before, Op op) {
  Op *copy = malloc(sizeof op);
  *copy = (Op){intern(function, op.name),
               intern(function, op.type),
               op.value ? intern(function, op.value) : NULL,
               {op.operands[0], op.operands[1]},
               before};
  return *link_to(function, before) = copy;
}

static PdlvmOpName *op_name(void *ir, const char *text) { return intern(ir, text); }
static PdlvmAttrName *attr_name(void *ir, const char *text) { return strcmp(text, "value") ? NULL : intern(ir, text); }
static PdlvmType *parse_type(void *ir, const char *text, PdlvmBuffer *error) { return intern(ir, text); }
static PdlvmAttr *parse_attr(void *ir, const char *text, PdlvmBuffer *error) { return intern(ir, text); }

static PdlvmType *attr_type(void *ir, PdlvmAttr *attr) {
  const char *colon = strstr((char *)attr, " : ");
  return colon ? intern(ir, colon + 3) : NULL;
}

static void print(const void *text, PdlvmBuffer *out) { pdlvm_buffer_append(out, text, strlen(text)); }
static void print_op_name(void *ir, PdlvmOpName *name, PdlvmBuffer *out) { print(name, out); }
static void print_type(void *ir, PdlvmType *type, PdlvmBuffer *out) { print(type, out); }
static void print_attr(void *ir, PdlvmAttr *attr, PdlvmBuffer *out) { print(attr, out); }

static void read_op(void *ir, PdlvmOp *handle, PdlvmOpInfo *info) {
  Op *op = (Op *)handle;
  if (op == ir)
    *info = (PdlvmOpInfo){.name = intern(ir, "func.func"), .region_count = 1};
  else
    *info =
        (PdlvmOpInfo){(PdlvmOpName *)op->name, ir, (PdlvmOp *)op->next, !!op->operands[0] + !!op->operands[1], 1, 0};
}

static PdlvmValue *operand(void *ir, PdlvmOp *op, size_t i) {
  return i < 2 ? (PdlvmValue *)((Op *)op)->operands[i] : NULL;
}
static PdlvmValue *result(void *ir, PdlvmOp *op, size_t i) { return i == 0 && op != ir ? (PdlvmValue *)op : NULL; }
static PdlvmAttr *constant(void *ir, PdlvmOp *op) { return (PdlvmAttr *)((Op *)op)->value; }
static PdlvmAttr *attr(void *ir, PdlvmOp *op, PdlvmAttrName *name) { return constant(ir, op); }
static bool is_removable(void *ir, PdlvmOp *op) { return op != ir && strncmp(((Op *)op)->name, "func.", 5) != 0; }

static PdlvmValueInfo read_value(void *ir, PdlvmValue *value) {
  return (PdlvmValueInfo){(PdlvmType *)((Op *)value)->type, (PdlvmOp *)value};
}

// A real IR would keep lists of uses. The cursor is the operand that was found last.
static PdlvmOp *next_user(void *ir, PdlvmValue *value, void **cursor) {
  bool is_past_cursor = !*cursor;
  for (Op *op = ((Op *)ir)->next; op; op = op->next) {
    for (Op **use = op->operands; use < op->operands + 2; use++) {
      if (is_past_cursor && *use == (Op *)value)
        return *cursor = use, (PdlvmOp *)op;
      is_past_cursor |= use == *cursor;
    }
  }
  return NULL;
}

static PdlvmBlock *next_block(void *ir, PdlvmOp *op, size_t region, PdlvmBlock *previous) {
  return previous ? NULL : ir;
}

static void read_block(void *ir, PdlvmBlock *block, PdlvmBlockInfo *info) {
  *info = (PdlvmBlockInfo){.op = ir, .first = (PdlvmOp *)((Op *)ir)->next};
  for (Op *op = ((Op *)ir)->next; op; op = op->next)
    info->last = (PdlvmOp *)op;
}

// The result of an op of `arith` has the type of its first operand, or of its constant.
static bool prepare_template(void *ir, PdlvmTemplate *op_template, PdlvmBuffer *error) {
  op_template->infers_types = strncmp((char *)op_template->name, "arith.", 6) == 0;
  return true;
}

static PdlvmOp *create_op(void *ir, const PdlvmNewOp *parts, PdlvmBuffer *error) {
  Op op = {.name = (char *)parts->op_template->name};
  op.value = parts->op_template->attr_count ? (char *)parts->attrs[0] : NULL;
  for (size_t i = 0; i < parts->operand_count && i < 2; i++)
    op.operands[i] = (Op *)parts->operands[i];
  if (parts->result_types)
    op.type = parts->result_count == 1 ? (char *)parts->result_types[0] : NULL;
  else if (op.operands[0])
    op.type = op.operands[0]->type;
  else if (op.value)
    op.type = (char *)attr_type(ir, parts->attrs[0]);
  if (parts->operand_count > 2 || !op.type)
    return print("an op has up to two operands, and one result", error), NULL;
  return (PdlvmOp *)insert(ir, (Op *)parts->before, op);
}

static void replace_uses(void *ir, PdlvmValue *from, PdlvmValue *to) {
  for (Op *op = ((Op *)ir)->next; op; op = op->next)
    for (size_t i = 0; i < 2; i++)
      if (op->operands[i] == (Op *)from)
        op->operands[i] = (Op *)to;
}

static bool erase_op(void *ir, PdlvmOp *op, PdlvmBuffer *error) {
  *link_to(ir, (Op *)op) = ((Op *)op)->next;
  free(op);
  return true;
}

static void free_function(Function *function) {
  while (function->head.next)
    erase_op(function, (PdlvmOp *)function->head.next, NULL);
  for (size_t i = 0; i < 256; i++)
    free(function->texts[i]);
}

static const PdlvmHost host = {
    .size = sizeof(PdlvmHost),
    .resolve_op_name = op_name,
    .resolve_attr_name = attr_name,
    .parse_type = parse_type,
    .parse_attr = parse_attr,
    .print_op_name = print_op_name,
    .print_type = print_type,
    .print_attr = print_attr,
    .read_op = read_op,
    .operand = operand,
    .result = result,
    .attr = attr,
    .read_value = read_value,
    .next_user = next_user,
    .next_block = next_block,
    .read_block = read_block,
    .is_removable = is_removable,
    .create_op = create_op,
    .replace_uses = replace_uses,
    .erase_op = erase_op,
    .attr_type = attr_type,
    .prepare_template = prepare_template,
    .constant = constant,
};

#endif
