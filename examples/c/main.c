// Rewrites (x + 0) * 8 with the patterns that the argument names, and prints the ops that are left.
#include "ir.h"

#include <stdio.h>

int main(int argc, char **argv) {
  Function function = {0};
  Op *x = insert(&function, NULL, (Op){.name = "func.argument", .type = "i32"});
  Op *zero = insert(&function, NULL, (Op){.name = "arith.constant", .type = "i32", .value = "0 : i32"});
  Op *eight = insert(&function, NULL, (Op){.name = "arith.constant", .type = "i32", .value = "8 : i32"});
  Op *sum = insert(&function, NULL, (Op){.name = "arith.addi", .type = "i32", .operands = {x, zero}});
  Op *product = insert(&function, NULL, (Op){.name = "arith.muli", .type = "i32", .operands = {sum, eight}});
  insert(&function, NULL, (Op){.name = "func.return", .type = "none", .operands = {product}});

  PdlvmPatterns *patterns = pdlvm_patterns_open(argc > 1 ? argv[1] : "std:arith", NULL, NULL);
  PdlvmMatcher *matcher = pdlvm_matcher_new(&host, &function, NULL);
  bool ok = patterns && matcher && pdlvm_matcher_add_patterns(matcher, patterns, NULL, 0, NULL) &&
            pdlvm_matcher_run(matcher, (PdlvmOp *)&function, NULL, NULL, NULL) == PDLVM_STATUS_OK;

  for (Op *op = function.head.next; ok && op; op = op->next)
    printf("%s%s%s\n", op->name, op->value ? " " : "", op->value ? op->value : "");
  pdlvm_matcher_free(matcher);
  pdlvm_patterns_free(patterns);
  free_function(&function);
  return !ok;
}
